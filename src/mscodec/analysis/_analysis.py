"""Analysis: one capture's results as columns, each made on first use and cut to a selection."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, sort_by, take, where
from mscodec._lazy import cached_property
from mscodec.analysis._communication.expansion import ExpandedStreams, add_expanded
from mscodec.analysis._communication.ops import (
    Communication,
    CommunicationOps,
    CommunicationTasks,
    host_communication,
    set_bandwidths,
)
from mscodec.analysis._communication.overlap import Overlap, find_overlap
from mscodec.analysis._counters.columns import Counters
from mscodec.analysis._device.steps import Step, find_steps
from mscodec.analysis._host.copies import find_copies
from mscodec.analysis._host.fusions import Fusions, find_fusions
from mscodec.analysis._host.profile import host_data
from mscodec.analysis._host.spans import Spans
from mscodec.analysis._host.tensors import Side, split_sides
from mscodec.analysis._joining.executions import Executions, Tasks, find_executions
from mscodec.analysis._joining.kinds import Kinds
from mscodec.analysis._losses import report_losses
from mscodec.analysis._reading.reader import Source
from mscodec.analysis._selection import EVER, Contents, Selection, overlaps
from mscodec.capture import Capture, Problem

_NOT_OPERATORS = ("WRITE_BACK", "INVALID", "HCCL_AI_CPU", "COMMUNICATION")


class Analysis:
    """What tables, exports and summaries are all made from. One thread at a time may ask."""

    def __init__(
        self, capture: Capture, name: str | None = None, selection: Selection | None = None
    ) -> None:
        self.capture = capture
        #: The folder's path, relative to what was loaded.
        self.name = name or capture.path.name
        self.selection = selection or Selection()

    @cached_property
    def source(self) -> Source:
        whole = Source(self.capture, self.selection.devices)
        if not self.selection.cuts_time:
            return whole
        from mscodec.analysis._window import WindowSource, can_read_a_window

        if not can_read_a_window(whole):
            return whole
        steps = find_steps(whole) if self.selection.steps is not None else []
        windows = {device: self._windows(whole, device, steps) for device in whole.devices}
        host = self.windows(None) if self.selection.steps is None else []
        return WindowSource(self.capture, self.selection.devices, windows, host)

    @property
    def devices(self) -> list[int]:
        return self.source.devices

    @cached_property
    def spans(self) -> Spans:
        return self.executions.launches.spans if "executions" in vars(self) else Spans(self.source)

    @cached_property
    def span_mask(self) -> Array:
        """Which rows of `spans` are selected: those in a window, and the calls of its tasks."""
        if not self.selection.cuts_time:
            return self.spans.shown()
        calls, spans, time = self.calls(self.tasks.track), self.spans, self.source.host_time
        devices = self.devices if self.selection.steps is not None else [None]
        windows = [window for device in devices for window in self.windows(device)]
        inside = overlaps(
            windows if time.is_anchored else [], time.ns(spans.begin), time.ns(spans.end)
        )
        inside[calls[calls >= 0]] = True
        return np.asarray(inside & spans.shown())

    @cached_property
    def executions(self) -> Executions:
        executions = find_executions(self.source, vars(self).get("spans"))
        report_losses(self.source, executions, self.expanded_streams.of_tasks != 0)
        return executions

    @property
    def kinds(self) -> Kinds:
        return self.executions.kinds

    @cached_property
    def task_rows(self) -> Array | None:
        """The rows of `executions.tasks` that are selected; None if all are."""
        tasks, keep = self.executions.tasks, self.executions.shown(self.source)
        if self.selection:
            keep &= self._selected(take(self.kinds.device, tasks.kind), tasks.start, tasks.end)
        return None if keep.all() else where(keep)

    @cached_property
    def tasks(self) -> Tasks:
        tasks = self.executions.tasks
        return tasks if self.task_rows is None else tasks.take(self.task_rows)

    @cached_property
    def is_operator(self) -> Array:
        """By kind. Kernels that only communicate are left to the communication ops."""
        kinds, strings = self.kinds, self.source.strings
        on_cores = strings.among(kinds.task_type, "COMMUNICATION")
        on_cores[on_cores] = strings.test(
            kinds.op_name[on_cores], lambda n: n.endswith("AivKernel")
        )
        return np.asarray(
            kinds.is_described & (on_cores | ~strings.among(kinds.task_type, *_NOT_OPERATORS))
        )

    @cached_property
    def operator_rows(self) -> Array:
        """The operators among all `executions.tasks` that are selected."""
        rows = where(take(self.is_operator, self.tasks.kind, False))
        return rows if self.task_rows is None else self.task_rows[rows]

    @cached_property
    def tensors(self) -> tuple[Side, Side]:
        """The inputs and the outputs, by `kinds.tensors`."""
        return split_sides(self.executions.tensor_sets, self.source.strings)

    @cached_property
    def counters(self) -> Counters:
        """By row of `executions.tasks`."""
        return Counters(self.source, self.executions.tasks, self.kinds)

    @cached_property
    def copies(self) -> tuple[Array, Array] | None:
        return find_copies(self.source, self.executions.launches.tracks)

    @cached_property
    def expanded_streams(self) -> ExpandedStreams:
        return ExpandedStreams(self.source)

    @cached_property
    def communication(self) -> Communication:
        """All of it, whatever is selected."""
        found = host_communication(self.source, self.executions)
        if self.expanded_streams:
            found = add_expanded(self.source, self.executions, self.expanded_streams, found)
        set_bandwidths(found, self.source.strings)
        return found

    @cached_property
    def communication_ops(self) -> CommunicationOps:
        """The selected ones, in order of device and start."""
        ops = self.communication.ops
        rows = where(ops.has_master & self._begun_and_selected(ops.device, ops.start, ops.end))
        return ops.take(rows[np.lexsort((ops.start[rows], ops.device[rows]))])

    @cached_property
    def communication_tasks(self) -> CommunicationTasks:
        """The selected ones, in order of device and start. `op` is a row of `communication.ops`."""
        tasks = self.communication.tasks
        rows = where(self._begun_and_selected(tasks.device, tasks.start, tasks.end))
        return tasks.take(rows[sort_by(tasks.execution[rows].astype(np.uint64))[0]])

    @cached_property
    def overlap(self) -> dict[int, Overlap]:
        """By device, cut off at the edges of the selection."""
        result = {}
        for device in self.devices:
            if windows := self.windows(device):
                parts = self.tasks, self.kinds, self.communication_ops, self.expanded_streams
                result[device] = find_overlap(device, *parts, self.source.strings).within(windows)
        return result

    @cached_property
    def all_steps(self) -> list[Step]:
        return find_steps(self.source)

    @cached_property
    def steps(self) -> list[Step]:
        numbers = self.selection.steps
        steps = [step for step in self.all_steps if numbers is None or step.number in numbers]
        device, start, end = (
            np.array([getattr(step, name) for step in steps], np.int64)
            for name in ("device", "start", "end")
        )
        return [
            step
            for step, keep in zip(steps, self._selected(device, start, end), strict=True)
            if keep
        ]

    @cached_property
    def fusions(self) -> Fusions:
        return find_fusions(self.source, self.spans)

    def problems(self) -> list[Problem]:
        """All that bear on the results, so this makes those that can find one."""
        _ = (
            self.task_rows,
            self.communication,
            self.counters,
            self.copies,
            self.all_steps,
            self.fusions,
        )
        host_data(self)
        return list(self.capture.problems)

    def find_problems(self) -> int | None:
        """Have `problems` found where this runs; the result is the capture's rank."""
        self.problems()
        return self.capture.rank

    def contents(self) -> Contents:
        selection = self.selection
        steps = [step.number for step in self.all_steps] if selection.steps is not None else []
        steps += host_data(self).step_numbers if selection.steps is not None else []
        has_rows = selection.devices is None or bool(self.devices)
        if has_rows and selection.cuts_time:
            has_rows = bool(len(self.tasks) or self.steps or self.span_mask.any())
            has_rows = has_rows or bool(len(self.communication_ops) or host_data(self))
        return Contents(list(self.capture.devices), steps, has_rows)

    def is_timed(self, device: Array) -> Array:
        """Whether durations are known on each of these devices."""
        return np.isin(device, [d for d in self.devices if self.source.times[d].has_rate])

    def calls(self, track: Array) -> Array:
        """The row in `spans` of the call that launched each of these tracks."""
        return take(self.executions.launches.call, track)

    def op_calls(self, ops: CommunicationOps) -> Array:
        return take(self.executions.launches.nodes.spans.row, ops.node)

    def connection_ids(self, span_rows: Array) -> Array:
        return self.source.connection_ids(span_rows)

    def windows(self, device: int | None) -> list[tuple[int, int]]:
        """The selected stretches of a device's time; for None, of the host's."""
        selection = self.selection
        if device is None:
            return Selection(start=selection.start, end=selection.end).windows(0, ())
        steps = self.all_steps if selection.steps is not None else []
        return self._windows(self.source, device, steps)

    def _windows(self, source: Source, device: int, steps: list[Step]) -> list[tuple[int, int]]:
        by_clock = self.selection.start is not None or self.selection.end is not None
        if by_clock and not source.times[device].is_anchored:
            return []
        return self.selection.windows(device, steps)

    def _begun_and_selected(self, device: Array, start: Array, end: Array) -> Array:
        return np.asarray(
            (start >= self.source.times.begin_ns(device)) & self._selected(device, start, end)
        )

    def _selected(self, device: Array, start: Array, end: Array) -> Array:
        keep = np.full(len(device), not self.selection)
        for number in self.devices if self.selection else ():
            own, windows = device == number, self.windows(number)
            keep[own] = windows == [EVER] or overlaps(windows, start[own], end[own])
        return keep
