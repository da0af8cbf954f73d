from __future__ import annotations

import sys
from pathlib import Path
from typing import Any

import click

from mscodec.capture import Capture
from mscodec.capture._internal import dump_capture, dump_of_file, follow_capture, json_line
from mscodec.cli import _options, _terminal
from mscodec.errors import CaptureError

_ARCHIVES = (".zip", ".tar.gz", ".tgz", ".tar")


@click.command("dump")
@_options.path
@click.option(
    "--tag", "tags", multiple=True, help="Of a capture, only streams with this tag. Repeatable."
)
@click.option("--as", "name", metavar="NAME", help="The original name of a renamed slice.")
@click.option(
    "--platform",
    type=int,
    help="The platform_version of a slice outside its capture: 5 for a 910B, 15 for a 950.",
)
@click.option("-f", "--follow", is_flag=True, help="Of a capture, go on as it is being written.")
@click.option(
    "--timeout",
    type=click.FloatRange(0),
    metavar="SECONDS",
    help="Stop following when nothing was written for this long.",
)
@_options.strict
def command(
    path: Path,
    tags: tuple[str, ...],
    name: str | None,
    platform: int | None,
    follow: bool,
    timeout: float | None,
    strict: bool,
) -> None:
    """Print records as JSON Lines.

    PATH is a slice file, a file of FRAMEWORK, one capture, or its archive.
    """
    if timeout is not None and not follow:
        raise click.UsageError("--timeout is for --follow")
    if path.is_dir() or (not name and path.name.lower().endswith(_ARCHIVES)):
        if name or platform is not None:
            raise click.UsageError("--as and --platform are for a slice file, not a capture")
        capture = Capture(path, strict=strict)
        try:
            if follow:
                follow_capture(capture, tags, timeout, _print_at_once)
            else:
                sys.stdout.buffer.writelines(map(json_line, dump_capture(capture, tags)))
        finally:  # Ctrl-C is a usual way to stop following
            _terminal.print_warnings(() if strict else capture.problems)
        return
    if follow and path.exists():
        raise click.UsageError("--follow is for a capture: give its folder")
    if tags and path.exists():
        raise click.UsageError("--tag is for a capture; to name a slice's records use --as")
    dump = dump_of_file(path, name, platform, strict)
    sys.stdout.buffer.writelines(map(json_line, dump))
    _terminal.print_warnings(dump.log.found())
    if dump.log.found() and not dump.records:
        raise CaptureError(f"{path} holds no sound record")


def _print_at_once(entry: dict[str, Any]) -> None:
    sys.stdout.buffer.write(json_line(entry))
    sys.stdout.buffer.flush()
