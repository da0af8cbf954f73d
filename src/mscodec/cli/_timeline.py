from __future__ import annotations

from pathlib import Path

import click

from mscodec._text import printable
from mscodec.analysis import Profile
from mscodec.cli import _options
from mscodec.cli._selecting import with_profile
from mscodec.export import write_timeline
from mscodec.export.timeline._internal import layer_names


@click.command("timeline")
@_options.output(metavar="FILE", help="Ends in .pftrace (the smallest), .json or .json.gz.")
@click.option("--vendor", is_flag=True, help="The vendor's absolute times, pids and lanes.")
@click.option(
    "--layers", multiple=True, metavar="A,B", help=f"Only these: {', '.join(layer_names())}."
)
@with_profile
def command(profile: Profile, output: Path, vendor: bool, layers: tuple[str, ...]) -> None:
    """Write a timeline for Perfetto and other trace viewers."""
    written = write_timeline(profile, output, vendor=vendor, layers=layers or None)
    click.echo(printable(str(written)))
