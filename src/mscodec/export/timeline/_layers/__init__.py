"""The layers. Each is a function of an analysis, and of whether to draw as the vendor does."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import partial
from itertools import chain

from mscodec.analysis._internal import TABLES, Analysis, has_ops
from mscodec.errors import UsageError
from mscodec.export.timeline._axis import Scene
from mscodec.export.timeline._layers import (
    cann,
    communication,
    core_counters,
    counters,
    frequency,
    hardware,
    host_profile,
    markers,
    overlap,
    steps,
    task_parts,
    torch,
)
from mscodec.export.timeline._model import Drawing, Slices

LAYERS: dict[str, Callable[[Analysis, bool], Iterable[Drawing]]] = {
    "hardware": hardware.draw,
    "cann": cann.draw,
    "communication": communication.draw,
    "overlap": overlap.draw,
    "frequency": frequency.draw,
    "blocks": task_parts.draw_blocks,
    "fused_parts": task_parts.draw_fused_parts,
    "cores": core_counters.draw_cores,
    "l2_cache": core_counters.draw_cache,
    "steps": steps.draw,
    "host": host_profile.draw,
    "markers": markers.draw,
    "python": torch.draw_python,
    "torch": torch.draw_ops,
    "queue": torch.draw_queue,
}
#: CANN's own timeline lacks these.
_OF_PYTORCH = ("python", "torch", "queue")


def layer_names() -> list[str]:
    """The layers above, and those that consist only of the counters that tables declare."""
    declared = (form.layer for table in TABLES.values() for form in table.counters)
    return list(dict.fromkeys([*LAYERS, *declared]))


def draw_scene(analysis: Analysis, vendor: bool, layers: Iterable[str]) -> Scene:
    layers = list(layers)
    with_ops = "torch" in layers and has_ops(analysis)
    jobs = (partial(_draw_layer, analysis, vendor, name, with_ops) for name in layers)
    return Scene(analysis, chain.from_iterable(analysis.reader.run(*jobs)))


def _draw_layer(analysis: Analysis, vendor: bool, name: str, with_ops: bool) -> list[Drawing]:
    own = list(LAYERS[name](analysis, vendor)) if name in LAYERS else []
    for slices in own if with_ops else ():
        if isinstance(slices, Slices) and slices.from_ops:
            slices.receives = [*slices.receives, slices.from_ops()]
    return [*own, *counters.draw(analysis, name, vendor)]


def choose_layers(names: str | Iterable[str] | None, vendor: bool) -> list[str]:
    """The layers that these texts name, each with one or with several between commas."""
    known = layer_names()
    if names is None:
        return [name for name in known if not vendor or name not in _OF_PYTORCH]
    texts = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    chosen = {name.strip().lower() for text in texts for name in str(text).split(",")}
    if not chosen or not chosen.issubset(known):
        fault = f"there is no layer {min(chosen.difference(known))!r}" if chosen else "name a layer"
        raise UsageError(f"{fault}: the layers are {', '.join(known)}")
    return [name for name in known if name in chosen]
