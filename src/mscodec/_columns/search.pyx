"""Sorting and looking up. Records come nearly in time order, and that makes these loops fast."""

cimport cython
from libc.stdint cimport int32_t, uint32_t, uint64_t
from libc.string cimport memcpy

from mscodec._columns.pointers cimport aligned, items, prefetch
from mscodec._columns.hashing cimport finish

import numpy as np

cdef enum:
    MANY_KEYS = 1 << 16  # more do not stay in the cache, so they are fetched ahead
    AHEAD = 16


cdef inline Py_ssize_t first_not_below(
    const uint64_t* keys, Py_ssize_t low, Py_ssize_t high, uint64_t key
) noexcept nogil:
    cdef Py_ssize_t middle
    while low < high:
        middle = (low + high) >> 1
        if keys[middle] < key:
            low = middle + 1
        else:
            high = middle
    return low


cdef void merge_sort(
    uint64_t* keys, int32_t* rows, Py_ssize_t count, uint64_t* spare_keys, int32_t* spare_rows
) noexcept nogil:
    """A stable sort, which takes linear time when few keys are out of order."""
    cdef Py_ssize_t i, j, out, left, middle = count >> 1
    cdef uint64_t key
    cdef int32_t row
    if count <= 24:
        for i in range(1, count):
            key, row, j = keys[i], rows[i], i
            while j and keys[j - 1] > key:
                keys[j], rows[j] = keys[j - 1], rows[j - 1]
                j -= 1
            keys[j], rows[j] = key, row
        return
    merge_sort(keys, rows, middle, spare_keys, spare_rows)
    merge_sort(keys + middle, rows + middle, count - middle, spare_keys, spare_rows)
    if keys[middle - 1] <= keys[middle]:
        return
    out = first_not_below(keys, 0, middle, keys[middle] + 1)
    left, i, j = middle - out, 0, middle
    memcpy(spare_keys, keys + out, 8 * left)
    memcpy(spare_rows, rows + out, 4 * left)
    while i < left:
        if j < count and keys[j] < spare_keys[i]:
            keys[out], rows[out] = keys[j], rows[j]
            j += 1
        else:
            keys[out], rows[out] = spare_keys[i], spare_rows[i]
            i += 1
        out += 1


cdef struct Grouping:  # a row's group is table[codes[row]], or without a table its code
    const int32_t* codes
    const int32_t* table
    size_t table_size, count


cdef Grouping grouping(codes, table, Py_ssize_t rows, Py_ssize_t count) except *:
    cdef Grouping result = Grouping(<int32_t*>items(codes, 4, rows), NULL, 0, count)
    if table is not None:
        result.table_size = len(table)
        result.table = <int32_t*>items(table, 4, result.table_size)
    return result


cdef inline int32_t group_of(const Grouping* groups, Py_ssize_t row) noexcept nogil:
    cdef int32_t group = groups.codes[row]
    if groups.table:
        group = groups.table[group] if <size_t>group < groups.table_size else -1
    return group if <size_t>group < groups.count else -1


