"""Source: one device's samples of one kind, as columns, without those that are damaged."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import Any, SupportsInt, cast

import numpy as np

from mscodec._columns import NULL, Array, Columns, where
from mscodec._parallel import parallel_map
from mscodec.analysis._reading.reader import Kind, Reader
from mscodec.analysis._reading.timebase import ClockName, Timebase
from mscodec.analysis._samples.blocks import Irregular, block_rows, blocks, in_stretches
from mscodec.analysis._samples.room import FURTHEST_NS, STEADY_BITS, Room
from mscodec.analysis._samples.series import erase_strays, is_steady, to_rates, unwrap
from mscodec.capture import Stream
from mscodec.capture._internal import LINE_FORMATS, counted, text_samples
from mscodec.records import Record
from mscodec.records._internal import second_versions

#: The largest number of a stack, cache or port that is believed.
LARGEST_UNIT = 2**16 - 1
#: A count above this is one that wrapped: nothing is that fast.
LARGEST_COUNT = 2**56

#: A time this far from the samples on both sides is damaged.
_STRAY_NS = 60 * 10**9
#: More records than one time usually has.
_OVERLAP = 256


class Source:
    """With a `device` that the capture lacks, there are the same columns and no rows.

    All its streams of that kind are read, unless `only` names one.
    """

    def __init__(
        self, reader: Reader, device: int, kind: Kind, clock: ClockName, only: Stream | None = None
    ) -> None:
        self.reader, self.device = reader, device
        self._folder = reader.capture.devices.get(device)
        if not isinstance(kind, str) and (second := second_versions.get(kind)):
            kind = second if reader.streams(second, device) else kind
        self._kind, self._streams = kind, reader.streams(kind, device) if only is None else [only]
        has_unix_time = "unix_ns" in getattr(kind, "record_fields", ())
        self._time_field = "unix_ns" if has_unix_time else "timestamp"
        # A clock that is not needed must not be reported as missing.
        folder = self._folder if self._streams else None
        self.time = Timebase(folder, "unix" if has_unix_time else clock)

    def option(self, name: str) -> str:
        """A text of sample.json, or an empty one."""
        value = self._folder.sample.get(name) if self._folder and self._streams else None
        return value if isinstance(value, str) else ""

    def report(
        self, count: SupportsInt, fault: str, effect: str = "those samples are left out"
    ) -> None:
        if count := int(count):
            file = self.reader.capture._log.relative(self._streams[0].paths[0])
            message = f"{counted(count, 'sample')} with {fault}"
            self.reader.report("malformed", message, effect, count, file=file)

    def read(self, limits: Mapping[str, int], fields: Sequence[str] | None = None) -> Columns:
        """The `fields` or all, with the time as `start`, and how many `losses` came before.

        A sample with a field above its limit is left out, as is one with an impossible time.
        """
        kind = self._kind
        size = LINE_FORMATS[kind].shortest if isinstance(kind, str) else kind.record_size
        room = self._room(sum(s.size // size + 1 for s in self._streams), limits, fields)
        filled = erased = 0
        for stream in self._streams:
            first, filled = filled, self._read_stream(stream, room, filled)
            erased += self._settle(room.rows[first:filled], room.tick_type.itemsize)
        found = room.rows[:filled]
        if erased:
            self.report(erased, "an impossible time or value")
            found.losses += np.cumsum(found.start == NULL, dtype=np.int32)
            is_sound = found.start != NULL
            found = Columns(**{name: column[is_sound] for name, column in vars(found).items()})
        return cast(Columns, found)

    def read_condensed(
        self, limits: Mapping[str, int], fields: Sequence[str], condense: Callable[[Any], Any]
    ) -> tuple[Any, int]:
        """`condense(read(limits, fields))`, and how many samples that was made from.

        `condense` makes new columns, in which it joins only samples of one time. So while times
        rise and nothing is damaged, it can take them in blocks, the first before any other.
        It then gets ticks for times, so the clock must not count faster than nanoseconds.
        """
        cls, streams = cast("type[Record]", self._kind), self._streams
        count = sum(stream.size for stream in streams) // cls.record_size
        head = block_rows(cls)

        def condense_stretch(first: int, stop: int) -> list[Columns]:
            room, parts = self._room(head + _OVERLAP, limits, fields), []
            for places, data in blocks(streams[0], cls, first, stop, _OVERLAP):
                rows, left = room.steady_rows(data), count - places.start
                if rows is None or len(rows) < min(len(places) + _OVERLAP, left):
                    raise Irregular
                # The samples of the time at which a block starts belong to the block before.
                edges = rows.start[[0, min(len(places), left - 1)]]
                begin, end = rows.start.searchsorted(edges, "right")
                if end == len(rows) < left:
                    raise Irregular
                parts.append(part := condense(rows[begin if places.start else 0 : end]))
                part.start = self.time.ns(part.start.view(np.uint64))
            return parts

        if len(streams) == 1 and count > head and streams[0]._is_plain_array(cls):
            with suppress(Irregular):
                parts = condense_stretch(0, head)
                rest = in_stretches(lambda i, j: condense_stretch(head + i, head + j), count - head)
                return _joined([*parts, *chain(*rest)]), count
        rows = self.read(limits, fields)
        return condense(rows), len(rows)

    def rates(
        self, rows: Any, counts: Array, units: Array, events: Array, size: float, origin: int | None
    ) -> Array:
        """GB/s from `counts` of `size` bytes, which are overwritten. See `to_rates`."""
        columns = counts, rows.start, units, events, rows.losses
        rates, went_back = to_rates(*columns, size, origin)
        self.report(went_back, "a time before that of the last", "their rate is unknown")
        return rates

    def _room(self, size: int, limits: Mapping[str, int], fields: Sequence[str] | None) -> Room:
        return Room(size, self._kind, fields, limits, self._time_field, self.time)

    def _read_stream(self, stream: Stream, room: Room, filled: int) -> int:
        """Stores its samples from the row `filled` on, and returns the row after the last."""
        if isinstance(kind := self._kind, str):
            for block in text_samples(stream):
                filled = room.store(block, filled)
            return filled
        if stream._is_plain_array(kind):
            with suppress(Irregular):
                return _read_by_place(stream, kind, room, filled)
        for view, losses in stream._views_and_losses(kind):
            filled = room.store(view, filled, losses)
        return filled

    def _settle(self, rows: Any, tick_bytes: int) -> int:
        """Undoes the wraps in one stream's times and erases the strays, which it counts."""
        times, can_wrap = rows.start, tick_bytes == 4
        steady = in_stretches(lambda i, j: is_steady(times[i : j + 1], STEADY_BITS), len(times))
        if all(steady) and not (can_wrap and rows.losses[-1:].any()):
            return 0
        zero = int(self.time.ns(np.zeros(1, np.uint64))[0])
        folder = self._folder if self.time.is_anchored else None
        begin, end = (folder.start_ns, folder.end_ns) if folder else (None, None)
        if can_wrap:
            period = min(self.time.clock.duration_ns(2**32), FURTHEST_NS)
            _undo_wraps(times, rows.losses, zero, period, end)
        if begin is None:
            begin = int(times[np.argmax(times != NULL)])
        return erase_strays(times, zero, max(begin, -(2**62)), end, _STRAY_NS)


