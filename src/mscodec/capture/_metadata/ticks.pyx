"""The loop of `Clock`."""

from libc.stdint cimport uint64_t

from mscodec._columns.pointers cimport items

import numpy as np


def scale(
    ticks, uint64_t numerator, uint64_t denominator, uint64_t carry, uint64_t base,
    uint64_t lowest, uint64_t highest
):
    """`base + (tick * numerator + carry) // denominator` for each uint64 tick, modulo 2**64.

    None if any is outside `lowest` to `highest`. `(numerator + 1) * denominator` must fit 64 bits.
    """
    cdef Py_ssize_t i, count = ticks.size
    result = np.empty(ticks.shape, np.int64)
    cdef const uint64_t* tick = <uint64_t*>items(ticks, 8, count)
    cdef uint64_t* out = <uint64_t*>items(result, 8, count)
    cdef uint64_t furthest = 0
    with nogil:
        for i in range(count):
            furthest = max(furthest, tick[i] - lowest)
            if denominator == 1:
                out[i] = base + tick[i] * numerator
            else:
                out[i] = base + tick[i] // denominator * numerator + (
                    (tick[i] % denominator * numerator + carry) // denominator
                )
    return result if furthest <= highest - lowest else None
