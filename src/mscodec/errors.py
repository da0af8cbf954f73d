"""Everything that mscodec raises or warns of."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:  # pathlib would add to the time of every import
    from pathlib import Path

__all__ = [
    "CaptureError",
    "CaptureWarning",
    "DamageError",
    "DecodeError",
    "Error",
    "FieldError",
    "FieldTypeError",
    "LibraryError",
    "MalformedError",
    "OutputError",
    "ReportError",
    "TruncatedError",
    "UsageError",
]


class Error(Exception):
    """The root of every error that mscodec raises."""


class UsageError(Error, ValueError):
    """A call or a record declaration that cannot work, such as an unknown family."""


class FieldError(Error, ValueError):
    """A value does not fit its field."""

    def __init__(self, message: str, record: str | None = None, field: str | None = None) -> None:
        super().__init__(message)
        self.record = record
        self.field = field


class FieldTypeError(FieldError, TypeError):
    """A value has the wrong type for its field, or the record has no such field."""


class _ArgumentTypeError(UsageError, FieldTypeError):
    """An argument has the wrong type. Many end in a record's field, so either base catches it."""


class DecodeError(Error, ValueError):
    """Bytes are not the records that they should be.

    `offset` is where the record starts: in `file` if there is one, else in the input.
    `records` holds those that the failing call had decoded before it.
    """

    def __init__(
        self, reason: str, offset: int = 0, record: str | None = None, field: str | None = None
    ) -> None:
        super().__init__(reason)
        self.reason = reason
        self.offset = offset
        self.record = record
        self.field = field
        self.file: Path | None = None
        self.records: list[Any] = []

    def __str__(self) -> str:
        file = f"{self.file}: " if self.file else ""
        return f"{file}{self.record or 'record'} at offset {self.offset}: {self.reason}"


class TruncatedError(DecodeError):
    """The input ends inside a record. More bytes could complete it."""


class MalformedError(DecodeError):
    """The bytes are no such record, whatever follows them."""


class CaptureError(Error):
    """A capture folder cannot be read or written."""


class DamageError(CaptureError):
    """Part of a capture is lost, and `strict=True` forbids going on. `problem` says which."""

    def __init__(self, message: str, problem: Any = None) -> None:
        super().__init__(message)
        self.problem = problem


class OutputError(Error):
    """A file cannot be written. No part of it is left behind."""


class ReportError(Error):
    """The runtime refused a call with the result `code`. Records sent before it stay sent."""

    def __init__(self, message: str, code: int | None = None) -> None:
        super().__init__(message)
        self.code = code


class LibraryError(Error):
    """One of CANN's libraries is absent, or lacks a function."""


class CaptureWarning(UserWarning):
    """Part of a capture is lost. Its `problems` say which."""
