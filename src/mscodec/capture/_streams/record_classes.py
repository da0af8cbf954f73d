"""Which streams of a capture hold other records than their names say, or none that are known."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence

from mscodec._codec import Schema
from mscodec.capture._problems import Problem
from mscodec.capture._streams.stream import Stream
from mscodec.records import CoreSample, HcclOpInfo, HcclOpInfoLegacy, WideCoreSample, WideStarsLog
from mscodec.records._internal import WIDE_PLATFORMS, chip_of

_OLD_STREAM = re.compile(r"(Framework|AclModule)\.")
_COUNTER_TAGS = ("ffts_profile", "aicore", "aiVectorCore")
_SAMPLED_BYTES = 16 * HcclOpInfo.record_size


def guess_platform(streams: Sequence[Stream], is_lone: bool = False) -> int | None:
    """Wide chips have short logs: a second magic number shows that, or a lone slice's size."""
    if not (stream := next((s for s in streams if s.tag == WideStarsLog.record_tag), None)):
        return None
    size, magic = WideStarsLog.record_size, WideStarsLog().pack()[2:4]
    is_wide = stream._reader.read(size + 2, 2) == magic or (is_lone and stream.size == size)
    return WIDE_PLATFORMS[0] if is_wide else None


def sampled_schema(tag: str, platform: int | None, sample: Mapping[str, object]) -> Schema | None:
    """The schema of a stream that holds samples of the cores, going by `sample` of sample.json."""
    if tag not in _COUNTER_TAGS or sample.get("ai_core_profiling_mode") != "sample-based":
        return None
    return (WideCoreSample if chip_of(platform).is_wide else CoreSample)._schema


def settle_ops(stream: Stream, names: Mapping[int, str]) -> None:
    """Give a stream of `HcclOpInfo` the legacy layout, if that fits better.

    In the right layout the group's hash has a name; and no part of a hash is in the count.
    """
    if stream._schema is not HcclOpInfo._schema:
        return
    head, size = stream._reader.read(0, _SAMPLED_BYTES), HcclOpInfo.record_size
    magic = HcclOpInfo().pack()[:2]
    starts = [m.start() for m in re.finditer(magic, head) if m.start() + size <= len(head)]
    records = b"".join(head[at : at + size] for at in starts)
    current, legacy = (
        (sum(key in names for key in view["group_name"].tolist()), sum(view["count"] < 2**48))
        for view in (HcclOpInfo.view(records), HcclOpInfoLegacy.view(records))
    )
    if legacy > current:
        stream._schema = HcclOpInfoLegacy._schema


def format_problems(streams: Sequence[Stream], platform: int | None) -> Iterator[Problem]:
    if old := [stream for stream in streams if _OLD_STREAM.match(stream.name)]:
        yield Problem(
            kind="old_format",
            message="the capture is older than the format that mscodec reads",
            effect="streams such as this one are not decoded",
            file=old[0]._log.relative(old[0].paths[0]),
            count=len(old),
        )
    if platform is not None and not chip_of(platform).is_known:
        yield Problem(
            kind="unknown_chip",
            message=f"the device formats of platform_version {platform} are not known",
            effect="its streams are read as those of other chips, which may be wrong",
        )
    if platform is None and any(stream.device is not None for stream in streams):
        yield Problem(
            kind="missing_metadata",
            message="no info.json gives the platform_version",
            effect="the size of the device's logs is taken from their magic numbers",
        )
