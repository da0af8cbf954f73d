"""Numbering what repeats. A million launches have a few thousand distinct descriptions."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy, memset

from mscodec._bytes cimport load, load32, load64, store, store64
from mscodec._columns cimport items, resized
from mscodec.analysis._native.hashing cimport (
    Codes,
    Entry,
    Map,
    Slot,
    absorb,
    code_capacity,
    finish,
    grow_codes,
    map_find,
    map_reserve,
)

import numpy as np


cdef extern from *:
    void __builtin_prefetch(const void* address) nogil

cdef enum:
    MOST_WORDS = 32
    BATCH = 16
    BLOCK = 128


@cython.final
cdef class RecordInterner:
    """Gives equal codes to records that agree under `mask`, and keeps one masked copy of each.

    `array` is (offset, item size, capacity, offset of its u32 count): the items in use count too.
    """

    cdef Codes table
    cdef uint8_t* rows  # each the flag that a record was fed with, and then the masked record
    cdef Py_ssize_t size, word_count, array_offset, item_size, capacity, count_offset
    cdef Py_ssize_t offsets[MOST_WORDS]
    cdef uint64_t masks[MOST_WORDS]

    def __cinit__(self, bytes mask not None, array=None):
        self.size = len(mask)
        if self.size % 8 or not 0 < self.size <= 8 * MOST_WORDS:
            raise ValueError("a record to intern is up to 32 whole words")
        for offset in range(0, self.size, 8):
            if word := int.from_bytes(mask[offset:offset + 8], "little"):
                self.offsets[self.word_count], self.masks[self.word_count] = offset, word
                self.word_count += 1
        if array:
            self.array_offset, self.item_size, self.capacity, self.count_offset = array
        grow(&self.table, <void**>&self.rows, self.size + 8)

    def __dealloc__(self):
        free(self.table.slots)
        free(self.rows)

    def feed(self, block, uint64_t flag, codes, list columns):
        """Fill `codes`, and each (column, offset) of `columns`, from the records in `block`."""
        cdef Py_ssize_t i, j, count = len(codes), size = self.size, plain = len(columns)
        cdef const uint8_t* data = <uint8_t*>items(block, size, count)
        cdef int32_t* out = <int32_t*>items(codes, 4, count)
        cdef Py_ssize_t widths[MOST_WORDS]
        cdef const uint8_t* sources[MOST_WORDS]
        cdef uint8_t* targets[MOST_WORDS]
        if plain > MOST_WORDS:
            raise ValueError("too many columns")
        for j, (column, offset) in enumerate(columns):
            widths[j], sources[j] = column.itemsize, data + <Py_ssize_t>offset
            targets[j] = <uint8_t*>items(column, widths[j], count)
        with nogil:  # once, as taking the GIL back can mean a wait
            if self.word_count == 3:  # as a constant, for the commonest records
                self.code_block(data, count, 3, flag, out)
            else:
                self.code_block(data, count, self.word_count, flag, out)
            for j in range(plain):
                if widths[j] == 8:
                    for i in range(count):
                        store64(targets[j] + 8 * i, load64(sources[j] + i * size))
                else:
                    for i in range(count):
                        store(
                            targets[j] + widths[j] * i, widths[j],
                            load(sources[j] + i * size, widths[j]),
                        )

    def distinct(self):
        """The masked records by code, as bytes, and the flag of each."""
        rows = np.empty((self.table.count, self.size + 8), np.uint8)
        memcpy(items(rows, 1, rows.size), self.rows, rows.size)
        return rows[:, 8:].tobytes(), rows[:, 0] != 0

    cdef inline int code_block(
        self, const uint8_t* data, Py_ssize_t count, Py_ssize_t words, uint64_t flag, int32_t* out
    ) except -1 nogil:
        """Hashing a batch first lets the processor fetch its rows side by side."""
        cdef uint64_t keys[BATCH][MOST_WORDS]
        cdef uint32_t hashes[BATCH]
        cdef Py_ssize_t used[BATCH]
        cdef Py_ssize_t i, j, size, start = 0
        cdef const uint8_t* record
        cdef uint64_t state
        while start < count:
            size = min(BATCH, count - start)
            for i in range(size):
                record, state = data + (start + i) * self.size, flag
                for j in range(words):
                    keys[i][j] = load64(record + self.offsets[j]) & self.masks[j]
                    state = absorb(state, keys[i][j])
                used[i] = 0
                if self.capacity:
                    used[i] = min(<Py_ssize_t>load32(record + self.count_offset), self.capacity)
                    used[i] *= self.item_size
                    state = absorb_bytes(state, record + self.array_offset, used[i])
                hashes[i] = finish(state)
                __builtin_prefetch(&self.table.slots[hashes[i] & self.table.mask])
            for i in range(size):
                j = self.table.slots[hashes[i] & self.table.mask].code
                __builtin_prefetch(self.rows + max(j, 0) * (self.size + 8))
                if used[i] > 64:
                    __builtin_prefetch(self.rows + max(j, 0) * (self.size + 8) + 64)
                    __builtin_prefetch(self.rows + max(j, 0) * (self.size + 8) + 128)
            for i in range(size):
                record = data + (start + i) * self.size
                out[start + i] = self.code_of(record, keys[i], words, used[i], hashes[i], flag)
            start += size
        return 0

    cdef inline int32_t code_of(
        self, const uint8_t* record, const uint64_t* key, Py_ssize_t words, Py_ssize_t used,
        uint32_t hash, uint64_t flag
    ) except -1 nogil:
        cdef Py_ssize_t i, stride = self.size + 8
        cdef const uint8_t* tail = record + self.array_offset
        cdef uint32_t at = hash & self.table.mask
        cdef uint64_t differs
        cdef uint8_t* row
        while self.table.slots[at].code >= 0:
            if self.table.slots[at].hash == hash:
                row = self.rows + self.table.slots[at].code * stride
                differs = load64(row) ^ flag
                for i in range(words):
                    differs |= load64(row + 8 + self.offsets[i]) & self.masks[i] ^ key[i]
                if not differs and not (used and memcmp(tail, row + 8 + self.array_offset, used)):
                    return self.table.slots[at].code
            at = (at + 1) & self.table.mask
        row = self.rows + self.table.count * stride
        memset(row, 0, stride)
        store64(row, flag)
        for i in range(words):
            store64(row + 8 + self.offsets[i], key[i])
        memcpy(row + 8 + self.array_offset, tail, used)
        return add(&self.table, at, hash, <void**>&self.rows, stride)


cdef inline uint64_t absorb_bytes(
    uint64_t state, const uint8_t* data, Py_ssize_t size
) noexcept nogil:
    """`size` is a multiple of 4."""
    cdef Py_ssize_t i
    for i in range(size >> 3):
        state = absorb(state, load64(data + 8 * i))
    return absorb(state, load32(data + size - 4)) if size else state


cdef int grow(Codes* table, void** rows, Py_ssize_t stride) except -1 nogil:
    grow_codes(table)
    rows[0] = resized(rows[0], code_capacity(table) * stride)
    return 0


cdef inline int32_t add(
    Codes* table, uint32_t at, uint32_t hash, void** rows, Py_ssize_t stride
) except -1 nogil:
    table.slots[at] = Slot(hash, table.count)
    table.count += 1
    if table.count == code_capacity(table):
        grow(table, rows, stride)
    return table.count - 1


def intern_rows(*columns):
    """A code for each row of these integer columns, in order of appearance; and each code's first
    row."""
    columns = [np.ascontiguousarray(column) for column in columns]
    cdef Py_ssize_t i, j, start, size, width = len(columns), count = len(columns[0])
    cdef Py_ssize_t stride = 8 * (width + 1)  # the values, and then the first row
    cdef const uint8_t* data[MOST_WORDS]
    cdef Py_ssize_t sizes[MOST_WORDS]
    cdef uint64_t values[BLOCK][MOST_WORDS]
    cdef uint64_t states[BLOCK]
    if width > MOST_WORDS:
        raise ValueError("too many columns")
    for j in range(width):
        sizes[j] = columns[j].itemsize
        data[j] = <uint8_t*>items(columns[j], sizes[j], count)
    codes = np.empty(count, np.int32)
    cdef int32_t* out = <int32_t*>items(codes, 4, count)
    cdef Codes table = Codes(NULL, 0, 0)
    cdef uint64_t* rows = NULL
    try:
        with nogil:
            grow(&table, <void**>&rows, stride)
            start = 0
            while start < count:
                size = min(BLOCK, count - start)
                memset(states, 0, sizeof(states))
                for j in range(width):
                    for i in range(size):
                        values[i][j] = load(data[j] + (start + i) * sizes[j], sizes[j])
                        states[i] = absorb(states[i], values[i][j])
                for i in range(size):
                    out[start + i] = row_code(&table, &rows, values[i], width, states[i], start + i)
                start += size
        first = np.empty(table.count, np.int32)
        out = <int32_t*>items(first, 4, table.count)
        for i in range(table.count):
            out[i] = <int32_t>rows[i * (width + 1) + width]
        return codes, first
    finally:
        free(table.slots)
        free(rows)


cdef inline int32_t row_code(
    Codes* table, uint64_t** rows, const uint64_t* values, Py_ssize_t width, uint64_t state,
    Py_ssize_t position
) except -1 nogil:
    cdef uint32_t hash = finish(state)
    cdef uint32_t at = hash & table.mask
    cdef uint64_t differs
    cdef uint64_t* row
    cdef Py_ssize_t j
    while table.slots[at].code >= 0:
        if table.slots[at].hash == hash:
            row, differs = rows[0] + table.slots[at].code * (width + 1), 0
            for j in range(width):
                differs |= row[j] ^ values[j]
            if not differs:
                return table.slots[at].code
        at = (at + 1) & table.mask
    row = rows[0] + table.count * (width + 1)
    memcpy(row, values, 8 * width)
    row[width] = position
    return add(table, at, hash, <void**>rows, 8 * (width + 1))


def chain_records(Py_ssize_t owner_count, owners, ticks, codes, names):
    """Re-join lists that were cut over records of one tick and name. An owner keeps its last.

    Returns each owner's chain, and for each chain its last record's code and the chain before
    that. A chain below `len(names)` is the single record of that code.
    """
    cdef Py_ssize_t i, count = len(owners), code_count = len(names)
    cdef const int32_t* owner = <int32_t*>items(owners, 4, count)
    cdef const uint64_t* tick = <uint64_t*>items(ticks, 8, count)
    cdef const int32_t* code = <int32_t*>items(codes, 4, count)
    cdef const uint64_t* name = <uint64_t*>items(names, 8, code_count)
    chains, latest = np.full(owner_count, -1, np.int32), np.empty(owner_count, np.int32)
    links = np.empty((2, code_count + count), np.int32)
    links[0, :code_count], links[1, :code_count] = np.arange(code_count), -1
    cdef int32_t* chain = <int32_t*>items(chains, 4, owner_count)
    cdef int32_t* last = <int32_t*>items(latest, 4, owner_count)
    cdef int32_t* link_code = <int32_t*>items(links, 8, code_count + count)
    cdef int32_t* link_before = link_code + code_count + count
    cdef Map known = Map(NULL, 0, 0)
    cdef Entry* entry
    cdef uint64_t key
    cdef int32_t o
    try:
        with nogil:
            for i in range(count):
                o = owner[i]
                if <size_t>o >= <size_t>owner_count:
                    continue
                if chain[o] < 0 or tick[last[o]] != tick[i] or name[code[last[o]]] != name[code[i]]:
                    chain[o] = code[i]
                else:
                    map_reserve(&known)
                    key = <uint64_t>chain[o] << 32 | <uint32_t>code[i]
                    entry = map_find(&known, key)
                    if not entry.used:
                        entry[0] = Entry(key, 0, code_count + known.count, True)
                        link_code[entry.extra], link_before[entry.extra] = code[i], chain[o]
                        known.count += 1
                    chain[o] = entry.extra
                last[o] = i
    finally:
        free(known.entries)
    link_codes, links_before = links[:, :code_count + known.count].copy()
    return chains, link_codes, links_before
