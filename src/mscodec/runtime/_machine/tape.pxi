# Tape: records of one kind, appended to blocks that never move or change afterwards.

cdef enum:
    FIRST_BLOCK = 4096


@cython.final
cdef class Tape:
    #: The stream that the records are for. A payload's `kind` is its (level, type).
    cdef readonly object family, kind, aging, device
    #: The full blocks. The spool replaces them by their places on disk.
    cdef readonly list blocks
    cdef Collector collector
    cdef object block
    cdef uint8_t* start
    cdef Py_ssize_t used, capacity
    cdef uint64_t key

    def __cinit__(self, Collector collector not None, family, kind, aging, device):
        self.collector, self.blocks = collector, []
        self.family, self.kind, self.aging, self.device = family, kind, aging, device

    cdef inline uint8_t* claim(self, Py_ssize_t size) except NULL:
        """Room for a record, to be filled before any Python code runs."""
        if self.used + size > self.capacity:
            self.grow(size)
        self.used += size
        return self.start + self.used - size

    cdef inline uint8_t* claim_zeroed(self, Py_ssize_t size) except NULL:
        return <uint8_t*>memset(self.claim(size), 0, size)

    cdef int grow(self, Py_ssize_t size) except -1:
        cdef Py_buffer view
        cdef Py_ssize_t capacity = min(4 * self.capacity, self.collector.largest_block)
        capacity = max(capacity, FIRST_BLOCK)
        while capacity < size:  # few sizes, so that spare blocks fit
            capacity *= 4
        block = self.collector.new_block(capacity)
        PyObject_GetBuffer(block, &view, PyBUF_WRITABLE)
        cdef uint8_t* start = <uint8_t*>view.buf
        PyBuffer_Release(&view)
        entry = [None, None]
        if self.used:
            entry[0], entry[1] = self.block, self.used
            self.blocks.append(entry)
            self.collector.held += self.capacity
        self.block, self.start, self.used, self.capacity = block, start, 0, capacity
        return 0

    def snapshot(self):
        """Each block so far, with the number of its bytes that are records."""
        last, result = [None, None], []
        last[0], last[1] = self.block, self.used
        result.extend(self.blocks)
        return [*result, last] if last[1] else result

    cdef list clear(self):
        """Gives the blocks that were in memory."""
        entries, last, empty = self.blocks, [None, None], []
        last[0] = self.block
        self.blocks, self.block, self.used = empty, None, 0
        self.start, self.capacity = NULL, 0
        return [entry[0] for entry in [*entries, last] if isinstance(entry[0], np.ndarray)]
