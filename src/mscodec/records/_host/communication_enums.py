"""Enumerations of collective communication (HCCL)."""

from mscodec.records._machinery.enumeration import VendorEnum, labelled


class HcclDataType(VendorEnum):
    """The type of a collective's elements. The numbers are not those of `DataType`."""

    INT8 = 0
    INT16 = 1
    INT32 = 2
    FP16 = 3
    FP32 = 4
    INT64 = 5
    UINT64 = 6
    UINT8 = 7
    UINT16 = 8
    UINT32 = 9
    FP64 = 10
    BFP16 = 11
    INT128 = 12
    HIF8 = 14
    FP8E4M3 = 15
    FP8E5M2 = 16
    FP8E8M0 = 17
    RESERVED = 255
    INVALID_TYPE = 0xFFFFFFFF


class LinkType(VendorEnum):
    """The physical link that a transfer takes."""

    ON_CHIP = 0
    HCCS = 1
    PCIE = 2
    ROCE = 3
    SIO = 4
    HCCS_SW = 5
    STANDARD_ROCE = 6
    UB = 7
    UBOE = labelled(8, "UBoE")
    RESERVED = 255
    INVALID_TYPE = 0xFFFFFFFF


class TransportType(VendorEnum):
    """The engine that makes a transfer."""

    SDMA = 0
    RDMA = 1
    LOCAL = 2
    UB = 3
    ROCE = 4
    RESERVED = 255
    INVALID_TYPE = 0xFFFFFFFF


class RdmaType(VendorEnum):
    """What an RDMA send carries."""

    RDMA_SEND_NOTIFY = 0
    RDMA_SEND_PAYLOAD = 1
    RESERVED = 255
    INVALID_TYPE = 0xFFFFFFFF


class ReduceOp(VendorEnum):
    """How a reduction combines values."""

    SUM = 0
    MUL = 1
    MAX = 2
    MIN = 3
    RESERVED = 255
    INVALID_TYPE = 0xFFFFFFFF


class HcclRole(VendorEnum):
    """Which end of a transfer a rank is."""

    DST = 0
    SRC = 1
    RESERVED = 255
    INVALID_TYPE = 0xFFFFFFFF


class HcclAlgorithm(VendorEnum):
    """One stage of a collective's algorithm, in `HcclOpInfoLegacy`."""

    NONE = 0
    MESH = 1
    RING = 2
    NB = 3
    HD = 4
    NHR = 5
    PIPELINE = 6
    PAIRWISE = 7
    STAR = 8
