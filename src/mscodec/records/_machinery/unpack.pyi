from typing import Any

from mscodec._codec import _Bytes

def unpack(
    data: _Bytes, tag: str | None = None, *, family: str | None = None, platform: int | None = None
) -> Any: ...
