# cython: binding=False
"""`unpack`, native because it is called once for each record."""

from cpython.bytes cimport PyBytes_CheckExact, PyBytes_GET_SIZE

from mscodec._codec cimport unpack_bytes

from mscodec._codec import flat_bytes
from mscodec.errors import MalformedError, TruncatedError
from mscodec.records._machinery.registry import (
    family_of,
    fixed_class_of,
    schema_for,
    schemas_by_size,
)

cdef list by_size = schemas_by_size


def unpack(data, tag=None, *, family=None, platform=None):
    """unpack(data, tag=None, *, family=None, platform=None)
--

One record, as the class that its file's `tag` names, or else its level and type.

A host record's size gives its family, so `family` is needed only for a variable record
of 40, 64 or 256 bytes. A device record needs its `tag`, and on chips 15 and 16 `platform`.
"""
    if not PyBytes_CheckExact(data):
        data = bytes(flat_bytes(data))
    cdef Py_ssize_t size = PyBytes_GET_SIZE(data)
    if tag is None and family is None and platform is None:
        if size < len(by_size) and by_size[size] is not None:
            return unpack_bytes(by_size[size], <bytes>data)
    if family is None:
        family = family_of(tag, size)
        if family is None:
            return unpack_odd_size(data, schema_for("variable", None, platform))
    return unpack_bytes(schema_for(family, tag, platform), <bytes>data)


cdef object unpack_odd_size(bytes data, variable):
    """Only a variable record can have this size, but a cut one of another family can too."""
    error = variable.error_at(data, 0)
    if error.field == "magic_number":
        error.record = None
        raise error
    stated = 24 + int.from_bytes(data[12:16], "little")
    # Cut at the end of its payload, a fixed record has all the looks of a variable one.
    cls = fixed_class_of(data)
    if cls is not None and len(data) < cls.record_size:
        return cls.unpack(data)
    if len(data) == stated:
        return variable.unpack(data)
    reason = f"it has {len(data)} bytes, and a host record has 40, 64, 256 or 24 + data_len"
    if cls is None and len(data) < max(256, stated):
        raise TruncatedError(reason)
    raise MalformedError(reason + "; unpack_many reads several records")
