"""The walk along a plane of a communication op."""

from libc.stdint cimport int32_t, uint8_t

from mscodec._columns.pointers cimport items

import numpy as np


def walk(offsets, reach, is_payload, may_start, sizes):
    """For each row, the row with which it ends, and its bytes. Rows are grouped as by `sort_by`.

    Payloads in a row are one transfer. The first stands for all, and ends with the row that is
    its group's `reach` behind the one after them. The others up to there get -1, as do payloads
    with no such row, and rows that may not start anything.
    """
    cdef Py_ssize_t group, row, after, end, groups = len(reach), count = len(sizes)
    lasts, totals = np.full(count, -1, np.int32), sizes.copy()
    cdef const int32_t* bounds = <int32_t*>items(offsets, 4, groups + 1)
    cdef const uint8_t* behind = <uint8_t*>items(reach, 1, groups)
    cdef const uint8_t* payload = <uint8_t*>items(is_payload, 1, count)
    cdef const uint8_t* starts = <uint8_t*>items(may_start, 1, count)
    cdef int32_t* last = <int32_t*>items(lasts, 4, count)
    cdef double* total = <double*>items(totals, 8, count)
    with nogil:
        for group in range(groups):
            row, end = max(bounds[group], 0), min(bounds[group + 1], count)
            while row < end:
                after = row + 1
                if starts[row] and not payload[row]:
                    last[row] = row
                elif starts[row]:
                    while after < end and payload[after]:
                        total[row] += total[after]
                        after += 1
                    if after + behind[group] < end:
                        last[row] = after + behind[group]
                        after = last[row] + 1
                row = after
    return lasts, totals
