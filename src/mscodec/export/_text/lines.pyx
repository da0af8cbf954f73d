"""Columns to lines of text, without a Python object for each value."""

cimport cython
from cpython.bytes cimport PyBytes_FromStringAndSize
from libc.math cimport fabs, floor, isfinite, llrint, log10, pow
from libc.stdint cimport INT64_MIN, int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.stdio cimport snprintf
from libc.string cimport memcpy, memmove, memset

from mscodec._bytes cimport load32, load64, store32, store64
from mscodec._columns.pieces cimport Piece
from mscodec._columns.pointers cimport LINE, aligned, items, prefetch
from mscodec.export._text.buffer cimport Buffer

import numpy as np


cdef extern from *:
    int __builtin_ctzll(unsigned long long) nogil

cdef enum Style:
    LITERAL, TEXT, INTEGER, UNSIGNED, MICROS, FIXED, SHORT, TRIM, REAL

cdef enum:
    CHUNK = 32  # texts are padded, so that they can be copied in whole chunks
    LONGEST_NUMBER = 320
    BATCH = 32  # rows
    SECOND = 1000000000

# As unsigned numbers, the bits of doubles from 0 on are in order, and all others come after them.
cdef uint64_t BITS_OF_9999 = np.float64(9999).view(np.uint64)

STYLES = ("literal", "text", "integer", "unsigned", "micros", "fixed", "short", "trim", "real")

cdef struct Part:
    Style style
    const void* values
    Py_ssize_t rows
    Piece suffix, missing
    const uint8_t* blob
    const int64_t* offsets
    size_t text_count
    # Times in a column mostly fall in one second, whose digits are kept.
    uint64_t second
    uint8_t head[CHUNK]
    Py_ssize_t head_size

cdef uint32_t TRIPLES[1000]
TRIPLES[:] = [int.from_bytes(b"%03d." % number, "little") for number in range(1000)]
# Texts of a few bytes with their length in the highest: numbers, and by style three decimals.
cdef uint64_t WHOLES[10000]
cdef uint64_t DECIMALS[3][1000]


cdef void fill_tables() noexcept:
    cdef uint64_t number, word, size
    cdef uint8_t digits[16]
    for number in range(10000):
        size = write_small(digits, number) - digits
        WHOLES[number] = load32(digits) | size << 56
    for number in range(1000):
        word, size = TRIPLES[number] << 8 | c".", 4 - (number % 10 == 0) - (number % 100 == 0)
        DECIMALS[0][number] = word | 4ULL << 56
        DECIMALS[1][number] = word | size << 56
        DECIMALS[2][number] = word | (size if number else 0) << 56


fill_tables()


@cython.final
cdef class Texts:
    """Byte strings by number."""

    cdef bytes blob
    cdef object offsets
    cdef Py_ssize_t longest

    def __cinit__(self, values=()):
        values = list(values)
        offsets = np.zeros(len(values) + 1, np.int64)
        cdef int64_t* end = <int64_t*>items(offsets, 8, len(offsets))
        cdef Py_ssize_t i
        for i in range(len(values)):
            end[i + 1] = end[i] + len(<bytes?>values[i])
        self.adopt(b"".join(values), offsets)

    @staticmethod
    def cut(bytes data not None, offsets):
        """The pieces of `data` between int64 offsets."""
        if offsets[0] or offsets[len(offsets) - 1] != len(data) or (np.diff(offsets) < 0).any():
            raise ValueError("the offsets do not describe these bytes")
        return Texts().adopt(data, offsets)

    def pieces(self):
        """Bytes, and where each text starts and ends in them."""
        return self.blob, np.column_stack([self.offsets[:len(self)], self.offsets[1:]])

    def __len__(self):
        return len(self.offsets) - 1

    def __add__(self, Texts other not None):
        size = self.offsets[len(self)]
        return Texts().adopt(
            self.blob[:size] + other.blob, np.append(self.offsets, other.offsets[1:] + size)
        )

    cdef Texts adopt(self, bytes blob, offsets):
        return self.take_over(blob + bytes(CHUNK), offsets)

    cdef Texts take_over(self, bytes padded, offsets):
        cdef Py_ssize_t i, count = len(offsets) - 1
        cdef const int64_t* end = <int64_t*>items(offsets, 8, count + 1)
        self.blob, self.offsets, self.longest = padded, offsets, 0
        for i in range(count):
            self.longest = max(self.longest, end[i + 1] - end[i])
        return self

    def joined(self, codes, offsets, bytes separator not None):
        """A text for each list: the texts of its `codes`, with `separator` between them."""
        cdef Py_ssize_t i, j, size, lists = len(offsets) - 1, count = len(codes)
        cdef const int32_t* bounds = <int32_t*>items(offsets, 4, lists + 1)
        cdef const int32_t* code = <int32_t*>items(codes, 4, count)
        cdef const int64_t* own = <int64_t*>items(self.offsets, 8, len(self.offsets))
        cdef Piece between = Piece(separator, len(separator))
        cdef size_t known = len(self)
        ends = np.zeros(lists + 1, np.int64)
        cdef int64_t* end = <int64_t*>items(ends, 8, lists + 1)
        for i in range(lists):
            size = between.size * max(bounds[i + 1] - bounds[i] - 1, 0)
            for j in range(bounds[i], bounds[i + 1]):
                if not 0 <= j < count or <size_t>code[j] >= known:
                    raise ValueError("these are not lists of these texts")
                size += own[code[j] + 1] - own[code[j]]
            end[i + 1] = end[i] + size
        cdef bytes blob = PyBytes_FromStringAndSize(NULL, end[lists] + CHUNK)
        cdef uint8_t* out = blob
        cdef const uint8_t* data = self.blob
        with nogil:
            for i in range(lists):
                for j in range(bounds[i], bounds[i + 1]):
                    if j > bounds[i]:
                        memcpy(out, between.data, between.size)
                        out += between.size
                    out = copy(out, Piece(data + own[code[j]], own[code[j] + 1] - own[code[j]]))
            memset(out, 0, CHUNK)
        return Texts().take_over(blob, ends)


