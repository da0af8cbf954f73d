# cython: binding=False
"""The timing of ops: the log of their executions, and the `with` block that adds one."""

cimport cython
from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_FromStringAndSize
from cpython.dict cimport PyDict_GetItemWithError
from cpython.object cimport Py_TYPE, PyObject
from cpython.tuple cimport PyTuple_GET_ITEM, PyTuple_GET_SIZE
from cpython.unicode cimport PyUnicode_CheckExact
from libc.stdint cimport int32_t, int64_t, uint32_t, uint64_t
from posix.time cimport clock_gettime, timespec

from mscodec.runtime._native cimport U32_MAX, U64_MAX, bounded, python_thread

import time

from mscodec._arguments import wrong_type
from mscodec.errors import UsageError
from mscodec.records import Tensor
from mscodec.reporting._profiling.arguments import USUAL_TYPES, op_keyword


cdef extern from "Python.h":
    """
    #ifndef CLOCK_MONOTONIC_RAW
    #define CLOCK_MONOTONIC_RAW CLOCK_MONOTONIC
    #endif
    """
    str PyUnicode_FromObject(object text)
    const int CLOCK_MONOTONIC_RAW


cdef enum:
    ROWS_PER_BLOCK = 2048
    OPEN = -1  # as a duration

cdef uint64_t LATEST_NS = (<uint64_t>1 << 62) - 1
cdef str NO_TIMER = "an Op comes from Profiler.op"
cdef dict usual_types = USUAL_TYPES
cdef object TENSOR = Tensor


# A row of "ops" in capture/_host_profile.py.
cdef struct Row:
    int64_t start, duration
    int32_t name
    uint32_t thread


cdef inline int64_t raw_ns() noexcept:
    """Read the clock on which the collector bases its ticks. NTP does not adjust it."""
    cdef timespec now
    clock_gettime(CLOCK_MONOTONIC_RAW, &now)
    return <int64_t>now.tv_sec * 1000000000 + now.tv_nsec


