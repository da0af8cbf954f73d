"""The native loops against plain Python."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mscodec as ms
from mscodec._columns import Strings, put, take, take_items, take_offsets, task_keys
from mscodec._columns.interning import intern_rows
from mscodec._columns.intervals import Intervals
from mscodec._columns.search import KeyIndex, SpanIndex, sort_by
from mscodec.analysis._host.tensor_lists import TensorLists
from mscodec.analysis._reading.records import RecordInterner

many = settings(max_examples=150)
small = st.integers(0, 30)


def u64(values):
    return np.array(values, np.uint64)


def i32(values):
    return np.array(values, np.int32)


@many
@given(st.lists(st.tuples(st.integers(-1, 3), small | st.just(2**64 - 1)), max_size=300))
def test_sorting_is_stable_by_group_and_key(pairs):
    rows, keys, offsets = sort_by(u64([k for _, k in pairs]), i32([g for g, _ in pairs]), 4)
    expected = sorted((i for i, (g, _) in enumerate(pairs) if g >= 0), key=pairs.__getitem__)
    assert rows.tolist() == expected
    assert keys.tolist() == [pairs[i][1] for i in expected]
    assert offsets.tolist() == [sum(0 <= g < bound for g, _ in pairs) for bound in range(5)]


@many
@given(st.lists(st.tuples(small, small), max_size=20), st.lists(small, max_size=20), st.booleans())
def test_a_tick_finds_the_latest_begun_span_that_holds_it(spans, ticks, closed):
    index = SpanIndex(
        u64([b for b, _ in spans]),
        u64([e for _, e in spans]),
        i32([0] * len(spans)),
        1,
        closed=closed,
    )
    group = i32([0] * len(ticks))
    for tick, row in zip(
        ticks, take(index.rows, index.find(u64(ticks), group)).tolist(), strict=True
    ):
        holding = [(b, -e) for b, e in spans if b and b - closed < tick <= e]
        assert (None if row < 0 else (spans[row][0], -spans[row][1])) == max(holding, default=None)


@many
@given(st.lists(st.integers(0, 9000) | st.integers(0, 2**64 - 1)), st.lists(st.integers(0, 9000)))
def test_keys_find_their_last_row(keys, others):
    index, last = KeyIndex(u64(keys)), {key: row for row, key in enumerate(keys)}
    assert index.find(u64(keys + others)).tolist() == [last.get(key, -1) for key in keys + others]
    assert index.repeats == (len(last) < len(keys))


@pytest.mark.parametrize("size", [16, 40, 64, 96, 256])
def test_records_share_a_code_if_they_agree_in_flag_and_under_their_mask(size):
    random = np.random.default_rng(size)
    masks = random.integers(256, size=(3, size), dtype=np.uint8)
    masks[:, :4] = 0xFF
    # Near twins, which differ in one bit that may or may not count.
    records = np.repeat(random.integers(256, size=(1, size), dtype=np.uint8), 5000, axis=0)
    records[np.arange(5000), random.integers(size, size=5000)] ^= 1 << random.integers(
        8, size=5000, dtype=np.uint8
    )
    records[:, :4] = random.integers(5, size=(5000, 1), dtype=np.uint32).view(np.uint8)
    interner, known = RecordInterner([bytes(mask) for mask in masks]), {}
    for flag, block in zip((False, True, False), np.split(records, [1999, 4000]), strict=True):
        codes, words = np.empty(len(block), np.int32), np.empty(len(block), np.uint64)
        interner.feed(block.reshape(-1).data, flag, codes, [(words, 8)])
        keys = [(flag, bytes(row & masks[min(row[0], 2)])) for row in block]
        assert codes.tolist() == [known.setdefault(key, len(known)) for key in keys]
        assert words.tobytes() == block[:, 8:16].tobytes()
    rows, flags = interner.distinct()
    assert rows == b"".join(row for _, row in known)
    assert flags.tolist() == [flag for flag, _ in known]


def test_a_task_key_holds_the_low_bits_of_its_stream_and_batch():
    keys = task_keys(i32([1, -1, 0x10002]), i32([2, 0x10003, -1]), u64([3, 2**32 - 1, 0]))
    assert keys.tolist() == [0x0001_0002_00000003, 0xFFFF_0003_FFFFFFFF, 0x0002_FFFF_00000000]


def test_interning_numbers_rows_in_order_of_appearance():
    random = np.random.default_rng(0)
    columns = [
        random.integers(n, size=20_000).astype(t) for n, t in ((2, "?"), (50, "i4"), (60, "u8"))
    ]
    codes, first = intern_rows(*columns)
    seen = {}
    assert codes.tolist() == [seen.setdefault(row, len(seen)) for row in zip(*columns, strict=True)]
    assert first.tolist() == np.unique(codes, return_index=True)[1].tolist()


@many
@given(st.lists(st.lists(small, max_size=12), max_size=6), st.lists(st.integers(-1, 5)))
def test_taking_lists(lists, rows):
    offsets = i32([0, *np.cumsum([len(items) for items in lists])])
    expected = [lists[row] if 0 <= row < len(lists) else [] for row in rows]
    values = np.array([item for items in lists for item in items], np.int64)
    assert np.diff(take_offsets(offsets, i32(rows))).tolist() == list(map(len, expected))
    assert take_items(offsets, values, i32(rows)).tolist() == [x for xs in expected for x in xs]


def test_putting_keeps_the_last_or_the_first():
    rows = i32([2, -1, 0, 2])
    assert put(4, rows).tolist() == [2, -1, 3, -1]
    assert put(4, rows, i32([5, 6, 7, 8]), keep_first=True).tolist() == [7, -1, 5, -1]


@many
@given(*[st.lists(st.tuples(small, small), max_size=8)] * 2)
def test_intervals_are_sets_of_time(ours, theirs):
    def points(pairs):
        return {point for start, end in pairs for point in range(start, end)}

    def as_points(intervals):
        assert (intervals.start[1:] > intervals.end[:-1]).all()
        assert (intervals.end > intervals.start).all()
        return points(zip(intervals.start.tolist(), intervals.end.tolist(), strict=True))

    a, b = (Intervals.merged(*np.array(p, np.int64).reshape(-1, 2).T) for p in (ours, theirs))
    assert as_points(a | b) == points(ours) | points(theirs)
    assert as_points(a - b) == points(ours) - points(theirs)
    assert a.total == len(points(ours))


@many
@given(
    st.lists(st.none() | st.text("ab\0é\udcff", max_size=20), max_size=600),
    st.text("ab", max_size=2),
)
def test_equal_texts_have_equal_codes(texts, edge):
    strings, known = Strings(), list(dict.fromkeys(text for text in texts if text is not None))
    codes = strings.codes(texts)
    assert codes.tolist() == [-1 if text is None else known.index(text) for text in texts]
    assert list(strings.texts) == known
    assert strings.among(codes, edge).tolist() == [text == edge for text in texts]
    for ours, plain in ((strings.start_with, str.startswith), (strings.end_with, str.endswith)):
        assert ours(codes, edge).tolist() == [t is not None and plain(t, edge) for t in texts]
    places, used = strings.in_use(codes[::-1])
    assert used.tolist() == [code for code in dict.fromkeys(codes[::-1].tolist()) if code >= 0]
    assert take(used, places).tolist() == codes[::-1].tolist()


tensor_words = st.lists(st.sampled_from([0, 1, 1, 1, 2**32 - 1]), min_size=11, max_size=11)


@many
@given(
    st.lists(
        st.tuples(st.integers(0, 5), st.lists(tensor_words, min_size=5, max_size=5)), max_size=40
    )
)
def test_lists_of_tensors_are_equal_whatever_their_unused_slots_hold(records):
    block = np.zeros(len(records), ms.TensorInfo.dtype)
    expected = []
    for record, (count, slots) in zip(block, records, strict=True):
        record["tensor_num"] = count
        record["tensors"] = [(*words[:3], words[3:]) for words in slots]
        ends = ([*words, 0].index(0, 3) for words in slots[:count])
        expected.append(
            [words[:end] + [0] * (11 - end) for words, end in zip(slots, ends, strict=False)]
        )
    lists = TensorLists()
    codes = lists.feed(memoryview(block.tobytes() * 2))
    distinct = [own for place, own in enumerate(expected) if own not in expected[:place]]
    assert codes.tolist() == list(map(distinct.index, expected)) * 2
    lengths, words = lists.tensors(codes[: len(records)])
    assert lengths.tolist() == list(map(len, expected))
    assert words.tolist() == [tensor for own in expected for tensor in own]
