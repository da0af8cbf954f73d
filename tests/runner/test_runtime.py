"""The runtime's and ACL's entry points: kernels, streams, memory, and their result codes."""

import ctypes
import struct
import time

import cann

import mscodec as ms
from mscodec.records import KernelInfo, StepMark

AIC, AIV = "k_mix_aic", "k_mix_aiv"
TYPE, SYNC, SHARES = 1, 2, 3
#: A binary and its magic number, with the type and the ratio in the track of its kernel `k`.
KERNELS = [
    (b"not ELF", cann.VECTOR, 66, 0),
    (b"not ELF", cann.CUBE, 0, 0),
    (b"not ELF", cann.ANY_CORE, 0, 0),
    (cann.elf(["other", "k"]), cann.VECTOR, 66, 0),
    (cann.elf(["k", "kk_mix_aic", "k_mix_aicx"], local=[AIV]), cann.ANY_CORE, 0, 0),
    (cann.elf([AIC, AIV]), cann.VECTOR, 108, 2),
    (cann.elf([AIV, AIC], {AIV: {TYPE: 5}}), cann.ANY_CORE, 109, 2),
    (cann.elf([AIC, AIV], {AIC: {9: 5, TYPE: 4, SHARES: 1 << 16 | 1}}), cann.ANY_CORE, 108, 1),
    (cann.elf([AIC, AIV], {AIC: {TYPE: 3, SHARES: 2 << 16 | 1}}), cann.ANY_CORE, 108, 2),
    (cann.elf(["k"], {"k": {TYPE: 2}}), cann.VECTOR, 0, 0),
    (cann.elf(["k"], {"k": {TYPE: 6, SYNC: 2}}), cann.VECTOR, 0, 0),
    (cann.elf(["k"], {"k2": {TYPE: 2}, "k": {TYPE: 3}}), cann.ANY_CORE, 66, 0),
    (cann.elf([AIC], {AIC: {TYPE: 7}}), cann.ANY_CORE, 66, 0),
    (cann.elf(["k"], {"k": {TYPE: 2, SYNC: 1}}), cann.VECTOR, 108, 0),
    (cann.elf(["k"], {"k": {SYNC: 1, TYPE: 7}}), cann.CUBE, 109, 0),
    (cann.elf([AIC]), cann.VECTOR, 108, 0),
    (cann.elf([AIV]), cann.CUBE, 109, 0),
]


def tracks(result):
    return list(ms.Capture(result.captures[0]).records(ms.RuntimeTrack))


def test_the_binary_decides_a_kernels_type(run):
    def program(c, binaries):
        c.rtSetDevice(0)
        for binary in binaries:
            assert c.launch(c.kernel(b"k", *binary), blocks=65535) == 0
        c.launch(c.kernel(None, cann.elf(["k_mix_aiv", "z", "k_mix_aic"], local=["a"])))
        assert c.rtFunctionRegister(c.binary(cann.elf(["k"])), 8, b"k", b"absent", 0) == 507000

    result = run(program, [case[:2] for case in KERNELS])
    *found, unnamed = tracks(result)
    infos = [KernelInfo.unpack(track.ext_info) for track in found]
    assert [(t.task_type, i.ratio) for t, i in zip(found, infos, strict=True)] == [
        case[2:] for case in KERNELS
    ]
    assert {(info.num_blocks, info.args_size) for info in infos} == {(65535, 4)}
    assert {(t.kernel_name, t.data_len) for t in [*found, unnamed]} == {(ms.hash_name("k"), 40)}
    assert (unnamed.task_type, result.warnings) == (108, [])


def test_a_damaged_binary_is_told(run):
    def program(c):
        c.rtSetDevice(0)
        c.launch(c.kernel(b"k", cann.elf(["k_mix_aic"])[:-1], cann.VECTOR))

    result = run(program)
    assert [track.task_type for track in tracks(result)] == [66]
    assert ["ELF" in warning for warning in result.warnings] == [True]


def test_tasks_queue_and_a_wait_lasts_until_they_end_but_takes_no_real_time(run):
    def program(c):
        c.rtSetDevice(0)
        long, short = c.kernel(b"long"), c.kernel(b"k", cann.elf(["k_mix_aic", "k_mix_aiv"]))
        one, two = c.stream(), c.stream()
        c.launch(long, one)
        for _ in range(300):
            c.launch(short, two)
        assert c.rtStreamSynchronize(two) == 0
        c.launch(c.kernel(b"after two"))
        assert c.rtDeviceSynchronize() == 0
        c.launch(c.kernel(b"after all"))

    began, hour = time.monotonic(), 3600 * 10**9
    result = run(program, duration_ns=1_000_010, durations_ns={"long": hour, "lonk": 1})
    assert time.monotonic() - began < 60
    rows = ms.load(result.captures[0]).operators.to_pylist()
    by_name = {row["name"]: row for row in sorted(rows, key=lambda row: row["start_ns"])}
    ends = {name: row["start_ns"] + row["duration_ns"] for name, row in by_name.items()}
    assert {(row["name"], row["stream"], row["duration_ns"]) for row in rows} == {
        ("long", 1, hour),
        ("k", 2, 1_000_020),
        ("after two", 0, 1_000_020),
        ("after all", 0, 1_000_020),
    }
    assert ends["k"] < by_name["after two"]["start_ns"] < ends["long"]
    assert ends["long"] < by_name["after all"]["start_ns"]
    assert result.warnings == ["'lonk' has a duration, but no kernel of that name was recorded"]


