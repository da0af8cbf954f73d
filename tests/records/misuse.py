"""Misuses record classes in every way known. Any exception will do, but the process must live."""

import contextlib
import copy
import gc
import inspect
import itertools
import pickle
import threading
from unittest import mock

import numpy as np

import mscodec as ms
from mscodec import _codec
from mscodec.capture._recovery.framing import Finder, Header
from mscodec.records import Dim3, SimtKernelInfo
from mscodec.records import fields as f

Meta = type(ms.Record)
LONG = ms.CaptureOpInfo(tensors=[ms.Tensor([1])] * 9)
SAMPLES = [Dim3(), ms.Api(), ms.TensorInfo(), ms.ShapeInfo(data=b"abc"), LONG]


def attempt(call, *arguments, **keywords):
    with contextlib.suppress(Exception):
        return call(*arguments, **keywords)


def use_record(record):
    for use in (repr, hash, bytes, copy.copy, pickle.dumps, ms.unpack):
        attempt(use, record)
    attempt(lambda: (record.pack(), record.spare))
    attempt(lambda: record.replace(tensors=[]))
    attempt(lambda: record.replace(timestamp=1))
    attempt(ms.pack_many, [record])


def use_class(cls):
    for make in (cls, lambda: cls.__new__(cls), lambda: object.__new__(cls)):
        use_record(attempt(make))
    for use in (inspect.signature, inspect.getmembers, _codec.Schema, lambda c: f.nested(0, c)):
        attempt(use, cls)
    for method in ("unpack", "unpack_from", "unpack_many", "view", "to_columns"):
        attempt(lambda name=method: getattr(cls, name)(ms.CompactInfo()))
    attempt(lambda: cls.from_columns(type=[1]))
    attempt(ms.Api._schema.select, ms.Api(), cls)
    attempt(type(cls), "Sub", (cls,), {})


def unfinished_classes():
    class Early(Meta):
        def mro(cls):
            if cls.__name__ == "Seen":
                attempt(cls)
                attempt(inspect.signature, cls)
                attempt(_codec.Schema, cls)
            return super().mro()

    class Named:
        def __set_name__(self, owner, name):
            use_class(owner)

    class Base(ms.CompactInfo, metaclass=Early):
        def __init_subclass__(cls):
            if cls.__name__ != "Sub":
                use_class(cls)
            if hasattr(cls, "fails"):
                raise RuntimeError

    class Seen(Base):
        named = Named()

    gc.disable()  # so that the classes whose declaration fails stay among the subclasses
    for body in (
        {"fails": True},
        {"a": f.u64(60)},
        {"a": f.u8(24, default=300)},
        {"a": f.u8(24), "b": f.u8(24)},
        {"__slots__": ("__dict__",)},
    ):
        attempt(Early, "Failed", (Base,), body)
    attempt(type.__new__, Meta, "Bare", (Base,), {})
    attempt(_codec.RecordClass, "Bare", (_codec.RecordBase,), {})
    for cls in (*Base.__subclasses__(), *_codec.RecordBase.__subclasses__(), _codec.RecordBase):
        use_class(cls)
        attempt(setattr, ms.Api(), "__class__", cls)
    gc.enable()


def changed_classes():
    for record, other in itertools.product(SAMPLES, repeat=2):
        twin = copy.copy(record)
        attempt(setattr, twin, "__class__", type(other))
        use_record(twin)
        attempt(lambda a=record, b=other: use_class(Meta("Both", (type(a), type(b)), {})))
        for field in type(other)._layout.fields:
            attempt(field.__get__, record)
    for name in ("_anatomy", "_schema", "unpack", "pack", "a", "record_fields"):
        cls = Meta("Thinned", (ms.CompactInfo,), {"a": f.u8(24)})
        delattr(cls, name)
        use_class(cls)
    for pack in (str.upper, dict.copy, lambda self: b""):
        cls = Meta("Repacked", (ms.VariableCaptureOpInfo,), {"pack": pack})
        use_record(cls(tensors=LONG.tensors))
    kept = []
    Meta("Mortal", (Dim3,), {"__del__": lambda self: kept or kept.append(self)})()
    use_record(kept[0])


def objects_without_their_parts():
    layout, field = ms.Api._layout, ms.Api.type
    natives = (ms.Tensor, ms.Decoder, _codec.Schema, _codec.Transposer, Finder)
    for cls in (*natives, type(layout), type(field), type(_codec.flat_bytes(b"").obj)):
        blank = attempt(cls.__new__, cls)
        attempt(bytes, blank)
        for name in dir(cls):
            attempt(lambda b=blank, n=name: getattr(b, n)(b""))
    attempt(f.array(f.u64(2**23), 2**23, count="n").__get__, Dim3())
    attempt(SimtKernelInfo, grid_dim=mock.Mock(spec=Dim3))
    words = np.zeros(1, np.intp), np.zeros(1, np.uint64)
    for call, arguments in (
        (_codec.Schema, (ms.Api, {1: ms.Event}, 0, 8, 1, {})),
        (_codec.Transposer, (layout, 1, [], ms.Api(), layout.template, *words)),
        (_codec.split_variable, (LONG.__class__._layout, LONG)),
        (_codec.join_variable, (ms.ShapeInfo._layout, ms.ShapeInfo().pack(), b"", b"")),
        (Finder, (Header.LOG, 64, 0, 0, 0)),
    ):
        for at, wrong in itertools.product(range(len(arguments)), (None, -(2**40), 0, layout)):
            made = attempt(call, *arguments[:at], wrong, *arguments[at + 1 :])
            attempt(lambda m=made: m.gather(-(2**40), 9))
            attempt(lambda m=made: m.decode(ms.Api()))
            attempt(lambda m=made: m.head_is_sound(memoryview(bytes(99))))


def buffers_that_change():
    data, stop = bytearray(LONG.pack() * 2000), threading.Event()
    counts = np.ndarray(2000, "<u4", data, 84, (len(LONG.pack()),))
    values = np.array([[9], [2**31]], "<u4").repeat(2000, axis=1)

    def write():
        while not stop.is_set():
            for row in values:
                counts[:] = row

    (writer := threading.Thread(target=write)).start()
    for _ in range(20):
        attempt(ms.VariableCaptureOpInfo.to_columns, data)
        attempt(ms.VariableCaptureOpInfo.unpack_many, data)
    stop.set()
    writer.join()

    class Shrinking:
        def __index__(self):
            for change in (items.clear, buffer.clear, view.release):
                attempt(change)
            return 0

    items, buffer = [Shrinking(), *range(1000, 1050)], bytearray(ms.Api())
    view = memoryview(bytearray(buffer))
    attempt(ms.ContextIdInfo, context_ids=items)
    for source in (buffer, view):
        attempt(ms.Api.unpack_from, source, Shrinking())


if __name__ == "__main__":
    unfinished_classes()
    changed_classes()
    objects_without_their_parts()
    buffers_that_change()
    gc.collect()
    print("alive")
