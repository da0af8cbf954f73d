# cython: binding=False
"""Calls into CANN's libprofapi, and the callback through which it sends commands."""

from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from mscodec._bytes cimport load32, load64
from mscodec.runtime._native cimport (
    ADDITIONAL_BYTES,
    API,
    API_BYTES,
    COMPACT,
    COMPACT_BYTES,
    EVENT,
    HEADER_BYTES,
    RAISED,
    REFUSED,
    Family,
    NativeRuntime,
)

import atexit


cdef extern from "Python.h":
    unsigned long PyThread_get_thread_native_id()

ctypedef uint64_t (*ReadClock)() noexcept nogil
ctypedef uint64_t (*HashName)(const char*, size_t) noexcept nogil
ctypedef int32_t (*ReportSpan)(uint32_t, const void*) noexcept nogil
ctypedef int32_t (*ReportInfo)(uint32_t, const void*, uint32_t) noexcept nogil

cdef enum:
    CONTROL = 1
    COMMAND_BYTES = 5424
    START = 1
    STOP = 2


cdef class CannCalls(NativeRuntime):
    """The GIL is released around the calls that may lock: a callback may hold that lock."""

    cdef ReadClock clock
    cdef HashName hasher
    cdef ReportSpan api, event
    cdef ReportInfo compact, additional

    def __init__(
        self, uintptr_t clock, uintptr_t hasher, uintptr_t api, uintptr_t event,
        uintptr_t compact, uintptr_t additional,
    ):
        self.clock, self.hasher = <ReadClock>clock, <HashName>hasher
        self.api, self.event = <ReportSpan>api, <ReportSpan>event
        self.compact, self.additional = <ReportInfo>compact, <ReportInfo>additional

    cdef uint64_t read_clock(self) except? 0:
        return self.clock()

    cdef uint32_t current_thread(self) except? 0:
        return <uint32_t>PyThread_get_thread_native_id()

    cdef uint64_t name_id(self, const char* name, Py_ssize_t size) except? 0:
        cdef uint64_t key
        with nogil:
            key = self.hasher(name, size)
        return key

    cdef int64_t send(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except? RAISED:
        # The library reads whole, aligned structs, whatever the length says.
        cdef uint64_t whole[32]
        cdef int32_t code
        cdef bint is_span = family == API or family == EVENT
        if size != API_BYTES if is_span else not HEADER_BYTES <= size <= 0x7FFFFFFF:
            return REFUSED
        if size <= ADDITIONAL_BYTES:
            memset(whole, 0, sizeof(whole))
            data = <const uint8_t*>memcpy(whole, data, size)
        with nogil:
            if is_span:
                code = self.api(aging, data) if family == API else self.event(aging, data)
            elif family == COMPACT:
                code = self.compact(aging, data, <uint32_t>max(size, COMPACT_BYTES))
            else:
                code = self.additional(aging, data, <uint32_t>size)
        return code


cdef object listener = None
cdef bint listening = False


cdef int32_t on_command(uint32_t kind, const uint8_t* data, uint32_t size) noexcept nogil:
    if kind != CONTROL:
        return 0
    if data == NULL or size < COMMAND_BYTES:
        return REFUSED
    cdef uint32_t command = load32(data + 280)
    if listening and (command == START or command == STOP):
        return tell(load64(data) if command == START else 0)
    return 0


cdef int32_t tell(uint64_t word) noexcept with gil:
    listener(word)
    return 0


def listen(function):
    """Pass each switch word to `function`. Returns the address of the callback to register."""
    global listener, listening
    listener, listening = function, True
    return <uintptr_t>&on_command


def stop_listening():
    global listening
    listening = False


# A callback cannot be unregistered, and the last commands come when Python is gone.
atexit.register(stop_listening)