def _joined(parts: list[Columns]) -> Columns:
    names = list(vars(parts[0]))
    columns = parallel_map(lambda name: np.concatenate([getattr(p, name) for p in parts]), names)
    return Columns(**dict(zip(names, columns, strict=True)))


def _read_by_place(stream: Stream, cls: type[Record], room: Room, filled: int) -> int:
    def read_stretch(first: int, stop: int) -> slice:
        begin = end = filled + first
        for _, data in blocks(stream, cls, first, stop):
            end = room.store(data, end)
        return slice(begin, end)

    for rows in in_stretches(read_stretch, stream.size // cls.record_size):
        filled = room.move(rows, filled)  # records of other classes leave gaps
    return filled


def _undo_wraps(times: Array, losses: Array, zero: int, period: int, end: int | None) -> None:
    """Lost data may hide wraps. So time goes on across a loss, and after the last up to `end`."""
    runs, reached = np.split(times, where(losses[1:] != losses[:-1]) + 1), zero
    for run in runs:
        unwrap(run, zero, period)
        if not len(known := run[run != NULL]):
            continue
        first, last = int(known[0]), int(known[-1])
        wraps = -((first + _STRAY_NS - reached) // period)
        if run is runs[-1] and losses[-1] and end is not None:
            wraps = max(wraps, (end + _STRAY_NS - last) // period)
        added = min(max(wraps, 0), FURTHEST_NS // period) * period
        run[run != NULL] += added
        reached = last + added
