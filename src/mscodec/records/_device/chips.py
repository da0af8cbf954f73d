"""The chips, one row each. No other module knows a chip by its number."""

from collections.abc import Mapping
from typing import NamedTuple

from mscodec.records._device import metrics as m


class Chip(NamedTuple):
    name: str | None = None
    #: Whether the formats of its device records are known.
    is_known: bool = True
    #: The usual frequency of the device's clock, in MHz. Real captures state it, or 0.001 less.
    tick_mhz: int | None = None
    #: Whether it has the wide layouts: task ids of 32 bits, and logs that name no stream.
    is_wide: bool = False
    metrics: Mapping[str, list[m.Metric]] = m.METRIC_SETS
    #: Those that differ when the cores are sampled.
    sampled_metrics: Mapping[str, list[m.Metric]] = {}
    #: Other ids under which sample.json may list the events of `metrics`.
    event_aliases: Mapping[int, int] = {}
    cache_events: m.CacheEvents = m.STARS_CACHE
    #: In samples, the cores with a higher id are vector cores.
    last_cube_core: int = 255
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


_WIDE = Chip(
    is_stars=True,
    is_wide=True,
    tick_mhz=1000,
    counts_flips=False,
    has_two_sides=True,
    metrics=m.WIDE_METRIC_SETS,
    sampled_metrics=m.WIDE_SAMPLED_SETS,
    event_aliases=m.WIDE_EVENT_ALIASES,
    cache_events=m.WIDE_CACHE,
    last_cube_core=35,
)
#: By the `platform_version` of info.json.
CHIPS: dict[int | None, Chip] = {
    0: Chip("310", is_known=False, counts_flips=False),
    1: Chip("910", times_ai_cpu_by_notes=True, logs_task_types=False, cache_events=m.CACHE_OF_910),
    2: Chip(counts_flips=False, cache_events=m.HWTS_CACHE),
    3: Chip(cache_events=m.HWTS_CACHE),
    4: Chip("310P", cache_events=m.HWTS_CACHE),
    5: Chip(
        "910B",
        is_stars=True,
        tick_mhz=50,
        has_two_sides=True,
        sampled_metrics=m.SAMPLED_SETS_OF_910B,
        last_cube_core=24,
    ),
    7: Chip("310B", is_stars=True, tick_mhz=48, last_cube_core=0),
    8: Chip(is_stars=True, last_cube_core=0),
    11: Chip(is_stars=True, counts_flips=False, last_cube_core=0),
    15: _WIDE._replace(name="950"),
    16: _WIDE,
}
WIDE_PLATFORMS = tuple(platform for platform, chip in CHIPS.items() if chip.is_wide)


def chip_of(platform: int | None) -> Chip:
    """An unknown chip is read by the names of its files."""
    return CHIPS.get(platform) or Chip(is_known=False)
