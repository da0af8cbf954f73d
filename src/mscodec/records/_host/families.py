"""The host's families of records: spans, and the three envelopes of a payload."""

from typing import Any, ClassVar

from mscodec._codec import Field, Schema
from mscodec.records._host.enums import Level
from mscodec.records._machinery import registry
from mscodec.records._machinery.declaration import PAYLOAD_OFFSET, VARIABLE_LIMIT
from mscodec.records._machinery.family import HostFamily
from mscodec.records._machinery.framing import Framing
from mscodec.records._machinery.record import Record
from mscodec.records.fields import constant, name_id, raw, u16, u32, u64

MAGIC = 0x5A5A
EVENT_FLAG = 2**64 - 1
#: No context, graph, model or rank.
NONE = 2**32 - 1

# An Api that ended at the largest tick would be an Event.
_END_TIME: Any = Field("unsigned", 24, 8, limits=(0, EVENT_FLAG - 1))
_VARIABLE_DATA: Any = Field(
    "raw", PAYLOAD_OFFSET, 1, capacity=VARIABLE_LIMIT, count="data_len", grows=True
)


class _Host(Record, size=12):
    _framing = Framing("host")
    record_family: ClassVar[HostFamily]

    magic_number: int = constant(u16(0), MAGIC, hidden=True)
    level: Level | int = u16(2, Level)
    type: int = u32(4)
    thread_id: int = u32(8)


class Api(_Host, size=40, family="api_event", tag="data"):
    """A call on a host thread, from `begin_time` to `end_time` in host ticks."""

    reserve: int = u32(12)
    begin_time: int = u64(16)
    end_time: int = _END_TIME
    item_id: int = name_id(32)


class Event(_Host, size=40, family="api_event", tag="data"):
    """One end of a span. Two Events that differ only in `timestamp` make a pair."""

    request_id: int = u32(12)
    timestamp: int = u64(16)
    event_flag: int = constant(u64(24), EVENT_FLAG, hidden=True)
    item_id: int = name_id(32)


registry.set_family_schema("api_event", Schema(Api, {EVENT_FLAG: Event}, key_offset=24))


class _Info(_Host, size=PAYLOAD_OFFSET):
    data_len: int = u32(12)
    timestamp: int = u64(16)


class CompactInfo(_Info, size=64, family="compact"):
    """A record with a payload of up to 40 bytes. Subclass it to declare one."""

    data: bytes = raw(PAYLOAD_OFFSET, 40)


class AdditionalInfo(_Info, size=256, family="additional"):
    """A record with a payload of up to 232 bytes. Subclass it to declare one."""

    data: bytes = raw(PAYLOAD_OFFSET, 232)


class ShapeInfo(_Info, family="variable"):
    """A record of 24 + `data_len` bytes."""

    data: bytes = _VARIABLE_DATA
