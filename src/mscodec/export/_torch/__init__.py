"""What torch_npu's own analysis writes into ASCEND_PROFILER_OUTPUT."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from pathlib import Path

from mscodec.analysis._internal import Analysis, has_file, has_ops
from mscodec.capture._internal import torch_files
from mscodec.export._communication import (
    JSON_FILES,
    communication_files,
    write_torch_communication,
)
from mscodec.export._csv import content_of, csv_forms
from mscodec.export._csv.cells import CsvTable
from mscodec.export._csv.writing import write_tables
from mscodec.export._folder.drafts import Drafts
from mscodec.export._folder.earlier import EarlierOutput
from mscodec.export._format import Format, Options, Target
from mscodec.export._torch import memory, operators
from mscodec.export._torch.folder import (
    info_files,
    level_of,
    output_folder,
    small_files,
    write_small_files,
)
from mscodec.export._torch.step_times import step_trace_time

_DONE, _TRACE = "analyse.done", "trace_view.json"
#: CANN's tables that are copied: the name there, and the lowest level that has them.
_COPIED = {
    "task_time.csv": ("task_time", 0),
    "op_statistic.csv": ("op_statistic", 1),
    "api_statistic.csv": ("api_statistic", 1),
    "data_preprocess.csv": ("aicpu", 2),
    **{f"{name}.csv": (name, -1) for name in ("l2_cache", "nic", "roce", "pcie", "hccs")},
}
_OWN: dict[str, Callable[[Analysis], CsvTable]] = {
    "operator_details.csv": operators.operator_details,
    "kernel_details.csv": operators.kernel_details,
    "step_trace_time.csv": step_trace_time,
    "memory_record.csv": memory.memory_record,
    "operator_memory.csv": memory.operator_memory,
    "npu_module_mem.csv": memory.module_memory,
}
_CANN_ONLY = (*_COPIED, "npu_module_mem.csv")


def _pattern(target: Target) -> Path:
    return output_folder(target) / "*"


def _files(analysis: Analysis, target: Target) -> dict[str, Path]:
    """A file whose raw data is absent is not listed, so an earlier one is never removed."""
    output = output_folder(target)
    names = [name for name, can in _sources(analysis).items() if can]
    if analysis.capture.folders and level_of(analysis) >= 1:
        names += communication_files(analysis, output, *JSON_FILES)
    names = EarlierOutput(analysis, target.folder / output, _CANN_ONLY).replaceable(
        names, target.kept
    )
    # The first is put in place last.
    return {name: output / name for name in (_DONE, *names)} | small_files(analysis, target)


def _sources(analysis: Analysis) -> dict[str, bool]:
    """Whether the capture has what each file is made from."""
    level, has_cann, forms = level_of(analysis), bool(analysis.capture.folders), csv_forms()
    has_memory = has_file(analysis, torch_files.MEMORY)

    def has(name: str) -> bool:
        return has_cann and forms[name][0].is_present(analysis)

    return {
        "operator_details.csv": has_ops(analysis),
        "kernel_details.csv": has_cann and level >= 0,
        "step_trace_time.csv": has_cann and level >= 0,
        **{file: has(name) and level >= least for file, (name, least) in _COPIED.items()},
        "memory_record.csv": has_memory or has("npu_mem") or has("memory_record"),
        "operator_memory.csv": has_memory or has("operator_memory"),
        "npu_module_mem.csv": has("npu_module_mem"),
        _TRACE: True,
    }


def _write(analysis: Analysis, paths: dict[str, Path], drafts: Drafts, options: Options) -> None:
    from mscodec.export.timeline._trace_view import trace_view, write_trace_view

    earlier = EarlierOutput(analysis, paths[_DONE].parent, _CANN_ONLY)
    builders = {name: partial(build, analysis) for name, build in _OWN.items()}
    for file, (name, _) in _COPIED.items():
        builders[file] = partial(content_of, analysis, *csv_forms()[name], options)
    tables = {path: builders[name] for name, path in paths.items() if name in builders}

    def write_trace() -> None:
        if _TRACE in paths and (scene := trace_view(analysis, level_of(analysis) != 0)):
            with drafts.open(paths[_TRACE]) as file:
                write_trace_view(scene, file)

    analysis.reader.run(write_trace, partial(write_tables, analysis, tables, drafts, b"\r\n"))
    write_torch_communication(analysis, paths, drafts)
    write_small_files(analysis, paths, drafts)
    earlier.write_note(drafts)
    with drafts.open(paths[_DONE]):
        pass


TORCH = Format("torch", _pattern, _files, _write, leftovers=info_files)
