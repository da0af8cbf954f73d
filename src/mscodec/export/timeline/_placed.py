"""One capture's drawings with their places in the file: all that a writer needs."""

from __future__ import annotations

from dataclasses import dataclass, field

from mscodec._columns import Array
from mscodec.export.timeline._model import Counter, Slices


@dataclass
class Group:
    """A process."""

    pid: int
    name: str
    #: Whose it is, such as "rank 3, NPU 0".
    label: str
    sort_index: int
    #: Whether a reader must see the label, as the name alone would mislead.
    needs_label: bool = False

    @property
    def title(self) -> str:
        return f"{self.name} ({self.label})"


@dataclass
class Track:
    """A lane, or one of the further lanes that take what does not nest in it."""

    pid: int
    tid: int
    name: str
    #: If its place is not its `tid`.
    sort_index: int | None = None


@dataclass
class PlacedSlices:
    slices: Slices
    #: What to add to its times.
    shift: int
    #: The rows, lane by lane in order of start, and each after those that hold it.
    order: Array
    #: By row, its place in `tracks`.
    track: Array
    tracks: list[Track]


@dataclass
class PlacedCounter:
    counter: Counter
    shift: int
    #: Its `tid` is an id that no lane has.
    track: Track


@dataclass
class Ends:
    """Where some arrows begin, or where they end."""

    placed: PlacedSlices
    category: str
    is_head: bool
    rows: Array
    ids: Array
    #: As in `Links`, in the vendor's layout.
    name: str | None = None


@dataclass
class PlacedScene:
    groups: list[Group] = field(default_factory=list)
    slices: list[PlacedSlices] = field(default_factory=list)
    counters: list[PlacedCounter] = field(default_factory=list)
    #: The tail of an arrow is listed before its head.
    ends: list[Ends] = field(default_factory=list)
