"""The CSV files where the vendor's are faulty or no capture shows them."""

import csv
import errno
import io
from decimal import Decimal

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scenes import Scene, nameless

import mscodec as ms
from mscodec import records as r
from mscodec.analysis import load
from mscodec.export import write_csv
from mscodec.export._csv import cells, writing
from mscodec.export._text import chunks
from mscodec.export._text.lines import Printer

from support import SAMPLE, cli


@pytest.fixture
def scene(tmp_path):
    return Scene(tmp_path)


def exported(scene, table, *columns, **options):
    folder = scene.path.parent / "out"
    write_csv(scene.load(), folder, **options)
    with (folder / f"{table}.csv").open(newline="", encoding="utf-8") as file:
        return [tuple(row[name] for name in columns) for row in csv.DictReader(file)]


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ('a,b "c"', 'a,b "c"'),
        ("矩阵 乘", "矩阵 乘"),
        ("=SUM(A1)", "'=SUM(A1)"),
        (" -1+2,3", "' -1+2,3"),
        ("@x", "'@x"),
        ("-1", "'-1"),
        ("\tx", "'\tx"),
        ("\x1b[31m", "\\x1b[31m"),
        (b"bad\xff", "bad\\xff"),
    ],
)
def test_a_name_stays_one_cell_of_text(scene, name, cell):
    scene.span(10000, 5, 100, 110)
    scene.basic(110, name, name)
    scene.track(105, 1, kernel=name)
    scene.call(name, 90, 120)
    scene.model(1, 1, 500)
    scene.info(ms.FusionOpInfo, 110, op_name=scene.name(name), fusion_op_ids=[scene.name(name)])
    scene.run(200, 300, 1)
    assert exported(scene, "op_summary", "Op Name", "OP Type", "Task ID") == [(cell, cell, "1")]
    assert exported(scene, "task_time", "kernel_name") == [(cell,)]
    assert exported(scene, "op_statistic", "OP Type") == [(cell,)]
    assert exported(scene, "fusion_op", "Fusion Op", "Original Ops") == [(cell, cell)]
    assert (cell,) in exported(scene, "api_statistic", "API Name")


@pytest.mark.parametrize("name", ["two\nlines", "two\r\nlines", "two\rlines"])
def test_a_line_break_stays_in_its_cell(name):
    line = io.StringIO(f"{cells.cell(name).decode()},1\n", newline="")
    assert list(csv.reader(line)) == [[name, "1"]]


@nameless
@pytest.mark.parametrize("contexts", [(0, 1, 2), (2, 1, 0)])
def test_sub_tasks_hide_their_outer_task_in_any_order_and_only_on_their_device(scene, contexts):
    scene.run(100, 200, 1)
    for place, context in enumerate(contexts):
        scene.run(110 + place, 190, 1, context=context, kind=r.SubTaskType.SDMA)
    scene.device = 1
    scene.run(50, 60, 1)
    assert exported(scene, "task_time", "Device_id", "kernel_type") == [
        *[("0", "SDMA")] * 3,
        ("1", "AI_CORE"),
    ]
    assert exported(scene, "task_time", "Device_id", sub_tasks=False) == [("1",)]


@nameless
def test_starts_sort_as_numbers_and_ties_by_ids(tmp_path):
    scene = Scene(tmp_path, start_ns=10**9)
    for begin, task, stream in ((9 * 10**9, 1, 1), (5, 9, 2), (5, 8, 2), (5, 10, 1)):
        scene.run(begin, begin + 1, task, stream)
    assert exported(scene, "task_time", "task_id") == [("10",), ("8",), ("9",), ("1",)]


def test_waits_are_exact_and_start_anew_on_each_device(scene, monkeypatch):
    monkeypatch.setattr(chunks, "CHUNK_ROWS", 2)
    for scene.device in (0, 1):
        for task, (begin, end) in enumerate([(1000, 2000), (2040, 5000), (3000, 3001)]):
            scene.launch(100 * scene.device + 20 * task + 1, "op", task)
            scene.run(begin, end, task)
    waits = [("0",), ("0.040000",), ("0.000000",)]
    assert exported(scene, "op_summary", "Task Wait Time(us)") == waits * 2


