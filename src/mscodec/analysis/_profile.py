"""`load`, and the Profile that it gives."""

from __future__ import annotations

import os
import threading
import warnings
from functools import cached_property
from typing import TYPE_CHECKING, Any

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._selection import Moment, Numbers, Selection
from mscodec.capture import Capture
from mscodec.capture._finding import locate
from mscodec.errors import CaptureWarning, UsageError

if TYPE_CHECKING:
    import pyarrow as pa


def load(
    path: str | os.PathLike[str],
    *,
    step: Numbers | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    device: Numbers | None = None,
    strict: bool = False,
) -> Profile:
    """Analyse the captures at or below `path`. Each table is made when it is first asked for.

    `step` and `device` keep the rows of one or several. `start` and `end` keep those that reach
    into a stretch of time: each is a Unix time in ns, or counts from the start of collection as
    a timedelta or a text such as "1.5s". With `strict`, any loss raises `DamageError`.
    """
    captures = {name: Capture(folder, strict=strict) for name, folder in locate(path)}
    starts = (
        [capture.start_ns for capture in captures.values()] if (start, end) != (None, None) else []
    )
    origin = min((ns for ns in starts if ns is not None), default=None)
    selection = Selection.of(step, start, end, device, origin)
    return Profile([Analysis(capture, name, selection) for name, capture in captures.items()])


class Profile:
    """The tables of one or several captures, as `pyarrow.Table`. Get one from `load`."""

    def __init__(self, analyses: list[Analysis]) -> None:
        self._analyses = analyses
        self._lock = threading.RLock()

    @property
    def captures(self) -> dict[str, Capture]:
        """The raw captures, by the name that they have in the tables."""
        return {analysis.name: analysis.capture for analysis in self._analyses}

    @cached_property
    def tasks(self) -> pa.Table:
        """Every execution of a task on a device, with or without a host record."""
        return self._table("tasks")

    @cached_property
    def operators(self) -> pa.Table:
        """The executions of kernels, with their types, shapes and counters."""
        return self._table("operators")

    @cached_property
    def apis(self) -> pa.Table:
        """The host's calls. A task's `connection_id` is that of the call that launched it."""
        return self._table("apis")

    @cached_property
    def communication_ops(self) -> pa.Table:
        """Collectives, sends and receives."""
        return self._table("communication_ops")

    @cached_property
    def communication_tasks(self) -> pa.Table:
        """The copies, reductions and waits that communication ops consist of."""
        return self._table("communication_tasks")

    @cached_property
    def steps(self) -> pa.Table:
        """Iterations, with their phases and gradient reduces."""
        return self._table("steps")

    @cached_property
    def fusions(self) -> pa.Table:
        """The operators that a model's compiler fused."""
        return self._table("fusions")

    @cached_property
    def problems(self) -> pa.Table:
        """What is lost or uncertain, and what that means for the other tables."""
        return self._table("problems")

    def __repr__(self) -> str:
        return f"<Profile of {', '.join(map(repr, self.captures))}>"

    def _refuse_empty_selection(self) -> None:
        if reason := self._why_empty():
            raise UsageError(reason)

    def _why_empty(self) -> str | None:
        """Why the selection holds nothing, if it does."""
        analyses = self._analyses
        selection = analyses[0].selection
        if selection.devices is not None and not any(a.devices for a in analyses):
            known = sorted({device for a in analyses for device in a.capture.devices})
            return f"the selection is empty: the devices are {_listed(known)}"
        if selection.steps is not None and not any(a.steps for a in analyses):
            known = sorted({step.number for a in analyses for step in a.all_steps})
            return f"the selection is empty: it holds no such step; the steps are {_listed(known)}"
        if selection.cuts_time and not any(len(a.tasks) or a.span_mask.any() for a in analyses):
            return "the selection is empty: no task or call lies in that time"
        return None

    def _table(self, name: str) -> Any:
        import pyarrow as pa

        from mscodec.analysis._tables import build_table

        with self._lock:
            if reason := self._why_empty():
                warnings.warn(reason, CaptureWarning, stacklevel=4)
            tables = [build_table(analysis, name) for analysis in self._analyses]
        return (
            tables[0] if len(tables) == 1 else pa.concat_tables(tables, promote_options="default")
        )


def _listed(numbers: list[int]) -> str:
    if len(numbers) > 8:
        return f"{numbers[0]} to {numbers[-1]}"
    return ", ".join(map(str, numbers)) or "none"
