from typing import Literal

from typing_extensions import Buffer

from mscodec.runtime._protocols import ReportFamily

FAMILIES: tuple[str, ...]

class NativeRuntime:
    def now(self) -> int: ...
    def thread_id(self) -> int: ...
    def hash_name(self, name: str | bytes) -> int: ...
    def report(
        self, family: ReportFamily | Literal["api_event", "variable"], aging: bool, data: Buffer
    ) -> int: ...

def as_native(runtime: object) -> NativeRuntime: ...
