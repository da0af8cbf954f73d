"""The bytes that a native writer made last. Using their memory again saves asking for more."""

from cpython.buffer cimport PyBuffer_FillInfo
from libc.stdlib cimport free


cdef class Buffer:
    def __dealloc__(self):
        free(self.data)

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, self.data, self.size, True, flags)
        self.views += 1

    def __releasebuffer__(self, Py_buffer* view):
        self.views -= 1

    cdef int clear(self) except -1:
        if self.views:
            raise BufferError("the last bytes are still in use")
        self.size = 0
        return 0
