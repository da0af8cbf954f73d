# Making a Tensor: a short way for the usual values, and a long one that takes or explains the rest.

cdef extern from *:
    """
    /* Also true for torch.Size, which is a subclass. */
    #define iterates_as_tuple(value) (Py_TYPE(value)->tp_iter == PyTuple_Type.tp_iter)
    #define is_int PyLong_CheckExact
    #define dict_of(cls) Py_NewRef((cls)->tp_dict)
    """
    dict dict_of(PyTypeObject* cls)
    void PyType_Modified(PyTypeObject* cls)
    bint iterates_as_tuple(object value)
    bint is_int(PyObject* value)

cdef enum:
    MOST_NAMES = 1024

cdef object MINUS_ONE = -1
cdef tuple DEFAULTS = ((), 0, 2, 0)
cdef PyObject** default_parts = PySequence_Fast_ITEMS(DEFAULTS)
# For each part, the numbers of the names and dtypes that were seen.
cdef list known_names = [{} for _ in range(PARTS)]


cdef inline Tensor new_tensor(shape, data_type, format, tensor_type):
    cdef Tensor tensor = Tensor.__new__(Tensor)
    if not (
        set_usual_shape(tensor, shape)
        and set_usual_part(tensor, DATA_TYPE, <PyObject*>data_type)
        and set_usual_part(tensor, FORMAT, <PyObject*>format)
        and set_usual_part(tensor, TENSOR_TYPE, <PyObject*>tensor_type)
    ):
        set_any_values(tensor, shape, (data_type, format, tensor_type))
    return tensor


cdef Tensor tensor_like(object array, object format, object tensor_type):
    try:
        shape, data_type = array.shape, array.dtype
    except AttributeError:
        message = f"expected an array, with shape and dtype; not {type(array).__name__}"
        raise FieldTypeError(message, "Tensor") from None
    if type(shape) is not tuple and is_sequence(shape):
        shape = tuple(shape)
    if type(shape) is tuple and None in <tuple>shape:  # a dim that is not known yet
        shape = [-1 if dim is None else dim for dim in shape]
    return new_tensor(shape, data_type, format, tensor_type)


cdef list many_tensors(object items):
    if type(items) is not list and type(items) is not tuple:
        if not is_sequence(items) or hasattr(items, "dtype"):
            raise FieldTypeError(f"Tensor.many takes a list, not {type(items).__name__}", "Tensor")
    # A copy to fill, as converting an item runs code that could change `items`.
    cdef list tensors = (<list>items)[:] if type(items) is list else list(items)
    for i in range(len(tensors)):
        tensors[i] = tensor_of(tensors[i])
    return tensors


cdef inline object tensor_of(object item):
    if not isinstance(item, tuple):
        return item if type(item) is Tensor else tensor_like(item, DEFAULTS[2], DEFAULTS[3])
    cdef PyObject** given = PySequence_Fast_ITEMS(item)
    cdef Py_ssize_t count = PyTuple_GET_SIZE(item)
    if count != 3 and count != PARTS:
        return call_tensor(Tensor, given, count, NULL)
    cdef PyObject* last = given[3] if count == PARTS else default_parts[3]
    return new_tensor(<object>given[0], <object>given[1], <object>given[2], <object>last)


cdef inline bint set_usual_shape(Tensor tensor, object shape) noexcept:
    cdef uint32_t dim
    if not iterates_as_tuple(shape) and type(shape) is not list:
        return False
    cdef Py_ssize_t i, rank = PySequence_Fast_GET_SIZE(shape)
    cdef PyObject** dims = PySequence_Fast_ITEMS(shape)
    if rank > TENSOR_DIMS:
        return False
    for i in range(rank):
        if not is_int(dims[i]) or not peek_digit(dims[i], &dim):
            if dims[i] != <PyObject*>MINUS_ONE:
                return False
            dim = <uint32_t>-1
        store32(dim_at(tensor, i), dim)
    tensor.rank = <int>rank
    return True


cdef inline bint set_usual_part(Tensor tensor, int part, PyObject* value) except -1:
    cdef uint32_t number
    if not is_int(value) and value.ob_type != part_enums[part]:
        value = known_number(part, <object>value)
    if value == NULL or not peek_digit(value, &number):
        return False
    store32(part_at(tensor, part), number)
    return True


cdef PyObject* known_number(int part, object name) except? NULL:
    try:
        return PyDict_GetItemWithError(known_names[part], name_key(name))
    except TypeError:  # it has no hash
        return NULL


