# cython: binding=False
# distutils: include_dirs = src/mscodec/include
"""The calls of a runtime that the reporter makes for each task, as a table of C functions."""

from mscodec.header cimport mscodec_event

from numbers import Integral

from mscodec._arguments import flag, in_range
from mscodec.errors import UsageError
from mscodec.runtime._arguments import record_bytes

FAMILIES = ("api", "event", "compact", "additional")
_CALL_OF_FAMILY = {
    "api": API, "event": EVENT, "compact": COMPACT, "additional": ADDITIONAL,
    "api_event": API, "variable": ADDITIONAL,
}


cdef class NativeRuntime:
    """The base of the runtimes that need no Python call for a record."""

    cdef bint is_ready(self) except -1:
        return True

    cdef uint64_t read_clock(self) except? 0:
        raise NotImplementedError

    cdef uint32_t current_thread(self) except? 0:
        raise NotImplementedError

    cdef uint64_t name_id(self, const char* name, Py_ssize_t size) except? 0:
        raise NotImplementedError

    cdef int64_t send(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except? RAISED:
        raise NotImplementedError

    cdef bint takes_blocks(self) noexcept:
        return False

    cdef int64_t send_block(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size, Py_ssize_t count
    ) except? RAISED:
        cdef int64_t code = 0
        cdef Py_ssize_t i
        for i in range(count):
            code = self.send(family, aging, data + i * size, size)
            if code and code != UNINITIALIZED:
                break
        return code

    def now(self):
        """The host's clock, in ticks."""
        return self.read_clock()

    def thread_id(self):
        """The id that the calling thread has in records."""
        return self.current_thread()

    def hash_name(self, name):
        """The name's id. A new name is added to the dictionary."""
        return id_of(self, checked_name(name, "name"))

    def report(self, family, aging, data):
        """Send one record of the family `api`, `event`, `compact` or `additional`.

        A host record's own `record_family` will do too.
        """
        if not isinstance(family, str) or family not in _CALL_OF_FAMILY:
            raise UsageError(f"a family is one of {', '.join(_CALL_OF_FAMILY)}; not {family!r}")
        cdef bytes record = data if type(data) is bytes else record_bytes(data)
        cdef int call = _CALL_OF_FAMILY[family]
        if family == "api_event" and len(record) == API_BYTES:
            if (<const mscodec_event*>PyBytes_AS_STRING(record)).event_flag == U64_MAX:
                call = EVENT
        if type(aging) is not bool and not isinstance(aging, Integral):
            flag("aging", aging)
        # For the collector, every value other than 1 means unaging.
        return self.send(<Family>call, aging == 1, record, len(record))


cdef class PythonRuntime(NativeRuntime):
    """Wraps any object that has the methods of a runtime, so that native code can call it."""

    cdef object runtime

    def __cinit__(self, runtime):
        self.runtime = runtime

    cdef bint is_ready(self) except -1:
        if isinstance(self.runtime, NativeRuntime):
            return (<NativeRuntime>self.runtime).is_ready()
        return True

    cdef uint64_t read_clock(self) except? 0:
        # An Api that ended at the largest tick would be an Event.
        return bounded(self.runtime.now(), U64_MAX - 1, "the result of now()")

    cdef uint32_t current_thread(self) except? 0:
        return <uint32_t>bounded(self.runtime.thread_id(), U32_MAX, "the result of thread_id()")

    cdef uint64_t name_id(self, const char* name, Py_ssize_t size) except? 0:
        return bounded(self.runtime.hash_name(name[:size]), U64_MAX, "the result of hash_name()")

    cdef int64_t send(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except? RAISED:
        code = self.runtime.report(FAMILIES[family], aging, data[:size])
        if type(code) is int and code == 0:
            return 0
        return in_range("the result of report()", code, -2**31, U32_MAX)


def as_native(runtime):
    """`runtime` in a wrapper, unless it is native and none of its methods is overridden."""
    if isinstance(runtime, NativeRuntime) and all(
        getattr(runtime, name) == getattr(NativeRuntime, name).__get__(runtime)
        for name in ("now", "thread_id", "hash_name", "report")
    ):
        return runtime
    return PythonRuntime(runtime)
