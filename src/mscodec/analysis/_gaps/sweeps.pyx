"""Loops over intervals of time."""

from libc.stdint cimport int32_t, int64_t, uint64_t

from mscodec._columns.pointers cimport items

import numpy as np

cdef enum:
    DEEPEST = 256  # spans around one window, on average; only damaged times come near it


def merge(starts, ends):
    """Of intervals in order of start, the rows that begin and that end each part of their union."""
    cdef Py_ssize_t i, parts = 0, count = len(starts)
    firsts, lasts = np.empty(count, np.int32), np.empty(count, np.int32)
    cdef const int64_t* start = <int64_t*>items(starts, 8, count)
    cdef const int64_t* end = <int64_t*>items(ends, 8, count)
    cdef int32_t* first = <int32_t*>items(firsts, 4, count)
    cdef int32_t* last = <int32_t*>items(lasts, 4, count)
    with nogil:
        for i in range(count):
            if not parts or start[i] > end[last[parts - 1]]:
                first[parts] = last[parts] = i
                parts += 1
            elif end[i] > end[last[parts - 1]]:
                last[parts - 1] = i
    return firsts[:parts], lasts[:parts]


cdef inline Py_ssize_t first_above(
    const uint64_t* keys, Py_ssize_t low, Py_ssize_t high, Py_ssize_t near, uint64_t key
) noexcept nogil:
    """Spans come nearly in order of time, so it first looks around the last answer."""
    cdef Py_ssize_t middle
    if near - 2 >= low and keys[near - 2] <= key:
        low = near - 1
    if near + 2 < high and keys[near + 2] > key:
        high = near + 2
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] <= key:
            low = middle + 1
        else:
            high = middle
    return low


def cover(lows, highs, offsets, begins, ends, codes, groups, ranks):
    """Which span fills each window: the one that covers most of it.

    Of several that cover over half, it is the one of the lowest `ranks[code]`, then the shortest.
    Windows are grouped as by `sort_by`, and apart within a group. A span's group is `groups[code]`,
    or -1 for none. Returns by window the span and its overlap, and by code the sum of all overlaps.
    """
    cdef Py_ssize_t windows = len(lows), spans = len(begins)
    cdef Py_ssize_t code_count = len(groups), group_count = len(offsets) - 1
    if offsets[0] < 0 or offsets[group_count] > windows or (np.diff(offsets) < 0).any():
        raise ValueError("the offsets do not fit the windows")
    chosen, overlaps = np.full(windows, -1, np.int32), np.zeros(windows, np.uint64)
    totals, cursors = np.zeros(code_count, np.uint64), offsets.copy()
    cdef const uint64_t* low = <uint64_t*>items(lows, 8, windows)
    cdef const uint64_t* high = <uint64_t*>items(highs, 8, windows)
    cdef const int32_t* offset = <int32_t*>items(offsets, 4, group_count + 1)
    cdef const uint64_t* begin = <uint64_t*>items(begins, 8, spans)
    cdef const uint64_t* end = <uint64_t*>items(ends, 8, spans)
    cdef const int32_t* code = <int32_t*>items(codes, 4, spans)
    cdef const int32_t* group_of = <int32_t*>items(groups, 4, code_count)
    cdef const int32_t* rank = <int32_t*>items(ranks, 4, code_count)
    cdef int32_t* best = <int32_t*>items(chosen, 4, windows)
    cdef uint64_t* most = <uint64_t*>items(overlaps, 8, windows)
    cdef uint64_t* total = <uint64_t*>items(totals, 8, code_count)
    cdef int32_t* cursor = <int32_t*>items(cursors, 4, group_count + 1)
    cdef Py_ssize_t i, at, stop, spare = DEEPEST * (windows + spans)
    cdef int32_t group, rival
    cdef uint64_t overlap, half
    cdef bint is_better
    with nogil:
        for i in range(spans):
            group = group_of[code[i]] if 0 <= code[i] < code_count else -1
            if not 0 <= group < group_count or begin[i] == 0 or end[i] <= begin[i]:
                continue
            stop = offset[group + 1]
            at = cursor[group] = first_above(high, offset[group], stop, cursor[group], begin[i])
            while at < stop and low[at] < end[i]:
                if high[at] > max(low[at], begin[i]):
                    overlap = min(high[at], end[i]) - max(low[at], begin[i])
                    total[code[i]] += overlap
                    half = (high[at] - low[at]) >> 1
                    rival = best[at]
                    if overlap != most[at] and min(overlap, most[at]) <= half:
                        is_better = overlap > most[at]
                    elif rank[code[i]] != rank[code[rival]]:
                        is_better = rank[code[i]] < rank[code[rival]]
                    else:
                        is_better = end[i] - begin[i] < end[rival] - begin[rival]
                    if is_better:
                        best[at], most[at] = i, overlap
                at += 1
                spare -= 1
                if spare < 0:
                    break
    return chosen, overlaps, totals
