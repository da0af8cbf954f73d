"""Enumerations of the device's logs."""

from mscodec.records._machinery.enumeration import VendorEnum, labelled


class EntryType(VendorEnum):
    """The type of a task's entry in its queue. Vector kernels also log AI_CORE."""

    AI_CORE = 0
    AI_CPU = 1
    AIV_SQE = 2
    PLACE_HOLDER_SQE = 3
    EVENT_RECORD_SQE = 4
    EVENT_WAIT_SQE = 5
    NOTIFY_RECORD_SQE = 6
    NOTIFY_WAIT_SQE = 7
    WRITE_VALUE_SQE = 8
    VQ6_SQE = 9
    TOF_SQE = 10
    SDMA_SQE = 11
    VPC_SQE = 12
    JPEGE_SQE = 13
    JPEGD_SQE = 14
    DSA_SQE = 15
    ROCCE_SQE = 16
    PCIE_DMA_SQE = 17
    HOST_CPU_SQE = 18
    CDQM_SQE = 19
    C_CORE_SQE = 20


class WideEntryType(VendorEnum):
    """The same on chips 15 and 16."""

    AI_CORE = 0
    AIV_SQE = 1
    FUSION = 2
    PLACE_HOLDER_SQE = 3
    AICPU_H = 4
    AICPU_D = 5
    NOTIFY_RECORD_SQE = 6
    NOTIFY_WAIT_SQE = 7
    WRITE_VALUE_SQE = 8
    UBDMA = 9
    ASYNCDMA = 10
    SDMA_SQE = 11
    VPC_SQE = 12
    JPEGE_SQE = 13
    JPEGD_SQE = 14
    CMO_SQE = 15
    CCU_SQE = 16
    CONDITION_SQE = 20
    END_SQE = 21


class HwtsEntryType(VendorEnum):
    """The same on chips that write `hwts` logs."""

    AI_CORE = 0
    AI_CPU = 1
    AIV_SQE = 2
    PLACE_HOLDER_SQE = 3
    EVENT_RECORD_SQE = 4
    EVENT_WAIT_SQE = 5
    NOTIFY_RECORD_SQE = 6
    NOTIFY_WAIT_SQE = 7
    WRITE_VALUE_SQE = 8
    SDMA_SQE = 9
    MAX_SQE = 10


class SubTaskType(VendorEnum):
    """The type of one part of an FFTS+ task."""

    AIC = 0
    AIV = 1
    NOTIFY_WAIT = labelled(3, "Notify Wait")
    NOTIFY_RECORD = labelled(4, "Notify Record")
    WRITE_VALUE = labelled(5, "Write Value")
    MIX_AIC = 6
    MIX_AIV = 7
    SDMA = 8
    DATA_CONTEXT = labelled(9, "Data Context")
    INVALIDATE_DATA_CONTEXT = labelled(10, "Invalidate Data Context")
    WRITEBACK_DATA_CONTEXT = labelled(11, "Writeback Data Context")
    AI_CPU = 12
    LOAD_CONTEXT = labelled(13, "Load Context")
    DSA = 15


class StarsFunction(VendorEnum):
    """What a `StarsLog` or an `FftsProfile` reports, or one of their wide forms."""

    TASK_BEGIN = 0
    TASK_END = 1
    FUSED_PART_BEGIN = 22
    FUSED_PART_END = 23
    SUB_TASK_BEGIN = 34
    SUB_TASK_END = 35
    BLOCK_BEGIN = 36
    BLOCK_END = 37
    TASK_COUNTERS = 40
    BLOCK_COUNTERS = 41
    WIDE_TASK_COUNTERS = 42
