"""`dump` and `pack`: whatever a slice holds comes back, and an edit changes only its field."""

import json
import struct
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from records.generators import random_record, randoms
from records.reference import STRUCTS

import mscodec as ms

from support import DATA, SAMPLE, cli

(CAPTURE,) = SAMPLE.glob("PROF_*")
NODES = "host/data/aging.compact.node_basic_info.slice_0"
TENSORS = "host/data/aging.additional.tensor_info.slice_0"
STARS = "device_0/data/stars_soc.data.0.slice_0"
COMMAND = [sys.executable, "-m", "mscodec"]


def entries(*arguments):
    result = cli("dump", *arguments)
    assert (result.exit_code, result.stderr) == (0, "")
    return [json.loads(line) for line in result.stdout.splitlines()]


def pack(lines):
    return cli("pack", input="".join(json.dumps(line) + "\n" for line in lines))


def round_trip(path, *options):
    dumped = cli("dump", path, *options)
    assert cli("pack", input=dumped.stdout_bytes).stdout_bytes == path.read_bytes()
    return dumped


def test_fields_by_name_with_their_names_beside_them():
    data = (CAPTURE / NODES).read_bytes()
    lines = (CAPTURE / "host/data/unaging.additional.hash_dic.slice_0").read_text().splitlines()
    names = dict(line.split(":", 1) for line in lines)
    found = entries(CAPTURE / NODES)
    assert len(found) == len(data) // 64
    for entry, (tick, name) in zip(found, struct.iter_unpack("<16xQQ32x", data), strict=True):
        assert (entry["record"], entry["type_text"]) == ("NodeBasicInfo", "node_basic_info")
        assert (entry["timestamp"], entry["op_name"]) == (tick, name)
        assert entry["op_name_text"] == names[str(name)]


def test_a_capture_and_its_tags():
    def size(pattern):
        return sum(path.stat().st_size for path in CAPTURE.glob(f"*/data/*{pattern}*.slice_0"))

    chosen = entries(SAMPLE, "--tag", "task_track", "--tag", "stars_soc")
    assert len(chosen) == (size("task_track") + size("stars_soc")) // 64
    streams = {entry["stream"] for entry in entries(SAMPLE)}
    assert streams == {p.stem for p in CAPTURE.glob("*/data/*.slice_0") if "_dic" not in p.name}


@pytest.mark.parametrize(
    ("name", "edit", "offset", "replacement"),
    [
        (NODES, {"block_dim": 0x01020304}, 44, b"\4\3\2\1"),
        (NODES, {"task_type": "DVPP"}, 32, b"\x08\0\0\0"),
        (NODES, {"timestamp": 2**64 - 1}, 16, b"\xff" * 8),
        (NODES, {"data_len": 1}, 12, b"\1\0\0\0"),
        (TENSORS, {"thread_id": 9}, 8, b"\x09\0\0\0"),
        (STARS, {"function": 35, "counter": 0, "entry_type": 1}, 0, b"\x23\x04"),
    ],
)
def test_an_edit_changes_only_its_field(name, edit, offset, replacement):
    lines, expected = entries(CAPTURE / name), bytearray((CAPTURE / name).read_bytes())
    start = len(expected) // len(lines) + offset
    expected[start : start + len(replacement)] = replacement
    lines[1] |= edit
    assert pack(lines).stdout_bytes == expected != (CAPTURE / name).read_bytes()


def test_an_edit_keeps_leftover_memory(tmp_path):
    data = ms.TensorInfo(data_len=232, tensors=[ms.Tensor([2, 0, 3])]).pack()[:80] + b"\xee" * 176
    (path := tmp_path / "aging.additional.tensor_info.slice_0").write_bytes(data)
    (entry,) = entries(path)
    entry["tensors"][0]["shape"][0] = -1
    assert pack([entry]).stdout_bytes == data[:48] + b"\xff" * 4 + data[52:]


def test_the_stored_dump_packs_to_the_same_bytes_for_ever():
    """Never write these two files anew: people keep their dumps."""
    result = cli("pack", DATA / "stored_dump.jsonl")
    assert result.stdout_bytes == bytes.fromhex((DATA / "stored_dump.hex").read_text())


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode(),
        lambda text: ("\n" + text.replace("\n", "\n\n \t\n")).encode(),
        lambda text: text.rstrip().encode(),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: b"".join(line.encode("utf-8-sig") for line in text.splitlines(True)),
    ],
    ids=["bom", "crlf", "blank lines", "no last newline", "powershell", "joined files"],
)
def test_files_as_people_save_them(save, tmp_path):
    (tmp_path / "in").write_bytes(save(cli("dump", CAPTURE / NODES).stdout))
    result = cli("pack", tmp_path / "in", "-o", tmp_path / "out")
    assert (result.exit_code, result.stderr, result.stdout) == (0, "", "")
    assert (tmp_path / "out").read_bytes() == (CAPTURE / NODES).read_bytes()


