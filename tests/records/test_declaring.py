"""Users' own payloads, and what type checkers make of records."""

import enum
import gc
import pickle
import struct
import weakref

import numpy as np
import pytest

import mscodec as ms
from mscodec.records import Dim3
from mscodec.records import fields as f
from mscodec.records._machinery.json_form import from_json, to_json


class Mode(enum.IntEnum):
    FAST = 1


class Probe(ms.CompactInfo, tag="test_probe", level=12345, type=1):
    name: int = f.name_id(24)
    mode: Mode = f.u8(32, Mode, default=Mode.FAST)
    offset: int = f.i16(33)
    word: int = f.u16(35)
    high: int = f.bits(word, 12, 4)
    note: bytes = f.text(37, 5)
    used: int = f.u8(42)
    steps: list[int] = f.array(f.i32(44), 5, count="used", unit=4, grows=True)

    def total(self):
        return sum(self.steps)


class Grid(ms.ShapeInfo, tag="test_grid", level=12345, type=2):
    count: int = f.u16(24)
    cells: list[Dim3] = f.array(f.nested(28, Dim3), 4, count="count", grows=True)


class Tiny(ms.Record, size=3):
    value: int = f.i8(0)


def test_a_payload_is_like_the_vendors():
    values = {"name": 9, "offset": -2, "high": 15, "note": "é", "steps": [-1, 4]}
    probe = Probe(**values)
    assert probe.pack() == struct.pack(
        "<HHIIIQQBhH5sBx2i12x", 0x5A5A, 12345, 1, 0, 28, 0, 9, 1, -2, 0xF000, b"\xc3\xa9", 8, -1, 4
    )
    assert probe.mode is Mode.FAST and probe.total() == 3
    assert ms.unpack(probe.pack()) == pickle.loads(pickle.dumps(probe)) == probe
    assert type(ms.unpack(ms.CompactInfo().pack(), "test_probe")) is Probe
    assert Probe.from_columns(**{name: [value] for name, value in values.items()}) == probe.pack()


GRID = struct.pack("<HHIIIQH", 0x5A5A, 12345, 2, 0, 60, 0, 1) + bytes(range(1, 59))


@pytest.mark.parametrize(("cls", "data"), [(Grid, GRID), (Tiny, b"\xff\0\7"), (Tiny, b"\1\0\0")])
def test_spare_bytes_survive(cls, data):
    assert cls.from_columns(**cls.to_columns(data * 3)) == data * 3
    assert from_json(cls, to_json(cls.unpack(data), lambda *_: None)).pack() == data


def test_a_variable_payload():
    assert ms.unpack(GRID).cells == (Dim3(x=0x0403, y=0x0605, z=0x0807),)
    assert Grid(cells=[Dim3()] * 4).data_len == 28
    with pytest.raises(ms.FieldError, match="has 5 items, and the limit is 4"):
        Grid(cells=[Dim3()] * 5)


def test_a_subclass_with_methods_leaves_the_original_in_charge():
    class Loud(ms.NodeBasicInfo):
        def pack(self):
            return super().pack() * 2

    assert Loud(op_name=1).pack() == ms.NodeBasicInfo(op_name=1).pack() * 2
    assert type(Loud.unpack(ms.NodeBasicInfo())) is Loud
    assert type(ms.unpack(ms.NodeBasicInfo())) is ms.NodeBasicInfo


def declare(base=ms.CompactInfo, keywords=None, **body):
    return type(base)("Mine", (base,), body, **(keywords or {}))


def test_declaring_again_replaces_the_class_and_frees_the_old_one():
    old = weakref.ref(declare(keywords={"level": 12345, "type": 3}, a=f.u8(24)))
    data = old()(a=1).pack()
    new = declare(keywords={"level": 12345, "type": 3}, b=f.u8(24))
    assert ms.unpack(data) == new(b=1)
    gc.collect()
    gc.collect()  # the family's old schema goes first
    assert old() is None


