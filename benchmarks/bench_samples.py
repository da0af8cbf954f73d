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
from mscodec.capture import CaptureSettings

_SLICE_BYTES = 2 << 20  # as the collector's
_MICROSECONDS = 1000  # between two samples of a series
_LLC_EVENTS = np.array([0x0, 0x1, 0x2, 0x13, 0x20, 0x22, 0x34, 0x36])
_MONOTONIC_NS = 10**12  # the device's clock when collection begins
_EVENTS = "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55"
_SETTINGS = CaptureSettings(
    sample={
        "ai_core_profiling_mode": "sample-based",
        **dict.fromkeys(("ai_core_metrics", "aiv_metrics"), "PipeUtilization"),
        **dict.fromkeys(("ai_core_profiling_events", "aiv_profiling_events"), _EVENTS),
    }
)


def _hbm(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = {"count": values, "event": i // 4 % 2, "stack": i % 4}
    return records.HbmSample.from_columns(timestamp=i // 8 * _MICROSECONDS + 1, **fields)


def _llc(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = {"count": values, "event": _LLC_EVENTS[i % 8], "cache": i // 8 % 2}
    return records.LlcSample.from_columns(timestamp=i // 16 * _MICROSECONDS + 1, **fields)


def _ddr(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = {"count": values, "event": i % 2, "controller": i // 2 % 4}
    return records.DdrSample.from_columns(timestamp=i // 8 * _MICROSECONDS + 1, **fields)


def _device_memory(i: np.ndarray, values: np.ndarray) -> bytes:
    return records.NpuMemSample.from_columns(timestamp=i * 100 + 1, event=1, hbm_bytes=values)


def _module_memory(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = {"module_id": i % 78, "reserved_bytes": values}
    return records.NpuModuleMemSample.from_columns(
        timestamp=_SETTINGS.host_tick + i // 78 * 10_000, **fields
    )


def _core_samples(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = {"counters": values[:, None] >> np.arange(1, 9), "total_cycles": values}
    return records.CoreSample.from_columns(
        timestamp=_MONOTONIC_NS + i // 75 * 10**5, core_id=i % 75, **fields
    )


def _pcie(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = dict.fromkeys(records.PcieSample.record_fields, values % 2**19)
    return records.PcieSample.from_columns(**fields | {"timestamp": _MONOTONIC_NS + i * 10**5})


def _qos(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = {"values": values[:, None] >> np.arange(10)}
    return records.QosSample.from_columns(timestamp=_SETTINGS.device_tick + i * 5000, **fields)


def _accelerator_levels(i: np.ndarray, values: np.ndarray) -> bytes:
    names = (name for name in records.AcceleratorSample.record_fields if name.endswith("_level"))
    fields = {"counter": i % 16, "accelerator": i % 8, **dict.fromkeys(names, values % 8)}
    return records.AcceleratorSample.from_columns(
        timestamp=_SETTINGS.device_tick + i // 8 * 5000, **fields
    )


def _on_chip_levels(i: np.ndarray, values: np.ndarray) -> bytes:
    fields = {"counter": i % 16, "l2_buffer_level": values % 8, "mata_level": values % 256}
    return records.OnChipSample.from_columns(timestamp=_SETTINGS.device_tick + i * 5000, **fields)


def _nic(i: np.ndarray, values: np.ndarray) -> bytes:
    line = "{0}:{1} 200000 {2}.5 {3}.25 {2} {3} 0 0 {2}.5 {3}.25 {2} {3} 0 0 0\n".format
    numbers = (
        column.tolist()
        for column in (*divmod(_MONOTONIC_NS + i * 10**5, 10**9), values >> 10, values)
    )
    return "".join(map(line, *numbers)).encode()


#: By table: the tag, and the records with these numbers and values.
_STREAMS: dict[str, tuple[str, Callable[[np.ndarray, np.ndarray], bytes]]] = {
    "hbm": ("hbm", _hbm),
    "llc": ("llc", _llc),
    "ddr": ("ddr", _ddr),
    "device_memory": ("npu_mem", _device_memory),
    "module_memory": ("npu_module_mem", _module_memory),
    "core_samples": ("ffts_profile", _core_samples),
    "pcie": ("pcie", _pcie),
    "qos": ("qos", _qos),
    "accelerator_levels": ("stars_soc_profile", _accelerator_levels),
    "on_chip_levels": ("stars_soc_profile", _on_chip_levels),
    "nic": ("nic", _nic),
}


def _capture_with(table: str, count: int) -> Path:
    folder, (tag, make) = captures.WORK / "samples" / "PROF_1", _STREAMS[table]
    shutil.rmtree(folder.parent, ignore_errors=True)
    with CaptureWriter(folder, _SETTINGS) as writer:
        writer.add_device(0)
    log = f"clock_monotonic_raw: {_MONOTONIC_NS}\ncntvct: {_SETTINGS.device_tick}\n"
    (folder / "device_0" / "dev_start.log.0").write_text(log)
    (folder / "device_0" / "dev_start.log.0.done").unlink()
    (folder / "device_0" / "data").mkdir(exist_ok=True)
    values = np.random.default_rng(0).integers(1, 2**30, count)
    data = memoryview(make(np.arange(count), values))
    for number, at in enumerate(range(0, len(data), _SLICE_BYTES)):
        path = folder / "device_0" / "data" / f"{tag}.data.0.slice_{number}"
        path.write_bytes(data[at : at + _SLICE_BYTES])
    return folder


def _bytes_of(path: Path, table: str, count: int) -> int:
    rows = getattr(load(path, strict=True), table)
    assert rows.num_rows >= count // 8 and not rows["time_ns"].null_count
    return rows.nbytes


def run(report: Report, options: Namespace) -> None:
    count = 16_000 if options.quick else 10_000_000
    report.heading(f"{count:,} samples to their table, in plain passes")
    for table in _STREAMS:
        path = _capture_with(table, count)
        growth = _bytes_of(path, table, count) / captures.size_of(path)
        names = {"load": load, "path": path, "files": captures.slices_of(path), **vars(captures)}
        statements = {"plain": "sum_files(files)", "load": f"load(path).{table}"}
        plain, loading = best_times(statements, names, rounds=1 if options.quick else 9).values()
        detail = f"{seconds(loading)} : {seconds(plain)}, {growth:.2f} of the size"
        target = None if table == "nic" else 4  # text has no target
        report.ratio(f"load(path).{table}", loading / plain, detail, at_most=target)
        shutil.rmtree(path.parent)
