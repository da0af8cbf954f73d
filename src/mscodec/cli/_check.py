from __future__ import annotations

from collections import Counter
from pathlib import Path
from typing import Any

import click

from mscodec._text import printable
from mscodec.analysis import load
from mscodec.capture._internal import counted
from mscodec.cli import _options, _terminal
from mscodec.errors import CaptureError

# A stream may have a hundred losses of one kind. --json lists them all.
_MAX_PER_KIND = 10


@click.command("check")
@_options.path
@_options.as_json
@_options.jobs
def command(path: Path, as_json: bool, jobs: int | None) -> None:
    """Say what is damaged, missing or wrongly written, and what to do. Errors exit with 1."""
    report = load(path, jobs=jobs).check()
    captures = report["captures"]
    if as_json:
        _terminal.print_json(report)
    else:
        for capture in captures:
            show_findings(capture)
        if len(captures) > 1:
            faulty = sum(not capture["ok"] for capture in captures)
            click.echo(f"{len(captures)} captures, {faulty or 'none'} with errors")
    if not any(capture["records"] for capture in captures):
        raise CaptureError(f"{path} holds no record that can be read")
    click.get_current_context().exit(0 if report["ok"] else 1)


def show_findings(capture: dict[str, Any], err: bool = False) -> None:
    findings = capture["findings"]
    counts = Counter(finding["severity"] for finding in findings)
    verdict = ["ok"] * capture["ok"] + [counted(count, name) for name, count in counts.items()]
    lines = [
        f"{capture['capture']}: {', '.join(verdict)} ({counted(capture['records'], 'record')})"
    ]
    seen: Counter[str] = Counter()
    for finding in findings:
        seen[finding["kind"]] += finding["kind"] != "unread_stream"  # each of those is named
        if seen[finding["kind"]] <= _MAX_PER_KIND:
            lines += ["", *_lines(finding)]
    for kind, count in seen.items():
        if count > _MAX_PER_KIND:
            lines += ["", f"  and {count - _MAX_PER_KIND:,} more of {kind}, which --json lists"]
    click.echo("\n".join(map(printable, lines)) + "\n" * bool(findings), err=err)


def _lines(finding: dict[str, Any]) -> list[str]:
    where = finding["file"]
    if finding["offset"] is not None:
        where += f" at offset {finding['offset']}"
    details = {
        "where": where,
        "example": finding["example"],
        "effect": finding["effect"],
        "remedy": finding["remedy"],
    }
    return [
        f"  {finding['severity']}: {finding['message']} [{finding['kind']}]",
        *(f"    {name:<9}{text}" for name, text in details.items() if text),
    ]
