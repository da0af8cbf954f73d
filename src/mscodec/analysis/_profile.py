"""`load`, and the Profile that it gives."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import Executor
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING, Any

from mscodec import _arguments
from mscodec._lazy import cached_property, finish_imports
from mscodec._locks import register_at_fork
from mscodec._warning import warn
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._ranks import Part, Ranks
from mscodec.analysis._selection import Contents, Integers, Moment, Selection, listed, numbers
from mscodec.analysis._tables.problems import all_problems, problem_table
from mscodec.analysis._tables.table import TABLES, contents_of
from mscodec.capture import Capture
from mscodec.capture._internal import Recorder, locate, ranks_of
from mscodec.errors import CaptureWarning, UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from mscodec.analysis._summary.types import Summary

# Once more, so that it runs before the hook of logging: an import may need that lock.
register_at_fork(before=finish_imports)


def load(
    path: str | os.PathLike[str] | Recorder,
    *,
    step: Integers | None = None,
    range: str | Iterable[str] | None = None,
    start: Moment | None = None,
    end: Moment | None = None,
    device: Integers | None = None,
    rank: Integers | None = None,
    strict: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
) -> Profile:
    """Analyse the captures at or below `path`. Each table is made when it is first asked for.

    In place of a path, a `FakeRuntime` gives what it holds now.

    `step`, `device` and `rank` keep the rows of one or several. `start` and `end` keep those that
    overlap an interval of time: each is a Unix time in ns, or counts from the start of collection
    as a timedelta or a text such as "1.5s". `range` keeps the time of the marked ranges with that
    name, in which * stands for any text. With `strict`, any loss raises `DamageError`.

    Work runs on `jobs` threads; or a capture at a time on `executor`, whose workers must see the
    same paths.
    """
    strict = _arguments.flag("strict", strict)
    jobs = None if jobs is None else _arguments.integer("jobs", jobs, least=1)
    if executor is not None and (isinstance(executor, type) or not hasattr(executor, "submit")):
        raise _arguments.wrong_type("executor", "a concurrent.futures.Executor", executor)
    places = locate(path)
    parts = [
        Part(name, folder.absolute(), strict, Selection(), bool(fault), filed, places.unpacked)
        for (name, folder, fault), filed in zip(places, ranks_of(places), strict=True)
    ]
    # An empty folder beside a lone capture must not move that one's files.
    is_tree = sum(place.fault != "emptied" for place in places) > 1
    by_clock = start is not None or end is not None
    # The origin is that of all ranks, so a time means the same whichever are chosen.
    starts = [part.peek("start_ns") for part in parts] if by_clock else []
    origin = min((ns for ns in starts if ns is not None), default=None)
    selection = Selection.of(step, start, end, device, origin, range)
    if (ranks := numbers(rank, "rank")) is not None:
        parts = _of_ranks(parts, ranks)
    parts = [replace(part, selection=selection) for part in parts]
    return Profile(Ranks(parts, executor, jobs), is_tree)


def _of_ranks(parts: list[Part], ranks: Sequence[int]) -> list[Part]:
    found = [part.peek("rank") for part in parts]
    known = {rank for rank in found if rank is not None}
    wanted = {rank for rank in known if rank in ranks}
    # A rank that is asked for and not found may be a lost capture, which must then be named.
    is_short = any(rank not in known for rank in ranks)
    if chosen := [
        part
        for part, rank in zip(parts, found, strict=True)
        if rank in wanted or (is_short and part.is_lost and rank is None)
    ]:
        return chosen
    reason = f"the ranks are {listed(known)}" if known else "no capture states its rank"
    raise UsageError(f"the selection is empty: it holds no such rank; {reason}")


def _table_of(analysis: Analysis, name: str) -> tuple[Any, Contents]:
    return TABLES[name].to_arrow(analysis), contents_of(analysis)


def _find_problems(analysis: Analysis) -> int | None:
    """Returns the capture's rank. `Ranks` collects the problems that were found."""
    all_problems(analysis)
    return analysis.capture.rank


def _typed(name: str) -> cached_property[pa.Table]:
    def get(profile: Profile) -> pa.Table:
        return profile._table(name)

    get.__doc__ = TABLES[name].meaning
    return cached_property(get)