IN_FILES = {name: ref for name, ref in STRUCTS.items() if ref.file}


@given(rng=randoms)
@pytest.mark.parametrize("family", ["api_event", "compact", "additional", "variable", "device"])
def test_cut_and_damaged_slices_come_back(family, rng, tmp_path):
    ref = rng.choice([ref for ref in IN_FILES.values() if ref.file[0] == family])
    data = bytearray(b"".join(random_record(rng, ref) for _ in range(4)))
    for _ in range(rng.randrange(4)):
        at = rng.choice((0, ref.size, rng.randrange(len(data))))
        data[at : at + rng.randrange(9)] = rng.randbytes(rng.randrange(9))
    tag = ref.file[1] or "invalid"
    stem = f"{tag}.data.0" if family == "device" else f"aging.{family}.{tag}"
    path = tmp_path / f"{stem}.slice_0"
    path.write_bytes(data[rng.choice((0, 0, 5)) : rng.choice((None, -7))])
    round_trip(path)


@given(st.lists(st.binary(max_size=6) | st.sampled_from([b"\n", b"\r", b"1:", b"01:", b"5_6:"])))
def test_any_dictionary_comes_back(tmp_path, pieces):
    (path := tmp_path / "unaging.additional.hash_dic.slice_0").write_bytes(b"".join(pieces))
    assert round_trip(path).stdout.replace("\n", " ").isprintable()


def test_damage_is_reported(sample_copy):
    path = sample_copy / NODES
    path.write_bytes(path.read_bytes()[:-7])
    dumped = round_trip(path)
    assert dumped.exit_code == 0 and "truncated" in dumped.stderr and "57" in dumped.stderr
    assert cli("dump", path, "--strict").exit_code == 1
    assert cli("dump", sample_copy, "--strict").exit_code == 1
    path.write_bytes(bytes(64))
    assert round_trip(path).exit_code == 2


def test_a_record_across_slices_is_no_damage(sample_copy):
    data = (sample_copy / STARS).read_bytes()
    kinds = []
    for number, piece in enumerate([data[:100], data[100:110], data[110:]]):
        (path := (sample_copy / STARS).with_suffix(f".slice_{number}")).write_bytes(piece)
    for number in range(3):
        round_trip(path := path.with_suffix(f".slice_{number}"))
        kinds.append([entry["record"] for entry in entries(path, "--strict")][:2])
    assert kinds == [["StarsLog", "Bytes"], ["Bytes"], ["Bytes", "StarsLog"]]


def test_a_slice_away_from_home(tmp_path):
    logs = ms.records.WideStarsLog.from_columns(task_id=[1, 2])
    (path := tmp_path / "copy").write_bytes(logs)
    assert "--as" in cli("dump", path).stderr
    named = (path, "--as", "stars_soc.data.0.slice_0")
    assert [entry["task_id"] for entry in entries(*named)] == [1, 2]
    assert [entry["record"] for entry in entries(*named, "--platform", 5)] == ["StarsLog"]


def test_a_slice_of_a_capture_that_is_not_decoded_comes_as_bytes(sample_copy):
    (path := sample_copy / "device_0/data/ccu0.instr.0.slice_0").write_bytes(b"\x01\xfe")
    assert entries(path) == [{"record": "Bytes", "data": "01fe"}]
    round_trip(path)
    assert "--as" in cli("dump", path.rename(path.with_name("copy"))).stderr


def test_a_lone_log_of_a_wide_chip(tmp_path):
    (path := tmp_path / "stars_soc.data.0.slice_0").write_bytes(
        struct.pack("<HHIQ16x", 0, 0x6BD3, 70_000, 5)
    )
    assert [(e["record"], e["task_id"]) for e in entries(path)] == [("WideStarsLog", 70_000)]


def test_a_lone_slice_of_collectives_in_their_old_layout(tmp_path):
    record = struct.pack("<HHIIIQBBHQQ20x", 0x5A5A, 10000, 10, 7, 0, 1, 0, 3, 0x21, 4096, 2**63 - 1)
    (path := tmp_path / "aging.compact.hccl_op_info.slice_0").write_bytes(record)
    assert [(e["record"], e["count"]) for e in entries(path)] == [("HcclOpInfoLegacy", 4096)]
    round_trip(path)


@pytest.mark.parametrize("name", ["record", "unused", "key_text"])
def test_a_field_named_like_a_key_of_the_dump_comes_as_bytes(name, tmp_path):
    class Odd(ms.CompactInfo, tag="test_odd"):
        vars()[name] = ms.records.fields.u8(24)
        key = ms.records.fields.name_id(32)

    (path := tmp_path / "aging.compact.test_odd.slice_0").write_bytes(Odd(**{name: 1}).pack() * 2)
    assert [json.loads(line)["record"] for line in round_trip(path).stdout.splitlines()] == [
        "Bytes"
    ] * 2


