# Field: where one value lies in a record, how to read it, and how to check and write it.

cdef enum Kind:
    UNSIGNED, SIGNED, FLOAT, RAW, TEXT, NESTED, TENSOR

cdef tuple INT_ENUMS = (IntEnum, IntFlag)
cdef tuple KIND_NAMES = ("unsigned", "signed", "float", "raw", "text", "nested", "tensor")


@cython.final
cdef class Field:
    """One field of a record class, and the descriptor that reads it."""

    cdef Kind code
    cdef readonly str name, kind
    cdef readonly Py_ssize_t offset
    cdef readonly Py_ssize_t size  # of one item
    cdef readonly Py_ssize_t capacity  # items in an array; 0 for a single value
    cdef readonly int shift, width  # of a bit field; width is 0 for a whole integer
    cdef readonly uint64_t low, high  # of an unsigned value; decoding checks them too
    cdef readonly object default, enum, item_type
    cdef readonly bint is_name, is_flag, hidden, grows
    cdef readonly str count  # the name of an array's count field
    cdef readonly Py_ssize_t unit  # what one item adds to the count field
    cdef readonly Field counter
    cdef Members members
    cdef uint64_t mask  # of one whole unsigned integer, which most fields are; else 0

    def __cinit__(
        self, str kind, offset, size, *, capacity=0, shift=0, width=0, limits=None, default=None,
        enum=None, item_type=None, is_name=False, is_flag=False, hidden=False, grows=False,
        count=None, unit=1
    ):
        numbers = dict(
            offset=offset, size=size, capacity=capacity, shift=shift, width=width, unit=unit
        )
        offset, size, capacity, shift, width, unit = [
            as_integer(value, None, "Field", name) for name, value in numbers.items()
        ]
        if count is not None and not isinstance(count, str):
            raise FieldTypeError(f"count must be a field's name, not {type(count).__name__}")
        self.code = <Kind><int>KIND_NAMES.index(kind)
        sizes = {SIGNED: (1, 2, 4, 8), UNSIGNED: (1, 2, 4, 8), FLOAT: (4, 8)}
        sizes[TENSOR] = (TENSOR_BYTES,)
        if (
            not 0 <= offset < 2**24 or not 0 < size < 2**24 or not 0 <= capacity < 2**24
            or size not in sizes.get(self.code, (size,)) or not 0 < unit < 2**24
            or min(shift, width) < 0 or shift + width > 8 * size
        ):
            raise UsageError(f"no {kind} field can have this offset, size, length or bits")
        if enum is not None and not (isinstance(enum, type) and issubclass(enum, INT_ENUMS)):
            raise UsageError(f"a field's enumeration must be an IntEnum class, not {enum!r}")
        self.kind, self.offset, self.size, self.capacity = kind, offset, size, capacity
        self.shift, self.width = shift, width
        if self.code == UNSIGNED:
            most = (1 << (width or 8 * size)) - 1
            for limit in limits or ():
                if not 0 <= as_integer(limit, None, "constant", "value") <= most:
                    raise UsageError(
                        f"a constant of {size} bytes is from 0 to {most}, not {shown(int(limit))}"
                    )
            self.low, self.high = limits or (0, most)
        self.default, self.enum, self.item_type = default, enum, item_type
        self.is_name, self.is_flag = is_name, is_flag
        self.hidden, self.grows = flag("hidden", hidden), flag("grows", grows)
        self.count, self.unit = str.__str__(count) if count else None, unit
        self.members = Members(enum) if enum else None
        if self.code == UNSIGNED and not (capacity or width or is_flag):
            self.mask = bit_mask(8 * size)

    def bind(self, str name not None, Field counter):
        """Give the field its name and its count field. They never change."""
        if self.name is not None:
            if self.name == name and self.counter is counter:
                return
            raise UsageError(f"the field {name} is in use as {self.name}: make a new one")
        if counter is not None and (
            counter.code != UNSIGNED or counter.capacity or counter.width
            or counter.high < <uint64_t>self.capacity * self.unit
        ):
            raise UsageError(
                f"{name}: its count must be a whole unsigned field that can hold "
                f"{self.capacity * self.unit}"
            )
        self.name, self.counter = name, counter

    def __get__(self, instance, owner):
        if instance is None:
            return self
        if not is_declared_record(instance):
            instance = <RecordBase?>instance
        return read_field(self, record_data(instance), (<RecordBase>instance).size)

    def __set__(self, instance, value):
        raise AttributeError(f"records are immutable: use .replace({self.name}=...)")

    def __delete__(self, instance):
        raise AttributeError("records are immutable")

    def __repr__(self):
        return f"<field {self.name} at offset {self.offset}>"


