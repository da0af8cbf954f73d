"""Bytes cut, flipped and deleted: `load` answers, and tells of what it loses."""

import shutil
from collections import Counter
from statistics import median_low

import pytest
from analysis.editing import copy_of, keep_records, restoring, slices, without
from hypothesis import given
from hypothesis import strategies as st
from scenes import rows

import mscodec as ms
from mscodec.analysis._internal import TABLES
from mscodec.export import write_csv

from support import SAMPLE, shared_captures

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")

#: The start and the stop of collection can explain so many.
MOST_LOST_IN_SILENCE = 8
CAPTURES = [
    pytest.param(SAMPLE, id="sample"),
    *shared_captures("made-mc2"),
    *shared_captures("made-hwts"),
]


@pytest.fixture(scope="module", params=CAPTURES)
def root(request, tmp_path_factory):
    source = next(request.param.glob("PROF_*"))
    copy = tmp_path_factory.mktemp("damage") / "PROF"
    return shutil.copytree(source, copy, copy_function=shutil.copyfile)


def edit(path, how, at, size):
    data = bytearray(path.read_bytes())
    at %= len(data) + 1
    if how == "cut":
        del data[at:]
    elif how == "delete":
        del data[at : at + size]
    elif how == "flip":
        data[at : at + 1] = bytes(byte ^ 1 << size % 8 for byte in data[at : at + 1])
    else:
        data[at : at + size % 9] = b"\xff" * len(data[at : at + size % 9])
    path.write_bytes(data)


def use_in_every_way(root, **selection):
    """Any exception fails the test, and so does a warning of numpy's."""
    profile = ms.load(root, **selection)
    for name in TABLES:
        getattr(profile, name).validate(full=True)
    assert len(profile.summary()["captures"]) == 1
    assert all(path.stat().st_size for path in write_csv(profile, root.parent / "out"))
    return profile


@pytest.fixture(scope="module")
def operators(root):
    return Counter(rows(ms.load(root).operators, "name"))


def assert_losses_are_told(profile, operators):
    lost = operators - Counter(rows(profile.operators, "name"))
    assert lost.total() <= MOST_LOST_IN_SILENCE or profile.problems.num_rows


@given(data=st.data())
def test_any_damage_gives_tables(root, operators, data):
    files = sorted(path for path in root.rglob("*") if path.is_file())
    data_files = [path for path in files if path.suffix.startswith(".slice_")]
    where = st.sampled_from(data_files) | st.sampled_from(files)
    how = st.sampled_from(["flip", "delete", "cut", "fill"])
    one = st.tuples(where, how, st.integers(0, 1 << 16), st.integers(1, 300))
    edits = data.draw(st.lists(one, min_size=1, max_size=6))
    with restoring(path for path, *_ in edits):
        for arguments in edits:
            edit(*arguments)
        profile = use_in_every_way(root)
        assert len(profile.check()["captures"]) == 1
        assert_losses_are_told(profile, operators)
        # A selection that holds nothing is rightly refused.
        if starts := [ns for ns in rows(profile.tasks, "start_ns") if ns]:
            start = median_low(starts)
            use_in_every_way(root, start=start, end=start + 1_000_000)
        if steps := rows(profile.steps, "step"):
            use_in_every_way(root, step=median_low(steps))


@pytest.mark.parametrize("share", [0, 0.25, 0.5])
def test_a_slice_cut_between_records_with_no_marker_to_tell(root, operators, share, tmp_path):
    root = copy_of(root.parent, tmp_path)
    for name in ("api_event", "compact", "additional", "stars_soc", "hwts", "ts_track"):
        for path in (path for path in slices(root, f"{name}.") if "_dic" not in path.name):
            with restoring([path]):
                keep_records(path, without(share, 1))
                assert_losses_are_told(ms.load(root), operators)


def results(root):
    """The rows of tasks and operators. A connection id is a position, so its call stands in."""
    profile = ms.load(root)
    calls = {row.pop("connection_id"): row for row in profile.apis.to_pylist()}
    rows = [*profile.tasks.to_pylist(), *profile.operators.to_pylist()]
    return [row | {"connection_id": calls.get(row["connection_id"])} for row in rows], profile


def dependents(capture, clean, record):
    """The (stream, task) of all that a record bears on, by the rules of the format."""
    if not hasattr(record, "level"):  # a device's log
        ticks = ("start_tick", "end_tick")
        own = [row for row in clean if record.timestamp in map(row.get, ticks)]
        return {(row["stream"], row["task"]) for row in own}
    if isinstance(record, ms.RuntimeTrack):
        return {(record.stream_id, record.task_id & 0xFFFF)}
    if isinstance(record, ms.Api):
        begin, end = record.begin_time, record.end_time
    elif isinstance(record, ms.Event):
        key = record.replace(timestamp=0)
        pair = [e.timestamp for e in capture.records(ms.Event) if e.replace(timestamp=0) == key]
        begin, end = min(pair), max(pair)
    else:
        begin = end = record.timestamp
        for span in capture.records(ms.Api):
            if (span.level, span.thread_id) == (10000, record.thread_id) and (
                span.begin_time < record.timestamp <= span.end_time
            ):
                begin, end = min(begin, span.begin_time), max(end, span.end_time)
    return {
        (track.stream_id, track.task_id & 0xFFFF)
        for track in capture.records(ms.RuntimeTrack)
        if track.thread_id == record.thread_id and begin <= track.timestamp <= end
    }


@pytest.fixture(scope="module")
def clean(root):
    return results(root)[0]


@pytest.mark.parametrize("how", ["mark", "insert", "delete"])
@given(data=st.data())
def test_a_broken_record_costs_only_what_depends_on_it(root, clean, how, data):
    capture = ms.Capture(root)
    tags = (
        "data",
        "task_track",
        "node_basic_info",
        "tensor_info",
        "hccl_info",
        "stars_soc",
        "hwts",
    )
    streams = {stream.name: stream for stream in capture.streams if stream.tag in tags}
    stream = streams[data.draw(st.sampled_from(list(streams)))]
    records, (path,) = list(stream.records()), stream.paths
    index = data.draw(st.integers(0, len(records) - 1))
    size, content = records[index].record_size, bytearray(path.read_bytes())
    if how == "mark":
        content[index * size + (0 if stream.device is None else 2)] ^= 0xFF
    else:
        at, count = index * size + data.draw(st.integers(4, 20)), data.draw(st.integers(3, 19))
        content[at : at + count * (how == "delete")] = b"\x01" * count * (how == "insert")
    affected = dependents(capture, clean, records[index])
    with restoring([path]):
        path.write_bytes(content)
        found, profile = results(root)
        problems = profile.problems.to_pylist()

    def others(rows):
        return [row for row in rows if (row["stream"], row["task"]) not in affected]

    assert others(found) == others(clean)
    place = (path.relative_to(root).as_posix(), index * size)
    assert place in [(problem["file"], problem["offset"]) for problem in problems]
