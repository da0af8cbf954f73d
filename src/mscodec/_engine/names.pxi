# The name hash.

def hash_name(name, *, object signed=False):
    """hash_name(name, *, signed=False)
--

The 64-bit id under which records hold a name: `str` as UTF-8, or bytes.

Bytes from 0x80 up depend on the host's `char`: unsigned on aarch64, `signed` on x86-64.
"""
    if isinstance(name, str):
        try:
            name = (<str>str.__str__(name)).encode("utf-8", "surrogateescape")
        except UnicodeEncodeError as error:
            raise FieldError(f"the name {name!r} has no UTF-8 form: {error.reason}") from None
    elif not isinstance(name, (bytes, bytearray, memoryview)):
        raise FieldTypeError(f"a name must be str or bytes, not {type(name).__name__}")
    cdef HeldBytes held = hold_bytes(name, False)
    return name_hash(held.data, held.size, signed is not False and flag("signed", signed))
