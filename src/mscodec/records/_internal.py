"""What the other packages of mscodec may use of this one, besides its public names."""

from mscodec.records._device.chips import WIDE_PLATFORMS, chip_of
from mscodec.records._device.memory import MODULE_NAMES
from mscodec.records._device.metrics import LACKS, Metric, Unit, plain_counts
from mscodec.records._host import marker_codes, step_tags, type_names
from mscodec.records._host.families import EVENT_FLAG, NONE
from mscodec.records._machinery.anatomy import bit_span, is_constant
from mscodec.records._machinery.columns import fill_columns
from mscodec.records._machinery.declaration import VARIABLE_LIMIT
from mscodec.records._machinery.enumeration import PlainInt, VendorEnum
from mscodec.records._machinery.family import Family, FamilyName
from mscodec.records._machinery.json_form import LABEL, Labeller, from_json, has_json_form, to_json
from mscodec.records._machinery.registry import (
    DICTIONARY_TAGS,
    FAMILIES,
    NAME_TAGS,
    classes,
    decode_all,
    device_tag,
    first_error,
    schema_for,
    schema_kept_for,
    second_versions,
    stream_schema,
)
