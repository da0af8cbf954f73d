"""The chips, one row each. All that differs between them is here."""

from __future__ import annotations

from collections.abc import Mapping
from typing import NamedTuple

from mscodec.records._device.metrics import METRIC_SETS, Metric
from mscodec.records._device.scheduler import WideStepMark
from mscodec.records._device.tasks import AiCoreProfile, FftsProfile, WideStarsLog
from mscodec.records._machinery.record import Record


class Chip(NamedTuple):
    #: The `platform_version` of info.json.
    platform: int | None
    name: str | None = None
    #: Whether the formats of its device records are known.
    is_known: bool = True
    #: The usual frequency of the device's clock, in MHz. Real captures state it, or 0.001 less.
    tick_mhz: int | None = None
    #: The record classes that it has in the place of the usual ones of their streams.
    layouts: tuple[type[Record], ...] = ()
    #: The classes that may hold a task's counters. With none, those are not decoded.
    counter_records: tuple[type[Record], ...] = (FftsProfile,)
    metrics: Mapping[str, list[Metric]] = METRIC_SETS
    #: Whether the STARS scheduler runs its tasks, which has sub-tasks. Before it came HWTS.
    is_stars: bool = True
    #: Whether cube and vector cores are apart, each with counters of its own.
    has_two_sides: bool = False
    #: Whether task ids have 32 bits, and are unique on the device. Logs then name no stream.
    has_wide_ids: bool = False
    #: Whether a recent driver records each wrap of task ids, on the host and on the device.
    counts_flips: bool = True
    #: Whether the scheduler's notes are the only times of AI CPU tasks.
    times_ai_cpu_by_notes: bool = False
    #: Whether the logs give the type of a task that has no host record.
    logs_task_types: bool = True


_STARS = Chip(None)
_HWTS = Chip(None, counter_records=(AiCoreProfile,), is_stars=False)
_WIDE = Chip(
    None,
    layouts=(WideStarsLog, WideStepMark),
    counter_records=(),
    has_wide_ids=True,
    counts_flips=False,
)
_UNKNOWN = Chip(None, is_known=False, counter_records=(FftsProfile, AiCoreProfile), is_stars=False)

CHIPS = {
    chip.platform: chip
    for chip in (
        _UNKNOWN._replace(platform=0, name="310", counts_flips=False),
        _HWTS._replace(platform=1, name="910", times_ai_cpu_by_notes=True, logs_task_types=False),
        _HWTS._replace(platform=2, counts_flips=False),
        _HWTS._replace(platform=3),
        _HWTS._replace(platform=4, name="310P"),
        _STARS._replace(platform=5, name="910B", tick_mhz=50, has_two_sides=True),
        _STARS._replace(platform=7, name="310B", tick_mhz=48),
        _STARS._replace(platform=8),
        _STARS._replace(platform=11, counts_flips=False),
        _WIDE._replace(platform=15, name="950"),
        _WIDE._replace(platform=16),
    )
}


def chip_of(platform: int | None) -> Chip:
    """An unknown chip is read by the names of its files."""
    return CHIPS.get(platform) or _UNKNOWN._replace(platform=platform)
