# Queue: one stream. It numbers tasks, writes their tracks, and works out when the device runs them.

cdef enum:
    LAST_TASK_ID = 65534
    # The time of a launch on the host, the delay until the device sees it, and the gap after it.
    CALL_NS = 2000
    LATENCY_NS = 5000
    GAP_NS = 400


def task_delays_ns(int64_t period_ns):
    """The latency, and the most that a stream adds to each task: see `earliest_ns`, `schedule`."""
    return LATENCY_NS, max(GAP_NS, 2 * period_ns) + 4 * period_ns


@cython.final
cdef class Device:
    cdef readonly int id
    #: Tasks carry this, to tell devices of the same id in different fake NPUs apart.
    cdef readonly object token
    #: When the last task ends.
    cdef readonly int64_t end_ns
    cdef Collector collector
    cdef RecordBuffer logs, notes, counters
    cdef int64_t origin_ns, period_ns
    cdef uint64_t first_tick
    cdef bint is_wide
    # Of a wide chip: its one counter of tasks, and the entry types that differ.
    cdef uint32_t next_id
    cdef dict entry_types

    def __cinit__(self, Collector collector not None, int id, origin_ns, first_tick, period_ns):
        self.collector, self.id, self.token = collector, id, object()
        self.origin_ns, self.first_tick, self.period_ns = origin_ns, first_tick, period_ns
        self.end_ns = origin_ns
        self.logs = collector._device_buffer(id, "stars_soc")
        self.notes = collector._device_buffer(id, "ts_track")
        self.counters = collector._device_buffer(id, "ffts_profile")

    def widen(self, uint32_t first_task_id, dict entry_types not None):
        """Be a 950: task ids of 32 bits for all streams, no flips and no sub-tasks."""
        self.is_wide, self.next_id, self.entry_types = True, first_task_id, entry_types

    cdef inline int64_t on_tick(self, int64_t time_ns) noexcept:
        """The time of the first tick at or after a time."""
        cdef int64_t period = self.period_ns
        return self.origin_ns + (time_ns - self.origin_ns + period - 1) // period * period

    cdef inline uint64_t tick(self, int64_t time_ns) noexcept:
        return self.first_tick + (time_ns - self.origin_ns) // self.period_ns


