"""mstx marks and ranges leave the records that CANN leaves."""

import ctypes
import os
import threading

import cann

import mscodec as ms
from mscodec.records import StepMark


def markers(capture):
    return [
        (info.mark_id, info.event_type, capture.names[info.domain], info.res0, info.message)
        for info in capture.records(ms.TxInfo)
    ]


def test_host_records_and_device_marks(run):
    def program(c):
        assert c.mstxRangeStartA(b"too early", None) == 0
        c.rtSetDevice(0)
        stream, domain = c.stream(), c.mstxDomainCreateA(b"model")
        assert c.mstxDomainCreateA(b"model") == domain
        c.mstxMarkA(b"host", None)
        outer = c.mstxDomainRangeStartA(domain, b"range", stream)
        c.launch(c.kernel(), stream)
        c.mstxMarkA("é".encode() * 155 + b"!", stream)
        ender = threading.Thread(target=c.mstxDomainRangeEnd, args=(domain, outer))
        ender.start(), ender.join()
        c.mstxRangeEnd(outer), c.mstxRangeEnd(0), c.mstxDomainDestroy(domain)
        for bad in (None, b"", b"=1", b"+", b"-", b"@"):
            assert c.mstxRangeStartA(bad, None) == 0
        assert c.mstxRangeStartA(b"a", 8) == c.mstxDomainRangeStartA(domain, b"a", None) == 0
        assert c.mstxRangeStartA(b"left open", None) == 4
        print(os.getpid())

    result = run(program)
    capture, text = ms.Capture(result.captures[0]), "é".encode() * 155 + b"!"
    assert markers(capture) == [
        (1, 0, "default", 0, b"host"),
        *((3, 0, "default", i, text[155 * i : 155 * (i + 1)]) for i in range(3)),
        (2, 2, "model", 0, b"range"),
    ]
    first, *_, whole = infos = list(capture.records(ms.TxInfo))
    pid = int(result.stdout)
    assert {(i.info_type, i.process_id, i.inner_thread_id) for i in infos} == {(1, pid, pid)}
    tracks = list(capture.records(ms.RuntimeTrack))
    assert [track.task_type for track in tracks] == [26, 66, 26, 26]
    assert first.start_time == first.end_time < whole.start_time < tracks[0].timestamp
    assert tracks[-1].timestamp < whole.end_time
    marks = [(m.index_id, m.model_id, m.tag_id, m.stream_id) for m in capture.records(StepMark)]
    assert marks == [(2, 2**32 - 1, 12, 1), (3, 2**32 - 1, 11, 1), (2, 2**32 - 1, 12, 1)]
    assert [stream.aging for stream in capture.streams if stream.tag == "msproftx"] == [True]
    rows = ms.load(result.captures[0]).markers.to_pylist()
    assert [(row["name"], row["stream"]) for row in rows] == [
        ("host", None),
        ("range", 1),
        (text.decode(), 1),
    ]
    assert result.ok and rows[1]["device_duration_ns"] > 10_000


def test_an_inline_client_gets_the_functions_and_needs_the_bit(run):
    def program(c):
        slots = {1: (ctypes.c_void_p * 4)(), 2: (ctypes.c_void_p * 6)()}
        tables = {
            module: (ctypes.c_void_p * len(own))(
                None, *(ctypes.addressof(own) + 8 * slot for slot in range(1, len(own)))
            )
            for module, own in slots.items()
        }

        @cann.GET_SLOTS
        def get(module, table, size):
            table[0], size[0] = ctypes.addressof(tables[module]), len(tables[module])
            return 0

        assert ctypes.CDLL(os.environ["MSTX_INJECTION_PATH"]).InitInjectionMstx(get) == 0
        assert c.InitInjectionMstx(None) != 0

        def call(module, slot, *values):
            kinds = [ctypes.c_void_p] * (len(values) + 1)
            return ctypes.CFUNCTYPE(*kinds)(slots[module][slot])(*values)

        c.rtSetDevice(0), c.aclprofInit(b"x", 1)
        for bits in (0x800, 0x880):
            c.aclprofStart(c.config(bits))
            call(1, 1, b"a", None), call(1, 3, call(1, 2, b"b", None))
            domain = call(2, 1, b"d")
            call(2, 3, domain, b"c", None), call(2, 5, domain, call(2, 4, domain, b"e", None))
            call(2, 2, domain), call(2, 3, domain, b"destroyed", None)
            c.aclprofStop(c.config(bits))
            call(1, 1, b"stopped", None)

    without, with_bit = map(ms.Capture, run(program).captures)
    assert markers(without) == []
    assert markers(with_bit) == [
        (1, 0, "default", 0, b"a"),
        (2, 2, "default", 0, b"b"),
        (3, 0, "d", 0, b"c"),
        (4, 2, "d", 0, b"e"),
    ]
