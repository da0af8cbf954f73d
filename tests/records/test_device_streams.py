"""A class with a device's tag is all that a new stream needs."""

import json
import random
import struct

import pytest

import mscodec as ms
from mscodec.analysis._reading.reader import Reader
from mscodec.capture import CaptureSettings, CaptureWriter
from mscodec.errors import UsageError
from mscodec.records import StarsLog, StepMark, TsTrack
from mscodec.records import fields as f
from mscodec.records._machinery import registry

from support import cli

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.errors.CaptureWarning")


@pytest.fixture(autouse=True)
def own_registry(monkeypatch):
    monkeypatch.setattr(registry, "device_claims", dict(registry.device_claims))


def declare(size=12, name="Sample", base=ms.Record, body=None, **keywords):
    keywords = {"size": size, "family": "device", "tag": "test_samples", **keywords}
    return type(base)(name, (base,), body or {"value": f.u8(0)}, **keywords)


def write(folder, records, platform=5, **options):
    with CaptureWriter(folder / "PROF_1", CaptureSettings(platform=platform), **options) as writer:
        writer.extend(records)
    return writer.path


def write_slices(folder, data, size):
    """As a collector may, it cuts slices inside records."""
    with CaptureWriter(folder / "PROF_1") as writer:
        writer.add_device(0)
    (folder := writer.path / "device_0" / "data").mkdir(exist_ok=True)
    paths = []
    for number, at in enumerate(range(0, len(data), size)):
        paths.append(folder / f"test_samples.data.0.slice_{number}")
        paths[-1].write_bytes(piece := data[at : at + size])
        (folder / f"{paths[-1].name}.done").write_text(f"filesize:{len(piece)}\n")
    return writer.path, paths


def read(path, cls):
    capture = ms.Capture(path)
    return [r.value for r in capture.records(cls)], [p.kind for p in capture.problems]


@pytest.mark.parametrize("size", [1, 3, 12, 20, 72])
def test_samples_of_any_size_are_written_and_read(tmp_path, size):
    cls, values = declare(size), [0, 0, 5, 0, 255, 7]
    path = write(tmp_path, [cls(value=value) for value in values], slice_bytes=2 * size)
    data = b"".join(bytes([value]).ljust(size, b"\0") for value in values)
    capture = ms.Capture(path, strict=True)
    (stream,) = capture.streams
    assert (stream.name, len(stream.paths)) == ("test_samples.data.0", 3)
    assert b"".join(stream.blocks(cls)) == data
    assert read(path, cls) == (values, [])
    assert Reader(capture).columns(cls, None, 0)["value"].tolist() == values


def test_samples_are_dumped_and_packed(tmp_path):
    cls = declare()
    path = write(tmp_path, [cls(value=3), cls(value=0)])
    (piece,) = path.glob("device_0/data/*slice_0")
    text = cli("dump", piece).stdout
    assert list(map(json.loads, text.splitlines())) == [
        {"record": "Sample", "value": 3},
        {"record": "Sample", "value": 0},
    ]
    (tmp_path / "in.jsonl").write_text(text)
    cli("pack", tmp_path / "in.jsonl", "-o", tmp_path / "out")
    assert (tmp_path / "out").read_bytes() == piece.read_bytes()


@pytest.mark.parametrize(
    ("damage", "kept", "kinds"),
    [
        (lambda p: None, range(10), []),
        (lambda p: p[2].write_bytes(p[2].read_bytes()[:-1]), range(9), ["truncated"]),
        (lambda p: p[0].write_bytes(p[0].read_bytes()[:30]), [0, 1, *range(5, 10)], ["misaligned"]),
        (
            lambda p: p[0].write_bytes(p[0].read_bytes() + b"?"),
            [0, 1, 2, 3, *range(5, 10)],
            ["misaligned"],
        ),
        (lambda p: p[0].unlink(), range(5, 10), ["aged_out", "cut_head"]),
    ],
)
def test_without_a_signature_sizes_show_where_records_are(tmp_path, damage, kept, kinds):
    cls = declare()
    path, slices = write_slices(
        tmp_path, b"".join(bytes([n]) + b"\xee" * 11 for n in range(10)), 50
    )
    damage(slices)
    assert read(path, cls) == (list(kept), kinds)


def test_without_a_signature_a_malformed_record_is_skipped(tmp_path):
    cls = declare(3, body={"value": f.u8(0), "items": f.array(f.u8(1), 2, count="value")})
    path, _ = write_slices(tmp_path, bytes([1, 0, 0, 9, 0, 0, 2, 0, 0]), 50)
    assert read(path, cls) == ([1, 2], ["malformed"])


