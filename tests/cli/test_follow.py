"""`dump --follow`, as another process reads it through a pipe."""

import json
import subprocess
import sys

import pytest

import mscodec as ms

from support import SAMPLE, cli


def test_records_come_at_once_and_late_names_after_them(tmp_path):
    (data := tmp_path / "host" / "data").mkdir(parents=True)
    nodes = data / "aging.compact.node_basic_info.slice_0"
    names = data / "unaging.additional.hash_dic.slice_0"
    add, mul = ms.hash_name("Add"), ms.hash_name("Mul")
    first, second = (ms.NodeBasicInfo(op_name=key).pack() for key in (add, mul))
    names.write_text(f"{add}:Add\n")
    nodes.write_bytes(first + second[:30])

    def append(path, content):
        with path.open("ab") as file:
            file.write(content)

    command = [sys.executable, "-m", "mscodec", "dump", tmp_path, "--follow", "--timeout", "60"]
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        try:
            assert json.loads(process.stdout.readline())["op_name_text"] == "Add"
            append(nodes, second[30:])
            line = json.loads(process.stdout.readline())
            assert (line["op_name"], line.get("op_name_text")) == (mul, None)
            append(names, f"{ms.hash_name('Unused')}:Unused\n{mul}:Mul\n".encode())
            line = json.loads(process.stdout.readline())
            assert (line["record"], line["id"], line["name"]) == ("Name", mul, "Mul")
            for path in (nodes, names):
                path.with_name(f"{path.name}.done").write_text(f"filesize:{path.stat().st_size}\n")
            (tmp_path / "host" / "end_info").write_text('{"collectionTimeEnd":"1"}')
            assert (process.stdout.read(), process.wait()) == (b"", 0)
        finally:
            process.kill()


@pytest.mark.parametrize("tags", [(), ("--tag", "task_track"), ("--tag", "hash_dic")])
def test_a_finished_capture_gives_its_dump(tags):
    assert cli("dump", SAMPLE, "--follow", *tags).stdout == cli("dump", SAMPLE, *tags).stdout != ""


def test_a_capture_that_never_ends_times_out_and_tells_its_losses(sample_copy):
    (sample_copy / "host" / "end_info").unlink()
    (sample_copy / "host/data/aging.compact.private.slice_0").write_bytes(b"ZZ" + bytes(7))
    result = cli("dump", sample_copy, "--follow", "--timeout", 0)
    assert (result.exit_code, result.stdout) == (0, cli("dump", SAMPLE).stdout)
    assert "truncated" in result.stderr


def test_wrong_use():
    file = next(SAMPLE.glob("*/host/data/*.slice_0"))
    for arguments, word in [
        ((SAMPLE, "--timeout", 1), "is for --follow"),
        ((file, "--follow"), "is for a capture"),
        ((SAMPLE, "--follow", "--tag", "type_info_dic"), "cannot be followed"),
    ]:
        result = cli("dump", *arguments)
        assert result.exit_code == 2 and word in result.stderr
