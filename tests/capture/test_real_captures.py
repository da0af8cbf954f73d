"""Every byte of every shared capture survives each way in and out."""

import json

import pytest

import mscodec as ms

from support import SAMPLE, cli, shared_captures

CAPTURES = [pytest.param(SAMPLE, id="sample"), *shared_captures()]
each_capture = pytest.mark.parametrize("folder", CAPTURES + shared_captures("910b-*", more=True))


def slice_files(root):
    return sorted(
        p for p in root.glob("*/data/*.slice_*") if p.suffix not in (".done", ".complete")
    )


def content(stream):
    return b"".join(path.read_bytes() for path in stream.paths)


@each_capture
def test_unpack_and_pack(folder):
    capture = ms.Capture(folder, strict=True)
    assert sorted(p for s in capture.streams for p in s.paths) == slice_files(capture.path)
    for stream in capture.streams:
        if not stream.is_dictionary:
            records = list(stream.records())
            assert ms.pack_many(records) == content(stream)
            assert [ms.unpack(record.pack(), stream.tag) for record in records] == records
            assert not {ms.CompactInfo, ms.AdditionalInfo} & set(map(type, records))


@each_capture
def test_columns_there_and_back(folder):
    capture = ms.Capture(folder, strict=True)
    for stream in filter(lambda stream: stream.has_records, capture.streams):
        records = list(stream.records())
        for cls in set(map(type, records)):
            data = ms.pack_many(record for record in records if type(record) is cls)
            assert b"".join(stream.blocks(cls)) == data
            assert cls.from_columns(**cls.to_columns(data)) == data


@each_capture
def test_dump_and_pack(folder):
    paths = slice_files(ms.Capture(folder).path)
    assert paths
    for path in paths:
        dumped = cli("dump", path)
        assert (dumped.exit_code, dumped.stderr) == (0, "")
        assert "Bytes" not in {json.loads(line)["record"] for line in dumped.stdout.splitlines()}
        packed = cli("pack", input=dumped.stdout_bytes)
        assert (packed.stderr, packed.stdout_bytes) == ("", path.read_bytes())


@each_capture
def test_rewriting_a_capture(folder, tmp_path):
    original = ms.Capture(folder, strict=True)
    with ms.CaptureWriter(tmp_path / "copy", slice_bytes=4096) as writer:
        writer.copy_metadata(original)
        for stream in original.streams:
            where = {"aging": bool(stream.aging), "device": stream.device or 0}
            if stream.is_dictionary:
                writer.write(content(stream), stream.family, stream.tag, **where)
            else:
                writer.write(ms.pack_many(stream.records()), stream.family, stream.tag, **where)
    copy = ms.Capture(tmp_path / "copy", strict=True)
    assert {s.name: content(s) for s in copy.streams} == {
        s.name: content(s) for s in original.streams
    }
    assert [f.clock for f in copy.folders] == [f.clock for f in original.folders]


@pytest.mark.parametrize("folder", CAPTURES)
def test_every_dictionary_id_is_the_hash_of_its_name(folder):
    names = ms.Capture(folder).names
    assert list(names) == [ms.hash_name(name) for name in names.values()]
