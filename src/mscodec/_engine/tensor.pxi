# Tensor: a description that holds any integers, beside the 44 bytes that a record takes of it.

cdef object U32_MAX = 0xFFFFFFFF
cdef dict tensor_enums = {}


def name_tensor_values(**enums):
    """Tell the engine the enumerations of `tensor_type`, `format` and `data_type`."""
    for name, enum in enums.items():
        tensor_enums[name] = (enum, {member.value: member for member in enum})


cdef bint is_bool(object value) except -1:
    """Python's or numpy's, which older releases of numpy let pass for an integer."""
    return type(value).__name__ in ("bool", "bool_")


cdef object as_integer(object value, object enum, str record, str field):
    """`value` as an exact int. Members of the vendor's other enumerations are a mix-up."""
    if enum is not None and isinstance(value, enum.__base__) and not isinstance(value, enum):
        raise FieldTypeError(
            f"{record}.{field} takes a {enum.__name__}, not {value!r}: their numbers differ",
            record,
            field,
        )
    if not is_bool(value):
        try:
            return int(PyNumber_Index(value))
        except TypeError:
            pass
    raise FieldTypeError(
        f"{record}.{field} must be an integer, not {type(value).__name__}", record, field
    )


cpdef bint is_sequence(object value) except -1:
    """Whether `value` gives items in an order. Text and bytes are single values."""
    return (
        not isinstance(value, (str, bytes, bytearray, dict, set, frozenset))
        and hasattr(type(value), "__iter__")
        and getattr(value, "ndim", 1) != 0
    )


cdef str shown(object number):
    # Python refuses to print integers of thousands of digits.
    return str(number) if number.bit_length() < 256 else f"a number of {number.bit_length()} bits"


cdef object tensor_value(str field, object value):
    enum, members = <tuple>tensor_enums[field]
    if type(value) is enum:
        return value
    if not PyLong_CheckExact(value):
        value = as_integer(value, enum, "Tensor", field)
    return (<dict>members).get(value, value)


cdef inline object signed_dim(uint32_t dim):
    return <int64_t>dim - (<int64_t>1 << 32 if dim >= 0xFFFFFFFEU else 0)


@cython.final
@cython.no_gc
cdef class Tensor:
    """Tensor(shape=(), data_type=0, format=2, tensor_type=0)
--

One input or output of an operator; by default a FLOAT input in format ND.

It holds any integers and any number of dims: a record refuses what does not fit.
Read from a record, `shape` ends at the first 0, and `raw_shape` has all eight values.
Tensors are equal when a record would hold the same bytes for them.
"""

    def __cinit__(self, shape=(), data_type=0, format=2, tensor_type=0):
        cdef Py_ssize_t i
        if type(shape) is not tuple and type(shape) is not list and not is_sequence(shape):
            raise FieldTypeError(
                f"Tensor.shape must be a sequence of integers, not {type(shape).__name__}",
                "Tensor",
                "shape",
            )
        self.shape = tuple([
            dim if PyLong_CheckExact(dim) else as_integer(dim, None, "Tensor", "shape")
            for dim in shape
        ])
        self.tensor_type = tensor_value("tensor_type", tensor_type)
        self.format = tensor_value("format", format)
        self.data_type = tensor_value("data_type", data_type)
        pack_tensor_value(self, 0, "tensor_type", self.tensor_type, 0)
        pack_tensor_value(self, 4, "format", self.format, 0)
        pack_tensor_value(self, 8, "data_type", self.data_type, 0)
        for i in range(min(len(self.shape), TENSOR_DIMS)):
            pack_tensor_value(self, 12 + 4 * i, "shape", self.shape[i], -2)
        if len(self.shape) > TENSOR_DIMS:
            self.misfit = ("shape", f"has {len(self.shape)} dims, and the limit is {TENSOR_DIMS}")

    @property
    def raw_shape(self):
        """The eight dims as a record holds them, unsigned."""
        return tuple([load32(self.packed + 12 + 4 * i) for i in range(TENSOR_DIMS)])

    @property
    def _stored_shape(self):
        """The shortest shape that gives the same bytes."""
        if self.misfit is not None:
            return self.shape
        cdef Py_ssize_t rank = TENSOR_DIMS
        while rank and not load32(self.packed + 8 + 4 * rank):
            rank -= 1
        return tuple([signed_dim(load32(self.packed + 12 + 4 * i)) for i in range(rank)])

    def replace(self, **changes):
        """A copy with some of `shape`, `data_type`, `format` and `tensor_type` changed."""
        values = dict(zip(("shape", "data_type", "format", "tensor_type"), tensor_values(self)))
        for name in changes.keys() - values.keys():
            message = f"Tensor has no field {name!r}; it has {', '.join(values)}"
            raise FieldTypeError(message, "Tensor", name)
        return Tensor(**{**values, **changes})

    def __eq__(self, other):
        if not isinstance(other, Tensor):
            return NotImplemented
        return tensor_identity(self) == tensor_identity(other)

    def __hash__(self):
        return hash(tensor_identity(self))

    def __reduce__(self):
        if self.misfit is None and 0 not in self.shape and self._stored_shape != self.shape:
            return unpickle_tensor, (tensor_identity(self),)
        return Tensor, (self.shape, self.data_type, self.format, self.tensor_type)

    def __repr__(self):
        shape, data_type, format, tensor_type = tensor_values(self)
        return (
            f"Tensor(shape={shape}, data_type={data_type!r}, format={format!r}, "
            f"tensor_type={tensor_type!r})"
        )


def unpickle_tensor(bytes data not None):
    """Pickles name this function, so it must stay."""
    return read_tensor(data.ljust(TENSOR_BYTES, b"\0"))


cdef int pack_tensor_value(Tensor tensor, int offset, str field, value, int lowest) except -1:
    store32(tensor.packed + offset, value & U32_MAX)
    if not lowest <= value <= U32_MAX:
        tensor.misfit = (field, f"must be from {lowest} to {U32_MAX}, not {shown(value)}")
    return 0


cdef tuple tensor_values(Tensor tensor):
    shape = max(tensor.shape, tensor._stored_shape, key=len)
    return shape, tensor.data_type, tensor.format, tensor.tensor_type


cdef object tensor_identity(Tensor tensor):
    if tensor.misfit is None:
        return PyBytes_FromStringAndSize(<char*>tensor.packed, TENSOR_BYTES)
    return tensor_values(tensor)


cdef Tensor read_tensor(const uint8_t* at):
    cdef list shape = []
    cdef Py_ssize_t i
    for i in range(TENSOR_DIMS):
        if not load32(at + 12 + 4 * i):
            break
        shape.append(signed_dim(load32(at + 12 + 4 * i)))
    cdef Tensor tensor = Tensor(shape, load32(at + 8), load32(at + 4), load32(at))
    memcpy(tensor.packed, at, TENSOR_BYTES)
    return tensor
