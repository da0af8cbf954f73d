"""memory_record.csv, operator_memory.csv and npu_module_mem.csv: PyTorch's memory with CANN's."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns, distinct, take, where
from mscodec.analysis._internal import (
    TABLES,
    WORKSPACE,
    Analysis,
    allocator_records,
    has_ops,
    ops_of,
)
from mscodec.export._csv import csv_forms
from mscodec.export._csv.cells import CsvTable
from mscodec.export._text.chunks import Part
from mscodec.export._torch import cells

_KB, _MB = 1 << 10, 1 << 20
TOTALS = ("allocated", "reserved", "active")


class MemoryRows(Columns):
    """Bytes and Unix ns, with NULL for what is missing. `component` is a code of `Strings`."""

    component: Array
    time: Array
    allocated: Array
    reserved: Array
    active: Array
    stream: Array
    device: Array


class Allocations(Columns):
    """Likewise. Each of `TOTALS` is there twice: after the allocation, and after the release."""

    name: Array
    size: Array
    time: Array
    release_time: Array
    reuse_time: Array
    duration: Array
    active_duration: Array
    allocated: Array
    reserved: Array
    active: Array
    release_allocated: Array
    release_reserved: Array
    release_active: Array
    stream: Array
    device: Array


def _filled(cls: Any, count: int, **given: Any) -> Any:
    """Rows of int64 columns, from those that are given and NULL for the others."""
    values = (np.asarray(given.get(name, NULL)).astype(np.int64) for name in cls._names)
    return cls(*(np.broadcast_to(column, count).copy() for column in values))


def _read(analysis: Analysis, table: str, rows: Any = None, **columns: str) -> dict[str, Array]:
    """Numbers of a typed table, under new names."""
    own = TABLES[table]
    rows = own.rows(analysis) if rows is None else rows
    return {new: cells.or_null(own.value(analysis, rows, old)) for new, old in columns.items()}


_TOTAL_COLUMNS = {name: f"{name}_bytes" for name in TOTALS}


def memory_rows(analysis: Analysis) -> MemoryRows:
    """PyTorch's records and the graph engine's, each followed by the sum of the two."""
    code, records = analysis.reader.strings.code, TABLES["torch_memory"].rows(analysis)
    named = {"time": "time_ns", "device": "device", **_TOTAL_COLUMNS}
    component = np.where(records.component == WORKSPACE, code("WORKSPACE"), code("PTA"))
    read = _read(analysis, "torch_memory", records, stream="stream", **named)
    for name in ("active", "stream"):  # the vendor has 0 where an early layout has nothing
        read[name] = np.where(read[name] == NULL, 0, read[name])
    own = _filled(MemoryRows, len(records), component=component, **read)
    del named["active"]
    read = _read(analysis, "memory_records", **named)
    engine = _filled(MemoryRows, len(read["time"]), component=code("GE"), **read)
    rows = MemoryRows.concat([own, engine])
    rows = rows.take(np.argsort(rows.time, kind="stable"))

    summed = where(rows.component != code("WORKSPACE"))
    parts, is_engine = rows.take(summed), rows.component[summed] == code("GE")
    sums = MemoryRows(**{name: column.copy() for name, column in vars(parts).items()})
    sums.component[:] = code("PTA+GE")
    for device in distinct(parts.device).tolist() if len(engine) else ():
        here, number = parts.device == device, np.arange(len(parts))
        latest = [
            np.maximum.accumulate(np.where(here & s, number, -1)) for s in (is_engine, ~is_engine)
        ]
        for name in TOTALS:
            values = np.maximum(getattr(parts, name), 0)
            getattr(sums, name)[here] = sum(take(values, row[here], 0) for row in latest)
    order = np.argsort(np.append(np.arange(len(rows)), summed), kind="stable")
    return MemoryRows.concat([rows, sums]).take(order)


def _process_rows(analysis: Analysis) -> MemoryRows:
    table, form = csv_forms()["npu_mem"]
    samples = table.rows(analysis, form.rows)
    samples = samples.take(samples.event == 0)
    read = _read(analysis, table.name, samples, time="time_ns", device="device")
    reserved, app = samples.hbm_bytes + samples.ddr_bytes, analysis.reader.strings.code("APP")
    rows: MemoryRows = _filled(MemoryRows, len(samples), component=app, reserved=reserved, **read)
    return rows


def allocations(analysis: Analysis) -> Allocations:
    """PyTorch's, which need its ops, and then the graph engine's."""
    lives, strings = TABLES["torch_allocations"].rows(analysis), analysis.reader.strings
    lives = lives if has_ops(analysis) else lives[:0]
    named = {
        "time": "start_ns",
        "duration": "duration_ns",
        "size": "size_bytes",
        "device": "device",
    }
    read = _read(analysis, "torch_allocations", lives, active_duration="active_ns", **named)
    last = np.where(lives.release >= 0, lives.release, lives.reuse)
    for name in TOTALS:
        read[name] = getattr(lives, name)
        read[f"release_{name}"] = take(getattr(allocator_records(analysis), name), last, NULL)
    names = ops_of(analysis).of_kinds("name", lives.op)
    own = _filled(Allocations, len(lives), name=names, stream=lives.stream, **read)

    held = TABLES["operator_memory"].rows(analysis)
    totals = {n: f"{n}_bytes" for total in TOTALS[:2] for n in (total, f"release_{total}")}
    read = _read(analysis, "operator_memory", held, **named, **totals)
    names = strings.labels(lambda key: f"cann::{strings.name(key) or ''}", held.node_id)
    rows = Allocations.concat([own, _filled(Allocations, len(held), name=names, **read)])
    for time, lasted in (
        (rows.release_time, rows.duration),
        (rows.reuse_time, rows.active_duration),
    ):
        is_known = (rows.time != NULL) & (lasted != NULL)
        time[is_known] = rows.time[is_known] + lasted[is_known]
    return rows


def _totals(rows: Any, title: str = "", prefix: str = "") -> dict[str, Part]:
    return {
        f"{title}Total {name.title()}(MB)": cells.sizes(getattr(rows, prefix + name), _MB)
        for name in TOTALS
    }


def _place(analysis: Analysis, rows: Any) -> dict[str, Part]:
    strings = analysis.reader.strings
    devices = cells.texts(strings, strings.labels("NPU:{}".format, rows.device))
    return {"Stream Ptr": cells.integers(rows.stream), "Device Type": devices}


def memory_record(analysis: Analysis) -> CsvTable:
    rows = MemoryRows.concat([_process_rows(analysis), memory_rows(analysis)])
    first = {
        "Component": cells.texts(analysis.reader.strings, rows.component),
        "Timestamp(us)": cells.stamps(rows.time),
    }
    return cells.table_of(first | _totals(rows) | _place(analysis, rows))


def operator_memory(analysis: Analysis) -> CsvTable:
    rows = allocations(analysis)
    first = {
        "Name": cells.texts(analysis.reader.strings, rows.name),
        "Size(KB)": cells.sizes(rows.size, _KB),
        "Allocation Time(us)": cells.stamps(rows.time),
        "Release Time(us)": cells.stamps(rows.release_time),
        "Active Release Time(us)": cells.stamps(rows.reuse_time),
        "Duration(us)": cells.stamps(rows.duration),
        "Active Duration(us)": cells.stamps(rows.active_duration),
    }
    totals = _totals(rows, "Allocation ") | _totals(rows, "Release ", "release_")
    return cells.table_of(first | totals | _place(analysis, rows))


def module_memory(analysis: Analysis) -> CsvTable:
    table, form = csv_forms()["npu_module_mem"]
    rows, strings = table.rows(analysis, form.rows), analysis.reader.strings
    read = _read(analysis, table.name, rows, time="time_ns", size="reserved_bytes")
    named = {key: table.value(analysis, rows, value) for key, value in (form.columns or {}).items()}
    return cells.table_of(
        {
            "Device_id": cells.integers(rows.device),
            "Component": cells.texts(strings, named["Component"].gathered().codes),
            "Timestamp(us)": cells.stamps(read["time"]),
            "Total Reserved(MB)": cells.sizes(read["size"], _MB),
            "Device": cells.texts(strings, named["Device"].gathered().codes),
        }
    )
