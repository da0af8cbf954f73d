"""Steps, from the marks that trace calls leave on the device."""

from __future__ import annotations

from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from mscodec._columns import Array, Columns, intern_rows, sort_by, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._reading.reader import Reader
from mscodec.records import StepMark, WideStepMark
from mscodec.records._internal import marker_codes
from mscodec.records._internal import step_tags as tags

_MOST_OVERLAPPING = 64  # an iteration with this many begun after it will never end


class StepMarks(Columns):
    ns: Array
    tag: Array
    stream: Array
    index_id: Array

    def rows(self) -> Iterator[tuple[int, ...]]:
        return zip(*(column.tolist() for column in vars(self).values()), strict=True)


@dataclass
class Step:
    """Times are ns on the device's `Timebase`."""

    #: -1 for a step of PyTorch in a capture with no device.
    device: int
    model_id: int
    start: int
    end: int = 0
    number: int = 0
    #: The application's number for the step, from the mark that ends it.
    index_id: int = 0
    #: Whether it is a ProfilerStep range, and not marked on the device.
    is_torch: bool = False
    forward_start: int | None = None
    backward_end: int | None = None
    #: The time from the end of the previous step to `forward_start`.
    data_wait: int | None = None
    reduces: list[tuple[int, int]] = field(default_factory=list)
    fetches: list[tuple[int, int]] = field(default_factory=list)
    #: While the step is open: the highest of its marks 0 to 4, and its unended ranges.
    phase: int = tags.MODEL_START
    open_ranges: dict[tuple[int, bool], int] = field(default_factory=dict)

    @property
    def forward_to_backward(self) -> int | None:
        if self.forward_start is None or self.backward_end is None:
            return None
        return self.backward_end - self.forward_start

    @property
    def refresh(self) -> int | None:
        return None if self.backward_end is None else self.end - self.backward_end

    def note_range(self, ns: int, tag: int, stream: int) -> None:
        is_reduce = tag < tags.FIRST_FETCH
        if tag % 2 == 0:
            self.open_ranges[stream, is_reduce] = ns
        elif (start := self.open_ranges.pop((stream, is_reduce), None)) is not None:
            (self.reduces if is_reduce else self.fetches).append((start, ns))


@result
def device_steps(analysis: Analysis) -> list[Step]:
    return find_steps(analysis.reader)


def find_steps(reader: Reader) -> list[Step]:
    """The steps of all devices, each device's in order of their ends."""
    steps = []
    for device in reader.devices:
        time, own = reader.times[device], []
        for model_id, marks in _marks(reader, device):
            own += [*_iterations(device, model_id, marks), *_marked_steps(device, model_id, marks)]
        own.sort(key=lambda step: step.end)
        ends = [step.end for step in own]
        for step in own:
            step.reduces.sort()
            if step.forward_start is not None:
                before = bisect_left(ends, step.forward_start + (step.forward_start < step.end))
                step.data_wait = step.forward_start - ends[before - 1] if before else None
        steps += [step for step in own if step.start >= time.begin_ns]
    return steps


def _marks(reader: Reader, device: int) -> Iterator[tuple[int, StepMarks]]:
    """Each model's step marks, in order of time. Those of markers take no part in steps."""
    names = ("timestamp", "model_id", "tag_id", "stream_id", "index_id")
    read = reader.columns(WideStepMark if reader.is_wide else StepMark, names, device)
    rows = where(~np.isin(read["tag_id"], marker_codes.TAGS))
    order = rows[np.argsort(read["timestamp"][rows], kind="stable")]
    ticks, model_ids, *rest = (read[name][order] for name in names)
    model, first = intern_rows(model_ids)
    rows, _, offsets = sort_by(ticks, model, len(first))
    marks = StepMarks(reader.times[device].ns(ticks), *rest).take(rows)
    for number, model_id in enumerate(model_ids[first].tolist()):
        yield model_id, marks[offsets[number] : offsets[number + 1]]


def _iterations(device: int, model_id: int, marks: StepMarks) -> Iterator[Step]:
    running: list[Step] = []  # oldest first; more than one only when iterations overlap
    count, has_ended_one, is_provisional = 0, False, False
    for ns, tag, stream, index_id in marks.rows():
        if tags.FIRST_REDUCE <= tag < tags.STEP_START:
            if running:
                running[0 if tag < tags.FIRST_FETCH else -1].note_range(ns, tag, stream)
            continue
        ended = None
        if tag == tags.MODEL_START:
            if is_provisional or (running and running[-1].phase == tags.MODEL_START):
                running.pop()  # it never really began, so this mark moves its start
            running.append(Step(device, model_id, ns))
            has_ended_one = is_provisional = False
        elif tag == tags.MODEL_END and running and not has_ended_one:
            ended = running.pop()
        elif tags.FP_START <= tag <= tags.ITERATION_END:
            step = next((step for step in running if step.phase < tag), None)
            if step is None and tag == tags.FP_START and running:
                running.append(step := Step(device, model_id, ns))
            if step is None:
                continue
            step.phase = tag
            is_provisional = is_provisional and step is not running[-1]
            if tag == tags.FP_START:
                step.forward_start = ns
            elif tag == tags.BP_END:
                step.backward_end = ns
            else:
                ended, has_ended_one = step, True
                running = [other for other in running if other is not step]
                if not running:
                    running, is_provisional = [Step(device, model_id, ns)], True
        del running[:-_MOST_OVERLAPPING]
        if ended:
            count += 1
            ended.end, ended.number, ended.index_id = ns, count, index_id
            yield ended


def _marked_steps(device: int, model_id: int, marks: StepMarks) -> Iterator[Step]:
    """Steps that the application marked itself: exactly two marks with one index."""
    by_index = defaultdict(list)
    is_edge = (marks.tag == tags.STEP_START) | (marks.tag == tags.STEP_END)
    for ns, _, _, index in marks.take(is_edge).rows():
        by_index[index].append(ns)
    for index, times in by_index.items():
        if len(times) == 2:
            yield Step(device, model_id, times[0], times[1], index, index)
