# The records of a task whose arguments are checked, in the graph engine's order.

cdef enum:
    LAUNCH_TYPE = 5
    TENSORS_PER_RECORD = 5
    NAMES_PER_RECORD = 8

ctypedef fused NodeInfo:
    mscodec_node_basic_info
    mscodec_tensor_info
    mscodec_fusion_op_info
    mscodec_context_id_info

cdef mscodec_tensor_info NO_TENSORS
mscodec_init_tensor_info(&NO_TENSORS)


cdef inline void describe(NodeInfo* record, TaskInfo* task) noexcept:
    record.thread_id, record.timestamp, record.op_name = task.thread_id, task.end, task.op_name


cdef inline int send_basic_info(NativeRuntime runtime, TaskInfo* task, Outbox* box) except -1:
    cdef mscodec_node_basic_info* record = <mscodec_node_basic_info*>box.nodes.data
    record += box.nodes.count
    mscodec_init_node_basic_info(record)
    describe(record, task)
    record.task_type, record.op_type = task.node_type, task.op_type
    record.block_dim = task.block_dim
    return flush_nodes(runtime, box) if add_record(&box.nodes) else 0


cdef inline mscodec_tensor_info* tensor_record(Outbox* box) noexcept:
    return <mscodec_tensor_info*>box.tensors.data + box.tensors.count


cdef inline int add_tensor(
    NativeRuntime runtime, TaskInfo* task, Outbox* box, const uint8_t* packed, bint output
) except -1:
    cdef mscodec_tensor* tensor = &tensor_record(box).tensors[box.tensor_count]
    tensor[0] = (<const mscodec_tensor*>packed)[0]
    tensor.tensor_type = output
    if (<const mscodec_tensor*>packed).data_type >= box.data_type_max:
        tensor.data_type = MSCODEC_DATA_TYPE_DT_UNDEFINED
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
    cdef mscodec_tensor_info* record = tensor_record(box)
    memcpy(record, &NO_TENSORS, sizeof(NO_TENSORS) - sizeof(NO_TENSORS.tensors))
    describe(record, task)
    record.tensor_num = count
    record.data_len = NO_TENSORS.data_len + count * sizeof(mscodec_tensor)
    for i in range(count, TENSORS_PER_RECORD):
        memset(&record.tensors[i], 0, sizeof(mscodec_tensor))
    return flush_tensors(runtime, box) if add_record(&box.tensors) else 0


cdef int send_fusion(NativeRuntime runtime, TaskInfo* task, list names, uint64_t tick) except -1:
    cdef mscodec_fusion_op_info record
    cdef Py_ssize_t first, i
    cdef uint64_t* sizes = task.sizes
    for first in range(0, len(names), NAMES_PER_RECORD):
        mscodec_init_fusion_op_info(&record)
        describe(&record, task)
        record.timestamp = tick
        record.fusion_op_num = min(NAMES_PER_RECORD, len(names) - first)
        record.data_len += record.fusion_op_num * sizeof(uint64_t)
        record.input_mem_size, record.output_mem_size = sizes[0], sizes[1]
        record.weight_mem_size, record.workspace_mem_size = sizes[2], sizes[3]
        record.total_mem_size = sizes[0] + sizes[1] + sizes[2] + sizes[3]
        for i in range(record.fusion_op_num):
            record.fusion_op_ids[i] = id_of(runtime, names[first + i])
        send_additional(runtime, False, <uint8_t*>&record, "a fusion_op_info record")
    return 0


cdef inline int send_launch(NativeRuntime runtime, TaskInfo* task, Outbox* box) except -1:
    cdef mscodec_api* record = <mscodec_api*>box.launches.data + box.launches.count
    if not task.begin:
        return 0
    mscodec_init_api(record)
    record.level, record.type, record.thread_id = MSCODEC_LEVEL_NODE, LAUNCH_TYPE, task.thread_id
    record.begin_time, record.end_time, record.item_id = task.begin, task.end, task.op_name
    return flush_launches(runtime, box) if add_record(&box.launches) else 0


cdef int send_context(NativeRuntime runtime, TaskInfo* task, uint32_t context_id) except -1:
    cdef mscodec_context_id_info record
    mscodec_init_context_id_info(&record)
    describe(&record, task)
    record.ctx_id_num, record.context_ids[0] = 1, context_id
    return send_additional(runtime, True, <uint8_t*>&record, "a context_id_info record")
