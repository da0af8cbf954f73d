"""The metadata files of a new capture."""

from __future__ import annotations

import json
import time
from collections.abc import Mapping
from dataclasses import dataclass, field
from numbers import Integral
from typing import Any

from mscodec.capture._metadata.files import number
from mscodec.errors import UsageError

_HOST_DEVICE_ID = 64
_LIMITS = {
    **dict.fromkeys(("start_ns", "duration_ns", "monotonic_ns"), 2**62),
    **dict.fromkeys(("host_tick", "device_tick"), 2**63),
    **dict.fromkeys(("cube_cores", "vector_cores", "platform"), 2**16),
    **dict.fromkeys(("driver_version", "pid", "rank"), 2**31),
    "level": 10,
}


@dataclass(frozen=True, kw_only=True)
class CaptureSettings:
    """What a new capture says of itself. The defaults describe a 910B at level 1.

    At the Unix time `start_ns`, the host's counter read `host_tick`, its monotonic clock
    `monotonic_ns`, and every device's counter `device_tick`. Frequencies are in MHz.
    """

    start_ns: int = 1_750_000_000_000_000_000
    duration_ns: int = 0
    monotonic_ns: int = 1_000_000_000_000
    host_tick: int = 100_000_000_000
    device_tick: int = 50_000_000_000
    host_frequency: str = "100.000000"
    device_frequency: str = "50"
    core_frequency: str = "1800"
    cube_cores: int = 24
    vector_cores: int = 48
    platform: int = 5
    driver_version: int = 0x072211
    level: int = 1
    pid: int = 1000
    rank: int | None = None
    #: Further keys for info.json and sample.json.
    info: Mapping[str, Any] = field(default_factory=dict)
    sample: Mapping[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        for name, limit in _LIMITS.items():
            value = getattr(self, name)
            if name == "rank" and value is None:
                continue
            if isinstance(value, bool) or not isinstance(value, Integral):
                raise UsageError(f"{name} must be an integer, not {type(value).__name__}")
            if not 0 <= int(value) < limit:
                raise UsageError(f"{name} must be from 0 to {limit - 1}")
            object.__setattr__(self, name, int(value))
        for name in ("info", "sample"):
            try:
                _one_line({**getattr(self, name)})
            except (TypeError, ValueError, RecursionError) as error:
                raise UsageError(f"{name} must be a mapping that JSON can hold: {error}") from None
        for name in ("host_frequency", "device_frequency", "core_frequency"):
            if (number(getattr(self, name)) or 0) <= 0:
                raise UsageError(f"{name} must be a decimal number of MHz above 0")
        if min(self.monotonic_ns, self.host_tick, self.device_tick) < 1000:
            raise UsageError("monotonic_ns, host_tick and device_tick must be 1000 or more")
        if self.start_ns < self.monotonic_ns:
            raise UsageError("start_ns must not precede monotonic_ns")
        if number(self.host_frequency) == 1000 and self.host_tick != self.monotonic_ns:
            raise UsageError(
                "at 1000 MHz readers take host ticks for monotonic_ns: make them equal"
            )


def metadata_files(settings: CaptureSettings, device: int | None) -> dict[str, bytes]:
    """The files of the host's folder or of a device's, by name."""
    suffix = "" if device is None else f".{device}"
    monotonic = f"clock_monotonic_raw: {settings.monotonic_ns}\n"
    section = "Host" if device is None else f"Device{device}"
    texts = {
        f"info.json{suffix}": _one_line(_info(settings, device)),
        "sample.json": _one_line(_sample(settings, device)),
        f"start_info{suffix}": _moment(settings, "Begin", settings.start_ns // 1000),
        f"end_info{suffix}": _moment(
            settings, "End", -(-(settings.start_ns + settings.duration_ns) // 1000)
        ),
        f"host_start.log{suffix}": (
            f"[{section}]\n{monotonic}cntvct: {settings.host_tick}\ncntvct_diff: 0\n"
        ),
    }
    if device is not None:
        texts[f"dev_start.log{suffix}"] = f"{monotonic}cntvct: {settings.device_tick}\n"
    return {name: text.encode() for name, text in texts.items()}


def _one_line(value: Mapping[str, Any]) -> str:
    return json.dumps(value, separators=(",", ":"), allow_nan=False)


def _info(settings: CaptureSettings, device: int | None) -> dict[str, Any]:
    chip = {
        "id": device,
        "env_type": 3,
        "ai_cpu_core_num": 6,
        "ai_core_num": settings.cube_cores,
        "aiv_num": settings.vector_cores,
        "hwts_frequency": str(settings.device_frequency),
        "aic_frequency": str(settings.core_frequency),
        "aiv_frequency": str(settings.core_frequency),
    }
    return {
        "version": "1.0",
        "platform_version": str(settings.platform),
        "drvVersion": settings.driver_version,
        "pid": str(settings.pid),
        "pid_name": "mscodec",
        "jobInfo": "NA",
        "hostname": "mscodec",
        "hostUid": "1",
        "hwtype": "aarch64",
        "rank_id": -1 if settings.rank is None else settings.rank,
        "cpuNums": 1,
        "sysClockFreq": 100,
        "memoryTotal": 1 << 30,
        "netCard": [],
        "CPU": [{"Id": 0, "Name": "mscodec", "Frequency": str(settings.host_frequency)}],
        "DeviceInfo": [] if device is None else [chip],
        "devices": "" if device is None else str(device),
        **settings.info,
    }


def _sample(settings: CaptureSettings, device: int | None) -> dict[str, Any]:
    sample: dict[str, Any] = {
        "devices": str(_HOST_DEVICE_ID if device is None else device),
        "profLevel": f"l{settings.level}",
        "prof_level": f"l{settings.level}",
        "llc_profiling": "",
        "acl": "on",
        "aicore_sampling_interval": 10,
        "aiv_sampling_interval": 10,
    }
    for core in ("ai_core", "aiv"):
        sample[f"{core}_profiling"] = "off"
        sample[f"{core}_profiling_mode"] = "task-based"
        sample[f"{core}_metrics"] = sample[f"{core}_profiling_events"] = ""
    return {**sample, **settings.sample}


def _moment(settings: CaptureSettings, edge: str, microseconds: int) -> str:
    seconds, fraction = divmod(microseconds, 10**6)
    date = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(seconds))
    monotonic = settings.monotonic_ns + microseconds * 1000 - settings.start_ns
    blank = {f"collection{what}{end}": "" for what in ("Date", "Time") for end in ("Begin", "End")}
    return _one_line(
        {
            **blank,
            f"collectionDate{edge}": f"{date}.{fraction:06d}",
            f"collectionTime{edge}": str(microseconds),
            "clockMonotonicRaw": str(monotonic),
        }
    )
