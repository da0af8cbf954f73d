# Collector: takes names and records as CANN's collector does, and keeps them in buffers.

cdef extern from "Python.h":
    Py_ssize_t Py_REFCNT(PyObject* object)


cdef enum:
    LARGEST_REPORT = 65536
    BUFFER_SLOTS = 64
    NAME_SLOTS = 4096
    VARIABLE = 4  # a fifth family, after those of `Family`
    RUNTIME_LEVEL = 5000
    TRACK_TYPE = 802
    TRACE_TASK = 26

cdef tuple FILE_FAMILIES = ("api_event", None, "compact", "additional", "variable")


cdef class Collector(NativeRuntime):
    cdef readonly HostClock _clock
    #: Each name, in order of first use, with its id.
    cdef readonly dict _names
    cdef dict _buffers
    #: The codes to return, by the number of the call.
    cdef readonly dict _faults
    cdef readonly uint64_t _call_count
    cdef public list _calls
    cdef readonly bint _running
    # For each thread, the tick of its last track. A step mark does not count.
    cdef dict track_ticks
    cdef object spill
    cdef Py_ssize_t bytes_held, memory_limit, largest_block
    # Blocks to use again: fresh memory costs more in page faults than filling it does.
    cdef list spare_blocks
    # Holds each thread's made-up id, until the thread ends.
    cdef object this_thread
    cdef uint64_t last_thread
    cdef uint32_t last_thread_id, next_thread_id
    # Caches for `_names` and `_buffers`.
    cdef list recent_names, recent_buffers

    def __cinit__(self):
        self._names, self._buffers, self._faults, self.this_thread = {}, {}, {}, threading.local()
        self.recent_names, self.recent_buffers = [b""] * NAME_SLOTS, [None] * BUFFER_SLOTS
        self._clock, self.spare_blocks, self.track_ticks = HostClock(False, 0, 1), [], {}

    def __init__(self, HostClock clock not None, first_thread_id, memory_limit, spill):
        """Over the memory limit, `spill` gets the buffers. It returns the blocks it freed."""
        if self.spill is not None:
            raise UsageError("a fake NPU is initialised only once: make a new one")
        self._clock, self.next_thread_id, self.spill = clock, first_thread_id, spill
        self._running = True
        self.memory_limit, self.largest_block = memory_limit // 2, min(memory_limit // 8, 8 << 20)

    cdef bint is_ready(self) except -1:
        if self.spill is None:
            raise not_initialised(self)
        return True

    cdef uint64_t read_clock(self) except? 0:
        return self._clock.read()

    cdef uint32_t current_thread(self) except? 0:
        if self._clock.real:
            return <uint32_t>PyThread_get_thread_native_id()
        cdef uint64_t thread = python_thread()
        if thread != self.last_thread:
            own = self.this_thread.__dict__
            if not own:
                own["id"] = self.next_thread_id
                self.next_thread_id += 1
            self.last_thread, self.last_thread_id = thread, own["id"]
        return self.last_thread_id

    cdef uint64_t name_id(self, const char* name, Py_ssize_t size) except? 0:
        cdef uint64_t key = name_hash(<const uint8_t*>name, size, False)
        cdef Py_ssize_t slot = slot_of(key, NAME_SLOTS)
        cdef bytes known = <bytes>self.recent_names[slot]
        if size and (
            PyBytes_GET_SIZE(known) != size or memcmp(PyBytes_AS_STRING(known), name, size)
        ):
            known = name[:size]
            self._names.setdefault(known, key)
            self.recent_names[slot] = known
        return key

    cdef int64_t send(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except? RAISED:
        cdef int64_t code = self.next_code()
        if not code:
            code = self.store(family, aging, data, size)
        if self._calls is not None:
            self._calls.append((FAMILIES[family], code, aging, data[:size]))
        self.spill_if_full()
        return code

    cdef bint takes_blocks(self) noexcept:
        return self._calls is None and not self._faults

    cdef int64_t send_block(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size, Py_ssize_t count
    ) except? RAISED:
        if not self.takes_blocks():
            return NativeRuntime.send_block(self, family, aging, data, size, count)
        self._call_count += count
        cdef uint64_t head = 0 if family == API else load64(data)
        memcpy(self.buffer(family, aging, head).claim(size * count), data, size * count)
        return self.spill_if_full()

    cdef inline int64_t next_code(self) except? RAISED:
        self._call_count += 1
        if self._faults and self._call_count in self._faults:
            return self._faults.pop(self._call_count)
        return 0

    cdef inline int store(
        self, Family family, bint aging, const uint8_t* data, Py_ssize_t size
    ) except -2:
        cdef uint8_t padded[ADDITIONAL_BYTES]
        if family == API or family == EVENT:
            if size != API_BYTES:
                return REFUSED
            if load16(data + 2):  # the collector discards level 0
                memcpy(self.buffer(API, aging, 0).claim(API_BYTES), data, API_BYTES)
        elif family == COMPACT and size >= COMPACT_BYTES:  # the collector never looks at the length
            size = COMPACT_BYTES
            memcpy(self.buffer(COMPACT, aging, load64(data)).claim(size), data, COMPACT_BYTES)
            if load64(data) == head_word(RUNTIME_LEVEL, TRACK_TYPE):
                self.note_track(load32(data + 8), load64(data + 16), load64(data + 32))
        elif family == ADDITIONAL and size == ADDITIONAL_BYTES:
            memcpy(self.buffer(family, aging, load64(data)).claim(size), data, ADDITIONAL_BYTES)
        elif not 0 < size <= LARGEST_REPORT:
            return REFUSED
        elif size > ADDITIONAL_BYTES:
            memcpy(self.buffer(VARIABLE, False, 0).claim(size), data, size)
        else:
            memcpy(memset(padded, 0, ADDITIONAL_BYTES), data, size)
            size = COMPACT_BYTES if family == COMPACT else ADDITIONAL_BYTES
            memcpy(self.buffer(family, aging, load64(padded)).claim(size), padded, size)
        return 0

    cdef inline RecordBuffer buffer(self, int family, bint aging, uint64_t head):
        cdef uint64_t key = head >> 16 << 16 | family << 1 | aging
        cdef RecordBuffer buffer = <RecordBuffer>self.recent_buffers[slot_of(key, BUFFER_SLOTS)]
        if buffer is None or buffer.key != key:
            buffer = self._buffers.get(key)
            if buffer is None:
                kind = (head >> 16 & 0xFFFF, head >> 32)
                buffer = RecordBuffer(self, FILE_FAMILIES[family], kind, aging, None)
                buffer.key = key
                buffer = self._buffers.setdefault(key, buffer)
            self.recent_buffers[slot_of(key, BUFFER_SLOTS)] = buffer
        return buffer

    cdef inline int note_track(self, uint32_t thread_id, uint64_t tick, uint64_t kind) except -1:
        if kind != TRACE_TASK:
            self.track_ticks[thread_id] = tick
        return 0

    cdef inline int spill_if_full(self) except -1:
        if self.bytes_held > self.memory_limit:
            self.is_ready()
            self.bytes_held = 0
            self.spare_blocks = self.spill(self._buffers.copy().values())
        return 0

    cdef object new_block(self, Py_ssize_t size):
        cdef Py_ssize_t i
        cdef PyObject* block
        for i in range(len(self.spare_blocks)):
            block = PyList_GET_ITEM(self.spare_blocks, i)
            # A second reference means that a snapshot still reads the block.
            if Py_REFCNT(block) == 1 and len(<object>block) == size:
                return self.spare_blocks.pop(i)
        return np.empty(size, np.uint8)  # numpy asks for huge pages

    def _set_running(self, bint running):
        cdef RecordBuffer buffer
        for buffer in self._buffers.values():
            buffer.size_at_stop = buffer.saved_size()
        self._running = running

    def _last_track_tick(self, thread_id):
        return self.track_ticks.get(thread_id, 0)

    def _saved_sizes(self):
        """How many bytes of each buffer belong to a capture, all at one moment."""
        cdef RecordBuffer buffer
        cdef dict sizes = {}
        for buffer in self._buffers.values():
            sizes[buffer] = buffer.saved_size()
        return sizes

    def _clear_buffers(self):
        cdef RecordBuffer buffer
        self.bytes_held, self.spare_blocks, self.track_ticks = 0, [], {}
        for buffer in self._buffers.copy().values():
            self.spare_blocks += buffer.clear()

    def _next_code(self):
        """Count a call other than `report`, and return its result code."""
        return self.next_code()

    def _store(self, record, bint aging):
        """Store a record that the fake NPU made itself. It does not count as a call."""
        cdef bytes data = record.pack()
        cdef Py_ssize_t size = len(data)
        if self._running:
            family = API if size == API_BYTES else COMPACT if size == COMPACT_BYTES else ADDITIONAL
            self.store(family, aging, data, size)
            self.spill_if_full()

    def _device_buffer(self, int device, str tag):
        new = RecordBuffer(self, "device", tag, None, device)
        return self._buffers.setdefault((device, tag), new)
