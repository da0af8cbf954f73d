"""The collector's entry points: states, commands, records, and aclprof."""

import json
import os
import platform
import struct

import cann
import pytest

import mscodec as ms

from support import DATA


def names_of_tasks(capture):
    return ms.load(capture).tasks["kernel_name"].to_pylist()


def test_each_state_gives_its_codes(run):
    def program(c):
        def answers(name):
            api = struct.pack("<HHIIIQQQ", 0x5A5A, 15000, name[0], 1, 0, 1, 2, 3)
            assert c.MsprofRegTypeInfo(15000, name[0], name) == 0
            return c.MsprofReportApi(1, api), bool(c.MsprofGetHashId(name, 1)), c.MsprofGetPath()

        assert answers(b"a") == (6, False, b"")
        assert (c.aclInit(None), c.aclInit(None)) == (0, 100002)
        assert answers(b"b") == (0, True, b"")
        assert c.aclrtSetDevice(0) == 0
        code, is_hashed, path = answers(b"c")
        assert (code, is_hashed, c.aclFinalize()) == (0, True, 0)
        assert answers(b"d") == (6, True, b"")
        print(path.decode())

    result = run(program)
    (folder,) = result.captures
    capture = ms.Capture(folder)
    assert result.stdout == f"{folder}\n"
    assert list(capture.names.values()) == ["b", "c"]
    assert [name for (level, _), name in capture.type_names.items() if len(name) == 1] == ["b", "c"]
    assert [api.type for api in capture.records(ms.Api)] == [ord("c")]
    assert ["before the first SetDevice" in warning for warning in result.warnings] == [True]


@pytest.mark.parametrize(("level", "word"), [(0, cann.LEVEL_0), (1, cann.LEVEL_1)])
def test_commands_follow_the_devices(run, level, word):
    def program(c, word):
        early = c.listen()
        assert early == []
        assert [c.rtSetDevice(device) for device in (5, 5, 2, 0)] == [0, 0, 0, 107001]
        assert early == [(0, 0, [5]), (1, word, [5]), (0, 0, [2]), (1, word, [2])]
        late = c.listen()
        assert late == [(0, word, [2, 5]), (1, word, [2, 5])]
        c.aclFinalize()
        stop = word & ~(1 << 31)
        assert early[4:] == late[2:] == [(2, stop, [2]), (2, stop, [5]), (3, 0, [])]
        assert c.listen() == []

    result = run(program, word, level=level, devices=[2, 5, 63])
    (capture,) = map(ms.Capture, result.captures)
    assert (capture.level, sorted(capture.devices)) == (level, [2, 5])
    assert result.warnings == ["profiling started, but the program launched and reported nothing"]


def test_records_are_saved_as_they_came(run):
    records = [
        ms.Event(level=15000, type=2, thread_id=1, timestamp=7),
        ms.NodeBasicInfo(thread_id=1, block_dim=3),
        ms.GraphIdInfo(thread_id=1, model_id=4),
        ms.VariableCaptureOpInfo(tensors=[ms.Tensor(shape=(2,))] * 6),
    ]

    def program(c, event, node, graph, long):
        c.rtSetDevice(0)
        assert c.MsprofReportEvent(2, event) == c.MsprofReportCompactInfo(1, node, 3) == 0
        assert c.MsprofReportAdditionalInfo(0, graph.rstrip(b"\0"), len(graph.rstrip(b"\0"))) == 0
        assert c.MsprofReportAdditionalInfo(1, long, len(long)) == 0
        refused = [
            c.MsprofReportApi(1, None),
            c.MsprofReportEvent(1, None),
            c.MsprofReportCompactInfo(1, None, 64),
            c.MsprofReportAdditionalInfo(1, None, 256),
            c.MsprofReportAdditionalInfo(1, graph, 65537),
            c.MsprofRegTypeInfo(1, 1, None),
            c.MsprofRegDataFormat(1, 1, None),
            c.MsprofRegisterCallback(8, None),
            *(c.MsprofReportBatchAdditionalInfo(1, graph, size) for size in (255, 131328)),
        ]
        assert set(refused) == {-1}
        assert c.MsprofReportBatchAdditionalInfo(1, graph, 256) == 6
        assert [c.MsprofGetBatchReportMaxSize(kind) for kind in (0, 1)] == [131072, 0]
        assert c.MsprofSetDeviceIdByGeModelIdx(1, 9) == c.MsprofUnsetDeviceIdByGeModelIdx(2, 9) == 0
        assert c.MsprofCheckOpSwitch(0, b"a", 1) is False

    capture = ms.Capture(run(program, *(record.pack() for record in records)).captures[0])
    assert sorted(map(bytes, capture.records())) == sorted(map(bytes, records))
    aging = {stream.tag: stream.aging for stream in capture.streams}
    assert [aging[record.record_tag] for record in records] == [False, True, False, False]


def test_hashes_are_the_vendors(run):
    def program(c, names):
        c.rtSetDevice(0)
        print([c.MsprofGetHashId(name, len(name)) for name in names])
        assert c.MsprofStr2Id(None, 3) == 2**64 - 1
        assert c.MsprofId2Str(c.MsprofStr2Id(b"abc", 2)) == b"ab"
        assert c.MsprofId2Str(1 << 40) == b""

    vectors = json.loads((DATA / "hash_vectors.json").read_text())["vectors"]
    names = [bytes.fromhex(vector["hex"]) for vector in vectors]
    is_signed = platform.machine() == "x86_64" and "-funsigned-char" not in os.environ.get("CC", "")
    column = "signed_char" if is_signed else "unsigned_char"
    assert json.loads(run(program, names).stdout) == [int(vector[column]) for vector in vectors]


