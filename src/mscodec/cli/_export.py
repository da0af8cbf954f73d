from __future__ import annotations

from pathlib import Path

import click

from mscodec._text import printable
from mscodec.analysis import Profile
from mscodec.cli._selecting import with_profile
from mscodec.errors import CaptureError
from mscodec.export import write_csv, write_parquet


@click.command("export")
@click.option("-o", "--output", required=True, metavar="DIR", type=click.Path(path_type=Path))
@click.option("--format", "kind", type=click.Choice(["csv", "parquet"]), default="csv")
@click.option("--no-sub-tasks", is_flag=True, help="Leave FFTS+ graphs out of task_time.csv.")
@with_profile
def command(profile: Profile, output: Path, kind: str, no_sub_tasks: bool) -> None:
    """Write the vendor's tables as CSV, or typed ones as Parquet, and list the files."""
    if kind == "csv":
        written = write_csv(profile, output, sub_tasks=not no_sub_tasks)
    else:
        written = write_parquet(profile, output)
    if not written:
        raise CaptureError("no table has any row, so nothing was written")
    click.echo("\n".join(printable(str(path)) for path in written))
