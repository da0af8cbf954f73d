"""One file as JSON Lines that pack back to the same bytes."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mscodec.capture._capture import Capture
from mscodec.capture._files import PART_NAME
from mscodec.capture._framework.files import FrameworkFile
from mscodec.capture._json_lines.dump import Labels, bytes_entry, file_entries, stream_entries
from mscodec.capture._problems import ProblemLog
from mscodec.capture._streams import record_classes
from mscodec.capture._streams.slices import Slice, split_slice_name
from mscodec.capture._streams.stream import Stream
from mscodec.capture._streams.text_samples import LINE_FORMATS
from mscodec.errors import CaptureError


def dump_of_file(
    path: Path, name: str | None, platform: int | None, strict: bool
) -> SliceDump | FrameworkDump:
    """`name` stands in for the file's own."""
    if (name or path.name).startswith("torch.") and path.is_file():
        return FrameworkDump(path, name or path.name, strict)
    return SliceDump(path, name, platform, strict)


class FrameworkDump:
    def __init__(self, path: Path, name: str, strict: bool) -> None:
        self.log = ProblemLog(path.parent, strict)
        self.records = 0
        self._file = FrameworkFile(path, name, path.stat().st_size, self.log)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        for entry in file_entries(self._file):
            self.records += entry["record"] != "Bytes" or not self._file.format
            yield entry


class SliceDump:
    """One file, all of it: bytes that are no record come as `Bytes` entries.

    In its capture, the file gets names and the chip from there. `name` stands in for its own.
    """

    def __init__(self, path: Path, name: str | None, platform: int | None, strict: bool) -> None:
        if not path.is_file():
            reason = "is not a regular file" if path.exists() else "does not exist"
            raise CaptureError(f"{path} {reason}: give a slice file or a capture folder")
        path = path.absolute()
        stem, number = split_slice_name(name or path.name) or (name or path.name, 0)
        self.log = ProblemLog(path.parent, strict)
        self.records = 0
        self._labels = Labels({}, {})
        # Records may lie across slices: the size of the part at the start, and the part at the end.
        self._lead, self._trail = 0, b""
        piece = Slice(path, number, path.stat().st_size)
        capture = _capture_around(path)
        if platform is None:
            lone = Stream(stem, [piece], self.log)
            platform = (
                capture.platform if capture else record_classes.guess_platform([lone], is_lone=True)
            )
        self._stream = Stream(stem, [piece], self.log, platform=platform)
        if self._stream.tag in LINE_FORMATS:
            raise CaptureError(f"{path} holds lines of text, not records: any editor shows them")
        is_known = self._stream.has_records or self._stream.is_dictionary
        if not is_known and (name or not capture or not split_slice_name(path.name)):
            raise CaptureError(
                f"{path}: its name is not that of a file whose records mscodec knows. If it was "
                "renamed, give the original name with --as, such as "
                "aging.compact.task_track.slice_0"
            )
        record_classes.settle_ops(self._stream, {})
        if capture:
            self._labels = Labels(capture.names, capture.type_names)
        if capture and platform == capture.platform:
            for whole in capture.streams:
                if whole.name == stem and path.name in [p.name for p in whole.paths]:
                    self._read_as_part_of(whole)

    def __iter__(self) -> Iterator[dict[str, Any]]:
        if self._lead:
            yield bytes_entry(next(self._stream.chunks())[: self._lead])
        for entry in stream_entries(self._stream, self._labels, self._lead):
            self.records += entry["record"] != "Bytes" or self._stream.is_dictionary
            yield entry
        if self._trail:
            yield bytes_entry(self._trail)

    def _read_as_part_of(self, whole: Stream) -> None:
        """Take the classes of the whole stream, and the records that lie across its slices."""
        piece, schema = self._stream._slices[0], whole._schema
        before = [s.size for s in whole._slices if s.number < piece.number]
        if schema and schema.stride and len(before) == piece.number:
            self._lead = min(-sum(before) % schema.stride, piece.size)
            begun = (piece.size - self._lead) % schema.stride
            after = whole.size - sum(before) - piece.size
            if begun and begun + after >= schema.stride:  # no loss: later slices have the rest
                with piece.path.open("rb") as file:
                    file.seek(piece.size - begun)
                    self._trail = file.read(begun)
                piece = Slice(piece.path, piece.number, piece.size - begun)
                self._stream = Stream(whole.name, [piece], self.log)
        self._stream._schema = schema


def _capture_around(path: Path) -> Capture | None:
    data = path.parent.resolve()
    if data.name == "data" and PART_NAME.fullmatch(data.parent.name):
        return Capture(data.parent.parent)
    return None
