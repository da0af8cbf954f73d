"""The summary of a profile: each capture's own, and the totals and the verdict of each run."""

from __future__ import annotations

from collections.abc import Callable
from copy import copy, deepcopy
from dataclasses import asdict
from functools import partial
from typing import Generic, NamedTuple, TypeVar, cast

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._gaps.launches import launched
from mscodec.analysis._kernels.groups import Grouping, Kernels, Patterns, kernels_of, pooled
from mscodec.analysis._ranks import Ranks
from mscodec.analysis._selection import Contents
from mscodec.analysis._summary.arrivals import Arrived, Meetings, arrivals_of
from mscodec.analysis._summary.capture import call_rows, summarize
from mscodec.analysis._summary.devices import device_summary
from mscodec.analysis._summary.kernels import longest_by_shapes, longest_kernels
from mscodec.analysis._summary.late import Member, findings, member_of
from mscodec.analysis._summary.runs import find_runs, run_names
from mscodec.analysis._summary.torch import added_up
from mscodec.analysis._summary.types import (
    CaptureSummary,
    HostCall,
    HostOp,
    Problem,
    Run,
    Summary,
    TorchOp,
)
from mscodec.analysis._summary.verdict import of_several, verdict
from mscodec.analysis._tables.table import contents_of
from mscodec.analysis._tasks import executions_of

_Row = TypeVar("_Row", HostCall, HostOp)
#: The verdict looks at so many, whatever `top` is.
_JUDGED_KERNELS = 10


class _Report(NamedTuple):
    summary: CaptureSummary
    kernels: Kernels
    members: list[Member]


class _Sums(Generic[_Row]):
    """One list of the captures' summaries, added up. `key` tells its rows apart."""

    def __init__(self, key: Callable[[_Row], object], top: int) -> None:
        self._key: Callable[[_Row], object] = key
        self._top = top
        self._totals: dict[object, _Row] = {}

    def add(self, rows: list[_Row]) -> None:
        for row in rows:
            if (total := self._totals.get(key := self._key(row))) is None:
                self._totals[key] = copy(row)
                continue
            total["count"] += row["count"]
            total["total_ns"] += row["total_ns"]
            total["mean_ns"] = total["total_ns"] // total["count"]
            total["max_ns"] = max(total["max_ns"], row["max_ns"])

    def longest(self) -> list[_Row]:
        rows = sorted(self._totals.values(), key=lambda row: (-row["total_ns"], row["name"] or ""))
        return rows[: self._top]


class _HostLists:
    """The host's calls and ops over several captures."""

    def __init__(self, top: int) -> None:
        self.calls = _Sums[HostCall](lambda row: (row["name"], row["level"]), top)
        self.ops = _Sums[HostOp](lambda row: row["name"], top)
        self.torch_ops: list[TorchOp] = []

    def add(self, summary: CaptureSummary) -> None:
        self.calls.add(summary["host_calls"])
        self.ops.add(summary["host_ops"])
        self.torch_ops = added_up([self.torch_ops, summary["torch_ops"]])


class _Run:
    """Collects the reports of a run's captures, in any order."""

    def __init__(self, top: int) -> None:
        self._top = top
        self.reports: dict[int, _Report] = {}
        self._host = _HostLists(top)

    def add(self, place: int, report: _Report) -> None:
        self.reports[place] = report
        self._host.add(report.summary)

    def result(self, name: str, patterns: Patterns) -> Run:
        reports = [self.reports[place] for place in sorted(self.reports)]
        captures = [report.summary for report in reports]
        for capture in captures:
            capture["run"] = name
        members = [
            member._replace(label=_label(report.summary, member, len(reports) == 1))
            for report in reports
            for member in report.members
        ]
        owners = {id(row): capture for capture in captures for row in capture["devices"]}
        kernels, found = pooled([report.kernels for report in reports]), findings(members)
        calls, ops = self._host.calls.longest(), self._host.ops.longest()
        longest = longest_by_shapes(kernels, max(self._top, _JUDGED_KERNELS), None)
        keeps_all = patterns is None or "" in patterns
        by_shapes = longest if keeps_all else longest_by_shapes(kernels, self._top, patterns)
        busiest = (calls or ops) if keeps_all else []
        return {
            "name": name,
            "captures": [capture["capture"] for capture in captures],
            "verdict": verdict(
                captures, members, found, kernels, longest[:_JUDGED_KERNELS], busiest
            ),
            "stragglers": [
                {
                    "capture": owners[id(finding.member.row)]["capture"],
                    "rank": owners[id(finding.member.row)]["rank"],
                    "device": finding.member.row["device"],
                    "reason": finding.reason,
                    "excess_ns": finding.excess_ns,
                    "is_late": finding.is_late,
                }
                for finding in found
            ],
            "kernels": (
                longest_kernels(kernels, self._top, patterns)
                if captures[1:]
                else deepcopy(captures[0]["kernels"])
            ),
            "kernels_by_shapes": by_shapes[: self._top],
            "host_calls": calls,
            "host_ops": ops,
            "torch_ops": self._host.torch_ops[: self._top],
        }


