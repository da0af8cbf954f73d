"""Lines of the form `<seconds>:<nanoseconds> <number> <number> ...` to columns."""

from libc.stdint cimport int64_t, uint8_t, uint64_t
from libc.string cimport memchr

from mscodec._columns.pointers cimport items

import numpy as np

cdef uint64_t SECOND = 1000000000
cdef uint64_t LARGEST = 0xFFFFFFFFFFFFFFFF

cdef enum:
    MOST_COLUMNS = 32


cdef inline bint is_digit(uint8_t c) noexcept nogil:
    return <uint8_t>(c - c'0') < 10


cdef inline const uint8_t* after_blanks(const uint8_t* at) noexcept nogil:
    while at[0] == c' ' or at[0] == c'\t' or at[0] == c'\r':
        at += 1
    return at


cdef inline const uint8_t* read_integer(const uint8_t* at, uint64_t* out) noexcept nogil:
    """The place after its digits. NULL if there is none, or if it does not fit."""
    cdef const uint8_t* first = at
    cdef uint64_t value = 0, digit
    while is_digit(at[0]):
        digit = at[0] - c'0'
        if at - first >= 19 and value > (LARGEST - digit) // 10:
            return NULL
        value = value * 10 + digit
        at += 1
    out[0] = value
    return at if at > first else NULL


cdef inline const uint8_t* read_real(const uint8_t* at, double* out) noexcept nogil:
    cdef uint64_t whole
    cdef double fraction = 0, divisor = 1
    at = read_integer(at, &whole)
    if at and at[0] == c'.':
        at += 1
        while is_digit(at[0]):
            if divisor < 1e15:
                fraction, divisor = fraction * 10 + (at[0] - c'0'), divisor * 10
            at += 1
        out[0] = whole + fraction / divisor
    elif at:
        out[0] = whole
    return at


cdef inline const uint8_t* read_line(
    const uint8_t* at, uint64_t** columns, Py_ssize_t row, const char* kinds, Py_ssize_t least
) noexcept nogil:
    """The line's end, or NULL if it has another form. Every loop stops at the line feed."""
    cdef uint64_t seconds, nanoseconds
    cdef Py_ssize_t i = 0
    at = read_integer(at, &seconds)
    if not at or at[0] != c':':
        return NULL
    at = read_integer(at + 1, &nanoseconds)
    if not at or nanoseconds >= SECOND or seconds >= LARGEST // SECOND:
        return NULL
    columns[0][row] = seconds * SECOND + nanoseconds
    at = after_blanks(at)
    while at[0] != c'\n':
        if not kinds[i]:
            return NULL
        if kinds[i] == c'f':
            at = read_real(at, <double*>columns[i + 1] + row)
        else:
            at = read_integer(at, columns[i + 1] + row)
        if not at:
            return NULL
        at = after_blanks(at)
        i += 1
    if i < least:
        return NULL
    while kinds[i]:
        columns[i + 1][row] = 0
        i += 1
    return at


def parse(bytes text not None, bytes kinds not None, Py_ssize_t least):
    """The time in ns, a column for each of `kinds`, and where each line of another form starts.

    A kind is `u` for uint64 or `f` for float64. A line has at least `least` numbers; the others
    are 0. Blank lines, and whatever follows the last line feed, are passed over.
    """
    if not 0 <= least <= len(kinds) < MOST_COLUMNS or kinds.strip(b"uf"):
        raise ValueError(f"{kinds!r} are no kinds of column, or too many")
    cdef Py_ssize_t size = text.rfind(b"\n") + 1, rows = 0, odd_count = 0
    # A sample takes at least 4 bytes and 2 for each number; another line takes at least 2.
    cdef Py_ssize_t room = size // (4 + 2 * least) + 1
    arrays = [np.empty(room, f"{kind}8") for kind in "u" + kinds.decode()]
    odd = np.empty(size // 2, np.int64)
    cdef uint64_t* columns[MOST_COLUMNS]
    for i, array in enumerate(arrays):
        columns[i] = <uint64_t*>items(array, 8, room)
    cdef int64_t* odd_starts = <int64_t*>items(odd, 8, size // 2)
    cdef const char* kind_of = kinds
    cdef const uint8_t* start = text
    cdef const uint8_t* line = start
    cdef const uint8_t* end
    with nogil:
        while line < start + size:
            end = after_blanks(line)
            if end[0] != c'\n':
                end = read_line(end, columns, rows, kind_of, least)
                if end:
                    rows += 1
                else:
                    odd_starts[odd_count] = line - start
                    odd_count += 1
                    end = <const uint8_t*>memchr(line, c'\n', start + size - line)
            line = end + 1
    return [array[:rows] for array in arrays], odd[:odd_count]