cdef inline uint64_t bit_mask(int width) noexcept nogil:
    return <uint64_t>-1 >> (64 - width)


cdef inline Py_ssize_t item_count(Field field, const uint8_t* data) noexcept:
    if field.counter is None:
        return field.capacity
    cdef uint64_t count = load(data + field.counter.offset, field.counter.size)
    if field.unit > 1:  # a division takes longer than all else here
        count //= field.unit
    return min(count, <uint64_t>field.capacity)


cdef inline object read_field(Field field, const uint8_t* data, Py_ssize_t size):
    if not field.mask or field.offset + 8 > size:
        return read_any_field(field, data, size)
    cdef uint64_t value = load64(data + field.offset) & field.mask
    if field.members is None:
        return new_u64(value)
    return field.members.member_or_int(value)


cdef object read_any_field(Field field, const uint8_t* data, Py_ssize_t size):
    cdef Py_ssize_t i, count = 1
    cdef const uint8_t* at = data + field.offset
    # A descriptor can be handed any record, so it checks the bounds for itself.
    if field.counter is not None and field.counter.offset + field.counter.size > size:
        raise AttributeError(field.name)
    if field.capacity:
        count = item_count(field, data)
    if field.offset + count * field.size > size:
        raise AttributeError(field.name)
    if field.code == RAW:
        return PyBytes_FromStringAndSize(<const char*>at, count * field.size)
    if not field.capacity:
        return read_item(field, at)
    cdef tuple items = PyTuple_New(count)
    if field.code == TENSOR:
        for i in range(count):
            set_item(items, i, read_tensor(at + i * TENSOR_BYTES))
    else:
        for i in range(count):
            set_item(items, i, read_item(field, at + i * field.size))
    return items


cdef object read_item(Field field, const uint8_t* at):
    cdef uint64_t value
    cdef const uint8_t* end
    cdef int unused
    if field.code == UNSIGNED:
        value = load(at, field.size)
        if field.width:
            value = value >> field.shift & bit_mask(field.width)
        if field.is_flag:
            return value != 0
        return new_u64(value) if field.members is None else field.members.member_or_int(value)
    if field.code == SIGNED:
        unused = 64 - 8 * field.size
        return <int64_t>(load(at, field.size) << unused) >> unused
    if field.code == FLOAT:
        return load_float(at, field.size)
    if field.code == TEXT:
        end = <const uint8_t*>memchr(at, 0, field.size)
        return PyBytes_FromStringAndSize(<const char*>at, end - at if end else field.size)
    if field.code == TENSOR:
        return read_tensor(at)
    return unpack_exactly(layout_of(field.item_type), at, field.size)


cdef object refusal(Field field, str record, str reason, object error=FieldError):
    return error(f"{record}.{field.name} {reason}", record, field.name)


cdef object wrong_type(Field field, str record, str wanted, object value):
    return refusal(field, record, f"must be {wanted}, not {type(value).__name__}", FieldTypeError)


cdef object out_of_range(Field field, str record, low, high, value):
    wanted = low if low == high else f"from {low} to {high}"
    return refusal(field, record, f"must be {wanted}, not {shown(value)}")


cdef inline int write_unsigned(Field field, uint8_t* at, object value, str record) except -1:
    cdef uint64_t number, mask
    if not PyLong_CheckExact(value) and type(value) is not field.enum:
        value = unusual_integer(field, value, record)
    number = long_as_u64(<PyObject*>value)
    if number - field.low > field.high - field.low or (number + 1 == 0 and PyErr_Occurred()):
        PyErr_Clear()
        raise out_of_range(field, record, field.low, field.high, value)
    if field.width:
        mask = bit_mask(field.width) << field.shift
        number = load(at, field.size) & ~mask | number << field.shift
    store(at, field.size, number)
    return 0


cdef object unusual_integer(Field field, object value, str record):
    if field.is_flag and is_bool(value):
        return int(value)
    return as_integer(value, field.enum, record, field.name)


cdef inline int write_tensor(Field field, uint8_t* at, object value, str record) except -1:
    if type(value) is not Tensor or (<Tensor>value).given is not None:
        check_tensor(field, record, value)
    memcpy(at, (<Tensor>value).packed, TENSOR_BYTES)
    return 0


cdef int check_tensor(Field field, str record, object value) except -1:
    if type(value) is not Tensor:
        raise wrong_type(field, record, "made of Tensor objects", value)
    if found := misfit(value):
        raise refusal(field, record, f"cannot hold a tensor whose {found[0]} {found[1]}")
    return 0


