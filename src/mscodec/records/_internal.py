"""What the other packages of mscodec may use of this one, besides its public names."""

from mscodec.records._device.metrics import LACKS, Metric, Unit, metrics_for
from mscodec.records._device.scheduler import TsTrack
from mscodec.records._device.tasks import (
    DEVICE_MAGIC,
    AiCoreProfile,
    FftsProfile,
    HwtsLog,
    PowerHistory,
    StarsLog,
    WideStarsLog,
)
from mscodec.records._host import step_tags, type_names
from mscodec.records._host.families import EVENT_FLAG, MAGIC, NONE
from mscodec.records._machinery.anatomy import bit_span
from mscodec.records._machinery.enumeration import VendorEnum
from mscodec.records._machinery.json_form import LABEL, Labeller, from_json, has_json_form, to_json
from mscodec.records._machinery.record import VARIABLE_LIMIT
from mscodec.records._machinery.registry import (
    DICTIONARY_TAGS,
    FAMILIES,
    WIDE_PLATFORMS,
    classes,
    decode_all,
    device_schemas,
    device_tag,
    first_error,
    schema_for,
)
