"""The vendor's communication analysis: two JSON files, and a small database.

An op's key in these files does not say its device. So the first device that communicates gets the
usual names, and each other a set of its own, such as `communication.device_1.json`.
"""

from __future__ import annotations

from pathlib import Path

from mscodec.analysis._internal import Analysis
from mscodec.export._folder.drafts import Drafts

TIMES, MATRIX = JSON_FILES = "communication.json", "communication_matrix.json"
ANALYZER, TORCH_ANALYSIS = "communication_analyzer.db", "analysis.db"


def communication_files(analysis: Analysis, folder: Path, *names: str) -> dict[str, Path]:
    """By name, all that these files may be called in `folder`. By default, the plain layout's."""
    devices = [None, *sorted(analysis.capture.devices)[1:]]
    found = (_name(name, device) for device in devices for name in names or (*JSON_FILES, ANALYZER))
    return {name: folder / name for name in found}


def write_communication(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    """Those files of the plain layout that are in `paths`. With no ops there are none."""
    from mscodec.export._communication import json_files, tables
    from mscodec.export._communication.figures import Sheet, ops_by_device
    from mscodec.export._database.writing import new_database

    for place, (device, rows) in enumerate(ops_by_device(analysis).items()):
        sheet, own = Sheet(analysis, rows), _paths_of(paths, device if place else None)
        for name, write in ((TIMES, json_files.write_times), (MATRIX, json_files.write_matrix)):
            if name in own:
                with drafts.open(own[name]) as file:
                    write(file, sheet)
        if ANALYZER in own:
            with new_database(drafts, own[ANALYZER], analysis.reader.strings) as database:
                tables.add_tables(database, sheet)


def write_torch_communication(analysis: Analysis, paths: dict[str, Path], drafts: Drafts) -> None:
    """Those of `JSON_FILES` and `TORCH_ANALYSIS` that are in `paths`, step by step."""
    from mscodec.export._communication import json_files, step_table, steps, tables
    from mscodec.export._database.writing import new_database
    from mscodec.export._torch.step_times import step_windows

    strings, by_device = analysis.reader.strings, steps.described_ops(analysis)
    if not by_device and TORCH_ANALYSIS in paths and (times := step_table.step_rows(analysis)):
        with new_database(drafts, paths[TORCH_ANALYSIS], strings) as database:
            step_table.add_step_table(database, times)
    for place, (device, rows) in enumerate(by_device.items()):
        own = _paths_of(paths, device if place else None)
        if own.keys() & JSON_FILES:
            sheet = steps.StepSheet(analysis, rows, step_windows(analysis, device))
            writers = json_files.write_step_times, json_files.write_step_matrix
            for name, write in zip(JSON_FILES, writers, strict=True):
                if name in own:
                    with drafts.open(own[name]) as file:
                        write(file, sheet)
        if TORCH_ANALYSIS in own:
            windows = step_table.node_windows(analysis, device)
            with new_database(drafts, own[TORCH_ANALYSIS], strings) as database:
                if not place:  # this table has a column for the device
                    step_table.add_step_table(database, step_table.step_rows(analysis))
                tables.add_step_tables(database, steps.StepSheet(analysis, rows, windows, True))


def _name(name: str, device: int | None) -> str:
    return name if device is None else name.replace(".", f".device_{device}.")


def _paths_of(paths: dict[str, Path], device: int | None) -> dict[str, Path]:
    names = {name: _name(name, device) for name in (*JSON_FILES, ANALYZER, TORCH_ANALYSIS)}
    return {name: paths[own] for name, own in names.items() if own in paths}
