"""The two forms of capture_op_info: that of CANN 8.5, and the later one."""

import json
import struct

import pytest
from scenes import Scene

import mscodec as ms

from support import cli

TAG = "capture_op_info"
CLASSES = {
    (False, "additional"): ms.CaptureOpInfo,
    (False, "variable"): ms.VariableCaptureOpInfo,
    (True, "additional"): ms.CaptureOpInfoLegacy,
    (True, "variable"): ms.VariableCaptureOpInfoLegacy,
}
#: For each family, records as (whether of CANN 8.5, tensors).
MIXES = {
    "additional": [(True, 0), (False, 0), (True, 4), (False, 3), (True, 1), (True, 3)],
    "variable": [(True, 5), (False, 4), (True, 0), (True, 40), (False, 0), (True, 7)],
}
each_family = pytest.mark.parametrize("family", MIXES)


def op(old, count, family, data_len=None):
    """The first dim is 1, so that the old form passes for the later one."""
    body = struct.pack("<6I2Q", 40, 0, 100, count, 0, 24, 11, 12) + bytes(0 if old else 16)
    body += struct.pack("<2I", 1, count)
    body += b"".join(struct.pack("<5I24x", 0, 2, 1, 1, 10 + i) for i in range(count))
    length = len(body) if data_len is None else data_len
    data = struct.pack("<HHIIIQ", 0x5A5A, 5000, 805, 7, length, 99) + body
    return data.ljust(256, b"\0") if family == "additional" else data


def stream(family):
    return b"".join(op(*record, family) for record in MIXES[family])


def assert_right(records, family):
    assert [(type(r), r.op_flag, [t.shape for t in r.tensors]) for r in records] == [
        (CLASSES[old, family], 1, [(1, 10 + i) for i in range(count)])
        for old, count in MIXES[family]
    ]
    assert ms.pack_many(records) == stream(family)


def capture(folder, family, data):
    with ms.CaptureWriter(folder / "PROF_1") as writer:
        writer.write(data, family, TAG, aging=False, check=False)
    return ms.Capture(folder)


@each_family
@pytest.mark.parametrize("tag", [TAG, None])
def test_each_record_has_its_own_form(family, tag):
    assert_right(ms.unpack_many(stream(family), family, tag), family)
    assert_right([ms.unpack(op(*r, family), tag, family=family) for r in MIXES[family]], family)
    decoder = ms.Decoder(family, tag)
    assert_right([r for byte in stream(family) for r in decoder.feed(bytes([byte]))], family)


@pytest.mark.parametrize("count", range(7))
def test_the_constructor_writes_what_cann_does(count):
    record = ms.CaptureOpInfoLegacy(
        **{"thread_id": 7, "timestamp": 99, "model_id": 40, "stream_id": 100, "task_id": count},
        **{"block_dim": 24, "op_name": 11, "op_type": 12, "op_flag": 1},
        tensors=[ms.Tensor((1, 10 + i), ms.DataType.FLOAT16) for i in range(count)],
    )
    assert record.pack() == op(True, count, "additional" if count <= 4 else "variable")
    assert ms.unpack(record.pack()) == ms.unpack(record.pack(), TAG) == record


@pytest.mark.parametrize("data_len", [0, 4, 232, 268, 65534, 2**32 - 1])
def test_a_length_that_the_old_form_cannot_have_gives_the_later_one(data_len):
    record = ms.unpack(op(False, 2, "additional", data_len))
    assert (type(record), record.tensors[1].shape) == (ms.CaptureOpInfo, (1, 11))


@each_family
def test_a_capture_gives_records_and_columns(family, tmp_path):
    with ms.CaptureWriter(tmp_path / "PROF_1", slice_bytes=600) as writer:
        writer.extend(ms.unpack_many(stream(family), family), aging=False)
    found = ms.Capture(tmp_path, strict=True)
    assert_right(list(found.records(tag=TAG)), family)
    for old in (False, True):
        counts = [count for form, count in MIXES[family] if form == old]
        assert found.columns(CLASSES[old, family])["tensor_num"].tolist() == counts


def test_a_long_run_of_the_old_form_is_checked_as_that(tmp_path):
    sound = op(True, 1, "additional")
    broken = sound[:68] + b"\5" + sound[69:]
    found = capture(tmp_path, "additional", sound * 100 + broken + sound * 200)
    with pytest.warns(ms.CaptureWarning, match="CaptureOpInfoLegacy: tensor_num is 5"):
        assert found.streams[0].count() == 300


@each_family
def test_damage_costs_only_its_record(family, tmp_path):
    hit = b"\0" + op(True, 4, family)[1:]
    found = capture(tmp_path, family, stream(family) + hit + stream(family))
    with pytest.warns(ms.CaptureWarning):
        records = list(found.records())
    assert_right(records[:6], family)
    assert_right(records[6:], family)


@each_family
def test_dump_and_pack(family, tmp_path):
    (path := tmp_path / f"unaging.{family}.{TAG}.slice_0").write_bytes(stream(family))
    dumped = cli("dump", path, "--strict")
    names = [json.loads(line)["record"] for line in dumped.stdout.splitlines()]
    assert names == [CLASSES[old, family].__name__ for old, _ in MIXES[family]]
    assert cli("pack", input=dumped.stdout).stdout_bytes == stream(family)


def test_a_stored_dump_that_shows_the_old_form_as_the_later_one_still_packs():
    line = (
        '{"record":"CaptureOpInfo","level":"runtime","type":805,"thread_id":7,"data_len":92,'
        '"timestamp":99,"model_id":40,"device_id":0,"stream_id":100,"task_id":1,'
        '"task_type":"AI_CORE","block_dim":24,"op_name":11,"op_type":12,"attr_id":4294967297,'
        '"reserve":8589934592,"op_flag":1,"tensor_num":1,'
        '"tensors":[{"tensor_type":10,"format":"NCHW","data_type":"FLOAT","shape":[]}]}'
    )
    assert cli("pack", input=line).stdout_bytes == op(True, 1, "additional")


def test_the_analysis_has_names_and_shapes(tmp_path):
    scene = Scene(tmp_path)
    scene.aging = False
    scene.info(ms.CaptureStreamInfo, 10, model_stream_id=5, model_id=48)
    counts = {ms.CaptureOpInfoLegacy: (1, 4, 7), ms.CaptureOpInfo: (2, 5)}
    for cls, own in counts.items():
        for n in own:
            scene.track(100 + n, n, stream=5, kernel="k")
            names = {"op_name": scene.name(f"op{n}"), "op_type": scene.name("Add")}
            tensors = [ms.Tensor((1, n))] * n
            scene.info(cls, 110, model_id=48, stream_id=5, task_id=n, tensors=tensors, **names)
            scene.run(200 + 10 * n, 205 + 10 * n, n, stream=5)
    profile = scene.load()
    found = [(row["name"], row["input_shapes"]) for row in profile.operators.to_pylist()]
    assert found == [(f"op{n}", [[1, n]] * n) for n in (1, 2, 4, 5, 7)]
    assert cli("check", tmp_path).exit_code == 0