class Profile:
    """The tables of one or several captures, as `pyarrow.Table`. Get one from `load`."""

    def __init__(self, ranks: Ranks, is_tree: bool) -> None:
        if not isinstance(ranks, Ranks):
            raise UsageError("a Profile comes from mscodec.load(path)")
        self._ranks = ranks
        #: Whether several captures were found, even if only one was chosen.
        self._is_tree = is_tree

    @cached_property
    def captures(self) -> dict[str, Capture]:
        """The raw captures, by the name that they have in the tables."""
        return self._ranks.captures()

    tasks = _typed("tasks")
    operators = _typed("operators")
    apis = _typed("apis")
    communication_ops = _typed("communication_ops")
    communication_tasks = _typed("communication_tasks")
    communication_links = _typed("communication_links")
    steps = _typed("steps")
    step_times = _typed("step_times")
    gaps = _typed("gaps")
    fusions = _typed("fusions")
    blocks = _typed("blocks")
    fused_parts = _typed("fused_parts")
    l2_cache = _typed("l2_cache")
    core_samples = _typed("core_samples")
    host_ops = _typed("host_ops")
    host_steps = _typed("host_steps")
    host_events = _typed("host_events")
    memory_samples = _typed("memory_samples")
    markers = _typed("markers")
    memory_records = _typed("memory_records")
    operator_memory = _typed("operator_memory")
    static_memory = _typed("static_memory")
    ai_cpu_times = _typed("ai_cpu_times")
    device_memory = _typed("device_memory")
    module_memory = _typed("module_memory")
    hbm = _typed("hbm")
    ddr = _typed("ddr")
    llc = _typed("llc")
    hccs = _typed("hccs")
    pcie = _typed("pcie")
    nic = _typed("nic")
    roce = _typed("roce")
    accelerator_levels = _typed("accelerator_levels")
    on_chip_levels = _typed("on_chip_levels")
    qos = _typed("qos")
    core_frequency = _typed("core_frequency")
    torch_ops = _typed("torch_ops")
    python_calls = _typed("python_calls")
    gc_pauses = _typed("gc_pauses")
    torch_memory = _typed("torch_memory")
    torch_allocations = _typed("torch_allocations")

    if not TYPE_CHECKING:  # type checkers must go on refusing unknown names

        def __getattr__(self, name):
            """A table works as soon as it is declared. Its line above is for type checkers."""
            if name not in TABLES:
                raise AttributeError(f"'Profile' object has no attribute {name!r}")
            return vars(self).setdefault(name, self._table(name))

    @cached_property
    def problems(self) -> pa.Table:
        """What is lost or uncertain, and what that means for the other tables."""
        import pyarrow as pa

        ranks, tables = dict(self._ranks.each("checking", _find_problems)), []
        for place, (name, found) in enumerate(self._ranks.problems().items()):
            rank = ranks[place] if place in ranks else self._ranks.parts[place].peek("rank")
            tables.append(problem_table(name, rank, found))
        return pa.concat_tables(tables).unify_dictionaries()

    def summary(
        self, top: int = 10, name: str | Iterable[str] | None = None, *, by_type: bool = False
    ) -> Summary:
        """Where the time went, as the plain values that `mscodec summary --json` prints.

        `name` keeps the kernels and calls whose name holds such a text; `*` is a wildcard.
        With `by_type`, the kernels of one operator type count as one.
        """
        from mscodec.analysis._kernels.groups import patterns_of
        from mscodec.analysis._summary.ranks import compare

        top = _arguments.integer("top", top, least=1)
        names = None if name is None else patterns_of("name", name)
        return compare(self._ranks, top, names, _arguments.flag("by_type", by_type))

    def kernel_stats(
        self,
        name: str | Iterable[str] | None = None,
        *,
        exclude: str | Iterable[str] | None = None,
        warmup: int = 0,
        by_type: bool = False,
        percentiles: Iterable[float] = (25, 75, 90, 99),
    ) -> pa.Table:
        """The durations and pipes of each capture's kernels, by name and input shapes.

        `name` keeps, and `exclude` drops, those whose name or type holds that text; `*` is a
        wildcard. `warmup` skips so many runs of each name and shapes, on each device.
        With `by_type`, the kernels of one operator type count as one.
        """
        from mscodec.analysis._kernels.groups import Grouping
        from mscodec.analysis._kernels.table import kernel_stats

        return kernel_stats(self._ranks, Grouping.of(name, exclude, warmup, by_type), percentiles)

    def check(self) -> dict[str, Any]:
        """What is damaged, missing or wrongly written, as `mscodec check --json` prints it."""
        from mscodec.analysis._checks import check

        return check(self._ranks)

    def __repr__(self) -> str:
        first, *others = self._ranks.parts
        return f"<Profile of {first.name!r}{f' and {len(others)} more' if others else ''}>"

    @property
    def _analyses(self) -> Iterator[Analysis]:
        return self._ranks.in_turn()

    def _table(self, name: str) -> Any:
        import pyarrow as pa

        results = dict(self._ranks.each(name, partial(_table_of, name=name)))
        tables, contents = zip(*(results[place] for place in sorted(results)), strict=True)
        if reason := self._ranks.parts[0].selection.why_empty(contents):
            warn(reason, CaptureWarning)
        if len(tables) == 1:
            return tables[0]
        # Grouping and joining need one dictionary for each column.
        return pa.concat_tables(tables, promote_options="default").unify_dictionaries()