@cython.final
cdef class OpLog:
    """A row for each execution of an op, by start. No change calls Python, so it needs no lock."""

    #: The code of each name, in order of codes.
    cdef readonly dict codes
    #: The name of each code.
    cdef readonly list names
    #: The latest stream that was given for a name.
    cdef readonly dict streams
    cdef readonly Py_ssize_t count
    cdef object clock, read_thread_id
    cdef int64_t origin
    cdef uint64_t last_thread
    cdef uint32_t last_thread_id
    cdef list blocks  # they never move, so an open op may point into one
    cdef Row* block

    def __cinit__(self, clock, thread_id):
        """`clock` gives Unix ns. With None, the host's clock is used."""
        self.codes, self.names, self.streams, self.blocks = {}, [], {}, []
        self.clock, self.read_thread_id = clock, thread_id
        self.origin = time.time_ns() - raw_ns()

    cpdef int64_t now(self) except -1:
        if self.clock is None:
            return self.origin + raw_ns()
        return bounded(self.clock(), LATEST_NS, "the result of time_ns()")

    cpdef uint32_t thread_id(self) except? 0:
        cdef uint64_t thread = python_thread()
        if thread != self.last_thread:
            self.last_thread_id = bounded(
                self.read_thread_id(), U32_MAX, "the result of thread_id()"
            )
            self.last_thread = thread
        return self.last_thread_id

    def forget_thread(self):
        """After a fork, the same thread has another id."""
        self.last_thread = 0

    def packed(self, Py_ssize_t first, Py_ssize_t last):
        """A copy of some rows. A row that is still open has the duration -1."""
        cdef Py_ssize_t row, count = max(0, min(last, self.count) - max(first, 0))
        cdef bytes data = PyBytes_FromStringAndSize(NULL, count * sizeof(Row))
        for row in range(count):
            (<Row*>PyBytes_AS_STRING(data))[row] = self.row(max(first, 0) + row)[0]
        return data

    def end_open_rows(self, int64_t now):
        cdef Py_ssize_t row
        for row in range(self.count):
            end_row(self.row(row), now)

    cdef inline Row* row(self, Py_ssize_t row) noexcept:
        return <Row*>PyBytes_AS_STRING(self.blocks[row // ROWS_PER_BLOCK]) + row % ROWS_PER_BLOCK

    cdef int32_t new_code(self, str name) except -1:
        cdef int32_t code = len(self.names)
        self.names.append(name)
        self.codes[name] = code
        return code

    cdef inline Row* begin_row(self, str name) except NULL:
        cdef uint32_t thread = self.thread_id()
        cdef PyObject* known = PyDict_GetItemWithError(self.codes, name)
        cdef int32_t code = <object>known if known else self.new_code(name)
        cdef int64_t start = self.now()
        if self.count % ROWS_PER_BLOCK == 0:
            self.blocks.append(PyBytes_FromStringAndSize(NULL, ROWS_PER_BLOCK * sizeof(Row)))
            self.block = self.row(self.count)
        cdef Row* row = self.block + self.count % ROWS_PER_BLOCK
        row.start, row.duration, row.name, row.thread = start, OPEN, code, thread
        self.count += 1
        return row


cdef inline void end_row(Row* row, int64_t now) noexcept:
    if row.duration == OPEN:
        row.duration = max(0, now - row.start)


cdef class OpTimer:
    """The native base of Profiler."""

    #: None while ops are not collected.
    cdef public OpLog _log
    #: Returns the context manager that reports an op to the runtime. None without a runtime.
    cdef public object _report_op
    cdef public int64_t _launch_start, _launch_end

    def op(self, name, op_type=None, **keywords):
        """op($self, name, op_type=None, *, stream=None, kernel=True, **launch)
--

A `with` block, or a decorator, that times one execution of an op. Any thread may use it.

Over a runtime, the kernel that the block launches is reported under this name, and `launch` has
the keywords of `Reporter.launch`. With `kernel=False`, the op is timed but not reported.
"""
        # Each field costs time even while the profiler is off, so the rare ones share a dict.
        cdef Op op = Op.__new__(Op)
        op.timer = self
        op.name = exact_name(name)
        op.keywords = keywords
        if keywords:
            check_keywords(keywords)
        if op_type is not None:
            is_text = PyUnicode_CheckExact(op_type)
            keywords["op_type"] = op_type if is_text else op_keyword("op_type", op_type)
        return op


cdef int check_keywords(dict keywords) except -1:
    """Check them also while the profiler is off, so that a mistake shows early."""
    for key, value in keywords.items():
        if not (has_usual_type(key, value) or is_tensor_list(key, value)):
            keywords[key] = op_keyword(key, value)
    return 0


cdef inline bint has_usual_type(object key, object value) except -1:
    cdef PyObject* types = PyDict_GetItemWithError(usual_types, key)
    cdef Py_ssize_t i
    for i in range(PyTuple_GET_SIZE(<object>types) if types else 0):
        if PyTuple_GET_ITEM(<object>types, i) == <PyObject*>Py_TYPE(value):
            return True
    return False


cdef inline bint is_tensor_list(object key, object value) except -1:
    if type(value) is not list and type(value) is not tuple:
        return False
    for item in value:
        if type(item) is not TENSOR and item is not None:
            return False
    return key == "inputs" or key == "outputs"


cdef inline str exact_name(object name):
    if PyUnicode_CheckExact(name):
        return <str>name
    if not isinstance(name, str):
        raise wrong_type("name", "a str", name)
    return PyUnicode_FromObject(name)


@cython.final
@cython.freelist(16)
cdef class Op:
    """The block of `Profiler.op`. Whether the profiler is on matters only when it is entered."""

    cdef OpTimer timer
    cdef str name
    cdef dict keywords
    cdef object report
    cdef OpLog log  # keeps `row` alive
    cdef Row* row

    def __init__(self):
        raise UsageError(NO_TIMER)

    def __enter__(self):
        if self.timer is None:
            raise UsageError(NO_TIMER)
        if self.timer._log is not None:
            self.begin(self.timer._log)

    def __exit__(self, kind, error, traceback):
        if self.log is None:
            return
        report, self.report = self.report, None
        try:
            if report is not None:
                report.__exit__(kind, error, traceback)
        finally:
            self.end()

    def __call__(self, function):
        if self.timer is None:
            raise UsageError(NO_TIMER)
        return self.timer._decorate(function, lambda: self.timer.op(self.name, **self.keywords))

    cdef int begin(self, OpLog log) except -1:
        if self.log is not None:
            raise UsageError(f"this block of {self.name!r} is open: call op() for each run")
        if self.keywords and self.keywords.get("stream") is not None:
            log.streams[self.name] = bounded(self.keywords["stream"], U64_MAX, "stream")
        report_op, report = self.timer._report_op, None
        if report_op is not None:
            report = report_op(self.name, **self.keywords)
        self.row = log.begin_row(self.name)
        self.log = log
        if report is not None:
            try:
                report.__enter__()
            except BaseException:
                self.end()
                raise
            self.report = report
        return 0

    cdef inline int end(self) except -1:
        cdef OpLog log = self.log
        cdef Row* row = self.row
        if log is not None:
            self.log = None
            end_row(row, log.now())
            self.timer._launch_start, self.timer._launch_end = row.start, row.start + row.duration
        return 0
