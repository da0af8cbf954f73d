"""The tables of a device's samples, and all that is made from them."""

import csv
import json
import struct
import subprocess
import sys
import tarfile

import pyarrow.parquet as pq
import pytest
from analysis.sampling import (
    LLC_WRITE,
    capture_with,
    ddr,
    hbm,
    line,
    llc,
    memory,
    module,
    pcie,
    qos,
    soc,
    values,
)
from export.traces import drawn, strict_json
from scenes import EPOCH

import mscodec as ms
from mscodec import records as r
from mscodec.analysis._internal import CounterForm, Table
from mscodec.export import write_csv, write_parquet, write_timeline

from support import SAMPLE, SHARED, cli, needs_shared

MADE = SHARED / "more-captures"
MB_S = 1e9 / 2**20
NETWORK = (100, 5.5, 1_250_000, 10, 999, 1, 2, 7, 2_500_000, 0, 0, 0, 0)
STREAMS = {
    "hbm.data": hbm(10, 5) + hbm(20, 625),
    "llc.data": llc(10, [1] * 8) + llc(20, [2] * 8),
    "ddr.data": ddr(10, 625),
    "npu_mem.app": memory(10, 2048) + memory(20, 5 << 20, 1024) + memory(30, 5 << 20, 1024),
    "npu_mem.data": memory(11, 9 << 20, event=1) + memory(21, 8 << 20, event=1),
    "npu_module_mem.data": module(10, 3, 4096) + module(10, 0, 0) + module(20, 3, 2**63),
    "pcie.data": pcie(10, (1, 3, 2)),
    "hccs.data": b"time sent received\n" + line(10, 0, 0) + line(20, 10_000, 20_000),
    "nic.data": b"time rxPacket/s\n" + line(10, *NETWORK),
    "roce.data": line(10, *NETWORK, 3, 0),
    "qos.data": qos(10, 7, 8),
    "stars_soc_profile.data": soc(10, 26, struct.pack("<2xH12x4Q", 4, 1, 2, 3, 5))
    + soc(10, 26, struct.pack("<2xH12x4Q", 5, 6, 1, 1, 1), 1)
    + soc(20, 28, struct.pack("<16xH", 200 << 3 | 5), 2)
    + soc(30, 25, b"other", 3),
}
SAMPLED = {"device_memory", "module_memory", "hbm", "ddr", "llc", "hccs", "pcie", "nic", "roce"}
SAMPLED |= {"accelerator_levels", "on_chip_levels", "qos"}


@pytest.fixture(scope="module")
def every(tmp_path_factory):
    return capture_with(tmp_path_factory.mktemp("all"), STREAMS, {"qosEvents": "0:{A},7:B"})


def read_csv(path):
    with path.open(newline="") as file:
        return list(csv.reader(file))[1:]


def compare(tool, *arguments):
    command = [sys.executable, SHARED / "tools" / f"compare_{tool}.py", *arguments]
    compared = subprocess.run(command, capture_output=True, text=True)
    assert compared.returncode == 0, compared.stdout + compared.stderr


@needs_shared
def test_the_vendors_tables_and_timeline(tmp_path):
    profile, expected = ms.load(MADE / "made-samples", strict=True), MADE / "made-samples/expected"
    write_csv(profile, tmp_path)
    tables = ("npu_mem", "npu_module_mem", "hbm", "ddr", "llc_read_write", "hccs", "pcie")
    compare("exports", expected, tmp_path, *tables)
    ours = write_timeline(profile, tmp_path / "t.json", vendor=True)
    compare("timeline", expected / "msprof.json.gz", ours)


@needs_shared
def test_the_vendors_frequencies_of_the_950(tmp_path):
    def points(path):
        found = (e for e in strict_json(path) if e["ph"] == "C")
        return {(e["name"], e["ts"], e["args"]["MHz"]) for e in found}

    profile = ms.load(MADE / "made-950")
    ours = write_timeline(profile, tmp_path / "t.json", vendor=True, layers="frequency")
    assert points(ours) == points(MADE / "made-950/expected/msprof.json.gz") != set()