cdef inline object name_key(object name):
    """A dtype claims to equal many things, so its type is a part of its key."""
    return name if type(name) is str else (type(name), name)


cdef int set_any_values(Tensor tensor, object shape, tuple parts) except -1:
    cdef int i
    if not is_sequence(shape) or getattr(shape, "ndim", 1) != 1 or has_fractions(shape):
        hint = "; for an array's own shape use Tensor.like" if hasattr(shape, "dtype") else ""
        raise FieldTypeError(
            f"Tensor.shape must be a sequence of integers, not {type(shape).__name__}{hint}",
            "Tensor",
            "shape",
        )
    shape = tuple([
        dim if PyLong_CheckExact(dim) else as_integer(dim, None, "Tensor", "shape") for dim in shape
    ])
    given = (shape, *[any_part(i + 1, part) for i, part in enumerate(parts)])
    memset(tensor.packed, 0, TENSOR_BYTES)
    for i in range(1, len(given)):
        store32(part_at(tensor, i), given[i] & U32_MAX)
    tensor.rank = min(len(shape), TENSOR_DIMS)
    for i in range(tensor.rank):
        store32(dim_at(tensor, i), shape[i] & U32_MAX)
    if first_misfit(given) or stored_dims(tensor, tensor.rank) != shape:
        tensor.given = given
    return 0


cdef bint has_fractions(object array) except -1:
    return getattr(getattr(array, "dtype", None), "kind", "") == "f" and len(array)


cdef object any_part(int part, object value):
    """The member or the integer that `value` stands for."""
    cdef dict known = known_names[part]
    number = None if isinstance(value, Number) else part_readers[part](value)
    if number is None:
        if not isinstance(value, Number) and not hasattr(value, "__index__"):
            raise no_tensor_part(part, value)
        number = as_integer(value, members_of(part).enum, "Tensor", PART_NAMES[part])
    elif len(known) < MOST_NAMES and isinstance(value, Hashable):
        known[name_key(value)] = number
    return members_of(part).member_or_int(number) if 0 <= number <= U32_MAX else number


cdef object no_tensor_part(int part, object value):
    name, enum = PART_NAMES[part], members_of(part).enum.__name__
    kinds = f"an integer, a {enum}{', a dtype' if part == DATA_TYPE else ''} or a name"
    given = value.__name__ if isinstance(value, type) else type(value).__name__
    return FieldTypeError(f"Tensor.{name} must be {kinds}, not {given}", "Tensor", name)


cdef object call_tensor(object cls, PyObject** values, size_t flags, PyObject* names):
    """The constructor, with no argument tuple and no dict."""
    cdef PyObject* parts[PARTS]
    cdef Py_ssize_t i, count = PyVectorcall_NARGS(flags)
    if count > PARTS:
        raise FieldTypeError(f"Tensor takes at most {<int>PARTS} arguments, not {count}", "Tensor")
    for i in range(PARTS):
        parts[i] = values[i] if i < count else default_parts[i]
    for i in range(PyTuple_GET_SIZE(<object>names) if names else 0):
        parts[part_named(PyTuple_GET_ITEM(<object>names, i), count)] = values[count + i]
    return new_tensor(<object>parts[0], <object>parts[1], <object>parts[2], <object>parts[3])


cdef inline Py_ssize_t part_named(PyObject* name, Py_ssize_t given) except -1:
    """The first `given` parts were given by their places."""
    cdef Py_ssize_t part
    for part in range(given, PARTS):
        if name == PyTuple_GET_ITEM(PART_NAMES, part):
            return part
    if <object>name in PART_NAMES[given:]:
        return PART_NAMES.index(<object>name)
    if <object>name in PART_NAMES:
        raise FieldTypeError(f"Tensor.{<object>name} is given twice", "Tensor", <object>name)
    message = f"Tensor has no field {<object>name!r}; it has {', '.join(PART_NAMES)}"
    raise FieldTypeError(message, "Tensor", <object>name)


cdef object tensor_from_dict(object cls, tuple arguments, PyObject* keywords):
    return PyVectorcall_Call(cls, arguments, keywords)


cdef int unwrap_static_methods(PyTypeObject* cls, tuple names) except -1:
    """The interpreter remembers a class's plain function, but looks up a staticmethod each time."""
    dict_of(cls).update({name: getattr(<object>cls, name) for name in names})
    PyType_Modified(cls)
    return 0


set_constructor(<PyTypeObject*>Tensor, <void*>tensor_from_dict, <void*>call_tensor)
unwrap_static_methods(<PyTypeObject*>Tensor, ("like", "many"))