@nameless
def test_step_trace_pads_short_rows_with_a_pair_for_each_reduce(scene):
    for mark in [
        (10, 0),
        (11, 10000),
        (14, 10001),
        (15, 10002),
        (19, 10003),
        (20, 1),
        (30, 0),
        (40, 1),
    ]:
        scene.mark(*mark)
    scene.run(12, 13, 1)
    write_csv(scene.load(), scene.path.parent / "out")
    header, first, second = (scene.path.parent / "out" / "step_trace.csv").read_text().splitlines()
    assert header.endswith("Model ID" + ",Reduce Start(us),Reduce Duration(us)" * 2)
    assert first.endswith(",1,1700000000000000.011\t,0.003,1700000000000000.015\t,0.004")
    assert second == "0,2,N/A,N/A,1700000000000000.040\t,0.010,N/A,N/A,N/A,1" + ",N/A" * 4


def test_only_communication_gives_the_short_op_summary(tmp_path):
    scene = Scene(tmp_path, level=0)
    scene.collective(100, "hcom_", [(1, 1, {})])
    scene.run(200, 300, 1)
    files = write_csv(scene.load(), tmp_path / "out")
    assert {path.stem for path in files} == {"task_time", "op_summary", "api_statistic"}
    header, row = (tmp_path / "out" / "op_summary.csv").read_text().splitlines()
    assert header.split(",")[10:] == ["Task Wait Time(us)", "Context ID"]
    assert row.endswith(",hcom_,N/A,COMMUNICATION,1700000000000000.200\t,0.100,0,N/A")


@nameless
def test_a_table_that_is_now_empty_does_not_linger(scene, tmp_path):
    write_csv(load(SAMPLE), tmp_path / "out")
    scene.run(1, 2, 1)
    exported(scene, "task_time")
    assert [path.name for path in (tmp_path / "out").iterdir()] == ["task_time.csv"]


@pytest.mark.parametrize(
    ("failure", "code", "message"),
    [
        (KeyboardInterrupt(), 130, "interrupted"),
        (OSError(errno.ENOSPC, "No space left"), 2, "No space"),
    ],
)
def test_a_broken_off_export_leaves_nothing(tmp_path, monkeypatch, failure, code, message):
    def fail_on_the_third(count, new_tool, make, write):
        started.append(write(b"half a row"))
        if len(started) == 3:
            raise failure

    started = []
    monkeypatch.setattr(writing, "write_chunks", fail_on_the_third)
    result = cli("export", SAMPLE, "-o", tmp_path)
    assert (result.exit_code, list(tmp_path.iterdir())) == (code, [])
    assert message in result.stderr


def printed(style, value):
    file = io.BytesIO()
    file.write(Printer().print([(style, np.array([value]), b"", b"N/A")], 1))
    return file.getvalue().decode()


@settings(max_examples=300)
@given(st.integers(-(2**63) + 1, 2**63 - 1) | st.integers(0, 18).map(lambda n: 10**n))
def test_integers_print_exactly(value):
    whole, rest = divmod(abs(value), 1000)
    assert printed("integer", value) == str(value)
    assert printed("micros", value) == f"{'-' * (value < 0)}{whole}.{rest:03d}"


@settings(max_examples=200)
@given(
    st.sampled_from([0, 10**9, 10**18, 2**63 - 1 - 10**10]),
    st.lists(st.integers(-(10**10), 10**10) | st.sampled_from([-1, 0, 10**9 - 1, 10**9])),
)
def test_times_print_exactly_as_they_go_from_second_to_second(near, steps):
    times = [near + step for step in steps]
    text = Printer().print([("micros", np.array(times, np.int64), b" ", b"")], len(times))
    assert bytes(text).decode().split() == [f"{Decimal(ns) / 1000:.3f}" for ns in times]


@pytest.mark.parametrize(
    ("value", "fixed", "short", "trim"),
    [
        (0.0, "0.000", "0.0", "0"),
        (47.1, "47.100", "47.1", "47.1"),
        (0.9234, "0.923", "0.923", "0.923"),
        (99.9996, "100.000", "100.0", "100"),
        (-2.05, "-2.050", "-2.05", "-2.05"),
        (1e18, f"{10**18}.000", f"{10**18}.0", str(10**18)),
        (float("nan"), "N/A", "N/A", "N/A"),
    ],
)
def test_the_three_styles_of_decimal(value, fixed, short, trim):
    assert [printed(style, value) for style in ("fixed", "short", "trim")] == [fixed, short, trim]
