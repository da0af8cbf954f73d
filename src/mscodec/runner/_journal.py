"""The files through which a program and the runner talk. library/journal.h describes them."""

from __future__ import annotations

import os
import struct
import time
from collections.abc import Iterator, Mapping
from enum import IntEnum, IntFlag
from pathlib import Path

from mscodec.capture import CaptureSettings
from mscodec.errors import CaptureError
from mscodec.runtime._internal import device_facts

_STATUS = struct.Struct("<II")
_SETTINGS = struct.Struct("<II13Q32s4096s")
_HEAD = struct.Struct("<IHHQ")
_BLOCK_BYTES = 1 << 20
TASK = struct.Struct("<QQI6H")
START = struct.Struct("<3Q")
KEY = struct.Struct("<Q")


class Notice(IntFlag):
    WAS_CALLED = 1
    CLOCK_READ_EARLY = 2
    RECORD_DROPPED = 4
    DAMAGED_BINARY = 8


class Kind(IntEnum):
    API = 0
    COMPACT = 1
    ADDITIONAL = 2
    TASK = 3
    NAME = 4
    TYPE_NAME = 5
    START = 6
    STOP = 7


def pack_settings(
    settings: CaptureSettings,
    switch_word: int,
    devices: list[int],
    kernel_ns: int,
    durations: Mapping[bytes, int],
    output: Path,
) -> bytes:
    """The program's clock reads `settings.host_tick` at this moment."""
    facts = device_facts(settings)
    fixed = _SETTINGS.pack(
        *(0, 0),
        *(time.clock_gettime_ns(time.CLOCK_MONOTONIC), settings.host_tick, facts.host_tick_ns),
        switch_word,
        sum(1 << device for device in devices),
        *(facts.streams, settings.cube_cores),
        *(facts.latency_ns, facts.gap_ns),
        *(kernel_ns, facts.trace_ns, facts.copy_ns, facts.copy_bytes_per_ns),
        facts.soc_version.encode(),
        os.fsencode(output),
    )
    return fixed + b"".join(b"%s\0%d\0" % pair for pair in durations.items()) + b"\0"


def read_status(settings_file: Path) -> tuple[Notice, int]:
    """What the program's processes have noticed, and the errno if one could not write."""
    notices, errno = _STATUS.unpack_from(settings_file.read_bytes())
    return Notice(notices), errno


def entries(journal: Path) -> Iterator[tuple[int, int, int, bytes]]:
    """Each entry's kind, aging flag, tick and body."""
    head_size, read_head = _HEAD.size, _HEAD.unpack_from
    with journal.open("rb") as file:
        data, at = b"", 0
        while block := file.read(_BLOCK_BYTES):
            data, at = data[at:] + block, 0
            end = len(data)
            while at + head_size <= end:
                size, kind, aging, tick = read_head(data, at)
                if not size:
                    return
                if not head_size <= size <= 2 * _BLOCK_BYTES:
                    raise overwritten()
                if at + size > end:
                    break
                yield kind, aging, tick, data[at + head_size : at + size]
                at += (size + 7) & ~7


def overwritten() -> CaptureError:
    return CaptureError("the program wrote over its journal: look for a stray pointer in it")
