# What the native code of other packages may use of this one: NativeRuntime and argument checks.

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_CheckExact, PyBytes_GET_SIZE
from cpython.exc cimport PyErr_Clear, PyErr_Occurred
from cpython.long cimport PyLong_CheckExact
from cpython.number cimport PyIndex_Check, PyNumber_Index, PyNumber_Long
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_CheckExact
from libc.stdint cimport int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr


cdef extern from "Python.h":
    """
    #if SIZEOF_LONG == 8  /* much faster before Python 3.13 */
    #define exact_as_u64 PyLong_AsUnsignedLong
    #else
    #define exact_as_u64 PyLong_AsUnsignedLongLong
    #endif
    #define python_thread() PyThreadState_GetID(PyThreadState_Get())
    """
    # A number for the calling thread. Unlike the system's id, it is never used again.
    uint64_t python_thread()
    unsigned long PyThread_get_thread_native_id()
    uint64_t exact_as_u64(PyObject* value) noexcept
    const char* utf8_of "PyUnicode_AsUTF8AndSize"(object text, Py_ssize_t* size) noexcept
    const uint64_t U32_MAX "UINT32_MAX"
    const uint64_t U64_MAX "UINT64_MAX"

cdef enum Family:
    API, EVENT, COMPACT, ADDITIONAL

cdef enum:
    MAGIC = 0x5A5A
    API_BYTES = 40
    COMPACT_BYTES = 64
    ADDITIONAL_BYTES = 256
    LONG_NAME = 65536  # a longer name may be over the dictionary's limit
    # Result codes. RAISED is not one: it stands for a Python exception.
    REFUSED = -1
    UNINITIALIZED = 6
    RAISED = -0x7FFFFFFF


cdef inline uint64_t head_word(uint64_t level, uint64_t kind) noexcept nogil:
    """The first eight bytes of a host record."""
    return MAGIC | level << 16 | kind << 32


cdef inline Py_ssize_t slot_of(uint64_t key, Py_ssize_t slots) noexcept:
    """The place of `key` in a cache whose size is a power of two."""
    return (key * 0x9E3779B97F4A7C15ULL >> 40) & (slots - 1)


cdef class NativeRuntime:
    # False while the runtime must not be used, which closes every gate.
    cdef bint is_ready(self) except -1
    cdef uint64_t read_clock(self) except? 0
    cdef uint32_t current_thread(self) except? 0
    cdef uint64_t name_id(self, const char* name, Py_ssize_t size) except? 0
    cdef int64_t send(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except? RAISED
    # Whether `send_block` may be used now, which changes the order of records of different types.
    cdef bint takes_blocks(self) noexcept
    # Sends several records of one level and type.
    cdef int64_t send_block(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size, Py_ssize_t count
    ) except? RAISED


cdef inline uint64_t bounded(object value, uint64_t high, str what) except? U64_MAX:
    cdef uint64_t number
    if PyLong_CheckExact(value):
        number = exact_as_u64(<PyObject*>value)
        if number == U64_MAX and PyErr_Occurred():
            PyErr_Clear()
        elif number <= high:
            return number
    elif PyIndex_Check(value) and not isinstance(value, bool):
        try:
            return bounded(PyNumber_Long(PyNumber_Index(value)), high, what)
        except TypeError:  # an array
            pass
    from mscodec._arguments import in_range
    return in_range(what, value, 0, high)


cdef inline const char* text_of(object name, Py_ssize_t* size) noexcept:
    """The bytes of an exact str or bytes, else NULL."""
    cdef const char* text = NULL
    if PyUnicode_CheckExact(name):
        text = utf8_of(name, size)
        if text == NULL:
            PyErr_Clear()
    elif PyBytes_CheckExact(name):
        text, size[0] = PyBytes_AS_STRING(name), PyBytes_GET_SIZE(name)
    return text


cdef inline object checked_name(object name, str what):
    """The name in a form that `text_of` reads."""
    cdef Py_ssize_t size = 0
    cdef const char* text = text_of(name, &size)
    if text == NULL or size > LONG_NAME or memchr(text, c"\n", size) or memchr(text, c"\r", size):
        from mscodec.runtime._arguments import name_bytes
        return name_bytes(name, what)
    return name


cdef inline uint64_t id_of(NativeRuntime runtime, object name) except? 0:
    cdef Py_ssize_t size = 0
    cdef const char* text = text_of(name, &size)
    if text == NULL:
        raise MemoryError()  # `checked_name` has checked that the name has a UTF-8 form
    return runtime.name_id(text, size)
