# Checked conversions of the arguments that the native reporter and runtimes take.

from cpython.exc cimport PyErr_Clear, PyErr_Occurred
from cpython.long cimport PyLong_CheckExact
from cpython.object cimport PyObject
from libc.stdint cimport uint64_t


cdef extern from "Python.h":
    """
    #if SIZEOF_LONG == 8  /* much the faster of the two before Python 3.13 */
    #define exact_as_u64 PyLong_AsUnsignedLong
    #else
    #define exact_as_u64 PyLong_AsUnsignedLongLong
    #endif
    """
    uint64_t exact_as_u64(PyObject* value) noexcept
    const uint64_t U32_MAX "UINT32_MAX"
    const uint64_t U64_MAX "UINT64_MAX"


cdef inline uint64_t bounded(object value, uint64_t high, str what) except? U64_MAX:
    cdef uint64_t number
    if PyLong_CheckExact(value):
        number = exact_as_u64(<PyObject*>value)
        if number == U64_MAX and PyErr_Occurred():
            PyErr_Clear()
        elif number <= high:
            return number
    from mscodec.runtime._arguments import integer
    return integer(value, what, 0, high)