cdef int write_item(Field field, uint8_t* at, object value, str record) except -1:
    if field.code == TENSOR:
        write_tensor(field, at, value, record)
    elif field.code == UNSIGNED:
        write_unsigned(field, at, value, record)
    elif field.code == SIGNED:
        value = as_integer(value, None, record, field.name)
        bound = <object>1 << (8 * field.size - 1)
        if not -bound <= value < bound:
            raise out_of_range(field, record, -bound, bound - 1, value)
        store(at, field.size, <uint64_t><int64_t>value)
    elif field.code == FLOAT:
        write_float(field, at, value, record)
    elif field.code == NESTED:
        item_type = layout_of(field.item_type).cls
        # Not isinstance, which believes a proxy or a mock.
        if (
            not PyObject_TypeCheck(value, <PyTypeObject*>item_type)
            or (<RecordBase>value).size != field.size
        ):
            raise wrong_type(field, record, f"a {field.item_type.__name__}", value)
        memcpy(at, record_data(value), field.size)
    else:
        write_bytes(field, at, field.size, value, record)
    return 0


cdef int write_float(Field field, uint8_t* at, object value, str record) except -1:
    if isinstance(value, bool) or not isinstance(value, Real):
        raise wrong_type(field, record, "a number", value)
    try:
        return store_float(at, field.size, value)
    except OverflowError:
        limit = f"a {8 * field.size}-bit float, up to {'3.4e38' if field.size == 4 else '1.8e308'}"
        raise refusal(field, record, f"must fit {limit}") from None


cdef HeldBytes bytes_of(Field field, object value, str record):
    if isinstance(value, Number):  # numpy's numbers are buffers too
        raise wrong_type(field, record, "bytes", value)
    try:
        if field.code == TEXT and isinstance(value, str):
            value = value.encode("utf-8", "surrogateescape")
        return hold_bytes(value, False)
    except UnicodeEncodeError as error:
        raise refusal(field, record, f"has no UTF-8 form: {error.reason}") from None
    except FieldTypeError:
        raise wrong_type(field, record, "bytes", value) from None


cdef Py_ssize_t write_bytes(Field field, uint8_t* at, Py_ssize_t room, value, str record) except -1:
    cdef HeldBytes held = bytes_of(field, value, record)
    if held.size > room:
        raise refusal(field, record, f"has {held.size} bytes, and the limit is {room}")
    if field.code == TEXT and held.size and memchr(held.data, 0, held.size):
        raise refusal(field, record, "ends at a NUL byte, so it cannot hold one")
    memset(at, 0, room)
    if held.size:
        memcpy(at, held.data, held.size)
    return held.size


cdef object items_of(Field field, object value, str record):
    """A list or tuple of the items given for an array."""
    if type(value) is list or type(value) is tuple:
        return value
    if not is_sequence(value):
        raise wrong_type(field, record, "a sequence", value)
    items = tuple(islice(value, field.capacity + 1))
    if len(items) > field.capacity:
        count = len(value) if hasattr(value, "__len__") else f"over {field.capacity}"
        raise too_many(field, record, count, field.capacity)
    return items


cdef object too_many(Field field, str record, count, Py_ssize_t room):
    return refusal(field, record, f"has {count} items, and the limit is {room} a record")


cdef int write_array(Field field, uint8_t* data, Py_ssize_t size, value, str record) except -1:
    cdef uint8_t* at = data + field.offset
    cdef Py_ssize_t i, count, before = item_count(field, data)
    cdef Py_ssize_t room = field.capacity
    cdef PyObject** item
    if field.offset + room * field.size > size:
        room = (size - field.offset) // field.size
    if field.code == RAW:
        count = write_bytes(field, at, room, value, record)
    else:
        items = items_of(field, value, record)
        if field.code != TENSOR:
            items = tuple(items)  # converting an item runs code that could change a list
        count = PySequence_Fast_GET_SIZE(items)
        if count > room:
            raise too_many(field, record, count, room)
        item = PySequence_Fast_ITEMS(items)
        for i in range(count):
            if field.code == TENSOR:
                write_tensor(field, at + i * TENSOR_BYTES, <object>item[i], record)
            else:
                write_item(field, at + i * field.size, <object>item[i], record)
        if before > count:
            memset(at + count * field.size, 0, (before - count) * field.size)
    if field.counter is not None and count != before:
        if <uint64_t>(count * field.unit) < field.counter.low:
            raise refusal(field, record, f"has {count} items, but {field.count} is a constant")
        store(data + field.counter.offset, field.counter.size, count * field.unit)
    return 0
