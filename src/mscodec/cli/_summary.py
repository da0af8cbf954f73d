from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING

import click

from mscodec._text import printable
from mscodec.analysis import Profile
from mscodec.cli import _options
from mscodec.cli._labels import distinct_parts, shortened
from mscodec.cli._selecting import scheduler, with_profile
from mscodec.cli._terminal import bar, date, duration, print_json, print_table, size

if TYPE_CHECKING:
    from mscodec.analysis._internal import summary_types as types

#: By capture and device.
Labels = dict[tuple[str, int], str]

_DEFAULT_ROWS = 5
_DEFAULT_MODULES = 3
_SCOPES = {"process": "this process", "device": "all processes"}


@click.command("summary")
@click.option("--top", type=click.IntRange(1), help="How many kernels and calls.  [default: 10, 5]")
@click.option("--name", metavar="TEXT", help="Only kernels and calls so named; * is a wildcard.")
@click.option("--by-type", is_flag=True, help="Add up the kernels of each operator type.")
@_options.as_json
@scheduler
@with_profile
def command(
    profile: Profile, top: int | None, name: str | None, by_type: bool, as_json: bool
) -> None:
    """Show where the time went. Of several ranks, also which keeps the others waiting."""
    summary = profile.summary(top or 10, name, by_type=by_type)
    if as_json:
        print_json(summary)
        return
    captures = summary["captures"]
    labels = _device_labels(captures)
    _heading(captures)
    if summary["kernels"] or not (summary["host_ops"] or summary["torch_ops"]):
        _kernels(summary["kernels"], name)
    _torch_ops(summary["torch_ops"][: top or _DEFAULT_ROWS])
    _devices(captures, labels, bool(summary["collectives"]))
    _collectives(summary["collectives"], labels, top or _DEFAULT_ROWS)
    _links(captures)
    _steps(captures, labels)
    _memory(captures, labels, top or _DEFAULT_MODULES * (len(labels) == 1))
    _host_ops(summary["host_ops"][: top or _DEFAULT_ROWS])
    _host_calls(summary["host_calls"][: top or _DEFAULT_ROWS])


def _section(headers: tuple[str, ...], rows: Sequence[tuple[str, ...]], left: int = 1) -> None:
    if rows:
        click.echo()
        print_table(headers, rows, left)


def _times(*times: int | None) -> list[str]:
    return ["" if ns is None else duration(ns) for ns in times]


def _kernels(kernels: list[types.Kernel], pattern: str | None) -> None:
    if not kernels:
        click.echo(f"\nNo kernel matches {printable(pattern)}." if pattern else "\nNo kernel ran.")
        return
    longest = max(kernels[0]["share"], 1e-9)
    names = shortened([row["name"] or f"(unnamed {row['task_type']})" for row in kernels], 56)
    rows = [
        (
            name,
            f"{row['count']:,}",
            *_times(row["total_ns"], row["mean_ns"]),
            f"{row['share']:.1%}",
            bar(row["share"] / longest, 10),
        )
        for name, row in zip(names, kernels, strict=True)
    ]
    _section(("kernel", "count", "total", "mean", "share", ""), rows)


def _heading(captures: list[types.CaptureSummary]) -> None:
    first, lengths = captures[0], [c["duration_ns"] for c in captures if c["duration_ns"]]
    chips = sorted({f"Ascend {c['chip']}" if c["chip"] else "unknown chip" for c in captures})
    details = [
        *chips,
        duration(max(lengths)) if lengths else "no end time",
        f"{sum(capture['tasks'] for capture in captures):,} tasks",
        date(first["start_ns"]),
    ]
    title = printable(first["capture"]) if len(captures) == 1 else f"{len(captures)} captures"
    click.echo(f"{title}\n{', '.join(details)}")


