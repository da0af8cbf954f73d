"""Samples of how much of a device's memory is in use."""

from mscodec.records._machinery.record import Record
from mscodec.records._machinery.registry import add_second_version
from mscodec.records.fields import u32, u64

#: The parts of CANN that reserve memory, by their `module_id`.
MODULE_NAMES = {
    module_id: name
    for first, names in {
        0: "SLOG IDEDD SCC HCCL FMK CCU DVPP RUNTIME CCE HDC DRV NET",
        22: "DEVMM KERNEL LIBMEDIA CCECPU",
        27: "ROS HCCP ROCE TEFUSION PROFILING DP APP TS TSDUMP AICPU LP TDT FE MD MB ME IMU IMP GE",
        47: "CAMERA ASCENDCL TEEOS ISP SIS HSM DSS PROCMGR BBOX AIVECTOR TBE FV",
        60: "TUNE HSS FFTS OP UDF HICAID TSYNC AUDIO TPRT ASCENDCKERNEL ASYS ATRACE RTC SYSMONITOR",
        74: "AMP ADETECT MBUFF CUSTOM",
    }.items()
    for module_id, name in enumerate(names.split(), first)
}


class NpuMemSample(Record, size=32, family="device", tag=("npu_mem", "npu_mem.app")):
    """The bytes in use by the profiled process (`event` 0) or on the whole device (1).

    `timestamp` counts microseconds since the device's start logs, and wraps after 71 minutes.
    """

    timestamp: int = u32(0)
    event: int = u32(4)
    ddr_bytes: int = u64(16)
    hbm_bytes: int = u64(24)


class NpuMemSampleV2(Record, size=32, family="device"):
    """`NpuMemSample` where info.json has the version 2.0. Its `timestamp` does not wrap."""

    event: int = u32(4)
    timestamp: int = u64(8)
    ddr_bytes: int = u64(16)
    hbm_bytes: int = u64(24)


class NpuModuleMemSample(Record, size=24, family="device", tag="npu_module_mem"):
    """What one part of CANN has reserved; unknown from 2**63 on. `timestamp` is a host tick."""

    module_id: int = u32(0)
    timestamp: int = u64(8)
    reserved_bytes: int = u64(16)


add_second_version(NpuMemSample, NpuMemSampleV2)
