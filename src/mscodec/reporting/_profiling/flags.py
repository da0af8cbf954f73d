"""The flags that a profiler keeps for its framework."""

from __future__ import annotations

from dataclasses import dataclass

from mscodec._arguments import flag
from mscodec.errors import UsageError

_ONLY_ON = ("op_time", "profile_memory")


@dataclass(slots=True)
class Flags:
    """Flags that a framework reads before it does costly work. The profiler only stores them."""

    op_time: bool = False
    profile_memory: bool = False
    data_process: bool = False
    host_stack: bool = False
    parallel_strategy: bool = False
    sync: bool = True

    def __setattr__(self, name: str, value: bool) -> None:
        if name not in self.__dataclass_fields__:
            raise UsageError(f"the flags are {', '.join(self.__dataclass_fields__)}; not {name}")
        value = flag(name, value, takes_none=False)
        if name in _ONLY_ON and not value and getattr(self, name, False):
            raise UsageError(f"{name} can only be switched on")
        object.__setattr__(self, name, value)
