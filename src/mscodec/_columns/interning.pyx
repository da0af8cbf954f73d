"""Numbering equal rows. A million launches have a few thousand distinct descriptions."""

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memset

from mscodec._bytes cimport load, load32
from mscodec._columns.pointers cimport MANY_ROWS, items, prefetch
from mscodec._columns.hashing cimport (
    Codes,
    Entry,
    Map,
    add_word,
    add_code,
    finish,
    free_codes,
    grow_codes,
    map_find,
    map_reserve,
    probe,
)

import numpy as np

cdef enum:
    MOST_WORDS = 32
    BLOCK = 64


cdef struct Input:
    const uint8_t* values
    Py_ssize_t size, place  # in bytes; narrow values share a word of the row


def intern_rows(*columns):
    """A code for each row of these integer columns, and the first row of each code.

    Equal rows get the same code. Codes count from 0, in order of first appearance.
    """
    if not columns:
        raise ValueError("no columns")
    columns = sorted(map(np.ascontiguousarray, columns), key=lambda column: -column.itemsize)
    cdef Py_ssize_t i, filled = 0, column_count = len(columns), count = len(columns[0])
    cdef Input plan[MOST_WORDS]
    if column_count > MOST_WORDS:
        raise ValueError("too many columns")
    for i, column in enumerate(columns):
        plan[i] = Input(<uint8_t*>items(column, column.itemsize, count), column.itemsize, filled)
        filled += plan[i].size
    cdef Py_ssize_t width = (filled + 7) // 8
    codes = np.empty(count, np.int32)
    cdef int32_t* out = <int32_t*>items(codes, 4, count)
    # A row of the table is the values, and then the place of their first appearance.
    cdef Codes table = Codes(NULL, NULL, NULL, 8 * (width + 1), 0, 0)
    try:
        if count < MANY_ROWS:
            code_rows(&table, plan, column_count, count, out)
        else:
            with nogil:
                code_rows(&table, plan, column_count, count, out)
        first = np.empty(table.count, np.int32)
        out = <int32_t*>items(first, 4, table.count)
        for i in range(table.count):
            out[i] = <int32_t>table.rows[i * (width + 1) + width]
        return codes, first
    finally:
        free_codes(&table)


cdef int code_rows(
    Codes* table, const Input* columns, Py_ssize_t column_count, Py_ssize_t count, int32_t* out
) except -1 nogil:
    cdef Py_ssize_t i, j, size, start = 0, width = table.row_size // 8 - 1
    cdef uint64_t words[MOST_WORDS][BLOCK]
    cdef uint64_t states[BLOCK]
    cdef uint32_t hashes[BLOCK]
    grow_codes(table)
    while start < count:
        size = min(BLOCK, count - start)
        memset(states, 0, sizeof(states))
        memset(words, 0, width * sizeof(words[0]))
        for j in range(column_count):
            pack(columns[j], start, size, words[columns[j].place // 8])
        for j in range(width):
            for i in range(size):
                states[i] = add_word(states[i], words[j][i])
        for i in range(size):
            hashes[i] = finish(states[i])
            prefetch(&table.slots[hashes[i] & table.mask])
        for i in range(size):
            prefetch(table.rows + max(table.slots[hashes[i] & table.mask].code, 0) * (width + 1))
        for i in range(size):
            out[start + i] = row_code(table, &words[0][i], width, hashes[i], start + i)
        start += size
    return 0


cdef inline void pack(
    Input column, Py_ssize_t first, Py_ssize_t count, uint64_t* words
) noexcept nogil:
    cdef const uint8_t* data = column.values + first * column.size
    cdef Py_ssize_t i, shift = column.place % 8 * 8
    if column.size == 4:  # as a constant, for the most common columns
        for i in range(count):
            words[i] |= <uint64_t>load32(data + 4 * i) << shift
    else:
        for i in range(count):
            words[i] |= load(data + column.size * i, column.size) << shift


cdef inline int32_t row_code(
    Codes* table, const uint64_t* values, Py_ssize_t width, uint32_t hash, Py_ssize_t position
) except -1 nogil:
    """`values` are `BLOCK` apart."""
    cdef uint32_t at = probe(table, hash, hash)
    cdef uint64_t differs
    cdef uint64_t* row
    cdef Py_ssize_t j
    while table.slots[at].code >= 0:
        row, differs = table.rows + table.slots[at].code * (width + 1), 0
        for j in range(width):
            differs |= row[j] ^ values[j * BLOCK]
        if not differs:
            return table.slots[at].code
        at = probe(table, at + 1, hash)
    row = table.rows + table.count * (width + 1)
    for j in range(width):
        row[j] = values[j * BLOCK]
    row[width] = position
    return add_code(table, at, hash)


def chain_records(
    Py_ssize_t owner_count, owners, codes, Py_ssize_t code_count, ticks=None, names=None
):
    """Join an owner's records into a list. One of another tick or name starts its list anew.

    Returns each owner's chain, and for each chain its last record's code and the chain before
    that. A chain below `code_count` is the single record of that code.
    """
    cdef Py_ssize_t i, count = len(owners)
    cdef const int32_t* owner = <int32_t*>items(owners, 4, count)
    cdef const uint64_t* tick = NULL if ticks is None else <uint64_t*>items(ticks, 8, count)
    cdef const int32_t* code = <int32_t*>items(codes, 4, count)
    cdef const uint64_t* name = <uint64_t*>items(names, 8, count) if tick else NULL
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
                if chain[o] < 0 or tick and (tick[last[o]] != tick[i] or name[last[o]] != name[i]):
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
