"""From one journal to one capture."""

from __future__ import annotations

import os
import struct
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Final

from mscodec._arguments import U32_MAX
from mscodec.capture import CaptureSettings
from mscodec.capture._internal import decode_name, encode_name
from mscodec.errors import FieldError
from mscodec.runner._journal import KEY, START, TASK, Kind, entries, overwritten
from mscodec.runtime import Switch
from mscodec.runtime._internal import ReplayedRuntime, device_facts

_FAMILIES: Final = ("api", "compact", "additional")
_SHORTENED_NAME = 1000


@dataclass
class Replay:
    """Replays the journals of one run. `settings` are of the moment at which the run began."""

    settings: CaptureSettings
    devices: list[int]
    output: Path
    spool_dir: Path
    #: The names of the kernels that were launched, and the names that a dictionary cannot hold.
    launched: set[bytes] = field(default_factory=set)
    odd_names: list[str] = field(default_factory=list)

    def save(self, journal: Path) -> Path | None:
        """None if profiling never started for this journal."""
        starts = ((tick, body) for kind, _, tick, body in entries(journal) if kind == Kind.START)
        if (start := next(starts, None)) is None:
            return None
        tick, body = start
        try:
            switch_word, _, process_id = START.unpack_from(body)
            settings = self._settings_at(tick, switch_word, process_id)
            npu = ReplayedRuntime(self.devices, settings, self.spool_dir)
            profiled = self._replay(journal, npu)
        except (struct.error, LookupError):
            raise overwritten() from None
        devices = [device for device in self.devices if profiled >> device & 1]
        return npu.save_as(self.output / os.fsdecode(body[START.size :]), devices)

    def _settings_at(self, tick: int, switch_word: int, process_id: int) -> CaptureSettings:
        first, facts = self.settings, device_facts(self.settings)
        elapsed_ns = (tick - first.host_tick) * facts.host_tick_ns
        return replace(
            first,
            start_ns=first.start_ns + elapsed_ns,
            monotonic_ns=first.monotonic_ns + elapsed_ns,
            host_tick=tick,
            device_tick=first.device_tick + elapsed_ns // facts.device_tick_ns,
            level=1 if switch_word & Switch.TASK_TIME_L1 else 0,
            pid=process_id,
        )

    def _replay(self, journal: Path, npu: ReplayedRuntime) -> int:
        """Returns a bit for each device that was profiled."""
        devices = last_tick = 0
        names: dict[int, bytes] = {}
        kernels: set[int] = set()
        report, task_kind = npu.report, int(Kind.TASK)
        for kind, aging, tick, body in entries(journal):
            last_tick = max(last_tick, tick)
            if kind < task_kind:
                report(_FAMILIES[kind], aging == 1, body)
            elif kind == task_kind:
                task = TASK.unpack_from(body)
                npu.add_task(tick, body[TASK.size :], *task)
                kernels.add(task[1])
            elif kind == Kind.NAME:
                (key,), name = KEY.unpack_from(body), body[KEY.size :]
                npu.add_name(key, self._as_a_line(name))
                names[key] = name
            elif kind == Kind.TYPE_NAME:
                (key,), name = KEY.unpack_from(body), body[KEY.size :]
                npu.register_type(key >> 32, key & U32_MAX, self._as_a_line(name))
            elif kind == Kind.START:
                devices |= START.unpack_from(body)[1]
        npu.move_clock_to(last_tick)
        self.launched.update(names[key] for key in kernels & names.keys())
        return devices

    def _as_a_line(self, name: bytes) -> bytes:
        try:
            return encode_name(name)
        except FieldError:
            self.odd_names.append(decode_name(name[:60]))
            return b" ".join(name[:_SHORTENED_NAME].splitlines())
