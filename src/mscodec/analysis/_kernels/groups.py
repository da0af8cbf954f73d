"""The kernels of one capture in groups, in a form that can be pickled and pooled with others."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase
from typing import Literal, NamedTuple

import numpy as np

from mscodec import _arguments
from mscodec._columns import Array, Lists, Strings, intern_rows, rank_in_group, take, where
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._kernels.pipes import Pipes
from mscodec.analysis._kernels.samples import Samples
from mscodec.analysis._kernels.shapes import dims_of, input_shapes, shape_codes
from mscodec.analysis._tasks import (
    executions_of,
    kinds_of,
    operator_kinds,
    pipe_counters,
    selected_executions,
    selected_tasks,
    tensor_sets_of,
)

#: For names and operator types, as `matcher` reads them. None keeps all.
Patterns = Sequence[str] | None
#: Task types: as the host describes it, and at level 0.
ON_AI_CPU = ("AI_CPU", "KERNEL_AICPU")


class Grouping(NamedTuple):
    """Which runs count, and what tells their groups apart besides the task type."""

    #: "shapes" is by name and input shapes. With "type", a kernel that has none goes by its name.
    by: Literal["shapes", "name", "type"] = "shapes"
    #: So many first runs of each name and shapes, on each device, are left out.
    warmup: int = 0
    names: Patterns = None
    exclude: Sequence[str] = ()

    @classmethod
    def of(
        cls,
        name: str | Iterable[str] | None,
        exclude: str | Iterable[str] | None,
        warmup: int,
        by_type: bool,
    ) -> Grouping:
        """From a user's arguments."""
        return cls(
            "type" if _arguments.flag("by_type", by_type) else "shapes",
            _arguments.integer("warmup", warmup),
            None if name is None else patterns_of("name", name),
            () if exclude is None else patterns_of("exclude", exclude),
        )


def patterns_of(argument: str, value: str | Iterable[str]) -> list[str]:
    given = [value] if isinstance(value, str) else _arguments.several(argument, value, "a text")
    return [_arguments.instance(argument, pattern, str) for pattern in given]


@dataclass
class Kernels:
    """A row for each group. None is empty."""

    #: The next three columns are places in this list, or -1.
    texts: list[str]
    name: Array
    op_type: Array
    task_type: Array
    has_shapes: Array
    shapes: Lists
    durations: Samples
    pipes: Pipes

    def __len__(self) -> int:
        return len(self.name)

    def take(self, rows: Array) -> Kernels:
        columns = self.name[rows], self.op_type[rows], self.task_type[rows], self.has_shapes[rows]
        rest = self.shapes.take(rows), self.durations.take(rows), self.pipes.take(rows)
        return Kernels(self.texts, *columns, *rest)

    def longest_first(self) -> Array:
        return np.argsort(-self.durations.total, kind="stable").astype(np.int32)

    def texts_of(self, codes: Array) -> list[str | None]:
        return [self.texts[code] if code >= 0 else None for code in codes.tolist()]

    def shape_lists(self) -> list[list[list[int]] | None]:
        """As plain values, so take the few rows that are wanted first."""
        dims = dims_of(self.shapes)
        values, inner, outer = (
            a.tolist() for a in (dims.values, dims.offsets, self.shapes.offsets)
        )
        return [
            [values[inner[i] : inner[i + 1]] for i in range(*outer[row : row + 2])] if has else None
            for row, has in enumerate(self.has_shapes.tolist())
        ]

    def limiting_pipes(self) -> list[tuple[str, float] | None]:
        """For each group, that pipe's name and ratio."""
        names, (places, ratios) = self.pipes.names, self.pipes.limiting()
        pairs = zip(places.tolist(), ratios.tolist(), strict=True)
        return [(names[place], ratio) if place >= 0 else None for place, ratio in pairs]


def kernel_kinds(analysis: Analysis) -> Array:
    """Operators, and what ran on a core but has lost its description."""
    kinds = kinds_of(analysis)
    unnamed = kinds.is_kernel & ~kinds.is_described & ~kinds.is_outer & ~kinds.is_transfer
    return np.asarray((operator_kinds(analysis) | unnamed) & analysis.reader.is_timed(kinds.device))


def matcher(patterns: Patterns) -> Callable[[str], bool]:
    """Tells whether a name holds one of these texts, in any case. They may have wildcards."""
    texts = [""] if patterns is None else [pattern.casefold() for pattern in patterns]

    def matches(name: str) -> bool:
        name = name.casefold()
        return any(text in name or fnmatchcase(name, f"*{text}*") for text in texts)

    return matches


def kernels_of(analysis: Analysis, grouping: Grouping, *, with_pipes: bool = True) -> Kernels:
    """The selected kernels, in no particular order."""
    return _grouped(analysis, grouping, with_pipes, is_fine=False).kernels


