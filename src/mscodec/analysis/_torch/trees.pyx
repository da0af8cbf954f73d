"""Loops over trees. `parents` has each row's parent, which is an earlier row, or -1."""

from libc.stdint cimport int32_t, uint8_t, uint64_t

from mscodec._columns.pointers cimport items

import numpy as np


def sum_up(parents, values):
    """For each row, its int64 value plus those of all rows below it."""
    cdef Py_ssize_t i, count = len(parents)
    totals = values.copy()
    cdef const int32_t* parent = <int32_t*>items(parents, 4, count)
    cdef uint64_t* total = <uint64_t*>items(totals, 8, count)
    with nogil:
        for i in range(count - 1, 0, -1):
            if 0 <= parent[i] < i:
                total[parent[i]] += total[i]
    return totals


def nearest(parents, is_wanted):
    """For each row, itself if it is wanted, else the nearest wanted row above it, or -1."""
    cdef Py_ssize_t i, count = len(parents)
    result = np.empty(count, np.int32)
    cdef const int32_t* parent = <int32_t*>items(parents, 4, count)
    cdef const uint8_t* wanted = <uint8_t*>items(is_wanted, 1, count)
    cdef int32_t* found = <int32_t*>items(result, 4, count)
    with nogil:
        for i in range(count):
            found[i] = i if wanted[i] else found[parent[i]] if 0 <= parent[i] < i else -1
    return result


def pair_frames(is_call, offsets):
    """From calls and returns, grouped by thread as by `sort_by`: the end and parent of each call.

    A call that never returns ends at the last row of its thread.
    """
    cdef Py_ssize_t thread, i, count = len(is_call), threads = len(offsets) - 1
    ends, parents = np.full(count, -1, np.int32), np.full(count, -1, np.int32)
    cdef const uint8_t* calls = <uint8_t*>items(is_call, 1, count)
    cdef const int32_t* offset = <int32_t*>items(offsets, 4, threads + 1)
    cdef int32_t* end = <int32_t*>items(ends, 4, count)
    cdef int32_t* parent = <int32_t*>items(parents, 4, count)
    cdef int32_t innermost
    with nogil:
        for thread in range(threads):
            innermost = -1
            for i in range(offset[thread], min(offset[thread + 1], count)):
                if calls[i]:
                    parent[i], end[i], innermost = innermost, offset[thread + 1] - 1, i
                elif innermost >= 0:
                    end[innermost], innermost = i, parent[innermost]
    return ends, parents
