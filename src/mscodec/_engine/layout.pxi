# Layout: all the fields of one record class. It builds records and checks bytes.

cdef struct Rule:  # an unsigned field whose value must lie in a range
    Py_ssize_t offset, size
    uint64_t low, span

cdef struct Framing:  # what checking a record takes, for use without the GIL
    Py_ssize_t size  # of a variable record, the least
    Py_ssize_t rule_count
    Rule* rules
    bint variable
    Py_ssize_t length_offset, length_origin
    Py_ssize_t count_offset, count_size, item_size  # of a variable record's trailing array
    Py_ssize_t count_unit

cdef struct Keyword:  # a whole unsigned field, which a constructor sets with no further look
    PyObject* name
    PyObject* enum
    Py_ssize_t position
    Rule rule
    bint plain  # False for any other field, of which only `position` counts

cdef enum:
    INCOMPLETE = 0
    BROKEN = -1
    LARGEST_RECORD = 1 << 28


cdef inline Py_ssize_t broken_rule(
    const Framing* framing, const uint8_t* data, Py_ssize_t available
) noexcept nogil:
    cdef Py_ssize_t i
    cdef const Rule* rule
    for i in range(framing.rule_count):
        rule = &framing.rules[i]
        if rule.offset + rule.size <= available:
            if load(data + rule.offset, rule.size) - rule.low > rule.span:
                return i
    return -1


cdef inline Py_ssize_t measure(
    const Framing* framing, const uint8_t* data, Py_ssize_t available
) noexcept nogil:
    """The size of the record at `data`, or INCOMPLETE, or BROKEN."""
    cdef Py_ssize_t size = framing.size
    cdef uint64_t count
    if broken_rule(framing, data, available) >= 0:
        return BROKEN
    if available < size:
        return INCOMPLETE
    if framing.variable:
        size = framing.length_origin + load32(data + framing.length_offset)
        count = load(data + framing.count_offset, framing.count_size) // framing.count_unit
        if framing.size + <Py_ssize_t>count * framing.item_size > size:
            return BROKEN
    return size if size <= available else INCOMPLETE


@cython.final
cdef class Layout:
    """`length` is the field that counts the bytes from `length_origin` on, if there is one."""

    cdef readonly object cls
    cdef readonly str name
    cdef readonly tuple fields
    cdef readonly Py_ssize_t size, length_origin
    cdef readonly Field length, growing
    cdef readonly bint variable
    cdef readonly bytes template
    # What people see of a record. `shown` has None where a user's property presents a field.
    cdef tuple shown_names, shown
    cdef Framing framing
    cdef list ruled  # the field of each rule
    cdef dict positions, arrays_by_count
    cdef bytes late  # for each field, whether it must be written after the others
    cdef Py_ssize_t length_limit
    cdef Keyword* keywords  # a hash table, by the address of the interned name
    cdef size_t keyword_mask

    def __cinit__(
        self, RecordClass cls not None, Py_ssize_t size, tuple fields not None, dict defaults,
        Field length, Py_ssize_t length_origin, length_limit
    ):
        cdef Field field
        if not issubclass(cls, RecordBase):
            raise UsageError(f"{cls.__name__} cannot take a layout")
        if not holds_only_bytes(<PyTypeObject*>cls, <PyTypeObject*>RecordBase):
            raise UsageError(f"{cls.__name__} can hold only its bytes: no slots and no __dict__")
        if not 0 < size <= LARGEST_RECORD:
            raise UsageError(f"{cls.__name__} must have from 1 to {LARGEST_RECORD} bytes")
        self.cls, self.name, self.size, self.fields = cls, cls.__name__, size, fields
        self.length, self.length_origin = length, length_origin
        self.variable, self.length_limit = length_limit is not None, length_limit or 0
        self.positions = {(<Field?>f).name: i for i, f in enumerate(fields)}
        self.arrays_by_count = {f.counter: f for f in fields if f.counter is not None}
        self.late = bytes([
            any((f.width, f is length, f in self.arrays_by_count)) for f in fields
        ])
        self.shown_names = self.shown = ()
        self.growing = next((f for f in fields if f.grows), None)
        check_arrays(self)
        check_length(self)
        for field in fields:
            items = 0 if self.variable and field.grows else field.capacity or 1
            if field.offset + items * field.size > size:
                raise UsageError(f"{self.name}.{field.name} ends past the record's {size} bytes")
        set_framing(self)
        set_keywords(self)
        self.template = make_template(self, defaults)
        give_layout(cls, self)

    def __dealloc__(self):
        PyMem_Free(self.keywords)
        PyMem_Free(self.framing.rules)

    def show(self, tuple names not None):
        """Say which fields `astuple` and `asdict` give."""
        found = [getattr(self.cls, name) for name in names]
        self.shown = tuple([field if type(field) is Field else None for field in found])
        self.shown_names = names

    def unpack(self, data):
        """unpack($self, data, /)
--

The record that `data` holds, all of it and nothing more."""
        if PyBytes_CheckExact(data):
            return unpack_exactly(self, <uint8_t*>PyBytes_AS_STRING(data), PyBytes_GET_SIZE(data))
        cdef HeldBytes held = hold_records(data)
        return unpack_exactly(self, held.data, held.size)

    def unpack_from(self, buffer, offset=0):
        """unpack_from($self, /, buffer, offset=0)
--

The record that starts at `offset` of `buffer`."""
        cdef HeldBytes held = hold_records(buffer)
        if not PyLong_CheckExact(offset):
            offset = as_integer(offset, None, "unpack_from", "offset")
        if offset < 0:
            raise UsageError(f"the offset must not be negative, and is {shown(offset)}")
        cdef Py_ssize_t start = min(offset, <object>held.size)
        cdef Py_ssize_t size = measure(&self.framing, held.data + start, held.size - start)
        if size <= 0:
            raise decode_error(self, held.data + start, held.size - start, offset)
        return new_record(self, held.data + start, size)


