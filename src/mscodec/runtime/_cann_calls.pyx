# cython: binding=False
"""Calls into CANN's libprofapi, and the callback through which it sends commands."""

from libc.limits cimport CHAR_MIN
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t, uintptr_t
from libc.string cimport memcpy, memset

from mscodec._bytes cimport load32, load64, name_hash
from mscodec.runtime._native cimport (
    ADDITIONAL_BYTES,
    API,
    API_BYTES,
    COMPACT,
    COMPACT_BYTES,
    EVENT,
    RAISED,
    REFUSED,
    UNINITIALIZED,
    Family,
    NativeRuntime,
    PyThread_get_thread_native_id,
)

import atexit

from mscodec.runtime._arguments import not_initialised

ctypedef uint64_t (*ReadClock)() noexcept nogil
ctypedef uint64_t (*HashName)(const char*, size_t) noexcept nogil
ctypedef int32_t (*ReportSpan)(uint32_t, const void*) noexcept nogil
ctypedef int32_t (*ReportInfo)(uint32_t, const void*, uint32_t) noexcept nogil

cdef enum:
    CONTROL = 1
    COMMAND_BYTES = 5424
    MAX_DEVICES = 64


cdef class EntryPoints:
    """The library's functions. Those that lock run without the GIL, which a callback may need."""

    #: Whether the collector is loaded. Until then, no report or clock reading is safe.
    cdef public bint has_started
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

    def send_name(self, bytes name not None):
        if self.hasher == NULL:
            raise not_initialised(self)
        return self.name_id(name, len(name))

    cdef inline uint64_t name_id(self, const char* name, Py_ssize_t size) noexcept:
        with nogil:
            return self.hasher(name, size)


cdef class CannCalls(NativeRuntime):
    cdef EntryPoints entry_points

    def __init__(self, EntryPoints binding not None):
        self.entry_points = binding

    @property
    def _binding(self):
        return self.library()

    cdef inline EntryPoints library(self):
        if self.entry_points is None:
            raise not_initialised(self)
        return self.entry_points

    cdef bint is_ready(self) except -1:
        return self.library().has_started

    cdef uint64_t read_clock(self) except? 0:
        cdef EntryPoints library = self.library()
        return library.clock() if library.has_started else 0

    cdef uint32_t current_thread(self) except? 0:
        return <uint32_t>PyThread_get_thread_native_id()

    cdef uint64_t name_id(self, const char* name, Py_ssize_t size) except? 0:
        cdef EntryPoints library = self.library()
        if not library.has_started and library.postpone_name(name[:size]):
            # The collector's hash follows the sign of this machine's char.
            return name_hash(<const uint8_t*>name, size, CHAR_MIN < 0)
        return library.name_id(name, size)

    cdef int64_t send(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except? RAISED:
        # The library reads whole, aligned structs, whatever the length says.
        cdef uint64_t whole[32]
        cdef int32_t code
        cdef EntryPoints library = self.library()
        cdef bint is_span = family == API or family == EVENT
        if size != API_BYTES if is_span else not 0 < size <= 0x7FFFFFFF:
            return REFUSED
        if not library.has_started:
            return UNINITIALIZED
        if size <= ADDITIONAL_BYTES:
            memset(whole, 0, sizeof(whole))
            data = <const uint8_t*>memcpy(whole, data, size)
        with nogil:
            if is_span:
                code = library.api(aging, data) if family == API else library.event(aging, data)
            elif family == COMPACT:
                code = library.compact(aging, data, <uint32_t>max(size, COMPACT_BYTES))
            else:
                code = library.additional(aging, data, <uint32_t>size)
        return code


cdef object listener = None
cdef bint listening = False


cdef int32_t on_command(uint32_t kind, const uint8_t* data, uint32_t size) noexcept nogil:
    if kind != CONTROL:
        return 0
    if data == NULL or size < COMMAND_BYTES:
        return REFUSED
    return call_listener(data) if listening else 0


cdef int32_t call_listener(const uint8_t* command) noexcept with gil:
    cdef uint32_t count = min(load32(command + 16), <uint32_t>MAX_DEVICES)
    devices = [load32(command + 20 + 4 * i) for i in range(count)]
    listener(load32(command + 280), load64(command), devices)
    return 0


def listen(function):
    """Pass each command's number, switch word and devices to `function`. Returns a C callback."""
    global listener, listening
    listener, listening = function, True
    return <uintptr_t>&on_command


def stop_listening():
    global listening
    listening = False


# A callback cannot be unregistered, and the last commands come after Python has shut down.
atexit.register(stop_listening)