def test_the_clock_rises_strictly_and_a_reading_before_the_collector_is_loaded_is_told(run):
    def program(c):
        ticks = [c.MsprofSysCycleTime() for _ in range(1000)]
        assert ticks == sorted(set(ticks))
        c.rtSetDevice(0)
        c.reported_launch(c.kernel(), b"add")

    result = run(program)
    assert (result.check["ok"], result.ok) == (True, False)
    assert ["MsprofSysCycleTime before" in warning for warning in result.warnings] == [True]


def test_names_that_no_dictionary_holds(run):
    def program(c):
        c.rtSetDevice(0)
        c.launch(c.kernel(b"a\n7:b"))
        c.MsprofGetHashId(b"x" * 3_000_000, 3_000_000)
        c.MsprofRegTypeInfo(10000, 77, b"c\rd")

    result = run(program)
    capture = ms.Capture(result.captures[0], strict=True)
    assert list(capture.names.values()) == ["a 7:b", "x" * 1000]
    assert capture.type_names[10000, 77] == "c d"
    assert ["line break" in warning for warning in result.warnings] == [True]


def test_each_device_keeps_the_bits_of_its_own_start(run):
    def program(c):
        commands = c.listen()
        c.aclprofInit(b"x", 1)
        c.rtSetDevice(1)
        c.rtSetDevice(0)
        tasks, markers = c.config(0x2, 0), c.config(0x80, 1)
        assert c.aclprofStart(tasks) == c.aclprofStart(markers) == 0
        c.reported_launch(c.kernel(b"both"), b"both")
        c.aclprofStop(markers)
        c.reported_launch(c.kernel(b"alone"), b"alone")
        c.rtSetDevice(1)
        c.launch(c.kernel(b"stopped"))
        c.aclprofStop(tasks)
        assert commands[-2:] == [(2, 0xC0000000800000C0, [1]), (2, cann.LEVEL_1, [0])]

    assert list(map(names_of_tasks, run(program, devices=2).captures)) == [["both", "alone"]]


@pytest.mark.parametrize("device", [0, 1])
def test_a_callback_may_wait_for_a_thread_that_sets_a_device(run, device):
    def program(c, device):
        import threading

        own_lock, has_begun, heard = threading.RLock(), threading.Event(), []

        @cann.CALLBACK
        def callback(kind, data, size):
            has_begun.set()
            with own_lock:
                heard.append(kind)
            return 0

        c.MsprofRegisterCallback(8, callback)
        with own_lock:
            (first := threading.Thread(target=c.rtSetDevice, args=(0,))).start()
            has_begun.wait()
            assert c.rtSetDevice(device) == 0
            c.reported_launch(c.kernel(), b"add")
        first.join()
        assert len(heard) == 2 + 2 * device

    assert list(map(names_of_tasks, run(program, device, devices=2).captures)) == [["add"]]


def test_a_program_that_profiles_itself_is_obeyed(run):
    def program(c):
        commands = c.listen()
        c.rtSetDevice(0)
        c.reported_launch(c.kernel(b"warm-up"), b"warm-up")
        first, second = c.config(0x800), c.config(0x2 | 0x1, 1)
        assert (c.aclprofStart(first), c.aclprofStop(first), c.aclprofFinalize()) == (100043, 0, 0)
        assert [c.aclprofInit(b"x", size) for size in (2, 1, 1)] == [100000, 0, 100002]
        assert commands.pop()[0] == cann.STOP
        commands.clear()
        c.reported_launch(c.kernel(b"before"), b"before")
        assert (c.aclprofStart(first), c.aclprofStart(first)) == (0, 100042)
        c.reported_launch(c.kernel(b"first"), b"first")
        assert c.aclprofStop(first) == 0
        assert commands == [(0, 0, [0]), (1, cann.LEVEL_0, [0]), (2, cann.LEVEL_0, [0])]
        assert c.MsprofReportEvent(1, struct.pack("<HH36x", 0x5A5A, 15000)) == 0
        c.launch(c.kernel(b"between"))
        assert (c.aclprofStart(second), commands[3:]) == (0, [])
        c.launch(c.kernel(b"on another device"))
        c.rtSetDevice(1)
        assert commands[3:] == [(0, 0, [1]), (1, cann.LEVEL_1 | 1, [1])]
        c.reported_launch(c.kernel(b"second"), b"second")
        c.aclprofStop(second)
        c.reported_launch(c.kernel(b"after"), b"after")
        assert (c.aclprofFinalize(), commands[-1]) == (0, (3, 0, []))
        assert (c.config(2, 0, 0), c.config(2, 2), c.config(2, 2**32 - 1)) == (None, None, None)
        assert c.aclprofStart(c.config(1 << 40)) == 200007
        assert [c.aclprofDestroyConfig(first) for _ in range(2)] == [0, 100000]
        assert c.aclprofStart(first) == c.aclprofStop(None) == 100000

    folders = run(program, devices=2).captures
    assert list(map(names_of_tasks, folders)) == [["first"], ["second"]]
    captures = list(map(ms.Capture, folders))
    assert [(c.level, list(c.devices)) for c in captures] == [(0, [0]), (1, [1])]
    assert [[api.level for api in c.records(ms.Api)] for c in captures] == [[10000], [10000, 15000]]
