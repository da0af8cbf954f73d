"""The names of data files, and the slices that form one stream of bytes."""

from __future__ import annotations

import os
import re
import stat
from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from mscodec._lazy import cached_property
from mscodec.capture._metadata.files import stated_size
from mscodec.capture._shortages import raise_if_shortage
from mscodec.errors import CaptureError
from mscodec.records._internal import device_tag

_SLICE = re.compile(r"(?P<stem>[^.].*)\.slice_(?P<number>0|[1-9][0-9]{0,17})")
_HOST = re.compile(r"(aging|unaging)\.(api_event|compact|additional|variable)\.(.+)")
_DEVICE = re.compile(r"(.+)\.([0-9]{1,9})")


class StreamName(NamedTuple):
    """What a data file's name says. A device's files have a `device` and no `aging`."""

    family: str
    tag: str
    aging: bool | None = None
    device: int | None = None

    @classmethod
    def parse(cls, stem: str) -> StreamName:
        if match := _HOST.fullmatch(stem):
            return cls(match[2], match[3], aging=match[1] == "aging")
        if match := _DEVICE.fullmatch(stem):
            return cls("device", device_tag(match[1]), device=int(match[2]))
        return cls("device", device_tag(stem))

    @property
    def stem(self) -> str:
        if self.family != "device":
            return f"{'aging' if self.aging else 'unaging'}.{self.family}.{self.tag}"
        return f"{self.tag}{'' if '.' in self.tag else '.data'}.{self.device}"


@dataclass(frozen=True)
class Slice:
    path: Path
    number: int
    size: int
    #: Whether it had its `.done` marker before its size was taken.
    closed: bool = False

    @cached_property
    def stated(self) -> int | None:
        """The size that the marker gives."""
        return stated_size(self.path) if self.closed else None

    @property
    def excess(self) -> int:
        """How many bytes it has gained since it was closed, as far as is known."""
        return 0 if self.stated is None else self.size - self.stated


class Listing(NamedTuple):
    #: By stem, in the order of their numbers.
    streams: dict[str, list[Slice]]
    #: Slices past the end of their stream that have left only a marker, or are no regular file.
    absent: dict[str, list[Path]]


def split_slice_name(name: str) -> tuple[str, int] | None:
    """The stem and number of a slice; None for markers such as `slice_0.done` and other files."""
    match = _SLICE.fullmatch(name)
    return (match["stem"], int(match["number"])) if match else None


def list_slices(data_folder: Path) -> Listing:
    try:
        # All names are taken before any size, so a slice with a marker has its final size.
        found = set(os.listdir(data_folder) if data_folder.is_dir() else ())  # noqa: PTH208
    except OSError as error:
        raise CaptureError(f"cannot read {error.filename}: {error.strerror}") from None
    slice_names = {name.removesuffix(".done") for name in found}
    streams: dict[str, list[Slice]] = defaultdict(list)
    absent: dict[str, list[Path]] = defaultdict(list)
    for stem, number in sorted(filter(None, map(split_slice_name, slice_names))):
        name = f"{stem}.slice_{number}"
        path = data_folder / name
        if (size := _size_of(path)) is not None:
            streams[stem].append(Slice(path, number, size, f"{name}.done" in found))
            absent.pop(stem, None)
        else:
            absent[stem].append(path)
    return Listing(dict(streams), dict(absent))


def _size_of(path: Path) -> int | None:
    """None unless it is a regular file."""
    try:
        status = path.stat()
    except PermissionError as error:
        raise CaptureError(f"cannot read {path}: {error.strerror}") from None
    except OSError as error:
        raise_if_shortage(error, path)
        return None
    return status.st_size if stat.S_ISREG(status.st_mode) else None


def consecutive(slices: Iterable[Slice]) -> list[list[Slice]]:
    """The slices in groups, cut where numbers are missing."""
    groups: list[list[Slice]] = []
    for piece in slices:
        if not groups or groups[-1][-1].number + 1 != piece.number:
            groups.append([])
        groups[-1].append(piece)
    return groups
