"""The size and direction of each copy."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, intern_rows, nowhere, packed, put, rank_in_group, take, where
from mscodec.analysis._host.tracks import Tracks
from mscodec.analysis._reading.reader import Reader
from mscodec.records import CopyDirection, MemcpyInfo


def find_copies(reader: Reader, tracks: Tracks) -> tuple[Array, Array] | None:
    """By track, bytes and the code of the direction, or -1. None if no copy has a record."""
    if not reader.streams(MemcpyInfo):
        return None
    infos = reader.columns(MemcpyInfo)
    is_copy = reader.strings.among(tracks.host_type, "MEMCPY_ASYNC")
    rows = where(take(is_copy, tracks.code, False))
    thread = take(tracks.records.distinct["thread_id"], tracks.code[rows])
    calls, first = intern_rows(
        np.concatenate([infos["thread_id"], thread]),
        np.concatenate([infos["timestamp"], tracks.tick[rows]]),
    )
    info_call, call = np.split(calls, [len(infos["timestamp"])])
    info = take(put(len(first), info_call), call)
    # One call's tasks each copy the most that a task can, until nothing remains.
    part = rank_in_group(call, packed(tracks.batch[rows], tracks.task[rows])).astype(np.uint64)
    whole, most = take(infos["data_size"], info, 0), take(infos["max_size"], info, 0)
    most = np.where(most == 0, whole, np.minimum(most, whole))
    size, direction = np.full(len(tracks), -1, np.int64), nowhere(len(tracks))
    rows, known = rows[info >= 0], info >= 0
    size[rows] = np.minimum(most, whole - np.minimum(whole, part * most))[known].view(np.int64)
    direction[rows] = reader.strings.labels(_direction, infos["direction"][info[known]])
    return size, direction


def _direction(value: int) -> str:
    return CopyDirection.label_of(value) if value < len(CopyDirection) else "other"
