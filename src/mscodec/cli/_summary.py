from __future__ import annotations

import textwrap
from typing import TYPE_CHECKING

import click

from mscodec._text import printable
from mscodec.analysis import Profile
from mscodec.capture._internal import counted
from mscodec.cli import _options
from mscodec.cli import _summary_tables as tables
from mscodec.cli._labels import shortened
from mscodec.cli._selecting import scheduler, with_profile
from mscodec.cli._summary_screen import HEIGHT, WIDTH, fit
from mscodec.cli._terminal import date, duration, print_json

if TYPE_CHECKING:
    from mscodec.analysis._internal import summary_types as types

_ROWS, _FEWER_ROWS, _DEVICES, _STEPS, _MODULES = 5, 3, 8, 4, 3


@click.command("summary")
@click.option("--top", type=click.IntRange(1), help="Rows for each table, instead of one screen.")
@click.option(
    "--name",
    metavar="TEXT",
    multiple=True,
    help="Only kernels and calls whose name or type holds this; * is a wildcard. Repeatable.",
)
@click.option("--by-type", is_flag=True, help="Add up the kernels of each operator type.")
@_options.as_json
@scheduler
@with_profile
def command(
    profile: Profile, top: int | None, name: tuple[str, ...], by_type: bool, as_json: bool
) -> None:
    """Say what bounds the run, and where the time went.

    PATH is a capture, a folder above several, or an archive. Of several ranks, it also says which
    is late and why.
    """
    summary = profile.summary(top or 10, name or None, by_type=by_type)
    if as_json:
        print_json(summary)
        return
    captures, runs = summary["captures"], summary["runs"]
    labels = tables.device_labels(captures)
    lines = [*_heading(captures), ""]
    for line in summary["verdict"]:
        lines += textwrap.wrap(line, WIDTH, subsequent_indent="  ", break_on_hyphens=False)
    if name and not (summary["kernels"] or summary["host_ops"] or summary["torch_ops"]):
        lines += ["", f"No kernel matches {printable(' or '.join(name))}."]
    click.echo("\n".join(lines))

    # Several captures need room for their own rows, and several runs share each table.
    rows = top or (_ROWS if len(labels) <= 1 else _FEWER_ROWS)
    each = top or max(rows // len(runs), 1)
    shown = runs[: top or _DEVICES]
    sections = [
        tables.kernels(shown, top or max(2 * rows // len(runs), 1)),
        tables.torch_ops(shown, each),
        tables.devices(summary, labels, top or _DEVICES),
        tables.waits(summary["collectives"], labels, rows),
        tables.links(shown, captures),
        tables.steps(summary, labels, top or _STEPS),
        tables.memory(captures, labels, top or _MODULES * (len(labels) == 1)),
        tables.host_ops(shown, each),
        tables.host_calls(shown, top or min(each, _FEWER_ROWS)),
    ]
    if top is None:
        fit(sections, HEIGHT - len(lines))
    for section in sections:
        if section.size:
            section.show()


def _heading(captures: list[types.CaptureSummary]) -> list[str]:
    first, lengths = captures[0], [c["duration_ns"] for c in captures if c["duration_ns"]]
    chips = sorted({f"Ascend {c['chip']}" if c["chip"] else "unknown chip" for c in captures})
    details = [
        *chips,
        duration(max(lengths)) if lengths else "no end time",
        counted(sum(capture["tasks"] for capture in captures), "task"),
        date(first["start_ns"]),
        *["level 0 (no kernel shapes)"] * all(capture["level"] == 0 for capture in captures),
    ]
    title = printable(first["capture"]) if len(captures) == 1 else f"{len(captures)} captures"
    return [*shortened([title], WIDTH), *textwrap.wrap(", ".join(details), WIDTH)]
