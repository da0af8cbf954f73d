"""Numbering the lists of tensors in TensorInfo records. A server has very many distinct ones."""

cimport cython
from libc.stdint cimport int32_t, uint8_t, uint32_t
from libc.string cimport memcpy

from mscodec._bytes cimport load32
from mscodec._columns.pieces cimport (
    Piece,
    Pieces,
    code_piece,
    free_pieces,
    hash_piece,
    open_pieces,
    piece_at,
)
from mscodec._columns.pointers cimport LINE, items, prefetch

import numpy as np

cdef enum:
    RECORD = 256  # bytes
    COUNT_AT = 32
    TENSORS_AT = 36
    SLOTS = 5
    HEAD = 3  # a tensor is so many words, and then its dims
    DIMS = 8
    BATCH = 32


@cython.final
cdef class TensorLists:
    """A list is kept without its unused slots and dims, so that many fit in the cache."""

    cdef Pieces pieces

    def __cinit__(self):
        open_pieces(&self.pieces)

    def __dealloc__(self):
        free_pieces(&self.pieces)

    def __len__(self):
        return self.pieces.table.count

    def feed(self, block):
        """The code of each record's list."""
        cdef Py_ssize_t first = 0, count = len(block) // RECORD
        cdef const uint8_t* records = <uint8_t*>items(block, RECORD, count)
        codes = np.empty(count, np.int32)
        cdef int32_t* out = <int32_t*>items(codes, 4, count)
        with nogil:
            while first < count:
                code_batch(
                    &self.pieces, records + first * RECORD, min(BATCH, count - first), out + first
                )
                first += BATCH
        return codes

    def tensors(self, codes):
        """How many tensors each list has; and all of them as in a record, with unused dims 0."""
        cdef Py_ssize_t i, total = 0, count = len(codes)
        cdef const int32_t* code = <int32_t*>items(codes, 4, count)
        lengths = np.empty(count, np.int32)
        cdef int32_t* length = <int32_t*>items(lengths, 4, count)
        for i in range(count):
            if not 0 <= code[i] < self.pieces.table.count:
                raise IndexError(f"there is no list {code[i]}")
            length[i] = load32(piece_at(&self.pieces, code[i]).data)
            total += length[i]
        words = np.zeros((total, HEAD + DIMS), np.uint32)
        cdef uint32_t* out = <uint32_t*>items(words, 4 * (HEAD + DIMS), total)
        cdef const uint32_t* at
        cdef int32_t _
        with nogil:
            for i in range(count):
                at = <const uint32_t*>piece_at(&self.pieces, code[i]).data + 1
                for _ in range(length[i]):
                    memcpy(out, at + 1, 4 * (HEAD + at[0]))
                    at, out = at + 1 + HEAD + at[0], out + HEAD + DIMS
        return lengths, words


cdef inline int code_batch(
    Pieces* pieces, const uint8_t* records, Py_ssize_t count, int32_t* out
) except -1 nogil:
    """Each step is taken for all records, so that the processor fetches what the next needs."""
    cdef uint32_t words[BATCH * (1 + SLOTS * (1 + HEAD + DIMS))]
    cdef uint32_t hashes[BATCH]
    cdef Piece lists[BATCH]
    cdef uint32_t* free = words
    cdef const uint8_t* known
    cdef Py_ssize_t i
    for i in range(count):
        lists[i] = Piece(<uint8_t*>free, 4 * shorten(records + i * RECORD, free))
        free += lists[i].size // 4
    for i in range(count):
        hashes[i] = hash_piece(lists[i])
        prefetch(&pieces.table.slots[hashes[i] & pieces.table.mask])
    for i in range(count):
        out[i] = max(pieces.table.slots[hashes[i] & pieces.table.mask].code, 0)
        prefetch(pieces.table.rows + out[i])
    for i in range(count if pieces.table.count else 0):
        known = piece_at(pieces, out[i]).data
        prefetch(known)
        prefetch(known + LINE)
    for i in range(count):
        out[i] = code_piece(pieces, lists[i], hashes[i])
    return 0


cdef inline Py_ssize_t shorten(const uint8_t* record, uint32_t* out) noexcept nogil:
    """Writes the number of tensors, and each with its rank before it. Returns how many words."""
    cdef const uint8_t* tensor = record + TENSORS_AT
    cdef Py_ssize_t _, rank, size = 1
    out[0] = min(load32(record + COUNT_AT), <uint32_t>SLOTS)
    for _ in range(out[0]):
        rank = 0
        while rank < DIMS and load32(tensor + 4 * (HEAD + rank)):
            rank += 1
        out[size] = rank
        memcpy(out + size + 1, tensor, 4 * (HEAD + DIMS))
        size, tensor = size + 1 + HEAD + rank, tensor + 4 * (HEAD + DIMS)
    return size


def shapes_of(words, rows):
    """The offsets and the dims of these tensors, which `words` holds as records do."""
    cdef Py_ssize_t i, rank, size = len(words), count = len(rows)
    cdef const uint32_t* tensors = <uint32_t*>items(words, 4 * (HEAD + DIMS), size)
    cdef const int32_t* row = <int32_t*>items(rows, 4, count)
    offsets, dims = np.zeros(count + 1, np.int32), np.empty(DIMS * count, np.uint32)
    cdef int32_t* end = <int32_t*>items(offsets, 4, count + 1)
    cdef uint32_t* out = <uint32_t*>items(dims, 4 * DIMS, count)
    cdef const uint32_t* own
    with nogil:
        for i in range(count):
            own, rank = tensors + (HEAD + DIMS) * <Py_ssize_t>row[i] + HEAD, 0
            while 0 <= row[i] < size and rank < DIMS and own[rank]:
                out[end[i] + rank] = own[rank]
                rank += 1
            end[i + 1] = end[i] + rank
    return offsets, dims[:end[count]]
