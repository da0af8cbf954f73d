"""Logical streams: a model's stream that is too long for one queue runs on several."""

from __future__ import annotations

from mscodec.analysis._reading.reader import Reader
from mscodec.records import LogicStreamInfo


def logical_streams(reader: Reader) -> dict[int, int]:
    """The logical stream of each physical one that has one. Of several records, the last counts."""
    return {
        physical: record.logic_stream_id
        for record in reader.capture.records(LogicStreamInfo)
        for physical in record.physic_stream_ids
    }
