# Floats of 4 and 8 bytes. A NaN keeps its bits, which the processor's own conversion would change.

cdef enum:
    FRACTION_32 = 0x7FFFFF
    QUIET_32 = 0x400000
    MORE_FRACTION_BITS = 29


cdef double load_float(const uint8_t* at, Py_ssize_t size) noexcept:
    cdef uint64_t bits = load(at, size)
    cdef double number
    cdef float single
    if size == 4:
        memcpy(&single, at, 4)
        if not isnan(single):
            return single
        bits = bits >> 31 << 63 | 0x7FFULL << 52 | (bits & FRACTION_32) << MORE_FRACTION_BITS
    memcpy(&number, &bits, 8)
    return number


cdef int store_float(uint8_t* at, Py_ssize_t size, double number) except -1:
    cdef uint64_t fraction, bits = load64(<uint8_t*>&number)
    cdef float single = <float>number
    if size == 4 and isnan(number):
        fraction = bits >> MORE_FRACTION_BITS & FRACTION_32
        bits = bits >> 63 << 31 | 0xFFULL << 23 | (fraction if fraction else <uint64_t>QUIET_32)
    elif size == 4:
        if isinf(single) and not isinf(number):
            raise OverflowError
        bits = load32(<uint8_t*>&single)
    store(at, size, bits)
    return 0
