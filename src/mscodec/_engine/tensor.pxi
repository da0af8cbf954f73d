# Tensor: the 44 bytes that a record takes of it. Python objects are made only when asked for.

cdef enum Part:  # in the order of the constructor's arguments
    SHAPE, DATA_TYPE, FORMAT, TENSOR_TYPE, PARTS

cdef tuple PART_NAMES = ("shape", "data_type", "format", "tensor_type")
# For each part: the members of its enumeration, and a function that takes what is no integer.
cdef list part_members = [None] * PARTS, part_readers = [None] * PARTS
cdef PyTypeObject* part_enums[PARTS]


def name_tensor_values(str part, enum, reader):
    """Tell the engine a part's enumeration. `reader` gives the number of a name, or else None."""
    part_members[PART_NAMES.index(part)] = Members(enum)
    part_readers[PART_NAMES.index(part)] = reader
    part_enums[PART_NAMES.index(part)] = <PyTypeObject*>enum


@cython.final
@cython.no_gc
@cython.freelist(32)
cdef class Tensor:
    """Tensor(shape=(), data_type=0, format=2, tensor_type=0)
--

One input or output of an operator; by default a FLOAT input in format ND.

The last three may be names, such as "float16", "FRACTAL_NZ" and "output", and `data_type` a dtype.
It holds any integers and any number of dims: a record refuses what does not fit.
Read from a record, `shape` ends at the first 0, and `raw_shape` has all eight values.
Tensors are equal when a record would hold the same bytes for them.
"""

    @staticmethod
    def like(array, format=2, tensor_type=0):
        """like(array, format=2, tensor_type=0)
--

A tensor with the `shape` and `dtype` of an array of numpy, PyTorch or any other library."""
        return tensor_like(array, format, tensor_type)

    @staticmethod
    def many(items):
        """many(items, /)
--

A tensor for each item, which is a tuple of the constructor's arguments, or an array."""
        return many_tensors(items)

    @property
    def shape(self):
        return stored_dims(self, self.rank) if self.given is None else self.given[SHAPE]

    @property
    def data_type(self):
        return part_of(self, DATA_TYPE)

    @property
    def format(self):
        return part_of(self, FORMAT)

    @property
    def tensor_type(self):
        return part_of(self, TENSOR_TYPE)

    @property
    def raw_shape(self):
        """The eight dims as a record holds them, unsigned."""
        return tuple([load32(dim_at(self, i)) for i in range(TENSOR_DIMS)])

    @property
    def _stored_shape(self):
        """The shortest shape that gives the same bytes."""
        if misfit(self):
            return self.shape
        cdef Py_ssize_t rank = TENSOR_DIMS
        while rank and not load32(dim_at(self, rank - 1)):
            rank -= 1
        return stored_dims(self, rank)

    def replace(self, **changes):
        """A copy with some of `shape`, `data_type`, `format` and `tensor_type` changed."""
        return Tensor(**dict(zip(PART_NAMES, tensor_values(self))) | changes)

    def __eq__(self, other):
        if not isinstance(other, Tensor):
            return NotImplemented
        return tensor_identity(self) == tensor_identity(other)

    def __hash__(self):
        return hash(tensor_identity(self))

    def __reduce__(self):
        if not misfit(self) and 0 not in self.shape and self._stored_shape != self.shape:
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


cdef inline uint8_t* part_at(Tensor tensor, int part) noexcept:
    return tensor.packed + 4 * (TENSOR_TYPE - part)


cdef inline uint8_t* dim_at(Tensor tensor, Py_ssize_t i) noexcept:
    return part_at(tensor, SHAPE) + 4 * i


cdef inline Members members_of(int part):
    return <Members>part_members[part]


cdef inline object part_of(Tensor tensor, int part):
    if tensor.given is not None:
        return tensor.given[part]
    return members_of(part).member_or_int(load32(part_at(tensor, part)))


cdef inline tuple stored_dims(Tensor tensor, Py_ssize_t rank):
    cdef tuple dims = PyTuple_New(rank)
    cdef uint32_t dim
    for i in range(rank):
        dim = load32(dim_at(tensor, i))
        set_item(dims, i, new_u64(dim) if dim < 0xFFFFFFFEU else <object><int32_t>dim)
    return dims


cdef inline tuple misfit(Tensor tensor):
    """Why a record cannot hold it, as (field, reason); or None."""
    return None if tensor.given is None else first_misfit(tensor.given)


cdef tuple first_misfit(tuple given):
    shape = given[SHAPE]
    if len(shape) > TENSOR_DIMS:
        return "shape", f"has {len(shape)} dims, and the limit is {<int>TENSOR_DIMS}"
    for name, values in zip(PART_NAMES, (shape, *zip(given[1:]))):
        lowest = -2 if name == "shape" else 0
        for value in values:
            if not lowest <= value <= U32_MAX:
                return name, f"must be from {lowest} to {U32_MAX}, not {shown(value)}"
    return None


cdef tuple tensor_values(Tensor tensor):
    shape = max(tensor.shape, tensor._stored_shape, key=len)
    return shape, tensor.data_type, tensor.format, tensor.tensor_type


cdef object tensor_identity(Tensor tensor):
    if not misfit(tensor):
        return PyBytes_FromStringAndSize(<char*>tensor.packed, TENSOR_BYTES)
    return tensor_values(tensor)


cdef inline Tensor read_tensor(const uint8_t* at):
    cdef Tensor tensor = Tensor.__new__(Tensor)
    cdef int rank = 0
    memcpy(tensor.packed, at, TENSOR_BYTES)
    while rank < TENSOR_DIMS and load32(dim_at(tensor, rank)):
        rank += 1
    tensor.rank = rank
    return tensor