cdef int check_arrays(Layout layout) except -1:
    cdef Field tail = layout.growing
    if sum([f.grows for f in layout.fields]) > 1:
        raise UsageError(f"{layout.name} can have only one field with grows=True")
    if sum([f.counter is not None for f in layout.fields]) > len(layout.arrays_by_count):
        raise UsageError(f"each array of {layout.name} needs a count field of its own")
    for counter, array in layout.arrays_by_count.items():
        if counter not in layout.fields:
            raise UsageError(
                f"{layout.name}.{counter.name} counts {array.name}: declare both again, or neither"
            )
    if layout.variable and (
        layout.length is None or tail is None or tail.counter is None or tail.offset != layout.size
    ):
        raise UsageError(
            f"{layout.name} must derive from ShapeInfo and end in a counted array with grows=True"
        )
    return 0


cdef int check_length(Layout layout) except -1:
    cdef Field length = layout.length, growing = layout.growing
    if length is None or growing is None:
        return 0
    where = f"{layout.name}.{length.name}"
    if (
        length not in layout.fields or length.code != UNSIGNED or length.capacity
        or (length.size, length.low, length.high) != (4, 0, U32_MAX)
    ):
        raise UsageError(f"{where} follows {growing.name}, so it must be a plain u32")
    array = layout.arrays_by_count.get(length)
    if array is not None and (
        array is not growing or array.offset != layout.length_origin or array.unit != array.size
    ):
        raise UsageError(
            f"{where} follows {growing.name}, so it can count only that array, and only if it "
            f"starts at {layout.length_origin} and its unit is the size of an item"
        )
    return 0


cdef bytes make_template(Layout layout, dict defaults):
    """The bytes of a new record, which must be sound: all writing relies on that."""
    cdef bytearray template = bytearray(layout.size)
    cdef uint8_t* data = template
    cdef Field field
    for name, value in defaults.items():
        field = layout.fields[layout.positions[name]]
        if layout.variable and field.grows:
            raise UsageError(f"{layout.name}.{name} trails the record, and cannot have a default")
        if field.capacity:
            write_array(field, data, layout.size, value, layout.name)
        else:
            write_item(field, data + field.offset, value, layout.name)
    if layout.growing is not None and layout.length is not None:
        store32(data + layout.length.offset, nominal_length(layout, data))
    if measure(&layout.framing, data, layout.size) != layout.size:
        reason = decode_error(layout, data, layout.size, 0).reason
        raise UsageError(f"the defaults of {layout.name} make no sound record: {reason}")
    return bytes(template)


cdef int set_keywords(Layout layout) except -1:
    cdef Field field
    layout.keyword_mask = (1 << (4 * len(layout.fields)).bit_length()) - 1
    layout.keywords = <Keyword*>PyMem_Calloc(layout.keyword_mask + 1, sizeof(Keyword))
    if not layout.keywords:
        raise MemoryError
    for position, field in enumerate(layout.fields):
        find_keyword(layout, <PyObject*>field.name)[0] = Keyword(
            <PyObject*>field.name,
            <PyObject*>field.enum,
            position,
            Rule(field.offset, field.size, field.low, field.high - field.low),
            field.code == UNSIGNED and not field.capacity and not layout.late[position],
        )
    return 0


