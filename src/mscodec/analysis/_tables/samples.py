"""Tables that have one row for each record of a class, as a stream of samples gives."""

from __future__ import annotations

from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from mscodec._columns import Columns
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._reading.timebase import ClockName
from mscodec.analysis._tables.columns import DEVICE, TIME
from mscodec.analysis._tables.table import Column, Table
from mscodec.records import Record


def sample_table(
    name: str,
    meaning: str,
    cls: type[Record],
    columns: Sequence[Column],
    clock: ClockName = "tick",
    **forms: Any,
) -> Table:
    """The record's `timestamp` on `clock` becomes `time_ns`. `columns` name its other fields."""
    shared = [DEVICE, TIME] if cls.record_family == "device" else [TIME]
    build = partial(_samples, cls, clock)
    return Table(name, meaning, build, [*shared, *columns], "time_ns", reads=[cls], **forms)


def _samples(cls: type[Record], clock: ClockName, analysis: Analysis) -> Columns:
    reader = analysis.reader
    if cls.record_family != "device":
        read = reader.columns(cls)
        return Columns(**read, start=reader.host_time.ns(read["timestamp"]))
    parts = []
    for device in reader.devices or [-1]:  # with no device, there are still columns
        read = reader.columns(cls, None, device)
        devices = np.full(len(read["timestamp"]), device, np.int32)
        start = reader.time_of(device if device >= 0 else None, clock).shown_ns(read["timestamp"])
        parts.append(Columns(**read, device=devices, start=start))
    return Columns.concat(parts)
