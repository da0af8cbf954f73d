"""Each device over time: OVERLAP_ANALYSIS and AICORE_FREQ."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array
from mscodec.analysis._internal import Analysis, overlap_of
from mscodec.export._database.writing import Database, Values
from mscodec.export.timeline._layers import frequency
from mscodec.records import PowerHistory


def add_overlap(database: Database, analysis: Analysis) -> None:
    for device, overlap in overlap_of(analysis).items():
        if not analysis.reader.times[device].has_rate:
            continue
        for kind, intervals in enumerate(overlap):
            columns: dict[str, Values] = {
                "id INTEGER PRIMARY KEY": None,  # SQLite counts them
                "deviceId": device,
                "startNs NUMERIC": intervals.start,
                "endNs NUMERIC": intervals.end,
                "type": kind,
            }
            database.add("OVERLAP_ANALYSIS", columns)


def add_frequency(database: Database, analysis: Analysis) -> None:
    """The points of the timeline. Those of chips with several dies are a declared form."""
    for counter in frequency.draw(analysis, vendor=True):
        times, repeats = _as_the_vendor_has(analysis, counter.process.device, counter.start)
        columns: dict[str, Values] = {
            "deviceId": counter.process.device,
            "timestampNs NUMERIC": times.repeat(repeats),
            "freq INTEGER": counter.values.repeat(repeats),
            "dieId NUMERIC": -1,
        }
        database.add("AICORE_FREQ", columns)


def _as_the_vendor_has(analysis: Analysis, device: int | None, times: Array) -> tuple[Array, Array]:
    """Each point's time, and how often it is there. Those between the ends are the history."""
    times, repeats, reader = times.copy(), np.ones(len(times), np.intp), analysis.reader
    history, time = times[1:-1], reader.time_of(device)
    # The device's start tick goes through seconds in a double, which can make it one less.
    if int(time.clock.anchor_tick / 1e9 * 1e9) < time.clock.anchor_tick:
        history[history == time.clock.anchor_ns] -= time.clock.duration_ns(1)
    if any(stream.tag == "lpmFreqConv" for stream in reader.streams(PowerHistory, device)):
        repeats[1:-1] = 2
    return times, repeats