@pytest.mark.parametrize("offset", [0, 2, 5, 10])
def test_a_magic_number_anywhere_finds_records_again(tmp_path, offset):
    at = 0 if offset >= 4 else 4
    cls = declare(body={"magic": f.constant(f.u16(offset), 0xC3D4), "value": f.u32(at)})
    records = [bytearray(b"\xee" * 12) for _ in range(40)]
    for number, record in enumerate(records):
        struct.pack_into("<H", record, offset, 0xC3D4)
        struct.pack_into("<I", record, at, 0x01010101 * number)
    data, rng = b"".join(records), random.Random(offset)
    for trial in range(25):
        cut, size = rng.randrange(60, 400), rng.randrange(1, 12)
        damaged = data[:cut] + (b"\xff" * size + data[cut:] if trial % 2 else data[cut + size :])
        values, kinds = read(write_slices(tmp_path / str(trial), damaged, 999)[0], cls)
        assert kinds == ["misaligned"]
        assert len(values) >= 36
        assert set(values) <= {0x01010101 * number for number in range(40)}


def test_a_class_for_some_chips(tmp_path):
    wide = declare(16, "Wide", platforms=[15, 16])
    (stream,) = ms.Capture(write(tmp_path / "a", [wide()])).streams
    assert not stream.has_records
    usual = declare()
    for platform, cls in ((0, usual), (5, usual), (16, wide)):
        path = write(tmp_path / str(platform), [cls(value=1)], platform)
        assert list(ms.Capture(path).records()) == [cls(value=1)]


def test_several_tags():
    cls = declare(tag=("test_a", "test_b.app"))
    assert cls.record_tag == "test_a"
    assert [type(ms.unpack(bytes(12), tag=tag)) for tag in ("test_a", "test_b.app")] == [cls, cls]


def test_a_new_kind_of_note():
    class Note(TsTrack):
        tag: int = f.constant(f.u8(1), 99)

    class WithMethods(StepMark):
        pass

    data = Note().pack() + WithMethods().pack()
    assert list(map(type, ms.unpack_many(data, "device", "ts_track"))) == [Note, StepMark]


def test_built_in_classes_keep_their_streams():
    for tag in ("stars_soc", "task_track"):
        with pytest.warns(UserWarning, match=f"not chosen for the tag {tag!r}"):
            declare(64, tag=tag)
    assert type(ms.unpack(StarsLog().pack(), tag="stars_soc")) is StarsLog
    assert type(ms.unpack(ms.RuntimeTrack().pack(), tag="task_track")) is ms.RuntimeTrack


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"tag": "a/b"}, "needs the tag of a device's files"),
        ({"tag": "hash_dic"}, "needs the tag of a device's files"),
        ({"tag": "aging.compact.x"}, "needs the tag of a device's files"),
        ({"tag": None, "platforms": [5]}, "needs the tag of a device's files"),
        ({"tag": ("a", 5)}, "the tag of Sample must be"),
        ({"platforms": 5}, "a list of platform_version numbers"),
        ({"platforms": ["910B"]}, "each of the platforms of Sample"),
        ({"platforms": []}, "are empty"),
        ({"platforms": [5], "family": None}, 'only family="device" takes platforms'),
    ],
)
def test_bad_declarations(keywords, message):
    before = dict(registry.device_claims)
    with pytest.raises(UsageError, match=message):
        declare(**keywords)
    assert registry.device_claims == before


def test_programs_that_read_the_ai_cpu_s_type_0_still_get_it(tmp_path):
    raw = [struct.pack("<HHI16xH230x", 0x5A5A, 6000, kind, 7) for kind in (0, 4, 99)]
    with CaptureWriter(tmp_path / "PROF_1", CaptureSettings()) as writer:
        writer.write(b"".join(raw), "device", "aicpu", device=0)
    with pytest.warns(UserWarning, match="is not chosen"):

        class Mine(ms.records.AicpuInfo):
            type: int = f.constant(f.u32(4), 0)
            stream: int = f.u16(24)

    capture = ms.Capture(tmp_path)
    assert capture.columns(ms.records.AicpuInfo)["type"].tolist() == [0, 99]
    assert [record.stream for record in capture.records(Mine)] == [7]
    assert [type(record).__name__ for record in capture.records()] == [
        "AicpuOperatorTime",
        "AicpuServerTurn",
        "AicpuInfo",
    ]
