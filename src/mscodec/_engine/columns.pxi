# Transposer: records to columns and back, a block at a time so that the block stays in cache.

cdef extern from *:
    """
    #include <sys/mman.h>
    /* One call in place of a fault for each page. It is only a hint, so failing does no harm. */
    static void will_write(uint8_t* start, size_t size) {
    #ifdef MADV_POPULATE_WRITE
        size_t before = (uintptr_t)start % 4096;
        if (size >= 1 << 20) madvise(start - before, before + size, MADV_POPULATE_WRITE);
    #endif
    }
    """
    void will_write(uint8_t* start, size_t size) nogil
    void prefetch "__builtin_prefetch"(const void* address) nogil

cdef enum:
    BLOCK_BYTES = 4096
    LINE = 64  # bytes in a line of the cache

cdef struct Column:
    uint8_t* data
    Py_ssize_t offset, size
    int shift, width


cdef inline void copy_sized(
    uint8_t* to, Py_ssize_t to_step, const uint8_t* source, Py_ssize_t source_step,
    Py_ssize_t size, Py_ssize_t count
) noexcept nogil:
    while count >= 4:
        memcpy(to, source, size)
        memcpy(to + to_step, source + source_step, size)
        memcpy(to + 2 * to_step, source + 2 * source_step, size)
        memcpy(to + 3 * to_step, source + 3 * source_step, size)
        to += 4 * to_step
        source += 4 * source_step
        count -= 4
    while count:
        memcpy(to, source, size)
        to += to_step
        source += source_step
        count -= 1


cdef inline void copy_strided(
    uint8_t* to, Py_ssize_t to_step, const uint8_t* source, Py_ssize_t source_step,
    Py_ssize_t size, Py_ssize_t count
) noexcept nogil:
    # A constant size turns each memcpy into one move.
    if size == 8:
        copy_sized(to, to_step, source, source_step, 8, count)
    elif size == 4:
        copy_sized(to, to_step, source, source_step, 4, count)
    elif size == 2:
        copy_sized(to, to_step, source, source_step, 2, count)
    elif size == 1:
        copy_sized(to, to_step, source, source_step, 1, count)
    else:
        copy_sized(to, to_step, source, source_step, size, count)


cdef inline bint keeps_rule(
    Rule rule, Py_ssize_t size, const uint8_t* at, Py_ssize_t stride, Py_ssize_t count
) noexcept nogil:
    cdef uint64_t furthest = 0
    for _ in range(count):
        furthest = max(furthest, load(at, size) - rule.low)
        at += stride
    return furthest <= rule.span


cdef inline bint block_is_sound(
    const Framing* framing, const uint8_t* block, Py_ssize_t count
) noexcept nogil:
    cdef Py_ssize_t i
    cdef Rule rule
    cdef bint sound = True
    for i in range(framing.rule_count):
        rule = framing.rules[i]
        if rule.size == 2:  # with the common sizes as constants, each load is one move
            sound &= keeps_rule(rule, 2, block + rule.offset, framing.size, count)
        elif rule.size == 8:
            sound &= keeps_rule(rule, 8, block + rule.offset, framing.size, count)
        else:
            sound &= keeps_rule(rule, rule.size, block + rule.offset, framing.size, count)
    return sound


