"""Capture: one PROF folder, raw."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from pathlib import Path
from threading import TIMEOUT_MAX
from types import MappingProxyType
from typing import Any, TypeVar, overload

import numpy as np
from numpy.typing import NDArray

from mscodec import _arguments
from mscodec._lazy import cached_property
from mscodec.capture._archives.copies import Unpacked
from mscodec.capture._discovery.places import only_capture, rank_beside, unpack_member
from mscodec.capture._discovery.walk import home_of, subfolders
from mscodec.capture._files import PART_NAME
from mscodec.capture._following import Follower, watch
from mscodec.capture._framework.folder import Framework
from mscodec.capture._metadata.files import integer
from mscodec.capture._metadata.folder import Folder
from mscodec.capture._metadata.values import FolderMetadata
from mscodec.capture._names.reader import NameReader
from mscodec.capture._problems import Problem, ProblemLog
from mscodec.capture._streams import record_classes
from mscodec.capture._streams.slices import Slice, list_slices
from mscodec.capture._streams.stream import Stream, check_filter, column_names
from mscodec.errors import CaptureError, UsageError
from mscodec.records import HcclOpInfo, Record
from mscodec.records._internal import chip_of, second_versions

_R = TypeVar("_R", bound=Record)
_T = TypeVar("_T")


class Capture:
    """The records, names, metadata and clocks of a capture. Nothing is ever written to it.

    `path` is a PROF folder, or a folder, .zip or .tar.gz with exactly one in it. What cannot be
    read is skipped, listed in `problems` and warned of once; with `strict`, it raises
    `DamageError` instead.
    """

    def __init__(self, path: str | os.PathLike[str], *, strict: bool = False) -> None:
        strict = _arguments.flag("strict", strict)
        self._open(*only_capture(path), strict)

    @classmethod
    def _found(cls, path: Path, unpacked: Unpacked | None, strict: bool) -> Capture:
        """Of a folder that a search has just found, and that needs no second one."""
        capture = cls.__new__(cls)
        capture._open(path, unpacked, strict)
        return capture

    def _open(self, path: Path, unpacked: Unpacked | None, strict: bool) -> None:
        self.path = path
        self._log = ProblemLog(self.path, strict, unpacked)
        #: Whether to ask the file system for the rank file; if not, `_filed_rank` is its number.
        self._seeks_rank_file = True
        self._filed_rank: int | None = None
        self.host: Folder | None
        self.devices: Mapping[int, Folder]
        self._list_folders()

    @property
    def folders(self) -> tuple[Folder, ...]:
        """The host's folder, if there is one, and then the devices'."""
        return tuple(filter(None, (self.host, *self.devices.values())))

    @property
    def problems(self) -> tuple[Problem, ...]:
        """The losses in what has been read so far."""
        return self._log.found()

    @property
    def platform(self) -> int | None:
        """The chip's `platform_version`."""
        stated = (integer(folder.info.get("platform_version")) for folder in self.folders)
        return next((platform for platform in stated if platform is not None), None)

    @property
    def chip(self) -> str | None:
        """The chip's name, such as `910B`."""
        if self.platform is None:
            return None
        return chip_of(self.platform).name or f"platform {self.platform}"

    @property
    def cann_version(self) -> str | None:
        """The release of CANN that collected it, such as `9.1.0`. Only recent ones state it."""
        stated = (folder.info.get("cannVersion") for folder in self.folders)
        return next((text for text in stated if text and isinstance(text, str)), None)

    @property
    def rank(self) -> int | None:
        """The rank, from `profiler_info_<rank>.json` beside the folder or else from info.json."""
        rank = rank_beside(self.path) if self._seeks_rank_file else self._filed_rank
        if rank is not None:
            return rank
        stated = (folder._rank for folder in self.folders)
        return next((rank for rank in stated if rank is not None), None)

    @property
    def level(self) -> int | None:
        """The level of detail that was asked for. At 0 there are no operator types or shapes."""
        for folder in self.folders:
            for key in ("profLevel", "prof_level"):
                if match := re.fullmatch(r"(?:l|level)?([0-9])", str(folder.sample.get(key))):
                    return int(match[1])
        return None if self.folders or (level := self._framework.level) is None else max(level, 0)

    @property
    def start_ns(self) -> int | None:
        """The Unix time at which collection began."""
        if not self.folders:
            return self._framework.start_ns
        return min((f.start_ns for f in self.folders if f.start_ns is not None), default=None)

    @property
    def end_ns(self) -> int | None:
        if not self.folders:
            return self._framework.end_ns
        return max((f.end_ns for f in self.folders if f.end_ns is not None), default=None)

    @cached_property
    def names(self) -> Mapping[int, str]:
        """The name of each hash. Bytes that are not UTF-8 are kept as surrogates."""
        return self._dictionary("hash_dic")

    @cached_property
    def type_names(self) -> Mapping[tuple[int, int], str]:
        """The name of each (level, type)."""
        return self._dictionary("type_info_dic")

    @cached_property
    def streams(self) -> tuple[Stream, ...]:
        """The host's streams and then each device's. Unaging comes before aging."""
        streams, problems = self._listed
        for problem in (*problems, *record_classes.format_problems(streams, self.platform)):
            self._log.add(problem)
        for stream in streams:
            if stream._schema is HcclOpInfo._schema:  # no other stream needs the names read
                record_classes.settle_ops(stream, self.names)
        return streams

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
        streams = self._streams_of(cls, **where)
        return _joined(
            stream.records() if cls is Record else stream.records(cls) for stream in streams
        )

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
        streams = self._streams_of(cls, tag, device, aging)
        return _joined(stream.iter_columns(cls, names) for stream in streams)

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

    def follow(
        self,
        cls: type[Record] = Record,
        *,
        timeout: float | None = None,
        interval: float = 0.2,
        on_name: Callable[[int, str], object] | None = None,
    ) -> Iterator[tuple[Stream, Any]]:
        """Each record, or instance of `cls`, once and with its stream, as it is written.

        It looks every `interval` seconds, and ends when the capture has ended or nothing was
        written for `timeout` seconds. Meanwhile `names` and `type_names` grow. A name may come
        later than its records, so `on_name(hash, name)` is told of each.
        """
        check_filter(cls)
        timeout = None if timeout is None else _arguments.seconds("timeout", timeout)
        if not 0 < (interval := _arguments.seconds("interval", interval)) < TIMEOUT_MAX:
            raise UsageError(f"interval must be above 0 and finite, not {interval}")
        if on_name is not None and not callable(on_name):
            raise _arguments.wrong_type("on_name", "a function", on_name)
        if self._log.unpacked:  # an archive's copy never grows
            timeout = 0
        return self._follow(Follower(cls, on_name), timeout, interval)

    def __repr__(self) -> str:
        return f"Capture({str(self.path)!r})"

    def __reduce__(self) -> tuple[Any, ...]:
        if not (unpacked := self._log.unpacked) or not unpacked.absolute_archive:
            return _reopen, (self.path, self._log.strict)
        member = "/".join(self.path.relative_to(unpacked.folder).parts)
        return _reopen, (unpacked.absolute_archive, self._log.strict, member)

    def _follow(
        self, follower: Follower, timeout: float | None, interval: float
    ) -> Iterator[tuple[Stream, Any]]:
        self.names = MappingProxyType(follower.names)
        self.type_names = MappingProxyType(follower.type_names)
        try:
            for streams in watch(self._look_again, timeout, interval):
                yield from follower.read(streams, growing=True)
            yield from follower.read(self.streams, growing=False)
        finally:
            for name in ("names", "type_names"):  # to be read in full when next asked for
                vars(self).pop(name, None)

    def _look_again(self) -> tuple[bool, tuple[Stream, ...]]:
        """Whether the capture has ended, and its streams: listed later, so they lack nothing."""
        self._list_folders()
        return all(folder._metadata.content("end_info") for folder in self.folders), self._listed[0]

    def _list_folders(self) -> None:
        """List the folders, and forget the streams and the metadata: the capture may have grown."""
        try:
            children = subfolders(self.path)
        except OSError as error:
            raise CaptureError(f"cannot read {self.path}: {error.strerror}") from None
        found: dict[int | None, Folder] = {}
        siblings: list[FolderMetadata] = []
        for child in children:
            if match := PART_NAME.fullmatch(child.name):
                device = int(match[1]) if match[1] else None
                found.setdefault(device, Folder(child, device, self._log, siblings))
        self.host = found.pop(None, None)
        devices = {device: folder for device, folder in found.items() if device is not None}
        self.devices = MappingProxyType(dict(sorted(devices.items())))
        siblings += [folder._metadata for folder in self.folders]
        for name in ("streams", "_listed"):
            vars(self).pop(name, None)

    @cached_property
    def _framework(self) -> Framework:
        return Framework(home_of(self.path), self._log, [f._metadata for f in self.folders])

    @cached_property
    def _listed(self) -> tuple[tuple[Stream, ...], list[Problem]]:
        """The streams, and the slices that are missing from their ends."""
        streams: list[Stream] = []
        problems: list[Problem] = []
        stated = (folder._metadata.platform() for folder in self.folders)
        platform = next((platform for platform in stated if platform is not None), None)
        for folder in self.folders:
            listing = list_slices(folder.path / "data")
            own = [self._stream(folder, *item, platform) for item in listing.streams.items()]
            if not platform and (guess := record_classes.guess_platform(own)):
                own = [self._stream(folder, *item, guess) for item in listing.streams.items()]
            streams += sorted(own, key=lambda s: (s.family, s.tag, bool(s.aging), s.name))
            problems += map(self._missing_slices, listing.absent.values())
        return tuple(streams), problems

    def _missing_slices(self, paths: list[Path]) -> Problem:
        message = "the slice is missing, or is not a regular file"
        effect, file = "the stream ends before it", self._log.relative(paths[0])
        count = len(paths)
        return Problem(kind="missing_slice", message=message, effect=effect, file=file, count=count)

    def _stream(
        self, folder: Folder, stem: str, slices: list[Slice], platform: int | None
    ) -> Stream:
        stream = Stream(stem, slices, self._log, folder.device, platform, whole=True)
        sample = folder._metadata.content("sample.json")
        if sampled := record_classes.sampled_schema(stream.tag, platform, sample):
            stream._schema = sampled
        second = stream._schema and second_versions.get(stream._schema.classes[-1])
        if second and self._has_second_version(folder):
            stream._schema = second._schema
        return stream

    def _has_second_version(self, folder: Folder) -> bool:
        stated = (f._metadata.content("info.json").get("version") for f in (folder, *self.folders))
        return next(filter(None, stated), None) == "2.0"

    def _dictionary(self, tag: str) -> Mapping[Any, str]:
        entries: dict[Any, str] = {}
        for stream in self._listed[0]:
            if stream.tag == tag:
                entries |= NameReader(stream).read(stream._slices)
        return MappingProxyType(entries)

    def _name_blocks(self) -> Iterator[Any]:
        """`names` as `HashedNames`."""
        for stream in self._listed[0]:
            if stream.tag == "hash_dic":
                yield from NameReader(stream).read_blocks(stream._slices)

    def _streams_of(
        self,
        cls: type[Record],
        tag: str | None = None,
        device: int | None = None,
        aging: bool | None = None,
    ) -> Iterator[Stream]:
        """The arguments are checked at once; the streams are listed when the first is taken."""
        check_filter(cls)
        if tag is not None:
            _arguments.instance("tag", tag, str)
        if device is not None:
            _arguments.integer("device", device, least=None)
        _arguments.flag("aging", aging)

        def streams() -> Iterator[Stream]:
            for stream in (own._read_as(cls) for own in self.streams):
                if (
                    stream._holds(cls)
                    and tag in (None, stream.tag)
                    and device in (None, stream.device)
                    and aging in (None, stream.aging)
                ):
                    yield stream

        return streams()


def _joined(pieces: Iterable[Iterable[_T]]) -> Iterator[_T]:
    """As `itertools.chain`, but the result can be closed."""
    for piece in pieces:
        yield from piece


def _as_bytes(column: NDArray[Any]) -> NDArray[Any]:
    """A view of structs as bytes. numpy would copy them by field, and drop their padding."""
    return column.view(np.dtype(f"V{column.itemsize}")) if column.dtype.names else column


def _reopen(path: Path, strict: bool, member: str = "") -> Capture:
    """Pickles name this function. `member` is the capture's folder in the archive `path`."""
    if not member:
        return Capture(path, strict=strict)
    unpacked = unpack_member(path, member)
    capture = Capture(unpacked.folder / member, strict=strict)
    capture._log.unpacked = unpacked
    return capture
