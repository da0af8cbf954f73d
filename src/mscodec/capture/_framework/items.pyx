"""Finds the sound records of a framed file, and numbers their distinct texts."""

cimport cython
from libc.stdint cimport int8_t, int32_t, int64_t, uint8_t
from libc.string cimport memcpy

from mscodec._bytes cimport load16, load32
from mscodec._columns.pieces cimport (
    Piece,
    Pieces,
    code_piece,
    free_pieces,
    hash_piece,
    open_pieces,
    piece_at,
)
from mscodec._columns.pointers cimport items

import numpy as np

cdef enum:
    HEADER = 6
    TAGS = 1 << 16
    MOST_TEXTS = 64  # in a record; the limit keeps the search through damage linear
    UNKNOWN = -2


@cython.final
cdef class Scanner:
    """`slots` has an int8 for each tag of a text: its column, -1 to pass it over, -2 if unknown.

    A record is sound if it has the right tag, is no longer than `limit`, and its texts fill it.
    """

    cdef readonly Py_ssize_t unknown_texts
    cdef Py_ssize_t tag, fixed, slot_count, limit
    cdef object slots
    cdef const int8_t* slot_of
    cdef Pieces pieces

    def __cinit__(self, tag, fixed, slots, slot_count, limit):
        self.tag, self.fixed, self.slot_count, self.limit = tag, fixed, slot_count, limit
        self.slots, self.slot_of = slots, <int8_t*>items(slots, 1, TAGS)
        open_pieces(&self.pieces)

    def __dealloc__(self):
        free_pieces(&self.pieces)

    def feed(self, data, Py_ssize_t left):
        """Scans `data`, which is the first of the `left` bytes that the file still has.

        Returns where each record starts and ends, their fixed parts, the codes of their texts
        (-1 if absent), and how many bytes are done with.
        """
        cdef Py_ssize_t size = len(data), most = size // (HEADER + self.fixed)
        cdef Py_ssize_t length, at = 0, count = 0
        bounds, parts = np.empty((most, 2), np.int64), np.empty(most * self.fixed, np.uint8)
        codes = np.full((most, self.slot_count), -1, np.int32)
        cdef const uint8_t* first = <uint8_t*>items(data, 1, size)
        cdef int64_t* bound = <int64_t*>items(bounds, 16, most)
        cdef uint8_t* part = <uint8_t*>items(parts, self.fixed, most)
        cdef int32_t* code = <int32_t*>items(codes, 4 * self.slot_count, most)
        cdef const uint8_t* body
        with nogil:
            while at + HEADER <= size:
                body, length = first + at + HEADER, load32(first + at + 2)
                if load16(first + at) == self.tag and (
                    self.fixed <= length <= min(self.limit, left - at - HEADER)
                ):
                    if at + HEADER + length > size:
                        break
                    if self.is_filled(body + self.fixed, length - self.fixed):
                        memcpy(part + count * self.fixed, body, self.fixed)
                        self.read_texts(
                            body + self.fixed, body + length, code + count * self.slot_count
                        )
                        bound[2 * count], bound[2 * count + 1] = at, at + HEADER + length
                        at, count = at + HEADER + length, count + 1
                        continue
                at += 1
        at = size if size == left else at
        return bounds[:count], parts[:count * self.fixed], codes[:count], at

    def texts(self):
        """By code. A byte that is not UTF-8 is kept as a surrogate."""
        cdef Piece text
        cdef Py_ssize_t code
        found = []
        for code in range(self.pieces.table.count):
            text = piece_at(&self.pieces, code)
            found.append((<char*>text.data)[:text.size].decode("utf-8", "surrogateescape"))
        return found

    cdef inline bint is_filled(self, const uint8_t* at, Py_ssize_t left) noexcept nogil:
        cdef Py_ssize_t length, count = 0
        cdef bint may_hold_records = self.slot_of[self.tag] == UNKNOWN
        while left >= HEADER and count < MOST_TEXTS:
            length = HEADER + <Py_ssize_t>load32(at + 2)
            # With the record's own tag it is the next record, which a wrong length has swallowed.
            if length > left or not load16(at) or (may_hold_records and load16(at) == self.tag):
                return False
            at, left, count = at + length, left - length, count + 1
        return left == 0

    cdef inline int read_texts(
        self, const uint8_t* at, const uint8_t* end, int32_t* codes
    ) except -1 nogil:
        cdef int8_t slot
        cdef Piece text
        while at < end:
            slot, text = self.slot_of[load16(at)], Piece(at + HEADER, load32(at + 2))
            if 0 <= slot < self.slot_count:
                codes[slot] = code_piece(&self.pieces, text, hash_piece(text))
            self.unknown_texts += slot == UNKNOWN
            at += HEADER + text.size
        return 0
