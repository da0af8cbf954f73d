"""The names and dtypes that `Tensor` takes in place of numbers."""

import sys
from contextlib import suppress
from functools import cache

from mscodec._codec import name_tensor_values
from mscodec.errors import FieldTypeError
from mscodec.records._host.tensor_enums import DataType, Format, TensorType
from mscodec.records._machinery.enumeration import VendorEnum

#: Where numpy, PyTorch and ml_dtypes have another name than the vendor.
_OTHER_NAMES = {
    "FLOAT32": DataType.FLOAT,
    "FLOAT64": DataType.DOUBLE,
    "HALF": DataType.FLOAT16,
    "BFLOAT16": DataType.DT_BF16,
    "FLOAT8_E8M0FNU": DataType.DT_FLOAT8_E8M0,
    "FLOAT6_E3M2FN": DataType.DT_FLOAT6_E3M2,
    "FLOAT6_E2M3FN": DataType.DT_FLOAT6_E2M3,
    "FLOAT4_E2M1FN": DataType.DT_FLOAT4_E2M1,
}


@cache
def _members(enum: type[VendorEnum]) -> dict[str, int]:
    """By their names in capitals, with and without the vendor's prefix."""
    names: dict[str, int] = dict(enum.__members__)
    if enum is DataType:
        bare = {name.removeprefix("DT_"): member for name, member in names.items()}
        names = {f"DT_{name}": member for name, member in bare.items()} | bare | names
        names |= _OTHER_NAMES
    return names


def _named(enum: type[VendorEnum], part: str, name: str) -> int:
    members = _members(enum)
    if (member := members.get(name.upper())) is None:
        import difflib  # late: it is slow to import

        near = difflib.get_close_matches(name.upper()[:64], members, 3, cutoff=0)
        message = f"Tensor.{part} has no value named {name!r}; the nearest are {', '.join(near)}"
        raise FieldTypeError(message, "Tensor", part)
    return member


def _data_type(value: object) -> int | None:
    np = sys.modules.get("numpy")  # if nobody has imported it, this is none of its types
    if np and isinstance(value, type) and issubclass(value, np.generic):
        with suppress(TypeError):  # an abstract type, such as np.floating
            value = np.dtype(value)
    if np and isinstance(value, np.dtype):
        value = "STRING" if value.kind in "SU" else value.name
    elif "dtype" in type(value).__name__.lower():  # as torch.float16, which prints so
        value = str(getattr(value, "name", value))
    if not isinstance(value, str):
        return None
    return _named(DataType, "data_type", value.rpartition(".")[2])


def _format(value: object) -> int | None:
    """The reverse of `format_name`."""
    if not isinstance(value, str):
        return None
    primary, _, sub_format = value.rpartition(":")
    if primary and sub_format.isdecimal() and len(sub_format) <= 5 and int(sub_format) <= 0xFFFF:
        return _named(Format, "format", primary) | int(sub_format) << 8
    return _named(Format, "format", value)


def _tensor_type(value: object) -> int | None:
    return _named(TensorType, "tensor_type", value) if isinstance(value, str) else None


name_tensor_values("data_type", DataType, _data_type)
name_tensor_values("format", Format, _format)
name_tensor_values("tensor_type", TensorType, _tensor_type)
