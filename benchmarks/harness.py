"""Timing, and the table of ratios."""

from __future__ import annotations

import os
import platform
import timeit
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np


def machine() -> str:
    cpuinfo = Path("/proc/cpuinfo")
    lines = cpuinfo.read_text().splitlines() if cpuinfo.exists() else []
    models = (line.partition(": ")[2] for line in lines if line.startswith("model name"))
    return (
        f"{next(models, platform.machine())}, {os.cpu_count()} cores; "
        f"Python {platform.python_version()}, numpy {np.__version__}"
    )


def best_times(
    statements: Mapping[str, str], names: dict[str, Any], calls: int = 1, rounds: int = 7
) -> dict[str, float]:
    """The least seconds a call of each statement. They take turns, so noise hits all alike.

    The collector of cycles stays on, as it is in a user's program.
    """
    timers = {
        label: timeit.Timer(statement, "import gc; gc.enable()", globals=names)
        for label, statement in statements.items()
    }
    best = dict.fromkeys(timers, float("inf"))
    for _ in range(rounds):
        for label, timer in timers.items():
            best[label] = min(best[label], timer.timeit(calls) / calls)
    return best


def seconds(value: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("us", 1e-6)):
        if value >= 0.9995 * size:
            return f"{value / size:.3g} {unit}"
    return f"{value * 1e9:.3g} ns"


class Report:
    def __init__(self, judge: bool) -> None:
        self.judge = judge
        self.targets = 0
        self.missed: list[str] = []
        self.skipped: list[str] = []
        self._heading = ""

    def skip(self, what: str) -> None:
        self.skipped.append(what)
        print(f"\nSkipped: {what}", flush=True)

    def heading(self, text: str) -> None:
        self._heading = text
        print(f"\n{text}", flush=True)

    def ratio(
        self,
        label: str,
        value: float,
        detail: str = "",
        *,
        at_least: float | None = None,
        at_most: float | None = None,
    ) -> None:
        target = ""
        if at_least is not None or at_most is not None:
            met = value >= at_least if at_least is not None else value <= at_most
            target = f"target >= {at_least}" if at_least is not None else f"target <= {at_most}"
            if self.judge:
                self.targets += 1
                self.missed += [] if met else [f"{self._heading}: {label}"]
                target += ": met" if met else ": MISSED"
        print(f"  {label:<44}{value:>9.2f}x  {detail:<25} {target}".rstrip(), flush=True)

    def speedups(self, times: Mapping[str, float], ours: str, **at_least: float) -> None:
        """How many times as fast `ours` is as each of the others."""
        for label, time in times.items():
            if label != ours:
                detail = f"{seconds(times[ours])} : {seconds(time)}"
                self.ratio(
                    f"as fast as {label}", time / times[ours], detail, at_least=at_least.get(label)
                )

    def verdict(self) -> str:
        lines = [f"{self.targets - len(self.missed)} of {self.targets} targets met."]
        if not self.judge:
            lines = ["A quick pass: the sizes are too small to judge the targets."]
        lines += [f"  missed: {label}" for label in self.missed]
        return "\n".join(lines + [f"  skipped: {what}" for what in self.skipped])