def test_another_class_takes_a_tag_or_a_type_only_with_a_warning():
    class First(ms.CompactInfo, tag="test_first", level=12345, type=4):
        a: int = f.u8(24)

    class Richer(First, tag="test_first", level=12345, type=4): ...

    with pytest.warns(UserWarning, match="Second takes level 12345, type 4 from Richer"):

        class Second(ms.CompactInfo, level=12345, type=4): ...

    with pytest.warns(UserWarning, match="Third takes the tag 'test_first' from Richer"):

        class Third(ms.CompactInfo, tag="test_first"): ...

    assert (type(ms.unpack(First())), type(ms.unpack(First(), "test_first"))) == (Second, Third)


def test_a_tag_of_two_families_goes_by_size():
    small = declare(keywords={"tag": "test_both"})
    large = declare(ms.AdditionalInfo, {"tag": "test_both"})
    assert [type(ms.unpack(cls(), "test_both")) for cls in (small, large)] == [small, large]


def test_what_works_but_may_surprise_gets_a_warning():
    with pytest.warns(UserWarning, match="call it inner_timestamp"):
        assert declare(timestamp=f.u8(24))(timestamp=3).pack()[24] == 3
    with pytest.warns(UserWarning, match="holds 0 to 255, and so never Wide.B"):
        declare(a=f.u8(24, enum.IntEnum("Wide", {"A": 1, "B": 256})))


def payload(record):
    return record.pack()[24:].rstrip(b"\0")


def test_unusual_declarations_that_work():
    alone = declare(a=f.u8(24), b=f.bits(f.u32(24), 8, 4))
    assert (payload(alone(a=1, b=2)), alone.record_fields[-2:]) == (b"\1\2", ("a", "b"))
    assert payload(with_bits(other=f.flag(f.u8(25), 1))(other=True)) == b"\0\2"
    assert payload(declare(a=f.array(f.u8(24, default=7), 3))()) == b"\7\7\7"
    assert declare(a=f.array(f.u32(24), 2, count="data_len"))(a=[1, 2]).data_len == 2
    marked = declare(ms.Record, {"size": 1}, mark=f.constant(f.u8(0), 9))
    assert payload(declare(a=f.nested(24, marked))()) == b"\x09"
    numbers = declare(keywords={"level": np.uint16(12345), "type": np.uint32(5)})
    assert type(ms.unpack(numbers())) is numbers


def test_a_constant_count_holds_its_array_to_it():
    pair = declare(n=f.constant(f.u8(24), 2), a=counted(25))
    assert payload(pair(a=[3, 4])) == b"\2\3\4"
    with pytest.raises(ms.FieldError, match="has 1 items, but n is a constant"):
        pair(a=[3])


def test_fields_come_from_every_base():
    class Plain:
        __slots__ = ()
        c = f.u8(26)

    methods = declare(ms.Record, {"size": 1}, double=lambda self: 2 * self.a)
    for _ in range(2):

        class All(Plain, declare(a=f.u8(24)), declare(b=f.u8(25)), ms.CompactInfo, methods): ...

        record = All(a=1, b=2, c=3)
        assert (payload(record), record.data_len, record.double()) == (b"\1\2\3", 3, 2)


def test_init_subclass_sees_a_finished_class():
    seen = []

    class Base(ms.CompactInfo):
        def __init_subclass__(cls):
            columns = cls.to_columns(cls(depth=3))
            seen.append((cls.record_tag, type(cls.unpack(cls())), columns["depth"].tolist()))
            cls.__init__ = lambda self, **fields: seen.append(fields)

    class Child(Base, tag="test_child"):
        depth: int = f.u8(24)

    Child(depth=4)
    assert seen == [("test_child", Child, [3]), {"depth": 4}]


def test_a_class_that_nothing_selects_is_freed_after_any_use():
    kind = enum.IntEnum("Kind", "A")
    cls = type(ms.Api)("UsedOnce", (ms.CompactInfo,), {"a": f.u8(24, kind)})
    from_json(cls, to_json(cls(a=1), lambda *_: None))
    cls.from_columns(**cls.to_columns(cls.view(cls())))
    references = weakref.ref(cls), weakref.ref(kind)
    del cls, kind
    gc.collect()
    gc.collect()  # what was kept for the class goes after it
    assert [reference() for reference in references] == [None, None]


