"""The tables `device_memory` and `module_memory`."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import NULL, Names, Numbers
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._samples.source import Source
from mscodec.analysis._tables.columns import Make
from mscodec.analysis._tables.samples import labelled, sample_table
from mscodec.analysis._tables.table import Column, CounterForm, Form, Table
from mscodec.records import NpuMemSample, NpuModuleMemSample
from mscodec.records._internal import MODULE_NAMES

_MOST_BYTES = 2**50


def scope_of(event: int) -> str:
    return {0: "process", 1: "device"}.get(event, str(event))


_EVENT = labelled("event", lambda event: {0: "APP", 1: "Device"}.get(event, str(event)))


def _signed(attribute: str) -> Make:
    """So that a difference of two sizes can be negative."""
    return lambda analysis, rows: getattr(rows, attribute).view(np.int64)


def _kilobytes(*attributes: str) -> Make:
    return lambda analysis, rows: sum(getattr(rows, name) for name in attributes) >> 10


def _since_begin(table: Table, analysis: Analysis) -> Any:
    """The vendor leaves out what was sampled before collection began."""
    rows = table.rows(analysis)
    begins = analysis.reader.times.begin_ns(rows.device)
    return rows.take((rows.start >= begins) | (rows.start == NULL))


_SIZES = {
    "DDR": _kilobytes("ddr_bytes"),
    "HBM": _kilobytes("hbm_bytes"),
    "Memory": _kilobytes("ddr_bytes", "hbm_bytes"),
}

DEVICE_MEMORY: Table = sample_table(
    "device_memory",
    "One row for each sample of the memory that is in use on a device.",
    NpuMemSample,
    [
        Column("scope", "`process` for the profiled one, or `device`", labelled("event", scope_of)),
        Column("hbm_bytes", "In HBM", _signed("hbm_bytes")),
        Column("ddr_bytes", "In DDR memory", _signed("ddr_bytes")),
    ],
    "offset",
    limits={"ddr_bytes": _MOST_BYTES, "hbm_bytes": _MOST_BYTES},
    csv=[
        Form(
            "npu_mem",
            {
                "Device_id": "device",
                "event": _EVENT,
                **{f"{name.lower()}(KB)": size for name, size in _SIZES.items()},
                "timestamp(us)": "time_ns",
            },
            lambda analysis: _since_begin(DEVICE_MEMORY, analysis),
        )
    ],
    counters=[
        CounterForm("memory", "NPU MEM", 17, f"{{event}}/{name}", "KB", size, by={"event": _EVENT})
        for name, size in _SIZES.items()
    ],
)


def _sound_sizes(rows: Any, source: Source) -> Any:
    """From 2**63 on, a size is one that the driver does not know."""
    is_absurd = rows.reserved_bytes.view(np.int64) > _MOST_BYTES
    source.report(np.count_nonzero(is_absurd), "an impossible size")
    return rows.take(~is_absurd)


def _reserved(analysis: Analysis, rows: Any) -> Numbers:
    return Numbers(size := rows.reserved_bytes.view(np.int64), size >= 0)


def _reserved_kilobytes(analysis: Analysis, rows: Any) -> Numbers:
    size = _reserved(analysis, rows)
    return size._replace(values=size.values >> 10)


def _by_module(analysis: Analysis) -> Any:
    rows = _since_begin(MODULE_MEMORY, analysis)
    return rows.take(np.lexsort((rows.start, rows.module_id, rows.device)))


MODULE_MEMORY: Table = sample_table(
    "module_memory",
    "One row for each sample of the device memory that a part of CANN has reserved.",
    NpuModuleMemSample,
    [
        Column("module_id", "The part's number"),
        Column("module", "Its name, such as `HCCL`", labelled("module_id", MODULE_NAMES.get)),
        Column("reserved_bytes", "Null where the driver does not know", _reserved),
    ],
    "host_tick",
    derive=_sound_sizes,
    csv=[
        Form(
            "npu_module_mem",
            {
                "Device_id": "device",
                "Component": labelled("module_id", lambda id: MODULE_NAMES.get(id, "UNKNOWN")),
                "Timestamp(us)": "time_ns",
                "Total Reserved(KB)": _reserved_kilobytes,
                "Device": lambda a, r: Names(a.reader.strings.labels("NPU:{}".format, r.device)),
            },
            _by_module,
        )
    ],
)
