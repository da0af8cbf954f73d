"""The names of data files, and the slices that form one stream of bytes."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from pathlib import Path
from typing import NamedTuple

from mscodec.records._registry import device_tag

PART_NAME = re.compile(r"host|device_([0-9]{1,9})")
RANK_FILE = re.compile(r"profiler_info_([0-9]{1,9})\.json")
_SLICE = re.compile(r"(?P<stem>[^.].*)\.slice_(?P<number>0|[1-9][0-9]{0,17})")
_HOST = re.compile(r"(aging|unaging)\.(api_event|compact|additional|variable)\.(.+)")
_DEVICE = re.compile(r"(.+)\.([0-9]{1,9})")
DICTIONARY_TAGS = ("hash_dic", "type_info_dic", "data_format_dic")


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


class Slice(NamedTuple):
    path: Path
    number: int
    size: int


def split_slice_name(name: str) -> tuple[str, int] | None:
    """The stem and number of a slice; None for markers such as `slice_0.done` and other files."""
    match = _SLICE.fullmatch(name)
    return (match["stem"], int(match["number"])) if match else None


def list_slices(data_folder: Path) -> dict[str, list[Slice]]:
    """The slices of each stream, by stem, in the order of their numbers."""
    streams = defaultdict(list)
    if data_folder.is_dir():
        with os.scandir(data_folder) as entries:
            for entry in entries:
                if (parts := split_slice_name(entry.name)) and os.path.isfile(entry):  # noqa: PTH113
                    piece = Slice(data_folder / entry.name, parts[1], entry.stat().st_size)
                    streams[parts[0]].append(piece)
    return {stem: sorted(found, key=lambda s: s.number) for stem, found in streams.items()}
