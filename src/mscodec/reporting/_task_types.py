"""The graph engine's task types, and those of them that are operators."""

from mscodec._arguments import in_range
from mscodec.errors import _ArgumentTypeError
from mscodec.records import TaskType
from mscodec.records._internal import VendorEnum
from mscodec.runtime._internal import number_of


class ModelTaskType(VendorEnum):
    """The type of a task in a compiled model. The numbers are not those of `TaskType`."""

    KERNEL = 0
    EVENT_RECORD = 1
    EVENT_WAIT = 2
    FUSION_START = 3
    FUSION_END = 4
    KERNEL_EX = 5
    HCCL = 6
    STREAM_SWITCH = 7
    STREAM_ACTIVE = 8
    LABEL_SET = 9
    LABEL_SWITCH = 10
    LABEL_GOTO = 11
    PROFILER_TRACE = 12
    MEMCPY_ASYNC = 13
    NOTIFY_RECORD = 14
    NOTIFY_WAIT = 15
    REDUCE_ASYNC = 16
    RDMA_SEND = 17
    EVENT_RESET = 18
    END_GRAPH = 19
    STREAM_SWITCH_N = 20
    RDMA_DB_SEND = 21
    MEMCPY_ADDR_ASYNC = 22
    STREAM_LABEL_SWITCH_BY_INDEX = 23
    STREAM_LABEL_GOTO = 24
    MODEL_EXIT = 25
    ALL_KERNEL = 26
    PROFILER_TRACE_EX = 27
    FFTS = 28
    FFTS_PLUS = 29
    DSA = 30
    CMO = 31
    BARRIER = 32
    NPU_GET_FLOAT_STATUS = 33
    NPU_CLEAR_FLOAT_STATUS = 34
    DVPP = 35
    NPU_GET_DEBUG_FLOAT_STATUS = 36
    NPU_CLEAR_DEBUG_FLOAT_STATUS = 37
    CMO_ADDR = 38
    VECTOR_KERNEL = 39
    VECTOR_ALL_KERNEL = 40
    UPDATE = 41
    NOP = 42
    PREPROCESS_KERNEL = 43
    SUPER_KERNEL = 44
    MEM_EVENT_RECORD = 45
    MEM_EVENT_WAIT = 46
    FUSION_KERNEL = 47
    KERNEL_LAUNCH_V2 = 48
    CCU_KERNEL = 49
    CUSTOM_KERNEL = 50


#: Tasks of any other type are not reported.
NODE_TYPES = {
    ModelTaskType.KERNEL: TaskType.AI_CORE,
    ModelTaskType.ALL_KERNEL: TaskType.AI_CORE,
    ModelTaskType.SUPER_KERNEL: TaskType.AI_CORE,
    ModelTaskType.FUSION_KERNEL: TaskType.AI_CORE,
    ModelTaskType.KERNEL_LAUNCH_V2: TaskType.AI_CORE,
    ModelTaskType.CUSTOM_KERNEL: TaskType.AI_CORE,
    ModelTaskType.KERNEL_EX: TaskType.AI_CPU,
    ModelTaskType.VECTOR_KERNEL: TaskType.AI_VECTOR_CORE,
    ModelTaskType.VECTOR_ALL_KERNEL: TaskType.AI_VECTOR_CORE,
    ModelTaskType.DSA: TaskType.DSA_SQE,
    ModelTaskType.HCCL: TaskType.COMMUNICATION,
}
_LAST_CORE_TYPE = int(max(TaskType))


def task_number(value: object, what: str = "task_type") -> int:
    if isinstance(value, TaskType):
        message = (
            f"{what} takes a ModelTaskType, not {value!r}: their numbers differ. "
            "A TaskType goes in core_type"
        )
        raise _ArgumentTypeError(message, field=what)
    return number_of(ModelTaskType, value, what)


def core_number(value: object, what: str = "core_type") -> int:
    return in_range(what, number_of(TaskType, value, what), 0, _LAST_CORE_TYPE)
