"""From a device's samples to their tables, in plain passes over the same files."""

import shutil
from argparse import Namespace
from collections.abc import Callable
from pathlib import Path

import numpy as np

from benchmarks import captures
from benchmarks.harness import Report, best_times, seconds
from mscodec import CaptureWriter, records
from mscodec.analysis import load

_SLICE_BYTES = 2 << 20  # as the collector's
_MICROSECONDS = 1000  # between two samples of a series
_LLC_EVENTS = np.array([0x0, 0x1, 0x2, 0x13, 0x20, 0x22, 0x34, 0x36])


def _hbm(i: np.ndarray, values: np.ndarray, tick: int) -> bytes:
    fields = {"count": values, "event": i // 4 % 2, "stack": i % 4}
    return records.HbmSample.from_columns(timestamp=i // 8 * _MICROSECONDS + 1, **fields)


def _llc(i: np.ndarray, values: np.ndarray, tick: int) -> bytes:
    fields = {"count": values, "event": _LLC_EVENTS[i % 8], "cache": i // 8 % 2}
    return records.LlcSample.from_columns(timestamp=i // 16 * _MICROSECONDS + 1, **fields)


def _ddr(i: np.ndarray, values: np.ndarray, tick: int) -> bytes:
    fields = {"count": values, "event": i % 2, "controller": i // 2 % 4}
    return records.DdrSample.from_columns(timestamp=i // 8 * _MICROSECONDS + 1, **fields)


def _device_memory(i: np.ndarray, values: np.ndarray, tick: int) -> bytes:
    return records.NpuMemSample.from_columns(timestamp=i * 100 + 1, event=1, hbm_bytes=values)


def _module_memory(i: np.ndarray, values: np.ndarray, tick: int) -> bytes:
    fields = {"module_id": i % 78, "reserved_bytes": values}
    return records.NpuModuleMemSample.from_columns(timestamp=tick + i // 78 * 10_000, **fields)


#: By table: the tag, and the records with these numbers, values and first host tick.
_STREAMS: dict[str, tuple[str, Callable[[np.ndarray, np.ndarray, int], bytes]]] = {
    "hbm": ("hbm", _hbm),
    "llc": ("llc", _llc),
    "ddr": ("ddr", _ddr),
    "device_memory": ("npu_mem", _device_memory),
    "module_memory": ("npu_module_mem", _module_memory),
}


def _capture_with(table: str, count: int) -> Path:
    folder, (tag, make) = captures.WORK / "samples" / "PROF_1", _STREAMS[table]
    shutil.rmtree(folder.parent, ignore_errors=True)
    with CaptureWriter(folder) as writer:
        writer.add_device(0)
    (folder / "device_0" / "data").mkdir(exist_ok=True)
    values = np.random.default_rng(0).integers(1, 2**30, count)
    data = memoryview(make(np.arange(count), values, writer.settings.host_tick))
    for number, at in enumerate(range(0, len(data), _SLICE_BYTES)):
        path = folder / "device_0" / "data" / f"{tag}.data.0.slice_{number}"
        path.write_bytes(data[at : at + _SLICE_BYTES])
    return folder


def run(report: Report, options: Namespace) -> None:
    count = 16_000 if options.quick else 10_000_000
    report.heading(f"{count:,} samples to their table, in plain passes")
    for table in _STREAMS:
        path = _capture_with(table, count)
        assert getattr(load(path, strict=True), table).num_rows >= count // 8
        names = {"load": load, "path": path, "files": captures.slices_of(path), **vars(captures)}
        statements = {"plain": "sum_files(files)", "load": f"load(path).{table}"}
        plain, loading = best_times(statements, names, rounds=1 if options.quick else 9).values()
        detail = f"{seconds(loading)} : {seconds(plain)}"
        report.ratio(f"load(path).{table}", loading / plain, detail, at_most=4)
        shutil.rmtree(path.parent)
