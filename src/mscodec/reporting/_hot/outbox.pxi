# Outbox: where the three records that every task has are built, and sent from.

cdef enum:
    TASK_BYTES = 360  # one record of each kind


# Records are built in a tray, which is sent when it is full.
cdef struct Tray:
    uint8_t* data
    Py_ssize_t count, capacity


cdef struct Outbox:
    Tray nodes, tensors, launches
    # In the tensor record that is being built.
    int tensor_count
    uint32_t data_type_max


cdef inline void open_outbox(
    Outbox* box, uint8_t* memory, Py_ssize_t capacity, uint32_t data_type_max
) noexcept:
    """`memory` has TASK_BYTES for each unit of capacity. With 1, records go out in order."""
    box.tensors = Tray(memory, 0, capacity)
    box.nodes = Tray(box.tensors.data + capacity * ADDITIONAL_BYTES, 0, capacity)
    box.launches = Tray(box.nodes.data + capacity * COMPACT_BYTES, 0, capacity)
    box.tensor_count, box.data_type_max = 0, data_type_max


cdef inline int empty_tray(
    NativeRuntime runtime, Tray* tray, Family family, bint aging, Py_ssize_t size, str what
) except -1:
    cdef Py_ssize_t count = tray.count
    cdef int64_t code = 0
    tray.count = 0
    if count == 1:
        code = runtime.send(family, aging, tray.data, size)
    elif count:
        code = runtime.send_block(family, aging, tray.data, size, count)
    if code and code != UNINITIALIZED:
        raise failure(code, what)
    return 0


cdef int empty_nodes(NativeRuntime runtime, Outbox* box) except -1:
    return empty_tray(runtime, &box.nodes, COMPACT, True, COMPACT_BYTES, "a node_basic_info record")


cdef int empty_tensors(NativeRuntime runtime, Outbox* box) except -1:
    what = "a tensor_info record"
    return empty_tray(runtime, &box.tensors, ADDITIONAL, True, ADDITIONAL_BYTES, what)


cdef int empty_launches(NativeRuntime runtime, Outbox* box) except -1:
    return empty_tray(runtime, &box.launches, API, False, API_BYTES, "a launch record")


cdef int empty_outbox(NativeRuntime runtime, Outbox* box) except -1:
    empty_nodes(runtime, box)
    empty_tensors(runtime, box)
    return empty_launches(runtime, box)


cdef inline bint filled(Tray* tray) noexcept:
    """Count a new record, and say whether it was the last that fits."""
    tray.count += 1
    return tray.count == tray.capacity


cdef int send_additional(NativeRuntime runtime, bint aging, uint8_t* record, str what) except -1:
    cdef Tray tray = Tray(record, 1, 1)
    return empty_tray(runtime, &tray, ADDITIONAL, aging, ADDITIONAL_BYTES, what)
