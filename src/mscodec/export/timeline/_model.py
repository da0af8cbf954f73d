"""What a layer draws, as columns, in no file's format.

Slices come in kinds. What is constant for a kind is given once, and is encoded once.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from mscodec._columns import Array, Strings, intern_rows, put, take, where

MISSING = "N/A"
#: The category of the arrows from a call to its tasks. Their keys are connection ids.
LAUNCHES = "HostToDevice"


@dataclass(frozen=True)
class Process:
    """A group of lanes. Its times are ns on the `Timebase` of its device, or of the host."""

    name: str
    #: Its place among the processes of its device, from 0 to 31.
    sort_index: int
    device: int | None = None
    #: Whether its times are on PyTorch's clock, and not the host's.
    is_torch: bool = False
    #: With `vendor`, its pid, if that does not follow from the above.
    pid: int | None = None

    @property
    def clock(self) -> tuple[int | None, bool]:
        return self.device, self.is_torch


@dataclass(frozen=True)
class Lane:
    #: The vendor's number, by which the lanes of a process are also ordered.
    tid: int
    name: str
    #: Except with `vendor`, drawings that share a lane are kept apart, with this in their names.
    part: str = ""
    #: Except with `vendor`, it comes before the others whatever its number.
    leads: bool = False
    #: With `vendor`, its place if that is not its number.
    sort_index: int | None = None


@dataclass
class Text:
    """A column of texts: row `i` is `texts[codes[i]]`."""

    codes: Array
    texts: Sequence[str]

    @classmethod
    def of(cls, values: Iterable[str]) -> Text:
        known: dict[str, int] = {}
        codes = [known.setdefault(value, len(known)) for value in values]
        return cls(np.array(codes, np.int32), list(known))

    @classmethod
    def labels(cls, label: Callable[..., str], *columns: Array) -> Text:
        """`label(*row)` for each row of integers. It is called once per distinct row."""
        codes, first = intern_rows(*columns)
        return cls(codes, list(map(label, *(column[first].tolist() for column in columns))))

    @classmethod
    def named(cls, strings: Strings, codes: Array) -> Text:
        texts = strings.texts
        return cls.labels(lambda code: texts[code] if code >= 0 else MISSING, codes)

    def __getitem__(self, rows: Array) -> Text:
        return Text(take(self.codes, rows), self.texts)


@dataclass
class Arg:
    """A text, an integer or a float for each slice, or with `by_kind` for each kind."""

    name: str | Text
    values: Array | Text
    by_kind: bool = False
    #: Which rows have this arg. None if all do.
    present: Array | None = None

    def take(self, rows: Array) -> Arg:
        name = self.name if isinstance(self.name, str) else self.name[rows]
        present = None if self.present is None else self.present[rows]
        return Arg(name, self.values[rows], self.by_kind, present)


@dataclass
class Links:
    """An arrow joins the slice that sends a key to each that receives it, in one category."""

    category: str
    #: By slice; -1 is none.
    keys: Array
    #: By kind: the senders that get a tail with `vendor`, even when nothing receives their key.
    always: Array | None = None
    #: With `vendor`, the id of key 0, if ids count up with the keys.
    first_id: int | None = None
    #: With `vendor`, the name of arrows that are drawn as torch_npu does, each with its own id.
    name: str | None = None
    #: Whether such an arrow's id is its key, which no other has. Either end may then stand alone.
    is_one_to_one: bool = False

    def with_keys(self, keys: Array) -> Links:
        return replace(self, keys=keys)


@dataclass
class Slices:
    process: Process
    lanes: Sequence[Lane]
    #: By slice, in any order: int64 times and an int32 kind.
    start: Array
    end: Array
    kind: Array
    #: By kind: its place in `lanes`, and its name.
    lane: Array
    name: Text
    args: Sequence[Arg] = ()
    category: Text | None = None
    sends: Sequence[Links] = ()
    receives: Sequence[Links] = ()
    #: Finds what they receive from PyTorch's ops, which is asked for only if those are drawn.
    from_ops: Callable[[], Links] | None = None

    def take(self, rows: Array) -> Slices:
        return replace(
            self,
            start=self.start[rows],
            end=self.end[rows],
            kind=self.kind[rows],
            args=[arg if arg.by_kind else arg.take(rows) for arg in self.args],
            sends=[links.with_keys(links.keys[rows]) for links in self.sends],
            receives=[links.with_keys(links.keys[rows]) for links in self.receives],
        )


@dataclass
class Counter:
    """From each `start` on, the counter has that row's value: an integer or a finite float."""

    process: Process
    name: str
    unit: str
    start: Array
    values: Array
    #: By unit, further values that the vendor's layout has in the same events.
    more: dict[str, Array] = field(default_factory=dict)

    @property
    def end(self) -> Array:
        return self.start

    def take(self, rows: Array) -> Counter:
        more = {unit: values[rows] for unit, values in self.more.items()}
        return replace(self, start=self.start[rows], values=self.values[rows], more=more)


Drawing = Slices | Counter


def kinds_in_use(codes: Array, count: int) -> tuple[Array, Array]:
    """Codes below `count`, numbered anew with no gaps; and the old code of each new one."""
    used = where(put(count, codes) >= 0)
    return codes if len(used) == count else take(put(count, used), codes), used
