"""The tables of `mscodec summary`."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import count
from typing import TYPE_CHECKING, TypeVar

import click

from mscodec.cli._labels import distinct_parts, shortened
from mscodec.cli._terminal import bar, duration, print_table, size

if TYPE_CHECKING:
    from mscodec.analysis._internal import summary_types as types

#: By capture and device.
Labels = dict[tuple[str, int], str]
Row = tuple[str, ...]
_Named = TypeVar("_Named", "types.TorchOp", "types.HostOp", "types.HostCall")

_SHAPES_WIDTH = 22
_SCOPES = {"process": "this process", "device": "all processes"}


def _section(headers: tuple[str, ...], rows: Sequence[tuple[str, ...]], left: int = 1) -> None:
    if rows:
        click.echo()
        print_table(headers, rows, left)


def _times(*times: int | None) -> list[str]:
    return ["" if ns is None else duration(ns) for ns in times]


def _by_run(
    runs: list[types.Run], headers: tuple[str, ...], rows: list[list[Row]], left: int = 1
) -> None:
    """`rows` has a list for each run. With several, a column says which."""
    if len(runs) == 1:
        _section(headers, rows[0], left)
        return
    names = shortened([run["name"] for run in runs], 24)
    named = [(name, *row) for name, own in zip(names, rows, strict=True) for row in own]
    _section(("run", *headers), named, left + 1)


def _first_rows(
    headers: tuple[str, ...], rows: list[Row], runs: list[str | None], top: int
) -> None:
    """The runs take turns. `runs` has that of each row, or None for one that must be shown."""
    turns: defaultdict[str | None, Iterator[int]] = defaultdict(count)
    order = sorted((-1 if run is None else next(turns[run]), at) for at, run in enumerate(runs))
    _section(headers, [rows[at] for at in sorted(at for _, at in order[:top])])
    if len(rows) > top:
        click.echo(f"and {len(rows) - top:,} more, which --top shows")


def kernels(runs: list[types.Run], top: int) -> None:
    shown = [run["kernels"][:top] for run in runs]
    every = [row for own in shown for row in own]
    longest = max((row["share"] for row in every), default=0) or 1
    has_pipes = any(row["limiting_pipe"] for row in every)
    has_bars = not has_pipes and not any(row["is_split"] for row in every)
    width = (44 if has_pipes else 48) - 12 * (len(runs) > 1)

    def rows(own: list[types.Kernel]) -> Iterator[Row]:
        shapes = [_shapes(row, _SHAPES_WIDTH) for row in own]
        names = [row["name"] or f"(unnamed {row['task_type']})" for row in own]
        alone, beside = shortened(names, width), shortened(names, width - _SHAPES_WIDTH)
        for place, (shape, row) in enumerate(zip(shapes, own, strict=True)):
            pipe, ratio = row["limiting_pipe"], row["limiting_ratio"]
            last = f"{pipe} {ratio:.0%}" if pipe else ""
            yield (
                beside[place] + shape if shape else alone[place],
                f"{row['count']:,}",
                *_times(row["total_ns"], row["median_ns"]),
                f"{row['share']:.1%}",
                bar(row["share"] / longest, 10) if has_bars else last,
            )

    headers = ("kernel", "count", "total", "median", "share", "limiting pipe" * has_pipes)
    _by_run(runs, headers, [list(rows(own)) for own in shown])


def _shapes(row: types.Kernel, width: int) -> str:
    """Only where they tell the rows of one name apart."""
    if not row["is_split"]:
        return ""
    shapes, others = row["shapes"] or "no shapes", (row["shape_count"] or 1) - 1
    shapes = shapes if len(shapes) <= width else f"{shapes[: width - 3]}..."
    return f" [{shapes}]" + f" +{others}" * (others > 0)


def device_labels(captures: list[types.CaptureSummary]) -> Labels:
    """For each device, the shortest label that is different from all others."""
    ranks = Counter(capture["rank"] for capture in captures)
    is_one_run = len({capture["run"] for capture in captures}) == 1
    folders = distinct_parts([capture["capture"] for capture in captures])
    labels = {}
    for capture, folder in zip(captures, folders, strict=True):
        has_own_rank = capture["rank"] is not None and ranks[capture["rank"]] == 1
        name = f"rank {capture['rank']}" if has_own_rank and is_one_run else folder
        for device in (row["device"] for row in capture["devices"]):
            parts = [name] * (len(captures) > 1)
            parts += [f"device {device}"] * (len(captures) == 1 or len(capture["devices"]) > 1)
            labels[capture["capture"], device] = ", ".join(parts)
    return labels


def devices(summary: types.Summary, labels: Labels, top: int) -> None:
    found = [(c, d) for c in summary["captures"] for d in c["devices"] if d["span_ns"] is not None]
    late = {(s["capture"], s["device"]) for run in summary["runs"] for s in run["stragglers"]}
    runs = [None if (c["capture"], d["device"]) in late else c["run"] for c, d in found]
    waits_for_host = any(100 * (d["idle_host_ns"] or 0) > (d["span_ns"] or 0) for _, d in found)
    communicates = any(device["communication_ns"] for _, device in found)
    compared = bool(summary["collectives"])

    def figures(device: types.Device) -> Iterator[str]:
        def share(ns: int | None) -> str:
            return f"{duration(ns)} {(ns or 0) / (device['span_ns'] or 1):4.0%}"

        yield from (share(device["busy_ns"]), share(device["idle_ns"]))
        if waits_for_host:
            yield duration(device["idle_host_ns"])
        if communicates:
            yield from map(share, (device["communication_ns"], device["exposed_communication_ns"]))
        if compared:
            yield f"{device['arrived_last']:,}"

    headers = ["", "busy", "idle", *["of it host"] * waits_for_host]
    headers += ["communication", "of it exposed"] * communicates
    rows = [(labels[c["capture"], device["device"]], *figures(device)) for c, device in found]
    _first_rows((*headers, *["arrived last"] * compared), rows, runs, top)


def waits(collectives: list[types.Collective], labels: Labels, top: int) -> None:
    longest = sorted(collectives, key=lambda row: -row["spread_ns"])[:top]
    groups = shortened([row["group"] or "" for row in longest], 30)
    rows = [
        (
            row["name"],
            group,
            labels[row["last_capture"], row["last_device"]],
            duration(row["spread_ns"]),
        )
        for row, group in zip(longest, groups, strict=True)
    ]
    _section(("longest waits", "group", "last to arrive", "after the first"), rows, left=3)


def links(runs: list[types.Run], captures: list[types.CaptureSummary]) -> None:
    by_run: dict[str, dict[str, list[types.Link]]] = {run["name"]: {} for run in runs}
    for capture in captures:
        for link in capture["links"] if capture["run"] in by_run else ():
            by_run[capture["run"]].setdefault(link["link_type"], []).append(link)

    def row(name: str, own: list[types.Link]) -> Row:
        moved, times = sum(link["bytes"] for link in own), sum(link["count"] for link in own)
        rate = moved / sum(link["bytes"] / link["bandwidth_gb_s"] for link in own)
        return name, f"{times:,}", size(moved), f"{rate:.2f} GB/s"

    rows = [[row(*item) for item in by_type.items()] for by_type in by_run.values()]
    _by_run(runs, ("link", "transfers", "moved", "bandwidth"), rows)


def steps(captures: list[types.CaptureSummary], labels: Labels, top: int) -> None:
    rows = [
        (
            _steps_label(capture, row, labels),
            f"{row['count']:,}",
            *_times(row["median_ns"], row["min_ns"]),
            f"{duration(row['max_ns'])} (#{row['slowest_step']})",
            *_times(row["median_fp_to_bp_ns"]),
        )
        for capture in captures
        for row in capture["steps"]
    ]
    runs: list[str | None] = [capture["run"] for capture in captures for _ in capture["steps"]]
    _first_rows(("steps", "count", "median", "fastest", "slowest", "FP to BP"), rows, runs, top)


def _steps_label(capture: types.CaptureSummary, row: types.Steps, labels: Labels) -> str:
    owner = "host" if row["device"] is None else labels[capture["capture"], row["device"]]
    return f"{owner}, " + ("PyTorch" if row["model_id"] is None else f"model {row['model_id']}")


def memory(captures: list[types.CaptureSummary], labels: Labels, modules: int) -> None:
    """Times count from the start of collection, as those of --start do."""
    origin = min((c["start_ns"] for c in captures if c["start_ns"] is not None), default=None)
    rows = []
    for capture in captures:
        shown: Counter[int] = Counter()
        for peak in capture["memory"]:
            shown[peak["device"]] += peak["module"] is not None
            if shown[peak["device"]] <= modules:
                owner, time = labels[capture["capture"], peak["device"]], peak["time_ns"]
                scope = _SCOPES.get(peak["scope"], f"event {peak['scope']}")
                user = f"module {peak['module']}" if peak["module"] else scope
                when = None if time is None or origin is None else time - origin
                rows.append((f"{owner}, {user}", size(peak["peak_bytes"]), duration(when)))
    _section(("memory", "peak", "at"), rows)


def torch_ops(runs: list[types.Run], top: int) -> None:
    rows = [
        [
            (name, f"{row['count']:,}", *_times(row["device_ns"] or None, row["host_ns"]))
            for name, row in _named(run["torch_ops"][:top])
        ]
        for run in runs
    ]
    _by_run(runs, ("PyTorch op", "count", "on the device", "on the host"), rows)


def host_ops(runs: list[types.Run], top: int) -> None:
    rows = [[(n, *_durations(row)) for n, row in _named(run["host_ops"][:top])] for run in runs]
    _by_run(runs, ("host op", "count", "total", "mean", "max"), rows)


def host_calls(runs: list[types.Run], top: int) -> None:
    rows = [
        [(name, row["level"], *_durations(row)) for name, row in _named(run["host_calls"][:top])]
        for run in runs
    ]
    _by_run(runs, ("host call", "level", "count", "total", "mean", "max"), rows, left=2)


def _named(rows: list[_Named]) -> Iterator[tuple[str, _Named]]:
    return zip(shortened([row["name"] for row in rows], 40), rows, strict=True)


def _durations(row: types.Durations) -> Row:
    return f"{row['count']:,}", *_times(row["total_ns"], row["mean_ns"], row["max_ns"])
