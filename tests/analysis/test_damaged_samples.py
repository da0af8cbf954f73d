"""A cut or corrupt sample costs that sample, and is reported."""

import json
import random
import re

import numpy as np
import pytest
from analysis.sampling import capture_with, ddr, hbm, line, llc, memory, module, qos, soc, values
from export.traces import drawn
from scenes import EPOCH

import mscodec as ms
from mscodec.analysis._samples import blocks, source
from mscodec.capture import Stream
from mscodec.capture._internal import LINE_FORMATS
from mscodec.capture._streams import slice_reader

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")

ROUNDS = [hbm(us, 625, 0, stack) for us in range(10, 70, 10) for stack in (0, 1)]


def read(folder, name, slices, table, *columns):
    profile = ms.load(capture_with(folder, {name: slices}))
    return values(getattr(profile, table), *columns), values(profile.problems, "kind", "count")


@pytest.mark.parametrize(
    "damaged",
    [
        b"\xff" * 24,
        bytes(24),
        hbm(10**9, 625),
        hbm(2**62, 625),
        hbm(40, 2**64 - 1),
        hbm(40, 625, stack=2**20),
    ],
    ids=["ones", "zeros", "late", "far", "count", "stack"],
)
def test_a_corrupt_sample_is_left_out_and_its_successor_has_no_rate(tmp_path, damaged):
    data = b"".join([*ROUNDS[:6], damaged, *ROUNDS[7:]])
    rows, problems = read(tmp_path, "hbm.data", data, "hbm", "us", "stack", "bandwidth")
    assert rows[5:] == [(30, 1, 2), (40, 1, 2), (50, 0, None), (50, 1, 2), (60, 0, 2), (60, 1, 2)]
    assert problems == [("malformed", 1)]


def test_strict_refuses_a_corrupt_sample(tmp_path):
    path = capture_with(tmp_path, {"hbm.data": ROUNDS[0] + b"\xff" * 24})
    with pytest.raises(ms.DamageError, match=r"hbm\.data\.0\.slice_0: 1 sample with an impossible"):
        _ = ms.load(path, strict=True).hbm


def test_a_cut_sample(tmp_path):
    rows, problems = read(tmp_path, "hbm.data", b"".join(ROUNDS)[:-5], "hbm", "bandwidth")
    assert (rows, problems) == ([None] * 2 + [2] * 9, [("truncated", 1)])


def test_no_rate_spans_a_missing_slice(tmp_path):
    slices = [b"".join(ROUNDS[:4]), None, b"".join(ROUNDS[8:])]
    rows, problems = read(tmp_path, "hbm.data", slices, "hbm", "bandwidth")
    assert (rows, problems) == ([None, None, 2, 2] * 2, [("missing_slice", 1)])


def test_a_time_that_stands_still_or_goes_back_gives_no_rate(tmp_path):
    data = b"".join(hbm(us, 625) for us in (100, 110, 110, 120, 5, 140, 150))
    rows, problems = read(tmp_path, "hbm.data", data, "hbm", "bandwidth")
    assert (rows, problems) == ([None, 2, None, 2, None, None, 2], [("malformed", 1)])


def test_a_long_pause_is_no_damage(tmp_path):
    times = [10, 20, 10**10, 10**10 + 10]
    found = read(tmp_path, "hbm.data", b"".join(hbm(us, 1) for us in times), "hbm", "us")
    assert found == (times, [])


def test_an_offset_of_32_bits_wraps(tmp_path):
    times = [i * 2**25 for i in range(1, 300)]
    data = b"".join(memory(us % 2**32, 1) for us in times)
    assert read(tmp_path, "npu_mem.app", data, "device_memory", "us") == (times, [])


@pytest.mark.parametrize(
    ("kept", "has_end"),
    [
        ([(80, 180)], True),
        ([(1, 50), (73, 180)], True),
        ([(1, 50), (73, 180)], False),
        ([(1, 3), (70, 180)], False),
        ([(1, 10), (160, 180)], True),
        ([(1, 10), (20, 180)], True),
    ],
)
def test_a_wrap_may_lie_in_lost_slices(tmp_path, kept, has_end):
    runs = [range(first * 60 * 10**6, last * 60 * 10**6 + 1, 10**7) for first, last in kept]
    slices = [part for run in runs for part in (None, b"".join(memory(t % 2**32, 1) for t in run))]
    path = capture_with(tmp_path, {"npu_mem.app": slices[kept[0][0] == 1 :]})
    (end_info,) = path.glob("device_0/end_info*")
    end_us = EPOCH // 1000 + runs[-1][-1] + 5000
    end_info.write_text(json.dumps({"collectionTimeEnd": str(end_us)} if has_end else {}))
    assert values(ms.load(path).device_memory, "us") == [us for run in runs for us in run]


