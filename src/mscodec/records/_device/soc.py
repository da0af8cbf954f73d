"""Samples that the chip takes of itself. Times are device ticks."""

from collections.abc import Sequence

from mscodec.records._device.chips import WIDE_PLATFORMS
from mscodec.records._device.tasks import DEVICE_MAGIC
from mscodec.records._machinery.framing import Framing
from mscodec.records._machinery.record import Record
from mscodec.records.fields import array, bits, constant, raw, u16, u32, u64


class SocSample(Record, size=64, family="device", tag="stars_soc_profile"):
    """A sample with a `function` that has no class of its own."""

    _framing = Framing("log", counter_shift=6, functions=(*range(24, 30),), chosen_by="function")

    head: int = u16(0)
    function: int = bits(head, 0, 6)
    counter: int = bits(head, 6, 4)
    die: int = bits(head, 10, 6)
    magic_number: int = constant(u16(2), DEVICE_MAGIC, hidden=True)
    timestamp: int = u64(8)
    data: bytes = raw(16, 48)


class AcceleratorSample(SocSample, function=26):
    """How hard one accelerator uses memory, as levels without a unit."""

    accelerator: int = u16(18)
    write_bandwidth_level: int = u64(32)
    read_bandwidth_level: int = u64(40)
    writes_outstanding_level: int = u64(48)
    reads_outstanding_level: int = u64(56)


class OnChipSample(SocSample, function=28):
    """Two bandwidths inside the chip, as levels without a unit."""

    levels: int = u16(32)
    l2_buffer_level: int = bits(levels, 0, 3)
    mata_level: int = bits(levels, 3, 8)


class FrequencySample(SocSample, function=29, platforms=WIDE_PLATFORMS):
    """The frequency of the cores of one `die`, on chips 15 and 16."""

    mhz: int = u16(46)


class QosSample(Record, size=64, family="device", tag="qos"):
    """A value for each entry of `qosEvents` in sample.json."""

    timestamp: int = u64(16)
    values: Sequence[int] = array(u32(24), 10)
