"""Columns to the packets of Perfetto's track events, without a Python object for each."""

cimport cython
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.string cimport memcpy, memmove

from mscodec._bytes cimport load, store16, store32, store64
from mscodec._columns.pointers cimport aligned, items
from mscodec.export._text.buffer cimport Buffer

import numpy as np

cdef enum:
    CHUNK = 32  # shared bytes are padded, so that they can be copied in whole chunks
    MOST_FIELDS = 256
    FIELD_BYTES = 24
    FLOW_BYTES = 10
    FRAME_BYTES = 128

cdef enum:  # tags, and pairs of a tag and a value, in the order of their bytes
    PACKET = 0x0A
    TIMESTAMP = 0x40
    ON_SEQUENCE_1 = 0x0150
    NEEDS_INTERNED_DATA = 0x0268
    TRACK_EVENT = 0x5A
    TYPE = 0x48
    SLICE_BEGIN = 1
    SLICE_END = 2
    COUNTER = 4
    TRACK_UUID = 0x58
    ANNOTATION = 0x22
    NAME_IID = 0x08
    FLOW_ID = 0x02F9

cdef struct Field:
    uint64_t tag
    const uint8_t* values
    Py_ssize_t width
    uint64_t sign  # the sign bit of a value, if it has one
    const int32_t* keys
    Py_ssize_t key_step

cdef struct Fields:
    Field fields[MOST_FIELDS]
    Py_ssize_t count


cdef inline uint8_t* varint(uint8_t* out, uint64_t value) noexcept nogil:
    while value >= 0x80:
        out[0] = <uint8_t>value | 0x80
        out += 1
        value >>= 7
    out[0] = <uint8_t>value
    return out + 1


cdef inline uint8_t* closed(uint8_t* body, uint8_t* end) noexcept nogil:
    """Puts a message's length in the byte before it, and moves it if that takes more."""
    cdef uint8_t length[10]
    cdef Py_ssize_t size = end - body, more
    if size < 0x80:
        (body - 1)[0] = <uint8_t>size
        return end
    more = varint(length, size) - length - 1
    memmove(body + more, body, size)
    memcpy(body - 1, length, more + 1)
    return end + more


cdef inline uint8_t* write_fields(uint8_t* out, Fields* plan, Py_ssize_t row) noexcept nogil:
    cdef Field* own
    cdef uint8_t* body
    cdef uint64_t value
    cdef Py_ssize_t i
    for i in range(plan.count):
        own, body = &plan.fields[i], NULL
        if own.keys:
            if own.keys[row * own.key_step] <= 0:
                continue
            store32(out, ANNOTATION | NAME_IID << 16)
            body = out + 2
            out = varint(out + 3, own.keys[row * own.key_step])
        out = varint(out, own.tag)
        value = load(own.values + row * own.width, own.width)
        if own.tag & 1:
            store64(out, value)
            out += 8
        else:
            out = varint(out, (value ^ own.sign) - own.sign)
        if body:
            (body - 1)[0] = <uint8_t>(out - body)
    return out


cdef inline uint8_t* open_packet(uint8_t* out, uint64_t time) noexcept nogil:
    store32(out, PACKET | TIMESTAMP << 16)
    return varint(out + 3, time)


