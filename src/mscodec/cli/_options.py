"""Arguments and options that several commands share."""

from functools import partial
from pathlib import Path

import click

path = click.argument("path", type=click.Path(path_type=Path))
output = partial(click.option, "-o", "--output", required=True, type=click.Path(path_type=Path))
as_json = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
jobs = click.option("-j", "--jobs", type=click.IntRange(1), help="Threads.  [default: the cores]")
strict = click.option("--strict", is_flag=True, help="Refuse damaged input, with exit code 1.")
