"""write_timeline: from a profile to a file, one capture at a time."""

from __future__ import annotations

import os
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from pathlib import Path
from typing import BinaryIO

from mscodec import _arguments, _progress
from mscodec._output import whole_file
from mscodec._parallel import limited_threads
from mscodec.analysis import Profile
from mscodec.analysis._internal import Analysis
from mscodec.errors import CaptureError, UsageError
from mscodec.export._folder.inputs import refuse_to_write_into
from mscodec.export.timeline._axis import Scene, plausible
from mscodec.export.timeline._deflate import GzipSink, Sink
from mscodec.export.timeline._json import JsonWriter
from mscodec.export.timeline._layers import choose_layers, draw_scene
from mscodec.export.timeline._placing import Placement
from mscodec.export.timeline._protobuf import ProtobufWriter

_Writer = JsonWriter | ProtobufWriter
_NewWriter = Callable[[BinaryIO, int | None], _Writer]


def write_timeline(
    profile: Profile,
    path: str | os.PathLike[str],
    *,
    vendor: bool = False,
    layers: str | Iterable[str] | None = None,
) -> Path:
    """Write a timeline of all the profile's captures, and return the file.

    Its name gives the format: `.json` or `.json.gz` for Chrome trace events, `.pftrace` for
    Perfetto's own. `vendor` gives JSON the vendor's absolute times, pids and lanes. `layers` keeps
    only those named, such as "hardware" and "communication".
    """
    _arguments.instance("profile", profile, Profile)
    path, vendor = _arguments.path("path", path), _arguments.flag("vendor", vendor)
    job = _Job(profile, _format_of(path, vendor), choose_layers(layers, vendor), vendor)
    refuse_to_write_into(profile, path)
    with whole_file(path) as file, limited_threads(profile._ranks._jobs):
        # The origin is seldom before the first start of collection, so that is tried first:
        # to be sure of it beforehand, every capture would have to be analysed twice.
        starts = plausible(part.peek("start_ns") for part in profile._ranks.parts)
        if file.seekable():
            if job.write(file, starts):
                return path
            file.seek(0)
            file.truncate()
        if not job.write(file, starts + plausible(job.earliest_events())):
            raise CaptureError("a capture changed while it was read: wait until it is complete")
    return path


def _format_of(path: Path, vendor: bool) -> _NewWriter:
    name = path.name.lower()
    if name.endswith((".json", ".json.gz")):
        sink = GzipSink if name.endswith(".gz") else Sink
        return lambda file, origin: JsonWriter(sink(file), origin, vendor)
    if not name.endswith(".pftrace"):
        raise UsageError(f"{path}: a timeline's name must end in .json, .json.gz or .pftrace")
    if vendor:
        raise UsageError(f"{path}: the vendor's layout is JSON, so use .json or .json.gz")
    return ProtobufWriter


class _Job:
    def __init__(
        self, profile: Profile, new_writer: _NewWriter, layers: Sequence[str], vendor: bool
    ) -> None:
        self._profile, self._new_writer = profile, new_writer
        self._layers, self._vendor = layers, vendor
        self._ranks = Counter(part.peek("rank") for part in profile._ranks.parts)

    def earliest_events(self) -> Iterator[int | None]:
        return (self._scene(analysis).earliest() for analysis in self._profile._analyses)

    def write(self, file: BinaryIO, starts: list[int]) -> bool:
        """Stops and returns False at a capture that begins before the origin in use."""
        writer: _Writer | None = None
        first_start = min(starts, default=None)
        with _progress.task("timeline", self._ranks.total()) as advance:
            for analysis in self._profile._analyses:
                if scene := self._scene(analysis):
                    earliest = min(plausible([first_start, scene.earliest()]), default=None)
                    if writer is None:
                        origin, writer = earliest, self._new_writer(file, earliest)
                        placement = Placement(origin or 0, self._vendor, writer.first_id)
                    elif earliest is not None and (origin is None or earliest < origin):
                        return False
                    writer.write(placement.place(scene, self._owner(analysis)))
                del analysis, scene  # before the next capture takes memory
                advance(1)
        if writer is None:
            raise UsageError(f"the timeline is empty: nothing to draw in {', '.join(self._layers)}")
        writer.finish()
        return True

    def _scene(self, analysis: Analysis) -> Scene:
        return draw_scene(analysis, self._vendor, self._layers)

    def _owner(self, analysis: Analysis) -> str:
        """What tells a capture from the others: its rank, or else its name."""
        rank = analysis.capture.rank
        if not self._profile._is_tree:
            return ""
        if rank is None:
            return analysis.name
        return f"rank {rank}" if self._ranks[rank] == 1 else f"rank {rank}, {analysis.name}"