def test_counters_come_in_the_layout_of_their_chip_and_mode(sample_copy):
    def kinds(*options):
        round_trip(path, *options)
        return [entry["record"] for entry in entries(path, *options)]

    path = sample_copy / "device_0/data/ffts_profile.data.0.slice_0"
    path.write_bytes(ms.records.FftsProfile().pack())
    assert (kinds(), kinds("--platform", 15)) == (["FftsProfile"], ["WideFftsProfile"])
    (sample_copy / "device_0/sample.json").write_text('{"ai_core_profiling_mode":"sample-based"}')
    path.write_bytes(ms.records.CoreSample().pack())
    assert kinds() == ["CoreSample"]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([DATA / "absent"], "does not exist"),
        ([SAMPLE / "expected"], "holds no capture"),
        ([SAMPLE, "--tag", "nodes"], "has no stream 'nodes'; it has"),
        ([SAMPLE, "--as", "x"], "for a slice file"),
        ([CAPTURE / NODES, "--tag", "x"], "for a capture"),
    ],
)
def test_wrong_use_of_dump(arguments, message):
    result = cli("dump", *arguments)
    assert (result.exit_code, result.stdout) == (2, "") and message in result.stderr


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("{", "not JSON at column 2"),
        ("[1]", 'its class under "record"'),
        ("[" * 100_000, "the nesting too deep"),
        ('{"record":"Nod"}', "no record class 'Nod'"),
        ('{"record":"Record"}', "no record class 'Record'"),
        ('{"record":"Api","kind":1}', "Api has no field 'kind'"),
        ('{"record":"Api","type":1,"type":2}', "'type' is given twice"),
        ("{" + "".join(f'"{n}":0,' for n in range(100_000)) + '"7":0}', "'7' is given twice"),
        ('{"record":"Api","type":-1}', "Api.type must be from 0 to 4294967295"),
        ('{"record":"Api","item_id":1.79e19}', "Api.item_id must be an integer, not float"),
        ('{"record":"Api","level":"nod"}', "Api.level must be a number or a name such as"),
        ('{"record":"Api","unused":{"40":"ff"}}', "offsets within its 40 bytes"),
        ('{"record":"CompactInfo","data":"f"}', "pairs of hex digits"),
        ('{"record":"HcclInfo","duration_estimated":1e999}', "1e999 does not fit"),
        ('{"record":"TensorInfo","tensor_num":2,"tensors":[{}]}', "leave tensor_num out"),
        ('{"record":"TensorInfo","tensors":[{"dims":[1]}]}', "a tensor has no field 'dims'"),
        ('{"record":"CaptureOpInfo","tensors":[{},{},{},{}]}', "use VariableCaptureOpInfo"),
        ('{"record":"Name","id":1,"name":"a\\nb"}', "line break"),
        ('{"record":"Name","id":-1,"name":"a"}', "Name.id must be from 0"),
        ('{"record":"Bytes"}', "exactly the keys data"),
    ],
    ids=lambda value: value[:40],
)
def test_a_bad_line_means_no_output(line, message, tmp_path):
    (output := tmp_path / "out").write_bytes(b"old")
    for options in ([], ["-o", output]):
        result = cli("pack", *options, input=f'{{"record":"Api"}}\n\n{line}\n')
        assert (result.exit_code, result.stdout_bytes) == (2, b"")
        assert "line 3: " in result.stderr and message in result.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [b"old"]


def test_a_slice_given_to_pack():
    result = cli("pack", CAPTURE / NODES)
    assert result.exit_code == 2 and "is not UTF-8 text" in result.stderr


def test_a_failed_dump_does_not_empty_the_output(tmp_path):
    (output := tmp_path / "out").write_bytes(b"old")
    assert cli("pack", "-o", output, input=b"").exit_code == 2
    assert output.read_bytes() == b"old"


def test_warnings():
    lines = entries(CAPTURE / NODES)
    lines[2]["op_name_text"] = "renamed"
    result = pack(lines)
    assert result.stdout_bytes == (CAPTURE / NODES).read_bytes()
    assert "line 3: op_name is not the hash of op_name_text" in result.stderr
    mixed = pack([{"record": "Api"}, {"record": "Event"}, {"record": "NodeBasicInfo"}])
    assert "line 3: NodeBasicInfo does not belong in one file" in mixed.stderr


def test_dump_ends_quietly_when_its_reader_leaves():
    """The dump is several times what a pipe holds, so the writer does meet the closed end."""
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen([*COMMAND, "dump", SAMPLE], **pipes) as process:
        assert "record" in json.loads(process.stdout.readline())
        process.stdout.close()
        assert (process.stderr.read(), process.wait()) == (b"", 0)


def test_a_real_pipe():
    with subprocess.Popen([*COMMAND, "dump", CAPTURE / STARS], stdout=subprocess.PIPE) as dump:
        packed = subprocess.check_output([*COMMAND, "pack"], stdin=dump.stdout)
    assert packed == (CAPTURE / STARS).read_bytes()
