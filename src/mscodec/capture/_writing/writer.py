"""CaptureWriter: makes a PROF folder, whole or not at all."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from numbers import Integral
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mscodec import _arguments
from mscodec._codec import Schema, flat_bytes, hash_name
from mscodec.capture._archives.scratch import remove_with
from mscodec.capture._capture import Capture
from mscodec.capture._discovery.walk import UNFINISHED
from mscodec.capture._names.lines import decode_name, encode_name, format_line
from mscodec.capture._streams.record_classes import sampled_schema
from mscodec.capture._streams.slices import StreamName
from mscodec.capture._writing.settings import CaptureSettings, metadata_files
from mscodec.capture._writing.slice_writer import SLICE_BYTES, SliceWriter, write_with_marker
from mscodec.errors import CaptureError, UsageError, _ArgumentTypeError
from mscodec.records import CompactInfo, Record
from mscodec.records._internal import (
    DICTIONARY_TAGS,
    FAMILIES,
    device_tag,
    first_error,
    stream_schema,
    type_names,
)

if TYPE_CHECKING:
    from typing_extensions import Self

    from mscodec._codec import _Bytes

_LONGEST_TAG = 200


class CaptureWriter:
    """Writes the capture folder `path`, which must not exist. Use it in a `with` block.

    The folder appears on `close`; after an error nothing is left. `settings` become its metadata,
    and may be replaced until then. One thread at a time may use a writer.
    """

    def __init__(
        self,
        path: str | os.PathLike[str],
        settings: CaptureSettings | None = None,
        *,
        slice_bytes: int = SLICE_BYTES,
    ) -> None:
        self.path = _arguments.path("path", path).absolute()
        self.settings = CaptureSettings() if settings is None else settings
        self._slice_bytes = _arguments.integer("slice_bytes", slice_bytes, least=1)
        self._streams: dict[StreamName, SliceWriter] = {}
        self._names: set[bytes] = set()
        self._type_names: dict[tuple[int, int], bytes] = {}
        self._devices: set[int] = set()
        self._copied: set[int | None] = set()
        self._work = self.path.parent / f".{os.urandom(16).hex()}{UNFINISHED}"
        self._clean_up = remove_with(self, self._work)
        with self._writing():
            self._refuse_to_overwrite()
            self._work.mkdir(parents=True)

    @property
    def settings(self) -> CaptureSettings:
        return self._settings

    @settings.setter
    def settings(self, settings: CaptureSettings) -> None:
        if not isinstance(settings, CaptureSettings):
            raise _arguments.wrong_type("settings", "CaptureSettings", settings)
        self._settings = settings

    def add(self, record: Record, *, aging: bool = True, device: int = 0) -> None:
        """Append a record to the stream of its class: the host's, or that of `device`."""
        if not issubclass(type(record), Record) or not record.record_family:
            raise _ArgumentTypeError(f"a capture holds host and device records, not {record!r}")
        tag = record.record_tag
        if tag is None:
            key = (getattr(record, "level", 0), getattr(record, "type", 0))
            tag = tag_for(self._type_names.get(key, type_names.BUILT_IN.get(key, "").encode()))
        name, data = self._name(record.record_family, tag, aging, device), memoryview(record)
        if (schema := self._schema(name)) and schema.stride not in (0, len(data)):
            raise UsageError(
                f"{type(record).__name__} has {len(data)} bytes, but on platform "
                f"{self.settings.platform} the records of {name.stem} have {schema.stride}"
            )
        self._append(name, data)

    def extend(self, records: Iterable[Record], *, aging: bool = True, device: int = 0) -> None:
        _arguments.flag("aging", aging)
        for record in _arguments.several("records", records, "a list of records"):
            self.add(record, aging=aging, device=device)

    def write(
        self,
        data: _Bytes,
        family: str,
        tag: str = "data",
        *,
        aging: bool = True,
        device: int = 0,
        check: bool = True,
    ) -> None:
        """Append packed records to a stream, after checking them unless `check` is false.

        A dictionary, or a device's stream that mscodec does not decode, takes any bytes.
        """
        with _arguments.for_a_field():
            name, view = self._name(family, tag, aging, device), flat_bytes(data)
        if (
            _arguments.flag("check", check)
            and (schema := self._schema(name))
            and schema.scan(view)[1] < len(view)
        ):
            raise first_error(schema, view)
        self._append(name, view)

    def add_name(self, name: str | bytes) -> int:
        """The name's hash. A new name gets a line in the dictionary."""
        data, key = _encoded(name), hash_name(name)
        if data and data not in self._names:
            self.write(format_line(key, data), "additional", "hash_dic", aging=False)
            self._names.add(data)
        return key

    def add_type_name(self, level: int, type: int, name: str | bytes) -> None:
        """Register the name of a type of Api, Event, task or payload."""
        with _arguments.for_a_field():
            CompactInfo(level=level, type=type)  # checks the two numbers
        data = _encoded(name)
        if self._type_names.get((level, type)) != data:
            line = format_line((level, type), data)
            self.write(line, "additional", "type_info_dic", aging=False)
            self._type_names[level, type] = data

    def add_device(self, device: int) -> None:
        """Give a device its folder even if nothing is written for it."""
        self._devices.add(_device_number(device))

    def copy_metadata(self, capture: Capture) -> None:
        """Take the metadata and clock logs of `capture`, in the place of `settings`."""
        _arguments.instance("capture", capture, Capture)
        if capture.platform is not None:
            self.settings = replace(self.settings, platform=capture.platform)
        with self._writing():
            for folder in capture.folders:
                for path in folder.path.iterdir():
                    if path.is_file() and path.suffix != ".done":
                        target = self._work / folder.path.name / path.name
                        write_with_marker(target, path.read_bytes())
                self._copied.add(folder.device)

    def close(self, *, killed: bool = False) -> Path:
        """Finish the folder, and give it its name.

        With `killed` it is left as by a process that died in mid-write: every stream of records
        ends inside its last one, the last slices have no `.done`, and there is no `end_info`.
        """
        killed = _arguments.flag("killed", killed)
        if self._clean_up.alive:
            with self._writing():
                for stream in self._streams.values():
                    if killed:
                        stream.tear()
                    else:
                        stream.close_slice()
                for device in self._undescribed():
                    for name, data in metadata_files(self.settings, device).items():
                        write_with_marker(self._folder(device) / name, data)
                for path in list(self._work.glob("*/end_info*")) if killed else ():
                    path.unlink()
                self._refuse_to_overwrite()
                self._work.rename(self.path)
            self._clean_up.detach()
            self._work = self.path
        if self._work != self.path:
            raise CaptureError(f"{self.path} was not written: its writer failed or was discarded")
        return self.path

    def discard(self) -> None:
        """Remove what was written, unless the writer is closed."""
        self._clean_up()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, error: type[BaseException] | None, *details: object) -> None:
        if error:
            self.discard()
        elif self._clean_up.alive:
            self.close()

    def _refuse_to_overwrite(self) -> None:
        if os.path.lexists(self.path) and (not self.path.is_dir() or any(self.path.iterdir())):
            raise CaptureError(f"{self.path} exists, and a capture is never written over anything")

    def _undescribed(self) -> set[int | None]:
        """The folders that take their metadata from the settings."""
        if not self._copied:
            return {None, *self._devices}
        if new := self._devices - self._copied:
            raise CaptureError(f"the copied metadata has no device {min(new)}, and so no clock")
        return set()

    def _folder(self, device: int | None) -> Path:
        return self._work / ("host" if device is None else f"device_{device}")

    def _name(self, family: str, tag: str, aging: bool, device: int) -> StreamName:
        if not isinstance(family, str) or family not in FAMILIES:
            raise UsageError(f"a family is one of {', '.join(FAMILIES)}; not {family!r}")
        if not _fits_a_file_name(tag):
            raise UsageError(f"the tag {tag!r} cannot be part of a file's name")
        aging = _arguments.flag("aging", aging)
        if family != "device":
            if device is not None:  # as a host's stream has it
                _arguments.integer("device", device, least=None)
            return StreamName(family, tag, aging and family != "variable")
        name = StreamName(family, device_tag(tag), device=_device_number(device))
        if "aging." in tag and StreamName.parse(name.stem).family != family:
            raise UsageError(f"the tag {tag!r} would make a device's file pass for the host's")
        return name

    def _schema(self, name: StreamName) -> Schema | None:
        platform = self.settings.platform
        if sampled_schema(name.tag, platform, self.settings.sample):
            return None  # the settings may yet be replaced, so either layout is taken
        return stream_schema(name.family, name.tag, platform)

    def _append(self, name: StreamName, data: memoryview) -> None:
        with self._writing():
            if name not in self._streams:
                if name.device is not None:
                    self._devices.add(name.device)
                stem = self._folder(name.device) / "data" / name.stem
                is_text = name.tag in DICTIONARY_TAGS
                self._streams[name] = SliceWriter(
                    stem, self._slice_bytes, self._schema(name), is_text
                )
            self._streams[name].write(data)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        if not self._clean_up.alive:
            raise CaptureError(f"the writer of {self.path} is closed")
        try:
            yield
        except BaseException as error:
            self.discard()
            if isinstance(error, OSError):
                reason = error.strerror or error
                raise CaptureError(f"cannot write {self.path}: {reason}") from error
            raise


def tag_for(type_name: bytes) -> str:
    """The tag of a payload's file: as the collector has it, the name registered for its type."""
    tag = decode_name(type_name)
    return tag if _fits_a_file_name(tag) and tag not in DICTIONARY_TAGS else "invalid"


def _fits_a_file_name(tag: object) -> bool:
    if not isinstance(tag, str) or not tag.isprintable() or "/" in tag:
        return False
    return 0 < len(tag.encode()) <= _LONGEST_TAG and not tag.startswith(".")


def _encoded(name: str | bytes) -> bytes:
    with _arguments.for_a_field():
        hash_name(name)  # refuses what is no name
    return encode_name(name if isinstance(name, str) else bytes(name))


def _device_number(device: Any) -> int:
    if isinstance(device, bool) or not isinstance(device, Integral) or not 0 <= int(device) < 4096:
        raise UsageError(f"a device is a number from 0 to 4095, not {device!r}")
    return int(device)
