"""Calls that the vendor's tools know by name."""

from __future__ import annotations

from mscodec._columns import Array
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._host.spans import spans_of


def is_event_call(analysis: Analysis) -> Array:
    """By the code of a span: whether it records an event or waits for one."""
    names = spans_of(analysis).type_names
    return analysis.reader.strings.among(names, "aclrtRecordEvent", "aclrtStreamWaitEvent")
