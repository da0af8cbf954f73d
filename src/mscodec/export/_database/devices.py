"""Each device over time: OVERLAP_ANALYSIS and AICORE_FREQ."""

from __future__ import annotations

import numpy as np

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
        device, repeats = counter.process.device, np.ones(len(counter.start), np.intp)
        if any(s.tag == "lpmFreqConv" for s in analysis.reader.streams(PowerHistory, device)):
            repeats[1:-1] = 2  # the vendor's table has the history of these older files twice
        columns: dict[str, Values] = {
            "deviceId": device,
            "timestampNs NUMERIC": counter.start.repeat(repeats),
            "freq INTEGER": counter.values.repeat(repeats),
            "dieId NUMERIC": -1,
        }
        database.add("AICORE_FREQ", columns)