def test_memory(every):
    profile = ms.load(every, strict=True)
    assert values(profile.device_memory, "us", "scope", "hbm_bytes", "ddr_bytes")[1:4] == [
        (21, "device", 8 << 20, 0),
        (10, "process", 2048, 0),
        (20, "process", 5 << 20, 1024),
    ]
    assert values(profile.module_memory, "us", "module", "reserved_bytes") == [
        (10, "HCCL", 4096),
        (10, "SLOG", 0),
        (20, "HCCL", None),
    ]


def test_the_summary_has_each_peak_and_its_time(every):
    (capture,) = ms.load(every).summary()["captures"]
    assert [tuple(peak.values()) for peak in capture["memory"]] == [
        (0, "process", None, (5 << 20) + 1024, EPOCH + 20_000),
        (0, "device", None, 9 << 20, EPOCH + 11_000),
        (0, "module", "HCCL", 4096, EPOCH + 10_000),
    ]
    text = " ".join(cli("summary", every).stdout.split())
    assert "device 0, this process 5.2 MB 20.000 us device 0, all processes 9.4 MB" in text
    (later,) = ms.load(every, start="15us").summary()["captures"]
    assert [peak["peak_bytes"] for peak in later["memory"]] == [(5 << 20) + 1024, 8 << 20]


def test_unknown_modules_and_events_keep_their_numbers(tmp_path):
    streams = {
        "npu_module_mem.data": module(1, 12, 1024) + module(1, 2**32 - 1, 2048) + module(1, 77, 0),
        "npu_mem.data": memory(1, 1024, event=9),
    }
    profile = ms.load(capture_with(tmp_path, streams), strict=True)
    found = values(profile.module_memory, "module_id", "module")
    assert found == [(12, None), (2**32 - 1, None), (77, "CUSTOM")]
    assert values(profile.device_memory, "scope") == ["9"]
    write_csv(profile, tmp_path / "out")
    rows = read_csv(tmp_path / "out/npu_module_mem.csv")
    assert [(row[1], row[3]) for row in rows] == [
        ("UNKNOWN", "1"),
        ("CUSTOM", "0"),
        ("UNKNOWN", "2"),
    ]


def test_hbm_goes_by_series_whatever_the_number_of_stacks(tmp_path):
    series = [(stack, event) for event in (0, 7) for stack in range(3)]
    data = b"".join(hbm(us, 625 * (s + 1 + e), e, s) for us in (10, 20) for s, e in series)
    profile = ms.load(capture_with(tmp_path, {"hbm.data": data}), strict=True)
    assert values(profile.hbm, "bandwidth") == [None] * 6 + [2, 4, 6, 16, 18, 20]
    assert values(profile.hbm, "stack", "direction")[2:4] == [(2, "read"), (0, "write")]
    write_csv(profile, tmp_path / "out")
    # The first sample's 0 counts in the means.
    assert read_csv(tmp_path / "out/hbm.csv")[:2] == [
        ["0", "Average", "1907.349", "8583.069"],
        ["0", "0", "953.674", "7629.395"],
    ]


@pytest.mark.parametrize(("platform", "size"), [(7, 16), (4, 32)])
def test_ddr_adds_up_its_controllers_from_time_0(tmp_path, platform, size):
    data = b"".join(
        ddr(us, 5000, 0, c) + ddr(us, 9, 0, c, master=3) for us in (10, 30) for c in (0, 1)
    )
    path = capture_with(tmp_path, {"ddr.data": data})
    for info in path.glob("*/info.json*"):
        info.write_text(info.read_text().replace('version":"5"', f'version":"{platform}"'))
        info.write_text(info.read_text().replace('version": "5"', f'version": "{platform}"'))
    assert values(ms.load(path).ddr, "us", "bandwidth") == [(10, size), (30, size / 2)]


@pytest.mark.parametrize("stated", ["write", ""])
def test_llc(tmp_path, stated):
    data = llc(10, [9, 9, 1, 2, 10, 3, 30, 4], 5, LLC_WRITE) + llc(
        20, [2, 3] + [0] * 6, 5, LLC_WRITE
    )
    path = capture_with(tmp_path, {"llc.data": data}, {"llc_profiling": stated})
    assert values(
        ms.load(path, strict=True).llc, "cache", "direction", "bandwidth", "hit_rate"
    ) == [
        (5, "write", None, 0.25),
        (5, "write", 2.048, None),
    ]


