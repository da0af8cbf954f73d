# HostClock: host ticks, virtual or real. No two readings are equal, because analysers sort
# equal times in different ways.

cdef enum:
    TICKS_PER_READING = 10

# About 36 years. Sums of a few such times cannot overflow.
cdef int64_t MAX_NS = <int64_t>1 << 60


cdef inline int64_t monotonic_ns() noexcept:
    cdef timespec time
    clock_gettime(CLOCK_MONOTONIC, &time)
    return <int64_t>time.tv_sec * 1000000000 + time.tv_nsec


@cython.final
cdef class HostClock:
    cdef readonly bint real
    cdef int64_t period_ns, origin_ns
    cdef uint64_t first, last, next_reading

    def __cinit__(self, bint real, uint64_t first_tick, int64_t period_ns):
        self.real, self.period_ns, self.origin_ns = real, period_ns, monotonic_ns()
        self.first = self.last = first_tick
        self.next_reading = first_tick + TICKS_PER_READING

    cdef inline uint64_t read(self) noexcept:
        if self.real:
            return self.stamp()
        if self.next_reading <= self.last:
            self.next_reading = self.last + TICKS_PER_READING
        self.last = self.next_reading
        self.next_reading += TICKS_PER_READING
        return self.last

    cdef inline uint64_t stamp(self) noexcept:
        """A tick for the runtime's own records, between two readings of the virtual clock."""
        self.last += 1
        if self.real:
            self.last = max(self.last, self.first + self.real_ns() // self.period_ns)
        return self.last

    cdef inline uint64_t next_tick(self) noexcept:
        self.last += 1
        return self.last

    cdef inline int64_t real_ns(self) noexcept:
        return monotonic_ns() - self.origin_ns

    cdef inline int64_t last_ns(self) noexcept:
        return <int64_t>(self.last - self.first) * self.period_ns

    cdef inline void skip(self, int64_t duration_ns) noexcept:
        if not self.real:
            self.last += (duration_ns + self.period_ns - 1) // self.period_ns

    @property
    def elapsed_ns(self):
        return max(self.last_ns(), self.real_ns() if self.real else 0)

    def move_to(self, uint64_t tick):
        """Go on to the tick of another process's clock, if it is later."""
        self.last = max(self.last, tick)

    def advance(self, duration_ns):
        """Move a virtual clock forward. For a real clock, return the nanoseconds to sleep."""
        cdef int64_t duration = bounded(
            duration_ns, max(0, MAX_NS - self.last_ns()), "duration_ns"
        )
        self.skip(duration)
        return duration if self.real else 0
