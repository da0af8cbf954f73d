"""Names from a capture, made safe to show."""

from __future__ import annotations


def printable(text: str) -> str:
    """`text` with control characters and undecodable bytes escaped, so a terminal shows them."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() else _escaped(char) for char in text)


def as_utf8(text: str) -> bytes:
    """Valid UTF-8, in which a byte that was not UTF-8 reads `\\xNN`."""
    try:
        return text.encode()
    except UnicodeEncodeError:
        return "".join(_escaped(c) if 0xD800 <= ord(c) <= 0xDFFF else c for c in text).encode()


def _escaped(char: str) -> str:
    if 0xDC80 <= ord(char) <= 0xDCFF:  # a byte that was not UTF-8
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode()
