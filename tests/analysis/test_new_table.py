"""The declaration in docs/architecture.md is all that a new table needs."""

import csv
import multiprocessing
import struct
from concurrent.futures import ProcessPoolExecutor

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from analysis.new_table import use_the_new_table
from scenes import EPOCH, Scene, tick

import mscodec as ms
from mscodec.analysis._internal import TABLES

from support import SAMPLE

#: Device, time and speed.
SAMPLES = [(0, 1000, 900), (0, 2500, 1200), (0, 4000, 1100), (1, 3000, 70)]
ROWS = [(device, EPOCH + time, speed) for device, time, speed in SAMPLES]


def values(table):
    return list(
        zip(*table.select(["device", "time_ns", "speed"]).to_pydict().values(), strict=True)
    )


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("out")


@pytest.fixture(scope="module")
def found(tmp_path_factory, out):
    scene = Scene(tmp_path_factory.mktemp("fan"))
    for scene.device in (0, 1):
        scene.launch(1 + 100 * scene.device, "op", 1)
        scene.run(500, 600, 1)
    capture = scene.save()
    for device, time, speed in SAMPLES:
        with (capture / f"device_{device}/data/fan.data.{device}.slice_0").open("ab") as file:
            file.write(struct.pack("<QI4x", tick(time), speed))
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as process:
        return process.submit(use_the_new_table, capture, out).result()


def test_it_is_a_table_with_rows_or_without(found):
    assert values(found["table"]) == ROWS
    assert (len(found["empty"]), found["empty"].schema) == (0, found["table"].schema)


def test_it_is_selected_from(found):
    assert values(found["window"]) == [ROWS[1], ROWS[3]]
    assert values(found["device"]) == [ROWS[3]]


def test_its_stream_counts_as_read_and_its_damage_is_a_problem(found):
    assert [finding for finding in found["findings"] if "fan" in finding["message"]] == []
    (problem,) = found["problems"]
    assert (problem["kind"], problem["file"]) == ("truncated", "device_1/data/fan.data.1.slice_0")


def test_it_is_in_every_format(found, out):
    with (out / "fan.csv").open(newline="") as file:
        assert list(csv.reader(file)) == [
            ["Device_id", "Timestamp(us)", "Speed(rpm)"],
            *([str(d), f"{ns // 1000}.{ns % 1000:03}\t", str(speed)] for d, ns, speed in ROWS),
        ]
    assert values(pq.read_table(out / "fan_speeds")) == ROWS
    assert found["database"] == ROWS


@pytest.mark.parametrize("name", ["json", "pftrace"])
def test_it_is_a_counter_of_each_device(found, name):
    first = min(time for _, _, time, _ in found[name])
    assert sorted((label, time - first, speed) for label, _, time, speed in found[name]) == [
        (f"NPU {device}", time - 1000, speed) for device, time, speed in SAMPLES
    ]


def test_a_new_format_is_a_choice_of_the_command(found, out):
    assert (out / "fan_speeds.txt").read_text() == "4"


@pytest.mark.parametrize("name", TABLES)
def test_profile_has_a_typed_property_for_each_table(name):
    assert name in vars(ms.Profile)
    assert isinstance(getattr(ms.load(SAMPLE), name), pa.Table)
