"""Spreads the slices of each lane over tracks, so that any two on a track nest or are apart."""

from libc.stdint cimport int32_t, int64_t
from libc.stdlib cimport free, qsort

from mscodec._columns.pointers cimport items, resized

import numpy as np

cdef enum:
    DEEPEST = 100  # viewers drop what is nested far deeper
    SEARCHED = 32  # later tracks are tried in rotation, so that no input takes quadratic time

cdef struct Slice:
    int64_t end
    int32_t row

cdef struct Stack:
    int depth
    int64_t ends[DEEPEST]

cdef struct Tracks:
    Stack stacks[SEARCHED]
    int stack_count
    # The further tracks hold no nested slices. These are the times from which they are free.
    int64_t* free_from
    Py_ssize_t count, capacity, turn


cdef int longer_first(const void* left, const void* right) noexcept nogil:
    cdef const Slice* a = <const Slice*>left
    cdef const Slice* b = <const Slice*>right
    if a.end != b.end:
        return -1 if a.end > b.end else 1
    return a.row - b.row


cdef int order_ties(int32_t* row, const int64_t* end, Py_ssize_t count) except -1 nogil:
    cdef Slice* tied = <Slice*>resized(NULL, count * sizeof(Slice))
    cdef Py_ssize_t i
    for i in range(count):
        tied[i] = Slice(end[row[i]], row[i])
    qsort(tied, count, sizeof(Slice), longer_first)
    for i in range(count):
        row[i] = tied[i].row
    free(tied)
    return 0


cdef inline Py_ssize_t place(Tracks* tracks, int64_t start, int64_t end) except -1 nogil:
    cdef Stack* stack
    cdef Py_ssize_t i
    for i in range(SEARCHED):
        stack = &tracks.stacks[i]
        if i == tracks.stack_count:
            stack.depth = 0
            tracks.stack_count += 1
        while stack.depth and stack.ends[stack.depth - 1] <= start:
            stack.depth -= 1
        if not stack.depth or (end <= stack.ends[stack.depth - 1] and stack.depth < DEEPEST):
            stack.ends[stack.depth] = end
            stack.depth += 1
            return i
    i = tracks.turn = (tracks.turn + 1) % max(tracks.count, 1)
    if not tracks.count or tracks.free_from[i] > start:
        i = tracks.count
        tracks.count += 1
        if i == tracks.capacity:
            tracks.capacity = 2 * tracks.count
            tracks.free_from = <int64_t*>resized(tracks.free_from, 8 * tracks.capacity)
    tracks.free_from[i] = end
    return SEARCHED + i


def nest(order, starts, offsets, ends):
    """The track of each row, and how many tracks each lane needs. Tracks count on across lanes.

    The first three arguments are what `sort_by` gives for all starts, grouped by lane. Where
    starts are equal, `order` is changed to have the longer slice first.
    """
    cdef Py_ssize_t lane, i, tied, stop, count = len(ends), lanes = len(offsets) - 1, first = 0
    result, needed = np.empty(count, np.int32), np.empty(lanes, np.int32)
    cdef int32_t* row = <int32_t*>items(order, 4, count)
    cdef const int64_t* start = <int64_t*>items(starts, 8, count)
    cdef const int32_t* offset = <int32_t*>items(offsets, 4, lanes + 1)
    cdef const int64_t* end = <int64_t*>items(ends, 8, count)
    cdef int32_t* track = <int32_t*>items(result, 4, count)
    cdef int32_t* need = <int32_t*>items(needed, 4, lanes)
    cdef Tracks tracks
    tracks.free_from, tracks.capacity = NULL, 0
    try:
        with nogil:
            for lane in range(lanes):
                tracks.stack_count = tracks.count = tracks.turn = 0
                tied, stop = offset[lane], offset[lane + 1]
                for i in range(offset[lane], stop):
                    if i == tied:
                        while tied < stop and start[tied] == start[i]:
                            tied += 1
                        if tied - i > 1:
                            order_ties(row + i, end, tied - i)
                    track[row[i]] = first + place(&tracks, start[i], end[row[i]])
                need[lane] = tracks.stack_count + tracks.count
                first += need[lane]
    finally:
        free(tracks.free_from)
    return result, needed
