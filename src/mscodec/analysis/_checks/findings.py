"""A finding: a problem, a writer's mistake, or something that only looks like one."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

from mscodec.capture import Problem
from mscodec.capture._internal import Severity, counted, declared_kind


@dataclass(frozen=True, kw_only=True)
class Finding(Problem):
    """`file`, `offset` and `example` are of the first of the `count` cases."""

    #: Unless given, it is the usual one for the kind.
    severity: Severity | None = None
    example: str | None = None

    def __post_init__(self) -> None:
        usual = declared_kind(self.kind).severity
        object.__setattr__(self, "severity", self.severity or usual)
        if self.severity == "note":  # there is nothing to mend
            object.__setattr__(self, "remedy", "")
        else:
            super().__post_init__()


def finding(kind: str, count: int, noun: str, fault: str, effect: str = "", **more: Any) -> Finding:
    """A finding whose message counts the cases, as in "3 calls" and then the `fault`."""
    message = f"{counted(count, noun)} {fault}"
    return Finding(kind=kind, message=message, effect=effect, count=count, **more)