cdef inline Keyword* find_keyword(Layout layout, PyObject* name) noexcept:
    """The entry of this very string, or else an empty one."""
    cdef size_t at = <uint64_t><size_t>name * 0x9E3779B97F4A7C15ULL >> 40 & layout.keyword_mask
    while layout.keywords[at].name != name and layout.keywords[at].name:
        at = (at + 1) & layout.keyword_mask
    return &layout.keywords[at]


cdef int set_framing(Layout layout) except -1:
    cdef Framing* framing = &layout.framing
    cdef Field field, array
    framing.size, framing.variable = layout.size, layout.variable
    framing.rules = <Rule*>PyMem_Calloc(len(layout.fields) + 1, sizeof(Rule))
    if not framing.rules:
        raise MemoryError
    layout.ruled = []
    for field in layout.fields:
        if field.code != UNSIGNED or field.capacity or field.width:
            continue
        high = <object>field.high
        if field in layout.arrays_by_count:
            array = layout.arrays_by_count[field]
            high = min(high, (array.capacity + 1) * array.unit - 1)
        if layout.variable and field is layout.length:
            high = min(high, layout.length_limit)
        if field.low or high < bit_mask(8 * field.size):
            framing.rules[len(layout.ruled)] = Rule(
                field.offset, field.size, field.low, high - field.low
            )
            layout.ruled.append(field)
    framing.rule_count = len(layout.ruled)
    if layout.variable:
        array = layout.growing
        framing.length_offset, framing.length_origin = layout.length.offset, layout.length_origin
        framing.count_offset, framing.count_size = array.counter.offset, array.counter.size
        framing.item_size, framing.count_unit = array.size, array.unit
    return 0


cdef inline object unpack_exactly(Layout layout, const uint8_t* data, Py_ssize_t available):
    cdef Py_ssize_t size = measure(&layout.framing, data, available)
    if size <= 0:
        raise decode_error(layout, data, available, 0)
    if size < available:
        raise MalformedError(
            f"it has {size} bytes, but {available} were given; unpack_many reads several records",
            0,
            layout.name,
        )
    return new_record(layout, data, size)


cdef object decode_error(Layout layout, const uint8_t* data, Py_ssize_t available, offset):
    """Why `measure` found no record."""
    cdef Py_ssize_t needed = layout.size, index = broken_rule(&layout.framing, data, available)
    cdef Field field
    cdef Rule rule
    if index >= 0:
        field, rule = layout.ruled[index], layout.framing.rules[index]
        value = load(data + rule.offset, rule.size)
        if field.hidden:
            reason = f"{field.name} is {value:#06x}, not {rule.low:#06x}"
        elif not rule.span:
            reason = f"{field.name} is {value}, not {rule.low}"
        else:
            reason = f"{field.name} is {value}, and the limit is {rule.low + rule.span}"
        if field not in layout.arrays_by_count and field is not layout.length:
            reason += "; this is another kind of record, or it is damaged or misaligned"
        return MalformedError(reason, offset, layout.name, field.name)
    if layout.variable and available >= needed:
        needed = layout.length_origin + load32(data + layout.length.offset)
        if measure(&layout.framing, data, available) == BROKEN:
            field = layout.growing.counter
            return MalformedError(
                f"{field.name} is {load(data + field.offset, field.size)}, but {layout.length.name}"
                f" is only {needed - layout.length_origin}",
                offset,
                layout.name,
                field.name,
            )
    return TruncatedError(
        f"it needs {needed} bytes, but the input ends after {available}", offset, layout.name
    )


cdef inline uint64_t nominal_length(Layout layout, const uint8_t* data) noexcept:
    """The length up to the last item of the growing field. A single value counts unless zero."""
    cdef Field field = layout.growing
    cdef Py_ssize_t i, count = 0
    if field.capacity:
        count = item_count(field, data)
    else:
        for i in range(field.size):
            count |= data[field.offset + i] != 0
    return field.offset + count * field.size - layout.length_origin


cdef Py_ssize_t position_of(Layout layout, object name) except -1:
    position = layout.positions.get(name)
    if position is None:
        known = ", ".join([f.name for f in layout.fields if not f.hidden])
        raise FieldTypeError(
            f"{layout.name} has no field {name!r}; it has {known}", layout.name, name
        )
    return position


