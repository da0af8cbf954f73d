"""Columns to the packets of Perfetto's track events, without a Python object for each."""

cimport cython
from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdint cimport int32_t, int64_t, uint8_t, uint64_t
from libc.stdlib cimport free
from libc.string cimport memcpy, memmove

from mscodec._bytes cimport store16, store32, store64
from mscodec._columns cimport items, resized

import numpy as np

cdef enum:
    CHUNK = 32  # shared bytes are padded, so that they can be copied in whole chunks
    MOST_FIELDS = 256
    FIELD_BYTES = 24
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
    const uint64_t* values
    const int32_t* keys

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
    cdef const Field* own
    cdef uint8_t* body
    cdef Py_ssize_t i
    for i in range(plan.count):
        own, body = &plan.fields[i], NULL
        if own.keys:
            if own.keys[row] <= 0:
                continue
            store32(out, ANNOTATION | NAME_IID << 16)
            body = out + 2
            out = varint(out + 3, own.keys[row])
        out = varint(out, own.tag)
        if own.tag & 1:
            store64(out, own.values[row])
            out += 8
        else:
            out = varint(out, own.values[row])
        if body:
            (body - 1)[0] = <uint8_t>(out - body)
    return out


cdef int read_fields(Fields* result, list fields, Py_ssize_t count) except -1:
    if len(fields) > MOST_FIELDS:
        raise ValueError("too many fields")
    result.count = len(fields)
    for i, (tag, values, keys) in enumerate(fields):
        result.fields[i].tag = tag
        result.fields[i].values = <uint64_t*>items(values, 8, count)
        result.fields[i].keys = NULL if keys is None else <int32_t*>items(keys, 4, count)
    return 0


@cython.final
cdef class Shared:
    """The encoded fields of each kind of event.

    A field is (tag, 64-bit values, keys). With keys it is the value of a debug annotation,
    and each key is the interned id of that annotation's name, or 0 to leave it out.
    """

    cdef object blob, offsets
    cdef Py_ssize_t longest

    def __init__(self, list fields, Py_ssize_t count):
        cdef Fields plan
        read_fields(&plan, fields, count)
        self.longest = FIELD_BYTES * plan.count
        self.blob = np.empty(self.longest * count + CHUNK, np.uint8)
        self.offsets = np.zeros(count + 1, np.int64)
        cdef uint8_t* start = <uint8_t*>items(self.blob, 1, len(self.blob))
        cdef int64_t* offset = <int64_t*>items(self.offsets, 8, count + 1)
        cdef Py_ssize_t kind
        with nogil:
            for kind in range(count):
                offset[kind + 1] = write_fields(start + offset[kind], &plan, kind) - start


@cython.final
cdef class Flows:
    """The ids of the arrows that touch each of `count` rows."""

    cdef readonly object first
    cdef object following, ids

    def __init__(self, Py_ssize_t count, rows, ids):
        cdef Py_ssize_t i, size = len(rows)
        self.first, self.following = np.full(count, -1, np.int32), np.full(size, -1, np.int32)
        self.ids = ids
        cdef const int32_t* row = <int32_t*>items(rows, 4, size)
        cdef int32_t* first = <int32_t*>items(self.first, 4, count)
        cdef int32_t* following = <int32_t*>items(self.following, 4, size)
        with nogil:
            for i in range(size - 1, -1, -1):
                if <size_t>row[i] < <size_t>count:
                    following[i], first[row[i]] = first[row[i]], <int32_t>i


cdef inline uint8_t* open_event(uint8_t* out, uint64_t time) noexcept nogil:
    store32(out, PACKET | TIMESTAMP << 16)
    return varint(out + 3, time)