def test_acl_and_the_spans_of_both_layers(run, tmp_path):
    def program(c, path):
        c.aclInit(None), c.aclrtSetDevice(0)
        stream, data = c.out("aclrtCreateStream", ...), ctypes.create_string_buffer(b"abcdefg")
        device, host = c.out("aclrtMalloc", ..., 8, 0), c.out("aclrtMallocHost", ..., 8)
        assert c.aclrtMemcpy(device, 8, data, 8, 1) == 0
        assert c.aclrtMemcpyAsync(host, 8, device, 7, 4, stream) == 0
        assert ctypes.string_at(host, 7) == b"abcdefg"
        places = []
        for address in (device + 7, host, data, device + 8):
            attributes = (ctypes.c_uint32 * 8)(*[9] * 8)
            assert c.aclrtPointerGetAttributes(address, attributes) == 0
            places.append((attributes[1], attributes[7]))
        assert places == [(1, 9), (0, 9), (2, 9), (2, 9)]
        items = ctypes.create_string_buffer(struct.pack("<II12xII12x", 1, 0, 2, cann.VECTOR))
        options = struct.pack("<QQ", ctypes.addressof(items), 2)
        first = c.out("aclrtBinaryLoadFromData", b"x", 1, options, ...)
        second = c.out("aclrtBinaryLoadFromFile", path, None, ...)
        one, two = (c.out("aclrtBinaryGetFunction", b, b"k", ...) for b in (first, second))
        assert c.out("aclrtBinaryGetFunction", first, b"k", ...) == one != two
        assert c.aclrtLaunchKernel(one, 1, data, 8, stream) == 0
        assert c.aclrtLaunchKernelWithHostArgs(two, 1, stream, None, data, 8, None, 0) == 0
        args = struct.pack("<QQI", ctypes.addressof(data), 0, 8)
        assert c.rtKernelLaunchWithFlagV2(c.kernel(), 1, args, None, stream, 0, None) == 0
        assert c.aclrtProfTrace(struct.pack("<QQH", 1, 2, 3), 18, stream) == 0
        assert c.rtProfilerTraceEx(4, 5, 6, stream) == 0
        assert c.aclrtBinaryUnLoad(first) == 0
        assert c.aclrtLaunchKernel(one, 1, data, 8, stream) == 107017
        assert c.aclrtSynchronizeStream(stream) == c.aclrtDestroyStream(stream) == 0
        assert c.aclrtFree(device) == c.aclrtFreeHost(host) == c.aclrtSynchronizeDevice() == 0
        assert c.aclrtResetDevice(0) == c.aclFinalize() == 0

    (tmp_path / "k.o").write_bytes(cann.elf([AIC, AIV]))
    plain = run(program, bytes(tmp_path / "k.o"))
    result = run(program, bytes(tmp_path / "k.o"), calls=["acl", "runtime"])
    for each in (plain, result):
        assert [track.task_type for track in tracks(each)] == [5, 66, 108, 66, 26, 26]
    assert list(ms.Capture(plain.captures[0]).records(ms.Api)) == []
    capture = ms.Capture(result.captures[0])
    marks = [(mark.index_id, mark.model_id, mark.tag_id) for mark in capture.records(StepMark)]
    assert marks == [(1, 2, 3), (4, 5, 6)]
    copies = [(info.data_size, info.direction) for info in capture.records(ms.MemcpyInfo)]
    assert copies == [(8, 1), (7, 2)]
    apis = list(capture.records(ms.Api))
    named = {capture.type_names[api.level, api.type]: api for api in reversed(apis)}
    assert {name: api.type for name, api in named.items() if api.level == 5000} == {
        **{"StreamCreate": 1006, "StreamDestroy": 1007, "StreamSynchronize": 1009},
        **{"DevMalloc": 1014, "DevFree": 1015, "HostMalloc": 1016, "HostFree": 1017},
        **{"MemCopySync": 1020, "MemcpyAsync": 1103, "DeviceReset": 1023},
        **{"DevBinaryRegister": 1000, "FunctionRegister": 1002, "KernelLaunch": 1003},
        **{"BinaryLoadFromFile": 1147, "BinaryLoadFromData": 1148, "DeviceSynchronize": 1024},
        **{"LaunchKernel": 1119, "LaunchKernelV2": 1160},
    }
    outer, inner = named["aclrtLaunchKernel"], named["LaunchKernel"]
    assert outer.begin_time < inner.begin_time < inner.end_time < outer.end_time
    assert (outer.level, outer.type >> 8) == (20000, 0x300)
    assert tracks(result)[1].timestamp == inner.begin_time + 1


