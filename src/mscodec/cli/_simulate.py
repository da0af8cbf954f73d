from __future__ import annotations

from pathlib import Path

import click

from mscodec import _progress
from mscodec._text import printable
from mscodec.reporting import simulate

_COUNT = click.IntRange(min=1)


@click.command("simulate")
@click.argument("folder", metavar="DIR", type=click.Path(path_type=Path))
@click.option("--tasks", type=_COUNT, default=2000, show_default=True, help="Tasks on each rank.")
@click.option("--ranks", type=_COUNT, help="Ranks, each in a folder of its own.")
@click.option("--steps", type=_COUNT, help="Training steps; by default they follow from --tasks.")
@click.option("--seed", type=click.IntRange(min=0), default=0, help="Equal seeds give equal bytes.")
def command(folder: Path, tasks: int, ranks: int | None, steps: int | None, seed: int) -> None:
    """Write a made-up training run from the fake NPU.

    The folder of each capture is printed.
    """
    with _progress.task("simulating", tasks) as advance:
        captures = simulate(
            folder, tasks=tasks, ranks=ranks, steps=steps, seed=seed, progress=advance
        )
    for capture in captures:
        click.echo(printable(str(folder / capture.relative_to(folder.absolute()))))
