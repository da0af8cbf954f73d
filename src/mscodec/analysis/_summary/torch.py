"""PyTorch's operators, by the time that their work took on the devices."""

from __future__ import annotations

import numpy as np

from mscodec._columns import intern_rows, put, take, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._summary.types import TorchOp
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.reading import has_ops, torch_time
from mscodec.analysis._torch.selected import selected_ops
from mscodec.analysis._torch.work import operators_of, work_of
from mscodec.analysis._windows import is_work_selected


def torch_op_totals(analysis: Analysis) -> list[TorchOp]:
    """A row for each name, longest on the device first. An event's wait is no work."""
    if not has_ops(analysis) or not torch_time(analysis).has_rate:
        return []
    ops, work, operator = ops_of(analysis), work_of(analysis), operators_of(analysis)
    keep = is_work_selected(analysis, work.execution, work.device, work.start, work.end)
    work = work.take(keep & (work.op >= 0) & ~work.is_event & analysis.reader.is_timed(work.device))
    owner = take(operator, work.op)
    owner = np.where(owner >= 0, owner, work.op)
    is_listed = put(len(ops), owner) >= 0
    selected = selected_ops(analysis)
    is_listed[selected] |= operator[selected] == selected
    rows = where(is_listed)
    group, first = intern_rows(ops.kinds.name)
    count = np.bincount(take(group, take(ops.kind, rows)), minlength=len(first))
    device_ns, host_ns = np.zeros((2, len(first)), np.int64)
    np.add.at(device_ns, take(group, take(ops.kind, owner)), work.end - work.start)
    np.add.at(host_ns, take(group, take(ops.kind, rows)), take(ops.end - ops.start, rows))
    is_known = any(analysis.reader.times[device].has_rate for device in analysis.reader.devices)
    order = np.lexsort((-host_ns, -device_ns))
    return [
        {
            "name": analysis.reader.strings.text(ops.kinds.name[first[row]]) or "",
            "count": int(count[row]),
            "device_ns": int(device_ns[row]) if is_known else None,
            "host_ns": int(host_ns[row]),
        }
        for row in order[count[order] > 0].tolist()
    ]


def added_up(lists: list[list[TorchOp]]) -> list[TorchOp]:
    totals: dict[str, TorchOp] = {}
    for row in (row for rows in lists for row in rows):
        empty = TorchOp(name=row["name"], count=0, device_ns=None, host_ns=0)
        total = totals.setdefault(row["name"], empty)
        total["count"] += row["count"]
        if row["device_ns"] is not None:
            total["device_ns"] = (total["device_ns"] or 0) + row["device_ns"]
        total["host_ns"] += row["host_ns"]
    return sorted(
        totals.values(), key=lambda row: (-(row["device_ns"] or 0), -row["host_ns"], row["name"])
    )
