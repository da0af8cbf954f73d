# Two small hash tables, with linear probing. They are kept sparse, as each probe costs a branch.

from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memset

from mscodec._columns.pointers cimport LINE, resized


cdef inline uint64_t add_word(uint64_t state, uint64_t word) noexcept nogil:
    return (state << 23 | state >> 41) + word * 0x9E3779B97F4A7C15ULL


cdef inline uint32_t finish(uint64_t state) noexcept nogil:
    return <uint32_t>((state ^ state >> 32) * 0xD6E8FEB86659FD93ULL >> 32)


cdef struct Slot:
    uint32_t hash
    int32_t code  # -1 when free

cdef struct Codes:  # numbers the distinct rows that its user stores and compares
    Slot* slots
    uint64_t* rows  # with room for one more, and aligned to a cache line within `memory`
    void* memory
    size_t row_size
    uint32_t mask
    int32_t count


cdef inline int grow_codes(Codes* table) except -1 nogil:
    cdef uint32_t i, at, mask = table.mask * 4 + 3 if table.slots else 255
    cdef void* memory = resized(NULL, (mask // 4 + 1) * table.row_size + LINE)
    cdef uint64_t* rows = <uint64_t*>(<char*>memory + -<size_t>memory % LINE)
    if table.count:
        memcpy(rows, table.rows, table.count * table.row_size)
    free(table.memory)
    table.memory, table.rows = memory, rows
    cdef Slot* slots = <Slot*>resized(NULL, (<size_t>mask + 1) * sizeof(Slot))
    memset(slots, 0xFF, (<size_t>mask + 1) * sizeof(Slot))
    for i in range(table.mask + 1 if table.slots else 0):
        if table.slots[i].code >= 0:
            at = table.slots[i].hash & mask
            while slots[at].code >= 0:
                at = (at + 1) & mask
            slots[at] = table.slots[i]
    free(table.slots)
    table.slots, table.mask = slots, mask
    return 0


cdef inline uint32_t probe(const Codes* table, uint32_t at, uint32_t hash) noexcept nogil:
    """From `at` on, the next slot that has this hash or is free."""
    at &= table.mask
    while table.slots[at].code >= 0 and table.slots[at].hash != hash:
        at = (at + 1) & table.mask
    return at


cdef inline int32_t add_code(Codes* table, uint32_t at, uint32_t hash) except -1 nogil:
    """Gives the row that was just stored the free slot `at`."""
    table.slots[at] = Slot(hash, table.count)
    table.count += 1
    if <uint32_t>table.count > table.mask // 4:
        grow_codes(table)
    return table.count - 1


cdef inline void free_codes(Codes* table) noexcept nogil:
    free(table.slots)
    free(table.memory)


cdef struct Entry:
    uint64_t key, value
    int32_t extra
    bint used

cdef struct Map:
    Entry* entries
    size_t mask, count


cdef inline Entry* map_find(Map* table, uint64_t key) noexcept nogil:
    """The key's entry, or the free one where it belongs."""
    cdef size_t at = finish(key) & table.mask
    while table.entries[at].used and table.entries[at].key != key:
        at = (at + 1) & table.mask
    return &table.entries[at]


cdef inline int map_reserve(Map* table) except -1 nogil:
    """Make room for one more entry."""
    if table.entries and 2 * table.count < table.mask:
        return 0
    cdef Map old = table[0]
    cdef size_t i, size = 4 * (old.mask + 1) if old.entries else 256
    table.entries = <Entry*>resized(NULL, size * sizeof(Entry))
    table.mask = size - 1
    memset(table.entries, 0, size * sizeof(Entry))
    for i in range(old.mask + 1 if old.entries else 0):
        if old.entries[i].used:
            map_find(table, old.entries[i].key)[0] = old.entries[i]
    free(old.entries)
    return 0


cdef inline void map_remove(Map* table, Entry* entry) noexcept nogil:
    cdef size_t home, hole = entry - table.entries
    cdef size_t at = (hole + 1) & table.mask
    while table.entries[at].used:  # pull back the entries that had to probe past the hole
        home = finish(table.entries[at].key) & table.mask
        if (at - home) & table.mask >= (at - hole) & table.mask:
            table.entries[hole] = table.entries[at]
            hole = at
        at = (at + 1) & table.mask
    table.entries[hole].used = False
    table.count -= 1
