"""A dictionary's lines at once. Every capture has hundreds, and some have a million."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport UINT64_MAX, int64_t, uint64_t
from libc.string cimport memchr

from mscodec._columns.pointers cimport items

import numpy as np


cdef const char* number(const char* at, char ending, Py_ssize_t most, uint64_t* value) noexcept:
    """Reads up to `most` digits and their `ending`. Returns what follows, or NULL."""
    cdef Py_ssize_t count = 0
    value[0] = 0
    while count < most and c"0" <= at[count] <= c"9":
        if count == 19 and value[0] > (UINT64_MAX - (at[count] - c"0")) // 10:
            return NULL
        value[0] = value[0] * 10 + (at[count] - c"0")
        count += 1
    return at + count + 1 if count and at[count] == ending else NULL


def plain_type_names(bytes data not None):
    """The names by (level, type). None unless every line is `<level>_<type>:<name>` and ended."""
    cdef const char* at = data
    cdef const char* stop = at + len(data)
    cdef const char* end
    cdef uint64_t level, kind
    cdef dict names = {}
    while at < stop:
        end = <const char*>memchr(at, c"\n", stop - at)  # which also ends each number
        at = number(at, c"_", 5, &level) if end else NULL
        at = number(at, c":", 10, &kind) if at else NULL
        if not at or level >> 16 or kind >> 32:
            return None
        names[level, kind] = PyUnicode_DecodeUTF8(at, end - at, "surrogateescape")
        at = end + 1
    return names


def plain_names(bytes data not None):
    """The hashes, and the start and end of each name. None unless every line is `<hash>:<name>`."""
    cdef Py_ssize_t i, count = data.count(b"\n")
    hashes, bounds = np.empty(count, np.uint64), np.empty((count, 2), np.int64)
    cdef uint64_t* key = <uint64_t*>items(hashes, 8, count)
    cdef int64_t* bound = <int64_t*>items(bounds, 16, count)
    cdef const char* start = data
    cdef const char* stop = start + len(data)
    cdef const char* at = start
    for i in range(count):
        at = number(at, c":", 20, key + i)
        if not at:
            return None
        bound[2 * i] = at - start
        at = <const char*>memchr(at, c"\n", stop - at) + 1
        bound[2 * i + 1] = at - 1 - start
    return (hashes, bounds) if at == stop else None
