# RecordBase: an object header and the record's bytes in one allocation, unknown to the collector
# of cycles. That, and a constructor with no argument dict, is where the speed comes from.

cdef extern from "Python.h":
    """
    static inline PyObject *allocate_record(PyTypeObject *cls, size_t size) {
        PyObject *self = (PyObject *)PyObject_Malloc(size);
        return self ? PyObject_Init(self, cls) : PyErr_NoMemory();
    }
    static void free_record(PyObject *self) {
        if (Py_TYPE(self)->tp_finalize && PyObject_CallFinalizerFromDealloc(self) < 0) return;
        PyTypeObject *cls = Py_TYPE(self);
        PyObject_Free(self);
        Py_DECREF(cls);
    }
    /* Faster than a search of its bases. */
    static inline int is_declared_record(PyObject *value) {
        return Py_TYPE(value)->tp_dealloc == free_record;
    }
    static int holds_only_bytes(PyTypeObject *cls, PyTypeObject *base) {
        return cls->tp_basicsize == base->tp_basicsize
            && !cls->tp_dictoffset && !cls->tp_weaklistoffset;
    }
    static void adopt_record_class(PyTypeObject *cls, void *construct) {
        cls->tp_flags &= ~Py_TPFLAGS_HAVE_GC;
        cls->tp_free = PyObject_Free;
        cls->tp_dealloc = free_record;
        cls->tp_vectorcall = (vectorcallfunc)construct;
        if (Py_TYPE(cls)->tp_call == PyType_Type.tp_call)
            Py_TYPE(cls)->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    }
    /* A class with a __new__ or __init__ of its own must be called in the ordinary way. */
    static inline int leaves_fast_path(PyTypeObject *cls, PyTypeObject *base) {
        if (cls->tp_new == base->tp_new && cls->tp_init == base->tp_init) return 0;
        cls->tp_vectorcall = NULL;
        return 1;
    }
    static PyMethodDef *c_method(PyObject *method) {
        if (!Py_IS_TYPE(method, &PyMethodDescr_Type)) return NULL;
        return ((PyMethodDescrObject *)method)->d_method;
    }
    /* The interpreter calls a C method directly only if it is of the object's exact class. */
    static PyObject *method_for(PyObject *cls, PyObject *method) {
        if (!c_method(method)) return Py_NewRef(method);
        return PyDescr_NewMethod((PyTypeObject *)cls, c_method(method));
    }
    static void set_constructor(PyTypeObject *cls, void *by_dict, void *by_vector) {
        cls->tp_new = (newfunc)by_dict;
        cls->tp_vectorcall = (vectorcallfunc)by_vector;
    }
    static inline PyObject **layout_slot(PyObject *cls) {
        return (PyObject **)((char *)cls + sizeof(PyHeapTypeObject));
    }
    """
    object allocate_record(PyTypeObject* cls, size_t size)
    bint holds_only_bytes(PyTypeObject* cls, PyTypeObject* base)
    void adopt_record_class(PyTypeObject* cls, void* construct)
    bint leaves_fast_path(PyTypeObject* cls, PyTypeObject* base)
    void* c_method(object method)
    object method_for(object cls, object method)
    PyObject** layout_slot(object cls)
    object PyObject_Vectorcall(object function, PyObject** values, size_t flags, PyObject* names)
    void set_constructor(PyTypeObject* cls, void* by_dict, void* by_vector)
    object PyVectorcall_Call(object function, tuple arguments, PyObject* keywords)
    bint is_declared_record(object value)
    Py_ssize_t PyVectorcall_NARGS(size_t flags)

cdef Py_ssize_t HEADER_BYTES = (<PyTypeObject*>RecordBase).tp_basicsize


cdef class RecordClass(type):
    """The type of record classes: each carries its layout."""

    # NULL until the class is declared, so it is reached only through `layout_slot`.
    cdef Layout layout

    @property
    def _layout(self):
        return layout_if_any(self)


# Cython's constructor would reset the slot, which is filled while `type.__new__` still runs.
set_constructor(<PyTypeObject*>RecordClass, <void*>(<PyTypeObject*>type).tp_new, NULL)


cdef inline Layout layout_if_any(object cls):
    if isinstance(cls, RecordClass) and layout_slot(cls)[0]:
        return <Layout>layout_slot(cls)[0]
    return None


cdef Layout layout_of(object cls):
    cdef Layout layout = layout_if_any(cls)
    if layout is None:
        name = getattr(cls, "__name__", type(cls).__name__)
        raise UsageError(f"{name} has no layout: declare it with a size and fields")
    return layout


