"""The memory that the graph engine gave its operators, as the host recorded it."""

from __future__ import annotations

from typing import Any

import numpy as np

from mscodec._columns import NULL, Array, Columns, Names, Numbers, intern_rows, take, where
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._joining.unnamed import report_unnamed
from mscodec.analysis._selection import EVER
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.analysis._windows import is_selected
from mscodec.records import MemoryInfo, StaticOpMem
from mscodec.records._internal import NONE

_FIELDS = (
    *("timestamp", "addr", "size", "node_id", "device_id", "thread_id"),
    *("total_allocate_memory", "total_reserve_memory"),
)
#: The last node of memory that is kept to the end of its graph.
_KEPT = NONE - 1


@result
def _records(analysis: Analysis) -> Any:
    """All allocations and releases, in order of time."""
    reader = analysis.reader
    read: Any = Columns(**reader.columns(MemoryInfo, _FIELDS))
    read = read.take(np.argsort(read.timestamp, kind="stable").astype(np.int32))
    report_unnamed(reader, "operators with memory", read.node_id)
    return Columns(**vars(read), start=reader.host_time.ns(read.timestamp))


def _selected(analysis: Analysis, rows: Any, end: Array) -> Any:
    """The times are the host's, though each row names a device."""
    keep = is_selected(analysis, None, rows.start, end)
    return rows.take(keep & analysis.selection.has_devices(rows.device_id))


def _changes(analysis: Analysis) -> Any:
    return _selected(analysis, records := _records(analysis), records.start)


def _allocations(analysis: Analysis) -> Any:
    """With the `release` of each: the next one of its operator, address and device, or -1."""
    records = _records(analysis)
    key = intern_rows(records.node_id, records.addr, records.device_id)[0]
    order = np.argsort(key, kind="stable").astype(np.int32)
    releases = where(records.size[order] < 0)
    release = np.empty_like(order)
    release[order] = np.append(order[releases], [-1])[releases.searchsorted(np.arange(len(order)))]
    release[take(key, release) != key] = -1
    end = np.where(release >= 0, take(records.start, release), EVER[1])
    rows: Any = Columns(**vars(records), release=release, end=end).take(records.size > 0)
    return _selected(analysis, rows, rows.end)


@result
def _planned(analysis: Analysis) -> Columns:
    read = analysis.reader.columns(StaticOpMem)
    report_unnamed(analysis.reader, "static graphs", read["op_name"], read["dyn_op_name"])
    return Columns(**read)


def _named(field: str) -> c.Make:
    return lambda a, t: Names(a.reader.strings.names(getattr(t, field)))


def _named_or(field: str, text: str) -> c.Make:
    """For CSV, where `text` stands for no name."""

    def make(analysis: Analysis, rows: Any) -> Names:
        strings = analysis.reader.strings
        return Names(strings.labels(lambda key: strings.name(key) or text, getattr(rows, field)))

    return make


def _known_name(analysis: Analysis, rows: Any) -> Names:
    codes = analysis.reader.strings.known_names(rows.node_id)
    return Names(np.where(codes < 0, analysis.reader.strings.codes([""]), codes))


def _lifetime(analysis: Analysis, rows: Any) -> Numbers:
    ns = np.where(rows.release >= 0, rows.end - rows.start, NULL)
    return c.times(analysis, None, ns, "micros")


def _lifetime_or_0(analysis: Analysis, rows: Any) -> Numbers:
    is_held, (ns, is_known, *_) = rows.release < 0, _lifetime(analysis, rows)
    return Numbers(np.where(is_held, 0, ns) / 1000, is_held | is_known)


def _at_release(field: str) -> c.Make:
    return lambda a, t: Numbers(take(getattr(_records(a), field), t.release, 0), t.release >= 0)


def _kilobytes(field: str) -> c.Make:
    return lambda analysis, rows: getattr(rows, field) / 1024


def _kilobytes_at_release(field: str) -> c.Make:
    return lambda analysis, rows: _at_release(field)(analysis, rows).values / 1024