def sort_by(keys, codes, Py_ssize_t group_count, table=None):
    """Sort stably by group and then by uint64 key; rows of a negative group are left out.

    Returns the rows, their keys, and the offset of each group. A row's group is its code,
    or `table[code]`.
    """
    cdef Py_ssize_t i, count = len(keys)
    cdef const uint64_t* key = <uint64_t*>items(keys, 8, count)
    cdef Grouping groups = grouping(codes, table, count, group_count)
    offsets = np.zeros(group_count + 2, np.int32)
    cdef int32_t* offset = <int32_t*>items(offsets, 4, group_count + 2)
    cdef int32_t group
    with nogil:
        for i in range(count):
            group = group_of(&groups, i)
            if group >= 0:
                offset[group + 2] += 1
        for i in range(group_count):
            offset[i + 2] += offset[i + 1]
    cdef Py_ssize_t kept = offset[group_count + 1]
    rows, ordered = np.empty(kept, np.int32), np.empty(kept, np.uint64)
    spare_rows, spare_keys = np.empty(kept // 2, np.int32), np.empty(kept // 2, np.uint64)
    cdef int32_t* row = <int32_t*>items(rows, 4, kept)
    cdef uint64_t* out = <uint64_t*>items(ordered, 8, kept)
    cdef int32_t* spare_row = <int32_t*>items(spare_rows, 4, kept // 2)
    cdef uint64_t* spare_key = <uint64_t*>items(spare_keys, 8, kept // 2)
    with nogil:
        for i in range(count):
            group = group_of(&groups, i)
            if group >= 0:
                row[offset[group + 1]], out[offset[group + 1]] = i, key[i]
                offset[group + 1] += 1
        for i in range(group_count):
            merge_sort(
                out + offset[i], row + offset[i], offset[i + 1] - offset[i], spare_key, spare_row
            )
    return rows, ordered, offsets[:group_count + 1]


@cython.final
cdef class SpanIndex:
    """Finds the span of a group that holds a tick. Spans are known by their position in `rows`.

    It leaves out spans that begin at 0 or hold no tick, and unless `nested`, those that touch an
    earlier one. A span holds its end, and its begin only if `closed`.
    """

    cdef readonly object rows, parents
    #: How many spans begin inside an earlier span and end after it.
    cdef readonly Py_ssize_t crossings
    cdef object begins, ends, offsets, jumps
    cdef bint closed

    def __init__(
        self, begins, ends, codes, Py_ssize_t group_count, table=None, *, bint nested=True,
        bint closed=False
    ):
        rows, ordered, self.offsets = sort_by(begins, codes, group_count, table)
        cdef Py_ssize_t group, i, j, first, stop, count = len(rows), kept = 0
        parents, own_ends = np.empty(count, np.int32), np.empty(count, np.uint64)
        cdef const uint64_t* given_end = <uint64_t*>items(ends, 8, len(begins))
        cdef int32_t* offset = <int32_t*>items(self.offsets, 4, group_count + 1)
        cdef int32_t* row = <int32_t*>items(rows, 4, count)
        cdef int32_t* parent = <int32_t*>items(parents, 4, count)
        cdef uint64_t* begin = <uint64_t*>items(ordered, 8, count)
        cdef uint64_t* end = <uint64_t*>items(own_ends, 8, count)
        cdef bint crosses, any_parent = False
        with nogil:
            for i in range(count):
                end[i] = given_end[row[i]]
            stop = 0
            for group in range(group_count):
                i, stop, first = stop, offset[group + 1], kept
                longest_first(begin, end, row, i, stop)
                for i in range(i, stop):
                    if not begin[i] or end[i] < begin[i] or (end[i] == begin[i] and not closed):
                        continue
                    if not nested and kept > first and begin[i] <= end[kept - 1]:
                        continue
                    j = kept - 1 if kept > first else -1
                    crosses = False
                    while j >= 0 and end[j] < end[i]:
                        crosses |= end[j] > begin[i]
                        j = parent[j]
                    self.crossings += crosses
                    begin[kept], end[kept], row[kept], parent[kept] = begin[i], end[i], row[i], j
                    any_parent |= j >= 0
                    kept += 1
                offset[group + 1] = kept
        self.rows, self.begins, self.ends = rows[:kept], ordered[:kept], own_ends[:kept]
        self.parents = parents[:kept] if any_parent else None
        self.jumps = jumps_up(self.parents) if any_parent else None
        self.closed = closed

    def __len__(self):
        return len(self.rows)

    def find(self, ticks, codes, table=None, until=None):
        """For each tick, the innermost span of its group that holds it, or -1.

        With `until`, the span must last to that later tick as well.
        """
        found = last_before(self.begins, self.offsets, ticks, codes, table, self.closed)
        cdef Py_ssize_t i, count = len(ticks), size = len(self.rows)
        cdef int32_t* span = <int32_t*>items(found, 4, count)
        cdef const uint64_t* tick = <uint64_t*>items(ticks if until is None else until, 8, count)
        cdef const uint64_t* end = <uint64_t*>items(self.ends, 8, size)
        cdef const int32_t* parent = NULL
        cdef const int32_t* jump = NULL
        cdef int32_t far
        if self.parents is not None:
            parent = <int32_t*>items(self.parents, 4, size)
            jump = <int32_t*>items(self.jumps, 4, size)
        with nogil:
            for i in range(count):
                while span[i] >= 0 and end[span[i]] < tick[i]:
                    if not parent:
                        span[i] = -1
                        break
                    far = jump[span[i]]
                    span[i] = far if far != span[i] and end[far] < tick[i] else parent[span[i]]
        return found

    def outermost(self):
        """For each span, the outermost one around it or itself; None if no span nests."""
        if self.parents is None:
            return None
        roots = self.parents.copy()
        cdef Py_ssize_t i, size = len(roots)
        cdef int32_t* root = <int32_t*>items(roots, 4, size)
        with nogil:
            for i in range(size):
                root[i] = i if root[i] < 0 else root[root[i]]
        return roots


cdef jumps_up(parents):
    """For each span, an outer span to jump to, so that a search outwards takes log(depth) steps.

    Where two jumps in a row are equally long, the next covers both.
    """
    cdef Py_ssize_t i, size = len(parents)
    jumps, depths = np.empty(size, np.int32), np.empty(size, np.int32)
    cdef const int32_t* parent = <int32_t*>items(parents, 4, size)
    cdef int32_t* jump = <int32_t*>items(jumps, 4, size)
    cdef int32_t* depth = <int32_t*>items(depths, 4, size)
    cdef int32_t up, far
    with nogil:
        for i in range(size):
            up = parent[i]
            if up < 0:
                jump[i], depth[i] = i, 0
                continue
            far, depth[i] = jump[up], depth[up] + 1
            jump[i] = jump[far] if depth[up] - depth[far] == depth[far] - depth[jump[far]] else up
    return jumps


cdef void longest_first(
    const uint64_t* begin, uint64_t* end, int32_t* row, Py_ssize_t start, Py_ssize_t stop
) noexcept nogil:
    """Among spans with the same begin, put the outer first. The file has the inner ones first."""
    cdef Py_ssize_t i, j, last
    while start < stop:
        last = start
        while last + 1 < stop and begin[last + 1] == begin[start]:
            last += 1
        for i in range((last - start + 1) // 2):
            end[start + i], end[last - i] = end[last - i], end[start + i]
            row[start + i], row[last - i] = row[last - i], row[start + i]
        for i in range(start + 1, min(last + 1, start + 64)):  # the limit keeps bad data fast
            j = i
            while j > start and end[j - 1] < end[j]:
                end[j - 1], end[j], row[j - 1], row[j] = end[j], end[j - 1], row[j], row[j - 1]
                j -= 1
        start = last + 1


def last_before(keys, offsets, ticks, codes, table=None, bint or_at=False):
    """For each tick, the position of the last key of its group below it, or -1.

    `keys` and `offsets` are as `sort_by` gives them.
    """
    cdef Py_ssize_t i, at, low, high, count = len(ticks), group_count = len(offsets) - 1
    cdef const uint64_t* key = <uint64_t*>items(keys, 8, len(keys))
    cdef const int32_t* offset = <int32_t*>items(offsets, 4, group_count + 1)
    cdef const uint64_t* ticks_given = <uint64_t*>items(ticks, 8, count)
    cdef Grouping groups = grouping(codes, table, count, group_count)
    result, cursors = np.empty(count, np.int32), offsets.copy()
    cdef int32_t* out = <int32_t*>items(result, 4, count)
    cdef int32_t* cursor = <int32_t*>items(cursors, 4, group_count + 1)
    cdef int32_t group
    cdef uint64_t tick
    with nogil:
        for i in range(count):
            group = group_of(&groups, i)
            if group < 0:
                out[i] = -1
                continue
            tick = ticks_given[i] + (or_at and ticks_given[i] + 1 != 0)
            at, low, high = cursor[group], offset[group], offset[group + 1]
            if at > low and key[at - 1] >= tick:
                at = first_not_below(key, low, at, tick)
            elif at + 8 < high and key[at + 8] < tick:
                at = first_not_below(key, at, high, tick)
            else:
                while at < high and key[at] < tick:
                    at += 1
            cursor[group] = at
            out[i] = at - 1 if at > low else -1
    return result


@cython.final
cdef class KeyIndex:
    """Finds the last row that has a uint64 key. Keys that count up stay close in memory."""

    cdef object keys, heads, links
    cdef uint32_t mask
    cdef readonly bint repeats  # whether any key has several rows

    def __init__(self, keys):
        self.keys = aligned(np.ascontiguousarray(keys, np.uint64))
        cdef Py_ssize_t i, count = len(keys)
        self.mask = (1 << len(keys).bit_length()) - 1
        self.heads = np.full(<Py_ssize_t>self.mask + 1, -1, np.int32)
        self.links = np.empty(count, np.int32)
        cdef const uint64_t* key = <uint64_t*>items(self.keys, 8, count)
        cdef int32_t* head = <int32_t*>items(self.heads, 4, len(self.heads))
        cdef int32_t* link = <int32_t*>items(self.links, 4, count)
        cdef int32_t* place
        with nogil:
            for i in range(count):
                place = &head[bucket(key[i]) & self.mask]
                while place[0] >= 0 and key[place[0]] != key[i]:
                    place = &link[place[0]]
                self.repeats |= place[0] >= 0
                link[i] = link[place[0]] if place[0] >= 0 else -1
                place[0] = i

    def find(self, keys):
        keys = aligned(np.ascontiguousarray(keys, np.uint64))
        cdef Py_ssize_t i, count = len(keys), size = len(self.keys)
        result = np.empty(count, np.int32)
        cdef const uint64_t* wanted = <uint64_t*>items(keys, 8, count)
        cdef const uint64_t* key = <uint64_t*>items(self.keys, 8, size)
        cdef const int32_t* head = <int32_t*>items(self.heads, 4, len(self.heads))
        cdef const int32_t* link = <int32_t*>items(self.links, 4, size)
        cdef int32_t* out = <int32_t*>items(result, 4, count)
        cdef int32_t row
        cdef Py_ssize_t fetched = count - 2 * AHEAD if size > MANY_KEYS else 0
        with nogil:
            for i in range(count):
                if i < fetched:
                    prefetch(&head[bucket(wanted[i + 2 * AHEAD]) & self.mask])
                    prefetch(&key[max(head[bucket(wanted[i + AHEAD]) & self.mask], 0)])
                row = head[bucket(wanted[i]) & self.mask]
                while row >= 0 and key[row] != wanted[i]:
                    row = link[row]
                out[i] = row
        return result


cdef inline uint32_t bucket(uint64_t key) noexcept nogil:
    return finish(key >> 12) + <uint32_t>(key & 0xFFF)
