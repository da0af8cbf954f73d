"""Reading records as one code each, plus the few fields that differ in every record."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memcpy

from mscodec._bytes cimport load, load32, load64, store, store64
from mscodec._columns.pointers cimport LINE, items, prefetch
from mscodec._columns.hashing cimport (
    Codes,
    add_word,
    add_code,
    finish,
    free_codes,
    grow_codes,
    probe,
)

import numpy as np

cdef enum:
    MOST_COLUMNS = 4
    BATCH = 64  # so many records stay in the L1 cache between hashing and comparing
    AHEAD = 8  # a row is prefetched so many records before it is needed

cdef struct FieldCopy:
    uint8_t* values
    Py_ssize_t offset, width

cdef struct Masks:
    const uint64_t* words
    uint32_t last
    Py_ssize_t count_offset


@cython.final
cdef class RecordInterner:
    """Gives equal codes to records that agree under a mask, and keeps one masked copy of each.

    Of several `masks`, the u32 at a record's `count_offset` picks one, or if too high the last.
    """

    cdef Codes table
    cdef Masks masks
    cdef object mask_memory
    cdef Py_ssize_t size  # of a record. A row of the table ends with its last word under a mask.

    def __cinit__(self, list masks not None, Py_ssize_t count_offset=0):
        size = len(masks[0]) if masks else 0
        if size % 8 or not 0 <= count_offset <= size - 4:
            raise ValueError("a record to intern is whole words, and holds its count")
        used = size if size <= 64 else max(len(mask.rstrip(b"\0")) + 7 & -8 for mask in masks)
        self.mask_memory = np.frombuffer(b"".join([m[:used] for m in masks]), np.uint64).copy()
        self.masks = Masks(
            <uint64_t*>items(self.mask_memory, used, len(masks)), len(masks) - 1, count_offset
        )
        self.size, self.table.row_size = size, used
        grow_codes(&self.table)

    def __dealloc__(self):
        free_codes(&self.table)

    def feed(self, block, bint flag, codes, list columns):
        """Fill `codes`, and each (column, offset) of `columns`, from the records in `block`.

        Records that were fed with different flags never share a code.
        """
        cdef Py_ssize_t i, at = 0, count = len(codes), size = self.size
        cdef Py_ssize_t words = self.table.row_size // 8
        cdef const uint8_t* data = <uint8_t*>items(block, size, count)
        cdef int32_t* out = <int32_t*>items(codes, 4, count)
        cdef FieldCopy plain[MOST_COLUMNS]
        cdef Py_ssize_t batch, plain_count = len(columns)
        if plain_count > MOST_COLUMNS:
            raise ValueError("too many columns")
        for i, (column, offset) in enumerate(columns):
            width = column.itemsize
            plain[i] = FieldCopy(<uint8_t*>items(column, width, count), offset, width)
        with nogil:
            while at < count:
                batch = min(BATCH, count - at)
                # With the usual sizes as constants, the compiler can unroll the loops.
                if size == 40:
                    code_batch(&self.table, self.masks, data, batch, 40, 5, flag, out + at)
                elif size == 64:
                    code_batch(&self.table, self.masks, data, batch, 64, 8, flag, out + at)
                else:
                    code_batch(&self.table, self.masks, data, batch, size, words, flag, out + at)
                for i in range(plain_count):
                    copy_field(plain[i], at, data, batch, size)
                data, at = data + batch * size, at + batch

    def distinct(self):
        """The masked records by code, as bytes, and the flag of each."""
        cdef Py_ssize_t i, count = self.table.count
        flags = np.empty(count, bool)
        cdef uint8_t* flag = <uint8_t*>items(flags, 1, count)
        for i in range(<Py_ssize_t>self.table.mask + 1):
            if self.table.slots[i].code >= 0:
                flag[self.table.slots[i].code] = self.table.slots[i].hash >> 31
        records = np.zeros(count * self.size, np.uint8)
        cdef uint8_t* out = <uint8_t*>items(records, self.size, count)
        cdef size_t used = self.table.row_size
        for i in range(count):
            memcpy(out + i * self.size, <uint8_t*>self.table.rows + i * used, used)
        return records.data, flags


cdef inline void copy_field(
    FieldCopy column, Py_ssize_t first, const uint8_t* data, Py_ssize_t count, Py_ssize_t size
) noexcept nogil:
    cdef uint8_t* out = column.values + first * column.width
    cdef Py_ssize_t i
    data += column.offset
    if column.width == 8:
        for i in range(count):
            store64(out + 8 * i, load64(data + i * size))
    else:
        for i in range(count):
            store(out + column.width * i, column.width, load(data + i * size, column.width))


cdef inline int code_batch(
    Codes* table, Masks masks, const uint8_t* data, Py_ssize_t count, Py_ssize_t size,
    Py_ssize_t words, uint32_t flag, int32_t* out
) except -1 nogil:
    """Hashing all first lets the processor fetch the rows before they are compared."""
    cdef const uint64_t* mask[BATCH]
    cdef uint32_t hashes[BATCH]
    cdef const uint8_t* record
    cdef Py_ssize_t i, j, guess
    for i in range(count):
        record = data + size * i
        mask[i] = masks.words + words * min(load32(record + masks.count_offset), masks.last)
        hashes[i] = hash_of(record, mask[i], words) >> 1 | flag << 31
        prefetch(&table.slots[hashes[i] & table.mask])
    for i in range(-AHEAD, count):
        if i + AHEAD < count:
            guess = max(table.slots[hashes[i + AHEAD] & table.mask].code, 0)
            for j in range((8 * words + LINE - 1) // LINE):
                prefetch(table.rows + guess * words + j * (LINE // 8))
        if i >= 0:
            out[i] = code_of(table, data + size * i, mask[i], words, hashes[i])
    return 0


cdef inline uint32_t hash_of(
    const uint8_t* record, const uint64_t* mask, Py_ssize_t words
) noexcept nogil:
    cdef uint64_t state = 0
    cdef Py_ssize_t j
    for j in range(words):
        state = add_word(state, load64(record + 8 * j) & mask[j])
    return finish(state)


cdef inline int32_t code_of(
    Codes* table, const uint8_t* record, const uint64_t* mask, Py_ssize_t words, uint32_t hash
) except -1 nogil:
    cdef uint32_t at = probe(table, hash, hash)
    cdef uint64_t differs
    cdef uint64_t* row
    cdef Py_ssize_t j
    while table.slots[at].code >= 0:
        row, differs = table.rows + table.slots[at].code * words, 0
        for j in range(words):
            differs |= load64(record + 8 * j) & mask[j] ^ row[j]
        if not differs:
            return table.slots[at].code
        at = probe(table, at + 1, hash)
    row = table.rows + table.count * words
    for j in range(words):
        row[j] = load64(record + 8 * j) & mask[j]
    return add_code(table, at, hash)
