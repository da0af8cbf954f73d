# Task: one piece of work on a stream, and when it ran.

cdef enum:
    NOT_RUN = -1


@cython.final
@cython.no_gc
cdef class Task:
    """A task of the fake NPU, as the capture shows it. Times are Unix nanoseconds.

    A task of a graph has no start time. `Graph.run` returns copies that have one.
    """

    #: The kernel's name as it was given, or None.
    cdef readonly object name
    #: A `RuntimeTaskType`.
    cdef readonly object task_type
    cdef readonly int device, stream
    cdef readonly uint32_t task_id
    #: How often the stream's ids had wrapped.
    cdef readonly int64_t batch
    cdef readonly int64_t duration_ns
    #: The host's tick and thread in the task's track.
    cdef readonly uint64_t timestamp
    cdef readonly uint32_t thread_id
    #: Identifies the device. A reference to the device itself would make a reference cycle.
    cdef readonly object _device_token
    cdef int64_t start, latest_end
    cdef int entry_type, sub_task_type
    # If true, the wait for `after` is part of the task's duration. If false, it delays the start.
    cdef bint waits
    cdef tuple after
    # The task's step mark, and its counter records without their ids and times.
    cdef bytes mark, counters

    @property
    def start_ns(self):
        return None if self.start == NOT_RUN else self.start

    @property
    def end_ns(self):
        return None if self.start == NOT_RUN else self.start + self.duration_ns

    def __repr__(self):
        names = "name task_type device stream task_id batch start_ns duration_ns".split()
        return f"Task({', '.join([f'{name}={getattr(self, name)!r}' for name in names])})"

    cdef Task copy(self):
        cdef Task copy = Task.__new__(Task)
        copy.name, copy.task_type, copy.duration_ns = self.name, self.task_type, self.duration_ns
        copy.device, copy._device_token = self.device, self._device_token
        copy.stream, copy.task_id, copy.batch = self.stream, self.task_id, self.batch
        copy.timestamp, copy.thread_id = self.timestamp, self.thread_id
        return copy


cpdef tuple task_tuple(object after):
    """`after`, which may be None, a Task or several, as a tuple."""
    if after is None:
        return ()
    if type(after) is Task:
        return (after,)
    if type(after) is not list and type(after) is not tuple:
        after = several("after", after, "a Task or a list of them")
    cdef tuple tasks = tuple(after)
    for task in tasks:
        if type(task) is not Task:
            raise wrong_type("after takes tasks of the fake NPU: each", "a Task", task)
    return tasks