cdef inline object build(Layout layout, RecordBase original, tuple names, PyObject** values):
    """A new record, or a copy of `original`, with the named fields set."""
    if layout.variable:
        return build_variable(layout, original, names, values)
    cdef RecordBase record
    if original is None:
        record = new_record(layout, <uint8_t*>PyBytes_AS_STRING(layout.template), layout.size)
    else:  # checked again: `__class__` can be assigned
        record = <RecordBase>unpack_exactly(layout, record_data(original), original.size)
    fill(layout, record_data(record), layout.size, names, values)
    return record


cdef object build_variable(Layout layout, RecordBase original, tuple names, PyObject** passed):
    cdef dict given = dict(zip(names, [<object>passed[i] for i in range(len(names))]))
    cdef Field tail = layout.growing, length = layout.length
    cdef bytes start = layout.template
    if original is not None:  # checked again: `__class__` can be assigned
        start = RecordBase.pack(unpack_exactly(layout, record_data(original), original.size))
    cdef Py_ssize_t count = 0, limit = layout.length_origin + layout.length_limit
    if tail.name in given and tail.code == RAW:
        count = bytes_of(tail, given[tail.name], layout.name).size
    elif tail.name in given:
        given[tail.name] = items_of(tail, given[tail.name], layout.name)
        count = len(given[tail.name])
    size = max(len(start), min(layout.size + count * tail.size, limit))
    if length.name in given:
        stated = as_integer(given[length.name], None, layout.name, length.name)
        size = max(size, min(layout.length_origin + stated, <object>limit))
    cdef bytearray scratch = bytearray(start.ljust(size, b"\0"))
    cdef uint8_t* data = scratch
    cdef tuple values = tuple(given.values())
    fill(layout, data, size, tuple(given), PySequence_Fast_ITEMS(values))
    if length.name not in given and load32(data + length.offset) < nominal_length(layout, data):
        store32(data + length.offset, nominal_length(layout, data))
    cdef Py_ssize_t used = measure(&layout.framing, data, size)
    if used <= 0:
        low, high = nominal_length(layout, data), limit - layout.length_origin
        raise out_of_range(length, layout.name, low, high, load32(data + length.offset))
    return new_record(layout, data, used)


cdef inline int fill(
    Layout layout, uint8_t* data, Py_ssize_t size, tuple names, PyObject** values
) except -1:
    cdef Py_ssize_t i, position
    cdef const Keyword* keyword
    cdef PyObject* kind
    cdef uint64_t number
    cdef bint any_late = False
    for i in range(PyTuple_GET_SIZE(names)):
        keyword = find_keyword(layout, PyTuple_GET_ITEM(names, i))
        kind = <PyObject*>values[i].ob_type
        if (
            keyword.plain and (kind == <PyObject*>int or kind == keyword.enum)
            and peek_u64(values[i], &number) and number - keyword.rule.low <= keyword.rule.span
        ):
            store(data + keyword.rule.offset, keyword.rule.size, number)
            continue
        position = keyword.position if keyword.name else position_of(layout, names[i])
        if PyBytes_AS_STRING(layout.late)[position]:
            any_late = True
        else:
            write_field(layout, <Field>layout.fields[position], data, size, <object>values[i])
    if any_late:
        for i in range(PyTuple_GET_SIZE(names)):
            position = position_of(layout, names[i])
            if PyBytes_AS_STRING(layout.late)[position]:
                write_late(layout, <Field>layout.fields[position], data, <object>values[i])
    return 0


cdef int write_field(Layout layout, Field field, uint8_t* data, Py_ssize_t size, value) except -1:
    # The length follows the growing field, unless the record came with one of its own.
    cdef bint nominal = field.grows and layout.length is not None and (
        load32(data + layout.length.offset) == nominal_length(layout, data)
    )
    if field.capacity:
        write_array(field, data, size, value, layout.name)
    else:
        write_item(field, data + field.offset, value, layout.name)
    if nominal:
        store32(data + layout.length.offset, nominal_length(layout, data))
    return 0


cdef int write_late(Layout layout, Field field, uint8_t* data, object value) except -1:
    """Write a bit field, a length or a count. A count may only repeat what its array says."""
    cdef Field array = layout.arrays_by_count.get(field)
    cdef Py_ssize_t count = 0 if array is None else item_count(array, data)
    write_unsigned(field, data + field.offset, value, layout.name)
    if array is not None and load(data + field.offset, field.size) // array.unit != <uint64_t>count:
        raise refusal(
            field,
            layout.name,
            f"is {value}, but {array.name} holds {count} (the limit is {array.capacity}): "
            f"make them agree, or leave {field.name} out",
        )
    return 0
