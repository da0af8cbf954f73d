"""Hardware counters other than the cores' counters of a task: core samples, and the L2 cache."""

from collections.abc import Sequence

from mscodec.records._machinery.record import Record
from mscodec.records.fields import array, u8, u16, u32, u64


class CoreSample(Record, size=96, family="device"):
    """What a core counted since its last sample. `timestamp` is the device's monotonic time in ns.

    With `mode` 0 it is no sample.
    """

    mode: int = u8(0, default=1)
    counters: Sequence[int] = array(u64(8), 8)
    total_cycles: int = u64(72)
    timestamp: int = u64(80)
    counters_used: int = u8(88, default=8)
    core_id: int = u8(89)


class WideCoreSample(Record, size=112, family="device"):
    """`CoreSample` on chips 15 and 16. `timestamp` is a device tick."""

    mode: int = u8(0, default=1)
    counters: Sequence[int] = array(u64(8), 10)
    total_cycles: int = u64(88)
    timestamp: int = u64(96)
    counters_used: int = u8(104, default=10)
    core_id: int = u8(105)


# They share the files of the tasks' counters. Only sample.json tells which a capture has.
CoreSample.record_tag = WideCoreSample.record_tag = "ffts_profile"


class L2CacheProfile(Record, size=72, family="device", tag="l2_cache"):
    """The L2 cache's counters during one kernel. The ids are plain, and no words."""

    task_type: int = u16(0)
    stream_id: int = u16(2)
    task_id: int = u16(4)
    counters: Sequence[int] = array(u64(8), 8)


class SocProfile(Record, size=80, family="device", tag="socpmu"):
    """Counters during one kernel: of the L2 cache (`kind` 1), the TLB (2) or page faults (4)."""

    kind: int = u16(6, default=1)
    stream_id: int = u16(10)
    task_id: int = u32(12)
    counters: Sequence[int] = array(u64(16), 8)
