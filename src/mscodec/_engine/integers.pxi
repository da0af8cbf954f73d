# Python's integers and enumerations, to and from C with as few calls as can be.

cdef extern from "Python.h":
    """
    #if SIZEOF_LONG == 8  /* much the faster of the two before Python 3.13 */
    #define long_as_u64 PyLong_AsUnsignedLong
    #else
    #define long_as_u64 PyLong_AsUnsignedLongLong
    #endif
    /* An int from 0 to 2**64 - 1, from its digits with no call. False means "ask Python". */
    static inline int peek_u64(PyObject *value, uint64_t *number) {
    #if PyLong_SHIFT == 30 && PY_VERSION_HEX < 0x030F0000 && !defined(PYPY_VERSION)
    #if PY_VERSION_HEX < 0x030C0000
        size_t count = Py_SIZE(value);
        const digit *d = ((PyLongObject *)value)->ob_digit;
    #else
        uintptr_t tag = ((PyLongObject *)value)->long_value.lv_tag;
        size_t count = (tag & _PyLong_SIGN_MASK) == 2 ? 4 : tag >> _PyLong_NON_SIZE_BITS;
        const digit *d = ((PyLongObject *)value)->long_value.ob_digit;
    #endif
        if (count <= 1) *number = count ? d[0] : 0;
        else if (count == 2) *number = (uint64_t)d[1] << 30 | d[0];
        else if (count == 3 && d[2] < 16)
            *number = (uint64_t)d[2] << 60 | (uint64_t)d[1] << 30 | d[0];
        else return 0;
        return 1;
    #else
        return 0;
    #endif
    }
    /* The same for an int of one digit, which is below 2**30. */
    static inline int peek_digit(PyObject *value, uint32_t *number) {
    #if PyLong_SHIFT == 30 && PY_VERSION_HEX < 0x030C0000 && !defined(PYPY_VERSION)
        *number = Py_SIZE(value) == 1 ? ((PyLongObject *)value)->ob_digit[0] : 0;
        return (size_t)Py_SIZE(value) <= 1;
    #else
        uint64_t wide;
        if (!peek_u64(value, &wide) || wide >> 30) return 0;
        *number = (uint32_t)wide;
        return 1;
    #endif
    }
    static PyObject *small_ints[257];
    /* The reverse. Python's own function counts the digits in a loop. */
    static inline PyObject *new_u64(uint64_t number) {
        if (number <= 256) return Py_NewRef(small_ints[number]);
    #if PyLong_SHIFT == 30 && PY_VERSION_HEX < 0x030E0000 && !defined(PYPY_VERSION)
        Py_ssize_t count = 1 + (number >> 30 != 0) + (number >> 60 != 0);
        PyLongObject *value = _PyLong_New(count);
        if (!value) return NULL;
    #if PY_VERSION_HEX < 0x030C0000
        digit *d = value->ob_digit;
    #else
        digit *d = value->long_value.ob_digit;
    #endif
        d[0] = number & PyLong_MASK;
        if (count > 1) d[1] = number >> 30 & PyLong_MASK;
        if (count > 2) d[2] = number >> 60;
        return (PyObject *)value;
    #else
        return PyLong_FromUnsignedLongLong(number);
    #endif
    }
    #define set_item(new_tuple, i, value) PyTuple_SET_ITEM(new_tuple, i, Py_NewRef(value))
    """
    bint peek_digit(PyObject* value, uint32_t* number) noexcept
    void set_item(tuple new, Py_ssize_t i, object value)
    PyObject* small_ints[257]
    object new_u64(uint64_t number)
    uint64_t long_as_u64(PyObject* value) noexcept
    bint peek_u64(PyObject* value, uint64_t* number) noexcept


cdef object U32_MAX = 0xFFFFFFFF
cdef tuple SMALL_INTS = tuple(range(257))
memcpy(small_ints, PySequence_Fast_ITEMS(SMALL_INTS), sizeof(small_ints))

cdef struct Member:
    uint64_t value
    PyObject* member


@cython.final
@cython.internal
cdef class Members:
    """The members of an enumeration, in a hash table by their values."""

    cdef object enum
    cdef list alive
    cdef Member* table
    cdef size_t mask

    def __cinit__(self, enum):
        self.enum, self.alive = enum, [member for member in enum if 0 <= member < 2**64]
        self.mask = (1 << (4 * len(self.alive)).bit_length()) - 1
        self.table = <Member*>PyMem_Calloc(self.mask + 1, sizeof(Member))
        if not self.table:
            raise MemoryError
        for member in self.alive:
            self.entry(member.value)[0] = Member(member.value, <PyObject*>member)

    def __dealloc__(self):
        PyMem_Free(self.table)

    cdef inline Member* entry(self, uint64_t value) noexcept:
        """The entry of this value, or else an empty one."""
        cdef size_t at = value * 0x9E3779B97F4A7C15ULL >> 40 & self.mask
        while self.table[at].value != value and self.table[at].member:
            at = (at + 1) & self.mask
        return &self.table[at]

    cdef inline object member_or_int(self, uint64_t value):
        cdef PyObject* member = self.entry(value).member
        return <object>member if member else new_u64(value)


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
