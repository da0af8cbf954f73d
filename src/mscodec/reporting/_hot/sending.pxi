# The records of a task whose arguments are checked, in the graph engine's order.

cdef enum:
    NODE_LEVEL = 10000
    BASIC_TYPE = 0
    TENSOR_TYPE = 1
    FUSION_TYPE = 2
    CONTEXT_TYPE = 4
    LAUNCH_TYPE = 5
    TENSORS_PER_RECORD = 5
    NAMES_PER_RECORD = 8
    UNDEFINED_DATA_TYPE = 28


cdef inline void start_info(
    uint8_t* at, int kind, TaskInfo* task, uint32_t data_len, uint64_t tick
) noexcept:
    """The header of a node's info record, and the operator's name that follows it."""
    store64(at, head_word(NODE_LEVEL, kind))
    store32(at + 8, task.thread_id)
    store32(at + 12, data_len)
    store64(at + 16, tick)
    store64(at + 24, task.op_name)


cdef inline int send_basic_info(NativeRuntime runtime, TaskInfo* task, Outbox* box) except -1:
    cdef uint8_t* record = box.nodes.data + COMPACT_BYTES * box.nodes.count
    start_info(record, BASIC_TYPE, task, 0, task.end)
    store32(record + 32, task.node_type)
    store64(record + 36, task.op_type)
    store32(record + 44, task.block_dim)
    memset(record + 48, 0, COMPACT_BYTES - 48)
    return flush_nodes(runtime, box) if add_record(&box.nodes) else 0


cdef inline uint8_t* tensor_record(Outbox* box) noexcept:
    return box.tensors.data + ADDITIONAL_BYTES * box.tensors.count


cdef inline int add_tensor(
    NativeRuntime runtime, TaskInfo* task, Outbox* box, const uint8_t* tensor, bint output
) except -1:
    cdef uint8_t* at = tensor_record(box) + 36 + TENSOR_BYTES * box.tensor_count
    memcpy(at, tensor, TENSOR_BYTES)
    store32(at, output)
    if load32(tensor + 8) >= box.data_type_max:
        store32(at + 8, UNDEFINED_DATA_TYPE)
    box.tensor_count += 1
    return send_tensors(runtime, task, box) if box.tensor_count == TENSORS_PER_RECORD else 0


cdef inline int add_tensors(
    NativeRuntime runtime, TaskInfo* task, Outbox* box, object tensors, bint output
) except -1:
    cdef Py_ssize_t i = 0
    cdef PyObject* item
    while i < PySequence_Fast_GET_SIZE(tensors):  # another thread may change the list meanwhile
        item = PySequence_Fast_GET_ITEM(tensors, i)
        if not is_tensor_or_none(item):
            refuse_tensor(<object>item, i, "outputs" if output else "inputs")
        if item != <PyObject*>None:
            add_tensor(runtime, task, box, (<Tensor>item).packed, output)
        i += 1
    return 0


cdef inline int send_tensors(NativeRuntime runtime, TaskInfo* task, Outbox* box) except -1:
    cdef int i, count = box.tensor_count
    if not count:
        return 0
    box.tensor_count = 0
    cdef uint8_t* record = tensor_record(box)
    start_info(record, TENSOR_TYPE, task, 12 + TENSOR_BYTES * count, task.end)
    store32(record + 32, count)
    for i in range(count, TENSORS_PER_RECORD):
        memset(record + 36 + TENSOR_BYTES * i, 0, TENSOR_BYTES)
    return flush_tensors(runtime, box) if add_record(&box.tensors) else 0


cdef int send_fusion(NativeRuntime runtime, TaskInfo* task, list names, uint64_t tick) except -1:
    cdef uint8_t record[ADDITIONAL_BYTES]
    cdef Py_ssize_t first, i, count
    for first in range(0, len(names), NAMES_PER_RECORD):
        count = min(NAMES_PER_RECORD, len(names) - first)
        memset(record, 0, ADDITIONAL_BYTES)
        start_info(record, FUSION_TYPE, task, <uint32_t>(52 + 8 * count), tick)
        store32(record + 32, <uint32_t>count)
        memcpy(record + 36, task.sizes, 32)
        store64(record + 68, task.sizes[0] + task.sizes[1] + task.sizes[2] + task.sizes[3])
        for i in range(count):
            store64(record + 76 + 8 * i, id_of(runtime, names[first + i]))
        send_additional(runtime, False, record, "a fusion_op_info record")
    return 0


cdef inline int send_launch(NativeRuntime runtime, TaskInfo* task, Outbox* box) except -1:
    cdef uint8_t* record = box.launches.data + API_BYTES * box.launches.count
    if not task.begin:
        return 0
    store64(record, head_word(NODE_LEVEL, LAUNCH_TYPE))
    store64(record + 8, task.thread_id)
    store64(record + 16, task.begin)
    store64(record + 24, task.end)
    store64(record + 32, task.op_name)
    return flush_launches(runtime, box) if add_record(&box.launches) else 0


cdef int send_context(NativeRuntime runtime, TaskInfo* task, uint32_t context_id) except -1:
    cdef uint8_t record[ADDITIONAL_BYTES]
    memset(record, 0, ADDITIONAL_BYTES)
    start_info(record, CONTEXT_TYPE, task, ADDITIONAL_BYTES - 24, task.end)
    store32(record + 32, 1)
    store32(record + 36, context_id)
    return send_additional(runtime, True, record, "a context_id_info record")