@cython.final
cdef class Events:
    """The slices of a drawing, or with `ends` None the values of a counter, ready to encode.

    A field is (tag, values, keys). With keys, it is the value of a debug annotation: each key,
    or a single one for all, is the interned id of the annotation's name, or 0 to leave it out.
    """

    cdef list alive
    cdef size_t count, kind_count
    cdef Py_ssize_t longest
    cdef uint64_t shift
    cdef const uint64_t* start
    cdef const uint64_t* end
    cdef const int32_t* track
    cdef Fields fields
    # What each kind shares, already encoded.
    cdef const int32_t* kind
    cdef const uint8_t* shared
    cdef const int64_t* shared_offset
    # The flows of each row, as a linked list.
    cdef const int32_t* first_flow
    cdef const int32_t* next_flow
    cdef const uint64_t* flow_id

    def __cinit__(self, starts, ends, int64_t shift, tracks, list fields not None):
        self.alive, self.count, self.shift = [], len(starts), shift
        self.start = <uint64_t*>self.column(starts, np.int64, self.count)
        self.end = NULL if ends is None else <uint64_t*>self.column(ends, np.int64, self.count)
        self.track = <int32_t*>self.column(tracks, np.int32, self.count)
        self.read_fields(&self.fields, fields, self.count)
        self.longest = FRAME_BYTES + FIELD_BYTES * len(fields)

    def share(self, kinds, Py_ssize_t count, list fields not None):
        """Add the fields that each of `count` kinds has in all its rows."""
        cdef Fields plan
        cdef Py_ssize_t i, room = FIELD_BYTES * len(fields) * count + CHUNK
        self.read_fields(&plan, fields, count)
        cdef uint8_t* shared = <uint8_t*>self.column(np.empty(room, np.uint8), np.uint8, room)
        cdef int64_t* offset = <int64_t*>self.column(np.zeros(count + 1, "i8"), "i8", count + 1)
        with nogil:
            for i in range(count):
                offset[i + 1] = write_fields(shared + offset[i], &plan, i) - shared
        self.kind = <int32_t*>self.column(kinds, np.int32, self.count)
        self.shared, self.shared_offset, self.kind_count = shared, offset, count
        self.longest += FIELD_BYTES * len(fields)

    def link(self, rows, ids):
        """Add a flow id to each of these rows."""
        cdef Py_ssize_t i, size = len(rows), count = self.count
        cdef const int32_t* row = <int32_t*>self.column(rows, np.int32, size)
        cdef int32_t* first = <int32_t*>self.column(np.full(count, -1, "i4"), "i4", count)
        cdef int32_t* following = <int32_t*>self.column(np.empty(size, "i4"), "i4", size)
        with nogil:
            for i in range(size - 1, -1, -1):
                if <size_t>row[i] < self.count:
                    following[i], first[row[i]] = first[row[i]], <int32_t>i
        self.flow_id = <uint64_t*>self.column(ids, np.uint64, size)
        self.first_flow, self.next_flow = first, following

    cdef void* column(self, values, dtype, Py_ssize_t count) except NULL:
        values = aligned(np.ascontiguousarray(values, dtype))
        self.alive.append(values)
        return items(values, values.itemsize, count)

    cdef int read_fields(self, Fields* plan, list fields, Py_ssize_t count) except -1:
        cdef Field* own
        if len(fields) > MOST_FIELDS:
            raise ValueError("too many fields")
        plan.count = len(fields)
        for i, (tag, values, keys) in enumerate(fields):
            own, dtype = &plan.fields[i], np.dtype(np.float64) if tag & 1 else values.dtype
            own.tag, own.width, own.keys = tag, dtype.itemsize, NULL
            own.values = <uint8_t*>self.column(values, dtype, count)
            own.sign = 1ULL << 8 * own.width - 1 if dtype.kind == "i" else 0
            if keys is not None:
                own.key_step = len(keys) != 1
                own.keys = <int32_t*>self.column(keys, np.int32, count if own.key_step else 1)
        return 0

    cdef inline Py_ssize_t most_bytes(self, Py_ssize_t row) noexcept nogil:
        cdef Py_ssize_t size = self.longest
        cdef int32_t flow = self.first_flow[row] if self.first_flow else -1
        while flow >= 0:
            size, flow = size + FLOW_BYTES, self.next_flow[flow]
        return size

    cdef inline uint8_t* write_begin(self, uint8_t* out, Py_ssize_t row) noexcept nogil:
        cdef uint8_t* packet = out + 2
        cdef const int64_t* bounds
        cdef Py_ssize_t done = 0
        cdef int32_t flow = self.first_flow[row] if self.first_flow else -1
        out = open_packet(out, self.start[row] + self.shift)
        store32(out, ON_SEQUENCE_1 | NEEDS_INTERNED_DATA << 16)
        out[4] = TRACK_EVENT
        cdef uint8_t* event = out + 6
        store32(event, TYPE | (SLICE_BEGIN if self.end else COUNTER) << 8 | TRACK_UUID << 16)
        out = varint(event + 3, self.track[row])
        if self.kind and <size_t>self.kind[row] < self.kind_count:
            bounds = self.shared_offset + self.kind[row]
            while done < bounds[1] - bounds[0]:
                memcpy(out + done, self.shared + bounds[0] + done, CHUNK)
                done += CHUNK
            out += bounds[1] - bounds[0]
        out = write_fields(out, &self.fields, row)
        while flow >= 0:
            store16(out, FLOW_ID)
            store64(out + 2, self.flow_id[flow])
            out, flow = out + FLOW_BYTES, self.next_flow[flow]
        return closed(packet, closed(event, out))

    cdef inline uint8_t* write_end(self, uint8_t* out, Py_ssize_t row) noexcept nogil:
        cdef uint8_t* packet = out + 2
        cdef uint8_t* event = open_packet(out, self.end[row] + self.shift) + 4
        store32(event - 4, ON_SEQUENCE_1 | TRACK_EVENT << 16)
        store32(event, TYPE | SLICE_END << 8 | TRACK_UUID << 16)
        return closed(packet, closed(event, varint(event + 3, self.track[row])))


@cython.final
cdef class Encoder(Buffer):
    """Encodes packets into a buffer of its own, which it uses again on the next call."""

    def encode(self, Events events not None, rows):
        """Returns itself, as a buffer that holds the packets of these rows."""
        self.clear()
        cdef Py_ssize_t i, count = len(rows)
        cdef const int32_t* row = <int32_t*>items(rows, 4, count)
        cdef uint8_t* out
        if count and not 0 <= rows.min() <= rows.max() < events.count:
            raise ValueError("these are not rows of these events")
        with nogil:
            for i in range(count):
                out = events.write_begin(self.room(events.most_bytes(row[i])), row[i])
                self.size = (events.write_end(out, row[i]) if events.end else out) - self.data
        return self


def field(uint64_t number, value):
    """One field: an integer that is not negative, or bytes."""
    cdef uint8_t head[20]
    cdef bint is_bytes = isinstance(value, bytes)
    cdef uint8_t* out = varint(head, number << 3 | is_bytes << 1)
    out = varint(out, len(value) if is_bytes else value)
    return head[:out - head] + value if is_bytes else head[:out - head]
