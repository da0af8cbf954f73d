"""Where records start, judged by their signatures and by what a header usually looks like."""

cimport cython
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from libc.stdint cimport uint8_t, uint32_t, uint64_t

from mscodec._bytes cimport load16, load32, load64


cpdef enum Header:
    ANY
    HOST  # it has a level
    LOG  # it has a function, and a counter that steps from record to record
    NOTE
    POWER

cdef enum:
    CHAIN = 3  # signatures in a row that show a true start
    LOOKAHEAD = 16  # records within which a better place is looked for
    HEADER_BYTES = 24
    LENGTH_OFFSET = 12
    POWER_KINDS = 3

cdef struct Span:
    const uint8_t* data
    Py_ssize_t size


cdef inline Span span_of(memoryview data) except *:
    """Without the GIL, pass a view of your own: another thread could release the caller's."""
    cdef Py_buffer* view = PyMemoryView_GET_BUFFER(data)
    if not data.c_contiguous:  # which also raises if it was released
        raise ValueError("the bytes must be contiguous")
    return Span(<const uint8_t*>view.buf, view.len)


cdef inline Py_ssize_t find_word(
    const uint8_t* data, Py_ssize_t start, Py_ssize_t end, uint32_t mask, uint32_t word
) noexcept nogil:
    """The first place of `word` from `start` on; else `end`, or `start` if that is later."""
    cdef const uint8_t* at = data + start
    while at < data + end and load32(at) & mask != word:
        at += 1
    return at - data


