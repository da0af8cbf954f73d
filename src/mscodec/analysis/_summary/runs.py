"""Which captures are the ranks of one run. Figures of different runs are never added up."""

from __future__ import annotations

import posixpath
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import accumulate, count
from typing import NamedTuple

from mscodec.analysis._ranks import Part
from mscodec.capture import Capture
from mscodec.records import HcclInfo

_USUAL_LENGTH_NS = 60 * 10**9  # of a capture that does not say when it ended
_HOST_KEYS = ("hostname", "hostUid")


class _Member(NamedTuple):
    place: int
    start_ns: int
    end_ns: int
    chip: str | None
    #: No run has two captures with the same.
    identity: Hashable
    folders: tuple[str, ...]


def find_runs(parts: Sequence[Part]) -> list[list[int]]:
    """The places of each run's captures, in the order of those.

    The ranks of a run overlap in time, have one chip, and are different ranks.
    """
    if len(parts) == 1:
        return [[0]]
    members = [_member(place, part) for place, part in enumerate(parts)]
    return sorted(
        sorted(member.place for member in run)
        for overlapping in _by_time(members)
        for alike in _by_chip(sorted(overlapping))
        for run in _without_repeats(alike)
    )


def run_names(runs: Sequence[Sequence[str]]) -> list[str]:
    """From the captures of each run: the highest folder of its first that holds no other run."""
    if len(runs) == 1:
        return [posixpath.commonpath(runs[0]) or "."]
    users = Counter(path for run in runs for path in {p for name in run for p in _paths(name)})
    return [next((p for p in _paths(run[0]) if users[p] == 1), run[0]) for run in runs]


def _paths(name: str) -> list[str]:
    return list(accumulate(name.split("/"), posixpath.join))


def _member(place: int, part: Part) -> _Member:
    start, end, chip, identity = None, None, None, None
    try:
        if not part.is_lost:
            capture = replace(part, strict=False).open().capture
            start, end, chip = capture.start_ns, capture.end_ns, capture.chip
            identity = _where(capture) if capture.rank is None else capture.rank
    except Exception as error:  # the analysis will report it
        part.fault(error)
    start = start or 0
    end = start + _USUAL_LENGTH_NS if end is None else end
    identity = part.name if identity is None else identity
    return _Member(place, start, end, chip, identity, tuple(part.name.split("/")))


def _where(capture: Capture) -> Hashable:
    """Of a capture with no rank: its host, its devices, and its place in its first collective."""
    hosts = [str(folder.info.get(key)) for folder in capture.folders[:1] for key in _HOST_KEYS]
    info = next(capture.records(HcclInfo), None)
    if info is not None and not info.rank_size:
        return None
    return *hosts, *capture.devices, None if info is None else info.local_rank


def _by_time(members: list[_Member]) -> list[list[_Member]]:
    groups: list[list[_Member]] = []
    latest_end = 0
    for member in sorted(members, key=lambda member: member.start_ns):
        if not groups or member.start_ns > latest_end:
            groups.append([])
        groups[-1].append(member)
        latest_end = max(latest_end, member.end_ns)
    return groups


def _by_chip(members: list[_Member]) -> list[list[_Member]]:
    usual = next((member.chip for member in members if member.chip), None)
    return _split(members, (member.chip or usual for member in members))


def _without_repeats(members: list[_Member]) -> list[list[_Member]]:
    """Split by the level of folders that makes the fewest runs, such as before/ and after/."""
    depths = range(max(len(member.folders) for member in members))
    ways = [_split(members, (m.folders[depth : depth + 1] for m in members)) for depth in depths]
    ways = [[members], *ways]
    valid = [way for way in ways if all(len({m.identity for m in r}) == len(r) for r in way)]
    if len(best := min(valid, key=len, default=[])) in range(1, len(members)):
        return best
    # The names say nothing: the first capture of each rank is of one run, and so on.
    turns: defaultdict[Hashable, Iterator[int]] = defaultdict(count)
    return _split(members, (next(turns[member.identity]) for member in members))


def _split(members: list[_Member], keys: Iterable[Hashable]) -> list[list[_Member]]:
    groups = defaultdict(list)
    for member, key in zip(members, keys, strict=True):
        groups[key].append(member)
    return list(groups.values())
