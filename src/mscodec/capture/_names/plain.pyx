"""The lines of type_info_dic at once. Every capture has hundreds, however small it is."""

from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport uint64_t
from libc.string cimport memchr


cdef const char* number(const char* at, char ending, Py_ssize_t most, uint64_t* value) noexcept:
    """Reads up to `most` digits and their `ending`. Returns what follows, or NULL."""
    cdef Py_ssize_t count = 0
    value[0] = 0
    while count < most and c"0" <= at[count] <= c"9":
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
