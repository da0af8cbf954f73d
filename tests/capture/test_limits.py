"""Large and hostile input, read by a process that cannot have much memory."""

import gzip
import json
import os
import struct
import subprocess
import sys
import tarfile
import zipfile

import pytest

from mscodec.capture import _limits

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or "ASAN_OPTIONS" in os.environ,
    reason="it takes /proc, and a sanitizer cannot work under a cap",
)

HEADROOM = 48 << 20
LARGE = 3 * HEADROOM
READ = f"""
import json, resource, sys, warnings, mscodec, mscodec.capture._archives.extraction
warnings.simplefilter("ignore")
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + {HEADROOM}, used + {HEADROOM}))
try:
    capture = mscodec.Capture(sys.argv[1])
except mscodec.CaptureError as error:
    sys.exit(print(json.dumps([0, [str(error)]])))
capture.names, capture.host.info
count = sum(len(c["level"]) for c in capture.iter_columns(mscodec.Api))
count += sum(s.count() for s in capture.streams if s.has_records and s.family != "api_event")
print(json.dumps([count, list(map(str, capture.problems))]))
"""


def read_capped(path):
    return json.loads(subprocess.check_output([sys.executable, "-c", READ, path], timeout=120))


def write(root, name, pattern, size):
    """`pattern` over and over; an empty one leaves a hole, which reads as zeros."""
    (root / "host" / "data").mkdir(parents=True)
    with (root / "host" / name).open("wb") as file:
        block = pattern * ((1 << 20) // max(len(pattern), 1))
        while block and file.tell() < size:
            file.write(block)
        file.truncate(size)
    return root


def test_a_stream_larger_than_memory(tmp_path):
    api = struct.pack("<HH36x", 0x5A5A, 10000)
    write(tmp_path, "data/aging.api_event.data.slice_0", api, LARGE // 40 * 40)
    assert read_capped(tmp_path) == [LARGE // 40, []]


@pytest.mark.parametrize(
    ("name", "pattern", "size", "said"),
    [
        ("info.json", b"", LARGE, "larger than the limit of 4,194,304 bytes"),
        ("data/unaging.additional.hash_dic.slice_0", b"", LARGE, "limit of 1,048,576 bytes"),
        ("data/aging.compact.task_track.slice_0", b"", LARGE, f"{LARGE} bytes are skipped"),
        ("data/aging.additional.tensor_info.slice_0", b"Z", 8 << 20, "the limit is 5"),
        ("data/aging.additional.tensor_info.slice_0", b"ZZ\x10\x27", 8 << 20, "the limit is 5"),
        ("data/unaging.variable.shapes.slice_0", b"Z", 8 << 20, "the limit is 1048576"),
    ],
    ids=["metadata", "line", "zeros", "magic numbers", "headers", "variable length"],
)
def test_what_is_past_a_limit_is_one_problem(tmp_path, name, pattern, size, said):
    count, (problem,) = read_capped(write(tmp_path, name, pattern, size))
    assert count == 0
    assert said in problem


def test_the_largest_variable_records(tmp_path):
    size = _limits.VARIABLE_BYTES
    record = struct.pack("<HHIIIQ", 0x5A5A, 5000, 1, 7, size, 1) + b"\1" * size
    path = write(tmp_path, "data/unaging.variable.shapes.slice_0", b"", 0)
    (path / "host/data/unaging.variable.shapes.slice_0").write_bytes(record * 9)
    assert read_capped(tmp_path) == [9, []]


def test_a_zip_that_expands_too_far(tmp_path):
    with (
        zipfile.ZipFile(tmp_path / "a.zip", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive,
        archive.open("host/data/aging.api_event.data.slice_0", "w") as member,
    ):
        for _ in range((_limits.ARCHIVE_FLOOR_BYTES >> 20) + 1):
            member.write(bytes(1 << 20))
    assert "expands past the limit" in read_capped(tmp_path / "a.zip")[1][0]


@pytest.mark.parametrize(
    ("kind", "said"), [(tarfile.REGTYPE, "expands past"), (tarfile.XHDTYPE, "header is past")]
)
def test_a_tar_that_claims_too_much(tmp_path, kind, said):
    member = tarfile.TarInfo("host/info.json")
    member.type, member.size = kind, 4 << 30
    (tmp_path / "a.tgz").write_bytes(gzip.compress(member.tobuf() + bytes(1 << 20)))
    assert said in read_capped(tmp_path / "a.tgz")[1][0]
