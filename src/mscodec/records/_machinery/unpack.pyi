from mscodec._codec import _Bytes
from mscodec.records._machinery.family import FamilyName
from mscodec.records._machinery.record import Record

def unpack(
    data: _Bytes,
    tag: str | None = None,
    *,
    family: FamilyName | None = None,
    platform: int | None = None,
) -> Record: ...
