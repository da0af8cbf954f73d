"""The tables of `mscodec summary`."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, TypeVar

from mscodec.cli._labels import distinct_parts, narrowed, shortened
from mscodec.cli._summary_screen import WIDTH, Row, Section, width_of
from mscodec.cli._terminal import bar, duration, size

if TYPE_CHECKING:
    from mscodec.analysis._internal import summary_types as types

#: By capture and device.
Labels = dict[tuple[str, int], str]
_Named = TypeVar("_Named", "types.TorchOp", "types.HostOp", "types.HostCall")

_SHAPES_WIDTH, _RUN_WIDTH = 20, 16
_SCOPES = {"process": "this process", "device": "all processes"}


def _times(*times: int | None) -> list[str]:
    return ["" if ns is None else duration(ns) for ns in times]


def _by_run(runs: list[types.Run], headers: Row, rows: list[list[Row]], left: int = 1) -> Section:
    """`rows` has a list for each run. With several, a column says which."""
    names = [name for name, own in zip(_run_names(runs), rows, strict=True) for _ in own]
    every = [row for own in rows for row in own]
    if len(runs) == 1:
        return Section(headers, every, names, len(every), left)
    named = [(name, *row) for name, row in zip(names, every, strict=True)]
    return Section(("run", *headers), named, names, len(every), left + 1)


def _run_names(runs: list[types.Run]) -> list[str]:
    return narrowed([run["name"] for run in runs], _RUN_WIDTH)


def kernels(runs: list[types.Run], top: int) -> Section:
    shown = [run["kernels_by_shapes"][:top] for run in runs]
    every = [row for own in shown for row in own]
    longest = max((row["share"] for row in every), default=0) or 1
    has_pipes = any(row["limiting_pipe"] for row in every)
    has_bars = not has_pipes and not any(row["is_split"] for row in every)

    def figures(row: types.Kernel) -> Row:
        pipe, ratio = row["limiting_pipe"], row["limiting_ratio"]
        last = f"{pipe} {ratio:.0%}" if pipe else ""
        return (
            f"{row['count']:,}",
            *_times(row["total_ns"], row["median_ns"]),
            f"{row['share']:.1%}",
            bar(row["share"] / longest, 10) if has_bars else last,
        )

    headers = ("count", "total", "median", "share", "limiting pipe" * has_pipes)
    room = WIDTH - 2 - width_of([headers, *map(figures, every)])
    room -= width_of([(name,) for name in ("run", *_run_names(runs))]) + 2 if runs[1:] else 0
    rows = [
        [(name, *figures(row)) for name, row in zip(_kernel_names(own, room), own, strict=True)]
        for own in shown
    ]
    return replace(_by_run(runs, ("kernel", *headers), rows), weight=2)


def _kernel_names(rows: list[types.KernelByShapes], width: int) -> list[str]:
    """With the task type, the operator type or the shapes where they tell rows apart."""
    names = [row["name"] or f"(unnamed {row['task_type']})" for row in rows]
    task_types = Counter(name for name, _ in {(r["name"], r["task_type"]) for r in rows})
    op_types = Counter(key[:2] for key in {(r["name"], r["task_type"], r["op_type"]) for r in rows})
    notes = [
        f" ({row['task_type']})" * bool(row["name"] and task_types[row["name"]] > 1)
        + f" ({row['op_type'] or 'no type'})" * (op_types[row["name"], row["task_type"]] > 1)
        + _shapes(row, min(_SHAPES_WIDTH, max(width // 3, 8)))
        for row in rows
    ]
    cut = {n: narrowed(names, max(width - n, 15)) for n in set(map(len, notes))}
    return [cut[len(note)][place] + note for place, note in enumerate(notes)]


def _shapes(row: types.KernelByShapes, width: int) -> str:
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


def _late(summary: types.Summary) -> set[tuple[str, int | None]]:
    """The device that each run's verdict names."""
    return {(s["capture"], s["device"]) for run in summary["runs"] for s in run["stragglers"][:1]}


def devices(summary: types.Summary, labels: Labels, top: int) -> Section:
    found = [(c, d) for c in summary["captures"] for d in c["devices"] if d["span_ns"] is not None]
    late = _late(summary)
    runs = [None if (c["capture"], d["device"]) in late else c["run"] for c, d in found]
    waits_for_host = any(100 * (d["idle_host_ns"] or 0) > (d["judged_ns"] or 0) for _, d in found)
    communicates = any(device["communication_ns"] for _, device in found)
    compared = bool(summary["collectives"])

    def figures(device: types.Device, has_room: bool) -> Iterator[str]:
        whole, host = device["judged_ns"] or 1, device["idle_host_ns"]
        others = device["idle_wait_ns"], device["idle_pause_ns"], device["idle_unknown_ns"]
        idle = sum(ns or 0 for ns in (host, *others))

        def share(ns: int | None, with_time: bool = True) -> str:
            return f"{duration(ns)} " * with_time + f"{(ns or 0) / whole:4.0%}"

        yield from (share(whole - idle, has_room), share(idle))
        if waits_for_host:
            yield duration(host)
        if communicates:
            yield share(device["communication_ns"], has_room)
            yield share(device["exposed_communication_ns"])
        if compared:
            yield f"{device['arrived_last']:,}"

    def rows(has_room: bool) -> list[Row]:
        return [(labels[c["capture"], d["device"]], *figures(d, has_room)) for c, d in found]

    headers: Row = ("", "busy", "idle", *["of it host"] * waits_for_host)
    headers += ("communication", "of it exposed") * communicates + ("arrived last",) * compared
    has_room = len(found) <= top and width_of([headers, *rows(True)]) <= WIDTH
    return Section(headers, rows(has_room), runs, top, is_whole=True, weight=2)


