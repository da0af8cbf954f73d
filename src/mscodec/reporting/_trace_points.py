"""Which nodes of a graph start the forward pass, end the backward pass and end the iteration."""

from __future__ import annotations

import os
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace

from mscodec._arguments import is_several, wrong_type
from mscodec._locks import new_lock
from mscodec._warning import warn
from mscodec.errors import UsageError

COMMUNICATION_TYPES = frozenset(
    {"AllReduce", "AllGather", "Broadcast", "ReduceScatter", "Send", "Receive"}
)
_OVERRIDES = {
    "fp_start": "PROFILING_FP_START",
    "bp_end": "PROFILING_BP_END",
    "iter_end": "PROFILING_ITER_END",
}


@dataclass(frozen=True)
class Node:
    """A node of a graph: its full name, its type, and the names of the nodes that feed it."""

    name: str
    type: str
    inputs: Sequence[str] = ()

    def __post_init__(self) -> None:
        _require_texts(self, "name", "type")
        object.__setattr__(self, "inputs", tuple(_names(self.inputs, "a node's inputs")))


@dataclass(frozen=True)
class TracePoints:
    """Node names. A point that the graph does not have is the empty string."""

    fp_start: str = ""
    bp_end: str = ""
    iter_end: str = ""
    communication: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        _require_texts(self, *_OVERRIDES)
        object.__setattr__(self, "communication", _names(self.communication, "communication"))

    @property
    def valid(self) -> bool:
        """Whether all three points are set."""
        return bool(self.fp_start and self.bp_end and self.iter_end)


def choose_trace_points(
    nodes: Iterable[Node],
    *,
    communication_types: Collection[str] = COMMUNICATION_TYPES,
    environ: Mapping[str, str] | None = None,
) -> TracePoints:
    """The trace points of one graph, whose `nodes` are in execution order.

    PROFILING_FP_START, PROFILING_BP_END and PROFILING_ITER_END in `environ`, by default the
    process's, override the choice. For several graphs, use a `TracePointChooser`.
    """
    types = set(_names(communication_types, "communication_types"))
    return _choose(_graph(nodes), types, _environment(environ))


class TracePointChooser:
    """Chooses trace points for many graphs. A graph with no bp_end gets an earlier one's."""

    def __init__(
        self,
        *,
        communication_types: Collection[str] = COMMUNICATION_TYPES,
        environ: Mapping[str, str] | None = None,
    ) -> None:
        self._communication_types = set(_names(communication_types, "communication_types"))
        self._environ = _environment(environ)
        self._stored = TracePoints()
        self._seen: set[Hashable] = set()
        self._lock = new_lock()

    def choose(self, graph_id: Hashable, nodes: Iterable[Node]) -> TracePoints:
        """As `choose_trace_points`, with the fallback. A graph with nodes then counts as seen."""
        _require_hashable(graph_id)
        if not (graph := _graph(nodes)):
            return self._stored
        points = _choose(graph, self._communication_types, self._environ)
        with self._lock:
            self._seen.add(graph_id)
            if points.valid or (points.bp_end and not self._stored.valid):
                self._stored = points
            return points if points.bp_end else self._stored

    def is_first_step(self, graph_id: Hashable) -> bool:
        """True for a graph that is not seen yet. After this call it counts as seen."""
        _require_hashable(graph_id)
        with self._lock:
            is_new = graph_id not in self._seen
            self._seen.add(graph_id)
        return is_new


def _choose(
    graph: list[Node], communication_types: set[str], environ: Mapping[str, str] | None
) -> TracePoints:
    if not graph:
        return TracePoints()
    names = [node.name for node in graph]
    communicating = [at for at, node in enumerate(graph) if node.type in communication_types]
    points = TracePoints(
        _forward_start(graph),
        _backward_end(graph, communicating),
        names[-1],
        list(dict.fromkeys(names[at] for at in communicating)),
    )
    for point, variable in _OVERRIDES.items():
        if (name := (os.environ if environ is None else environ).get(variable)) is not None:
            if not isinstance(name, str):
                raise wrong_type(f"environ[{variable!r}]", "a string", name)
            if name not in names:
                warn(f"{variable}={name!r} names no node of the graph")
            points = replace(points, **{point: name})  # type: ignore[arg-type]
    return points


def _forward_start(graph: list[Node]) -> str:
    if graph[0].type == "GetNext":
        return graph[1].name if len(graph) > 1 else ""
    return "" if graph[0].type == "InitDataSetQueue" else graph[0].name


def _backward_end(graph: list[Node], communicating: list[int]) -> str:
    if communicating:
        feeders = set(graph[communicating[-1]].inputs)
        for node in reversed(graph[: communicating[-1]]):
            if node.name in feeders:
                return node.name
    return graph[-2].name if len(graph) > 1 else ""


def _graph(nodes: Iterable[Node]) -> list[Node]:
    graph = list(nodes) if is_several(nodes) else None
    if graph is None or not all(isinstance(node, Node) for node in graph):
        raise UsageError("a graph is a list of Node(name, type, inputs)")
    return graph


def _names(values: Iterable[str], what: str) -> list[str]:
    if is_several(values):
        names = list(values)
        if all(isinstance(name, str) for name in names):
            return names
    raise UsageError(f"{what} must be a list of strings, not {values!r}")


def _environment(environ: Mapping[str, str] | None) -> Mapping[str, str] | None:
    if not isinstance(environ, Mapping | None):
        raise wrong_type("environ", "a mapping", environ)
    return environ


def _require_hashable(graph_id: Hashable) -> None:
    try:
        hash(graph_id)
    except TypeError:
        raise wrong_type("graph_id", "hashable", graph_id) from None


def _require_texts(owner: object, *fields: str) -> None:
    for name in fields:
        if not isinstance(value := getattr(owner, name), str):
            raise UsageError(f"{type(owner).__name__}.{name} must be a string, not {value!r}")
