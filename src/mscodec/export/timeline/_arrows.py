"""Pairs the slices that send a key with those that receive it, and numbers the arrows."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

import numpy as np

from mscodec._columns import Array, KeyIndex, put, take, where
from mscodec.export.timeline._axis import Scene
from mscodec.export.timeline._model import Links
from mscodec.export.timeline._placed import Ends, PlacedSlices

#: Some slices that receive, the rows of their senders, and their own rows.
_Match = tuple[PlacedSlices, Array, Array]


class Arrows:
    """Numbers the arrows of all captures in one file, so that their ids differ."""

    def __init__(self, vendor: bool) -> None:
        self._vendor = vendor
        self._next_id, self._capture = 1, 0

    def between(self, drawings: Sequence[PlacedSlices], scene: Scene) -> list[Ends]:
        ends: list[Ends] = []
        for sender in drawings:
            for sends in sender.slices.sends:
                receivers = [
                    (receiver, receives.keys)
                    for receiver in drawings
                    for receives in receiver.slices.receives
                    if receives.category == sends.category
                    and _are_comparable(scene, sender, receiver)
                ]
                if self._vendor and sends.is_one_to_one:
                    ends += self._by_key(sender, sends, receivers)
                    continue
                draw = self._shared if self._vendor and not sends.name else self._separate
                ends += draw(
                    sender, sends, [(r, *_pairs(sends.keys, keys)) for r, keys in receivers]
                )
        self._capture += 1
        return [some for some in ends if len(some.rows)]

    def _separate(self, sender: PlacedSlices, sends: Links, found: list[_Match]) -> Iterator[Ends]:
        """An id for each arrow: a viewer would chain the slices that share one."""
        for receiver, tails, heads in found:
            ids = np.arange(self._next_id, self._next_id + len(tails), dtype=np.uint64)
            self._next_id += len(tails)
            if self._vendor:
                yield Ends(sender, sends.category, False, tails, ids, sends.name)
                yield Ends(receiver, sends.category, True, heads, ids, sends.name)
                continue
            # Clocks differ by microseconds, so a task may seem to start before its call.
            # Viewers drop an arrow that points back in time, so it is reversed.
            back = take(receiver.slices.start, heads) < take(sender.slices.start, tails)
            ahead = ~back if back.any() else slice(None)
            yield Ends(sender, sends.category, False, tails[ahead], ids[ahead])
            yield Ends(receiver, sends.category, True, heads[ahead], ids[ahead])
            yield Ends(receiver, sends.category, False, heads[back], ids[back])
            yield Ends(sender, sends.category, True, tails[back], ids[back])

    def _by_key(
        self, sender: PlacedSlices, sends: Links, receivers: list[tuple[PlacedSlices, Array]]
    ) -> Iterator[Ends]:
        for place, (placed, keys) in enumerate([(sender, sends.keys), *receivers]):
            rows = where(keys >= 0)
            ids = take(keys, rows).astype(np.uint64) + np.uint64(self._capture << 40)
            yield Ends(placed, sends.category, place > 0, rows, ids, sends.name)

    def _shared(self, sender: PlacedSlices, sends: Links, found: list[_Match]) -> Iterator[Ends]:
        """The vendor's way: one tail for all the heads, and an id that holds the key."""

        def ids(rows: Array) -> Array:
            keys = sends.keys[rows].astype(np.uint64)
            if sends.first_id is None:
                return keys << np.uint64(32) | np.uint64(self._capture)
            return keys + np.uint64(sends.first_id + (self._capture << 40))

        kind = sender.slices.kind
        is_tail = np.zeros(len(kind), bool) if sends.always is None else sends.always[kind]
        for _, tails, _ in found:
            is_tail[tails] = True
        yield Ends(sender, sends.category, False, where(is_tail), ids(is_tail))
        for receiver, tails, heads in found:
            yield Ends(receiver, sends.category, True, heads, ids(tails))


def _are_comparable(scene: Scene, *drawings: PlacedSlices) -> bool:
    processes = [drawing.slices.process for drawing in drawings]
    return len({p.clock for p in processes}) == 1 or all(map(scene.is_anchored, processes))


def _pairs(sent: Array, received: Array) -> tuple[Array, Array]:
    """The rows of the senders and of the receivers."""
    size = int(sent.max(initial=-1)) + 1
    if size <= 4 * len(sent):
        at = take(put(size, sent.astype(np.int32, copy=False)), np.minimum(received, size))
    else:  # as in a window of a long capture
        at = KeyIndex(sent.astype(np.uint64)).find(received.astype(np.uint64))
    heads = where((received >= 0) & (at >= 0))
    return take(at, heads), heads
