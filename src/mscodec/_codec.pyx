# cython: binding=False, always_allow_keywords=False
"""The engine: it packs and unpacks any record, given a layout. It knows no record by name."""

cimport cython
from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_FillInfo, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytearray cimport PyByteArray_AS_STRING, PyByteArray_Resize
from cpython.bytes cimport (
    PyBytes_AS_STRING,
    PyBytes_CheckExact,
    PyBytes_FromStringAndSize,
    PyBytes_GET_SIZE,
)
from cpython.dict cimport PyDict_GetItemWithError
from cpython.exc cimport PyErr_CheckSignals, PyErr_Clear, PyErr_Occurred
from cpython.long cimport PyLong_CheckExact
from cpython.mem cimport PyMem_Calloc, PyMem_Free
from cpython.memoryview cimport PyMemoryView_GET_BUFFER
from cpython.number cimport PyNumber_Index
from cpython.object cimport PyObject, PyObject_TypeCheck, PyTypeObject
from cpython.pyport cimport PY_SSIZE_T_MAX
from cpython.ref cimport Py_INCREF
from cpython.sequence cimport PySequence_Fast_GET_SIZE, PySequence_Fast_ITEMS
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE, PyTuple_New
from libc.math cimport isinf, isnan
from libc.stdint cimport int32_t, int64_t, uint8_t, uint32_t, uint64_t
from libc.string cimport memchr, memcmp, memcpy, memset, strcmp

from mscodec._bytes cimport load, load32, load64, name_hash, store, store32

import re
from collections.abc import Hashable
from enum import IntEnum, IntFlag
from functools import lru_cache
from itertools import islice
from numbers import Number, Real

from mscodec._arguments import flag
from mscodec.errors import (
    FieldError,
    FieldTypeError,
    MalformedError,
    TruncatedError,
    UsageError,
)

include "_engine/buffers.pxi"
include "_engine/item_types.pxi"
include "_engine/names.pxi"
include "_engine/integers.pxi"
include "_engine/floats.pxi"
include "_engine/tensor.pxi"
include "_engine/field.pxi"
include "_engine/record.pxi"
include "_engine/tensor_making.pxi"
include "_engine/layout.pxi"
include "_engine/schema.pxi"
include "_engine/columns.pxi"
include "_engine/variable.pxi"
