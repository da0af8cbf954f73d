# Schema: which class each record of a stream has, and so how to walk the stream.

cdef struct Choice:
    uint64_t key
    PyObject* layout
    const Framing* framing
    const Choice* older  # an older form of the record, which its length gives away; or NULL
    Py_ssize_t length_offset, least_length, item_size, capacity  # of such a form

cdef enum:
    SCAN_BATCH = 128
    SIGNAL_INTERVAL = 0xFFFF  # records between two looks for Ctrl-C


@cython.final
cdef class Schema:
    """Records are of class `default`, unless the integer at `key_offset` is in `choices`.

    `older_forms` gives some classes a second one. A record is of that if its length is one
    that a new record of it can have.
    """

    cdef readonly tuple classes  # the default is last
    cdef readonly Py_ssize_t stride  # of every record, or 0 when they vary
    cdef Py_ssize_t key_offset, key_size, choice_count
    cdef uint64_t key_mask
    cdef Choice* choices

    def __cinit__(
        self, default, dict choices=None, key_offset=0, key_size=8, key_mask=2**64 - 1,
        dict older_forms=None
    ):
        cdef Layout layout
        cdef Choice* spare
        if not 0 <= key_offset < LARGEST_RECORD or key_size not in (1, 2, 4, 8):
            raise UsageError("no key can have this offset or size")
        choices, older_forms = dict(choices or {}), dict(older_forms or {})
        chosen = (*choices.values(), default)
        self.classes = (*[older_forms[cls] for cls in chosen if cls in older_forms], *chosen)
        self.key_offset, self.key_size, self.key_mask = key_offset, key_size, key_mask
        self.choice_count = len(choices)
        self.choices = <Choice*>PyMem_Calloc(len(self.classes), sizeof(Choice))
        if not self.choices:
            raise MemoryError
        spare = self.choices + <Py_ssize_t>len(chosen)
        for i, (key, cls) in enumerate(zip((*choices, 0), chosen)):
            layout = layout_of(cls)
            self.choices[i] = Choice(key, <PyObject*>layout, &layout.framing, NULL, 0, 0, 0, 0)
            if cls in older_forms:
                spare[0] = older_choice(layout_of(older_forms[cls]))
                self.choices[i].older = spare
                spare += 1
        sizes = {0 if layout_of(c).variable else layout_of(c).size for c in self.classes}
        self.stride = sizes.pop() if len(sizes) == 1 else 0

    def __dealloc__(self):
        PyMem_Free(self.choices)

    def unpack(self, data):
        """The one record that `data` holds."""
        if PyBytes_CheckExact(data):
            return unpack_chosen(self, <uint8_t*>PyBytes_AS_STRING(data), PyBytes_GET_SIZE(data))
        cdef HeldBytes held = hold_records(data)
        return unpack_chosen(self, held.data, held.size)

    def decode(self, buffer):
        """The sound records at the start of `buffer`, and the offset at which they end."""
        cdef HeldBytes held = hold_records(buffer)
        cdef list records = []
        cdef Py_ssize_t size, at = 0
        cdef const Choice* choice
        while at < held.size:
            choice = choose(self, held.data + at, held.size - at)
            size = measure(choice.framing, held.data + at, held.size - at)
            if size <= 0:
                break
            records.append(new_record(<Layout>choice.layout, held.data + at, size))
            at += size
            if not len(records) & SIGNAL_INTERVAL:
                PyErr_CheckSignals()
        return records, at

    def scan(self, buffer, cls=None):
        """How many sound records start `buffer`, and the offset at which they end.

        With `cls`, they also end at a record of any other class.
        """
        cdef HeldBytes held = hold_records(buffer)
        cdef PyObject* wanted = NULL if cls is None else layout_slot(<RecordClass?>cls)[0]
        cdef Py_ssize_t size, at = 0, count = 0, batch = SCAN_BATCH * self.stride
        cdef const Choice* choice
        with nogil:
            while at < held.size:
                choice = choose(self, held.data + at, held.size - at)
                if wanted and choice.layout != wanted:
                    break
                if batch and not count % SCAN_BATCH and at + batch <= held.size:
                    if are_all_alike(self, choice, held.data + at):
                        at += batch
                        count += SCAN_BATCH
                        continue
                size = measure(choice.framing, held.data + at, held.size - at)
                if size <= 0:
                    break
                at += size
                count += 1
        return count, at

    def select(self, buffer, cls):
        """The bytes of those sound records at the start of `buffer` that are of class `cls`."""
        cdef HeldBytes held = hold_records(buffer)
        cdef PyObject* wanted = layout_slot(<RecordClass?>cls)[0]
        cdef bytes result = new_bytes(held.size)
        cdef char* out = PyBytes_AS_STRING(result)
        cdef Py_ssize_t size, at = 0, kept = 0
        cdef const Choice* choice
        with nogil:
            while at < held.size:
                choice = choose(self, held.data + at, held.size - at)
                size = measure(choice.framing, held.data + at, held.size - at)
                if size <= 0:
                    break
                if choice.layout == wanted:
                    memcpy(out + kept, held.data + at, size)
                    kept += size
                at += size
        return result[:kept]

    def error_at(self, buffer, Py_ssize_t at):
        """The error for the place where `decode` or `scan` stopped short of the end."""
        cdef HeldBytes held = hold_records(buffer)
        at = max(0, min(at, held.size))
        cdef const Choice* choice = choose(self, held.data + at, held.size - at)
        return decode_error(<Layout>choice.layout, held.data + at, held.size - at, at)


