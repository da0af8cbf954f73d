"""A finding: a problem, a writer's mistake, or something that only looks like one."""

from __future__ import annotations

from dataclasses import asdict, dataclass
from typing import Literal

from mscodec.capture import Problem
from mscodec.capture._internal import check_kind

Severity = Literal["error", "warning", "note"]


@dataclass(frozen=True, kw_only=True)
class Finding(Problem):
    """`file`, `offset` and `example` are of the first of the `count` cases."""

    severity: Severity = "error"
    example: str | None = None

    def __post_init__(self) -> None:
        check_kind(self.kind)
        if self.severity == "note":  # there is nothing to mend
            object.__setattr__(self, "remedy", "")
        else:
            super().__post_init__()

    @classmethod
    def of(cls, problem: Problem, severity: Severity) -> Finding:
        return cls(**asdict(problem), severity=severity)
