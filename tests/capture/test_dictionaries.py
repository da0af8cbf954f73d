"""The names of hashes and of types."""

from codecs import BOM_UTF8

import pytest

import mscodec as ms
from mscodec.capture import _limits

pytestmark = pytest.mark.usefixtures("quiet")

HASHES, TYPES = "unaging.additional.hash_dic", "unaging.additional.type_info_dic"
NAMES = {ms.hash_name(name): name for name in ("Add", "Op::ALL:1", "卷积 ", "a\x0b\x85b", "Mul")}
LINES = [f"{key}:{name}\n".encode() for key, name in NAMES.items()]
TEXT = b"".join(LINES)
TYPE_NAMES = {(15000, 3): "InputCopy", (5500, 458752): "OpType::ALLREDUCE"}
TYPE_TEXT = b"15000_3:model_exeom\n15000_3:InputCopy\n5500_458752:OpType::ALLREDUCE\n"


def without(*names):
    return {key: name for key, name in NAMES.items() if name not in names}


@pytest.mark.parametrize(
    "save",
    [
        lambda text: text,
        lambda text: BOM_UTF8 + text,
        lambda text: text.replace(b"\n", b"\r\n"),
        lambda text: text.replace(b"\n", b"\n\n"),
        lambda text: text[:-1],
        lambda text: text.replace(b"\n", b"\r"),
        lambda text: text.replace(b"d\n", b"d \n").replace(b"y\n", b"y\t\n"),
    ],
    ids=["plain", "BOM", "CRLF", "blank lines", "no last line end", "CR", "blanks at the end"],
)
def test_as_people_save_them(capture_of, save):
    assert capture_of(HASHES, save(TEXT), sizes={0: len(TEXT)}, strict=True).names == NAMES
    types = capture_of(TYPES, save(TYPE_TEXT), sizes={0: len(TYPE_TEXT)}, strict=True)
    assert types.type_names == TYPE_NAMES


def test_a_line_may_lie_across_slices(capture_of):
    for cut in range(len(TEXT)):
        assert capture_of(HASHES, {0: TEXT[:cut], 1: TEXT[cut:]}, strict=True).names == NAMES
    for cut in range(len(TYPE_TEXT)):
        slices = {0: TYPE_TEXT[:cut], 1: TYPE_TEXT[cut:]}
        assert capture_of(TYPES, slices, strict=True).type_names == TYPE_NAMES


def test_bytes_that_are_not_utf8_are_kept(capture_of):
    names = capture_of(HASHES, b"5:\xb2\xe2\n", strict=True).names
    assert names[5].encode("utf-8", "surrogateescape") == b"\xb2\xe2"


def test_many_names(capture_of):
    names = {key: f"model/layer_{key}/MatMul" for key in range(100_000)}
    text = "".join(f"{key}:{name}\n" for key, name in names.items())
    assert capture_of(HASHES, text.encode(), strict=True).names == names


@pytest.mark.parametrize("left", [3, -2])
@pytest.mark.parametrize("marked", [True, False])
def test_a_cut_line_gives_no_name(capture_of, left, marked):
    slices = {0: LINES[0] + LINES[1][:left], 1: b"".join(LINES[2:4]) + LINES[4][:left]}
    sizes = {0: len(LINES[0] + LINES[1]), 1: len(b"".join(LINES[2:]))}
    capture = capture_of(HASHES, slices, sizes=sizes if marked else None)
    assert capture.names == without("Op::ALL:1", "Mul")
    assert [(p.kind, p.file[-1], p.offset) for p in capture.problems] == [
        ("truncated", "0", len(LINES[0])),
        ("truncated", "1", len(LINES[2] + LINES[3])),
    ]


def test_a_cut_type_name(capture_of):
    capture = capture_of(TYPES, TYPE_TEXT[:-4])
    assert capture.type_names == {(15000, 3): "InputCopy"}
    assert [problem.kind for problem in capture.problems] == ["truncated"]


@pytest.mark.parametrize(
    "text",
    [TEXT[:-3] + bytes(3), TEXT.replace(b"Mul", b"M")],
    ids=["zero-filled", "bytes removed"],
)
def test_a_damaged_name_is_not_believed(capture_of, text):
    capture = capture_of(HASHES, text, sizes={0: len(TEXT)})
    assert capture.names == without("Mul")
    assert [problem.kind for problem in capture.problems] == ["bad_dictionary_line"]


def test_bad_lines_are_one_problem(capture_of):
    long = b"7:" + b"x" * _limits.DICTIONARY_LINE_BYTES + b"\n"
    bad = b"second half of a name\n" * 1000 + b"%d:too large\n" % 2**64 + long
    capture = capture_of(HASHES, LINES[0] + bad + b"".join(LINES[1:]))
    assert capture.names == NAMES
    assert [(p.kind, p.offset, p.count) for p in capture.problems] == [
        ("bad_dictionary_line", len(LINES[0]), 1002)
    ]


def test_missing_slices_and_lines(capture_of):
    capture = capture_of(HASHES, {1: LINES[1], 3: LINES[4]}, sizes={3: 99})
    assert list(capture.names.values()) == ["Op::ALL:1", "Mul"]
    assert [p.kind for p in capture.problems] == ["missing_slice"] * 2 + ["size_mismatch"]