@pytest.mark.parametrize("total", [3, 10**15])
def test_one_wrong_total_of_hccs_gives_no_rate(tmp_path, total):
    text = b"".join(line(us, total if us == 30 else us * 1000, 0) for us in range(10, 60, 10))
    found = read(tmp_path, "hccs.data", text, "hccs", "us", "tx_bandwidth")
    assert found == ([(10, None), (20, 1), (40, 1), (50, 1)], [("malformed", 1)])


@pytest.mark.parametrize("place", range(4))
@pytest.mark.parametrize("offset", [2**32 - 1, 2**31 + 20])
def test_one_damaged_offset_is_no_wrap(tmp_path, place, offset):
    times = [10, 20, 30]
    data = b"".join(memory(us, 1) for us in [*times[:place], offset, *times[place:]])
    assert read(tmp_path, "npu_mem.app", data, "device_memory", "us") == (times, [("malformed", 1)])


@pytest.mark.parametrize(
    ("name", "table", "data"),
    [
        ("llc.data", "llc", llc(10, [1] * 8) + llc(20, [1] * 5) + llc(30, [1] * 8)),
        ("llc.data", "llc", llc(10, [1] * 8) + hbm(20, 1, event=2**31) + llc(30, [1] * 8)),
        ("ddr.data", "ddr", b"".join(ddr(us, 1) for us in (10, 10, 20, 30, 30))),
        ("npu_mem.data", "device_memory", memory(10, 1) + memory(20, 2**63) + memory(30, 1)),
        ("npu_module_mem.data", "module_memory", module(10, 1, 1) + bytes(24) + module(30, 1, 1)),
        ("hccs.data", "hccs", line(10, 1, 1) + b"9999999:1 2 2\n" + line(30, 3, 3)),
        ("qos.data", "qos", qos(10) + b"\xff" * 64 + qos(30)),
        (
            "npu_module_mem.data",
            "module_memory",
            module(10, 1, 1) + module(20, 1, 2**62) + module(30, 1, 1),
        ),
    ],
    ids=range(8),
)
def test_other_samples_that_are_incomplete_or_absurd(tmp_path, name, table, data):
    times = [10] * 10 + [30] * 10 if table == "qos" else [10, 30]
    assert read(tmp_path, name, data, table, "us") == (times, [("malformed", 1)])


def test_levels_are_found_again_by_their_signature(tmp_path):
    records = [soc(us, 28, b"", counter=us) for us in range(1, 9)]
    data = b"".join([*records[:3], records[3][:-9], *records[4:]])
    rows, problems = read(tmp_path, "stars_soc_profile.data", data, "on_chip_levels", "us")
    assert (rows, problems) == ([1, 2, 3, 5, 6, 7, 8], [("misaligned", 1)])


@pytest.mark.parametrize(
    "bad",
    [
        b"garbage",
        b"\0\0\0",
        b"500:20000 1",
        b"500:20000 1 2 3",
        b"500:20000 -1 2",
        b"500:20000 1 nan",
        b"500:1000000000 1 2",
        b"500:20000 1 18446744073709551616",
        b"9" * 10_000,
    ],
    ids=lambda bad: repr(bad[:30]),
)
def test_a_malformed_line(tmp_path, monkeypatch, bad):
    monkeypatch.setattr(slice_reader, "BLOCK_BYTES", 1000)
    header = b"time sent received\r\n"
    text = header + line(10, 0, 0) + bad + b"\n\n" + header + line(30, 20_000, 0)
    found = read(tmp_path, "hccs.data", text, "hccs", "us", "tx_bandwidth")
    assert found == ([(10, None), (30, 1)], [("malformed", 1)])


def test_a_last_line_without_its_end_counts_only_if_the_marker_says_so(tmp_path):
    text = line(10, 1, 1) + line(20, 2, 22)[:-1]
    assert read(tmp_path, "hccs.data", text, "hccs", "rx_bytes") == ([1], [("truncated", 1)])
    (tmp_path / "PROF_1/device_0/data/hccs.data.0.slice_0.done").write_text(
        f"filesize:{len(text)}\n"
    )
    assert values(ms.load(tmp_path, strict=True).hccs, "rx_bytes") == [1, 22]


def test_no_line_is_joined_across_a_missing_slice(tmp_path):
    slices = [line(10, 1, 1) + line(20, 2, 22)[:-2], None, b"4\n" + line(50, 5, 5)]
    rows, problems = read(tmp_path, "hccs.data", slices, "hccs", "rx_bytes")
    assert rows == [1, 5]
    assert problems == [("truncated", 1), ("missing_slice", 1), ("malformed", 1)]