def test_the_layouts_of_version_2(tmp_path):
    def llc_2(us):
        return b"".join(struct.pack("<4xIIIQ", 5, e, 1, EPOCH + us * 1000) for e in LLC_WRITE)

    streams = {
        "npu_mem.data": struct.pack("<4xIQQQ", 1, 2**32 + 5, 1, 2),
        "hbm.data": b"".join(struct.pack("<8xIIQQ", 1, 3, 625, EPOCH + ns) for ns in (0, 10_000)),
        "llc.data": llc_2(10) + llc_2(20),
    }
    path = capture_with(tmp_path, streams, {"llc_profiling": "write"}, {"version": "2.0"})
    profile = ms.load(path, strict=True)
    assert values(profile.device_memory, "us", "scope", "hbm_bytes") == [(2**32 + 5, "device", 2)]
    assert values(profile.hbm, "us", "stack", "direction", "bandwidth")[1] == (10, 3, "write", 2)
    assert values(profile.llc, "us", "cache", "bandwidth", "hit_rate")[1] == (20, 1, 4.096, 2)
    for name, data in streams.items():
        dumped = cli("dump", path / f"device_0/data/{name}.0.slice_0").stdout
        assert json.loads(dumped.splitlines()[0])["record"].endswith("V2")
        assert cli("pack", input=dumped).stdout_bytes == data


def test_hccs_keeps_its_last_interval_and_has_no_rate_where_a_total_falls(tmp_path):
    big = 2**64 - 20_001
    text = line(10, big, 0) + line(20, big + 10_000, 20_000) + line(30, 5, 30_000)
    text += line(30, 6, 30_001) + line(40, 30_006, 30_001)
    slices = [b"time sent received\n" + text[:30], text[30:]]
    profile = ms.load(capture_with(tmp_path, {"hccs.data": slices}), strict=True)
    none = (None, None)
    assert values(profile.hccs, "tx_bandwidth", "rx_bandwidth") == [
        none,
        (1, 2),
        none,
        none,
        (3, 0),
    ]


@pytest.mark.parametrize(("platform", "shown"), [(5, 4000), (15, 3000)])
def test_pcie(tmp_path, platform, shown):
    idle = (0xFFFFF, 0, 0)
    data = pcie(10, (1, 9000, 2000), idle, idle, idle) + pcie(15, (7, 6, 99))
    data += pcie(20, (1, 9000, 4000), idle, idle, (100, 300, 200))
    path = capture_with(tmp_path, {"pcie.data": data}, info={"platform_version": platform})
    (path / "host/info.json").unlink()
    with pytest.warns(ms.CaptureWarning):
        write_csv(profile := ms.load(path), tmp_path / "out")
    names = "us", "tx_posted_mean_bytes_per_us", "tx_non_posted_min_bytes_per_us"
    found = values(profile.pcie, *names, "tx_latency_mean_ns")
    assert found[::2] == [(10, 2000, 0, None), (20, 4000, 0, 200)]
    first = read_csv(tmp_path / "out/pcie.csv")[0]
    assert (first[1], float(first[4])) == ("Tx_p_avg(MB/s)", round(shown * MB_S / 1000, 3))


def test_network_ports(every, tmp_path):
    profile, names = ms.load(every), ("us", "port", "rx_packets_per_s", "rx_utilization")
    assert values(profile.nic, *names, "tx_utilization") == [
        (10, 0, 5.5, pytest.approx(0.1), pytest.approx(0.2))
    ]
    assert values(profile.roce, "port", "rx_errors", "rx_dropped") == [(3, 1, 2)]
    events = strict_json(write_timeline(profile, tmp_path / "t.json", vendor=True, layers="roce"))
    assert {e["name"]: list(e["args"].values()) for e in events if e["ph"] == "C"} == {
        "Port 3/Rx": [0.095, 5.5, 0.1, 0.2],
        "Port 3/Tx": [0.191, 7, 0, 0],
    }


def test_a_port_without_a_speed_has_no_utilization(tmp_path):
    profile = ms.load(capture_with(tmp_path, {"nic.data": line(1, 0, *NETWORK[1:])}))
    assert values(profile.nic, "link_mbit_s", "rx_utilization", "rx_packets") == [(None, None, 10)]


