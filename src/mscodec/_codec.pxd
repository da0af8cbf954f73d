# What other native modules may use of the engine.

from libc.stdint cimport uint8_t


cdef enum:
    TENSOR_BYTES = 44
    TENSOR_DIMS = 8


cdef class Tensor:
    # The tensor as a record holds it: the first eight dims, and every value modulo 2**32.
    cdef uint8_t packed[TENSOR_BYTES]
    cdef int rank
    # None, or the four values as they were given, if `packed` and `rank` do not give them back.
    cdef tuple given


# `Schema.unpack`, without the cost of a call through Python.
cdef object unpack_bytes(object schema, bytes data)
