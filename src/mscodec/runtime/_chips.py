"""The chips that the fake NPU can be."""

from __future__ import annotations

from dataclasses import replace
from typing import Any, Literal

from mscodec.capture import CaptureSettings
from mscodec.errors import UsageError
from mscodec.records import RuntimeTaskType, WideEntryType
from mscodec.records._internal import chip_of

ChipName = Literal["910B", "950"]

#: Where each differs from the defaults of `CaptureSettings`.
_SETTINGS: dict[str, dict[str, Any]] = {
    "910B": {"platform": 5},
    "950": {
        "platform": 15,
        "device_frequency": "1000",
        "core_frequency": "1650",
        "cube_cores": 32,
        "vector_cores": 64,
    },
}
#: By the type of a task's track, where a 950 logs another entry type than a 910B.
WIDE_ENTRY_TYPES: dict[int, int] = {
    RuntimeTaskType.KERNEL_AIVEC: WideEntryType.AIV_SQE,
    RuntimeTaskType.KERNEL_MIX_AIV: WideEntryType.AIV_SQE,
    RuntimeTaskType.KERNEL_AICPU: WideEntryType.AICPU_D,
    RuntimeTaskType.EVENT_WAIT: WideEntryType.NOTIFY_WAIT_SQE,
}


def chip_settings(chip: ChipName | None, settings: CaptureSettings | None) -> CaptureSettings:
    """`settings`, with the chip's own clocks and cores in place of those that were left alone."""
    usual = CaptureSettings()
    settings = usual if settings is None else settings
    if not isinstance(settings, CaptureSettings) or not _name_of(settings):
        raise UsageError("settings must be the CaptureSettings of platform 5, 15 or 16")
    name = _name_of(settings) if chip is None else isinstance(chip, str) and chip.upper()
    if not name or name not in _SETTINGS:
        raise UsageError(f"chip is {' or '.join(map(repr, _SETTINGS))}; not {chip!r}")
    if name != _name_of(settings) and settings.platform != usual.platform:
        raise UsageError(f"the chip {name} is not that of platform {settings.platform}")
    own = _SETTINGS[name]
    return replace(
        settings, **{n: v for n, v in own.items() if getattr(settings, n) == getattr(usual, n)}
    )


def _name_of(settings: CaptureSettings) -> str:
    name = "950" if chip_of(settings.platform).is_wide else chip_of(settings.platform).name
    return name if name in _SETTINGS else ""
