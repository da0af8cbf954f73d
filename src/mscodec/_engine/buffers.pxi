# Bytes in and out: any buffer as a pointer and a size, and large outputs.

cdef extern from *:
    """
    #ifdef __linux__
    #include <sys/mman.h>
    #endif
    /* Filling fresh memory is mostly page faults; huge pages remove them, as in numpy. */
    static void prefer_huge_pages(char *start, Py_ssize_t size) {
    #ifdef MADV_HUGEPAGE
        Py_ssize_t skip = 4096 - (uintptr_t)start % 4096;
        if (size >= 1 << 22) madvise(start + skip, size - skip, MADV_HUGEPAGE);
    #endif
    }
    """
    void prefer_huge_pages(char* start, Py_ssize_t size)


@cython.final
@cython.internal
@cython.no_gc
@cython.freelist(4)
cdef class HeldBytes:
    """Holds a buffer's bytes in place for as long as it lives."""

    cdef Py_buffer view
    cdef const uint8_t* data
    cdef Py_ssize_t size

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cdef inline HeldBytes hold_records(object buffer):
    """The bytes of records."""
    return hold_bytes(buffer, True)


cdef HeldBytes hold_bytes(object buffer, bint holds_records):
    cdef HeldBytes held = HeldBytes.__new__(HeldBytes)
    try:
        PyObject_GetBuffer(buffer, &held.view, PyBUF_SIMPLE)
    except TypeError:
        raise FieldTypeError(
            f"expected bytes or another buffer, not {type(buffer).__name__}"
        ) from None
    except (BufferError, ValueError):  # a strided view: its items, one after the other
        PyObject_GetBuffer(gathered(buffer), &held.view, PyBUF_SIMPLE)
    if not has_plain_bytes(buffer):
        check_items(buffer, holds_records)
    held.data = <const uint8_t*>held.view.buf
    held.size = held.view.len
    return held


cdef bytes gathered(object buffer):
    try:
        return memoryview(buffer).tobytes()
    except (BufferError, ValueError) as error:  # such as a closed mmap
        raise UsageError(f"this {type(buffer).__name__} cannot be read: {error}") from None


cdef bytes new_bytes(Py_ssize_t size):
    cdef bytes result = PyBytes_FromStringAndSize(NULL, size)
    prefer_huge_pages(PyBytes_AS_STRING(result), size)
    return result


def flat_bytes(buffer):
    """A one-dimensional memoryview of a buffer's bytes, copied only if they are scattered."""
    cdef HeldBytes held = hold_records(buffer)
    return memoryview(FlatBytes(held))


@cython.final
@cython.internal
cdef class FlatBytes:
    cdef HeldBytes held

    def __cinit__(self, HeldBytes held not None):
        self.held = held

    def __getbuffer__(self, Py_buffer* view, int flags):
        cdef HeldBytes held = self.held
        PyBuffer_FillInfo(view, self, held.view.buf, held.size, held.view.readonly, flags)