@cython.final
cdef class Encoder:
    """Encodes packets into a buffer of its own, which it uses again on the next call."""

    cdef uint8_t* buffer
    cdef Py_ssize_t capacity, size, views

    def __dealloc__(self):
        free(self.buffer)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.buffer, self.size, True, flags)
        self.views += 1

    def __releasebuffer__(self, Py_buffer* view):
        self.views -= 1

    def events(
        self, starts, ends, tracks, kinds, Shared shared not None, list fields,
        Flows flows not None, first_flows
    ):
        """A begin and an end for each slice, or with `ends` None a counter's value.

        Returns itself, as a buffer that holds them.
        """
        if self.views:
            raise BufferError("the last packets are still in use")
        cdef Py_ssize_t row, done, size, needed, count = len(starts)
        cdef size_t kind_count = len(shared.offsets) - 1, flow_count = len(flows.following)
        cdef const uint64_t* start = <uint64_t*>items(starts, 8, count)
        cdef const uint64_t* end = NULL if ends is None else <uint64_t*>items(ends, 8, count)
        cdef const int32_t* track = <int32_t*>items(tracks, 4, count)
        cdef const int32_t* kind = <int32_t*>items(kinds, 4, count)
        cdef const int32_t* first = <int32_t*>items(first_flows, 4, count)
        cdef const int32_t* following = <int32_t*>items(flows.following, 4, flow_count)
        cdef const uint64_t* flow_id = <uint64_t*>items(flows.ids, 8, flow_count)
        cdef const uint8_t* blob = <uint8_t*>items(shared.blob, 1, len(shared.blob))
        cdef const int64_t* offset = <int64_t*>items(shared.offsets, 8, kind_count + 1)
        cdef uint8_t* out
        cdef uint8_t* packet
        cdef uint8_t* event
        cdef int32_t flow
        cdef Fields plan
        read_fields(&plan, fields, count)
        cdef Py_ssize_t longest = FRAME_BYTES + shared.longest + FIELD_BYTES * plan.count
        cdef Py_ssize_t filled = 0
        self.size = 0
        with nogil:
            for row in range(count):
                needed, flow = filled + longest, first[row]
                while <size_t>flow < flow_count:
                    needed, flow = needed + 10, following[flow]
                if needed > self.capacity:
                    self.buffer = <uint8_t*>resized(self.buffer, 2 * needed)
                    self.capacity = 2 * needed

                packet = self.buffer + filled + 2
                out = open_event(packet - 2, start[row])
                store32(out, ON_SEQUENCE_1 | NEEDS_INTERNED_DATA << 16)
                out[4], event = TRACK_EVENT, out + 6
                store32(event, TYPE | (SLICE_BEGIN if end else COUNTER) << 8 | TRACK_UUID << 16)
                out = varint(event + 3, track[row])
                if <size_t>kind[row] < kind_count:
                    done, size = 0, offset[kind[row] + 1] - offset[kind[row]]
                    while done < size:
                        memcpy(out + done, blob + offset[kind[row]] + done, CHUNK)
                        done += CHUNK
                    out += size
                out = write_fields(out, &plan, row)
                flow = first[row]
                while <size_t>flow < flow_count:
                    store16(out, FLOW_ID)
                    store64(out + 2, flow_id[flow])
                    out, flow = out + 10, following[flow]
                out = closed(packet, closed(event, out))

                if end:
                    packet = out + 2
                    out = open_event(out, end[row])
                    store32(out, ON_SEQUENCE_1 | TRACK_EVENT << 16)
                    event = out + 4
                    store32(event, TYPE | SLICE_END << 8 | TRACK_UUID << 16)
                    out = closed(packet, closed(event, varint(event + 3, track[row])))
                filled = out - self.buffer
        self.size = filled
        return self


def field(uint64_t number, value):
    """One field: an integer that is not negative, or bytes."""
    cdef uint8_t head[20]
    cdef bint is_bytes = isinstance(value, bytes)
    cdef uint8_t* out = varint(head, number << 3 | is_bytes << 1)
    out = varint(out, len(value) if is_bytes else value)
    return head[:out - head] + value if is_bytes else head[:out - head]
