"""Reading files and folders with one release of the GIL. Python's own ways take one for each
system call and each entry, and after each a thread may have to wait for another."""

from cpython.buffer cimport PyBUF_WRITABLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.exc cimport PyErr_CheckSignals
from libc.errno cimport EACCES, EAGAIN, EINTR, ENOMEM, errno
from libc.stdlib cimport calloc, free
from posix.fcntl cimport O_CLOEXEC, O_NONBLOCK, O_RDONLY, open
from posix.stat cimport S_ISDIR, S_ISREG, struct_stat
from posix.types cimport off_t
from posix.unistd cimport close, pread

import os


cdef extern from "<dirent.h>" nogil:
    struct dirent:
        char d_name[1]
    int scandir(const char* folder, dirent*** found, void* keep, void* compare)

cdef extern from "<sys/stat.h>" nogil:
    """
    #ifdef __APPLE__
    #define st_mtim st_mtimespec
    #endif
    """
    int fstatat(int folder, const char* name, struct_stat* status, int flags)


def read_at(bytes path not None, buffer, off_t offset):
    """Fill `buffer` from `offset` on, or until the file ends; returns how much was read.

    A FIFO is an error, not a wait.
    """
    cdef const char* name = path
    cdef Py_ssize_t filled = 0
    cdef int error, flags = O_RDONLY | O_CLOEXEC | O_NONBLOCK
    cdef Py_buffer view
    PyObject_GetBuffer(buffer, &view, PyBUF_WRITABLE)
    try:
        while True:
            with nogil:
                error = fill(name, flags, &view, offset, &filled)
            if not error:
                return filled
            if error == EAGAIN and flags & O_NONBLOCK:  # a file server has to give up its lease
                flags &= ~O_NONBLOCK
            elif error != EINTR:
                raise failure(error, path)
            PyErr_CheckSignals()
    finally:
        PyBuffer_Release(&view)


cdef int fill(
    const char* path, int flags, Py_buffer* view, off_t offset, Py_ssize_t* filled
) noexcept nogil:
    """Goes on from `filled`. Returns the number of the error, or 0."""
    cdef int descriptor = open(path, flags)
    cdef Py_ssize_t count = 1
    if descriptor < 0:
        return errno
    while count > 0 and filled[0] < view.len:
        count = pread(
            descriptor, <char*>view.buf + filled[0], view.len - filled[0], offset + filled[0]
        )
        filled[0] += max(count, 0)
    cdef int error = errno if count < 0 else 0
    close(descriptor)
    return error


def entries(bytes folder not None):
    """By name: (size, mtime in ns) of a regular file; else "folder", "forbidden" or "other".

    Links are followed, and all names are taken before any size.
    """
    cdef const char* path = folder
    cdef dirent** found = NULL
    cdef struct_stat* statuses = NULL
    cdef int i, count, error, descriptor
    with nogil:
        descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK)
        count = scandir(path, &found, NULL, NULL) if descriptor >= 0 else -1
        error = errno if count < 0 else 0
        if count > 0:
            statuses = <struct_stat*>calloc(count, sizeof(struct_stat))
            error = 0 if statuses else ENOMEM
        for i in range(count if statuses else 0):
            if fstatat(descriptor, found[i].d_name, &statuses[i], 0):  # keep the reason
                statuses[i].st_mode, statuses[i].st_size = 0, errno
        if descriptor >= 0:
            close(descriptor)
    try:
        if error:
            raise failure(error, folder)
        result = {os.fsdecode(<bytes>found[i].d_name): entry(&statuses[i]) for i in range(count)}
        return {name: value for name, value in result.items() if name not in (".", "..")}
    finally:
        for i in range(count):
            free(found[i])
        free(found)
        free(statuses)


cdef object entry(const struct_stat* status):
    if S_ISREG(status.st_mode):
        return status.st_size, <object>status.st_mtim.tv_sec * 10**9 + status.st_mtim.tv_nsec
    if not status.st_mode and status.st_size == EACCES:
        return "forbidden"
    return "folder" if S_ISDIR(status.st_mode) else "other"


cdef object failure(int error, bytes path):
    return OSError(error, os.strerror(error), os.fsdecode(path))