def test_levels_and_qos(every, tmp_path):
    profile = ms.load(every)
    assert profile.accelerator_levels.drop(["capture", "rank", "device"]).to_pylist()[0] == {
        "time_ns": EPOCH + 10_000,
        "accelerator": 4,
        "write_bandwidth_level": 1,
        "read_bandwidth_level": 2,
        "writes_outstanding_level": 3,
        "reads_outstanding_level": 5,
    }
    assert values(profile.on_chip_levels, "l2_buffer_level", "mata_level") == [(5, 200)]
    assert values(profile.qos, "event", "value") == [("0:{A}", 7), ("7:B", 8)]
    unnamed = ms.load(capture_with(tmp_path, {"qos.data": qos(1, *range(10))})).qos
    assert values(unnamed, "event", "value") == [(str(i), i) for i in range(10)]


@pytest.mark.parametrize(("platform", "expected"), [(15, [(1, 1, 1650)]), (5, [])])
@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_core_frequency_is_sampled_on_the_950_only(tmp_path, platform, expected):
    streams = {"stars_soc_profile.data": soc(1, 29, struct.pack("<30xH", 1650), die=1)}
    path = capture_with(tmp_path, streams, info={"platform_version": platform})
    (path / "host/info.json").unlink()
    assert values(ms.load(path).core_frequency, "us", "die", "mhz") == expected


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_a_window_between_two_samples_has_the_frequency_that_holds(tmp_path):
    levels = [(0, 0, 1650), (0, 1, 1600), (1, 0, 1500), (9, 0, 1400)]
    data = b"".join(
        soc(us, 29, struct.pack("<30xH", mhz), i, die) for i, (us, die, mhz) in enumerate(levels)
    )
    streams = {"stars_soc_profile.data": data, "hbm.data": hbm(2, 1)}
    path = capture_with(tmp_path, streams, info={"platform_version": 15})
    (path / "host/info.json").unlink()
    profile = ms.load(path, start=EPOCH + 2000, end=EPOCH + 3000)
    points = drawn(profile, tmp_path / "t.json", layers="frequency").counters
    assert [(name[:18], mhz) for _, name, _, mhz in points] == [
        ("AI Core Freq Die 0", 1500),
        ("AI Core Freq Die 1", 1600),
    ]


@pytest.mark.parametrize("suffix", ["json", "pftrace"])
def test_counters_leave_out_what_is_unknown(every, tmp_path, suffix):
    found = {}
    for _, name, time, value in drawn(ms.load(every), tmp_path / f"t.{suffix}").counters:
        found.setdefault(name, []).append((time, pytest.approx(value)))
    assert found["HBM 0/Read Read(MB/s)"] == [(20_000, 2 * MB_S)]
    assert found["DDR/Read Read(MB/s)"] == [(10_000, MB_S)]
    assert found["LLC 0 Read/Hit Rate Hit Rate(%)"] == [(10_000, 200), (20_000, 200)]
    assert found["APP/Memory KB"][1] == (20_000, 5121)
    assert found["write_bandwidth value"] == [(10_000, 6)]
    assert found["QoS 0:{A} value"] == [(10_000, 7)]
    assert "Port 0/Tx Tx Error Rate" not in found and "PCIe_nonpost_latency Rx" not in found


def test_the_vendors_files_leave_out_what_came_before_the_start(tmp_path):
    path = capture_with(tmp_path, {"npu_mem.app": memory(1, 1024) + memory(9, 2048)})
    start = json.loads((file := path / "device_0/start_info.0").read_text())
    later = {"collectionTimeBegin": 5, "clockMonotonicRaw": 5000}
    file.write_text(json.dumps({key: str(int(start[key]) + by) for key, by in later.items()}))
    write_csv(profile := ms.load(path), tmp_path / "out")
    assert values(profile.device_memory, "us") == [1, 9]
    assert [row[3] for row in read_csv(tmp_path / "out/npu_mem.csv")] == ["2"]
    trace = drawn(profile, tmp_path / "t.json", vendor=True, layers="memory")
    assert [value for *_, value in trace.counters] == [0, 2, 2]


