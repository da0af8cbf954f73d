from __future__ import annotations

import math
from collections import Counter
from typing import TYPE_CHECKING, Any

import click

from mscodec.analysis import Profile
from mscodec.analysis._internal import compared, shapes_text
from mscodec.capture._internal import counted
from mscodec.cli import _options
from mscodec.cli._labels import shortened
from mscodec.cli._selecting import scheduler, with_profiles
from mscodec.cli._terminal import duration, print_json, print_table, say
from mscodec.errors import UsageError

if TYPE_CHECKING:
    from mscodec.analysis._internal import Comparison

_DEFAULT_ROWS = 15
_HEADERS = ("name", "shapes", "runs", "before", "after", "change", "effect", "")
_UNTESTED = ("too few runs to tell", "other kernels ran")


class Percent(click.ParamType):  # type: ignore[type-arg,unused-ignore]
    name = "percent"

    def convert(self, value: Any, param: Any, ctx: Any) -> float:
        try:
            if 0 <= (percent := float(str(value).removesuffix("%"))) < math.inf:
                return percent
        except ValueError:
            pass
        self.fail(f"{value!r} is not a number of per cent, such as 5 or 2.5")


@click.command("diff")
@click.option("--fail-above", type=Percent(), help="Exit with 1 on a slowdown of more than this.")
@click.option(
    "--threshold", type=Percent(), default=5, help="The least change that counts.  [default: 5]"
)
@click.option(
    "--warmup", type=click.IntRange(0), default=0, help="Skip so many first runs of each kernel."
)
@click.option(
    "--name",
    metavar="TEXT",
    multiple=True,
    help="Only rows whose name or type holds this; * is a wildcard. Repeatable.",
)
@click.option("--exclude", metavar="TEXT", multiple=True, help="Leave out such rows. Repeatable.")
@click.option("--by-type", is_flag=True, help="Compare operator types, not names and shapes.")
@click.option("--top", type=click.IntRange(1), help="How many rows.  [default: 15; in JSON all]")
@_options.as_json
@scheduler
@with_profiles("before", "after")
def command(
    before: Profile,
    after: Profile,
    fail_above: float | None,
    threshold: float,
    warmup: int,
    name: tuple[str, ...],
    exclude: tuple[str, ...],
    by_type: bool,
    top: int | None,
    as_json: bool,
) -> None:
    """Show what got slower or faster between two runs.

    Compares kernels, communication, steps and idle time. BEFORE and AFTER are each a capture, a
    folder above several, or an archive. A change counts if it is beyond the noise of both.
    """
    limit = math.inf if fail_above is None else fail_above
    threshold = min(threshold, limit)
    comparison = compared(before, after, threshold, name or None, exclude, warmup, by_type)
    # A gate that compares nothing would pass for ever.
    if comparison.why_empty and (fail_above is not None or comparison.is_unselected):
        raise UsageError(f"nothing can be compared: {comparison.why_empty}")
    failures = int((comparison.slowdowns > limit).sum())
    if fail_above is not None and not (failures or comparison.is_tested):
        raise UsageError("nothing can be compared: no kernel, collective or step ran often enough")
    if as_json:
        print_json(
            {
                **comparison.sides,
                "threshold": threshold,
                "failed": bool(failures),
                "notes": [note.text for note in comparison.notes],
                "rows": comparison.table[:top].to_pylist(),
            }
        )
    else:
        _report(comparison, threshold, top or _DEFAULT_ROWS)
    if failures:
        say(f"{failures} slower by more than {limit:g}%")
        click.get_current_context().exit(1)


def _headline(comparison: Comparison, threshold: float) -> None:
    if comparison.why_empty:
        click.echo("Nothing can be compared.")
        return
    table = comparison.table
    verdicts, notes = _plain(table["verdict"]), _plain(table["note"])
    untested = Counter(v for v, n in zip(verdicts, notes, strict=True) if n in _UNTESTED)
    changes = Counter(verdicts) - untested
    same, odd = changes.pop("same", 0), changes.pop(None, 0)
    old, new = (side["kernel_ns"] for side in comparison.sides.values())
    if changes:
        text = ", ".join(f"{count:,} {verdict}" for verdict, count in changes.items())
        click.echo(f"{text}; {same:,} the same." if same else f"{text}.")
    elif not comparison.is_tested:
        click.echo("Too few runs to tell.")
    elif abs(moved := comparison.kernel_change) > threshold / 100:
        click.echo(f"Kernel time moved by {moved:+.1%}, but no row's change is beyond the noise.")
    elif odd or untested[None]:
        click.echo(f"{same:,} the same; {odd + untested[None]:,} may have changed.")
    elif abs(new - old) > old * threshold / 100:
        click.echo(f"The runs differ in length. For equal work, no change is above {threshold:g}%.")
    else:
        click.echo(f"No change is above {threshold:g}% and beyond the noise.")
    if few := notes.count(_UNTESTED[0]):
        undecided = list(zip(verdicts, notes, strict=True)).count((None, _UNTESTED[0]))
        text = f"; {undecided:,} moved by more than {threshold:g}%" * bool(undecided)
        click.echo(f"There are too few runs to tell for {few:,} of {len(table):,} rows{text}.")


def _report(comparison: Comparison, threshold: float, top: int) -> None:
    table = comparison.table
    _headline(comparison, threshold)
    for note in comparison.notes:
        click.echo(f"{note.text[0].upper()}{note.text[1:]}.")
    if not len(table):
        return
    old, new = (
        f"{duration(side['kernel_ns'])} in {counted(side['kernel_runs'], 'run')}"
        for side in comparison.sides.values()
    )
    click.echo(f"Kernels took {old} before, and {new} after.\n")
    rows = table[:top].to_pylist()
    names = shortened([row["name"] or f"(unnamed {row['task_type']})" for row in rows], 44)
    names = [name + _place(row) for name, row in zip(names, rows, strict=True)]
    shapes = shortened([shapes_text(row["input_shapes"]) for row in rows], 32)
    uses = Counter(zip(names, shapes, strict=True))
    cells = [
        (name if uses[name, shape] == 1 else f"{name} ({row['task_type']})", shape, *_figures(row))
        for name, shape, row in zip(names, shapes, rows, strict=True)
    ]
    if any(shapes):
        print_table(_HEADERS, cells, left=2)
    else:
        print_table(_HEADERS[:1] + _HEADERS[2:], [row[:1] + row[2:] for row in cells])
    if len(table) > top:
        click.echo(f"and {len(table) - top:,} more; --top shows them")


def _plain(column: Any) -> list[str | None]:
    """Far quicker than `to_pylist` of names."""
    (coded,) = column.chunks
    texts = coded.dictionary.to_pylist()
    return [None if code is None else texts[code] for code in coded.indices.to_pylist()]


def _place(row: dict[str, Any]) -> str:
    parts = [f"{key} {row[key]}" for key in ("rank", "device") if row[key] is not None]
    return f" on {', '.join(parts)}" if parts else ""


def _figures(row: dict[str, Any]) -> list[str]:
    counts = dict.fromkeys(f"{row[f'{side}_count']:,}" for side in ("before", "after"))
    medians = row["before_median_ns"], row["after_median_ns"]
    verdict = None if row["verdict"] == "same" and row["note"] else row["verdict"]
    return [
        "/".join(counts),
        *("" if ns is None else duration(ns) for ns in medians),
        "" if row["change"] is None else f"{row['change']:+.1%}",
        "+" * (row["effect_ns"] > 0) + duration(row["effect_ns"]),
        ", ".join(filter(None, (verdict, row["note"]))),
    ]
