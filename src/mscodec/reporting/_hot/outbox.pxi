# Outbox: the memory in which a task's node, tensor and launch records are built and then sent.

cdef enum:
    TASK_BYTES = 360  # one record of each kind


# Records are built in a block, which is sent when it is full.
cdef struct Block:
    uint8_t* data
    Py_ssize_t count, capacity


cdef struct Outbox:
    Block nodes, tensors, launches
    # The number of tensors in the record that is being built.
    int tensor_count
    uint32_t data_type_max


cdef inline void open_outbox(
    Outbox* box, uint8_t* memory, Py_ssize_t capacity, uint32_t data_type_max
) noexcept:
    """`memory` has TASK_BYTES for each unit of capacity. With 1, records go out in order."""
    box.tensors = Block(memory, 0, capacity)
    box.nodes = Block(box.tensors.data + capacity * ADDITIONAL_BYTES, 0, capacity)
    box.launches = Block(box.nodes.data + capacity * COMPACT_BYTES, 0, capacity)
    box.tensor_count, box.data_type_max = 0, data_type_max


cdef inline int flush_block(
    NativeRuntime runtime, Block* block, Family family, bint aging, Py_ssize_t size, str what
) except -1:
    cdef Py_ssize_t count = block.count
    cdef int64_t code = 0
    block.count = 0
    if count == 1:
        code = runtime.send(family, aging, block.data, size)
    elif count:
        code = runtime.send_block(family, aging, block.data, size, count)
    if code and code != UNINITIALIZED:
        raise failure(code, what)
    return 0


cdef int flush_nodes(NativeRuntime runtime, Outbox* box) except -1:
    what = "a node_basic_info record"
    return flush_block(runtime, &box.nodes, COMPACT, True, COMPACT_BYTES, what)


cdef int flush_tensors(NativeRuntime runtime, Outbox* box) except -1:
    what = "a tensor_info record"
    return flush_block(runtime, &box.tensors, ADDITIONAL, True, ADDITIONAL_BYTES, what)


cdef int flush_launches(NativeRuntime runtime, Outbox* box) except -1:
    return flush_block(runtime, &box.launches, API, False, API_BYTES, "a launch record")


cdef int flush_outbox(NativeRuntime runtime, Outbox* box) except -1:
    flush_nodes(runtime, box)
    flush_tensors(runtime, box)
    return flush_launches(runtime, box)


cdef inline bint add_record(Block* block) noexcept:
    """Count a new record, and return whether the block is now full."""
    block.count += 1
    return block.count == block.capacity


cdef int send_additional(NativeRuntime runtime, bint aging, uint8_t* record, str what) except -1:
    cdef Block block = Block(record, 1, 1)
    return flush_block(runtime, &block, ADDITIONAL, aging, ADDITIONAL_BYTES, what)
