from __future__ import annotations

from typing import Any

import click

from mscodec._text import printable
from mscodec.analysis import Profile
from mscodec.analysis._summary import summarize
from mscodec.cli import _options
from mscodec.cli._selecting import with_profile
from mscodec.cli._terminal import bar, date, duration, print_json, print_table, shortened, size

Row = dict[str, Any]

_HOST_CALLS = 5


@click.command("summary")
@click.option("--top", type=click.IntRange(1), help="How many kernels and calls.  [default: 10, 5]")
@click.option("--name", metavar="TEXT", help="Only kernels and calls so named; * is a wildcard.")
@_options.as_json
@with_profile
def command(profile: Profile, top: int | None, name: str | None, as_json: bool) -> None:
    """Show where the time went."""
    summaries = [summarize(analysis, top or 10, name) for analysis in profile._analyses]
    if as_json:
        print_json({"captures": summaries})
        return
    for summary in summaries:
        _show(summary, top or _HOST_CALLS, name)


def _show(summary: Row, calls: int, name: str | None) -> None:
    facts = [
        f"Ascend {summary['chip']}" if summary["chip"] else "unknown chip",
        duration(summary["duration_ns"]) if summary["duration_ns"] is not None else "no end time",
        f"{summary['tasks']:,} tasks",
        date(summary["start_ns"]),
    ]
    click.echo(f"{printable(summary['capture'])}\n{', '.join(facts)}")
    _kernels(summary["kernels"], name)
    _devices([device for device in summary["devices"] if device["span_ns"] is not None])
    _section(
        ("link", "transfers", "moved", "bandwidth"),
        [
            (
                row["link_type"],
                f"{row['count']:,}",
                size(row["bytes"]),
                f"{row['bandwidth_gb_s']:.2f} GB/s",
            )
            for row in summary["links"]
        ],
    )
    _steps(summary["steps"])
    _section(
        ("host call", "level", "count", "total", "mean", "max"),
        [
            (
                shortened(row["name"], 40),
                row["level"],
                f"{row['count']:,}",
                *_times(row, "total", "mean", "max"),
            )
            for row in summary["host_calls"][:calls]
        ],
        left=2,
    )


def _section(headers: tuple[str, ...], rows: list[tuple[str, ...]], left: int = 1) -> None:
    if rows:
        click.echo()
        print_table(headers, rows, left)


def _times(row: Row, *names: str) -> list[str]:
    return ["" if row[f"{name}_ns"] is None else duration(row[f"{name}_ns"]) for name in names]


def _kernels(kernels: list[Row], name: str | None) -> None:
    if not kernels:
        click.echo(f"\nNo kernel matches {printable(name)}." if name else "\nNo kernel ran.")
        return
    longest = max(kernels[0]["share"], 1e-9)
    rows = [
        (
            shortened(row["name"] or f"(unnamed {row['task_type']})", 56),
            f"{row['count']:,}",
            *_times(row, "total", "mean"),
            f"{row['share']:.1%}",
            bar(row["share"] / longest, 10),
        )
        for row in kernels
    ]
    _section(("kernel", "count", "total", "mean", "share", ""), rows)


def _devices(devices: list[Row]) -> None:
    parts = {"busy": "busy", "idle": "idle"}
    if any(device["communication_ns"] for device in devices):
        parts |= {"communication": "communication", "exposed_communication": "of it exposed"}

    def figure(device: Row, name: str) -> str:
        ns = device[f"{name}_ns"]
        return f"{duration(ns)} {ns / max(device['span_ns'], 1):4.0%}"

    rows = [(str(d["device"]), *(figure(d, name) for name in parts)) for d in devices]
    _section(("device", *parts.values()), rows)


def _steps(series: list[Row]) -> None:
    rows = [
        (
            f"device {row['device']}, model {row['model_id']}",
            f"{row['count']:,}",
            *_times(row, "median", "min"),
            f"{duration(row['max_ns'])} (#{row['slowest_step']})",
            *_times(row, "median_fp_to_bp"),
        )
        for row in series
    ]
    _section(("steps", "count", "median", "fastest", "slowest", "FP to BP"), rows)
