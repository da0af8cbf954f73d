"""Moving values by int32 row numbers, where a negative number means no row."""

from libc.stdint cimport INT32_MAX, int32_t, int64_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy

from mscodec._columns.pointers cimport MANY_ROWS, aligned, items

import numpy as np

ctypedef fused Word:
    uint8_t
    uint16_t
    uint32_t
    uint64_t

cdef enum:
    CHUNK = 32  # short lists are copied in whole chunks, which is faster than calling memcpy


cdef void gather(
    const Word* values, size_t size, const int32_t* rows, Py_ssize_t count, Word fill, Word* out
) noexcept nogil:
    """With no branch, as rows that are missing at random would have it guessed wrong."""
    cdef Py_ssize_t i
    cdef size_t mask
    if not size:
        values = &fill
    for i in range(count):
        mask = -<size_t>(<size_t>rows[i] < size)
        out[i] = fill ^ ((values[<size_t>rows[i] & mask] ^ fill) & <Word>mask)


cdef void gather_any(
    Py_ssize_t width, const void* values, size_t size, const int32_t* rows, Py_ssize_t count,
    uint64_t fill, void* out
) noexcept nogil:
    if width == 8:
        gather(<uint64_t*>values, size, rows, count, fill, <uint64_t*>out)
    elif width == 4:
        gather(<uint32_t*>values, size, rows, count, <uint32_t>fill, <uint32_t*>out)
    elif width == 2:
        gather(<uint16_t*>values, size, rows, count, <uint16_t>fill, <uint16_t*>out)
    else:
        gather(<uint8_t*>values, size, rows, count, <uint8_t>fill, <uint8_t*>out)


def take(values, rows, fill=-1):
    """`values[rows]`, with `fill` where a row is negative. If unsigned, -1 is the maximum."""
    values = aligned(np.ascontiguousarray(values))
    rows = aligned(np.ascontiguousarray(rows, np.int32))
    cdef Py_ssize_t size = len(values), count = len(rows), width = values.itemsize
    result = np.empty(count, values.dtype)
    cdef uint64_t blank = 0
    if fill == -1 and values.dtype.kind in "iu":
        blank = <uint64_t>-1
    elif fill:
        filler = np.array([fill]).astype(values.dtype)
        memcpy(&blank, items(filler, min(width, 8), 1), min(width, 8))
    cdef void* data = items(values, width, size)
    cdef void* out = items(result, width, count)
    cdef const int32_t* at = <int32_t*>items(rows, 4, count)
    if width not in (1, 2, 4, 8):
        raise ValueError(f"cannot take values of {width} bytes")
    if count < MANY_ROWS:
        gather_any(width, data, size, at, count, blank, out)
    else:
        with nogil:
            gather_any(width, data, size, at, count, blank, out)
    return result


def put(Py_ssize_t size, rows, values=None, bint keep_first=False):
    """An array of `size` items with `result[rows[i]] = values[i]`, and -1 elsewhere.

    `values` are by default 0, 1, 2 and so on. Where a row repeats, its last value is kept.
    """
    cdef Py_ssize_t i, j, count = len(rows)
    result = np.full(size, -1, np.int32)
    cdef int32_t* out = <int32_t*>items(result, 4, size)
    cdef const int32_t* at = <int32_t*>items(rows, 4, count)
    cdef const int32_t* given = NULL if values is None else <int32_t*>items(values, 4, count)
    with nogil:
        for j in range(count):
            i = count - 1 - j if keep_first else j
            if <size_t>at[i] < <size_t>size:
                out[at[i]] = given[i] if given else <int32_t>i
    return result


def take_offsets(offsets, rows):
    """The offsets of the lists `rows`, laid end to end. A negative row is an empty list."""
    cdef Py_ssize_t i, lists = len(offsets) - 1, count = len(rows)
    result = np.empty(count + 1, np.int32)
    cdef const int32_t* bounds = <int32_t*>items(offsets, 4, lists + 1)
    cdef const int32_t* at = <int32_t*>items(rows, 4, count)
    cdef int32_t* out = <int32_t*>items(result, 4, count + 1)
    cdef int64_t total = 0
    with nogil:
        out[0] = 0
        for i in range(count):
            if <size_t>at[i] < <size_t>lists:
                total += bounds[at[i] + 1] - bounds[at[i]]
            out[i + 1] = <int32_t>total
    if total > INT32_MAX:
        raise OverflowError("more than 2**31 items in one column: select a window of time")
    return result


def take_items(offsets, values, rows):
    """The items of the lists `rows`, end to end. List `i` is `values[offsets[i]:offsets[i+1]]`."""
    cdef Py_ssize_t i, lists = len(offsets) - 1, count = len(rows), width = values.itemsize
    cdef Py_ssize_t done, size, total = 0
    cdef const int32_t* bounds = <int32_t*>items(offsets, 4, lists + 1)
    cdef const int32_t* at = <int32_t*>items(rows, 4, count)
    if bounds[0] < 0 or bounds[lists] > len(values) or (offsets[1:] < offsets[:lists]).any():
        raise ValueError("the offsets do not describe these values")
    with nogil:
        for i in range(count):
            if <size_t>at[i] < <size_t>lists:
                total += bounds[at[i] + 1] - bounds[at[i]]
    padded = np.concatenate([values, np.zeros(CHUNK, values.dtype)])
    result = np.empty(total + CHUNK, values.dtype)
    cdef const uint8_t* data = <uint8_t*>items(padded, width, len(padded))
    cdef uint8_t* out = <uint8_t*>items(result, width, total + CHUNK)
    cdef const uint8_t* start
    with nogil:
        for i in range(count):
            if <size_t>at[i] < <size_t>lists:
                start, size = data + bounds[at[i]] * width, bounds[at[i] + 1] - bounds[at[i]]
                size *= width
                memcpy(out, start, CHUNK)
                done = CHUNK
                while done < size:
                    memcpy(out + done, start + done, CHUNK)
                    done += CHUNK
                out += size
    return result[:total]


def accumulate(groups, values, count, total, low, high, first, squares):
    """Add int64 values to the running statistics of their groups.

    `squares` sums the squared distances from the group's `first` value, which keeps it precise.
    """
    cdef Py_ssize_t i, size = len(count), n = len(groups)
    cdef const int32_t* group = <int32_t*>items(groups, 4, n)
    cdef const int64_t* value = <int64_t*>items(values, 8, n)
    cdef int64_t* counts = <int64_t*>items(count, 8, size)
    cdef uint64_t* totals = <uint64_t*>items(total, 8, size)
    cdef int64_t* lows = <int64_t*>items(low, 8, size)
    cdef int64_t* highs = <int64_t*>items(high, 8, size)
    cdef int64_t* firsts = <int64_t*>items(first, 8, size)
    cdef double* sums = <double*>items(squares, 8, size)
    cdef double distance
    cdef int32_t g
    with nogil:
        for i in range(n):
            g = group[i]
            if <size_t>g >= <size_t>size:
                continue
            if not counts[g]:
                lows[g] = highs[g] = firsts[g] = value[i]
            counts[g] += 1
            totals[g] += <uint64_t>value[i]
            lows[g], highs[g] = min(lows[g], value[i]), max(highs[g], value[i])
            distance = <double>value[i] - <double>firsts[g]
            sums[g] += distance * distance
