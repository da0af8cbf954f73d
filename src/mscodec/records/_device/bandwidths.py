"""Samples of the traffic to a device's memories and over its bus.

A `count` covers the time since the sample before, of the same series. Unless a class says
otherwise, `timestamp` counts microseconds since the device's start logs.
"""

from mscodec.records._machinery.record import Record
from mscodec.records._machinery.registry import add_second_version
from mscodec.records.fields import u32, u64


class HbmSample(Record, size=24, family="device", tag="hbm"):
    """Reads (`event` 0) or writes of one stack of HBM, of 32 bytes each."""

    timestamp: int = u64(0)
    count: int = u64(8)
    event: int = u32(16)
    stack: int = u32(20)


class HbmSampleV2(Record, size=32, family="device"):
    """`HbmSample` where info.json has the version 2.0."""

    event: int = u32(8)
    stack: int = u32(12)
    count: int = u64(16)
    unix_ns: int = u64(24)


class LlcSample(Record, size=24, family="device", tag="llc"):
    """One of the eight events of a last-level cache."""

    timestamp: int = u64(0)
    count: int = u64(8)
    event: int = u32(16)
    cache: int = u32(20)


class LlcSampleV2(Record, size=24, family="device"):
    """`LlcSample` where info.json has the version 2.0."""

    count: int = u32(4)
    event: int = u32(8)
    cache: int = u32(12)
    unix_ns: int = u64(16)


class DdrSample(Record, size=20, family="device", tag="ddr"):
    """Reads (`event` 0) or writes of one DDR controller. A `master` of 0xFFFFFFFF means all."""

    timestamp: int = u32(0)
    count: int = u32(4)
    event: int = u32(8)
    controller: int = u32(12)
    master: int = u32(16, default=0xFFFF_FFFF)


class PcieSample(Record, size=96, family="device", tag="pcie"):
    """Bytes a microsecond for each kind of transfer, and latency in ns.

    A minimum of 0xFFFFF means that there was none. `timestamp` is the device's monotonic clock.
    """

    timestamp: int = u64(0)
    tx_posted_min: int = u32(12)
    tx_posted_max: int = u32(16)
    tx_posted_mean: int = u32(20)
    tx_non_posted_min: int = u32(24)
    tx_non_posted_max: int = u32(28)
    tx_non_posted_mean: int = u32(32)
    tx_completion_min: int = u32(36)
    tx_completion_max: int = u32(40)
    tx_completion_mean: int = u32(44)
    tx_latency_min: int = u32(48)
    tx_latency_max: int = u32(52)
    tx_latency_mean: int = u32(56)
    rx_posted_min: int = u32(60)
    rx_posted_max: int = u32(64)
    rx_posted_mean: int = u32(68)
    rx_non_posted_min: int = u32(72)
    rx_non_posted_max: int = u32(76)
    rx_non_posted_mean: int = u32(80)
    rx_completion_min: int = u32(84)
    rx_completion_max: int = u32(88)
    rx_completion_mean: int = u32(92)


add_second_version(HbmSample, HbmSampleV2)
add_second_version(LlcSample, LlcSampleV2)
