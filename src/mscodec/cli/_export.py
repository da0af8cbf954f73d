from __future__ import annotations

from functools import cache
from pathlib import Path

import click

from mscodec._text import printable
from mscodec.analysis import Profile
from mscodec.cli import _options
from mscodec.cli._selecting import scheduler, with_profile
from mscodec.cli._terminal import say
from mscodec.errors import CaptureError
from mscodec.export._internal import FORMATS, export


@click.command("export")
@_options.output(metavar="DIR", help="The folder for the files.")
@click.option(
    "--format",
    "kind",
    type=click.Choice(list(FORMATS)),
    default="csv",
    show_default=True,
    help="csv: the vendor's tables. parquet: the typed tables. torch: torch_npu's output. "
    "db: the databases of MindStudio Insight and msprof-analyze.",
)
@click.option("--no-sub-tasks", is_flag=True, help="Leave FFTS+ graphs out of task_time.csv.")
@click.option("--force", is_flag=True, help="Also redo the ranks that are finished and unchanged.")
@scheduler
@with_profile
def command(profile: Profile, output: Path, kind: str, no_sub_tasks: bool, force: bool) -> None:
    """Write the tables as CSV, Parquet, SQLite or torch_npu's files.

    PATH is a capture, a folder above several, or an archive. The files are listed.
    """
    say_once = cache(lambda: say(f"waiting for another export to finish with {output}"))
    outcomes = export(profile, output, FORMATS[kind], force, not no_sub_tasks, say_once)
    files = [path for outcome in outcomes for path in outcome.files]
    if files:
        click.echo("\n".join(printable(str(path)) for path in files))
    elif not any(outcome.has_kept for outcome in outcomes):
        raise CaptureError("no table has any row, so nothing was written")
    if skipped := sum(outcome.was_skipped for outcome in outcomes):
        count = len(profile._ranks.parts)  # one that is left out has no outcome
        say(f"skipped {skipped} of {count} captures, which are finished and unchanged")
