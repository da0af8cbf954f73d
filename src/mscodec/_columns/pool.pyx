"""Distinct texts side by side in one buffer. A million names then cost no Python objects."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.unicode cimport PyUnicode_DecodeUTF8
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t
from libc.string cimport memcmp, memcpy

from mscodec._columns.pieces cimport (
    Piece,
    Pieces,
    code_piece,
    find_piece,
    free_pieces,
    hash_piece,
    open_pieces,
    piece_at,
)
from mscodec._columns.pointers cimport items, prefetch

import numpy as np

cdef enum:
    BATCH = 32


@cython.final
cdef class TextPool:
    """Equal texts have equal codes, which count from 0. Bytes that are not UTF-8 are surrogates.

    No method releases the GIL, so any thread may add texts while another reads.
    """

    cdef Pieces pieces

    def __cinit__(self):
        open_pieces(&self.pieces)

    def __dealloc__(self):
        free_pieces(&self.pieces)

    def __len__(self):
        return self.pieces.table.count

    def __getitem__(self, Py_ssize_t code):
        cdef Piece text = self.text(code)
        return PyUnicode_DecodeUTF8(<const char*>text.data, text.size, "surrogateescape")

    def __iter__(self):
        return map(self.__getitem__, range(len(self)))

    def find(self, str text not None):
        """Its code, or -1."""
        cdef bytes data = encoded(text)
        cdef Piece wanted = Piece(data, len(data))
        return self.pieces.table.slots[find_piece(&self.pieces, wanted, hash_piece(wanted))].code

    def add(self, list texts not None):
        """The code of each, and -1 for None."""
        cdef Py_ssize_t i, count = len(texts)
        codes = np.empty(count, np.int32)
        cdef int32_t* out = <int32_t*>items(codes, 4, count)
        cdef bytes data
        cdef Piece text
        for i in range(count):
            out[i] = -1
            if texts[i] is not None:
                data = encoded(texts[i])
                text = Piece(data, len(data))
                out[i] = code_piece(&self.pieces, text, hash_piece(text))
        return codes

    def add_pieces(self, bytes data not None, bounds):
        """The same for pieces of `data`. Each has a row of int64 in `bounds`: its start and end."""
        cdef Py_ssize_t i, first, count = len(bounds)
        cdef const int64_t* at = <int64_t*>items(bounds, 16, count)
        codes = np.empty(count, np.int32)
        cdef int32_t* out = <int32_t*>items(codes, 4, count)
        cdef Piece texts[BATCH]
        cdef uint32_t hashes[BATCH]
        for first in range(0, count, BATCH):
            for i in range(min(BATCH, count - first)):
                if not 0 <= at[0] <= at[1] <= len(data):
                    raise ValueError("a piece lies outside the data")
                texts[i] = Piece(<const uint8_t*>data + at[0], at[1] - at[0])
                hashes[i] = hash_piece(texts[i])
                prefetch(&self.pieces.table.slots[hashes[i] & self.pieces.table.mask])
                at += 2
            for i in range(min(BATCH, count - first)):
                out[first + i] = code_piece(&self.pieces, texts[i], hashes[i])
        return codes

    def joined(self, codes):
        """The bytes of these texts one after another, and the int64 offsets between them."""
        cdef Py_ssize_t i, count = len(codes)
        cdef const int32_t* code = <int32_t*>items(codes, 4, count)
        offsets = np.zeros(count + 1, np.int64)
        cdef int64_t* end = <int64_t*>items(offsets, 8, count + 1)
        for i in range(count):
            end[i + 1] = end[i] + self.text(code[i]).size
        cdef bytes result = PyBytes_FromStringAndSize(NULL, end[count])
        cdef char* out = result
        for i in range(count):
            memcpy(out + end[i], piece_at(&self.pieces, code[i]).data, end[i + 1] - end[i])
        return result, offsets

    def have_edge(self, codes, str edge not None, bint at_end):
        """Which texts start with `edge`, or end with it. Code -1 does not."""
        cdef Py_ssize_t i, count = len(codes)
        cdef const int32_t* code = <int32_t*>items(codes, 4, count)
        cdef bytes data = encoded(edge)
        cdef Piece text, wanted = Piece(data, len(data))
        result = np.zeros(count, bool)
        cdef uint8_t* out = <uint8_t*>items(result, 1, count)
        for i in range(count):
            if code[i] >= 0:
                text = self.text(code[i])
                if text.size >= wanted.size:
                    text.data += at_end * (text.size - wanted.size)
                    out[i] = not memcmp(text.data, wanted.data, wanted.size)
        return result

    cdef inline Piece text(self, Py_ssize_t code) except *:
        if not 0 <= code < self.pieces.table.count:
            raise IndexError(f"there is no text {code}")
        return piece_at(&self.pieces, code)


cdef bytes encoded(str text):
    try:
        return text.encode("utf-8", "surrogateescape")
    except UnicodeEncodeError:  # JSON can hold surrogates that stand for no byte
        return text.encode("utf-8", "backslashreplace")
