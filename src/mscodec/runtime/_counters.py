"""A kernel's hardware counters, as the records of an ffts_profile stream."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from numbers import Real
from typing import Any, Literal, Protocol

from mscodec._arguments import in_range, wrong_type
from mscodec.capture import CaptureSettings
from mscodec.capture._internal import number
from mscodec.errors import FieldError, UsageError
from mscodec.records import FftsProfile, StarsFunction, SubTaskType, TaskType, WideFftsProfile
from mscodec.records._internal import chip_of

Pipe = Literal["mac", "vec", "scalar", "mte1", "mte2", "mte3", "fixpipe"]


class _HasOnlyCounters(Protocol):
    """A `dict[int, int]` is no `Mapping[Pipe | int, float]`: the keys' types must be equal."""

    def items(self) -> Iterable[tuple[Pipe | int, float]]: ...


#: The busy share of pipes, or counts by event id.
Counters = Mapping[Pipe | int, float] | _HasOnlyCounters

_CUBE, _VECTOR = 0, 1
_EVENT_KEYS = ("ai_core_profiling_events", "aiv_profiling_events")
#: What a 910B counts by default.
_SAMPLE = {
    "ai_core_profiling": "on",
    "ai_core_metrics": "PipeUtilizationExct",
    "ai_core_profiling_events": "0x416,0x417,0x9,0x302,0xc,0x303,0x54,0x55",
    "aiv_profiling": "on",
    "aiv_metrics": "PipeUtilization",
    "aiv_profiling_events": "0x8,0xa,0x9,0xb,0xc,0xd,0x54,0x55",
}
_WIDE_SAMPLE = {
    **_SAMPLE,
    "ai_core_metrics": "PipeUtilization",
    **dict.fromkeys(_EVENT_KEYS, "0x501,0x301,0x1,0x701,0x202,0x203,0x34,0x35,0x714"),
}
#: The events of each pipe on a 910B.
_PIPES: dict[str, tuple[int, ...]] = {
    "mac": (0x416, 0xA),
    "vec": (0x8,),
    "scalar": (0x9,),
    "mte1": (0x302, 0xB),
    "mte2": (0xC,),
    "mte3": (0xD,),
    "fixpipe": (0x303,),
}
#: The same on a 950, by side. Both sides list all events, also those of pipes that they lack.
_SHARED_PIPES = {"scalar": (0x1,), "mte2": (0x202,), "mte3": (0x203,)}
_WIDE_PIPES: tuple[dict[str, tuple[int, ...]], ...] = (
    {**_SHARED_PIPES, "mac": (0x301,), "mte1": (0x701,), "fixpipe": (0x714,)},
    {**_SHARED_PIPES, "vec": (0x501,)},
)
_WIDE_TASK_COUNTERS = 42
#: By task type: the main side, the FFTS type and the sub-task type.
_KINDS = {
    TaskType.AI_CORE: (_CUBE, 0, SubTaskType.AIC),
    TaskType.AI_VECTOR_CORE: (_VECTOR, 1, SubTaskType.AIC),
    TaskType.MIX_AIC: (_CUBE, 4, SubTaskType.MIX_AIC),
    TaskType.MIX_AIV: (_VECTOR, 4, SubTaskType.MIX_AIV),
}


def usual_sample(settings: CaptureSettings) -> dict[str, Any]:
    """What sample.json says of counters, unless the settings say otherwise."""
    return dict(_WIDE_SAMPLE if chip_of(settings.platform).is_wide else _SAMPLE)


def counter_records(
    settings: CaptureSettings, kind: TaskType, duration_ns: int, block_dim: int, counters: Counters
) -> bytes:
    """The records of a kernel that keeps its cores busy throughout, without ids and times."""
    if not isinstance(counters, Mapping):
        raise wrong_type("counters", 'a mapping, such as {"mac": 0.8, "mte2": 0.3}', counters)
    if kind not in _KINDS:
        raise UsageError(f"a task of type {kind} has no counters")
    main, ffts_type, sub_task_type = _KINDS[kind]
    blocks = block_dim & 0xFFFF
    mix_blocks = blocks * (block_dim >> 16) if ffts_type == 4 else 0
    sides = [_Side(settings, side, counters) for side in (main, 1 - main)[: 1 + bool(mix_blocks)]]
    for key, value in counters.items():
        if not isinstance(key, str):
            in_range("the event id of a counter", key)
        elif not isinstance(value, Real):
            raise wrong_type(f"the share of {key}", "a number from 0 to 1", value)
        if not any(side.position(key) is not None for side in sides):
            shown = hex(key) if isinstance(key, int) else repr(key)
            raise FieldError(
                f"a task of type {kind} has no counter {shown}: a key is an event id from "
                f"sample.json, or one of the pipes that its cores have among {', '.join(_PIPES)}"
            )
    if chip_of(settings.platform).is_wide:
        return b"".join(
            WideFftsProfile(
                function=_WIDE_TASK_COUNTERS,
                is_main=side is sides[0],
                is_mix=bool(mix_blocks),
                core_kind=side.kind,
                **side.counts(duration_ns, count, count),
            ).pack()
            for side, count in zip(sides, (blocks, mix_blocks), strict=False)
        )
    common: dict[str, Any] = {"ffts_type": ffts_type, "sub_task_type": sub_task_type}
    records = [
        FftsProfile(
            function=StarsFunction.BLOCK_COUNTERS,
            core_kind=1 - main,
            core_id=block % sides[1].cores % 128,
            block_id=block % 0x10000,
            **sides[1].counts(duration_ns, mix_blocks, 1),
            **common,
        )
        for block in range(mix_blocks)
    ]
    counts = sides[0].counts(duration_ns, blocks, blocks)
    records.append(FftsProfile(function=StarsFunction.TASK_COUNTERS, **counts, **common))
    return b"".join(record.pack() for record in records)


class _Side:
    """The cube cores or the vector cores."""

    def __init__(self, settings: CaptureSettings, side: int, counters: Mapping[Any, Any]) -> None:
        is_wide = chip_of(settings.platform).is_wide
        self.kind, self.pipes = side, _WIDE_PIPES[side] if is_wide else _PIPES
        self.slots = 10 if is_wide else 8
        text = str({**usual_sample(settings), **settings.sample}[_EVENT_KEYS[side]])
        try:
            self.events = [int(event, 16) for event in text.split(",") if event][: self.slots]
        except ValueError:
            raise UsageError(f"{_EVENT_KEYS[side]} must be like 0x8,0xa; not {text!r}") from None
        self.cores = max(1, (settings.cube_cores, settings.vector_cores)[side])
        self.megahertz = number(settings.core_frequency) or 0
        self.counters = counters

    def position(self, key: Any) -> int | None:
        events = self.pipes.get(key, ()) if isinstance(key, str) else (key,)
        return next((self.events.index(event) for event in events if event in self.events), None)

    def counts(self, duration_ns: int, blocks: int, share: int) -> dict[str, Any]:
        """The cycles and counts of `share` of the blocks, which take the cores in waves."""
        waves = max(1, -(-blocks // self.cores))
        cycles = int(duration_ns * self.megahertz * share / (1000 * waves))
        counts = [0] * self.slots
        for key, value in self.counters.items():
            if (position := self.position(key)) is None:
                continue
            if not isinstance(key, str):
                counts[position] = in_range(f"counter {key:#x}", value)
            elif 0 <= value <= 1:
                counts[position] = round(cycles * float(value))
            else:
                raise FieldError(f"the share of {key} must be from 0 to 1, not {value!r}")
        return {"total_cycles": cycles, "counters": counts}
