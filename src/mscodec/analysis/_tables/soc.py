"""The tables `accelerator_levels`, `on_chip_levels`, `qos` and `core_frequency`."""

from __future__ import annotations

from itertools import chain
from typing import Any

import numpy as np

from mscodec._columns import NULL, Columns, Names, Numbers, group_starts, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._samples.blocks import in_stretches
from mscodec.analysis._samples.series import spread
from mscodec.analysis._samples.source import Source
from mscodec.analysis._tables.samples import sample_table
from mscodec.analysis._tables.table import Column, CounterForm, Form, Table
from mscodec.analysis._windows import windows_of
from mscodec.records import AcceleratorSample, FrequencySample, OnChipSample, QosSample

#: With the vendor's name, and the meaning.
_ACCELERATOR_LEVELS = {
    "read_bandwidth_level": ("read_bandwidth", "How fast it reads"),
    "reads_outstanding_level": ("read_ost", "How many of its reads wait"),
    "write_bandwidth_level": ("write_bandwidth", "How fast it writes"),
    "writes_outstanding_level": ("write_ost", "How many of its writes wait"),
}
_ON_CHIP_LEVELS = {"l2_buffer_level": "L2 Buffer Bw Level", "mata_level": "Mata Bw Level"}
#: The vendor draws no more.
_SHOWN_DIES = 2
_QOS_PLACES = len(QosSample().values)


def _highest_levels(analysis: Analysis) -> Columns:
    """Of all accelerators, at each time."""
    rows = _ACCELERATORS.rows(analysis)
    rows = rows.take(np.lexsort((rows.start, rows.device)))
    first = where(group_starts(rows.device, rows.start))
    levels = {name: np.maximum.reduceat(getattr(rows, name), first) for name in _ACCELERATOR_LEVELS}
    return Columns(device=rows.device[first], start=rows.start[first], **levels)


_ACCELERATORS: Table = sample_table(
    "accelerator_levels",
    "One row for each sample of how hard an accelerator uses memory. Levels have no unit.",
    AcceleratorSample,
    [
        Column("accelerator", "Which one"),
        *(Column(name, meaning) for name, (_, meaning) in _ACCELERATOR_LEVELS.items()),
    ],
    limits=dict.fromkeys(_ACCELERATOR_LEVELS, 2**63 - 1),
    fields=("accelerator", *_ACCELERATOR_LEVELS),
    counters=[
        CounterForm("levels", "Acc PMU", 19, name, "value", column, _highest_levels)
        for column, (name, _) in _ACCELERATOR_LEVELS.items()
    ],
)

sample_table(
    "on_chip_levels",
    "One row for each sample of two bandwidths inside the chip. Levels have no unit.",
    OnChipSample,
    [Column(column, f"The vendor's `{name}`") for column, name in _ON_CHIP_LEVELS.items()],
    fields=tuple(_ON_CHIP_LEVELS),
    counters=[
        CounterForm("levels", "Stars Soc Info", 25, name, name, column)
        for column, name in _ON_CHIP_LEVELS.items()
    ],
)


def _qos_events(reader: Reader) -> dict[int, list[str]]:
    """By device. Without their names, all values are kept, under their places."""
    events = {}
    for device in reader.devices:
        if reader.streams(QosSample, device):
            stated = reader.capture.devices[device].sample.get("qosEvents")
            is_named = isinstance(stated, str) and stated
            names = (
                str(stated).split(",", _QOS_PLACES) if is_named else map(str, range(_QOS_PLACES))
            )
            events[device] = [name.strip() for name in names][:_QOS_PLACES]
    return events


def _qos_names(reader: Reader) -> list[str]:
    return list(dict.fromkeys(chain(*_qos_events(reader).values())))


def _qos(rows: Any, source: Source) -> Columns:
    """An `event` is a place in `_qos_names`, which spares the table a search for its names."""
    own = _qos_events(source.reader).get(source.device, [])
    events = np.array(list(map(_qos_names(source.reader).index, own)), np.int32)
    shape = len(rows), len(events)
    start, event = np.empty(shape, np.int64), np.empty(shape, np.int32)
    in_stretches(lambda i, j: spread(rows.start[i:j], events, start[i:j], event[i:j]), len(rows))
    value = rows.values[:, : len(events)]
    return Columns(start=start.reshape(-1), event=event.reshape(-1), value=value.reshape(-1))


def _qos_event(analysis: Analysis, rows: Any) -> Names:
    return Names(analysis.reader.strings.codes(_qos_names(analysis.reader)), rows.event)


sample_table(
    "qos",
    "One row for each value of a sample of the chip's quality of service.",
    QosSample,
    [
        Column("event", "Its entry in `qosEvents` of sample.json, or its place", _qos_event),
        Column("value", "As the chip gives it"),
    ],
    derive=_qos,
    counters=[
        CounterForm("qos", "QoS", 29, "QoS {event}", "value", "value", by={"event": "event"})
    ],
)


def _shown_mhz(analysis: Analysis, rows: Any) -> Numbers:
    return Numbers(rows.mhz, (rows.mhz != 0) & (rows.die < _SHOWN_DIES))


def _frequencies_in_force(analysis: Analysis) -> Columns:
    """The selected samples, and at the start of each window the one that holds from before."""
    parts, every = [_FREQUENCY.rows(analysis)], _FREQUENCY.build(analysis)
    for device, windows in windows_of(analysis).items() if analysis.selection.cuts_time else ():
        begins = np.array([begin for begin, _ in windows], np.int64)
        for die in range(_SHOWN_DIES):
            own = every.take((every.device == device) & (every.die == die) & (every.start != NULL))
            own = own.take(np.argsort(own.start, kind="stable"))
            after = own.start.searchsorted(begins)
            is_held = (after > 0) & ~np.isin(begins, own.start)
            parts.append(held := own.take(after[is_held] - 1))
            held.start = begins[is_held]
    return Columns.concat(parts)


def _frequencies_shown(analysis: Analysis) -> Any:
    rows: Any = _frequencies_in_force(analysis)
    return rows.take((rows.mhz != 0) & (rows.die < _SHOWN_DIES) & (rows.start != NULL))


_FREQUENCY: Table = sample_table(
    "core_frequency",
    "One row for each sample of the frequency of a die's cores, on the 950.",
    FrequencySample,
    [
        Column("die", "Which die. Timelines show 0 and 1"),
        Column("mhz", "The frequency", lambda a, rows: Numbers(rows.mhz, rows.mhz != 0)),
    ],
    database=[
        Form(
            "AICORE_FREQ",
            {
                "deviceId": "device",
                "timestampNs NUMERIC": "time_ns",
                "freq": "mhz",
                "dieId NUMERIC": "die",
            },
            _frequencies_shown,
        )
    ],
    counters=[
        CounterForm(
            "frequency",
            "AI Core Freq",
            15,
            "AI Core Freq Die {die}",
            "MHz",
            _shown_mhz,
            _frequencies_in_force,
            by={"die": "die"},
        )
    ],
)
