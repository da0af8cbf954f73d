"""Overlap Analysis: when a device computes, communicates, only communicates, or is free."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mscodec.analysis._internal import Analysis, overlap_of
from mscodec.export.timeline._model import Lane, Process, Slices, Text


def draw(analysis: Analysis, vendor: bool) -> Iterator[Slices]:
    for device, overlap in overlap_of(analysis).items():
        sets = {
            "Computing": overlap.computing,
            "Communication": overlap.communication,
            "Communication(Not Overlapped)": overlap.exposed,
            "Free": overlap.free,
        }
        for tid, (name, intervals) in enumerate(sets.items()):
            yield Slices(
                Process("Overlap Analysis", 31, device),
                [Lane(tid, name)],
                intervals.start,
                intervals.end,
                kind=np.zeros(len(intervals), np.int32),
                lane=np.zeros(1, np.int32),
                name=Text.of([name]),
            )
