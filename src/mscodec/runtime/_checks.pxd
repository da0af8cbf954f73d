# Checked conversions of the arguments that the native reporter and runtimes take.

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_CheckExact, PyBytes_GET_SIZE
from cpython.exc cimport PyErr_Clear, PyErr_Occurred
from cpython.long cimport PyLong_CheckExact
from cpython.number cimport PyIndex_Check, PyNumber_Index, PyNumber_Long
from cpython.object cimport PyObject
from cpython.unicode cimport PyUnicode_CheckExact
from libc.stdint cimport uint64_t
from libc.string cimport memchr

from mscodec.runtime._native cimport NativeRuntime


cdef extern from "Python.h":
    """
    #if SIZEOF_LONG == 8  /* much the faster of the two before Python 3.13 */
    #define exact_as_u64 PyLong_AsUnsignedLong
    #else
    #define exact_as_u64 PyLong_AsUnsignedLongLong
    #endif
    """
    uint64_t exact_as_u64(PyObject* value) noexcept
    const char* utf8_of "PyUnicode_AsUTF8AndSize"(object text, Py_ssize_t* size) noexcept
    const uint64_t U32_MAX "UINT32_MAX"
    const uint64_t U64_MAX "UINT64_MAX"

cdef enum:
    LONG_NAME = 65536  # a longer one may be past the dictionary's limit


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
        raise MemoryError()  # `checked_name` has seen that it has a UTF-8 form
    return runtime.name_id(text, size)
