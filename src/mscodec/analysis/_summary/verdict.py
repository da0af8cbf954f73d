"""The verdict on a run: a few sentences, each of which states a figure of the summary."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from mscodec._text import printable
from mscodec.analysis._kernels.groups import ON_AI_CPU, Kernels
from mscodec.analysis._summary.devices import HostWork
from mscodec.analysis._summary.kernels import longest_type
from mscodec.analysis._summary.late import Finding, Member
from mscodec.analysis._summary.types import CaptureSummary, HostCall, HostOp, KernelByShapes, Run
from mscodec.capture._internal import counted

MOST_LINES = 3
#: A smaller share of the time is not worth a line.
_NOTABLE = 0.1
#: A device that loses this share to one cause is not called bound by its kernels alone.
_GRAVE = 0.25
#: From this share of the time lost to the host, a call is worth naming.
_NAMED = 0.15
_LONGEST_NAME = 40


class _Part(NamedTuple):
    ns: int
    #: What is said to bind a device on which it takes most of the time.
    name: str
    #: With a place for its share.
    sentence: str
    detail: str = ""


def verdict(
    captures: Sequence[CaptureSummary],
    members: Sequence[Member],
    findings: Sequence[Finding],
    kernels: Kernels,
    longest: Sequence[KernelByShapes],
    calls: Sequence[HostCall | HostOp],
) -> list[str]:
    """`members` are the devices that worked; `findings` what sets some apart, the gravest first.

    `longest` are the first rows of all `kernels`.
    """
    if not members:
        return [_no_work(captures), *map(_longest_call, calls[:1])]
    lines = [_finding(findings, members)] if findings else []
    runs = kernels.durations.values
    if len(runs) == 1 and sum(member.row["judged_ns"] or 0 for member in members) == runs[0]:
        only = f"Only one kernel ran, for {_time(int(runs[0]))}: there is no gap to explain."
        return [only, _longest_kernel(captures, members, kernels, longest)]
    # The others wait for a late one, so its own time shows what binds the run.
    if findings and findings[0].is_late:
        lines += _bound([findings[0].member], "It is bound", "It has no single bound")
    else:
        lines += _bound(members, "Bound", "No single bound")
    last = (
        _longest_kernel(captures, members, kernels, longest) if len(kernels) else _no_work(captures)
    )
    return [*lines, last][:MOST_LINES]


def of_several(runs: Sequence[Run], captures: Sequence[CaptureSummary]) -> list[str]:
    chips = sorted({capture["chip"] for capture in captures if capture["chip"]})
    heading = f"{len(runs)} separate runs"
    heading += f" on different chips ({', '.join(chips)})" * (len(chips) > 1)
    heading += ", whose figures are kept apart."
    heading += " The first two:" * (len(runs) >= MOST_LINES)
    return [heading, *(f"{_name(r['name'])}: {r['verdict'][0]}" for r in runs[: MOST_LINES - 1])]


def _no_work(captures: Sequence[CaptureSummary]) -> str:
    tasks = sum(capture["tasks"] for capture in captures)
    if any(d["tasks"] and not d["has_clock"] for c in captures for d in c["devices"]):
        return f"The device's clock is unknown, so its {counted(tasks, 'task')} cannot be timed."
    if any(capture["kernels"] for capture in captures):
        return f"No kernel took any time, among {counted(tasks, 'task')}."
    return f"No kernel ran from start to end, among {counted(tasks, 'task')}."


def _longest_call(call: HostCall | HostOp) -> str:
    figures = f"{_time(call['total_ns'])} in {counted(call['count'], 'call')}"
    return f"The host spent longest in {_name(call['name'])}: {figures}."


def _bound(members: Sequence[Member], bound: str, unbound: str) -> list[str]:
    def total(key: str) -> int:
        return sum(member.parts[key] for member in members)

    span = sum(member.row["judged_ns"] or 0 for member in members)
    computing, exposed = total("computing") + total("overlapped"), total("exposed")
    device = "the device" if len(members) == 1 else "the devices"
    no_launches = all(member.row["idle_host_ns"] is None for member in members)
    why = "no launch can be timed" if no_launches else "no late launch or wait explains it"
    kernels = _Part(computing, "kernels", f"{device} computed {{}} of the time")
    others = [
        _Part(
            total("host"),
            "the host",
            f"{device} waited for launches {{}} of the time",
            _during(members),
        ),
        _Part(
            exposed,
            "communication",
            "exposed communication took {} of the time",
            _waiting(members),
        ),
        _Part(
            total("other"),
            "copies",
            "copies with no kernel beside them took {} of the time",
        ),
        _Part(
            total("wait"),
            "waits",
            f"{device} waited for another stream or device {{}} of the time",
        ),
        _Part(
            total("pause"),
            "short tasks",
            "the pauses between tasks took {} of the time",
        ),
        _Part(total("unknown"), "", f"{device} stood idle {{}} of the time", f", and {why}"),
    ]
    first, *rest = parts = sorted([kernels, *others], key=lambda part: -part.ns)

    def said(part: _Part) -> str:
        return f"{part.sentence.format(_percent(part.ns / span))}{part.detail}."

    if 2 * first.ns <= span:
        large = [part for part in parts[:3] if part.ns >= _NOTABLE * span]
        shares = [f"{part.name or 'unexplained'} {_percent(part.ns / span)}" for part in large]
        line, rest = f"{unbound}: {', '.join(shares)} of the time.", [p for p in parts if p.detail]
    elif first is kernels and rest[0].ns >= _GRAVE * span:
        line = f"{bound} by kernels and {rest[0].name or 'idle time'}: {said(first)}"
    else:
        line = f"{bound} by {first.name}: {said(first)}" if first.name else _capital(said(first))
    notable = [part for part in rest if part is not kernels and part.ns >= _NOTABLE * span]
    return [line, *(_capital(said(part)) for part in notable[:1])]


def _during(members: Sequence[Member]) -> str:
    """What the host did meanwhile. "Mostly" is said only of more than half."""
    waited = sum(member.row["idle_host_ns"] or 0 for member in members)
    ran: Counter[HostWork] = sum((member.host_gaps.ran for member in members), Counter())
    named: Counter[HostWork] = sum((member.host_gaps.named for member in members), Counter())
    longest = max(member.host_gaps.longest_ns for member in members)
    once = " in one gap" * (waited < 2 * longest)
    # Only what the table of gaps names, so that the reader finds it there.
    if most := [work for work in named if 2 * ran[work] > waited]:
        work = min(most, key=lambda work: (work.is_call, work.rank, -named[work], work.name))
        return f", mostly{once} during {_name(work.name)}"
    if once:
        return f", mostly{once} of {_time(longest)}"
    largest = max(ran.values(), default=0)
    if 0 < largest < _NAMED * waited:
        return f", and no call took over {-(-100 * largest // waited)}% of that"
    if not (some := [work for work in named if 2 * ran[work] >= largest]):
        return ""
    work = min(some, key=lambda work: (work.rank, -ran[work], work))
    return f", {_percent(ran[work] / waited)} of that during {_name(work.name)}"


def _waiting(members: Sequence[Member]) -> str:
    share = sum(m.waiting_ns for m in members) / max(sum(m.ops_ns for m in members), 1)
    return f"; its ops spent {_percent(share)} of their time waiting" * (share >= _NOTABLE)


def _finding(findings: Sequence[Finding], members: Sequence[Member]) -> str:
    finding = findings[0]
    member, excess = finding.member, _time(finding.excess_ns)
    label, count = _name(member.label), sum(other.is_late for other in findings)
    late = f"The late one is {label}" if count < 2 else f"The latest is {label}"
    if finding.reason == "kernels":
        more = f"{excess} ({_percent(finding.excess_ns / max(finding.usual_ns, 1))})"
        if finding.counts:
            counts = "{:,} against {:,}".format(*finding.counts)
            return f"{late}, with other kernels: {counts}, which took {more} longer."
        return f"{late}, with slower kernels: they took {more} longer than the others'."
    if finding.reason == "host":
        return f"{late}, by its host: it waited {excess} longer for launches{_during([member])}."
    if link := finding.link:
        place = link.group, link.remote_rank
        peers = [other.label for other in members if other.links and place in other.links.places]
        peer = _name(peers[0]) if len(peers) == 1 else f"member {link.remote_rank}"
        peer += f" in {_name(link.group)}" if link.group else ""
        who = f"{late}, by a slow link: it" if finding.is_late else f"A slow link: {label}"
        rates = f"{link.bandwidth:,.2f} GB/s, against {link.usual_bandwidth:,.2f} on other links"
        return f"{who} sent to {peer} at {rates}, and took {excess} longer."
    if finding.reason == "start":
        return f"{late}: it began its work {excess} after the others."
    return f"{late}: the others waited {excess} longer in collectives, for no reason seen here."


def _longest_kernel(
    captures: Sequence[CaptureSummary],
    members: Sequence[Member],
    kernels: Kernels,
    longest: Sequence[KernelByShapes],
) -> str:
    kernel, *rest = longest
    twins = [
        k for k in rest if k["name"] == kernel["name"] and k["task_type"] != kernel["task_type"]
    ]
    # The AI CPU may run beside a kernel on the cores, under its name, only to schedule it.
    at_once = int(kernels.durations.total.sum()) - sum(m.row["computing_ns"] or 0 for m in members)
    if twins and kernel["task_type"] in ON_AI_CPU and 2 * at_once > kernel["total_ns"]:
        kernel = twins[0]
    if kernel["share"] < _NOTABLE and (kind := longest_type(kernels)):
        figures = f"{_percent(kind.share)} of kernel time in {counted(kind.runs, 'run')}"
        return f"Top operator type: {_name(kind.name)}, {figures}."
    name = _name(kernel["name"] or f"an unnamed {kernel['task_type']}")
    name += f" ({kernel['task_type']})" * bool(twins and kernel["name"])
    name += f" at {kernel['shape_count'] or 1:,} of its shapes" * kernel["is_split"]
    line = f"Top kernel: {name}, {_percent(kernel['share'])} of kernel time"
    if kernel["limiting_pipe"]:
        ratio = _percent(kernel["limiting_ratio"] or 0)
        return f"{line}; {kernel['limiting_pipe']} is {ratio} busy."
    if all(capture["level"] == 0 for capture in captures):
        return f"{line}; level 0 has no kernel shapes."
    return f"{line} in {counted(kernel['count'], 'run')}."


def _name(name: str) -> str:
    half = (_LONGEST_NAME - 3) // 2
    return printable(name if len(name) <= _LONGEST_NAME else f"{name[:half]}...{name[-half:]}")


def _capital(text: str) -> str:
    return text[0].upper() + text[1:]


def _percent(share: float) -> str:
    """Nearly all is not rounded to all, nor nearly none to none."""
    if 0.995 <= share < 1:
        return f"{int(share * 1000) / 10}%"
    return f"{share:.1%}" if 0 < share < 0.01 else f"{share:.0%}"


def _time(ns: int) -> str:
    for unit, size in (("s", 1e9), ("ms", 1e6), ("us", 1e3)):
        if ns >= size:
            return f"{ns / size:,.1f} {unit}"
    return f"{ns} ns"
