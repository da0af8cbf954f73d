from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t


cdef enum Family:
    API, EVENT, COMPACT, ADDITIONAL

cdef enum:
    MAGIC = 0x5A5A
    API_BYTES = 40
    COMPACT_BYTES = 64
    ADDITIONAL_BYTES = 256
    # Result codes, and a value that none has.
    REFUSED = -1
    UNINITIALIZED = 6
    RAISED = -0x7FFFFFFF


cdef inline uint64_t head_word(uint64_t level, uint64_t kind) noexcept nogil:
    """The first eight bytes of a host record."""
    return MAGIC | level << 16 | kind << 32


cdef class NativeRuntime:
    # False while the runtime must not be used, which closes every gate.
    cdef bint is_ready(self) except -1
    cdef uint64_t read_clock(self) except? 0
    cdef uint32_t current_thread(self) except? 0
    cdef uint64_t name_id(self, const char* name, Py_ssize_t size) except? 0
    cdef int64_t send(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except? RAISED
    # Whether the order of records of different types is of no account just now.
    cdef bint takes_blocks(self) noexcept
    # Several records of one level and type.
    cdef int64_t send_block(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size, Py_ssize_t count
    ) except? RAISED
