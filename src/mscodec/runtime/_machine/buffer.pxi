# RecordBuffer: records of one kind, appended to blocks. A record never moves or changes afterwards.

cdef enum:
    FIRST_BLOCK = 4096
    OPEN_BLOCKS = 16


@cython.final
cdef class RecordBuffer:
    #: The stream that the records are for. A payload's `kind` is its (level, type).
    cdef readonly object family, kind, aging, device
    #: The full blocks. The spool replaces them by their places on disk.
    cdef readonly list blocks
    cdef Collector collector
    cdef object block
    cdef uint8_t* start
    cdef Py_ssize_t used, capacity
    # The bytes in full blocks, and all bytes when the collector last stopped.
    cdef Py_ssize_t full_size, size_at_stop
    cdef uint64_t key

    def __cinit__(self, Collector collector not None, family, kind, aging, device):
        self.collector, self.blocks = collector, []
        self.family, self.kind, self.aging, self.device = family, kind, aging, device

    cdef inline uint8_t* claim(self, Py_ssize_t size) except NULL:
        """Reserve room for a record. The caller must fill it before any Python code runs."""
        if self.used + size > self.capacity:
            self.grow(size)
        self.used += size
        return self.start + self.used - size

    cdef int grow(self, Py_ssize_t size) except -1:
        cdef Py_buffer view
        cdef Py_ssize_t capacity = min(4 * self.capacity, self.collector.largest_block)
        # Each buffer keeps its last block in memory, so with many buffers the blocks are smaller.
        while capacity * len(self.collector._buffers) > OPEN_BLOCKS * self.collector.largest_block:
            capacity //= 4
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
            self.full_size += self.used
            self.collector.bytes_held += self.capacity
        self.block, self.start, self.used, self.capacity = block, start, 0, capacity
        return 0

    cdef inline Py_ssize_t saved_size(self) noexcept:
        """The bytes to save. Records that came after a stop count only after the next start."""
        return self.full_size + self.used if self.collector._running else self.size_at_stop

    def snapshot(self, Py_ssize_t size):
        """The blocks of the first `size` bytes, each with the number of its bytes to read."""
        last, entries, result = [None, None], [], []
        last[0], last[1] = self.block, self.used
        entries.extend(self.blocks)
        for source, used in [*entries, last]:
            if size > 0 and used:
                result.append((source, min(used, size)))
                size -= <Py_ssize_t>used
        return result

    cdef list clear(self):
        """Forget all records, and return the blocks that were in memory."""
        entries, last, empty = self.blocks, [None, None], []
        last[0] = self.block
        self.blocks, self.block, self.used = empty, None, 0
        self.start, self.capacity, self.full_size, self.size_at_stop = NULL, 0, 0, 0
        return [entry[0] for entry in [*entries, last] if isinstance(entry[0], np.ndarray)]
