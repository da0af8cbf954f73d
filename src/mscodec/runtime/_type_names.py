"""The names of the types that the layers of a real process register."""

from mscodec.capture._internal import BUILT_IN_TYPE_NAMES
from mscodec.records import Level, RuntimeTaskType

# Runtime calls.
KERNEL_LAUNCH, STREAM_WAIT_EVENT, MODEL_EXECUTE, MEMCPY_ASYNC = 1003, 1008, 1039, 1103

#: The types of the graph engine's reporter that the collector does not know by itself.
REPORTER_TYPE_NAMES: dict[tuple[int, int], str] = {
    (Level.MODEL, 1): "ModelExecute",
    (Level.MODEL, 2): "ModelLoad",
    (Level.NODE, 0x10006): "step_info",
}

TYPE_NAMES: dict[tuple[int, int], str] = {
    **BUILT_IN_TYPE_NAMES,
    **REPORTER_TYPE_NAMES,
    **{(Level.RUNTIME, kind): str(kind) for kind in RuntimeTaskType},
    (Level.RUNTIME, 801): "memcpy_info",
    (Level.RUNTIME, 802): "task_track",
    (Level.RUNTIME, 803): "capture_stream_info",
    (Level.RUNTIME, 804): "expand_stream_spec",
    (Level.RUNTIME, 805): "capture_op_info",
    (Level.RUNTIME, KERNEL_LAUNCH): "KernelLaunch",
    (Level.RUNTIME, STREAM_WAIT_EVENT): "StreamWaitEvent",
    (Level.RUNTIME, MODEL_EXECUTE): "ModelExecute",
    (Level.RUNTIME, MEMCPY_ASYNC): "MemcpyAsync",
    (Level.NODE, 10): "hccl_op_info",
    (Level.NODE, 12): "mc2_comm_info",
    (Level.COMMUNICATION, 0): "hccl_info",
}