@cython.final
cdef class Queue:
    cdef readonly Device device
    cdef readonly int id
    #: When the last task ends.
    cdef readonly int64_t free_ns
    #: On a graph's stream: the graph's tasks, each with its queue, which wait for a run.
    cdef readonly list program
    cdef Collector collector
    cdef int next_id
    cdef int64_t batch

    def __cinit__(self, Device device not None, int id, int first_task_id, list program):
        self.device, self.collector, self.free_ns = device, device.collector, device.origin_ns
        self.id, self.next_id, self.program = id, first_task_id, program

    def ready_ns(self, after):
        """When a task that is submitted now could start."""
        return max(self.earliest_ns(), latest_end(task_tuple(after)))

    def submit(
        self, task_type, int entry_type, duration_ns, after=None, *, name=None, thread_id=None,
        int call=0, bytes ext_info=None, int sub_task_type=-1, bytes counters=None,
        bytes mark=None, bint waits=False, int64_t until_ns=0, uint64_t name_id=0,
    ):
        """Queue a task, which lasts at least until `until_ns`.

        `call` is the type of the runtime call that queues it, if the capture shows one.
        `name_id` stands for a `name` that is already in the dictionary.
        """
        cdef int64_t period = self.device.period_ns
        cdef Task task = Task.__new__(Task)
        task.duration_ns = bounded(duration_ns, MAX_NS, "duration_ns")
        task.duration_ns = (task.duration_ns + period // 2) // period * period
        task.name, task.task_type, task._device_token = name, task_type, self.device.token
        task.device, task.stream, task.start = self.device.id, self.id, NOT_RUN
        task.entry_type, task.sub_task_type, task.waits = entry_type, sub_task_type, waits
        if self.device.is_wide:
            task.entry_type = self.device.entry_types.get(task_type, entry_type)
            task.sub_task_type = -1
        task.mark, task.counters = mark, counters
        if after is not None:
            task.after = self.checked(task_tuple(after))
        if thread_id is None:
            task.thread_id = self.collector.current_thread()
        else:
            task.thread_id = <uint32_t>bounded(thread_id, U32_MAX, "thread_id")
        cdef uint64_t kernel = name_id, kind = task_type
        text = None if name is None else checked_name(name, "name")
        entry = None if self.program is None else (self, task)
        self.require_end_in_range(max(self.free_ns, latest_end(task.after)), task.duration_ns)
        if entry is not None and self.next_id > LAST_TASK_ID:
            raise UsageError(f"a graph's stream holds at most {LAST_TASK_ID + 1} tasks")
        if text:
            kernel = id_of(self.collector, text)

        cdef HostClock clock = self.collector._clock
        cdef uint64_t call_begin = 0, call_end = 0, flip_tick = 0
        if self.next_id > LAST_TASK_ID:  # the flip takes id 0
            self.next_id, self.batch, flip_tick = 1, self.batch + 1, clock.stamp()
        if self.device.is_wide:
            task.task_id = self.device.next_id
            self.device.next_id += 1
        else:
            task.task_id, task.batch = self.next_id, self.batch
            self.next_id += 1
        if call:
            call_begin = clock.stamp()
            task.timestamp = clock.next_tick()
            clock.skip(CALL_NS)
            call_end = clock.stamp()
        else:
            task.timestamp = clock.stamp()
        if entry is None:
            self.schedule(task, task, until_ns)
        else:
            self.program.append(entry)

        if flip_tick:  # even while stopped, or tasks after the next start would repeat old ids
            self.write_flip(task, flip_tick)
        if self.collector._running:
            self.write_track(task, task.timestamp, task.task_id, kind, kernel, ext_info)
            self.collector.note_track(task.thread_id, task.timestamp, kind)
            if call:
                self.write_call(task, call, call_begin, call_end)
            if entry is None:
                write_logs(self.device, task, task)
        if entry is None:
            task.after = None  # a long chain of tasks must not stay alive
        self.collector.spill_if_full()
        return task

    def run(self, list program not None, int64_t not_before_ns):
        """Run a graph when this stream reaches it. The stream is busy until the graph ends."""
        cdef Queue queue
        cdef Task plan, task  # as it was loaded, and as it runs now
        cdef list steps = [(queue, plan, plan.copy()) for queue, plan in program[:]]
        total = sum([plan.duration_ns + 4 * GAP_NS for _, plan in program], 0)
        self.require_end_in_range(max(self.free_ns, not_before_ns), min(total, 2 * MAX_NS))
        cdef int64_t begin = max(self.free_ns, not_before_ns)
        self.free_ns = begin
        for queue, plan, task in steps:
            queue.free_ns = max(queue.free_ns, begin)
            queue.schedule(plan, task, 0)
            self.free_ns = max(self.free_ns, queue.free_ns)
        if self.collector._running:
            for queue, plan, task in steps:
                write_logs(queue.device, plan, task)
        self.collector.spill_if_full()
        return [step[2] for step in steps]

    cdef tuple checked(self, tuple after):
        cdef Task task
        for task in after:
            if task.start == NOT_RUN and self.program is None:
                raise UsageError(f"{task} belongs to a graph: wait for the result of a run")
        return after

    cdef int require_end_in_range(self, int64_t begin, int64_t duration) except -1:
        if begin - self.device.origin_ns + duration > MAX_NS:
            raise FieldError("the task would end more than 36 years after the capture began")
        return 0

    cdef inline int64_t earliest_ns(self) noexcept:
        cdef int64_t host_ns = self.device.origin_ns + self.collector._clock.last_ns()
        # A flip needs a tick of its own between two tasks.
        cdef int64_t gap = max(GAP_NS, 2 * self.device.period_ns)
        return max(self.free_ns + gap, host_ns + LATENCY_NS)

    cdef void schedule(self, Task plan, Task task, int64_t until_ns) noexcept:
        cdef Device device = self.device
        cdef int64_t begin = self.earliest_ns(), ready = latest_end(plan.after)
        cdef int64_t margin = 0 if plan.sub_task_type < 0 else device.period_ns
        task.start = device.on_tick(begin if plan.waits else max(begin, ready)) + margin
        until_ns = max(until_ns, ready)
        if until_ns > task.start + task.duration_ns:
            task.duration_ns = device.on_tick(until_ns) - task.start
        self.free_ns = task.start + task.duration_ns + margin
        plan.latest_end = task.latest_end = self.free_ns
        device.end_ns = max(device.end_ns, self.free_ns)

    cdef int write_track(
        self, Task task, uint64_t tick, uint32_t task_id, uint64_t kind, uint64_t kernel,
        bytes ext_info,
    ) except -1:
        cdef uint64_t head = head_word(RUNTIME_LEVEL, TRACK_TYPE)
        cdef RecordBuffer buffer = self.collector.buffer(COMPACT, self.program is None, head)
        cdef mscodec_runtime_track* track = <mscodec_runtime_track*>buffer.claim(sizeof(track[0]))
        mscodec_init_runtime_track(track)
        track.thread_id, track.timestamp = task.thread_id, tick
        track.device_id, track.stream_id = task.device, self.id
        track.task_id = <uint32_t>task.batch << 16 | task_id
        track.task_type, track.kernel_name = kind, kernel
        if ext_info is not None:
            track.data_len += sizeof(track.ext_info)
            size = min(sizeof(track.ext_info), <size_t>len(ext_info))
            memcpy(track.ext_info, <char*>ext_info, size)
        return 0

    cdef int write_call(self, Task task, int call, uint64_t begin, uint64_t end) except -1:
        cdef mscodec_api* api = <mscodec_api*>self.collector.buffer(API, True, 0).claim(API_BYTES)
        mscodec_init_api(api)
        api.level, api.type, api.thread_id = RUNTIME_LEVEL, call, task.thread_id
        api.begin_time, api.end_time = begin, end
        return 0

    cdef int write_flip(self, Task first, uint64_t host_tick) except -1:
        """Write the host's and the device's record of the flip just before the task `first`."""
        self.write_track(first, host_tick, 0, MSCODEC_RUNTIME_TASK_TYPE_FLIP_TASK, 0, None)
        cdef uint64_t begin = self.device.tick(first.start) - (first.sub_task_type >= 0)
        cdef mscodec_task_flip* flip = <mscodec_task_flip*>self.device.notes.claim(sizeof(flip[0]))
        mscodec_init_task_flip(flip)
        flip.timestamp, flip.stream_id, flip.flip_num = begin - 1, self.id, <uint16_t>first.batch
        return 0


cdef inline int64_t latest_end(tuple tasks) noexcept:
    cdef int64_t end = 0
    cdef Py_ssize_t i
    if tasks is not None:
        for i in range(len(tasks)):
            end = max(end, (<Task>tasks[i]).latest_end)
    return end
