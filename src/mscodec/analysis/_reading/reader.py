"""Reader: a capture as the analysis reads it, with the rules that its chip implies."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any

import numpy as np

from mscodec._columns import Array, Strings, nowhere, take
from mscodec._lazy import cached_property
from mscodec._parallel import limited_threads, parallel_map, thread_count
from mscodec.analysis._reading.records import RecordInterner
from mscodec.analysis._reading.timebase import ClockName, Timebase, Timebases
from mscodec.capture import Capture, Problem, Stream
from mscodec.capture._internal import integer
from mscodec.records import (
    Api,
    Level,
    NodeBasicInfo,
    Record,
    RuntimeTaskType,
    StreamExpandSpecInfo,
    WideStarsLog,
)
from mscodec.records._internal import WIDE_PLATFORMS, bit_span, chip_of, type_names

#: A record class, or the tag of a device's stream of text.
Kind = type[Record] | str

_FIRST_DRIVER_WITH_FLIPS = 0x072211
_LEAST_BYTES_FOR_THREADS = 8 << 20
# For captures that have lost their dictionary.
_USUAL_TYPE_NAMES = type_names.registered_by("collector", "reporter", "engine")


@dataclass
class Interned:
    """Records as one code each, plus the `plain` fields, which differ in every record."""

    code: Array
    plain: dict[str, Array]
    #: By code: a record with the interned fields, and whether it came from an aging file.
    distinct: Array
    aging: Array

    @property
    def tick(self) -> Array:
        return self.plain["timestamp"]

    def __len__(self) -> int:
        return len(self.code)

    def column(self, name: str, rows: Array | None = None) -> Array:
        """A field of some records, or of all."""
        if name in self.plain:
            return self.plain[name] if rows is None else take(self.plain[name], rows)
        return take(self.distinct[name], self.code if rows is None else take(self.code, rows))


class Reader:
    """Reads all of the chosen devices. A subclass reads only what a window of time needs."""

    #: Whether records are left out, so that a missing record does not prove a loss.
    is_partial = False
    #: Whether it reads records a second time, so that `report` would repeat their problems.
    is_quiet = False

    def __init__(self, capture: Capture, devices: Sequence[int] | None = None) -> None:
        self.capture = capture
        self.chosen_devices = devices
        self._streams: dict[tuple[Kind, int | None], list[Stream]] = {}
        self.devices = [d for d in capture.devices if devices is None or d in devices]
        has_wide_logs = any(stream._holds(WideStarsLog) for stream in capture.streams)
        self.chip = chip_of(WIDE_PLATFORMS[0] if has_wide_logs else capture.platform)
        self.is_wide = self.chip.is_wide
        self.strings = Strings(capture._name_blocks())
        self._type_names = {**_USUAL_TYPE_NAMES, **capture.type_names}
        self.host_time = Timebase(capture.host)
        self.times = Timebases({d: Timebase(folder) for d, folder in capture.devices.items()})
        self._is_large = sum(stream.size for stream in capture.streams) > _LEAST_BYTES_FOR_THREADS

    @property
    def is_stars(self) -> bool:
        return self.chip.is_stars or any(s.tag == "stars_soc" for s in self.capture.streams)

    @cached_property
    def counts_flips(self) -> bool:
        """Whether batch ids are counted from flips, on the host and on the device."""
        infos = [folder.info for folder in self.capture.folders if folder.info]
        driver = max((integer(info.get("drvVersion")) or 0 for info in infos), default=None)
        recent = driver is None or driver >= _FIRST_DRIVER_WITH_FLIPS
        return recent and self.chip.counts_flips

    @cached_property
    def is_level_0(self) -> bool:
        level = self.capture.level
        return not self.streams(NodeBasicInfo) if level is None else level == 0

    @cached_property
    def is_expanded(self) -> bool:
        """Which way the device packs stream and task ids."""
        first = next(self.capture.records(StreamExpandSpecInfo), None)
        return first is not None and first.expand_status == 1

    def time_of(self, device: int | None, clock: ClockName = "tick") -> Timebase:
        """The timebase of a device by one of its clocks, or for None that of the host."""
        if device is None:
            return self.host_time
        if clock == "tick":
            return self.times[device]
        return Timebase(self.capture.devices[device], clock)

    def is_timed(self, device: Array) -> Array:
        """Whether durations are known on each of these devices."""
        is_timed = np.zeros(len(device), bool)
        for number in self.devices:
            if self.times[number].has_rate:
                is_timed |= device == number
        return is_timed

    def type_name(self, level: int, kind: int) -> str:
        if not self.capture.type_names and (level, kind) not in type_names.BUILT_IN:
            effect = "types get the names of a recent CANN where known, and else show as numbers"
            self.report("missing_type_names", "type_info_dic is missing or empty", effect)
        name = self._type_names.get((level, kind))
        if level != Level.RUNTIME:
            return str(kind) if name is None else name
        usual = RuntimeTaskType.label_of(kind)
        if name and usual.startswith("KERNEL") and _is_one_byte_off(name, usual):
            message = f"type_info_dic has a damaged name for {usual}"  # which every kernel needs
            self.report("bad_dictionary_line", message, "the usual name is used")
            return usual
        return usual if name is None else name

    def report(self, kind: str, message: str, effect: str, count: int = 1, **where: Any) -> None:
        problem = Problem(kind=kind, message=message, effect=effect, count=int(count), **where)
        if not self.is_quiet:
            self.capture._log.add(problem)

    def run(self, *jobs: Callable[[], Any]) -> list[Any]:
        """The result of each job. Put the longest first: on a large capture they run at once."""
        if not self._is_large:
            return [job() for job in jobs]
        threads, known = thread_count(), len(self.capture.problems)

        def within_limit(job: Callable[[], Any]) -> Any:
            with limited_threads(threads):  # a new thread does not inherit the limit
                return job()

        results = parallel_map(within_limit, jobs)
        self.capture._log.sort_from(known)
        return results

    def streams(self, kind: Kind, device: int | None = None) -> list[Stream]:
        if (found := self._streams.get((kind, device))) is None:
            found = [s for s in self.capture.streams if s.device == device and holds(s, kind)]
            self._streams[kind, device] = found
        return found.copy()

    @cached_property
    def kinds(self) -> set[Kind]:
        """Every kind that the streams of the host and of the chosen devices may hold."""
        streams = [s for s in self.capture.streams if s.device is None or s.device in self.devices]
        classes = {cls for s in streams if s._schema for cls in s._schema.classes}
        tags = {stream.tag for stream in streams if stream.family == "device"}
        return {base for cls in classes for base in cls.__mro__} | tags

    def views(self, stream: Stream, cls: type[Record] | None) -> Iterator[memoryview]:
        return stream._views(cls)

    def prepare(self) -> None:
        """Compute the shared values now, before several threads ask for them at once."""
        _ = self.is_expanded

    def expected_bytes(self, stream: Stream) -> int:
        """About how many bytes `views` will give."""
        return stream.size

    def task_filter(self, device: int) -> Any:
        """The filter for a device's tasks as they are paired, or None to keep all."""
        return None

    def is_in_view(self, device: Array, begin_tick: Array, end_tick: Array) -> Array:
        """Whether all records of each of these tasks are read."""
        return np.ones(len(device), bool)

    def connection_ids(self, span_rows: Array) -> Array:
        """The places of spans among all the API records of the capture."""
        return span_rows

    def earlier_runs(self, device: Array, stream: Array, tasks: Any) -> Array | int:
        """How often each of these tasks ran before the first of its runs that was read."""
        return 0

    def op_indices(self, device: Array, began: Array) -> tuple[Array, Array] | None:
        """Both indices of communication ops, if too few records were read to count the ops."""
        return None

    def columns(
        self, cls: type[Record], fields: Sequence[str] | None = None, device: int | None = None
    ) -> dict[str, Array]:
        """The fields of all records of a class, and `aging`."""
        names = cls.record_fields if fields is None else fields
        batches = []
        for stream in self.streams(cls, device):
            for view in self.views(stream, cls):
                batches.append(cls.to_columns(view, names))
                batches[-1]["aging"] = np.full(len(batches[-1][names[0]]), bool(stream.aging))
        if not batches:
            return dict(_no_columns(cls, tuple(names)))
        if len(batches) == 1:
            return batches[0]
        return {name: np.concatenate([b.pop(name) for b in batches]) for name in list(batches[0])}

    def interned(
        self,
        cls: Any,
        fields: Sequence[str],
        plain: Sequence[str] = ("timestamp",),
        *,
        on_block: Callable[[memoryview, list[Array]], None] | None = None,
    ) -> Interned:
        """The host's records of a class. Those that agree in `fields` share a code.

        `on_block` is shown each block with its `plain` columns. Events are read as `Api` too.
        """
        streams, size = self.streams(cls), cls.record_size
        if not streams:
            nothing = _no_columns(cls, tuple(plain))
            columns = {name: nothing[name] for name in plain}
            return Interned(nowhere(0), columns, np.empty(0, cls.dtype), nothing["aging"])
        interner = RecordInterner(*_masks(cls, tuple(fields)))
        room = sum(map(self.expected_bytes, streams)) // size
        codes, filled = np.empty(room, np.int32), 0
        columns = {name: np.empty(room, cls.dtype[name]) for name in plain}
        offsets = {name: getattr(cls, name).offset for name in plain}
        for stream in streams:
            for view in self.views(stream, None if cls is Api else cls):
                rows = slice(filled, filled := filled + len(view) // size)
                if filled > len(codes):
                    codes = _grown(codes, filled)
                    columns = {name: _grown(column, filled) for name, column in columns.items()}
                targets = [(columns[name][rows], offset) for name, offset in offsets.items()]
                interner.feed(view, bool(stream.aging), codes[rows], targets)
                if on_block:
                    on_block(view, [column for column, _ in targets])
        distinct, aging = interner.distinct()
        columns = {name: column[:filled] for name, column in columns.items()}
        return Interned(codes[:filled], columns, cls.view(distinct), aging)


def holds(stream: Stream, kind: Kind) -> bool:
    if isinstance(kind, str):
        return stream.family == "device" and stream.tag == kind
    return stream._holds(kind)


def _is_one_byte_off(name: str, usual: str) -> bool:
    """Whether one letter is damaged, or the line's end, which joins the next line to the name."""
    if len(name) == len(usual):
        return sum(map(str.__ne__, name, usual)) == 1
    return name.startswith(usual) and ":" in name


def _grown(column: Array, least: int) -> Array:
    return np.concatenate([column, np.empty(least, column.dtype)])


@cache
def _no_columns(cls: type[Record], names: tuple[str, ...]) -> dict[str, Array]:
    return {**cls.to_columns(b"", names), "aging": np.zeros(0, bool)}


@cache
def _masks(cls: Any, names: tuple[str, ...]) -> tuple[list[bytes], int]:
    """Only the used items of an array field are compared, so each length has its own mask."""
    fields = [getattr(cls, name) for name in names]
    masks, count_offset = [sum(bit_span(field.counter or field) for field in fields)], 0
    if array := next((field for field in fields if field.counter), None):
        masks = [masks[0] | bit_span(array, n * array.size) for n in range(array.capacity + 1)]
        count_offset = array.counter.offset
    return [mask.to_bytes(cls.record_size, "little") for mask in masks], count_offset
