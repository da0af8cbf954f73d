"""The device's begin and end logs, decoded and paired a block at a time."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free

from mscodec._bytes cimport load16, load32, load64
from mscodec._columns.pointers cimport items
from mscodec._columns.hashing cimport Entry, Map, map_find, map_remove, map_reserve

import numpy as np

cdef enum:
    STARS, WIDE_STARS, HWTS

cdef enum:
    SUB_TASK_TYPE = 0x100  # added to a sub-task's type, to tell it from an entry type

cdef struct Log:
    # The key is stream << 49 | (context + 1) << 32 | task, and without a context that part is 0.
    uint64_t key, tick
    int32_t type, is_end

LAYOUTS = ("stars", "wide_stars", "hwts")
LOG_DTYPE = np.dtype([("key", "u8"), ("tick", "u8"), ("type", "i4"), ("is_end", "i4")])


cdef inline uint32_t ids_of(uint32_t s, uint32_t t, bint expanded, bint plain) noexcept nogil:
    """stream << 16 | task, from the two words."""
    if expanded:
        if s & 0x8000 and not plain:
            return (t & 0x7FFF) << 16 | t & 0x8000 | s & 0x7FFF
        return (s & 0x7FFF) << 16 | t
    if s & 0x1000:
        return (s & 0x7FF) << 16 | s & 0xE000 | t & 0x1FFF
    if s & 0x2000:
        return (t & 0x7FF) << 16 | t & 0xF000 | s & 0x0FFF
    return (s & 0x7FF) << 16 | t


def streams_and_tasks(stream_words, task_words, bint expanded):
    """The ids that the words of counter and AI CPU records stand for."""
    cdef Py_ssize_t i, count = len(stream_words)
    ids = stream_words.astype(np.uint32) << 16 | task_words.astype(np.uint16)
    cdef uint32_t* both = <uint32_t*>items(ids, 4, count)
    with nogil:
        for i in range(count):
            both[i] = ids_of(both[i] >> 16, both[i] & 0xFFFF, expanded, False)
    return (ids >> 16).view(np.int32), ids & 0xFFFF


@cython.final
cdef class LogPairer:
    """Pairs each end with the open begin of its key. The other logs are kept as unpaired."""

    cdef Map open
    cdef int layout, counter
    cdef bint expanded
    cdef list unpaired_blocks
    cdef readonly Py_ssize_t gaps, missing  # jumps of the counter; at least so many logs lost

    def __cinit__(self, layout, bint expanded):
        self.layout, self.expanded, self.counter = LAYOUTS.index(layout), expanded, -1
        self.unpaired_blocks = []
        map_reserve(&self.open)

    def __dealloc__(self):
        free(self.open.entries)

    def feed(self, block, keys, begins, ends, types):
        """Write the tasks that end in `block` to the columns; returns how many there are."""
        cdef Py_ssize_t size = 32 if self.layout == WIDE_STARS else 64
        cdef Py_ssize_t i, count = len(block) // size, room = len(keys), done = 0, lost = 0
        cdef const uint8_t* data = <uint8_t*>items(block, size, count)
        cdef uint64_t* key = <uint64_t*>items(keys, 8, room)
        cdef uint64_t* begin = <uint64_t*>items(begins, 8, room)
        cdef uint64_t* end = <uint64_t*>items(ends, 8, room)
        cdef int32_t* type = <int32_t*>items(types, 4, room)
        unpaired = np.empty(count, LOG_DTYPE)
        cdef Log* leftover = <Log*>items(unpaired, sizeof(Log), count)
        cdef Entry* entry
        cdef Log log
        with nogil:
            for i in range(count):
                if not self.decode(data + i * size, &log):
                    continue
                entry = map_find(&self.open, log.key)
                if not log.is_end:
                    if entry.used:
                        leftover[lost] = Log(entry.key, entry.value, entry.extra, False)
                        lost += 1
                    self.open.count += not entry.used
                    entry[0] = Entry(log.key, log.tick, log.type, True)
                    map_reserve(&self.open)
                elif entry.used and entry.value <= log.tick and done < room:
                    key[done], begin[done], end[done] = log.key, entry.value, log.tick
                    type[done] = entry.extra
                    done += 1
                    map_remove(&self.open, entry)
                else:
                    leftover[lost] = log
                    lost += 1
        if lost:
            self.unpaired_blocks.append(unpaired[:lost].copy())
        return done

    def unpaired(self):
        """The logs that found no partner, the begins that are still open among them."""
        unended = np.empty(self.open.count, LOG_DTYPE)
        cdef Log* log = <Log*>items(unended, sizeof(Log), self.open.count)
        cdef Entry entry
        cdef size_t i
        for i in range(self.open.mask + 1):
            entry = self.open.entries[i]
            if entry.used:
                log[0] = Log(entry.key, entry.value, entry.extra, False)
                log += 1
        return np.concatenate([*self.unpaired_blocks, unended]) if self.unpaired_blocks else unended

    cdef inline bint decode(self, const uint8_t* record, Log* log) noexcept nogil:
        """False for a log that is no task's."""
        cdef uint32_t ids, head = load16(record)
        cdef uint32_t function = head & (7 if self.layout == HWTS else 63)
        cdef int counter = head >> (4 if self.layout == HWTS else 6) & 15
        if self.counter >= 0 and counter != (self.counter + 1) & 15:
            self.gaps += 1
            self.missing += (counter - self.counter - 1) & 15
        self.counter = counter
        log.tick, log.is_end = load64(record + 8), function & 1
        if self.layout == HWTS:
            log.key = <uint64_t>(load32(record + 16) & 0x7FF) << 49 | load16(record + 6)
            log.type = record[1]
            return function < 2
        log.type = head >> 10
        if self.layout == WIDE_STARS:
            log.key = load32(record + 4)
            return function < 2
        ids = ids_of(
            load16(record + 4), load16(record + 6), self.expanded,
            function < 2 and (log.type == 3 or log.type == 4),
        )
        log.key = <uint64_t>(ids >> 16) << 49 | ids & 0xFFFF
        if function == 34 or function == 35:
            log.key |= (<uint64_t>load16(record + 18) + 1) << 32
            log.type = SUB_TASK_TYPE + record[16]
            return True
        return function < 2