cdef Choice older_choice(Layout layout) except *:
    cdef Field array = layout.growing
    if array is None or layout.length is None:
        raise UsageError(f"the length of a {layout.name} says nothing of its form")
    return Choice(
        0, <PyObject*>layout, &layout.framing, NULL,
        layout.length.offset, array.offset - layout.length_origin, array.size, array.capacity,
    )


cdef inline const Choice* choose(
    Schema schema, const uint8_t* data, Py_ssize_t available
) noexcept nogil:
    cdef const Choice* choice = choose_by_key(schema, data, available)
    cdef const Choice* older = choice.older
    cdef Py_ssize_t used
    if older and older.length_offset + 4 <= available:
        used = load32(data + older.length_offset) - older.least_length
        if 0 <= used <= older.capacity * older.item_size and used % older.item_size == 0:
            return older
    return choice


cdef inline const Choice* choose_by_key(
    Schema schema, const uint8_t* data, Py_ssize_t available
) noexcept nogil:
    cdef Py_ssize_t i
    cdef uint64_t key
    if schema.choice_count and schema.key_offset + schema.key_size <= available:
        key = load(data + schema.key_offset, schema.key_size) & schema.key_mask
        for i in range(schema.choice_count):
            if schema.choices[i].key == key:
                return &schema.choices[i]
    return &schema.choices[schema.choice_count]


cdef inline bint are_all_alike(
    Schema schema, const Choice* choice, const uint8_t* batch
) noexcept nogil:
    """Whether a batch of records are all sound and of one `choice`: the usual case."""
    cdef Py_ssize_t row, stride = schema.stride, at = schema.key_offset
    cdef bint is_default = choice == schema.choices + schema.choice_count
    cdef uint64_t key = schema.choices[0].key if is_default else choice.key
    cdef uint64_t mask = schema.key_mask & bit_mask(8 * schema.key_size)
    if choice.older or choice > schema.choices + schema.choice_count:
        return False
    if schema.choice_count:
        if at + 8 > stride or (is_default and schema.choice_count > 1):
            return False
        for row in range(SCAN_BATCH):
            if (load64(batch + row * stride + at) & mask == key) == is_default:
                return False
    return block_is_sound(choice.framing, batch, SCAN_BATCH)


cdef inline object unpack_chosen(Schema schema, const uint8_t* data, Py_ssize_t size):
    return unpack_exactly(<Layout>choose(schema, data, size).layout, data, size)


cdef object unpack_bytes(object schema, bytes data):
    return unpack_chosen(<Schema?>schema, <uint8_t*>PyBytes_AS_STRING(data), PyBytes_GET_SIZE(data))
