"""Enumerations of the host's spans and tasks."""

from mscodec.records._machinery.enumeration import VendorEnum, labelled


class Level(VendorEnum):
    """The layer of software that wrote a record."""

    PYTORCH = labelled(30000, "pytorch")
    PTA = labelled(25000, "pta")
    MSPROFTX = labelled(20500, "msproftx")
    ACL = labelled(20000, "acl")
    MODEL = labelled(15000, "model")
    NODE = labelled(10000, "node")
    AICPU = labelled(6000, "aicpu")
    COMMUNICATION = labelled(5500, "communication")
    RUNTIME = labelled(5000, "runtime")
    PROFILER = labelled(4500, "profiler")
    DPU = labelled(4000, "dpu")
    AI_CORE = labelled(3000, "ai_core")


class AclClass(VendorEnum):
    """The class of an ACL call: its type, shifted right by 16."""

    ACL_OP = 1
    ACL_MODEL = 2
    ACL_RTS = 3
    ACL_OTHERS = 4
    ACL_NN = 5
    ACL_ASCENDC = 6
    HOST_HCCL = 7
    ACL_DVPP = 9
    ACL_GRAPH = 10
    ACL_ATB = 11


class TaskType(VendorEnum):
    """Where an operator runs, as `NodeBasicInfo` says."""

    AI_CORE = 0
    AI_CPU = 1
    AI_VECTOR_CORE = 2
    WRITE_BACK = 3
    MIX_AIC = 4
    MIX_AIV = 5
    FFTS_PLUS = 6
    DSA_SQE = 7
    DVPP = 8
    COMMUNICATION = 9
    FUSION = 10
    INVALID = 11
    HCCL_AI_CPU = 256
    # As the collector's header spells them.
    AIV = 2
    DSA = 7
    HCCL = 9


class RuntimeTaskType(VendorEnum):
    """The common types of a task on a stream. A capture's own type names take precedence."""

    KERNEL_AICORE = 0
    KERNEL_AICPU = 1
    EVENT_RECORD = 2
    EVENT_WAIT = 3
    MEMCPY_ASYNC = 5
    MAINTENANCE = 6
    CREATE_STREAM = 7
    MODEL_MAINTAINCE = 12
    MODEL_EXECUTE = 13
    NOTIFY_WAIT = 14
    NOTIFY_RECORD = 15
    RDMA_SEND = 16
    STREAM_SWITCH = 18
    STREAM_ACTIVE = 19
    LABEL_SET = 20
    PROFILER_TRACE = 23
    EVENT_RESET = 24
    RDMA_DB_SEND = 25
    PROFILER_TRACE_EX = 26
    CCU_LAUNCH = 30
    MEMSET_ASYNC = 32
    STARS_COMMON = 50
    FFTS_PLUS = 52
    WRITE_VALUE_TASK = labelled(55, "WriteValueTask")
    PROFILING_ENABLE = 64
    PROFILING_DISABLE = 65
    KERNEL_AIVEC = 66
    MODEL_END_GRAPH = 67
    DEVICE_RINGBUFFER_CONTROL = 83
    REDUCE_ASYNC_V2 = 92
    FLIP_TASK = 98
    NOP = 103
    KERNEL_FUSION = 107
    KERNEL_MIX_AIC = 108
    KERNEL_MIX_AIV = 109
    KERNEL_SIMT = 600
    MODEL_WAIT_COMPLETE = 601


class CopyDirection(VendorEnum):
    """From where to where a copy goes."""

    HOST_TO_HOST = labelled(0, "host to host")
    HOST_TO_DEVICE = labelled(1, "host to device")
    DEVICE_TO_HOST = labelled(2, "device to host")
    DEVICE_TO_DEVICE = labelled(3, "device to device")
    MANAGED_MEMORY = labelled(4, "managed memory")
    ADDR_DEVICE_TO_DEVICE = labelled(5, "addr device to device")
    HOST_TO_DEVICE_EX = labelled(6, "host to device ex")
    DEVICE_TO_HOST_EX = labelled(7, "device to host ex")

    @classmethod
    def label_of(cls, value: int) -> str:
        """How `value` prints. This is the one table in which an unknown value is `other`."""
        label = super().label_of(value)
        return label if value in cls._value2member_map_ else "other"