@cython.final
cdef class Transposer:
    """Ties `rows` fixed-size records to columns, each given as (array, offset, shift, width).

    With a buffer, `gather` fills the columns from it. With None, `scatter` fills `output`
    from the columns, over copies of `template`. Threads may each take their own rows.
    Both return False if a record among those rows breaks a rule of the layout.
    """

    cdef Layout layout
    cdef Py_ssize_t rows, column_count, block_rows
    cdef Column* columns
    cdef list buffers
    cdef uint8_t* records
    cdef bytes blank_block
    cdef readonly bytes output
    # The bits that no field covers, as (offset, mask) words, and whether `gather` saw one set.
    cdef Py_ssize_t[::1] spare_offsets
    cdef uint64_t[::1] spare_masks
    cdef readonly bint saw_spare

    def __cinit__(
        self, Layout layout not None, Py_ssize_t rows, list columns not None, buffer,
        bytes template not None, Py_ssize_t[::1] spare_offsets not None,
        uint64_t[::1] spare_masks not None
    ):
        cdef HeldBytes held
        cdef Column column
        if not 0 <= rows <= PY_SSIZE_T_MAX // layout.size:
            raise UsageError(f"no buffer holds {rows} records")
        if len(spare_offsets) != len(spare_masks) or not all(
            [0 <= at <= layout.size - 8 for at in spare_offsets]
        ):
            raise UsageError("the spare words do not fit these records")
        self.layout, self.rows, self.buffers = layout, rows, []
        self.block_rows = max(1, BLOCK_BYTES // layout.size)
        self.spare_offsets, self.spare_masks = spare_offsets, spare_masks
        if buffer is None:
            self.output = new_bytes(rows * layout.size)
            self.blank_block = template * self.block_rows
            buffer = self.output
        held = hold_records(buffer)
        if held.size != rows * layout.size or len(template) != layout.size:
            raise UsageError("the buffer does not hold this many records")
        self.buffers.append(held)
        self.records = <uint8_t*>held.data
        self.columns = <Column*>PyMem_Calloc(len(columns) + 1, sizeof(Column))
        if not self.columns:
            raise MemoryError
        for array, offset, shift, width in columns:
            held = hold_bytes(array, False)
            size = held.size // max(rows, 1)
            column = Column(<uint8_t*>held.data, offset, size, shift, width)
            if size * rows != held.size or not 0 <= column.offset <= layout.size - column.size:
                raise UsageError("a column does not fit these records")
            self.buffers.append(held)
            self.columns[self.column_count] = column
            self.column_count += 1

    def __dealloc__(self):
        PyMem_Free(self.columns)

    def gather(self, Py_ssize_t first, Py_ssize_t last):
        cdef Py_ssize_t i, row, count, stride = self.layout.size
        cdef const uint8_t* block
        cdef uint8_t* out
        cdef Column column
        cdef uint64_t seen, spare = 0
        cdef bint sound = True
        cdef Py_ssize_t ahead, lines = BLOCK_BYTES // LINE // max(self.column_count, 1) + 1
        first, last = max(first, 0), min(last, self.rows)
        with nogil:
            for i in range(self.column_count if first < last else 0):
                column = self.columns[i]
                will_write(column.data + first * column.size, (last - first) * column.size)
            while sound and first < last:
                count, block = min(self.block_rows, last - first), self.records + first * stride
                ahead = (first + count) * stride
                sound = block_is_sound(&self.layout.framing, block, count)
                for i in range(self.column_count):
                    # The next block arrives bit by bit, while this one is copied.
                    for row in range(min(lines, (last * stride - ahead) // LINE)):
                        prefetch(self.records + ahead)
                        ahead += LINE
                    column = self.columns[i]
                    out = column.data + first * column.size
                    copy_strided(
                        out, column.size, block + column.offset, stride, column.size, count
                    )
                    if column.width and column.size == 2:  # as a constant, which vectorises
                        keep_bits(out, 2, column, count)
                    elif column.width:
                        keep_bits(out, column.size, column, count)
                for i in range(self.spare_offsets.shape[0]):
                    seen = 0
                    for row in range(count):
                        seen |= load(block + row * stride + self.spare_offsets[i], 8)
                    spare |= seen & self.spare_masks[i]
                first += count
        self.saw_spare |= spare != 0
        return sound

    def scatter(self, Py_ssize_t first, Py_ssize_t last):
        cdef Py_ssize_t i, count, stride = self.layout.size
        cdef const char* blank = self.blank_block
        cdef const uint8_t* values
        cdef uint8_t* block
        cdef Column column
        cdef bint sound = True
        first, last = max(first, 0), min(last, self.rows)
        with nogil:
            while first < last:
                count, block = min(self.block_rows, last - first), self.records + first * stride
                memcpy(block, blank, count * stride)
                for i in range(self.column_count):
                    column = self.columns[i]
                    values = column.data + first * column.size
                    if column.width:
                        insert_bits(block + column.offset, stride, values, column, count)
                    else:
                        copy_strided(
                            block + column.offset, stride, values, column.size, column.size, count
                        )
                sound &= block_is_sound(&self.layout.framing, block, count)
                first += count
        return sound


cdef inline void keep_bits(
    uint8_t* values, Py_ssize_t size, Column column, Py_ssize_t count
) noexcept nogil:
    cdef uint64_t mask = bit_mask(column.width)
    for _ in range(count):
        store(values, size, load(values, size) >> column.shift & mask)
        values += size


cdef inline void insert_bits(
    uint8_t* to, Py_ssize_t stride, const uint8_t* values, Column column, Py_ssize_t count
) noexcept nogil:
    cdef uint64_t others = ~(bit_mask(column.width) << column.shift)
    for _ in range(count):
        store(
            to, column.size,
            load(to, column.size) & others | load(values, column.size) << column.shift,
        )
        to += stride
        values += column.size
