"""Names from a capture, made safe to show."""

from __future__ import annotations

import re

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@]")
_CONTROL = re.compile(r"[\x00-\x08\x0b\x0c\x0e-\x1f\x7f-\x9f]")
_NEEDS_QUOTES = re.compile(r'[",\r\n]')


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


def cell(text: str) -> bytes:
    """A name as one CSV cell that a spreadsheet takes for text."""
    text = _CONTROL.sub(lambda match: printable(match[0]), text)
    if _FORMULA.match(text):
        text = f"'{text}"
    return as_utf8('"{}"'.format(text.replace('"', '""')) if _NEEDS_QUOTES.search(text) else text)


def _escaped(char: str) -> str:
    if 0xDC80 <= ord(char) <= 0xDCFF:  # a byte that was not UTF-8
        return f"\\x{ord(char) - 0xDC00:02x}"
    return char.encode("unicode_escape").decode()


def with_name(prefix: str, problem: object) -> str:
    """`prefix`, a capture's name and a colon, is left out if the text starts with that path."""
    has_path = f"/{prefix.removesuffix(': ')} holds no capture" in f"/{problem}"
    return str(problem) if has_path else f"{prefix}{problem}"