def test_lines_are_parsed_as_a_regular_expression_does():
    generator, form = random.Random(1), re.compile(rb"\s*(\d+):(\d+)\s+(\d+)\s+(\d+)\s*")
    pieces = [b"1", b"07", b"9" * 9, b"18446744073709551615", b" ", b"\t", b":", b".", b"x", b"\r"]
    for _ in range(300):
        parts = [b"1", b":", b"2", b" ", b"3", b" ", b"4"]
        parts[(at := generator.randrange(8)) : at + generator.randrange(2)] = generator.choices(
            pieces, k=generator.randrange(3)
        )
        expected = []
        if match := form.fullmatch(text := b"".join(parts)):
            seconds, ns, *totals = map(int, match.groups())
            if ns < 10**9 and seconds < 2**64 // 10**9 and max(totals) < 2**64:
                expected = [[seconds * 10**9 + ns, *totals]]
        columns, odd = LINE_FORMATS["hccs"].parse(text + b"\n")
        assert (np.array([*columns.values()]).T.tolist(), len(odd)) == (expected, not expected)


def test_blocks_and_threads_change_nothing(tmp_path, monkeypatch):
    data = b"".join(hbm(us, us, us % 2, us % 3) for us in range(1, 500))
    path = capture_with(tmp_path, {"hbm.data": [data[:1000], data[1000:]]})
    whole = ms.load(path, strict=True).hbm
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 100)
    monkeypatch.setattr(blocks, "_FEW_ROWS", 1)
    assert len(whole) == 499 and ms.load(path, jobs=3).hbm == whole


def random_streams(rng):
    """Rounds of uneven length, with foreign records among them."""
    times = [us for us in range(10, 1500, 10) for _ in range(rng.choice((1, 1, 2)))]
    functions = [rng.choice((26, 28, 28, 25)) for _ in times] + [28] * 300
    return {
        "ddr.data": [
            ddr(us, rng.randrange(999), event, unit, rng.choice((0xFFFF_FFFF,) * 20 + (7,)))
            for us in times
            for event in (0, 1)
            for unit in (0, 1)
        ],
        "llc.data": [
            llc(us, rng.sample(range(999), rng.choice((8,) * 9 + (5,))), cache)
            for us in times
            for cache in (0, 1)
        ],
        "stars_soc_profile.data": [
            soc(i + 1, function, bytes(16) + rng.randbytes(2), i)
            for i, function in enumerate(functions)
        ],
        "qos.data": [qos(us, *rng.sample(range(999), 10)) for us in times],
    }


@pytest.mark.parametrize("damage", [None, "swap", "blank", "overwrite"])
@pytest.mark.parametrize("overlap", [2, 40])
def test_reading_by_place_gives_what_reading_in_order_does(tmp_path, monkeypatch, damage, overlap):
    rng = random.Random(overlap)
    streams = random_streams(rng)
    for records in streams.values() if damage else ():
        at = rng.randrange(50, len(records))
        size = len(records[at])
        other = {"swap": records[at - 40], "blank": bytes(size), "overwrite": b"\xee" * size}
        records[at] = other[damage]
    path = capture_with(tmp_path, {name: b"".join(records) for name, records in streams.items()})

    def tables():
        profile = ms.load(path, jobs=3)
        names = "ddr", "llc", "accelerator_levels", "on_chip_levels", "qos", "problems"
        return [getattr(profile, name).to_pylist() for name in names]

    with monkeypatch.context() as patch:
        patch.setattr(Stream, "_is_plain_array", lambda stream, cls: False)
        in_order = tables()
    monkeypatch.setattr(blocks, "_BLOCK_BYTES", 1000)
    monkeypatch.setattr(blocks, "_FEW_ROWS", 1)
    monkeypatch.setattr(source, "_OVERLAP", overlap)
    assert all(in_order) and tables() == in_order


def test_without_its_clock_a_sample_has_a_rate_and_no_time(tmp_path):
    hccs = line(10, 0, 0) + line(20, 10_000, 0)
    streams = {"hbm.data": b"".join(ROUNDS[:3]), "hccs.data": hccs, "qos.data": qos(1)}
    (path := capture_with(tmp_path, streams)).joinpath("device_0/dev_start.log.0").unlink()
    profile = ms.load(path)
    assert values(profile.hccs, "us", "tx_bandwidth") == [(None, None), (None, 1)]
    assert set(values(profile.qos, "us")) == {None}
    assert values(profile.hbm, "us") == [10, 10, 20]  # its clock does not need that file
    assert drawn(profile, tmp_path / "t.json", layers="hardware,hbm,hccs,qos").counters == []
    assert "unplaced_clock" in values(profile.problems, "kind")
