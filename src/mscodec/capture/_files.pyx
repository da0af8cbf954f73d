"""Reading a piece of a file with one release of the GIL. Python's own way takes five."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from libc.errno cimport EINTR, errno
from posix.fcntl cimport O_CLOEXEC, O_NONBLOCK, O_RDONLY, open
from posix.types cimport off_t
from posix.unistd cimport close, pread

import os


def read_at(bytes path not None, buffer, off_t offset):
    """Read into `buffer` from `offset` on; returns how much. A FIFO is an error, not a wait."""
    cdef const char* name = path
    cdef Py_ssize_t count
    cdef int descriptor, error
    cdef Py_buffer view
    PyObject_GetBuffer(buffer, &view, PyBUF_WRITABLE)
    try:
        while True:
            with nogil:
                descriptor = open(name, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
                count = pread(descriptor, view.buf, view.len, offset) if descriptor >= 0 else -1
                error = errno
                if descriptor >= 0:
                    close(descriptor)
            if count >= 0:
                return count
            if error != EINTR:
                raise OSError(error, os.strerror(error), os.fsdecode(path))
            PyErr_CheckSignals()
    finally:
        PyBuffer_Release(&view)
