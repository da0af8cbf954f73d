# TaskReporter, the native base of Reporter, and the `with` form of a task.

cdef uint64_t TASK_GATE = Switch.TASK_TIME | Switch.TASK_TIME_L1 | Switch.OP_DETAIL


cdef class TaskReporter:
    cdef readonly NativeRuntime _native
    cdef readonly uint64_t _switches
    # How often the task gate was closed.
    cdef uint64_t closings
    cdef uint32_t data_type_max

    def __init__(self, NativeRuntime runtime not None, uint32_t data_type_max):
        self._native, self.data_type_max = runtime, data_type_max

    def _set_switches(self, uint64_t word):
        self._switches = word
        self.closings += not word & TASK_GATE

    def _is_open(self, uint64_t gate):
        return self.is_open(gate)

    def _wants_tasks(self):
        return self.is_open(TASK_GATE)

    cdef inline bint is_open(self, uint64_t gate) except -1:
        if self._native is None:
            raise not_initialised(self)
        return self._switches & gate != 0 and self._native.is_ready()

    def task(
        self, op_name, op_type, *, task_type=0, block_dim=1, thread_id=None, launch_begin=0,
        inputs=(), outputs=(), original_op_names=None, input_mem_size=0, output_mem_size=0,
        workspace_mem_size=0, weight_mem_size=0, core_type=None,
    ):
        """task($self, op_name, op_type, *, task_type=0, block_dim=1, thread_id=None, \
launch_begin=0, inputs=(), outputs=(), original_op_names=None, input_mem_size=0, \
output_mem_size=0, workspace_mem_size=0, weight_mem_size=0, core_type=None)
--

Describe the kernel that was launched since the tick `launch_begin`.

The kernel gets its name only if its launch lies between that tick and this call, on the
thread `thread_id`: by default the calling one. `launch` ensures both.
"""
        if not self.is_open(TASK_GATE):
            return
        cdef TaskInfo task
        check_numbers(
            &task, task_type, core_type, block_dim,
            input_mem_size, output_mem_size, weight_mem_size, workspace_mem_size,
        )
        task.begin = bounded(launch_begin, U64_MAX, "launch_begin")
        op_name, op_type = checked_name(op_name, "op_name"), checked_name(op_type, "op_type")
        inputs, outputs = checked_tensors(inputs, "inputs"), checked_tensors(outputs, "outputs")
        fused = checked_fused_names(original_op_names)
        task.thread_id = self.thread_of(thread_id)
        if task.node_type != NOT_REPORTED:
            self.send_task(&task, op_name, op_type, inputs, outputs, fused)
            if is_mix(&task):
                send_context(self._native, &task, 0)

    def launch(
        self, op_name, op_type, *, task_type=0, block_dim=1, inputs=(), outputs=(),
        original_op_names=None, input_mem_size=0, output_mem_size=0, workspace_mem_size=0,
        weight_mem_size=0, context_id=None, core_type=None,
    ):
        """launch($self, op_name, op_type, *, task_type=0, block_dim=1, inputs=(), outputs=(), \
original_op_names=None, input_mem_size=0, output_mem_size=0, workspace_mem_size=0, \
weight_mem_size=0, context_id=None, core_type=None)
--

A `with` block around a kernel's launch: it reads the clock before, and calls `task` after.

A MIX kernel needs `core_type`. Nothing is reported if the block raises, or if the gate was closed
at any time in it.
"""
        if not self.is_open(TASK_GATE):
            return NO_LAUNCH
        cdef Launch launch = Launch.__new__(Launch)
        check_numbers(
            &launch.task, task_type, core_type, block_dim,
            input_mem_size, output_mem_size, weight_mem_size, workspace_mem_size,
        )
        launch.op_name = checked_name(op_name, "op_name")
        launch.op_type = checked_name(op_type, "op_type")
        launch.inputs = checked_tensors(inputs, "inputs")
        launch.outputs = checked_tensors(outputs, "outputs")
        launch.fused = checked_fused_names(original_op_names)
        is_first = context_id is None and is_mix(&launch.task)
        launch.context_id = 0 if is_first else checked_context(context_id)
        if launch.task.node_type == NOT_REPORTED:
            return NO_LAUNCH
        launch.reporter = self
        return launch

    def context_id(self, op_name, context_id, timestamp, *, thread_id=None):
        """context_id($self, op_name, context_id, timestamp, *, thread_id=None)
--

Say which sub-task an operator is. `timestamp` must lie within its launch.
"""
        cdef TaskInfo task
        cdef uint32_t context = checked_context(context_id)
        op_name = checked_name(op_name, "op_name")
        task.end = bounded(timestamp, U64_MAX, "timestamp")
        task.thread_id = self.thread_of(thread_id)
        if context != U32_MAX and self.runtime_or_error().is_ready():
            task.op_name = id_of(self._native, op_name)
            send_context(self._native, &task, context)

    cdef inline NativeRuntime runtime_or_error(self):
        if self._native is None:
            raise not_initialised(self)
        return self._native

    cdef inline uint32_t thread_of(self, object thread_id) except? 0:
        if thread_id is None:
            return self.runtime_or_error().current_thread()
        return <uint32_t>bounded(thread_id, U32_MAX, "thread_id")

    cdef int send_task(
        self, TaskInfo* task, op_name, op_type, inputs, outputs, list fused
    ) except -1:
        cdef NativeRuntime runtime = self.runtime_or_error()
        cdef uint8_t memory[TASK_BYTES]
        cdef Outbox box
        open_outbox(&box, memory, 1, self.data_type_max)
        task.end = runtime.read_clock()
        task.op_name = id_of(runtime, op_name)
        task.op_type = id_of(runtime, op_type)
        send_basic_info(runtime, task, &box)
        add_tensors(runtime, task, &box, inputs, False)
        add_tensors(runtime, task, &box, outputs, True)
        send_tensors(runtime, task, &box)
        if fused is not None:
            send_fusion(runtime, task, fused, runtime.read_clock())
        return send_launch(runtime, task, &box)


cdef inline uint32_t checked_context(object context_id) except? 0:
    return <uint32_t>(U32_MAX if context_id is None else bounded(context_id, U32_MAX, "context_id"))


@cython.final
cdef class Launch:
    """The `with` block of `Reporter.launch`. Without a reporter it does nothing."""

    cdef TaskReporter reporter
    cdef TaskInfo task
    cdef object op_name, op_type, inputs, outputs
    cdef list fused
    cdef uint32_t context_id
    cdef bint is_begun
    cdef uint64_t closings

    def __enter__(self):
        self.is_begun = self.reporter is not None and self.reporter.is_open(TASK_GATE)
        if self.is_begun:
            self.closings = self.reporter.closings
            self.task.thread_id = self.reporter.thread_of(None)
            self.task.begin = self.reporter._native.read_clock()

    def __exit__(self, kind, error, traceback):
        # After a stop, the kernel may be in another capture or in none.
        if not self.is_begun or kind is not None or self.closings != self.reporter.closings:
            return
        # The block may have added to the lists.
        checked_tensors(self.inputs, "inputs")
        checked_tensors(self.outputs, "outputs")
        self.reporter.send_task(
            &self.task, self.op_name, self.op_type, self.inputs, self.outputs, self.fused
        )
        if self.context_id != U32_MAX:
            send_context(self.reporter._native, &self.task, self.context_id)


cdef Launch NO_LAUNCH = Launch()
