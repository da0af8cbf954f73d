"""Turns what one reading of a stream has lost into a bounded number of problems."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from mscodec.capture import _limits
from mscodec.capture._problems import Problem, ProblemLog
from mscodec.capture._streams.slices import Slice


class LossAccount:
    """`effect` says what a loss means for this stream, and `ages` whether old slices may go."""

    def __init__(self, log: ProblemLog, effect: str, ages: bool) -> None:
        self._log, self._effect, self._ages = log, effect, ages
        self.reported = 0
        self._rest: Problem | None = None
        self._rest_losses = self._rest_count = 0
        self._explained: set[int] = set()

    def report(
        self, kind: str, message: str, effect: str, piece: Slice, offset: int | None, count: int
    ) -> None:
        self.reported += 1
        if self._rest is None:
            file = self._log.relative(piece.path)
            problem = Problem(
                kind=kind, message=message, effect=effect, file=file, offset=offset, count=count
            )
            if self.reported <= _limits.PROBLEMS_PER_STREAM:
                self._log.add(problem)
                return
            self._rest = problem
        self._rest_losses += 1
        self._rest_count += count

    def lost_bytes(
        self, kind: str, reason: str, piece: Slice, offset: int, size: int, unit: int
    ) -> None:
        """`unit` is the size of one record, or 0. The slice's wrong size is part of this loss."""
        effect = f"{size} bytes are skipped"
        if piece.number not in self._explained and piece.excess:
            self._explained.add(piece.number)
            reason += f" ({_sizes(piece)})"
            size = max(size - piece.excess, 0)
        count = -(-size // unit) if unit else 1
        self.report(kind, reason, effect, piece, offset, max(count, 1))

    def missing_before(self, piece: Slice, expected: int) -> None:
        """Slices from the number `expected` up to `piece` are not there."""
        if count := piece.number - expected:
            slices = "the slice before it is" if count == 1 else f"the {count} slices before it are"
            if self._ages and not expected:
                message = f"{slices} gone, as when the collector runs out of space"
                self.report("aged_out", message, self._effect, piece, None, count)
            else:
                self.report("missing_slice", f"{slices} missing", self._effect, piece, None, count)

    def check_sizes(self, slices: Iterable[Slice], unit: int) -> None:
        """Whole records may have come or gone and left no other trace."""
        for piece in slices:
            if piece.excess and piece.number not in self._explained:
                self._explained.add(piece.number)
                effect = "part of it is lost" if piece.excess < 0 else "part of it is foreign"
                count = -(-abs(piece.excess) // unit) if unit else 1
                self.report("size_mismatch", _sizes(piece), effect, piece, None, count)

    def close(self) -> None:
        if self._rest:
            message = f"from here on the stream has {self._rest_losses:,} more losses"
            rest = replace(self._rest, kind="more_damage", message=message, remedy="")
            self._log.add(replace(rest, effect=self._effect, count=self._rest_count))


def _sizes(piece: Slice) -> str:
    stated = piece.size - piece.excess
    return f"the file has {piece.size} bytes, and its .done marker says {stated}"
