# The records of a task whose arguments are checked, in the graph engine's order.

cdef enum:
    NODE_LEVEL = 10000
    BASIC_TYPE = 0
    TENSOR_TYPE = 1
    FUSION_TYPE = 2
    CONTEXT_TYPE = 4
    LAUNCH_TYPE = 5
    TENSORS_A_RECORD = 5
    NAMES_A_RECORD = 8
    UNDEFINED_DATA_TYPE = 28


cdef struct TensorRecord:
    uint8_t data[ADDITIONAL_BYTES]
    uint32_t count, data_type_max


cdef inline int send(
    NativeRuntime runtime, Family family, bint aging, uint8_t* record, Py_ssize_t size, str what
) except -1:
    cdef int64_t code = runtime.send(family, aging, record, size)
    if code and code != STOPPED:
        raise failure(code, what)
    return 0


cdef inline void start_info(
    uint8_t* at, int kind, Numbers* task, uint32_t data_len, uint64_t tick
) noexcept:
    """The header of a node's info record, and the operator's name that follows it."""
    store64(at, head_word(NODE_LEVEL, kind))
    store32(at + 8, task.thread_id)
    store32(at + 12, data_len)
    store64(at + 16, tick)
    store64(at + 24, task.op_name)


cdef inline int send_basic_info(NativeRuntime runtime, Numbers* task) except -1:
    cdef uint8_t record[COMPACT_BYTES]
    start_info(record, BASIC_TYPE, task, 0, task.end)
    store32(record + 32, task.node_type)
    store64(record + 36, task.op_type)
    store32(record + 44, task.block_dim)
    memset(record + 48, 0, COMPACT_BYTES - 48)
    return send(runtime, COMPACT, True, record, COMPACT_BYTES, "a node_basic_info record")


cdef inline int add_tensor(
    NativeRuntime runtime, Numbers* task, TensorRecord* record, const uint8_t* tensor, bint output
) except -1:
    cdef uint8_t* at = record.data + 36 + TENSOR_BYTES * record.count
    memcpy(at, tensor, TENSOR_BYTES)
    store32(at, output)
    if load32(tensor + 8) >= record.data_type_max:
        store32(at + 8, UNDEFINED_DATA_TYPE)
    record.count += 1
    return send_tensors(runtime, task, record) if record.count == TENSORS_A_RECORD else 0


cdef inline int add_tensors(
    NativeRuntime runtime, Numbers* task, TensorRecord* record, object tensors, bint output
) except -1:
    cdef Py_ssize_t i = 0
    cdef PyObject* item
    while i < PySequence_Fast_GET_SIZE(tensors):  # sending may let another thread at the list
        item = tensor_at(tensors, i, "outputs" if output else "inputs")
        if item != <PyObject*>None:
            add_tensor(runtime, task, record, (<Tensor>item).packed, output)
        i += 1
    return 0


cdef int send_tensors(NativeRuntime runtime, Numbers* task, TensorRecord* record) except -1:
    cdef int i, count = record.count
    if not count:
        return 0
    record.count = 0
    start_info(record.data, TENSOR_TYPE, task, 12 + TENSOR_BYTES * count, task.end)
    store32(record.data + 32, count)
    for i in range(count, TENSORS_A_RECORD):
        memset(record.data + 36 + TENSOR_BYTES * i, 0, TENSOR_BYTES)
    return send(runtime, ADDITIONAL, True, record.data, ADDITIONAL_BYTES, "a tensor_info record")


cdef int send_fusion(NativeRuntime runtime, Numbers* task, list names, uint64_t tick) except -1:
    cdef uint8_t record[ADDITIONAL_BYTES]
    cdef Py_ssize_t first, i, count
    for first in range(0, len(names), NAMES_A_RECORD):
        count = min(NAMES_A_RECORD, len(names) - first)
        memset(record, 0, ADDITIONAL_BYTES)
        start_info(record, FUSION_TYPE, task, <uint32_t>(52 + 8 * count), tick)
        store32(record + 32, <uint32_t>count)
        memcpy(record + 36, task.sizes, 32)
        store64(record + 68, task.sizes[0] + task.sizes[1] + task.sizes[2] + task.sizes[3])
        for i in range(count):
            store64(record + 76 + 8 * i, id_of(runtime, names[first + i]))
        send(runtime, ADDITIONAL, False, record, ADDITIONAL_BYTES, "a fusion_op_info record")
    return 0


cdef inline int send_launch(NativeRuntime runtime, Numbers* task) except -1:
    cdef uint8_t record[API_BYTES]
    if not task.begin:
        return 0
    store64(record, head_word(NODE_LEVEL, LAUNCH_TYPE))
    store64(record + 8, task.thread_id)
    store64(record + 16, task.begin)
    store64(record + 24, task.end)
    store64(record + 32, task.op_name)
    return send(runtime, API, False, record, API_BYTES, "a launch record")


cdef int send_context(NativeRuntime runtime, Numbers* task, uint32_t context_id) except -1:
    cdef uint8_t record[ADDITIONAL_BYTES]
    memset(record, 0, ADDITIONAL_BYTES)
    start_info(record, CONTEXT_TYPE, task, ADDITIONAL_BYTES - 24, task.end)
    store32(record + 32, 1)
    store32(record + 36, context_id)
    return send(runtime, ADDITIONAL, True, record, ADDITIONAL_BYTES, "a context_id_info record")