def _label(capture: CaptureSummary, member: Member, is_alone: bool) -> str:
    owner = capture["capture"] if capture["rank"] is None else f"rank {capture['rank']}"
    device = f"device {member.row['device']}"
    return device if is_alone else f"{owner}, {device}" if len(capture["devices"]) > 1 else owner


def _report(
    analysis: Analysis, top: int, patterns: Patterns, by_type: bool, is_alone: bool
) -> tuple[_Report, Contents, Arrived | None]:
    reader = analysis.reader
    executions_of(analysis)  # first, as it has threads of its own
    is_compared = not is_alone or len(reader.devices) > 1
    devices, _, kernels, calls = reader.run(
        lambda: [device_summary(analysis, device) for device in reader.devices],
        partial(launched, analysis),  # which the first needs only later
        partial(kernels_of, analysis, Grouping("type" if by_type else "shapes")),
        partial(call_rows, analysis, patterns),
    )
    summary, *members = reader.run(
        partial(summarize, analysis, [row for row, _ in devices], kernels, calls, top, patterns),
        *(partial(member_of, analysis, row, parts, is_compared) for row, parts in devices),
    )
    report = _Report(summary, kernels, [member for member in members if member])
    return report, contents_of(analysis), arrivals_of(analysis) if is_compared else None


def compare(ranks: Ranks, top: int, patterns: Patterns, by_type: bool) -> Summary:
    numbers = {place: run for run, places in enumerate(find_runs(ranks.parts)) for place in places}
    captures: dict[int, CaptureSummary] = {}
    by_number: dict[int, _Run] = {}
    contents, meetings, host = [], Meetings(), _HostLists(top)
    work = partial(_report, top=top, patterns=patterns, by_type=by_type, is_alone=len(numbers) == 1)
    for place, (report, selected, arrived) in ranks.each("summing up", work):
        by_number.setdefault(numbers[place], _Run(top)).add(place, report)
        host.add(summary := report.summary)
        del summary["host_calls"][top:], summary["host_ops"][top:], summary["torch_ops"][top:]
        if arrived:
            meetings.add(place, numbers[place], arrived)
        captures[place] = summary
        contents.append(selected)
    ranks.refuse_empty(contents)
    problems, collectives = ranks.problems(), meetings.settle(captures)
    for summary in captures.values():
        summary["problems"] = [cast(Problem, asdict(p)) for p in problems[summary["capture"]]]
    found = [by_number[number] for number in sorted(by_number)]
    names = run_names([[ranks.parts[p].name for p in sorted(run.reports)] for run in found])
    runs = [run.result(name, patterns) for run, name in zip(found, names, strict=True)]
    every = [captures[place] for place in sorted(captures)]
    kernels = [report.kernels for run in found for _, report in sorted(run.reports.items())]
    return {
        "verdict": of_several(runs, every) if runs[1:] else list(runs[0]["verdict"]),
        "runs": runs,
        "captures": every,
        "failed": [part.name for place, part in enumerate(ranks.parts) if place not in captures],
        "kernels": longest_kernels(pooled(kernels), top, patterns)
        if runs[1:]
        else deepcopy(runs[0]["kernels"]),
        "host_calls": host.calls.longest(),
        "host_ops": host.ops.longest(),
        "torch_ops": host.torch_ops[:top],
        "collectives": collectives,
    }
