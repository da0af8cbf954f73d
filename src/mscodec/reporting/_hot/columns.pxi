# Many tasks from columns, which `_columns.py` has checked.

cdef enum:
    CACHE_SLOTS = 1024
    ROWS_PER_BLOCK = 48  # so that a block fits the CPU's L1 cache
    ROWS_BETWEEN_SIGNALS = 4096


cdef class Column:
    """A numpy array or a list, with a value for each row or one for all."""

    cdef Py_buffer view
    cdef const uint8_t* data
    cdef Py_ssize_t stride
    cdef list items

    def __cinit__(self, values, Py_ssize_t rows):
        if type(values) is list:
            self.items, self.stride = values, 1
        else:
            PyObject_GetBuffer(values, &self.view, PyBUF_RECORDS_RO)
            self.data, self.stride = <const uint8_t*>self.view.buf, self.view.strides[0]
        if len(values) == 1:
            self.stride = 0
        elif len(values) != rows:
            raise ValueError("the columns differ in length")

    def __dealloc__(self):
        PyBuffer_Release(&self.view)

    cdef object with_row(self, error, str what, Py_ssize_t row):
        if not self.stride:
            return error
        return type(error)(str(error).replace(what, f"{what}[{row}]", 1), field=what)


@cython.final
cdef class NumberColumn(Column):
    cdef inline uint64_t at(self, Py_ssize_t row) noexcept:
        return load64(self.data + row * self.stride)


@cython.final
cdef class NameColumn(Column):
    """Names repeat, mostly as the same objects, so each object is checked and hashed once."""

    cdef PyObject* known[CACHE_SLOTS]
    cdef uint64_t ids[CACHE_SLOTS]

    cdef int check(self, str what) except -1:
        cdef Py_ssize_t i
        cdef PyObject* name
        if self.items is not None:
            for i in range(len(self.items)):
                name = PySequence_Fast_GET_ITEM(self.items, i)
                if self.known[cache_slot(name)] != name:
                    try:
                        self.items[i] = checked_name(<object>name, what)
                    except FieldError as error:
                        raise self.with_row(error, what, i) from None
                    name = PySequence_Fast_GET_ITEM(self.items, i)
                    self.known[cache_slot(name)] = name
            memset(self.known, 0, sizeof(self.known))
        return 0

    cdef inline uint64_t at(self, NativeRuntime runtime, Py_ssize_t row) except? 0:
        if self.items is None:
            return load64(self.data + row * self.stride)
        cdef PyObject* name = PySequence_Fast_GET_ITEM(self.items, row * self.stride)
        cdef Py_ssize_t slot = cache_slot(name)
        if self.known[slot] != name:
            self.ids[slot] = id_of(runtime, <object>name)
            self.known[slot] = name
        return self.ids[slot]


cdef inline Py_ssize_t cache_slot(PyObject* name) noexcept:
    return slot_of(<uintptr_t>name, CACHE_SLOTS)


@cython.final
cdef class TensorColumn(Column):
    """The tensors of each row: as a list, or packed in a row of an array of bytes."""

    cdef int check(self, str what) except -1:
        cdef Py_ssize_t i
        if self.items is not None:
            for i in range(len(self.items)):
                if not is_checked(PySequence_Fast_GET_ITEM(self.items, i)):
                    try:
                        self.items[i] = checked_tensors(self.items[i], what)
                    except FieldError as error:
                        raise self.with_row(error, what, i) from None
        return 0

    cdef inline int add(
        self, NativeRuntime runtime, TaskInfo* task, Outbox* box, Py_ssize_t row,
        bint output,
    ) except -1:
        cdef Py_ssize_t i
        if self.items is not None:
            tensors = PySequence_Fast_GET_ITEM(self.items, row * self.stride)
            return add_tensors(runtime, task, box, <object>tensors, output)
        cdef const uint8_t* first = self.data + row * self.stride
        for i in range(self.view.shape[1] // TENSOR_BYTES):
            add_tensor(runtime, task, box, first + i * TENSOR_BYTES, output)
        return 0


def send_columns(TaskReporter reporter not None, Py_ssize_t rows, dict columns not None):
    cdef NativeRuntime runtime = reporter.runtime_or_error()
    cdef NameColumn op_name = NameColumn(columns["op_name"], rows)
    cdef NameColumn op_type = NameColumn(columns["op_type"], rows)
    cdef TensorColumn inputs = TensorColumn(columns["inputs"], rows)
    cdef TensorColumn outputs = TensorColumn(columns["outputs"], rows)
    cdef NumberColumn task_type = NumberColumn(columns["task_type"], rows)
    cdef NumberColumn block_dim = NumberColumn(columns["block_dim"], rows)
    cdef NumberColumn thread_id = NumberColumn(columns["thread_id"], rows)
    cdef NumberColumn begin = NumberColumn(columns["launch_begin"], rows), end = None
    if "launch_end" in columns:
        end = NumberColumn(columns["launch_end"], rows)
    cdef NumberColumn core_type = None
    if "core_type" in columns:
        core_type = NumberColumn(columns["core_type"], rows)
    cdef list sizes = [
        NumberColumn(columns[f"{name}_mem_size"], rows)
        for name in ("input", "output", "weight", "workspace")
    ]
    op_name.check("op_name")
    op_type.check("op_type")
    inputs.check("inputs")
    outputs.check("outputs")
    cdef Column fused = Column(
        [checked_fused_names(entry) for entry in columns["original_op_names"]], rows
    )

    cdef TaskInfo task
    cdef uint8_t memory[TASK_BYTES * ROWS_PER_BLOCK]
    cdef Outbox box
    cdef Py_ssize_t row, i
    cdef PyObject* names
    cdef Py_ssize_t capacity = ROWS_PER_BLOCK if runtime.takes_blocks() else 1
    open_outbox(&box, memory, capacity, reporter.data_type_max)
    for row in range(rows):
        if row % ROWS_BETWEEN_SIGNALS == 0:
            flush_outbox(runtime, &box)  # so that Ctrl-C leaves no task half sent
            PyErr_CheckSignals()
        task.node_type = node_type_of(task_type.at(row))
        if task.node_type == NOT_REPORTED:
            continue
        if core_type is not None:
            set_core_type(&task, <int>core_type.at(row))
        task.block_dim, task.thread_id = <uint32_t>block_dim.at(row), <uint32_t>thread_id.at(row)
        task.begin = begin.at(row)
        task.end = runtime.read_clock() if end is None else end.at(row)
        task.op_name = op_name.at(runtime, row)
        task.op_type = op_type.at(runtime, row)
        send_basic_info(runtime, &task, &box)
        inputs.add(runtime, &task, &box, row, False)
        outputs.add(runtime, &task, &box, row, True)
        send_tensors(runtime, &task, &box)
        names = PySequence_Fast_GET_ITEM(fused.items, row * fused.stride)
        if names != <PyObject*>None:
            for i in range(4):
                task.sizes[i] = (<NumberColumn>sizes[i]).at(row)
            tick = runtime.read_clock() if end is None else task.end
            send_fusion(runtime, &task, <list>names, tick)
        send_launch(runtime, &task, &box)
        if is_mix(&task):
            send_context(runtime, &task, 0)
    flush_outbox(runtime, &box)
