"""PyTorch's form of the communication files: ops by step and type, and a condensed matrix."""

from __future__ import annotations

import re

import numpy as np

from mscodec._columns import (
    NULL,
    Array,
    intern_rows,
    nowhere,
    sort_by,
    sortable,
    take,
    where,
)
from mscodec.analysis._internal import (
    Analysis,
    communication_ops,
    launching_steps,
    op_executions,
    sums,
    traffic_of,
)
from mscodec.export._communication.figures import Links, Sheet, ops_by_device, ratio
from mscodec.export._torch.folder import level_of
from mscodec.export._torch.step_times import StepWindows

TYPES = ("p2p", "collective")
_PAIRED = ("hcom_send", "hcom_receive", "hcom_batchsendrecv")
_KIND = re.compile(
    "send|receive|batchsendrecv|reduce|allreduce|allgather|scatter|alltoall|broadcast|invalid"
)
_PICKS = ("top1", "middle", "bottom1", "total", "bottom2", "bottom3")


class Condensed(Links):
    """An entry is a pick among the ops of one part, kind and group. Texts are codes."""

    part: Array
    #: Such as `allreduce-top1`.
    name: Array
    group: Array
    #: -1 for a total.
    op_name: Array


def described_ops(analysis: Analysis) -> dict[int, Array]:
    """As `ops_by_device`, but only where the level is high enough to say what tasks do."""
    if level_of(analysis) < 1:
        return {}
    is_known = traffic_of(analysis).times.is_known
    return {d: rows for d, rows in ops_by_device(analysis).items() if is_known[rows].any()}


class StepSheet(Sheet):
    """The ops that start in a window, part by part. Each step has a *part* for each of `TYPES`."""

    def __init__(
        self, analysis: Analysis, rows: Array, windows: StepWindows, closed: bool = False
    ) -> None:
        ops = communication_ops(analysis).take(rows)
        window = nowhere(len(rows))
        firsts = np.searchsorted(ops.start, windows.start)
        lasts = np.searchsorted(ops.start, windows.end, "right" if closed else "left")
        for row in reversed(range(len(firsts))):  # windows can overlap, and the first wins
            window[firsts[row] : lasts[row]] = row
        is_shown = analysis.selection.has_steps(windows.number) | (windows.number == NULL)
        if not is_shown.all():  # an op that a chosen step launched brings no other step along
            launching = take(launching_steps(analysis), op_executions(analysis)[rows])
            is_astray = ~take(is_shown, window, True) & take(is_shown, launching, False)
            window[is_astray] = launching[is_astray]
        is_shown[window[window >= 0]] = True
        shown, step = where(is_shown), nowhere(len(is_shown))
        step[shown], first = intern_rows(windows.number[shown])
        numbers = windows.number[shown[first]].tolist()
        self.steps = ["step" if number == NULL else f"step{number}" for number in numbers]

        is_paired = analysis.reader.strings.test(ops.name, lambda n: n.lower().startswith(_PAIRED))
        part = take(step, window) * len(TYPES) + ~is_paired
        order = np.argsort(part, kind="stable")[np.count_nonzero(part < 0) :]
        super().__init__(analysis, rows[order])
        self.part, self.part_count = part[order], len(self.steps) * len(TYPES)

    def condensed(self) -> Condensed:
        """For each link its fastest, middle and three slowest ops, and the sum of all."""
        links, strings = self.links, self.strings
        kind = strings.labels(lambda code: _kind(strings.texts[code]), self.name)
        family = intern_rows(self.part, kind, self.group)[0][links.entry]
        link, first = intern_rows(family, links.source, links.target)
        speed = ratio(links.size, links.duration).view(np.int64)  # in the order of the floats
        order, _, offsets = sort_by(sortable(-speed), link, len(first))
        top, end = offsets[:-1], offsets[1:]
        places = np.array([top, (top + end) // 2, end - 1, top, end - 2, end - 3])
        pick, own = np.nonzero(places >= top)
        rows = order[places[pick, own]]
        by_entry = np.lexsort((pick, family[rows]))
        pick, own, rows = pick[by_entry], own[by_entry], rows[by_entry]

        op, is_total = links.entry[rows], pick == _PICKS.index("total")
        size, duration = (
            np.where(is_total, sums(link, column, len(first))[own], column[rows])
            for column in (links.size, links.duration)
        )
        return Condensed(
            entry=intern_rows(family[rows], pick)[0],
            source=links.source[rows],
            target=links.target[rows],
            transport=links.transport[rows],
            size=size,
            duration=duration,
            part=self.part[op],
            name=strings.labels(lambda k, p: f"{strings.texts[k]}-{_PICKS[p]}", kind[op], pick),
            group=self.group[op],
            op_name=np.where(is_total, np.int32(-1), self.name[op]),
        )


def _kind(name: str) -> str:
    found = _KIND.search(name.lower())
    return found[0] if found else name.partition("__")[0]
