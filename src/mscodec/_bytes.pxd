# Inline helpers for all native modules. They go through memcpy, so any alignment is fine.

from libc.stdint cimport int8_t, uint8_t, uint16_t, uint32_t, uint64_t
from libc.string cimport memcpy


cdef extern from *:
    """
    #if defined(__BYTE_ORDER__) && __BYTE_ORDER__ != __ORDER_LITTLE_ENDIAN__
    #error "mscodec needs a little-endian machine"
    #endif
    """


cdef inline uint16_t load16(const uint8_t* at) noexcept nogil:
    cdef uint16_t value
    memcpy(&value, at, 2)
    return value


cdef inline uint32_t load32(const uint8_t* at) noexcept nogil:
    cdef uint32_t value
    memcpy(&value, at, 4)
    return value


cdef inline uint64_t load64(const uint8_t* at) noexcept nogil:
    cdef uint64_t value
    memcpy(&value, at, 8)
    return value


cdef inline void store16(uint8_t* at, uint16_t value) noexcept nogil:
    memcpy(at, &value, 2)


cdef inline void store32(uint8_t* at, uint32_t value) noexcept nogil:
    memcpy(at, &value, 4)


cdef inline void store64(uint8_t* at, uint64_t value) noexcept nogil:
    memcpy(at, &value, 8)


cdef inline uint64_t load(const uint8_t* at, Py_ssize_t size) noexcept nogil:
    if size == 8:
        return load64(at)
    if size == 4:
        return load32(at)
    return load16(at) if size == 2 else at[0]


cdef inline void store(uint8_t* at, Py_ssize_t size, uint64_t value) noexcept nogil:
    if size == 8:
        store64(at, value)
    elif size == 4:
        store32(at, <uint32_t>value)
    elif size == 2:
        store16(at, <uint16_t>value)
    else:
        at[0] = <uint8_t>value


cdef inline uint64_t name_hash(
    const uint8_t* name, Py_ssize_t size, bint signed_char
) noexcept nogil:
    """The collector's id of a name: two 32-bit polynomial hashes side by side."""
    cdef uint32_t high = 0, low = 0, value
    cdef uint32_t a, b, c, d
    cdef Py_ssize_t i = 0
    if size == 0:
        return <uint64_t>-1
    while i + 4 <= size and not signed_char:  # four steps at once, which need not wait in line
        a, b, c, d = name[i], name[i + 1], name[i + 2], name[i + 3]
        high = high * 707281U + (a * 24389U + b * 841U + c * 29U + d)
        low = low * 294499921U + (a * 2248091U + b * 17161U + c * 131U + d)
        i += 4
    for i in range(i, size):
        value = <uint32_t><int8_t>name[i] if signed_char else <uint32_t>name[i]
        high = high * 29 + value
        low = low * 131 + value
    return <uint64_t>high << 32 | low