class KernelRuns(NamedTuple):
    kernels: Kernels
    #: Of each group's first run.
    device: Array
    #: For each run, in the order of its device.
    group: Array
    ns: Array


def kernel_runs(analysis: Analysis, grouping: Grouping) -> KernelRuns:
    """The selected kernels, with devices and shapes apart whatever the grouping."""
    return _grouped(analysis, grouping, with_pipes=False, is_fine=True)


def _grouped(analysis: Analysis, grouping: Grouping, with_pipes: bool, is_fine: bool) -> KernelRuns:
    kinds, tasks, strings = kinds_of(analysis), selected_tasks(analysis), analysis.reader.strings
    name = np.where(kinds.op_name >= 0, kinds.op_name, kinds.name)
    shapes = input_shapes(executions_of(analysis).tensor_sets.raw())
    counted = kernel_kinds(analysis) & is_wanted(strings, grouping, name, kinds.op_type)

    rows = where(take(counted, tasks.kind, False))
    kind, executions = take(tasks.kind, rows), take(selected_executions(analysis), rows)
    sets = tensor_sets_of(analysis, executions)
    shape = take(shape_codes(shapes), sets, -2)
    if grouping.warmup:
        series = intern_rows(
            take(intern_rows(name, kinds.display_type, kinds.device)[0], kind), shape
        )
        is_warm = rank_in_group(series[0]) >= min(grouping.warmup, len(rows))
        rows, kind, executions, sets, shape = (
            c[is_warm] for c in (rows, kind, executions, sets, shape)
        )
    if grouping.by == "type":
        name = np.where(kinds.op_type >= 0, kinds.op_type, name)
    if grouping.by != "shapes" and not is_fine:
        sets[:] = shape[:] = -1

    keys = name, kinds.op_type, kinds.display_type
    group, first = intern_rows(take(intern_rows(*keys, kinds.device * is_fine)[0], kind), shape)
    ns = take(tasks.end - tasks.start, rows)
    pipes = Pipes.none(len(first))
    if with_pipes:
        pipes = Pipes.count(pipe_counters(analysis), executions, group, ns, len(first))
    texts, (name, op_type, task_type) = own_texts(
        strings, np.array([key[kind[first]] for key in keys])
    )
    sets, durations = sets[first], Samples.grouped(group, ns, len(first))
    found = Kernels(texts, name, op_type, task_type, sets >= 0, shapes.take(sets), durations, pipes)
    return KernelRuns(found, kinds.device[kind[first]], group, ns)


def is_wanted(strings: Strings, grouping: Grouping, *columns: Array) -> Array:
    """Which rows the patterns keep, by their texts in any of these columns."""
    wanted = np.full(len(columns[0]), grouping.names is None)
    for patterns, keeps in ((grouping.names, True), (grouping.exclude, False)):
        for codes in columns if patterns else ():
            wanted[strings.test(codes, matcher(patterns or ()))] = keeps
    return wanted


def own_texts(strings: Strings, codes: Array) -> tuple[list[str], Array]:
    """Only the texts that these codes stand for, and the codes as places among them."""
    is_known = codes >= 0
    known = codes[is_known]
    codes[is_known], first = intern_rows(known)
    return list(map(strings.texts.__getitem__, known[first].tolist())), codes


def side_by_side(parts: Sequence[Kernels]) -> Kernels:
    """The rows of all, one part after the other, with one list of texts."""
    if len(parts) == 1:
        return parts[0]
    strings = Strings()
    codes = [strings.codes(part.texts) for part in parts]
    name, op_type, task_type = (
        np.concatenate([take(own, getattr(p, column)) for own, p in zip(codes, parts, strict=True)])
        for column in ("name", "op_type", "task_type")
    )
    has_shapes = np.concatenate([part.has_shapes for part in parts])
    shapes = Lists.concat([part.shapes for part in parts])
    durations = Lists.concat([part.durations for part in parts])
    pipes = Pipes.concat([part.pipes for part in parts])
    samples = Samples(durations.offsets, durations.values)
    return Kernels(
        list(strings.texts), name, op_type, task_type, has_shapes, shapes, samples, pipes
    )


def pooled(parts: Sequence[Kernels]) -> Kernels:
    """The kernels of several captures, such as the ranks of one run, as those of one."""
    if len(parts) == 1:
        return parts[0]
    every = side_by_side(parts)
    keys = every.name, every.op_type, every.task_type, every.has_shapes
    group, first = intern_rows(*keys, shape_codes(every.shapes))
    runs = every.durations
    durations = Samples.grouped(np.repeat(group, runs.lengths), runs.values, len(first))
    pipes = every.pipes.pooled(group, len(first))
    name, op_type, task_type, has_shapes = (key[first] for key in keys)
    shapes = every.shapes.take(first)
    return Kernels(every.texts, name, op_type, task_type, has_shapes, shapes, durations, pipes)
