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
cdef class Source:
    """Holds a buffer's bytes in place for as long as it lives."""

    cdef Py_buffer view
    cdef const uint8_t* data
    cdef Py_ssize_t size

    def __dealloc__(self):
        PyBuffer_Release(&self.view)


cdef inline Source open_source(object buffer):
    """The bytes of records."""
    return open_buffer(buffer, True)


cdef Source open_buffer(object buffer, bint holds_records):
    cdef Source source = Source.__new__(Source)
    try:
        PyObject_GetBuffer(buffer, &source.view, PyBUF_SIMPLE)
    except TypeError:
        raise FieldTypeError(
            f"expected bytes or another buffer, not {type(buffer).__name__}"
        ) from None
    except (BufferError, ValueError):  # a strided view: its items, one after the other
        PyObject_GetBuffer(gathered(buffer), &source.view, PyBUF_SIMPLE)
    if not has_plain_bytes(buffer):
        check_items(buffer, holds_records)
    source.data = <const uint8_t*>source.view.buf
    source.size = source.view.len
    return source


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
    cdef Source source = open_source(buffer)
    return memoryview(FlatBytes(source))


@cython.final
@cython.internal
cdef class FlatBytes:
    cdef Source source

    def __cinit__(self, Source source not None):
        self.source = source

    def __getbuffer__(self, Py_buffer* view, int flags):
        cdef Source source = self.source
        PyBuffer_FillInfo(view, self, source.view.buf, source.size, source.view.readonly, flags)
