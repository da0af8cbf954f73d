from __future__ import annotations

from dataclasses import asdict
from pathlib import Path
from typing import Any

import click

from mscodec._text import printable
from mscodec.capture import Capture
from mscodec.capture._internal import is_fault_of_capture, left_out, locate, overview
from mscodec.cli import _options, _terminal
from mscodec.errors import CaptureError, DamageError
from mscodec.records._internal import NAME_TAGS


@click.command("info")
@_options.path
@_options.as_json
@_options.strict
def command(path: Path, as_json: bool, strict: bool) -> None:
    """Show the chip, duration and streams of each capture under PATH."""
    found, overviews, failed = locate(path), [], []
    for name, folder, _ in found:
        prefix = f"{name}: " if len(found) > 1 else ""
        try:
            capture = Capture(folder, strict=strict)
            overviews.append({"capture": name, **overview(capture)})
        except CaptureError as error:
            if len(found) == 1 or not is_fault_of_capture(error):
                raise
            problem = left_out(str(error))
            failed.append({"capture": name, **asdict(problem)})
            _terminal.print_warnings([problem], prefix)
            continue
        if not as_json:
            click.echo("\n" if len(overviews) > 1 else "", nl=False)
            _show(overviews[-1])
        _terminal.print_warnings(capture.problems, prefix)
    if not overviews:
        raise CaptureError("none of the captures can be read")
    if as_json:
        _terminal.print_json({"captures": overviews, "failed": failed})
    if failed and strict:
        raise DamageError(f"{len(failed)} of the {len(found)} captures cannot be read")


def _show(info: dict[str, Any]) -> None:
    details = {
        "capture": printable(info["path"]),
        "chip": info["chip"] or "unknown",
        "CANN": printable(info["cann_version"] or ""),
        "devices": ", ".join(map(str, info["devices"])) or "none",
        "level": "unknown" if info["level"] is None else info["level"],
        "started": _terminal.date(info["start_ns"]),
        "duration": _terminal.duration(info["duration_ns"]),
        "records": f"{info['records']:,}",
    }
    click.echo("".join(f"{name:<10}{value}\n" for name, value in details.items() if value != ""))
    rows = (
        (stream["name"], f"{stream['slices']:,}", f"{stream['bytes']:,}", _count(stream))
        for stream in info["streams"]
    )
    _terminal.print_table(("stream", "slices", "bytes", "records"), rows)


def _count(stream: dict[str, Any]) -> str:
    if stream["lines"] is not None and stream["tag"] in NAME_TAGS:
        return f"{stream['lines']:,} names"
    return "not decoded" if stream["records"] is None else f"{stream['records']:,}"