def with_bits(**more):
    return declare(word=f.u32(24), low=f.bits(f.u32(24), 0, 4), **more)


def counted(offset, capacity=2, **options):
    return f.array(f.u8(offset), capacity, count="n", **options)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: declare(a=f.u32(0)), "overlaps another field; offsets count from the start"),
        (lambda: declare(a=f.u32(24), b=f.u8(27)), "Mine.b overlaps"),
        (lambda: declare(a=f.u64(57)), "Mine.a ends past the record's 64 bytes"),
        (lambda: declare(a=f.u8(-1)), "no unsigned field can have this offset"),
        (lambda: declare(a=f.u8(24, default=256)), "Mine.a must be from 0 to 255"),
        (lambda: declare(a=f.u8(24, 5)), "must be an IntEnum class"),
        (lambda: declare(a=f.bits(f.u8(24), 4, 5)), "no unsigned field can have"),
        (lambda: declare(a=f.bits(f.u8(24), 4, 0)), "at least one bit"),
        (lambda: declare(pack=f.u8(24)), "every record has an attribute so named"),
        (lambda: declare(a=ms.Api.item_id), "in use as item_id"),
        (lambda: declare(a=counted(25)), "no count field 'n'"),
        (lambda: declare(n=f.i8(24), a=counted(25)), "must be a whole unsigned field"),
        (lambda: declare(n=f.u8(24), a=counted(25, unit=200)), "that can hold 400"),
        (lambda: declare(n=f.u8(24), a=counted(25), b=counted(27)), "a count field of its own"),
        (lambda: declare(a=f.raw(24, 1, grows=True), b=f.raw(25, 1, grows=True)), "only one"),
        (lambda: declare(__slots__=("a",)), "can hold only its bytes"),
        (lambda: declare(keywords={"size": 32}), "has the size of its family"),
        (lambda: declare(keywords={"kind": 1}), "unknown class keyword 'kind'"),
        (lambda: declare(keywords={"family": "tiny"}), "a family is one of"),
        (lambda: declare(keywords={"tag": "task_track"}), "RuntimeTrack has it"),
        (lambda: declare(keywords={"level": 10000, "type": 0}), "NodeBasicInfo has it"),
        (lambda: declare(ms.Record, a=f.u8(0)), "needs a size"),
        (lambda: declare(ms.Record, {"size": 10**30}), "must have from 1 to"),
        (lambda: declare(ms.Record, {"size": "8"}), "size of Mine must be an integer"),
        (
            lambda: declare(keywords={"family": "additional"}),
            "64 bytes, and a record of additional",
        ),
        (lambda: declare(keywords={"tag": b"mine"}), "tag of Mine must be of type str"),
        (lambda: declare(keywords={"tag": "hash_dic"}), "those files hold text"),
        (lambda: declare(keywords={"level": 2**16, "type": 1}), "level must be from 0 to 65535"),
        (lambda: declare(keywords={"name": 1}), "unknown class keyword 'name'"),
        (lambda: declare(ms.TensorInfo, {"tensor_num": 6}), "no sound record: tensor_num is 6"),
        (lambda: declare(Grid, {"count": 1}), "no sound record"),
        (lambda: declare(Grid, {"cells": [Dim3()]}), "cannot have a default"),
        (lambda: declare(Grid, count=f.u16(24)), "count counts cells: declare both again"),
        (lambda: with_bits(other=f.u16(24)), "overlaps"),
        (lambda: with_bits(other=f.u8(27)), "overlaps"),
        (lambda: with_bits(other=f.text(23, 2)), "overlaps"),
        (lambda: with_bits(other=f.flag(f.u32(24), 3)), "overlaps"),
        (lambda: with_bits(other=f.bits(f.u64(24), 30, 4)), "overlaps"),
        (lambda: declare(a=f.u32(24), b=f.flag(f.u8(25), 0)), "overlaps"),
        (lambda: declare(a=f.f64(24), b=f.flag(f.u8(24), 0)), "Mine.a cannot have bit fields"),
        (lambda: declare(n=f.u8(24), a=counted(25), b=f.flag(f.u8(24), 7)), "nor a count"),
        (lambda: f.bits(f.bits(f.u8(24), 4, 4), 0, 1), "part of one whole integer"),
        (lambda: f.flag(f.array(f.u8(24), 2), 0), "part of one whole integer"),
        (lambda: f.flag(f.constant(f.u8(24), 1), 0), "which is no constant"),
        (lambda: f.flag(f.u8(24), 8), "no unsigned field can have"),
        (lambda: f.constant(f.u8(24), 300), "from 0 to 255, not 300"),
        (lambda: f.constant(f.u64(24), -1), "not -1"),
        (lambda: f.constant(f.f64(24), 1), "one whole integer"),
        (lambda: f.constant(f.flag(f.u8(24), 1), 1), "one whole integer"),
        (lambda: f.array(f.constant(f.u8(24), 1), 2), "no constants"),
        (lambda: f.nested(24, Grid), "cannot be nested"),
        (lambda: f.nested(24, ms.Record), "cannot be nested"),
        (lambda: declare(a=f.u8(24, enum.IntEnum("Big", {"A": 256}))), "never Big.A or any"),
        (lambda: declare(a=f.i8(24, default=128)), "from -128 to 127"),
        (lambda: declare(type=900), r"write class Mine\(\.\.\., type=\.\.\.\)"),
        (lambda: declare(timestamp=lambda self: 0), "Mine.timestamp hides the field"),
        (lambda: declare(_schema=f.u8(24)), "_schema follows from the declaration"),
        (lambda: declare(record_tag="mine"), "record_tag follows from the declaration"),
        (lambda: declare(unpack=classmethod(print)), "unpack follows from the declaration"),
        (lambda: declare(data_len=f.u32(24)), "call it inner_data_len"),
        (lambda: declare(keywords={"type": 1}, type=f.u32(24)), "call it inner_type"),
        (lambda: declare(data_len=f.u8(63), a=f.raw(24, 4, grows=True)), "must be a plain u32"),
        (
            lambda: declare(a=f.array(f.u32(28), 2, count="data_len", unit=4, grows=True)),
            "only if it starts at 24",
        ),
        (lambda: type(ms.Api)("Mine", (ms.Api, ms.TensorInfo), {}), "differ in size or family"),
        (lambda: type(ms.Api)("Mine", (ms.AttrInfo, ms.MemcpyInfo), {}), "overlaps"),
        (lambda: type(ms.Api)("Mine", (), {}), "must derive from Record"),
        (lambda: declare(ms.ShapeInfo, a=f.u8(24)), "end in a counted array"),
        (
            lambda: declare(ms.Record, {"family": "variable"}, n=f.u8(0), a=counted(1, grows=True)),
            "must derive from ShapeInfo",
        ),
    ],
)
def test_declarations_that_cannot_work(call, message):
    with pytest.raises(ms.Error, match=message):
        call()


def test_a_user_s_own_astuple_and_asdict_come_first():
    class Mixin:
        __slots__ = ()

        def asdict(self):
            return "mine"

    class Mine(ms.CompactInfo, Mixin):
        astuple: int = f.u32(24)

    class Other(ms.CompactInfo):
        asdict: int = f.u32(28)

    class Both(Other, Mine):
        pass

    assert (Mine(astuple=7).astuple, Mine().asdict()) == (7, "mine")
    assert Mine.unpack(Mine(astuple=7).pack()).replace(timestamp=1).astuple == 7
    both = Both(astuple=1, asdict=2)
    assert (both.astuple, both.asdict) == (1, 2)
    assert ms.Record.astuple(both)[-2:] == (1, 2)
    assert Other(asdict=3).astuple()[-1] == 3


def test_all_values_are_those_of_the_attributes():
    class Seconds(ms.NodeBasicInfo):
        @property
        def timestamp(self):
            return super().timestamp / 1000

    assert Seconds(timestamp=1500).asdict()["timestamp"] == 1.5
