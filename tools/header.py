"""Writes mscodec.h and its Cython declarations from the record classes. `make header` runs it."""

import re
import textwrap
from collections.abc import Iterator
from enum import Enum
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

import mscodec
from mscodec import records
from mscodec._codec import Field
from mscodec.runtime import ResultCode, Switch

INT_MAX = 2**31 - 1


class Member(NamedTuple):
    kind: str
    name: str
    #: `[8]` for an array.
    length: str = ""
    #: Of a bit field.
    bits: int = 0


class Struct(NamedTuple):
    name: str
    size: int
    meaning: str
    members: list[Member]
    #: What a new record has in place of zeros. None for a struct that is only a part of others.
    defaults: dict[str, int] | None


TENSOR = Struct(
    "mscodec_tensor",
    records.TENSOR_DTYPE.itemsize,
    "One input or output of an operator. Its shape ends at the first 0.",
    [
        Member("uint32_t", name, "".join(f"[{n}]" for n in records.TENSOR_DTYPE[name].shape))
        for name in records.TENSOR_DTYPE.names
    ],
    None,
)


def c_name(cls: type) -> str:
    return "mscodec_" + re.sub(r"(?<=[a-z0-9])(?=[A-Z])", "_", cls.__name__).lower()


def initialiser(struct: Struct) -> str:
    return struct.name.replace("mscodec_", "mscodec_init_", 1)


def member_of(field: Field, is_tail: bool) -> Member:
    if field.kind in ("raw", "text"):
        length = "[]" if is_tail else f"[{field.size * (field.capacity or 1)}]"
        return Member("uint8_t" if field.kind == "raw" else "char", field.name, length)
    kind = {
        "unsigned": f"uint{8 * field.size}_t",
        "signed": f"int{8 * field.size}_t",
        "float": "float" if field.size == 4 else "double",
        "tensor": TENSOR.name,
    }.get(field.kind) or c_name(field.item_type)
    length = "[]" if is_tail else f"[{field.capacity}]" if field.capacity else ""
    return Member(kind, field.name, length, field.width)


def gap(start: int, end: int) -> Iterator[Member]:
    """The bits from `start` to `end`, which no field has."""
    first, last = -(-start // 8), end // 8  # the whole bytes between them
    if before := min(end, 8 * first) - start:
        yield Member("uint8_t", "", bits=before)
    if last > first:
        yield Member("uint8_t", f"spare_{first}", f"[{last - first}]")
    if last >= first and end % 8:
        yield Member("uint8_t", "", bits=end % 8)


def struct_of(cls: Any) -> Struct:
    layout, anatomy = cls._layout, cls._anatomy
    fields = [field for field in layout.fields if field not in anatomy.words]
    members: list[Member] = []
    end = 0
    for field in fields:
        start = 8 * field.offset + field.shift
        members += [*gap(end, start), member_of(field, field is anatomy.tail)]
        end = start + (field.width or 8 * field.size * (field.capacity or 1))
    if anatomy.tail is None:
        members += gap(end, 8 * layout.size)
    new = cls()
    values = {f.name: getattr(new, f.name) for f in fields if f.kind in ("unsigned", "signed")}
    defaults = {name: int(value) for name, value in values.items() if type(value) is not tuple}
    meaning = " ".join((cls.__doc__ or "").split("\n\n")[0].split())
    defaults = {name: value for name, value in defaults.items() if value}
    return Struct(c_name(cls), layout.size, meaning, members, defaults)


def public(base: type) -> list[Any]:
    found = (getattr(records, name) for name in records.__all__)
    return [cls for cls in found if isinstance(cls, type) and issubclass(cls, base)]


def structs() -> list[Struct]:
    """Each comes after those that it holds."""

    def with_parts(cls: Any) -> Iterator[Any]:
        for field in cls._layout.fields:
            yield from with_parts(field.item_type) if field.item_type else ()
        yield cls

    classes = [part for cls in public(records.Record) if cls._layout for part in with_parts(cls)]
    return [TENSOR, *map(struct_of, dict.fromkeys(classes))]


def enumerations() -> dict[str, dict[str, int]]:
    return {
        c_name(cls): {f"{c_name(cls)}_{n}".upper(): int(v) for n, v in cls.__members__.items()}
        for cls in (*public(Enum), ResultCode, Switch)
    }


def literal(value: int) -> str:
    return f"UINT{32 if value < 2**32 else 64}_C({value:#x})" if value > INT_MAX else str(value)


def filled(items: Iterator[str] | list[str], indent: int) -> list[str]:
    """The items, as many on each line as fit."""
    text = " ".join(item.replace(" ", "\0") for item in items)
    lines = textwrap.wrap(text, 100 - indent, break_on_hyphens=False)
    return [" " * indent + line.replace("\0", " ") for line in lines]


def c_lines() -> Iterator[str]:
    for name, members in enumerations().items():
        yield f"enum {name} {{"
        yield from (f"    {n} = {v}," for n, v in members.items() if v <= INT_MAX)
        yield "};"
        # An enum of C holds only what fits an int.
        yield from (f"#define {n} {literal(v)}" for n, v in members.items() if v > INT_MAX)
        yield ""
    for struct in structs():
        if struct.meaning:
            yield from textwrap.wrap(f"/* {struct.meaning} */", 100, subsequent_indent=" * ")
        yield f"MSCODEC_STRUCT {struct.name} {{"
        for kind, name, length, bits in struct.members:
            yield f"    {kind} {name}{length}{f':{bits}' if bits else ''};"
        yield f"}} {struct.name};"
        yield f"MSCODEC_HAS_SIZE({struct.name}, {struct.size});"
        if struct.defaults is not None:
            yield f"static inline void {initialiser(struct)}({struct.name} *r) {{"
            settings = [f"r->{n} = {literal(v)};" for n, v in struct.defaults.items()]
            yield from filled(["memset(r, 0, sizeof *r);", *settings], 4)
            yield "}"
        yield ""


def cython_lines() -> Iterator[str]:
    for name, members in enumerations().items():
        yield f"    enum {name}:"
        names = (f"{n}," for n, v in members.items() if v <= INT_MAX)
        yield from (line.rstrip(",") for line in filled(names, 8))
        yield from (f"    const uint64_t {n}" for n, v in members.items() if v > INT_MAX)
        yield ""
    for struct in structs():
        yield f"    ctypedef packed struct {struct.name}:"
        for kind, name, length, _ in struct.members:
            if name and not name.startswith("spare_"):
                yield f"        {kind} {name}{length}"
        if struct.defaults is not None:
            yield f"    void {initialiser(struct)}({struct.name}*)"
        yield ""


def files() -> dict[Path, str]:
    """The text that each file should have."""

    def text(template: str, lines: Iterator[str]) -> str:
        frame = Template(Path(__file__).with_name(template).read_text())
        return frame.substitute(declarations="\n".join(lines).rstrip())

    folder = Path(mscodec.get_include())
    return {
        folder / "mscodec.h": text("header.h.in", c_lines()),
        folder.parent / "header.pxd": text("header.pxd.in", cython_lines()),
    }


if __name__ == "__main__":
    for path, content in files().items():
        path.write_text(content)
