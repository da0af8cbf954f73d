# Buffers whose items are not the bytes that they seem to be.

cdef object FIELD_NAME = re.compile(":[^:]*:")  # in the format of a buffer
# The type and dtype of the last array that passed: a loop gives the same again and again.
cdef tuple last_accepted = (None, False)


cdef inline bint has_plain_bytes(object buffer) noexcept:
    if type(buffer) is memoryview:
        return not strcmp(PyMemoryView_GET_BUFFER(buffer).format, "B")
    return PyBytes_CheckExact(buffer) or type(buffer) is bytearray or isinstance(buffer, RecordBase)


cdef int check_items(object buffer, bint holds_records) except -1:
    global last_accepted
    cdef str codes = ""
    dtype = getattr(buffer, "dtype", None)
    if dtype is last_accepted[1] and type(buffer) is last_accepted[0]:
        return 0
    if not hasattr(dtype, "hasobject"):  # not numpy's
        with memoryview(buffer) as view:
            codes = view.format
            dtype = getattr(view.obj, "dtype", None) if ":" in codes else None
        codes = FIELD_NAME.sub("", codes) if ":" in codes else codes
    if "O" in codes or getattr(dtype, "hasobject", False):
        raise no_bytes("an array of Python objects")
    if not holds_records:
        return 0
    if ">" in codes or "!" in codes:
        raise big_endian()
    if hasattr(dtype, "hasobject"):
        if dtype.kind == "U" or (dtype.kind not in "SV" and not hasattr(buffer, "__len__")):
            raise no_bytes("text" if dtype.kind == "U" else type(buffer).__name__)
        check_dtype(dtype)
        last_accepted = type(buffer), dtype
    return 0


cdef object no_bytes(str what):
    return FieldTypeError(f"expected bytes or another buffer, not {what}")


cdef object big_endian():
    return FieldTypeError(
        "records are little-endian, and this buffer has big-endian items: convert them, "
        "or pass its tobytes() if those are the records"
    )


def _check_dtype(dtype):
    """An array that was made from a view, with its fields moved or converted, is no records."""
    if dtype.newbyteorder("<") != dtype:
        raise big_endian()
    names = set(dtype.names or ())
    origins = [layout for layout in all_layouts() if is_origin(layout, names)] if names else []
    if origins and not any([agrees(layout, dtype) for layout in origins]):
        raise FieldTypeError(
            f"this array has fields of {origins[0].name}, but not in their places or of their "
            "types: give its columns to from_columns"
        )


cdef object check_dtype = lru_cache(64)(_check_dtype)


cdef list all_layouts():
    cdef list classes = [RecordBase]
    for cls in classes:
        classes.extend([sub for sub in type.__subclasses__(cls) if sub.__base__ is cls])
    return [layout_if_any(cls) for cls in classes if layout_if_any(cls) is not None]


cdef bint is_origin(Layout layout, set names) except -1:
    """Whether these are some of its fields, or all and more. Few names may match by chance."""
    own = {field.name for field in layout.fields if not field.width}
    if layout.name.startswith("_"):
        return False
    by_chance = 1 if "level" in own else 2  # a device's records have such names as head and data
    return (len(names) > by_chance and names <= own) or (len(own) > 6 and own <= names)


cdef bint agrees(Layout layout, dtype) except -1:
    cdef Field field
    for field in layout.fields:
        if field.name not in dtype.names:
            continue
        item, offset = dtype[field.name].base, dtype.fields[field.name][1]
        if offset != field.offset:
            return False
        if field.code in (UNSIGNED, SIGNED, FLOAT) and item.kind in "iuf":
            if item.itemsize != field.size or (item.kind == "f") != (field.code == FLOAT):
                return False
    return layout.variable or dtype.itemsize == layout.size