cdef inline uint8_t* copy(uint8_t* out, Piece piece) noexcept nogil:
    cdef Py_ssize_t done = CHUNK
    memcpy(out, piece.data, CHUNK)
    while done < piece.size:
        memcpy(out + done, piece.data + done, CHUNK)
        done += CHUNK
    return out + piece.size


cdef inline uint64_t eight_digits(uint32_t value) noexcept nogil:
    """The digits of a value below 10**8, one a byte, the first in the lowest."""
    cdef uint64_t both = value // 10000 | <uint64_t>(value % 10000) << 32
    cdef uint64_t high = (both * 10486 >> 20) & 0x7F0000007FULL
    both = high | (both - high * 100) << 16
    high = (both * 103 >> 10) & 0x000F000F000F000FULL
    return high | (both - high * 10) << 8


cdef inline uint8_t* write_small(uint8_t* out, uint32_t value) noexcept nogil:
    cdef uint64_t digits = eight_digits(value)
    cdef int zeros = __builtin_ctzll(digits | 1ULL << 56) >> 3
    store64(out, digits >> 8 * zeros | 0x3030303030303030ULL)
    return out + 8 - zeros


cdef inline uint8_t* write_unsigned(uint8_t* out, uint64_t value) noexcept nogil:
    cdef uint64_t high = value // 100000000
    if not high:
        return write_small(out, <uint32_t>value)
    if high < 100000000:
        out = write_small(out, <uint32_t>high)
    else:
        out = write_small(out, <uint32_t>(high // 100000000))
        store64(out, eight_digits(high % 100000000) | 0x3030303030303030ULL)
        out += 8
    store64(out, eight_digits(value - high * 100000000) | 0x3030303030303030ULL)
    return out + 8


cdef inline uint8_t* write_integer(uint8_t* out, int64_t value, bint in_thousandths) noexcept nogil:
    cdef uint64_t size = -<uint64_t>value if value < 0 else <uint64_t>value
    out[0] = c"-"
    if not in_thousandths:
        return write_unsigned(out + (value < 0), size)
    out = write_unsigned(out + (value < 0), size // 1000)
    store32(out, TRIPLES[size % 1000] << 8 | c".")
    return out + 4


cdef inline uint8_t* write_micros(uint8_t* out, Part* part, int64_t ns) noexcept nogil:
    if ns < SECOND:
        return write_integer(out, ns, True)
    if <uint64_t>ns - part.second >= SECOND:
        part.second = ns - ns % SECOND
        part.head_size = write_unsigned(part.head, ns // SECOND) - part.head
    cdef uint32_t rest = ns - part.second
    cdef uint32_t micros = rest // 1000, millis = rest // 1000000
    memcpy(out, part.head, 16)
    out += part.head_size
    store32(out, TRIPLES[millis])
    store32(out + 3, TRIPLES[micros - 1000 * millis])
    store32(out + 7, TRIPLES[rest - 1000 * micros])
    return out + 10


cdef inline uint8_t* write_small_decimal(uint8_t* out, double value, Style style) noexcept nogil:
    """From 0 to 9999, as nearly all are. No digit costs a branch."""
    cdef uint32_t thousandths = <uint32_t>llrint(value * 1000)
    cdef uint32_t whole = thousandths // 1000
    cdef uint64_t head = WHOLES[whole]
    cdef uint64_t tail = DECIMALS[<int>style - <int>FIXED][thousandths - 1000 * whole]
    store64(out, head)
    store64(out + (head >> 56), tail)
    return out + (head >> 56) + (tail >> 56)


cdef uint8_t* write_decimal(uint8_t* out, double value, Style style) noexcept nogil:
    if fabs(value) < 9e15:
        out = write_integer(out, llrint(value * 1000), True)
    else:
        out += snprintf(<char*>out, LONGEST_NUMBER, "%.0f.000", value)
    cdef const uint8_t* decimals = out - 3
    if style == FIXED or decimals[2] != c"0":
        return out
    if decimals[1] != c"0":
        return out - 1
    return out - (4 if style == TRIM and decimals[0] == c"0" else 2)


cdef uint8_t* write_real(uint8_t* out, double value) noexcept nogil:
    """About 15 significant digits, as JSON has numbers. snprintf depends on the locale."""
    out[0] = c"-"
    out += value < 0
    value = fabs(value)
    cdef int decimals = 14 - <int>floor(log10(value)) if value else 0
    cdef int first = min(decimals, 300)  # a higher power of ten is no double
    cdef uint64_t digits = llrint(value * pow(10, first) * pow(10, decimals - first))
    if value > 1.7976931348623e308:  # rounded up, it would be infinite
        digits -= 1
    while digits and digits % 10 == 0 and not -1 < decimals < 2:
        digits //= 10
        decimals -= 1
    cdef uint8_t* end = write_unsigned(out, digits)
    cdef Py_ssize_t zeros = decimals + 1 - (end - out)
    if decimals < 0 or zeros > 6:
        end[0] = c"e"
        return write_integer(end + 1, -decimals, False)
    if zeros > 0:
        memmove(out + zeros, out, end - out)
        memcpy(out, b"000000", zeros)
        end += zeros
    memmove(end - decimals + 1, end - decimals, decimals)
    (end - decimals)[0] = c"."
    end[1] = c"0"
    return end + 1 + (decimals == 0)


cdef inline void look_up(
    const Part* part, Py_ssize_t first, Py_ssize_t count, Piece* cells, Py_ssize_t width
) noexcept nogil:
    """A text and its suffix for each row. The processor fetches those of many rows in parallel."""
    cdef const int32_t* codes = <const int32_t*>part.values + first
    cdef const int64_t* bounds
    cdef Py_ssize_t i
    for i in range(BATCH, min(2 * BATCH, part.rows - first)):
        prefetch(part.offsets + min(<size_t>codes[i], part.text_count))
    for i in range(count):
        if <size_t>codes[i] < part.text_count:
            bounds = part.offsets + codes[i]
            cells[0] = Piece(part.blob + bounds[0], bounds[1] - bounds[0])
            prefetch(part.blob + bounds[0])
            prefetch(part.blob + min(bounds[0] + LINE, bounds[1]))
            prefetch(part.blob + bounds[1])
        else:
            cells[0] = part.missing
        if part.suffix.size:
            cells[1] = part.suffix
            cells[1].size *= <size_t>codes[i] < part.text_count
        cells += width


cdef inline uint8_t* write_number(
    uint8_t* out, Part* part, Style style, int64_t number
) noexcept nogil:
    """NULL if it is missing."""
    if style == UNSIGNED:
        return write_unsigned(out, <uint64_t>number)
    if style == INTEGER or style == MICROS:
        if number == INT64_MIN:
            return NULL
        if style == MICROS:
            return write_micros(out, part, number)
        return write_integer(out, number, False)
    cdef double value
    memcpy(&value, &number, 8)
    if style != REAL and <uint64_t>number < BITS_OF_9999:
        return write_small_decimal(out, value, style)
    if not isfinite(value):
        return NULL
    return write_real(out, value) if style == REAL else write_decimal(out, value, style)


cdef inline uint8_t* write_numbers(
    uint8_t* out, Part* part, Style style, Py_ssize_t first, Py_ssize_t count, Piece* cells,
    Py_ssize_t width
) noexcept nogil:
    cdef const int64_t* numbers = <const int64_t*>part.values + first
    cdef Piece suffix = part.suffix
    cdef uint64_t short_suffix = load64(suffix.data)
    cdef uint8_t* end
    cdef Py_ssize_t i
    for i in range(BATCH, min(2 * BATCH, part.rows - first), 8):
        prefetch(numbers + i)  # there are too many columns for the processor to follow
    for i in range(count):
        end = write_number(out, part, style, numbers[i])
        if not end:
            cells[i * width] = part.missing
            continue
        if suffix.size <= 8:
            store64(end, short_suffix)
        else:
            copy(end, suffix)
        end += suffix.size
        cells[i * width], out = Piece(out, end - out), end
    return out


cdef void make_cells(
    Part* parts, Py_ssize_t part_count, Py_ssize_t first, Py_ssize_t count, Piece* cells,
    Py_ssize_t width, uint8_t* scratch
) noexcept nogil:
    """The pieces of some rows. A column at a time, few branches are guessed wrong."""
    cdef Part* part
    cdef Py_ssize_t i, j
    for j in range(part_count):
        part = parts + j
        if part.style == LITERAL:
            for i in range(count):
                cells[i * width] = part.suffix
        elif part.style == TEXT:
            look_up(part, first, count, cells, width)
        elif part.style == SHORT:  # the usual ones as constants
            scratch = write_numbers(scratch, part, SHORT, first, count, cells, width)
        elif part.style == MICROS:
            scratch = write_numbers(scratch, part, MICROS, first, count, cells, width)
        else:
            scratch = write_numbers(scratch, part, part.style, first, count, cells, width)
        cells += cell_count(part)


cdef inline Py_ssize_t cell_count(const Part* part) noexcept nogil:
    return 1 + (part.style == TEXT and part.suffix.size > 0)


@cython.final
cdef class Printer(Buffer):
    """Prints rows into a buffer of its own, which it uses again on the next call.

    A row is its parts in turn. A part is bytes, or (style, values, suffix, missing[, texts]).
    A missing value (code -1, the least int64, NaN) prints as `missing`, without the suffix.
    """

    def print(self, parts, Py_ssize_t count):
        """Returns itself, as a buffer that holds the rows."""
        self.fill(parts, count, NULL)
        return self

    def texts(self, parts, Py_ssize_t count):
        """A text for each row."""
        offsets = np.zeros(count + 1, np.int64)
        self.fill(parts, count, <int64_t*>items(offsets, 8, count + 1))
        memset(self.room(CHUNK), 0, CHUNK)
        return Texts().take_over((<char*>self.data)[:self.size + CHUNK], offsets)

    cdef int fill(self, parts, Py_ssize_t count, int64_t* offsets) except -1:
        self.clear()
        cdef Py_ssize_t i, row, rows, first = 0, part_count = len(parts), width = 0
        cdef Py_ssize_t size, longest = 2 * CHUNK, of_numbers = CHUNK
        plan_memory = np.zeros((part_count, sizeof(Part) // 8), np.uint64)
        cdef Part* plan = <Part*>items(plan_memory, sizeof(Part), part_count)
        cdef list alive = []
        for i in range(part_count):
            size = prepare(&plan[i], parts[i], count, alive)
            longest, width = longest + size, width + cell_count(&plan[i])
            of_numbers += size * (plan[i].style != TEXT and plan[i].style != LITERAL)
        alive.append(np.empty((BATCH * width, 2), np.uint64))
        cdef Piece* cells = <Piece*>items(alive[len(alive) - 1], sizeof(Piece), BATCH * width)
        alive.append(np.empty(BATCH * of_numbers, np.uint8))
        cdef uint8_t* scratch = <uint8_t*>items(alive[len(alive) - 1], BATCH, of_numbers)
        cdef uint8_t* out
        with nogil:
            while first < count:
                rows = min(BATCH, count - first)
                make_cells(plan, part_count, first, rows, cells, width, scratch)
                out = self.room(rows * longest)
                for row in range(rows):
                    for i in range(row * width, (row + 1) * width):
                        out = copy(out, cells[i])
                    if offsets:
                        offsets[first + row + 1] = out - self.data
                self.size, first = out - self.data, first + rows
        return 0


cdef Piece padded(bytes text, list alive) except *:
    cdef bytes with_padding = text + bytes(CHUNK)
    alive.append(with_padding)
    return Piece(with_padding, len(text))


cdef Py_ssize_t prepare(Part* part, spec, Py_ssize_t count, list alive) except -1:
    """Returns the most bytes that the part takes in a row."""
    cdef Texts texts
    if isinstance(spec, bytes):
        part.style, part.suffix = LITERAL, padded(spec, alive)
        return len(spec)
    style, values, suffix, missing = spec[:4]
    part.style = <Style><int>STYLES.index(style)
    part.suffix, part.missing = padded(suffix, alive), padded(missing, alive)
    dtype = {TEXT: "i4", INTEGER: "i8", MICROS: "i8", UNSIGNED: "u8"}.get(part.style, "f8")
    values = aligned(np.ascontiguousarray(values, dtype))
    alive.append(values)
    part.values, part.rows = items(values, values.itemsize, count), count
    if part.style != TEXT:
        return LONGEST_NUMBER + len(suffix) + len(missing)
    texts = spec[4]
    if texts is None:
        raise TypeError("a text part needs its texts")
    alive.append(texts)
    part.blob, part.text_count = texts.blob, len(texts)
    part.offsets = <int64_t*>items(texts.offsets, 8, len(texts) + 1)
    return texts.longest + len(suffix) + len(missing)
