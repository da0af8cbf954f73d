"""The small files of a folder: as people save them, missing, and damaged."""

import json
from fractions import Fraction

import pytest

import mscodec as ms
from mscodec.capture import Clock

pytestmark = pytest.mark.usefixtures("quiet")

WALL, DEVICE_WALL = 1_700_000_000_000_000_000 - 5_000_000_000, 1_700_000_000_000_012_000 - 5 * 10**9
HOST = Clock(Fraction(100), 500_000_100, WALL + 5_000_001_000)
DEVICE = Clock(Fraction("49.999001"), 250_000_000, DEVICE_WALL + 5_000_002_000 + 570)


def files_of(device):
    suffix, folder = ("", "host") if device is None else (f".{device}", f"device_{device}")
    chip = {"id": device, "hwts_frequency": "49.999001", "ai_core_num": 24}
    late = 0 if device is None else 12
    files = {
        f"info.json{suffix}": {
            "platform_version": "5",
            "CPU": [{"Frequency": "100.000000"}],
            "DeviceInfo": [] if device is None else [chip],
        },
        "sample.json": {"prof_level": "level1"},
        f"start_info{suffix}": {
            "collectionTimeBegin": str(1_700_000_000_000_000 + late),
            "clockMonotonicRaw": "5000000000",
        },
        f"end_info{suffix}": {"collectionTimeEnd": "1700000009000000"},
        "host_start.log": "[Host]\nclock_monotonic_raw: 5000001000\ncntvct: 500000100\n",
    }
    if device is not None:
        del files["host_start.log"]
        files[f"host_start.log{suffix}"] = (
            "[Device0]\nclock_monotonic_raw: 5000002000\ncntvct: 500000200\ncntvct_diff: 57\n"
        )
        files[f"dev_start.log{suffix}"] = "clock_monotonic_raw: 4999000000\ncntvct: 250000000\n"
    return {f"{folder}/{name}": content for name, content in files.items()}


def write(root, devices=(0,), dump=json.dumps, save=str.encode):
    for device in (None, *devices):
        for name, content in files_of(device).items():
            text = content if isinstance(content, str) else json.dumps(content)
            (root / name).parent.joinpath("data").mkdir(parents=True, exist_ok=True)
            (root / name).write_bytes(save(content if isinstance(content, str) else dump(content)))
            (root / f"{name}.done").write_text(f"filesize:{len(text)}\n")
    return root


def facts(capture):
    clocks = capture.host.clock, capture.devices[0].clock
    return (*clocks, capture.chip, capture.level, capture.end_ns - capture.start_ns)


def as_numbers(content):
    if isinstance(content, dict):
        return {key: as_numbers(value) for key, value in content.items()} | {"new": None}
    if isinstance(content, list):
        return list(map(as_numbers, content))
    return (
        json.loads(content) if str(content)[0].isdigit() and isinstance(content, str) else content
    )


@pytest.mark.parametrize(
    "form",
    [
        {},
        {"dump": lambda content: json.dumps(content, indent=4)},
        {"dump": lambda content: json.dumps(as_numbers(content))},
        {"save": lambda text: text.encode("utf-8-sig")},
        {"save": lambda text: text.encode("utf-16")},
        {"save": lambda text: text.replace("\n", "\r\n").encode()},
        {"save": lambda text: text.rstrip().encode()},
    ],
    ids=["plain", "indented", "numbers", "BOM", "UTF-16", "CRLF", "no last line end"],
)
def test_as_people_save_them(tmp_path, form):
    capture = ms.Capture(write(tmp_path, **form), strict=True)
    assert facts(capture) == (HOST, DEVICE, "910B", 1, 9 * 10**9)


def test_a_host_without_a_frequency_counts_nanoseconds(tmp_path):
    (write(tmp_path) / "host/info.json").write_text('{"CPU":[{"Frequency":""}]}')
    (tmp_path / "host/host_start.log").unlink()
    assert ms.Capture(tmp_path, strict=True).host.clock.to_unix_ns(123) == WALL + 123


@pytest.mark.parametrize("damaged", [False, True], ids=["missing", "damaged"])
@pytest.mark.parametrize(
    ("name", "host", "device", "effect"),
    [
        ("host/info.json", HOST, DEVICE, "that of device_0/info.json.0 is used"),
        ("host/sample.json", HOST, DEVICE, "that of device_0/sample.json is used"),
        (
            "host/start_info",
            Clock(HOST.frequency, HOST.anchor_tick, HOST.anchor_ns + 12_000),
            DEVICE,
            "may shift times",
        ),
        (
            "host/host_start.log",
            Clock(HOST.frequency, 500_000_200, WALL + 5_000_002_000),
            DEVICE,
            "that of device_0/host_start.log.0 is used",
        ),
        (
            "device_0/start_info.0",
            HOST,
            Clock(DEVICE.frequency, DEVICE.anchor_tick, DEVICE.anchor_ns - 12_000),
            "that of host/start_info is used",
        ),
        ("device_0/info.json.0", HOST, DEVICE, "those of the other devices are used"),
        ("device_0/host_start.log.0", HOST, Clock(DEVICE.frequency), "no wall times"),
        ("device_0/dev_start.log.0", HOST, Clock(DEVICE.frequency), "no wall times"),
    ],
)
def test_one_file_is_lost(tmp_path, damaged, name, host, device, effect):
    path = write(tmp_path, devices=(0, 1)) / name
    path.write_bytes(path.read_bytes()[:-3]) if damaged else path.unlink()
    capture = ms.Capture(tmp_path)
    assert facts(capture)[:4] == (host, device, "910B", 1)
    assert {problem.file for problem in capture.problems} == {name}
    assert any(effect in problem.effect for problem in capture.problems)
    assert (capture.problems[0].kind == "bad_metadata") == damaged
    with pytest.raises(ms.DamageError, match=name):
        facts(ms.Capture(tmp_path, strict=True))


def test_the_only_device_has_no_info(tmp_path):
    (write(tmp_path) / "device_0/info.json.0").unlink()
    capture = ms.Capture(tmp_path)
    assert capture.devices[0].clock == Clock(Fraction(50), DEVICE.anchor_tick, DEVICE.anchor_ns)
    assert any("usual 50 MHz" in problem.effect for problem in capture.problems)
    (tmp_path / "host/info.json").unlink()
    assert [folder.clock for folder in ms.Capture(tmp_path).folders] == [None, None]


def test_a_log_cut_inside_its_count_is_noticed_without_a_marker(tmp_path):
    path = write(tmp_path) / "device_0/dev_start.log.0"
    path.with_name(f"{path.name}.done").unlink()
    path.write_bytes(path.read_bytes()[:-1])
    assert ms.Capture(tmp_path, strict=True).devices[0].clock == DEVICE
    path.write_bytes(path.read_bytes()[:-1])
    clock = ms.Capture(tmp_path).devices[0].clock
    assert (clock.anchor_ns, clock.duration_ns(49_999_001)) == (None, 10**9)


@pytest.mark.parametrize(
    "text", ["", "[]", "[" * 100_000, '{"CPU": 1' + "0" * 5000 + "}", "\0" * 99], ids=len
)
def test_json_that_is_of_no_use(tmp_path, text):
    (write(tmp_path) / "host/info.json").write_text(text)
    capture = ms.Capture(tmp_path)
    assert capture.host.clock == HOST
    assert capture.problems[-1].kind == "missing_metadata"
