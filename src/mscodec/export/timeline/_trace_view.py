"""torch_npu's trace_view.json: the vendor's layout, with PyTorch's layers."""

from __future__ import annotations

from typing import BinaryIO

from mscodec.analysis._internal import Analysis
from mscodec.export.timeline._deflate import Sink
from mscodec.export.timeline._json import JsonWriter
from mscodec.export.timeline._layers import draw_scene, layer_names
from mscodec.export.timeline._placed import PlacedScene
from mscodec.export.timeline._placing import Placement


def trace_view(analysis: Analysis, with_calls: bool) -> PlacedScene | None:
    """None if there is nothing to draw. `with_calls` keeps CANN's calls and their arrows."""
    layers = [name for name in layer_names() if with_calls or name != "cann"]
    scene = draw_scene(analysis, True, layers)
    return Placement(0, True, JsonWriter.first_id).place(scene, "") if scene else None


def write_trace_view(scene: PlacedScene, file: BinaryIO) -> None:
    writer = JsonWriter(Sink(file), None, True)
    writer.write(scene)
    writer.finish()
