# What other native modules may use of the engine.

from libc.stdint cimport uint8_t


cdef enum:
    TENSOR_BYTES = 44
    TENSOR_DIMS = 8


cdef class Tensor:
    cdef readonly tuple shape
    cdef readonly object data_type, format, tensor_type
    # The tensor as a record holds it: the first eight dims, and every value modulo 2**32.
    cdef uint8_t packed[TENSOR_BYTES]
    # Why `packed` is not the whole truth, as (field, reason), or None.
    cdef tuple misfit


# `Schema.unpack`, without the cost of a call through Python.
cdef object unpack_bytes(object schema, bytes data)
