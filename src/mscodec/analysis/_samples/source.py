"""Source: one device's samples of one kind, as columns, without those that are damaged."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from typing import Any, SupportsInt, cast

import numpy as np

from mscodec._columns import NULL, Array, Columns, where
from mscodec._parallel import parallel_map
from mscodec.analysis._reading.reader import Kind, Reader
from mscodec.analysis._reading.timebase import ClockName, Timebase
from mscodec.analysis._samples.series import erase_strays, is_steady, to_rates, unwrap
from mscodec.capture import Stream
from mscodec.capture._internal import LINE_FORMATS, counted, text_samples
from mscodec.records._internal import second_versions

#: The largest number of a stack, cache or port that is believed.
LARGEST_UNIT = 2**16 - 1
#: A count above this is one that wrapped: nothing is that fast.
LARGEST_COUNT = 2**56

_Block = dict[str, Array]
#: Samples have no checksum and most have no signature, so damage shows only in absurd values.
_FURTHEST_NS = 366 * 24 * 3600 * 10**9  # from the start of collection
_STRAY_NS = 60 * 10**9  # from the samples on both sides
_BLOCK_BYTES = 2 << 20
_BLOCKS_PER_TURN = 8


class Source:
    """With a `device` that the capture lacks, there are the same columns and no rows.

    All its streams of that kind are read, unless `only` names one.
    """

    def __init__(
        self, reader: Reader, device: int, kind: Kind, clock: ClockName, only: Stream | None = None
    ) -> None:
        self.reader, self._folder = reader, reader.capture.devices.get(device)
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

    def read(self, limits: Mapping[str, int]) -> Columns:
        """The fields, with the time as `start`, and how many `losses` came before each row.

        A sample with a field above its limit is left out, as is one with an impossible time.
        """
        kind = self._kind
        size = LINE_FORMATS[kind].shortest if isinstance(kind, str) else kind.record_size
        room = sum(stream.size // size + 1 for stream in self._streams)
        blank = self._decode(b"")
        # Columns take memory only where they are written to.
        columns = {name: np.empty((room, *c.shape[1:]), c.dtype) for name, c in blank.items()}
        del columns[self._time_field]
        found: Any = Columns(start=np.empty(room, np.int64), losses=np.zeros(room, "i4"), **columns)
        low, high = map(np.uint64, self.time.ticks_around_begin(_FURTHEST_NS))

        def store(block: _Block, first: int, losses: int = 0) -> int:
            rows = slice(first, first + len(block[self._time_field]))
            for name, column in columns.items():
                column[rows] = block[name]
            ticks, damage = found.start[rows].view(np.uint64), []
            ticks[:] = block[self._time_field]
            if ticks.min(initial=low) < low or ticks.max(initial=0) > high:
                damage.append((ticks < low) | (ticks > high))
                ticks = np.clip(ticks, low, high)
            for name, limit in limits.items():
                if int(columns[name][rows].max(initial=0)) > limit:
                    damage.append(columns[name][rows] > limit)
            found.start[rows] = self.time.ns(ticks)
            for is_damaged in damage:
                found.start[rows][is_damaged] = NULL
            if losses:
                found.losses[rows] = losses
            return int(rows.stop)

        filled = erased = 0
        for stream in self._streams:
            first, filled = filled, self._read_stream(stream, store, filled)
            erased += self._settle(found[first:filled], blank[self._time_field].itemsize)
        found = found[:filled]
        if erased:
            self.report(erased, "an impossible time or value")
            found.losses += np.cumsum(found.start == NULL, dtype=np.int32)
            is_sound = found.start != NULL
            found = Columns(**{name: column[is_sound] for name, column in vars(found).items()})
        return cast(Columns, found)

    def rates(
        self, rows: Any, counts: Array, units: Array, events: Array, size: float, origin: int | None
    ) -> Array:
        """GB/s from `counts` of `size` bytes, which are overwritten. See `to_rates`."""
        columns = counts, rows.start, units, events, rows.losses
        rates, went_back = to_rates(*columns, size, origin)
        self.report(went_back, "a time before that of the last", "their rate is unknown")
        return rates

    def _decode(self, data: Any) -> _Block:
        if isinstance(kind := self._kind, str):
            return LINE_FORMATS[kind].parse(data)[0]
        if kind.dtype.names != kind.record_fields:
            return kind.to_columns(data, kind.record_fields)
        records = kind.view(data)  # with no bit field, this saves a copy
        return {name: records[name] for name in kind.record_fields}

    def _read_stream(self, stream: Stream, store: Callable[..., int], filled: int) -> int:
        """Stores each block from the row `filled` on, and returns the row after the last."""
        if isinstance(kind := self._kind, str):
            for block in text_samples(stream):
                filled = store(block, filled)
        elif not stream._is_plain_array(kind):
            for view, losses in stream._views_and_losses(kind):
                filled = store(self._decode(view), filled, losses)
        else:
            size, count = kind.record_size, stream.size // kind.record_size
            step = max(_BLOCK_BYTES // size, 1)

            def read_turn(first: int) -> None:
                buffer = np.empty(min(step, count) * size, np.uint8).data
                for row in range(first, min(first + _BLOCKS_PER_TURN * step, count), step):
                    view = buffer[: stream._reader.read_into(buffer, row * size)]
                    store(self._decode(view), filled + row)

            parallel_map(read_turn, range(0, count, _BLOCKS_PER_TURN * step))
            return filled + count
        return filled

    def _settle(self, rows: Any, tick_bytes: int) -> int:
        """Undoes the wraps in one stream's times and erases the strays, which it counts."""
        times, can_wrap = rows.start, tick_bytes == 4
        if is_steady(times) and not (can_wrap and rows.losses[-1:].any()):
            return 0
        zero = int(self.time.ns(np.zeros(1, np.uint64))[0])
        folder = self._folder if self.time.is_anchored else None
        begin, end = (folder.start_ns, folder.end_ns) if folder else (None, None)
        if can_wrap:
            period = min(self.time.clock.duration_ns(2**32), _FURTHEST_NS)
            _undo_wraps(times, rows.losses, zero, period, end)
        if begin is None:
            begin = int(times[np.argmax(times != NULL)])
        return erase_strays(times, zero, max(begin, -(2**62)), end, _STRAY_NS)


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
        added = min(max(wraps, 0), _FURTHEST_NS // period) * period
        run[run != NULL] += added
        reached = last + added
