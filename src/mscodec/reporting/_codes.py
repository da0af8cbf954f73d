"""From a runtime's result code to an error."""

from __future__ import annotations

from mscodec._arguments import U32_MAX, in_range
from mscodec.errors import ReportError
from mscodec.runtime import ResultCode


def failure(code: int, what: str) -> ReportError:
    known = ResultCode._value2member_map_.get(code)
    meaning = f" ({known.name})" if known is not None else ""
    return ReportError(f"the runtime refused {what} with code {code}{meaning}", code)


def require(code: int, what: str, *, may_be_stopped: bool = False) -> None:
    code = in_range(f"the runtime's result for {what}", code, -(2**31), U32_MAX)
    if code and not (may_be_stopped and code == ResultCode.UNINITIALIZED):
        raise failure(code, what)
