"""Run: what a profiler collects between a start and a stop."""

from __future__ import annotations

import json
import os
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import NamedTuple

import numpy as np

from mscodec._arguments import in_range
from mscodec._text import as_utf8
from mscodec.capture._internal import ABSENT, DTYPES, Rows, write_host_profile
from mscodec.errors import UsageError
from mscodec.reporting._profiling.boundaries import Boundaries, PendingOps, boundaries_of
from mscodec.reporting._profiling.events import EDGES, HostEvent
from mscodec.reporting._profiling.timing import Op, OpLog

_ROWS_PER_CHUNK = 4096
_TIMING_FIELDS = ["start_ns", "duration_ns", "thread_id"]


@dataclass(frozen=True, eq=False)
class OpInfo:
    """All executions of one op. `count` includes the open ones; `total_ns` and `runs` do not."""

    name: str
    pid: int
    stream: int | None
    count: int
    total_ns: int
    #: A structured array of `start_ns`, `duration_ns` and `thread_id`.
    runs: Rows


class StepInfo(NamedTuple):
    """A step on the host, with the names of its first op, first forward op and last op."""

    step_id: int
    start_ns: int
    duration_ns: int
    iter_start: str | None
    fp_start: str | None
    iter_end: str | None
    thread_id: int


class MemorySample(NamedTuple):
    """The bytes of a memory pool at one time."""

    time_ns: int = 0
    allocated: int = 0
    reserved: int = 0
    active: int = 0


class Run:
    """What a profiler collects between a start and a stop. Times are Unix ns."""

    def __init__(self, log: OpLog) -> None:
        self.start_ns = log.now()
        #: None until the profiler has stopped.
        self.end_ns: int | None = None
        #: The capture's folder, once it is saved.
        self.path: Path | None = None
        self.steps: list[StepInfo] = []
        self.events: list[HostEvent] = []
        self._log, self._pid = log, os.getpid()
        self._memory = array("Q")
        self._pending = PendingOps()
        #: How many rows of the log are in a step or pending.
        self._placed = 0
        self._next_step, self._step_ids = 1, set[int]()
        #: By thread and name, the ops that `op_begin` has opened.
        self._open_ops: dict[tuple[int, str], list[Op]] = {}

    @property
    def ops(self) -> dict[str, OpInfo]:
        """The ops by name, in order of first use. Each access computes them again."""
        rows = self._rows(0, self._log.count)
        rows = rows[np.argsort(rows["name"], kind="stable")]
        codes, firsts, counts = np.unique(rows["name"], return_index=True, return_counts=True)
        result, names = {}, self._log.names
        for code, first, count in zip(codes, firsts, counts.tolist(), strict=True):
            own, name = rows[first : first + count], names[code]
            runs = own[own["duration_ns"] >= 0][_TIMING_FIELDS]
            total, stream = int(runs["duration_ns"].sum()), self._log.streams.get(name)
            result[name] = OpInfo(name, self._pid, stream, count, total, runs)
        return result

    @property
    def memory_samples(self) -> list[MemorySample]:
        return [MemorySample(*row) for row in self._memory_rows().tolist()]

    def __repr__(self) -> str:
        return f"<Run of {self._log.count} ops in {len(self.steps)} steps>"

    def _new_step_id(self, given: int | None) -> int:
        step_id = in_range("step_id", self._next_step if given is None else given, 0, 2**63 - 1)
        if step_id in self._step_ids:  # readers would drop both
            raise UsageError(f"this run has had a step {step_id}: each needs an id of its own")
        return step_id

    def _add_step(self, step_id: int, start_ns: int, first_op: int, fp_start: str | None) -> None:
        """A step that ends now. `fp_start` is its first forward op, if it ran."""
        if self.steps and self.steps[-1].step_id == step_id:
            return
        end_ns, self._placed, self._pending = self._log.now(), self._log.count, PendingOps()
        names = self._names_of(first_op, self._placed)
        found = boundaries_of(names)
        if fp_start and fp_start in names:
            found = found._replace(fp_start=fp_start)
        self._note_step(step_id, start_ns, end_ns, found)

    def _infer_step(self) -> StepInfo | None:
        """A step from the names of the ops since the last one. It lasts as long as its ops."""
        step_id = self._new_step_id(None)
        # Replaced while it changes, so that neither a fork nor Ctrl-C leaves it half changed.
        pending, self._pending = self._pending, PendingOps()
        first, seen, self._placed = self._placed - len(pending), self._placed, self._log.count
        count, found = pending.close(self._names_of(seen, self._placed))
        self._pending = pending
        if not count:
            return None
        rows = self._rows(first, first + count)
        starts, durations = rows["start_ns"], rows["duration_ns"]
        end_ns = self._log.now() if (durations < 0).any() else int((starts + durations).max())
        return self._note_step(step_id, int(starts.min()), end_ns, found)

    def _note_step(self, step_id: int, start_ns: int, end_ns: int, ops: Boundaries) -> StepInfo:
        step = StepInfo(step_id, start_ns, max(0, end_ns - start_ns), *ops, self._log.thread_id())
        self._next_step = step_id + 1
        self._step_ids.add(step_id)
        self.steps.append(step)
        return step

    def _end(self) -> None:
        if self.end_ns is None:
            self.end_ns = max(self.start_ns, self._log.now())
        self._log.end_open_rows(self.end_ns)
        self._open_ops.clear()

    def _save(self, capture: Path, model_id: int | None) -> None:
        assert self.end_ns is not None
        count = self._log.count
        self._log.end_open_rows(self.end_ns)  # a thread may have begun an op during the stop
        codes = self._log.codes.copy()

        def code(text: str | None) -> int:
            return ABSENT if text is None else codes.setdefault(text, len(codes))

        steps = [(*step[:3], *map(code, step[3:6]), step.thread_id) for step in self.steps]
        events = [
            (
                *(ABSENT if n is None else n for n in (e.time_ns, e.resident_bytes, e.step_id)),
                *map(code, (e.module, e.event, e.stage, _as_json(e.custom))),
                *(e.thread_id, e.level, EDGES.index(e.edge)),
            )
            for e in self.events
        ]
        small = {
            "steps": np.array(steps, DTYPES["steps"]),
            "events": np.array(events, DTYPES["events"]),
            "memory": self._memory_rows(),
        }
        counts = {"ops": count, **{kind: len(rows) for kind, rows in small.items()}}
        chunks = chain(small.items(), self._op_chunks(count))
        write_host_profile(capture, model_id, list(codes), counts, chunks)

    def _op_chunks(self, count: int) -> Iterator[tuple[str, Rows]]:
        for first in range(0, count, _ROWS_PER_CHUNK):
            yield "ops", self._rows(first, min(count, first + _ROWS_PER_CHUNK))

    def _rows(self, first: int, last: int) -> Rows:
        return np.frombuffer(self._log.packed(first, last), DTYPES["ops"])

    def _memory_rows(self) -> Rows:
        return np.frombuffer(self._memory.tobytes(), DTYPES["memory"])

    def _names_of(self, first: int, last: int) -> list[str]:
        codes = self._rows(first, last)["name"].tolist()
        return list(map(self._log.names.__getitem__, codes))


def _as_json(custom: dict[str, str]) -> str | None:
    """`custom` as JSON. Surrogates are escaped first: a later `\\xNN` would break the JSON."""
    valid = {as_utf8(key).decode(): as_utf8(value).decode() for key, value in custom.items()}
    return json.dumps(valid, ensure_ascii=False) if custom else None