def waits(collectives: list[types.Collective], labels: Labels, top: int) -> Section:
    longest = sorted(collectives, key=lambda row: -row["spread_ns"])[:top]
    groups = shortened([row["group"] or "" for row in longest], 30)
    rows: list[Row] = [
        (
            row["name"],
            group,
            labels[row["last_capture"], row["last_device"]],
            duration(row["spread_ns"]),
        )
        for row, group in zip(longest, groups, strict=True)
    ]
    headers = ("longest waits", "group", "last to arrive", "after the first")
    return Section(headers, rows, [""] * len(rows), top, left=3)


def links(runs: list[types.Run], captures: list[types.CaptureSummary]) -> Section:
    by_run: dict[str, dict[str, list[types.Link]]] = {run["name"]: {} for run in runs}
    for capture in captures:
        for link in capture["links"] if capture["run"] in by_run else ():
            by_run[capture["run"]].setdefault(link["link_type"], []).append(link)

    def row(name: str, own: list[types.Link]) -> Row:
        moved, times = sum(link["bytes"] for link in own), sum(link["count"] for link in own)
        rate = moved / sum(link["bytes"] / link["bandwidth_gb_s"] for link in own)
        return name, f"{times:,}", size(moved), f"{rate:.2f} GB/s"

    def most_first(by_type: dict[str, list[types.Link]]) -> list[Row]:
        order = sorted(by_type, key=lambda name: -sum(link["bytes"] for link in by_type[name]))
        return [row(name, by_type[name]) for name in order]

    rows = list(map(most_first, by_run.values()))
    return replace(_by_run(runs, ("link", "transfers", "moved", "bandwidth"), rows), is_whole=True)


def steps(summary: types.Summary, labels: Labels, top: int) -> Section:
    captures, late = summary["captures"], _late(summary)
    rows = [
        (
            _steps_label(capture, row, labels, len(captures) > 1),
            f"{row['count']:,}",
            *_times(row["median_ns"], row["min_ns"]),
            f"{duration(row['max_ns'])} (#{row['slowest_step']})",
            *_times(row["median_fp_to_bp_ns"]),
        )
        for capture in captures
        for row in capture["steps"]
    ]
    runs = [
        None if (capture["capture"], row["device"]) in late else capture["run"]
        for capture in captures
        for row in capture["steps"]
    ]
    headers = ("steps", "count", "median", "fastest", "slowest", "FP to BP")
    return Section(headers, rows, runs, top, is_whole=True)


def _steps_label(
    capture: types.CaptureSummary, row: types.Steps, labels: Labels, is_one_of_many: bool
) -> str:
    owner = capture["capture"] if capture["rank"] is None else f"rank {capture['rank']}"
    if row["device"] is not None:
        owner = labels[capture["capture"], row["device"]]
    elif not is_one_of_many:
        owner = "host"
    return f"{owner}, " + ("PyTorch" if row["model_id"] is None else f"model {row['model_id']}")


def memory(captures: list[types.CaptureSummary], labels: Labels, modules: int) -> Section:
    """Times count from the start of collection, as those of --start do."""
    origin = min((c["start_ns"] for c in captures if c["start_ns"] is not None), default=None)
    rows: list[Row] = []
    runs = []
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
                runs.append(capture["run"])
    return Section(("memory", "peak", "at"), rows, runs, len(rows), is_whole=True, weight=2)


def torch_ops(runs: list[types.Run], top: int) -> Section:
    rows = [
        [
            (name, f"{row['count']:,}", *_times(row["device_ns"], row["host_ns"]))
            for name, row in _named(run["torch_ops"][:top])
        ]
        for run in runs
    ]
    return _by_run(runs, ("PyTorch op", "count", "on the device", "on the host"), rows)


def host_ops(runs: list[types.Run], top: int) -> Section:
    rows = [[(n, *_durations(row)) for n, row in _named(run["host_ops"][:top])] for run in runs]
    return _by_run(runs, ("host op", "count", "total", "mean", "max"), rows)


def host_calls(runs: list[types.Run], top: int) -> Section:
    rows = [
        [(name, row["level"], *_durations(row)) for name, row in _named(run["host_calls"][:top])]
        for run in runs
    ]
    return _by_run(runs, ("host call", "level", "count", "total", "mean", "max"), rows, left=2)


def _named(rows: list[_Named]) -> Iterator[tuple[str, _Named]]:
    return zip(shortened([row["name"] for row in rows], 40), rows, strict=True)


def _durations(row: types.Durations) -> Row:
    return f"{row['count']:,}", *_times(row["total_ns"], row["mean_ns"], row["max_ns"])
