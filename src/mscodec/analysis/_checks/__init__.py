"""What is damaged or missing in captures, and which mistakes their writers made."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import asdict
from typing import Any, get_args

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks import calls, files, infos, names, shapes, tasks, unread
from mscodec.analysis._checks.findings import Finding
from mscodec.analysis._host.profile import host_data
from mscodec.analysis._ranks import Ranks
from mscodec.analysis._selection import Selection
from mscodec.analysis._tables.problems import all_problems
from mscodec.capture._internal import Severity


def check(ranks: Ranks) -> dict[str, Any]:
    """The plain values that `mscodec check --json` prints."""
    reports = dict(ranks.each("checking", _check_capture))
    for place, (name, problems) in enumerate(ranks.problems().items()):
        if place not in reports:
            failures = (Finding(**asdict(problem)) for problem in problems)
            reports[place] = _report(name, ranks.parts[place].peek("rank"), 0, failures)
    captures = [reports[place] for place in sorted(reports)]
    return {"ok": all(capture["ok"] for capture in captures), "captures": captures}


def _check_capture(analysis: Analysis) -> dict[str, Any]:
    if analysis.selection:  # at the edges of a selection, sound records would look like mistakes
        analysis = Analysis(analysis.capture, analysis.name, Selection())
    records = files.read_everything(analysis.capture)
    records += sum(map(len, host_data(analysis).profile.rows.values()))
    all_problems(analysis)
    topics = names, calls, infos, tasks, shapes, unread
    mistakes = [found for topic in topics for found in topic.check(analysis)]
    # Where both know of a thing, the finding has an example that the problem lacks.
    told = {mistake.kind for mistake in mistakes if mistake.severity == "error"}
    losses = [loss for loss in files.check(analysis) if loss.kind not in told]
    return _report(analysis.name, analysis.capture.rank, records, [*losses, *mistakes])


def _report(name: str, rank: int | None, records: int, found: Iterable[Finding]) -> dict[str, Any]:
    findings = sorted(found, key=lambda finding: get_args(Severity).index(finding.severity))
    return {
        "capture": name,
        "rank": rank,
        "ok": all(finding.severity != "error" for finding in findings),
        "records": records,
        "findings": [asdict(finding) for finding in findings],
    }
