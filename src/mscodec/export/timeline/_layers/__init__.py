"""The layers. Each is a function of an analysis, and of whether to follow the vendor's layout."""

from __future__ import annotations

from collections.abc import Callable, Iterable

from mscodec.analysis._internal import Analysis
from mscodec.errors import UsageError
from mscodec.export.timeline._layers import (
    cann,
    communication,
    frequency,
    hardware,
    host_profile,
    overlap,
    steps,
)
from mscodec.export.timeline._model import Batch

LAYERS: dict[str, Callable[[Analysis, bool], Iterable[Batch]]] = {
    "hardware": hardware.draw,
    "cann": cann.draw,
    "communication": communication.draw,
    "overlap": overlap.draw,
    "frequency": frequency.draw,
    "steps": steps.draw,
    "host": host_profile.draw,
}


def choose_layers(names: str | Iterable[str] | None) -> list[str]:
    """The layers that these texts name, each with one or with several between commas."""
    if names is None:
        return list(LAYERS)
    texts = names if isinstance(names, Iterable) and not isinstance(names, str) else [names]
    chosen = {name.strip().lower() for text in texts for name in str(text).split(",")}
    if not chosen or not chosen <= LAYERS.keys():
        fault = f"there is no layer {min(chosen - LAYERS.keys())!r}" if chosen else "name a layer"
        raise UsageError(f"{fault}: the layers are {', '.join(LAYERS)}")
    return [name for name in LAYERS if name in chosen]