def test_a_selection_keeps_the_rate_of_its_first_sample(tmp_path):
    path = capture_with(tmp_path, STREAMS, devices=(0, 1))
    assert values(ms.load(path).hbm, "device", "bandwidth") == [
        (0, None),
        (0, 2),
        (1, None),
        (1, 2),
    ]
    profile = ms.load(path, start="15us", device=1)
    assert values(profile.hbm, "device", "us", "bandwidth") == [(1, 20, 2)]
    write_csv(profile, tmp_path / "out")
    assert read_csv(tmp_path / "out/hbm.csv")[1] == ["1", "0", "1907.349", "N/A"]


def test_many_ranks_in_an_archive_of_which_one_has_no_samples(every, tmp_path):
    with tarfile.open(archive := tmp_path / "job.tar.gz", "w:gz") as packed:
        packed.add(every, "a/PROF_1")
        packed.add(capture_with(tmp_path, {}), "b/PROF_1")
    write_parquet(profile := ms.load(archive, strict=True), tmp_path / "out")
    for name in SAMPLED:
        alone = getattr(ms.load(every), name).drop(["capture"]).to_pylist()
        assert getattr(profile, name).drop(["capture"]).to_pylist() == alone != []
        assert pq.read_table(tmp_path / "out" / name).drop(["capture"]).to_pylist() == alone


def test_a_capture_without_samples_has_empty_tables_and_no_files_of_them(every, tmp_path):
    write_parquet(ms.load(SAMPLE), tmp_path)
    for name in SAMPLED:
        empty = getattr(ms.load(SAMPLE), name)
        assert (len(empty), empty.schema) == (0, getattr(ms.load(every), name).schema)
        assert not (tmp_path / name).exists()


def test_every_stream_is_counted_and_read(every):
    (info,) = json.loads(cli("info", every, "--json").stdout)["captures"]
    counts = {stream["tag"]: stream["records"] for stream in info["streams"]}
    assert [counts[tag] for tag in ("hbm", "hccs", "nic", "stars_soc_profile")] == [2, 2, 1, 4]
    assert [f["kind"] for f in ms.load(every).check()["captures"][0]["findings"]] == [
        "missing_shapes"
    ]


@pytest.mark.parametrize("name", [n for n in STREAMS if n[:3] not in ("hcc", "nic", "roc")])
def test_dump_and_pack_give_the_same_bytes(every, name):
    dumped = cli("dump", every / f"device_0/data/{name}.0.slice_0").stdout
    assert '"Bytes"' not in dumped
    assert cli("pack", input=dumped).stdout_bytes == STREAMS[name]


def test_a_dump_of_one_text_file_says_what_it_is(every):
    result = cli("dump", every / "device_0/data/hccs.data.0.slice_0")
    assert result.exit_code == 2 and "lines of text" in result.stderr


def test_a_dump_from_before_a_stream_was_decoded_still_packs():
    old = {"record": "Bytes", "stream": "hbm.data.0", "data": STREAMS["hbm.data"].hex()}
    assert cli("pack", input=json.dumps(old)).stdout_bytes == STREAMS["hbm.data"]


def test_the_function_chooses_the_class_of_a_sample(every):
    found = [type(record) for record in ms.Capture(every).records(r.SocSample)]
    assert found == [r.AcceleratorSample, r.AcceleratorSample, r.OnChipSample, r.SocSample]


def test_a_programs_own_class_for_one_of_these_streams_still_reads_it(every):
    with pytest.warns(Warning, match="HbmSample has it"):

        class Mine(ms.Record, size=24, family="device", tag="hbm"):
            amount: int = r.fields.u64(8)

    capture = ms.Capture(every)
    assert [record.amount for record in capture.records(Mine)] == [5, 625]
    assert capture.columns(Mine)["amount"].tolist() == [5, 625]
    assert values(ms.load(every).hbm, "bandwidth") == [None, 2]


def test_counters_need_a_time():
    with pytest.raises(ValueError, match="needs a time"):
        Table("timeless", "", len, [], counters=[CounterForm("a", "b", 1, "c", "d", "e")])


@pytest.mark.parametrize(("stated", "version"), [("9.1.0", "9.1.0"), ("", None), (9, None)])
def test_the_version_of_cann(tmp_path, stated, version):
    path = capture_with(tmp_path, {}, info={"cannVersion": stated})
    assert ms.Capture(path).cann_version == version
    assert ("CANN      9.1.0\n" in cli("info", path).stdout) == bool(version)
    assert json.loads(cli("info", path, "--json").stdout)["captures"][0]["cann_version"] == version