cdef int give_layout(RecordClass cls, Layout layout) except -1:
    if layout_slot(cls)[0]:
        raise UsageError(f"{cls.__name__} has a layout already")
    Py_INCREF(layout)
    layout_slot(cls)[0] = <PyObject*>layout
    adopt_record_class(<PyTypeObject*>cls, <void*>construct)
    for name in ("pack", "astuple", "asdict"):
        ours = getattr(RecordBase, name)
        # A user's attribute of that name comes first, in whichever base it is.
        found = [vars(base)[name] for base in cls.__mro__ if name in vars(base)]
        theirs = [method for method in found if c_method(method) != c_method(ours)]
        if not theirs or found[0] is not theirs[0]:
            setattr(cls, name, theirs[0] if theirs else method_for(cls, ours))
    return 0


cdef class RecordBase:
    cdef Py_ssize_t size

    def pack(self):
        """pack($self, /)
--

The record's bytes."""
        return PyBytes_FromStringAndSize(<char*>record_data(self), self.size)

    def astuple(self):
        """astuple($self, /)
--

The values of `record_fields`, in their order."""
        return shown_values(self)

    def asdict(self):
        """asdict($self, /)
--

The values of `record_fields`, by their names."""
        cdef tuple values = shown_values(self), names = layout_of(type(self)).shown_names
        return {names[i]: values[i] for i in range(len(values))}

    def replace(self, **changes):
        """replace($self, /, **changes)
--

A copy with these fields changed, and every other byte as it was."""
        cdef tuple values = tuple(changes.values())
        return build(layout_of(type(self)), self, tuple(changes), PySequence_Fast_ITEMS(values))

    def __getbuffer__(self, Py_buffer* view, int flags):
        PyBuffer_FillInfo(view, self, record_data(self), self.size, True, flags)

    def __eq__(self, other):
        if type(other) is not type(self):
            return NotImplemented
        return self.size == (<RecordBase>other).size and not memcmp(
            record_data(self), record_data(other), self.size
        )

    def __hash__(self):
        return hash(PyBytes_FromStringAndSize(<char*>record_data(self), self.size))

    def __sizeof__(self):
        return HEADER_BYTES + self.size


cdef inline tuple shown_values(RecordBase record):
    cdef Layout layout = (
        <Layout>layout_slot(type(record))[0] if is_declared_record(record)
        else layout_of(type(record))
    )
    cdef Py_ssize_t i, count = PyTuple_GET_SIZE(layout.shown)
    cdef tuple values = PyTuple_New(count)
    cdef PyObject** fields = PySequence_Fast_ITEMS(layout.shown)
    cdef const uint8_t* data = record_data(record)
    cdef Py_ssize_t size = record.size
    for i in range(count):
        if fields[i] != <PyObject*>None:
            set_item(values, i, read_field(<Field>fields[i], data, size))
        else:
            set_item(values, i, getattr(record, layout.shown_names[i]))
    return values


cdef inline uint8_t* record_data(object record) noexcept:
    return <uint8_t*><PyObject*>record + HEADER_BYTES


cdef inline RecordBase new_record(Layout layout, const uint8_t* data, Py_ssize_t size):
    cdef RecordBase record = <RecordBase>allocate_record(
        <PyTypeObject*>layout.cls, HEADER_BYTES + size
    )
    record.size = size
    if size == 64:  # the common sizes as constants, which the compiler copies inline
        memcpy(record_data(record), data, 64)
    elif size == 40:
        memcpy(record_data(record), data, 40)
    else:
        memcpy(record_data(record), data, size)
    return record


cdef object keywords_only(object cls):
    return FieldTypeError(
        f"{cls.__name__} takes its fields by keyword; for bytes use {cls.__name__}.unpack",
        cls.__name__,
    )


cdef object construct(object cls, PyObject** values, size_t flags, PyObject* names):
    if leaves_fast_path(<PyTypeObject*>cls, <PyTypeObject*>RecordBase):
        return PyObject_Vectorcall(cls, values, flags, names)
    if PyVectorcall_NARGS(flags):
        raise keywords_only(cls)
    return build(<Layout>layout_slot(cls)[0], None, <tuple>names if names else (), values)


cdef object construct_from_dict(object cls, tuple arguments, PyObject* keywords):
    if arguments:
        raise keywords_only(cls)
    cdef dict given = <dict>keywords if keywords else {}
    cdef tuple values = tuple(given.values())
    return build(layout_of(cls), None, tuple(given), PySequence_Fast_ITEMS(values))


set_constructor(<PyTypeObject*>RecordBase, <void*>construct_from_dict, NULL)


def pack_many(records):
    """pack_many(records, /)
--

The bytes of these records, one after the other."""
    if not is_sequence(records):
        raise FieldTypeError(f"pack_many takes records in a list, not {type(records).__name__}")
    cdef list items = list(records)
    cdef Py_ssize_t size = 0
    for item in items:
        if not isinstance(item, RecordBase):
            raise FieldTypeError(f"pack_many takes records, not {type(item).__name__}")
        size += (<RecordBase>item).size
    cdef bytes result = new_bytes(size)
    cdef char* at = PyBytes_AS_STRING(result)
    for item in items:
        memcpy(at, record_data(item), (<RecordBase>item).size)
        at += (<RecordBase>item).size
    return result
