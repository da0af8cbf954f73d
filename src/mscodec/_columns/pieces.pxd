# Numbers distinct runs of bytes, and keeps them side by side in one buffer.

from libc.stdint cimport int32_t, uint8_t, uint32_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcmp, memcpy

from mscodec._bytes cimport load64
from mscodec._columns.hashing cimport (
    Codes,
    add_code,
    add_word,
    finish,
    free_codes,
    grow_codes,
    probe,
)
from mscodec._columns.pointers cimport resized


cdef struct Piece:
    const uint8_t* data
    Py_ssize_t size

cdef struct Pieces:
    Codes table  # the row of a piece is the offset of its end
    uint8_t* data
    size_t capacity


cdef inline int open_pieces(Pieces* pieces) except -1:
    pieces.table.row_size, pieces.data = 8, <uint8_t*>resized(NULL, 0)
    return grow_codes(&pieces.table)


cdef inline void free_pieces(Pieces* pieces) noexcept:
    free_codes(&pieces.table)
    free(pieces.data)


cdef inline Piece piece_at(const Pieces* pieces, Py_ssize_t code) noexcept nogil:
    cdef uint64_t start = pieces.table.rows[code - 1] if code else 0
    return Piece(pieces.data + start, pieces.table.rows[code] - start)


cdef inline uint32_t hash_piece(Piece piece) noexcept nogil:
    cdef uint64_t state = piece.size, last = 0
    cdef Py_ssize_t i
    for i in range(piece.size // 8):
        state = add_word(state, load64(piece.data + 8 * i))
    if piece.size >= 8:
        last = load64(piece.data + piece.size - 8)
    else:
        for i in range(piece.size):
            last = last << 8 | piece.data[i]
    return finish(add_word(state, last))


cdef inline uint32_t find_piece(const Pieces* pieces, Piece wanted, uint32_t hash) noexcept nogil:
    """Its slot, or the free one where it belongs."""
    cdef uint32_t at = probe(&pieces.table, hash, hash)
    cdef Piece known
    while pieces.table.slots[at].code >= 0:
        known = piece_at(pieces, pieces.table.slots[at].code)
        if known.size == wanted.size and not memcmp(known.data, wanted.data, known.size):
            break
        at = probe(&pieces.table, at + 1, hash)
    return at


cdef inline int32_t code_piece(Pieces* pieces, Piece piece, uint32_t hash) except -1 nogil:
    cdef uint32_t at = find_piece(pieces, piece, hash)
    if pieces.table.slots[at].code >= 0:
        return pieces.table.slots[at].code
    cdef uint64_t start = pieces.table.rows[pieces.table.count - 1] if pieces.table.count else 0
    if start + piece.size > pieces.capacity:
        pieces.data = <uint8_t*>resized(pieces.data, 2 * (start + piece.size))
        pieces.capacity = 2 * (start + piece.size)
    memcpy(pieces.data + start, piece.data, piece.size)
    pieces.table.rows[pieces.table.count] = start + piece.size
    return add_code(&pieces.table, at, hash)
