"""The chips, one row each. No other module knows a chip by its number."""

from collections.abc import Mapping
from typing import NamedTuple

from mscodec.records._device.metrics import METRIC_SETS, Metric

#: The streams that hold the counters of tasks. A capture has the one of its chip's scheduler.
COUNTER_TAGS = ("ffts_profile", "aicore")


class Chip(NamedTuple):
    name: str | None = None
    #: Whether the formats of its device records are known.
    is_known: bool = True
    #: The usual frequency of the device's clock, in MHz. Real captures state it, or 0.001 less.
    tick_mhz: int | None = None
    #: Whether it has the wide layouts: task ids of 32 bits, and logs that name no stream.
    is_wide: bool = False
    #: Those of `COUNTER_TAGS` whose records are decoded.
    counter_tags: tuple[str, ...] = COUNTER_TAGS
    metrics: Mapping[str, list[Metric]] = METRIC_SETS
    #: Whether cube and vector cores are apart, each with counters of its own.
    has_two_sides: bool = False
    #: Whether the STARS scheduler runs its tasks, which has sub-tasks. Before it came HWTS.
    is_stars: bool = False
    #: Whether a recent driver records each wrap of task ids, on the host and on the device.
    counts_flips: bool = True
    #: Whether the scheduler's notes are the only times of AI CPU tasks.
    times_ai_cpu_by_notes: bool = False
    #: Whether the logs give the type of a task that has no host record.
    logs_task_types: bool = True


#: By the `platform_version` of info.json.
CHIPS: dict[int | None, Chip] = {
    0: Chip("310", is_known=False, counts_flips=False),
    1: Chip("910", times_ai_cpu_by_notes=True, logs_task_types=False),
    2: Chip(counts_flips=False),
    3: Chip(),
    4: Chip("310P"),
    5: Chip("910B", is_stars=True, tick_mhz=50, has_two_sides=True),
    7: Chip("310B", is_stars=True, tick_mhz=48),
    8: Chip(is_stars=True),
    11: Chip(is_stars=True, counts_flips=False),
    15: Chip("950", is_stars=True, is_wide=True, counter_tags=(), counts_flips=False),
    16: Chip(is_stars=True, is_wide=True, counter_tags=(), counts_flips=False),
}
WIDE_PLATFORMS = tuple(platform for platform, chip in CHIPS.items() if chip.is_wide)
#: The chip that the fake NPU imitates.
FAKE_PLATFORM = 5


def chip_of(platform: int | None) -> Chip:
    """An unknown chip is read by the names of its files."""
    return CHIPS.get(platform) or Chip(is_known=False)
