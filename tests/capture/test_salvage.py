"""Damaged streams lose what is damaged, no more, and say so."""

import random
import struct
from typing import NamedTuple

import pytest
from hypothesis import given
from hypothesis import strategies as st

import mscodec as ms
from mscodec.capture import _limits
from mscodec.capture._streams import slice_reader as _reading

from support import cli, shared_captures

pytestmark = pytest.mark.usefixtures("quiet")

COUNT = 40
TICK = 43_190_000_000_457


def noise(size, seed=0):
    return random.Random(seed).randbytes(size)


def api(i, thread=7):
    return struct.pack("<HHIIIQQ", 0x5A5A, 10000, 5, thread, 0, TICK + i, TICK + 99) + noise(8, i)


def info(i, size, payload):
    head = struct.pack("<HHIIIQ", 0x5A5A, 10000, 1, 7, size - 24, TICK + i)
    return (head + payload).ljust(size, b"\0")


def tensors(i):
    return info(i, 256, noise(8, i) + struct.pack("<I", 1) + noise(44, -i))


def variable(i):
    count = 4 + i % 3
    return info(i, 88 + 44 * count, noise(60, i) + struct.pack("<I", count) + noise(44 * count, i))


def log(i, head, size, tail=b"", magic=0x6BD3):
    return (struct.pack("<HHHHQ", head, magic, 3, i // 2, TICK + i) + tail).ljust(size, b"\0")


def power(i):
    samples = b"".join(struct.pack("<QII", TICK + 99 * i + k, 1650, 0) for k in range(1 + i % 55))
    return (struct.pack("<II", 1 + i % 55, i % 3) + samples).ljust(888, b"\0")


class Kind(NamedTuple):
    stem: str
    record: object
    mark_at: int = 2
    platform: int = 5


KINDS = {
    "api": Kind("aging.api_event.data", api, 0),
    "compact": Kind("aging.compact.node_basic_info", lambda i: info(i, 64, noise(28, i)), 0),
    "additional": Kind("aging.additional.tensor_info", tensors, 0),
    "variable": Kind("unaging.variable.capture_op_info", variable, 0),
    "stars": Kind("stars_soc.data.0", lambda i: log(i, i % 2 | i % 16 << 6, 64)),
    "wide": Kind("stars_soc.data.0", lambda i: log(i, i % 2 | i % 16 << 6, 32), platform=15),
    "hwts": Kind("hwts.data.0", lambda i: log(i, i % 2 | i % 16 << 4, 64, b"\3")),
    "ffts": Kind("ffts_profile.data.0", lambda i: log(i, 40 | i % 16 << 6, 128, noise(112, i))),
    "aicore": Kind("aicore.data.0", lambda i: log(i, i % 16 << 4, 128, noise(84, i))),
    "track": Kind("ts_track.data.0", lambda i: log(i, 0x0A01, 40, noise(22, i), magic=40)),
    "power": Kind("lpmInfoConv.data.0", power, 0),
}


class Case:
    def __init__(self, kind, capture_of):
        self.kind, self._capture_of = kind, capture_of
        self.records = [kind.record(i) for i in range(COUNT)]
        self.data = b"".join(self.records)

    def start(self, index):
        return sum(map(len, self.records[:index]))

    def open(self, slices, **options):
        return self._capture_of(self.kind.stem, slices, platform=self.kind.platform, **options)

    def read(self, slices, **options):
        """The indexes of the records that are lost, and the problems. No other record may come."""
        capture = self.open(slices, **options)
        found = [record.pack() for record in capture.records()]
        assert found == [record for record in self.records if record in found]
        return [i for i, r in enumerate(self.records) if r not in found], capture.problems


@pytest.fixture(params=KINDS.values(), ids=KINDS)
def case(request, capture_of):
    return Case(request.param, capture_of)


def kinds(problems):
    return [problem.kind for problem in problems]


def test_slices_may_be_cut_anywhere(case):
    slices = {n: case.data[at : at + 333] for n, at in enumerate(range(0, len(case.data), 333))}
    assert case.read(slices, sizes={n: len(s) for n, s in slices.items()}) == ([], ())


@pytest.mark.parametrize("left", [1, 2, 3, 4, 17, 31])
@pytest.mark.parametrize("last", [True, False], ids=["last slice", "earlier slice"])
def test_a_cut_tail(case, left, last):
    cut, rest = case.data[: case.start(21) + left], case.data[case.start(22) :]
    lost, (problem,) = case.read({0: cut} if last else {0: cut, 1: rest})
    assert lost == (list(range(21, COUNT)) if last else [21])
    assert (problem.kind, problem.offset, problem.count) == ("truncated", case.start(21), 1)
    assert problem.file.endswith(f"data/{case.kind.stem}.slice_0")
    assert problem.remedy


def test_a_cut_head(case):
    lost, problems = case.read({3: case.data[case.start(4) + 9 :]})
    assert lost == [0, 1, 2, 3, 4]
    gone = "missing_slice" if case.kind.stem.startswith("unaging") else "aged_out"
    assert [(p.kind, p.count) for p in problems] == [(gone, 3), ("cut_head", 1)]


def test_no_record_is_joined_across_a_missing_slice(case):
    lost, problems = case.read(
        {0: case.data[: case.start(10) + 20], 2: case.data[case.start(13) + 20 :]}
    )
    assert lost == [10, 11, 12, 13]
    assert kinds(problems) == ["truncated", "missing_slice", "cut_head"]


@pytest.mark.parametrize("broken", [[0], [20], [COUNT - 1], [20, 22, 24]], ids=str)
def test_a_broken_mark_costs_one_record(case, broken):
    data = bytearray(case.data)
    for index in broken:
        data[case.start(index) + case.kind.mark_at] ^= 0xC0
    lost, problems = case.read(data)
    assert lost == broken
    assert [(p.kind, p.offset, p.count) for p in problems] == [
        ("malformed", case.start(index), 1) for index in broken
    ]


@pytest.mark.parametrize("change", [-7, -1, 1, 7, 1001])
@pytest.mark.parametrize("index", [0, 20, COUNT - 3])
def test_bytes_added_or_removed_cost_their_record(case, change, index):
    at = case.start(index) + 17
    lost, problems = case.read(
        case.data[:at] + noise(max(change, 0)) + case.data[at - min(change, 0) :]
    )
    assert lost == [index]
    assert [(p.kind, p.offset) for p in problems] == [("misaligned", case.start(index))]


def test_no_splice_passes_wherever_it_is(case):
    first, last = case.start(20), case.start(22)
    for at in [*range(first, first + 28), *range(last - 6, last + 5)]:
        head = case.data[:at]
        for data in (
            head + case.data[at + 1 :],
            head + case.data[at + 13 :],
            head + b"\xee" * 3 + case.data[at:],
        ):
            lost, problems = case.read(data)
            assert set(lost) <= {19, 20, 21, 22} and 1 <= len(lost) <= 2 and len(problems) == 1, at


def test_whole_records_of_junk_are_told_by_the_marker(case):
    at = case.start(20) + 17
    data = case.data[:at] + b"\xee" * len(case.records[20]) + case.data[at:]
    lost, problems = case.read(data, sizes={0: len(case.data)})
    assert (lost, kinds(problems)) == ([20], ["misaligned"])


@pytest.mark.parametrize("inside", [False, True], ids=["between records", "inside one"])
def test_a_zero_filled_tail(case, inside):
    into = inside * (100 if case.kind.record is variable else 12)
    lost, (problem,) = case.read(
        case.data[: case.start(30) + into].ljust(len(case.data) + 5, b"\0")
    )
    assert lost == list(range(30, COUNT))
    assert (problem.kind, problem.offset) == ("zero_filled", case.start(30))


def test_a_lost_sector_takes_the_record_that_reaches_into_it(capture_of):
    records = [api(i) if i % 5 else api(i)[:32] + bytes(8) for i in range(COUNT)]
    data = b"".join(records)  # the name of record 12 is the first thing in the second sector
    capture = capture_of("aging.api_event.data", data[:512] + bytes(512) + data[1024:])
    assert [record.pack() for record in capture.records()] == records[:12] + records[26:]
    assert [(p.kind, p.count) for p in capture.problems] == [("zero_filled", 14)]


def test_a_size_that_differs_from_its_marker(capture_of):
    case = Case(KINDS["api"], capture_of)
    _, (problem,) = case.read(case.data[:-120], sizes={0: len(case.data)})
    assert (problem.kind, problem.count) == ("size_mismatch", 3)
    _, (problem,) = case.read(case.data[:-127], sizes={0: len(case.data)})
    assert (problem.kind, problem.count) == ("truncated", 4)
    assert "says 1600" in problem.message


def test_a_marker_without_its_slice(capture_of):
    capture = capture_of("aging.api_event.data", api(0), sizes={0: 40, 1: 40, 2: 40})
    assert len(list(capture.records())) == 1
    assert [(p.kind, p.file[-7:], p.count) for p in capture.problems] == [
        ("missing_slice", "slice_1", 2)
    ]


def test_a_count_past_its_array_costs_one_record(capture_of):
    case = Case(KINDS["additional"], capture_of)
    data = bytearray(case.data)
    data[case.start(7) + 32] = 6
    lost, (problem,) = case.read(data)
    assert lost == [7]
    assert "tensor_num is 6" in problem.message


@pytest.mark.parametrize("length", [0, 250, 500, 60_000, 2**32 - 1])
def test_a_wrong_length_costs_one_variable_record(capture_of, length):
    case = Case(KINDS["variable"], capture_of)
    data = bytearray(case.data)
    struct.pack_into("<I", data, case.start(7) + 12, length)
    lost, problems = case.read(data)
    assert (lost, len(problems)) == ([7], 1)


def test_a_mark_in_every_payload_does_not_mislead(capture_of):
    case = Case(Kind("aging.api_event.data", lambda i: api(i, thread=0x5A5A)), capture_of)
    data = bytearray(case.data)
    data[400] = data[440] = data[480] = 0
    del data[830]
    assert case.read(data)[0] == [10, 11, 12, 20]


def test_logs_whose_counter_stands_still_are_found_again(capture_of):
    case = Case(Kind("stars_soc.data.0", lambda i: log(i, i % 2, 64)), capture_of)
    assert case.read(case.data[:660] + case.data[667:])[0] == [10]


@pytest.mark.parametrize("word", [0, 0x1234])
def test_counters_need_not_have_the_usual_magic(capture_of, word):
    kind = Kind("ffts_profile.data.0", lambda i: log(i, 40 | i % 16 << 6, 128, noise(112, i), word))
    case = Case(kind, capture_of)
    assert case.read(case.data) == ([], ())
    assert case.read(case.data[:-7])[0] == [COUNT - 1]


def test_damage_at_the_edge_of_a_block(capture_of):
    per_block = _reading.BLOCK_BYTES // 40
    records = [struct.pack("<HH12xQ16x", 0x5A5A, 10000, i + 1) for i in range(per_block + 50)]
    data = b"".join(records)
    for index in range(per_block - 2, per_block + 2):
        capture = capture_of(
            "aging.api_event.data", data[: index * 40 + 9] + data[index * 40 + 12 :]
        )
        assert b"".join(capture.streams[0].blocks()) == b"".join(
            records[:index] + records[index + 1 :]
        )


def test_noise_is_one_problem(case):
    lost, (problem,) = case.read(noise(3 << 20))
    assert (len(lost), problem.offset) == (COUNT, 0)
    assert problem.effect == f"{3 << 20} bytes are skipped"


def test_many_losses_give_few_problems_and_one_warning(capture_of):
    capture = capture_of("aging.api_event.data", (api(0) + b"\xee" * 40) * 5000)
    with pytest.warns(ms.CaptureWarning) as warned:
        assert capture.streams[0].count() == capture.streams[0].count() == 5000
    assert len(warned) == 1
    assert kinds(capture.problems) == ["malformed"] * _limits.PROBLEMS_PER_STREAM + ["more_damage"]
    assert sum(problem.count for problem in capture.problems) == 5000


def test_strict_gives_the_records_before_the_damage_and_raises(case):
    at, found = case.start(20) + 17, []
    with pytest.raises(ms.DamageError, match=f"slice_0 at offset {case.start(20)}") as raised:
        found.extend(case.open(case.data[:at] + case.data[at + 5 :], strict=True).records())
    assert [record.pack() for record in found] == case.records[:20]
    assert raised.value.problem.kind == "misaligned"


@given(
    st.lists(st.tuples(st.floats(0, 1), st.integers(0, 300), st.binary(max_size=70)), max_size=4)
)
def test_dump_and_pack_keep_every_byte_of_a_damaged_slice(case, edits):
    data = bytearray(case.data[: case.start(10)])
    for share, removed, added in edits:
        at = int(share * len(data))
        data[at : at + removed] = added
    (path,) = case.open(data).streams[0].paths
    assert cli("pack", input=cli("dump", path).stdout_bytes).stdout_bytes == data


@pytest.mark.parametrize("folder", shared_captures("[0-9]*"))
def test_real_streams_with_bytes_removed(folder, capture_of):
    chance = random.Random(1)
    for stream in filter(lambda stream: stream.has_records, ms.Capture(folder).streams):
        records = [record.pack() for record in stream.records()][:100]
        data, size = b"".join(records), len(records[0])
        for _ in range(10):
            index = chance.randrange(len(records))
            at = index * size + chance.randrange(8, size - 7)
            capture = capture_of(stream.name, data[:at] + data[at + 7 :])
            found = [record.pack() for record in capture.records()]
            # After a splice, a device's log that looks like padding goes too.
            allowed = [records[:index] + records[index + more :] for more in (1, 2)]
            assert found in allowed[: 1 if stream.device is None else 2], (stream, at)
            assert len(capture.problems) == 1
