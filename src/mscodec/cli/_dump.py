from __future__ import annotations

import sys
from pathlib import Path

import click

from mscodec.capture import Capture
from mscodec.capture._dumping import SliceDump, dump_capture, json_line
from mscodec.cli import _options, _terminal
from mscodec.errors import CaptureError


@click.command("dump")
@_options.path
@click.option("--tag", "tags", multiple=True, help="Of a capture, only streams with this tag.")
@click.option("--as", "name", metavar="NAME", help="The original name of a renamed slice.")
@click.option("--platform", type=int, help="The chip of a slice that is outside its capture.")
@_options.strict
def command(
    path: Path, tags: tuple[str, ...], name: str | None, platform: int | None, strict: bool
) -> None:
    """Print the records of a slice file or a capture as JSON Lines."""
    if path.is_dir():
        if name or platform is not None:
            raise click.UsageError("--as and --platform are for a slice file, not a capture")
        capture = Capture(path, strict=strict)
        sys.stdout.buffer.writelines(map(json_line, dump_capture(capture, tags)))
        _terminal.warn_of(capture.problems)
        return
    if tags and path.exists():
        raise click.UsageError("--tag is for a capture; to name a slice's records use --as")
    dump = SliceDump(path, name, platform, strict)
    sys.stdout.buffer.writelines(map(json_line, dump))
    _terminal.warn_of(dump.log.found())
    if dump.log.found() and not dump.records:
        raise CaptureError(f"{path} holds no sound record")
