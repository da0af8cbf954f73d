from libc.stdint cimport uint8_t

from mscodec._columns.pointers cimport resized


cdef class Buffer:
    cdef uint8_t* data
    cdef Py_ssize_t capacity, size, views

    cdef int clear(self) except -1

    cdef inline uint8_t* room(self, Py_ssize_t count) except NULL nogil:
        """Where `count` more bytes may go. Whoever writes them moves `size` on."""
        if self.size + count > self.capacity:
            self.data = <uint8_t*>resized(self.data, 2 * (self.size + count))
            self.capacity = 2 * (self.size + count)
        return self.data + self.size
