# Variable records as three flat pieces: the fixed parts, which a Transposer can take, the items
# of the trailing arrays, and the slack between each last item and the end of its record.

cdef inline Py_ssize_t item_bytes(const Framing* framing, const uint8_t* head) noexcept nogil:
    cdef uint64_t count = load(head + framing.count_offset, framing.count_size)
    return count // framing.count_unit * framing.item_size


cdef const Framing* variable_framing(Layout layout) except NULL:
    if not layout.variable:
        raise UsageError(f"{layout.name} is no variable record")
    return &layout.framing


def split_variable(Layout layout not None, buffer):
    """The (heads, items, slack) of the records in `buffer`, which must all be sound."""
    cdef HeldBytes held = hold_records(buffer)
    cdef const Framing* framing = variable_framing(layout)
    cdef bytearray heads = bytearray(), items = bytearray(), slack = bytearray()
    cdef const uint8_t* record
    cdef Py_ssize_t size, used, at = 0
    while at < held.size:
        record = held.data + at
        size = measure(framing, record, held.size - at)
        if size <= 0:
            raise decode_error(layout, record, held.size - at, at)
        used = framing.size + item_bytes(framing, record)
        if not framing.size <= used <= size:
            raise UsageError("the buffer changed while it was read")
        append_bytes(heads, record, framing.size)
        append_bytes(items, record + framing.size, used - framing.size)
        append_bytes(slack, record + used, size - used)
        at += size
        PyErr_CheckSignals()
    return heads, items, slack


cdef inline int append_bytes(bytearray to, const uint8_t* data, Py_ssize_t size) except -1:
    cdef Py_ssize_t end = len(to)
    if size:
        if PyByteArray_Resize(to, end + size) < 0:
            raise MemoryError
        memcpy(PyByteArray_AS_STRING(to) + end, data, size)
    return 0


def join_variable(Layout layout not None, bytes heads not None, items_buffer, slack_buffer):
    """The reverse of `split_variable`."""
    cdef HeldBytes items = hold_bytes(items_buffer, False), slack = hold_bytes(slack_buffer, False)
    cdef const Framing* framing = variable_framing(layout)
    cdef bytes result = new_bytes(len(heads) + items.size + slack.size)
    cdef char* out = PyBytes_AS_STRING(result)
    cdef const uint8_t* head = heads
    cdef Py_ssize_t size, own, rest, rows = len(heads) // framing.size, item_at = 0, slack_at = 0
    with nogil:
        while rows:
            # Only the fixed part is read, so any length will do for the rest.
            size, own = measure(framing, head, PY_SSIZE_T_MAX), item_bytes(framing, head)
            rest = size - framing.size - own
            if size <= 0 or item_at + own > items.size or slack_at + rest > slack.size:
                break
            memcpy(out, head, framing.size)
            memcpy(out + framing.size, items.data + item_at, own)
            memcpy(out + framing.size + own, slack.data + slack_at, rest)
            out, head, rows = out + size, head + framing.size, rows - 1
            item_at, slack_at = item_at + own, slack_at + rest
    if out != PyBytes_AS_STRING(result) + len(result):
        raise UsageError("the pieces do not fit these records")
    return result
