"""Which rank keeps the others waiting, and why.

Ranks are compared by durations, which do not depend on how well their hosts' clocks agree.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import count
from statistics import median_low
from typing import NamedTuple

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.selected import communication_ops
from mscodec.analysis._communication.transfers import traffic_of
from mscodec.analysis._summary.devices import HostGaps, host_gaps, span_of
from mscodec.analysis._summary.links import Links, SlowLink, links_of, slowest_links
from mscodec.analysis._summary.pace import Pace, from_one_point, noise_ns, pace_of
from mscodec.analysis._summary.types import Device

#: A difference between ranks counts from this share of their time,
_OF_THE_SPAN = 0.01
#: and if it is also this share of the others' own figure. Equal devices differ by a little.
_OF_THE_USUAL = 0.03
#: With no reason to confirm it, a rank is called late only from this share of the time.
_UNEXPLAINED = 0.05
#: A host that stalled only once makes its rank late from this share of the time.
_ONE_STALL = 0.1
_PACE = ("kernel_ns", "kernels", "host_ns", "steady_host_ns", "begun_ns")


class Member(NamedTuple):
    """What the comparison and the verdict need of a device that worked."""

    label: str
    row: Device
    #: The `Parts` of its judged time.
    parts: dict[str, int]
    host_gaps: HostGaps
    #: The time of its communication ops, and how much of that they waited for peers.
    ops_ns: int
    waiting_ns: int
    links: Links | None
    #: None if it took part in no collective.
    pace: Pace | None


class Finding(NamedTuple):
    member: Member
    #: `kernels`, `host`, `link`, `start`, or None.
    reason: str | None
    #: How much more time the reason took than the others' `usual_ns`.
    excess_ns: int
    usual_ns: int = 0
    #: With `kernels`: its count of them and the others', if those differ.
    counts: tuple[int, int] | None = None
    link: SlowLink | None = None
    #: A slow link may hold up all ranks alike.
    is_late: bool = True


def member_of(
    analysis: Analysis, row: Device, parts: dict[str, int], is_compared: bool
) -> Member | None:
    """Its label is for the caller to give."""
    if row["span_ns"] is None or (span := span_of(analysis, device := row["device"])) is None:
        return None
    ops = communication_ops(analysis)
    is_own = ops.device == device
    # Alone, and with little time lost to communication or to the host, it is not worth the work.
    is_exposed = parts["exposed"] >= _UNEXPLAINED * (row["judged_ns"] or 0)
    looks_closer = is_own.any() and (is_compared or is_exposed)
    asks_host = is_compared or parts["host"] >= _UNEXPLAINED * (row["judged_ns"] or 0)
    return Member(
        "",
        row,
        parts,
        host_gaps(analysis, device) if asks_host else HostGaps(Counter(), Counter(), 0),
        int((ops.end - ops.start)[is_own].sum()),
        int(traffic_of(analysis).times.wait[is_own].sum()) if looks_closer else 0,
        links_of(analysis, device) if looks_closer else None,
        pace_of(analysis, device, span) if is_compared else None,
    )


def findings(members: Sequence[Member]) -> list[Finding]:
    """At most one for each member, the gravest first."""
    found = []
    figures, places = _Figures([member for member in members if member.pace]), count()
    for member, link in zip(members, slowest_links([m.links for m in members]), strict=True):
        is_costly = link and link.excess_ns >= _OF_THE_SPAN * (member.row["judged_ns"] or 0)
        finding = None
        if link and is_costly:
            finding = Finding(member, "link", link.excess_ns, link=link, is_late=False)
        if member.pace and len(figures.peers) > 1:
            finding = _against_peers(figures, next(places), finding)
        found += [finding] if finding else []
    # Beside a slow link or rank, the others' times shift too.
    explained = [finding for finding in found if finding.reason]
    return sorted(explained or found, key=lambda finding: -finding.excess_ns)


class _Figures:
    """Each figure of each peer, against the median of the others."""

    def __init__(self, peers: Sequence[Member]) -> None:
        self.peers = peers
        self.span_ns = median_low([member.row["judged_ns"] or 0 for member in peers] or [0])
        paces = from_one_point([member.pace for member in peers if member.pace])
        self.noise_ns = noise_ns(paces)
        self._values = [
            {
                **{name: getattr(pace, name) for name in _PACE},
                "ops_ns": member.ops_ns,
                "waiting_ns": member.waiting_ns,
                "exposed_ns": member.parts["exposed"],
            }
            for member, pace in zip(peers, paces, strict=True)
        ]
        self._sorted = {
            name: sorted(own[name] for own in self._values if own[name] is not None)
            for name in (self._values[0] if peers else ())
        }

    def own(self, place: int, name: str) -> int:
        return int(self._values[place][name])

    def excess(self, place: int, name: str) -> tuple[int, int]:
        """How much more than the others, and what they have. The lower median counts."""
        own, every = self._values[place][name], self._sorted[name]
        if own is None or len(every) < 2:
            return 0, 0
        middle = (len(every) - 2) // 2
        usual = every[middle + (own <= every[middle])]
        return own - usual, usual

    def shortfall(self, place: int, name: str) -> int:
        """How much less than the others. The upper median counts, as half of them may be late."""
        own, every = self._values[place][name], self._sorted[name]
        middle = (len(every) - 1) // 2
        return int(every[middle + (own <= every[middle])] - own)


def _against_peers(figures: _Figures, place: int, link: Finding | None) -> Finding | None:
    member, least = figures.peers[place], _OF_THE_SPAN * figures.span_ns
    # Whoever arrives last spends least time in a collective.
    waited = max(figures.shortfall(place, name) for name in ("ops_ns", "waiting_ns"))
    is_late = max(waited, member.row["kept_waiting_ns"]) >= least
    cost = figures.shortfall(place, "exposed_ns")
    # A reason must explain a third of the cost, in the part of the time that is compared.
    enough = cost / 3 * min(figures.own(place, "kernel_ns") / (member.row["computing_ns"] or 1), 1)
    reasons = [
        reason
        for reason in _own_reasons(figures, place)
        if is_late and reason.excess_ns >= max(least, enough, _OF_THE_USUAL * reason.usual_ns)
    ]
    if link:
        reasons.append(link._replace(is_late=waited >= least))
    if reasons:
        return max(reasons, key=lambda reason: reason.excess_ns)
    if min(waited, cost) < max(_UNEXPLAINED * figures.span_ns, figures.noise_ns):
        return None
    if (later := figures.excess(place, "begun_ns")[0]) >= cost / 2:
        return Finding(member, "start", later)
    return Finding(member, None, cost)


def _own_reasons(figures: _Figures, place: int) -> Iterator[Finding]:
    member, (more, usual) = figures.peers[place], figures.excess(place, "kernels")
    counts = (usual + more, usual) if abs(more) > _OF_THE_USUAL * usual else None
    kernels = Finding(member, "kernels", *figures.excess(place, "kernel_ns"), counts)
    if kernels.excess_ns > figures.noise_ns:
        yield kernels
    host = Finding(member, "host", *figures.excess(place, "host_ns"))
    is_steady = figures.excess(place, "steady_host_ns")[0] >= host.excess_ns / 3
    if is_steady or host.excess_ns >= _ONE_STALL * figures.span_ns:
        yield host
