# numpy columns as plain pointers. The caller keeps the array alive, and never resizes it.

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from libc.stdlib cimport realloc


cdef extern from *:
    # Call it beside a store: GCC drops a function that does nothing else.
    void prefetch "__builtin_prefetch"(const void* address) nogil

cdef enum:
    LINE = 64  # bytes in a line of the cache
    # On fewer rows, keep the GIL: getting it back from another thread costs more than the work.
    MANY_ROWS = 1 << 14


cdef inline void* items(object array, Py_ssize_t item_size, Py_ssize_t count) except NULL:
    """The start of a contiguous buffer that must hold exactly `count` items of this size."""
    cdef Py_buffer view
    PyObject_GetBuffer(array, &view, PyBUF_SIMPLE)
    cdef void* start = view.buf
    cdef Py_ssize_t size = view.len
    PyBuffer_Release(&view)
    if size != item_size * count:
        raise ValueError(f"expected {count} items of {item_size} bytes, not {size} bytes")
    return start if start else <void*><char*>""


cdef inline object aligned(object array):
    """The array, or a copy if it is not aligned, as a field of a single packed record may be."""
    return array if array.flags.aligned else array.copy()


cdef inline void* resized(void* memory, size_t size) except NULL nogil:
    memory = realloc(memory, size or 1)
    if not memory:
        with gil:
            raise MemoryError
    return memory
