"""Capture: one PROF folder, raw."""

from __future__ import annotations

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from mscodec.capture._dictionaries import read_names, read_type_names
from mscodec.capture._finding import PART_NAME, only_capture, rank_beside, subfolders
from mscodec.capture._folder import Folder
from mscodec.capture._metadata import CHIP_NAMES, integer
from mscodec.capture._problems import Problem, ProblemLog
from mscodec.capture._slices import list_slices
from mscodec.capture._stream import Stream, column_names
from mscodec.errors import CaptureError
from mscodec.records import HcclOpInfo, HcclOpInfoLegacy, Record

_R = TypeVar("_R", bound=Record)


class Capture:
    """The records, names, metadata and clocks of a capture. Nothing is ever written to it.

    `path` is a PROF folder, or a folder, .zip or .tar.gz with exactly one in it. What cannot be
    read is skipped, listed in `problems` and warned of once; with `strict`, it raises
    `DamageError` instead.
    """

    def __init__(self, path: str | os.PathLike[str], *, strict: bool = False) -> None:
        self.path, unpacked = only_capture(path)
        self._log = ProblemLog(self.path, strict, unpacked)
        self.host: Folder | None = None
        devices = {}
        for child in subfolders(self.path):
            if (match := PART_NAME.fullmatch(child.name)) and match[1]:
                devices[int(match[1])] = Folder(child, int(match[1]), self._log)
            elif match:
                self.host = Folder(child, None, self._log)
        self.devices: Mapping[int, Folder] = MappingProxyType(dict(sorted(devices.items())))

    @property
    def folders(self) -> tuple[Folder, ...]:
        """The host's folder, if there is one, and then the devices'."""
        return tuple(filter(None, (self.host, *self.devices.values())))

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The losses in what has been read so far."""
        return self._log.found()

    @cached_property
    def platform(self) -> int | None:
        """The chip's `platform_version`."""
        return self._first_integer("platform_version")

    @property
    def chip(self) -> str | None:
        """The chip's name, such as `910B`."""
        if self.platform is None:
            return None
        return CHIP_NAMES.get(self.platform, f"platform {self.platform}")

    @cached_property
    def rank(self) -> int | None:
        """From the `profiler_info_<rank>.json` beside the folder, or else from info.json."""
        if (rank := rank_beside(self.path)) is not None:
            return rank
        stated = (integer(folder.info.get("rank_id")) for folder in self.folders)
        return next((rank for rank in stated if rank is not None and 0 <= rank < 2**31), None)

    @property
    def level(self) -> int | None:
        """The level of detail that was asked for. At 0 there are no operator types or shapes."""
        for folder in self.folders:
            text = folder.sample.get("profLevel") or folder.sample.get("prof_level")
            if match := re.fullmatch(r"(?:l|level)?([0-9])", str(text)):
                return int(match[1])
        return None

    @property
    def start_ns(self) -> int | None:
        """The Unix time at which collection began."""
        return min((f.start_ns for f in self.folders if f.start_ns is not None), default=None)

    @property
    def end_ns(self) -> int | None:
        return max((f.end_ns for f in self.folders if f.end_ns is not None), default=None)

    @cached_property
    def names(self) -> Mapping[int, str]:
        """The name of each hash. Bytes that are not UTF-8 are kept as surrogates."""
        return MappingProxyType(read_names(s for s in self._listed if s.tag == "hash_dic"))

    @cached_property
    def type_names(self) -> Mapping[tuple[int, int], str]:
        """The name of each (level, type)."""
        streams = (s for s in self._listed if s.tag == "type_info_dic")
        return MappingProxyType(read_type_names(streams))

    @cached_property
    def streams(self) -> tuple[Stream, ...]:
        """The host's streams and then each device's. Unaging comes before aging."""
        for stream in self._listed:
            if stream._schema is HcclOpInfo._schema and self._has_legacy_ops(stream):
                stream._schema = HcclOpInfoLegacy._schema
        return self._listed

    @overload
    def records(
        self, *, tag: str | None = None, device: int | None = None, aging: bool | None = None
    ) -> Iterator[Any]: ...
    @overload
    def records(
        self,
        cls: type[_R],
        *,
        tag: str | None = None,
        device: int | None = None,
        aging: bool | None = None,
    ) -> Iterator[_R]: ...
    def records(self, cls: type[Record] = Record, **where: Any) -> Iterator[Any]:
        """The records, or the instances of `cls`, stream by stream and in file order.

        `tag`, `device` and `aging` keep only the streams that have that value.
        """
        for stream in self._streams_of(cls, **where):
            yield from stream.records() if cls is Record else stream.records(cls)

    def iter_columns(
        self,
        cls: type[Record],
        fields: Iterable[str] | None = None,
        *,
        tag: str | None = None,
        device: int | None = None,
        aging: bool | None = None,
    ) -> Iterator[dict[str, NDArray[Any]]]:
        """Columns of the records of exactly the class `cls`, in batches of bounded size."""
        names = column_names(cls, fields)
        for stream in self._streams_of(cls, tag, device, aging):
            yield from stream.iter_columns(cls, names)

    def columns(
        self,
        cls: type[Record],
        fields: Iterable[str] | None = None,
        *,
        tag: str | None = None,
        device: int | None = None,
        aging: bool | None = None,
    ) -> dict[str, NDArray[Any]]:
        """All the batches of `iter_columns` as one. It takes memory for the result only."""
        names = column_names(cls, fields)
        result, filled = cls.to_columns(b"", names), dict.fromkeys(names, 0)
        for batch in self.iter_columns(cls, names, tag=tag, device=device, aging=aging):
            for name, values in batch.items():
                column, end = result[name], filled[name] + len(values)
                if end > len(column):
                    column.resize((end + end // 4, *column.shape[1:]), refcheck=False)
                _as_bytes(column)[filled[name] : end] = _as_bytes(values)
                filled[name] = end
        for name, column in result.items():
            column.resize((filled[name], *column.shape[1:]), refcheck=False)
        return result

    def __repr__(self) -> str:
        return f"Capture({str(self.path)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        unpacked = self._log.unpacked
        return _reopen, (unpacked.archive if unpacked else self.path, self._log.strict)

    @cached_property
    def _listed(self) -> tuple[Stream, ...]:
        streams: list[Stream] = []
        for folder in self.folders:
            try:
                listed = list_slices(folder.path / "data")
            except OSError as error:
                raise CaptureError(f"cannot read {error.filename}: {error.strerror}") from None
            own = [
                Stream(*item, self._log, folder.device, self.platform) for item in listed.items()
            ]
            streams += sorted(own, key=lambda s: (s.family, s.tag, bool(s.aging), s.name))
        return tuple(streams)

    def _streams_of(
        self,
        cls: type[Record],
        tag: str | None = None,
        device: int | None = None,
        aging: bool | None = None,
    ) -> list[Stream]:
        return [
            stream
            for stream in self.streams
            if stream._holds(cls)
            and tag in (None, stream.tag)
            and device in (None, stream.device)
            and aging in (None, stream.aging)
        ]

    def _first_integer(self, key: str) -> int | None:
        values = (integer(folder.info.get(key)) for folder in self.folders)
        return next((value for value in values if value is not None), None)

    def _has_legacy_ops(self, stream: Stream) -> bool:
        """The layout in which the group's hash is one that the dictionary knows."""
        head = memoryview(bytearray(64 * min(stream.size // 64, 16)))
        stream._reader.read_into(head, 0)
        current, legacy = (
            sum(key in self.names for key in cls.view(head)["group_name"].tolist())
            for cls in (HcclOpInfo, HcclOpInfoLegacy)
        )
        return legacy > current


def _as_bytes(column: NDArray[Any]) -> NDArray[Any]:
    """numpy copies a struct field by field, and would drop its padding."""
    return column.view(np.dtype(f"V{column.itemsize}")) if column.dtype.names else column


def _reopen(path: Path, strict: bool) -> Capture:
    return Capture(path, strict=strict)