def test_bad_calls_get_the_real_codes(run):
    def program(c):
        out, data = ctypes.byref(ctypes.c_uint64()), ctypes.create_string_buffer(64)
        stub, binary, bad = c.kernel(), c.binary(), 0xDEAD0
        without_device = [c.launch(stub), c.rtStreamCreate(out, 0), c.rtMalloc(out, 8, 0, 0)]
        without_device += [c.rtGetDevice(out), c.rtDeviceSynchronize(), c.rtStreamSynchronize(None)]
        assert set(without_device) == {107002}
        c.rtSetDevice(1)
        foreign = c.stream()
        c.rtSetDevice(0)
        gone, memory = c.stream(), c.out("rtMalloc", ..., 8, 0, 0)
        c.rtStreamDestroy(gone), c.stream()
        calls = {
            107000: [
                *(c.launch(stub, None, blocks) for blocks in (0, 65536)),
                c.launch(None),
                c.rtKernelLaunch(stub, 1, None, 4, None, None),
                c.rtKernelLaunch(stub, 1, data, 0, None, None),
                c.rtKernelLaunchWithFlagV2(stub, 1, None, None, None, 0, None),
                c.rtDevBinaryRegister(None, out),
                c.rtDevBinaryRegister(ctypes.byref(cann.Binary(1, 0, b"x", 1)), out),
                c.rtDevBinaryRegister(
                    ctypes.byref(cann.Binary(cann.CUBE, 0, b"x", 2**64 - 1)), out
                ),
                c.rtFunctionRegister(binary, None, b"a", b"a", 0),
                *(c.rtMemcpy(data, 8, data, size, 0) for size in (0, 9)),
                c.rtMemcpy(data, 8, data, 8, 9),
                c.rtMemcpy(None, 8, data, 8, 0),
                c.rtMemcpy(memory + 1, 8, data, 8, 1),
                c.rtMemcpy(data, 64, memory, 9, 2),
                c.aclrtMemcpy(data, 8, data, 8, 8),
                *(c.aclrtProfTrace(data, size, None) for size in (0, 19, -1)),
                c.aclrtBinaryLoadFromFile(b"/", None, out),
                c.rtGetSocVersion(data, 11),
                c.rtGetC2cCtrlAddr(out, None),
                c.rtMalloc(None, 8, 0, 0),
                c.rtStreamCreate(None, 0),
                *(f(None) for f in (c.rtGetAiCoreCount, c.rtGetDevice, c.rtGetDeviceCount)),
                *(f(None) for f in (c.rtFree, c.rtFreeHost, c.rtStreamDestroy)),
            ],
            100000: [
                c.aclrtMalloc(out, 0, 0),
                c.aclrtMemcpy(None, 8, data, 8, 0),
                c.aclrtPointerGetAttributes(memory, None),
                c.aclrtLaunchKernel(None, 1, data, 8, None),
                c.aclrtBinaryGetFunction(binary, None, out),
                *(f(None) for f in (c.aclrtCreateStream, c.aclrtFree, c.aclrtGetDevice)),
            ],
            107001: [c.rtSetDevice(2), c.rtSetDevice(-1), c.aclrtResetDevice(64)],
            107003: [c.launch(stub, foreign), c.rtStreamSynchronize(foreign)],
            107017: [
                *(c.launch(stub, stream) for stream in (bad, gone, binary)),
                c.rtFunctionRegister(bad, 8, b"a", b"a", 0),
                *(f(bad) for f in (c.rtDevBinaryUnRegister, c.rtStreamDestroy, c.rtFree)),
                *(c.rtFree(memory + 1), c.rtFreeHost(memory), c.rtFree(-1)),
            ],
            207001: [c.rtMalloc(out, 2**62, 0, 0)],
            507000: [c.launch(bad)],
            507028: [c.rtFunctionRegister(binary, stub, b"a", b"a", 0)],
            0: [c.aclrtMemcpy(data, 8, data, 0, 0), c.rtGetSocVersion(data, 12), c.rtFree(memory)],
        }
        for code, answers in calls.items():
            assert answers == [code] * len(answers), (code, answers)
        assert data.value == b"Ascend910B1"
        assert (c.out("rtGetAiCoreCount", ...), c.out("rtGetDeviceCount", ...)) == (24, 2)

    assert tracks(run(program, devices=2)) == []


def test_it_can_be_a_950(run):
    def program(c):
        c.rtSetDevice(0)
        assert c.out("rtGetAiCoreCount", ...) == 32
        c.reported_launch(c.kernel(), b"add")

    result = run(program, chip="950", duration_ns=1234)
    assert result.ok and ms.Capture(result.captures[0]).chip == "950"
    assert ms.load(result.captures[0]).operators["duration_ns"].to_pylist() == [1234]
