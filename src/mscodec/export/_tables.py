"""Exporting a profile's tables as files."""

from __future__ import annotations

import os
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from pathlib import Path
from urllib.parse import quote

from mscodec._output import whole_file
from mscodec.analysis import Profile
from mscodec.analysis._analysis import Analysis
from mscodec.errors import OutputError, UsageError
from mscodec.export._cells import CsvTable
from mscodec.export._chunks import write_rows
from mscodec.export._model_tables import fusion_op, step_trace
from mscodec.export._op_summary import op_summary
from mscodec.export._statistic_tables import api_statistic, communication_statistic, op_statistic
from mscodec.export._task_time import task_time

#: The version of the Parquet files' schema, which each carries under the key `mscodec.format`.
PARQUET_FORMAT = "1"


def write_csv(
    profile: Profile, folder: str | os.PathLike[str], *, sub_tasks: bool = True
) -> list[Path]:
    """Write the vendor's tables, and return the files. A table with no rows gets none.

    One capture's go to `folder/<table>.csv`, those of several to `folder/<capture>/<table>.csv`.
    Without `sub_tasks`, task_time leaves out FFTS+ graphs, as the vendor's Python exporter does.
    """
    analyses, written = profile._analyses, []
    for analysis in analyses:
        own = Path(folder) if len(analyses) == 1 else Path(folder, analysis.name)
        refuse_to_write_into(profile, own)
        written += capture_csv(analysis, own, sub_tasks)
    return written


def write_parquet(profile: Profile, folder: str | os.PathLike[str]) -> list[Path]:
    """Write the typed tables as `folder/<table>/<capture>.parquet`, and return the files."""
    refuse_to_write_into(profile, Path(folder))
    return [
        path for analysis in profile._analyses for path in capture_parquet(analysis, Path(folder))
    ]


def refuse_to_write_into(profile: Profile, target: Path) -> None:
    real = Path(os.path.realpath(target))
    for capture in profile.captures.values():
        if real.is_relative_to(os.path.realpath(capture.path)):
            raise UsageError(f"{target} is inside the capture {capture.path}: choose another place")


def capture_csv(analysis: Analysis, folder: Path, sub_tasks: bool) -> list[Path]:
    makers: dict[str, Callable[[Analysis], CsvTable]] = {
        "task_time": partial(task_time, sub_tasks=sub_tasks),
        "op_summary": op_summary,
        "op_statistic": op_statistic,
        "communication_statistic": communication_statistic,
        "api_statistic": api_statistic,
        "fusion_op": fusion_op,
        "step_trace": step_trace,
    }
    written, stale = [], []
    with ExitStack() as files:  # all of them get their names at the end, or none does
        for name, make in makers.items():
            table, path = make(analysis), folder / f"{name}.csv"
            if not table.count:
                stale.append(path)
                continue
            file = files.enter_context(whole_file(path))
            file.write(",".join(table.header).encode() + b"\n")
            write_rows(file, table.count, table.lines)
            file.flush()
            written.append(path)
    for path in filter(Path.is_file, stale):  # an earlier export's would pass for this one's
        try:
            path.unlink()
        except OSError as error:
            raise OutputError(f"cannot remove the outdated {path}: {error.strerror}") from error
    return written


def capture_parquet(analysis: Analysis, folder: Path) -> list[Path]:
    import pyarrow.parquet as pq

    from mscodec.analysis._tables import RECIPES, build_table

    # Readers of a dataset skip files that start with a dot or an underscore.
    stem = quote(os.fsencode(analysis.name), safe="")
    stem = f"%{ord(stem[0]):02X}{stem[1:]}" if stem[0] in "._" else stem
    paths = {name: folder / name / f"{stem}.parquet" for name in RECIPES}
    with ExitStack() as files:
        for name, path in paths.items():
            table = build_table(analysis, name).replace_schema_metadata(
                {"mscodec.format": PARQUET_FORMAT}
            )
            file = files.enter_context(whole_file(path))
            pq.write_table(table, file, compression="zstd", row_group_size=1 << 18)
            file.flush()
    return list(paths.values())
