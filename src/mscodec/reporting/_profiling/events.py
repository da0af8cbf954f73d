"""Host events, and what they may carry."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, NamedTuple

from mscodec._arguments import in_range, wrong_type
from mscodec.reporting._profiling.arguments import one_of

Collect = Literal["all", "time", "memory"]
Mode = Literal["all", "time", "memory", "NULL"] | None
Edge = Literal["start", "end"] | None

EDGES = ("start", "end", None)


class HostEvent(NamedTuple):
    """An event on the host. It has a time or a memory size only if call and mode ask for it."""

    module: str
    event: str
    stage: str
    level: int
    edge: Edge
    custom: dict[str, str]
    time_ns: int | None = None
    resident_bytes: int | None = None
    thread_id: int = 0
    step_id: int | None = None


def checked_event(
    module: str, event: str, stage: str, level: int, edge: Edge, custom: Mapping[str, object] | None
) -> HostEvent:
    for what, text in (("module", module), ("event", event), ("stage", stage)):
        if not isinstance(text, str):
            raise wrong_type(what, "a string", text)
    one_of(edge, "edge", EDGES)
    if not isinstance(custom, Mapping | None):
        raise wrong_type("custom", "a mapping", custom)
    pairs = sorted((str(key), str(value)) for key, value in (custom or {}).items())
    return HostEvent(module, event, stage, in_range("level", level, 0, 1), edge, dict(pairs))


def checked_mode(mode: Mode) -> Collect | None:
    one_of(mode, "mode", ("all", "time", "memory", "NULL", None))
    return None if mode == "NULL" else mode


def narrowed(collect: Collect, mode: Collect | None) -> Collect | None:
    """What to collect: that which both the call and the mode ask for."""
    one_of(collect, "collect", ("all", "time", "memory"))
    return mode if collect == "all" else collect if mode in ("all", collect) else None


def resident_bytes() -> int | None:
    """The process's resident memory (VmRSS), or None on a system without /proc."""
    try:
        return int(Path("/proc/self/statm").read_bytes().split()[1]) * os.sysconf("SC_PAGESIZE")
    except OSError:
        return None
