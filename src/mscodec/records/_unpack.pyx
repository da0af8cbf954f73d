# cython: binding=False
"""`unpack`, native because it is called once for each record."""

from cpython.bytes cimport PyBytes_CheckExact

from mscodec._codec import flat_bytes
from mscodec.errors import MalformedError, TruncatedError
from mscodec.records._registry import family_of, family_schemas, schema_for

cdef dict schemas = family_schemas


def unpack(data, tag=None, *, family=None, platform=None):
    """unpack(data, tag=None, *, family=None, platform=None)
--

One record, as the class that its file's `tag` names, or else its level and type.

A host record's size gives its family, so `family` is needed only for a variable record
of 40, 64 or 256 bytes. A device record needs its `tag`, and on chips 15 and 16 `platform`.
"""
    if not PyBytes_CheckExact(data):
        data = flat_bytes(data)
    cdef Py_ssize_t size = len(data)
    if tag is None and family is None:
        if size == 64:
            return schemas["compact"].unpack(data)
        if size == 40:
            return schemas["api_event"].unpack(data)
        if size == 256:
            return schemas["additional"].unpack(data)
    if family is None:
        family = family_of(tag, size)
        if family == "variable" and tag is None and not is_whole_variable(data):
            raise size_error(data)
    return schema_for(family, tag, platform).unpack(data)


cdef bint is_whole_variable(data) except -1:
    return len(data) >= 24 and len(data) == 24 + int.from_bytes(data[12:16], "little")


cdef object size_error(data):
    """Bad magic or too many bytes is malformed; otherwise more bytes could make a record."""
    error = schemas["variable"].error_at(data, 0)
    if error.field == "magic_number":
        error.record = None
        return error
    reason = f"it has {len(data)} bytes, and a host record has 40, 64, 256 or 24 + data_len"
    if len(data) < 256 or len(data) < 24 + int.from_bytes(data[12:16], "little"):
        return TruncatedError(reason)
    return MalformedError(reason + "; unpack_many reads several records")
