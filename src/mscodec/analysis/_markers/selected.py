"""The markers and the occurrences that are selected."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._markers.device import occurrences_of
from mscodec.analysis._markers.host import host_markers
from mscodec.analysis._windows import is_selected


class SelectedMarkers(NamedTuple):
    #: By row of `HostMarkers`: whether it is selected for its own time, or for an occurrence.
    markers: Array
    #: By row of `Occurrences`.
    occurrences: Array


@result
def selected_markers(analysis: Analysis) -> SelectedMarkers:
    markers, found = host_markers(analysis), occurrences_of(analysis)
    on_host = is_selected(analysis, None, markers.start, markers.end)
    on_device = is_selected(analysis, found.device, found.start, found.end)
    is_named = found.marker >= 0
    is_elsewhere = np.zeros(len(markers), bool)
    is_elsewhere[found.marker[is_named]] = True
    is_elsewhere[found.marker[is_named & np.isin(found.device, analysis.reader.devices)]] = False
    on_host &= ~is_elsewhere
    on_host[found.marker[is_named & on_device]] = True
    return SelectedMarkers(on_host, on_device)
