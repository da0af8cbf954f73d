"""The names of record types, and which part of CANN registers each of them."""

from typing import Literal

from mscodec.records._host.enums import Level, RuntimeTaskType

#: `reporter` is the part of the graph engine that `mscodec.Reporter` replaces; `engine` the rest.
Owner = Literal["collector", "reporter", "engine", "runtime", "hccl"]

# The types that mscodec writes, and that no record class declares.
MODEL_EXECUTE, MODEL_LOAD = 1, 2
LAUNCH, STEP_INFO = 5, 0x10006
MASTER, SLAVE = 0x10001, 0x10002
LAUNCH_CALL, WAIT_CALL, EXECUTE_CALL, COPY_CALL = 1003, 1008, 1039, 1103

# The fake NPU writes its dictionary in this order.
_ROWS: list[tuple[Owner, Level, int, str]] = [
    ("collector", Level.NODE, 0, "node_basic_info"),
    ("collector", Level.NODE, 1, "tensor_info"),
    ("collector", Level.NODE, 2, "fusion_op_info"),
    ("collector", Level.NODE, 4, "context_id_info"),
    ("collector", Level.NODE, LAUNCH, "launch"),
    ("collector", Level.NODE, 6, "task_memory_info"),
    ("collector", Level.NODE, 9, "node_attr_info"),
    ("collector", Level.NODE, 11, "static_op_mem"),
    ("collector", Level.MODEL, 0, "graph_id_map"),
    ("collector", Level.MODEL, 7, "logic_stream_info"),
    ("collector", Level.MODEL, 8, "model_exeom"),
    ("collector", Level.COMMUNICATION, MASTER, "master"),
    ("collector", Level.COMMUNICATION, SLAVE, "slave"),
    ("collector", Level.MSPROFTX, 0, "msproftx"),
    ("reporter", Level.MODEL, MODEL_EXECUTE, "ModelExecute"),
    ("reporter", Level.MODEL, MODEL_LOAD, "ModelLoad"),
    ("reporter", Level.NODE, STEP_INFO, "step_info"),
    ("engine", Level.MODEL, 3, "InputCopy"),
    ("engine", Level.MODEL, 4, "OutputCopy"),
    ("engine", Level.NODE, 8, "AicpuHostCompute"),
    ("engine", Level.NODE, 0x10001, "InferShape"),
    ("engine", Level.NODE, 0x10002, "CompatibleInferShape"),
    ("engine", Level.NODE, 0x10003, "Tiling"),
    ("engine", Level.NODE, 0x10004, "CompatibleTiling"),
    ("engine", Level.NODE, 0x10005, "StreamSync"),
    *(("runtime", Level.RUNTIME, kind, str(kind)) for kind in RuntimeTaskType),
    ("runtime", Level.RUNTIME, 801, "memcpy_info"),
    ("runtime", Level.RUNTIME, 802, "task_track"),
    ("runtime", Level.RUNTIME, 803, "capture_stream_info"),
    ("runtime", Level.RUNTIME, 804, "expand_stream_spec"),
    ("runtime", Level.RUNTIME, 805, "capture_op_info"),
    ("runtime", Level.RUNTIME, LAUNCH_CALL, "KernelLaunch"),
    ("runtime", Level.RUNTIME, WAIT_CALL, "StreamWaitEvent"),
    ("runtime", Level.RUNTIME, EXECUTE_CALL, "ModelExecute"),
    ("runtime", Level.RUNTIME, COPY_CALL, "MemcpyAsync"),
    ("hccl", Level.NODE, 10, "hccl_op_info"),
    ("hccl", Level.NODE, 12, "mc2_comm_info"),
    ("hccl", Level.COMMUNICATION, 0, "hccl_info"),
]


def registered_by(*owners: Owner) -> dict[tuple[int, int], str]:
    """The names that these parts register, by level and type."""
    return {(int(level), int(kind)): name for owner, level, kind, name in _ROWS if owner in owners}


#: Every capture has these, even if the program registers nothing.
BUILT_IN = registered_by("collector")