def _npu(analysis: Analysis, rows: Any) -> Names:
    return Names(analysis.reader.strings.labels("NPU:{}".format, rows.device_id))


_DEVICE = Column("device", c.DEVICE.meaning, lambda a, t: t.device_id.view(np.int32))
_NAME = Column("name", "The operator's name", _named("node_id"))
_ADDRESS = Column("address", "Where the memory begins", "addr")
_TOTALS = (
    Column("allocated_bytes", "All that is allocated after it", "total_allocate_memory"),
    Column("reserved_bytes", "All that is reserved after it", "total_reserve_memory"),
)

Table(
    "memory_records",
    "One row for each time that the graph engine allocated or released an operator's memory.",
    _changes,
    [
        *(_DEVICE, c.TIME, _NAME, _ADDRESS),
        Column("size_bytes", "Negative for a release", "size"),
        *_TOTALS,
    ],
    time="time_ns",
    selects_itself=True,
    reads=(MemoryInfo,),
    optional=True,
    csv=[
        Form(
            "memory_record",
            {
                "Device_id": "device",
                "Component": c.constant("GE"),
                "Timestamp(us)": "time_ns",
                "Total Allocated(KB)": _kilobytes("total_allocate_memory"),
                "Total Reserved(KB)": _kilobytes("total_reserve_memory"),
                "Device": _npu,
            },
        )
    ],
)

Table(
    "operator_memory",
    "One row for each allocation among `memory_records`, with its release.",
    _allocations,
    [
        *(_DEVICE, _NAME, c.START),
        Column("duration_ns", "Until its release; null if there is none", _lifetime),
        _ADDRESS,
        Column("size_bytes", "Its size", "size"),
        *_TOTALS,
        Column(
            "release_allocated_bytes",
            "All that is allocated after its release",
            _at_release("total_allocate_memory"),
        ),
        Column(
            "release_reserved_bytes",
            "All that is reserved after its release",
            _at_release("total_reserve_memory"),
        ),
    ],
    time="start_ns",
    selects_itself=True,
    reads=(MemoryInfo,),
    optional=True,
    csv=[
        Form(
            "operator_memory",
            {
                "Device_id": "device",
                "Name": _known_name,
                "Size(KB)": _kilobytes("size"),
                "Allocation Time(us)": "start_ns",
                "Duration(us)": _lifetime_or_0,
                "Allocation Total Allocated(KB)": _kilobytes("total_allocate_memory"),
                "Allocation Total Reserved(KB)": _kilobytes("total_reserve_memory"),
                "Release Total Allocated(KB)": _kilobytes_at_release("total_allocate_memory"),
                "Release Total Reserved(KB)": _kilobytes_at_release("total_reserve_memory"),
                "Device": _npu,
            },
        )
    ],
)

Table(
    "static_memory",
    "One row for the planned memory of each operator of a static graph, and for each graph's.",
    _planned,
    [
        Column("graph_id", "The graph"),
        Column("model_name", "Its name within a dynamic model", _named("dyn_op_name")),
        Column("name", "The operator's name", _named("op_name")),
        Column("is_total", "True for the row of a whole graph", lambda a, t: t.op_name == 0),
        Column("first_node", "The place of the first node that uses the memory", "life_start"),
        Column(
            "last_node",
            "That of the last; null if the memory is kept to the end",
            lambda a, t: Numbers(t.life_end, (t.life_end != _KEPT) & (t.life_end != NONE)),
        ),
        Column("size_bytes", "Its size", "size"),
    ],
    reads=(StaticOpMem,),
    optional=True,
    csv=[
        Form(
            "static_op_mem",
            {
                "Device_id": c.constant("host"),
                "Op Name": _named_or("op_name", "TOTAL"),
                "Model Name": _named_or("dyn_op_name", "0"),
                "Graph ID": "graph_id",
                "Node Index Start": "first_node",
                "Node Index End": lambda a, t: t.life_end + (t.life_end == _KEPT),
                "Size(KB)": lambda a, t: Numbers(t.size / 1024, style="real"),
            },
        )
    ],
)