@cython.final
cdef class Finder:
    """A record's four bytes at `offset`, under `mask`, are its `signature`.

    A `stride` of 0 means records of variable size. `functions` has a bit for each usual value of
    a log's low six bits. With `strict`, a power history must have samples and a known kind.
    """

    cdef readonly Py_ssize_t stride, smallest, largest
    #: How many bytes after a place `find` looks at.
    cdef readonly Py_ssize_t reach
    #: How many bytes of a record show whether it has the signature.
    cdef readonly Py_ssize_t signature_end
    cdef Header header
    cdef Py_ssize_t offset
    cdef uint32_t mask, signature, power_samples
    cdef int counter_shift
    cdef uint64_t functions
    cdef bint strict

    def __cinit__(
        self, Header header, Py_ssize_t stride, Py_ssize_t offset, uint32_t mask,
        uint32_t signature, *,
        Py_ssize_t length_limit=0, int counter_shift=0, uint64_t functions=0, bint strict=False
    ):
        self.header, self.stride = header, stride
        self.offset, self.mask, self.signature = offset, mask, signature
        self.counter_shift, self.functions, self.strict = counter_shift, functions, strict
        self.power_samples = (stride - 8) // 16
        self.smallest = stride or HEADER_BYTES
        self.largest = stride or HEADER_BYTES + length_limit
        self.reach = (LOOKAHEAD + CHAIN + 2) * stride or CHAIN * self.largest
        self.signature_end = max(offset + (int(mask).bit_length() + 7) // 8, min(4, self.smallest))
        least = 1 if header == ANY else 8
        if (stride < least and (stride or header != HOST)) or not 0 <= offset < self.smallest:
            raise ValueError(f"no such record has {stride} bytes and a signature at {offset}")

    def scan(self, memoryview data not None):
        """How many records with the signature start `data`, and the offset at which they end."""
        cdef memoryview held = memoryview(data)
        cdef Span span = span_of(held)
        cdef Py_ssize_t at = 0, count = 0
        with nogil:
            while self.is_whole(span, at) and self.has_signature(span, at):
                at += self.size_at(span, at)
                count += 1
        return count, at

    def begins(self, memoryview data not None):
        """Whether `data` has the signature, as far as it goes."""
        return self.has_signature(span_of(data), 0)

    def first_size(self, memoryview data not None):
        """The size that the first record claims, whether or not it is sound."""
        return self.size_at(span_of(data), 0)

    def last_size(self, memoryview records not None):
        cdef Span span = span_of(records)
        cdef Py_ssize_t at = 0, size = min(self.stride, span.size)
        while not self.stride and at < span.size:
            size = self.size_at(span, at)
            at += size
        return size

    def find(self, memoryview data not None, Py_ssize_t stop, Py_ssize_t grid):
        """Where records resume, looking from 0 to `stop`; or -1.

        Had no byte been added or removed, one would start at `grid`.
        """
        cdef memoryview held = memoryview(data)
        cdef Span span = span_of(held)
        cdef Py_ssize_t at
        with nogil:
            at = self.next_candidate(span, 0, min(stop, span.size), grid, False)
            if at >= 0 and self.stride:
                at = self.best_near(span, at, grid)
        return at

    def head_is_sound(self, memoryview data not None):
        """Whether the bytes before the signature belong to its record, and not to another."""
        cdef Span span = span_of(data)
        cdef Py_ssize_t i
        if self.header == ANY:
            return not self.offset
        if self.header != LOG or not self.is_whole(span, 0):
            return self.header != NOTE or self.is_usual(span, 0)
        if not self.functions >> (span.data[0] & 63) & 1:
            return False
        if not self.steps(span, 0) and self.steps(span, self.stride):
            return False
        if span.data[0]:
            return True
        # Padding looks just like a begin. A true one is followed by an end with the same ids.
        for i in range(1, min(LOOKAHEAD, span.size // self.stride)):
            if load32(span.data + i * self.stride + 4) == load32(span.data + 4):
                return True
        return False

    cdef inline Py_ssize_t size_at(self, Span span, Py_ssize_t at) noexcept nogil:
        if self.stride or span.size - at < HEADER_BYTES:
            return self.smallest
        return HEADER_BYTES + <Py_ssize_t>load32(span.data + at + LENGTH_OFFSET)

    cdef inline bint is_whole(self, Span span, Py_ssize_t at) noexcept nogil:
        return self.size_at(span, at) <= min(span.size - at, self.largest)

    cdef inline bint has_signature(self, Span span, Py_ssize_t at) noexcept nogil:
        cdef Py_ssize_t i
        cdef Py_ssize_t start = at + self.offset
        if span.size - start < 4:
            for i in range(span.size - start):
                if (span.data[start + i] ^ self.signature >> 8 * i) & self.mask >> 8 * i & 0xFF:
                    return False
            if self.signature or span.size - at < 4:
                return True
        elif load32(span.data + start) & self.mask != self.signature:
            return False
        if self.signature:
            return True
        if self.header == POWER:
            if load32(span.data + at) > self.power_samples:
                return False
            if self.strict and span.size - at >= 8:
                return span.data[at] != 0 and load32(span.data + at + 4) < POWER_KINDS
        for i in range(at, min(at + self.smallest, span.size)):  # zeros alone are no record
            if span.data[i]:
                return True
        return False

    cdef inline bint steps(self, Span span, Py_ssize_t at) noexcept nogil:
        if at + self.stride + 2 > span.size:
            return False
        cdef int counter = load16(span.data + at) >> self.counter_shift
        return ((load16(span.data + at + self.stride) >> self.counter_shift) - counter) & 15 == 1

    cdef bint is_usual(self, Span span, Py_ssize_t at) noexcept nogil:
        """Payloads can hold the signature by chance, but seldom a usual header with it."""
        if self.header == ANY or not self.is_whole(span, at):
            return False
        cdef const uint8_t* record = span.data + at
        cdef uint32_t i, level = load16(record + 2), count = load32(record)
        cdef uint64_t tick = 1
        if self.header == HOST:
            return 0 < level <= 30000 and level % 500 == 0
        if self.header == LOG:
            return self.functions >> (record[0] & 63) & 1 and self.steps(span, at)
        if self.header == NOTE:
            return record[0] == 1 and record[1] != 0
        if not 0 < count <= self.power_samples or load32(record + 4) >= POWER_KINDS:
            return False
        for i in range(count):
            if load64(record + 8 + 16 * i) < tick or load32(record + 16 + 16 * i) > 0xFFFF:
                return False
            tick = load64(record + 8 + 16 * i)
        return True

    cdef int chain(self, Span span, Py_ssize_t at) noexcept nogil:
        """How many signatures follow one another from `at` on. The data's end breaks no chain."""
        cdef int count
        for count in range(CHAIN):
            if not self.has_signature(span, at) or self.size_at(span, at) > self.largest:
                return count
            at = min(at + self.size_at(span, at), span.size)
        return CHAIN

    cdef Py_ssize_t next_candidate(
        self, Span span, Py_ssize_t start, Py_ssize_t stop, Py_ssize_t grid, bint only_usual
    ) noexcept nogil:
        cdef Py_ssize_t at = start, end = min(stop, span.size - self.smallest + 1)
        cdef Py_ssize_t words_end = min(end, span.size - self.offset - 3)
        cdef int needed
        cdef bint usual, on_grid
        while True:
            at = find_word(span.data + self.offset, at, words_end, self.mask, self.signature)
            if at >= end:
                return -1
            on_grid = (at - grid) % self.stride == 0 if self.stride else at == grid
            usual = self.is_usual(span, at)
            if usual or (not only_usual and (self.signature or on_grid)):
                # Lying on the old grid and looking usual each count for as much as a signature.
                needed = CHAIN - (1 if on_grid else 0) - (1 if usual else 0)
                if self.is_whole(span, at) and self.chain(span, at) >= needed:
                    return at
            at += 1

    cdef Py_ssize_t best_near(self, Span span, Py_ssize_t at, Py_ssize_t grid) noexcept nogil:
        """Of places that exclude one another, the usual one, and then the one on the old grid."""
        cdef Py_ssize_t other
        if not self.is_usual(span, at):
            other = self.next_candidate(span, at, at + LOOKAHEAD * self.stride, grid, True)
            if other >= 0 and (other - at) % self.stride:
                at = other
        other = at + ((grid - at) % self.stride + self.stride) % self.stride
        if self.is_whole(span, other) and self.chain(span, other) == CHAIN:
            if self.is_usual(span, other) or not self.is_usual(span, at):
                return other
        return at