def _device_labels(captures: list[types.CaptureSummary]) -> Labels:
    """For each device, the shortest label that is different from all others."""
    ranks = Counter(capture["rank"] for capture in captures)
    folders = distinct_parts([capture["capture"] for capture in captures])
    labels = {}
    for capture, folder in zip(captures, folders, strict=True):
        has_own_rank = capture["rank"] is not None and ranks[capture["rank"]] == 1
        name = f"rank {capture['rank']}" if has_own_rank else folder
        for device in (row["device"] for row in capture["devices"]):
            parts = [name] * (len(captures) > 1)
            parts += [f"device {device}"] * (len(captures) == 1 or len(capture["devices"]) > 1)
            labels[capture["capture"], device] = ", ".join(parts)
    return labels


def _devices(captures: list[types.CaptureSummary], labels: Labels, compared: bool) -> None:
    devices = [(c, d) for c in captures for d in c["devices"] if d["span_ns"] is not None]
    parts = ["busy", "idle"]
    if any(device["communication_ns"] for _, device in devices):
        parts += ["communication", "of it exposed"]

    def figures(device: types.Device) -> list[str]:
        times = [device["busy_ns"], device["idle_ns"]]
        times += [device["communication_ns"], device["exposed_communication_ns"]]
        span = device["span_ns"] or 1
        return [f"{duration(ns)} {(ns or 0) / span:4.0%}" for ns in times[: len(parts)]]

    rows = [
        (
            labels[capture["capture"], device["device"]],
            *figures(device),
            *([f"{device['arrived_last']:,}"] if compared else []),
        )
        for capture, device in devices
    ]
    _section(("", *parts, *["arrived last"] * compared), rows)


def _collectives(collectives: list[types.Collective], labels: Labels, top: int) -> None:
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


def _links(captures: list[types.CaptureSummary]) -> None:
    by_type: dict[str, list[types.Link]] = {}
    for link in (link for capture in captures for link in capture["links"]):
        by_type.setdefault(link["link_type"], []).append(link)
    rows = []
    for name, links in by_type.items():
        moved, count = sum(link["bytes"] for link in links), sum(link["count"] for link in links)
        rate = moved / sum(link["bytes"] / link["bandwidth_gb_s"] for link in links)
        rows.append((name, f"{count:,}", size(moved), f"{rate:.2f} GB/s"))
    _section(("link", "transfers", "moved", "bandwidth"), rows)


def _steps(captures: list[types.CaptureSummary], labels: Labels) -> None:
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
    _section(("steps", "count", "median", "fastest", "slowest", "FP to BP"), rows)


def _steps_label(capture: types.CaptureSummary, row: types.Steps, labels: Labels) -> str:
    owner = "host" if row["device"] is None else labels[capture["capture"], row["device"]]
    return f"{owner}, " + ("PyTorch" if row["model_id"] is None else f"model {row['model_id']}")


def _memory(captures: list[types.CaptureSummary], labels: Labels, modules: int) -> None:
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


def _torch_ops(ops: list[types.TorchOp]) -> None:
    rows = [
        (name, f"{row['count']:,}", *_times(row["device_ns"] or None, row["host_ns"]))
        for name, row in zip(shortened([row["name"] for row in ops], 40), ops, strict=True)
    ]
    _section(("PyTorch op", "count", "on the device", "on the host"), rows)


def _host_ops(ops: list[types.HostOp]) -> None:
    rows = [
        (name, f"{row['count']:,}", *_times(row["total_ns"], row["mean_ns"], row["max_ns"]))
        for name, row in zip(shortened([row["name"] for row in ops], 40), ops, strict=True)
    ]
    _section(("host op", "count", "total", "mean", "max"), rows)


def _host_calls(calls: list[types.HostCall]) -> None:
    rows = [
        (
            name,
            row["level"],
            f"{row['count']:,}",
            *_times(row["total_ns"], row["mean_ns"], row["max_ns"]),
        )
        for name, row in zip(shortened([row["name"] for row in calls], 40), calls, strict=True)
    ]
    _section(("host call", "level", "count", "total", "mean", "max"), rows, left=2)
