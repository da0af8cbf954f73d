"""Forks, and memory that must come back."""

import os
import signal
import threading
import tracemalloc

import pytest

import mscodec as ms


def in_child(work):
    """Whether `work` gives something true in a forked child, in time."""
    if not (pid := os.fork()):
        try:
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            signal.alarm(20)
            os._exit(not work())
        finally:
            os._exit(2)
    return os.waitpid(pid, 0)[1] == 0


def names(npu):
    return [npu.names[track.kernel_name] for track in npu.records(ms.RuntimeTrack)]


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_can_use_every_part_whose_lock_another_thread_held():
    npu = ms.FakeRuntime(memory_limit=1 << 16)
    graph, group = npu.graph(), npu.group()
    locks = npu._spool._lock, npu._streams._lock, npu._switchboard.lock, graph._lock, group._lock
    held, done = threading.Event(), threading.Event()

    def hold():
        for lock in locks:
            lock.acquire()
        held.set()
        done.wait()

    def work():
        npu.start()
        tasks = [npu.launch() for _ in range(3000)]
        return npu.graph() and graph.run() == [] and group.run("Reduce", 1, after=tasks[-1])

    thread = threading.Thread(target=hold)
    thread.start()
    held.wait()
    try:
        assert in_child(work)
    finally:
        done.set()
        thread.join()


@pytest.mark.filterwarnings("ignore:.*fork:DeprecationWarning")
def test_a_child_and_its_parent_keep_their_own_spooled_records():
    npu = ms.FakeRuntime(memory_limit=1 << 16)
    reader, writer = os.pipe()

    def launch(name):
        for _ in range(2000):
            npu.launch(name=name)

    def child():
        os.read(reader, 1)
        launch("child")
        return names(npu) == ["both"] * 2000 + ["child"] * 2000

    launch("both")
    if not (pid := os.fork()):
        os._exit(not in_child(child))
    launch("parent")  # first, so that a child that shared the file would write over these
    os.write(writer, b"x")
    assert os.waitpid(pid, 0)[1] == 0
    os.close(reader)
    os.close(writer)
    assert names(npu) == ["both"] * 2000 + ["parent"] * 2000


def test_a_signal_handler_may_launch_while_records_are_spooled(monkeypatch):
    npu, write = ms.FakeRuntime(memory_limit=1 << 16), os.pwrite

    def interrupted(*arguments):
        monkeypatch.undo()
        for _ in range(1000):
            npu.launch(name="handler")
        return write(*arguments)

    monkeypatch.setattr(os, "pwrite", interrupted)
    for _ in range(1000):
        npu.launch(name="main")
    assert sorted(names(npu)) == ["handler"] * 1000 + ["main"] * 1000
    assert [track.task_id for track in npu.records(ms.RuntimeTrack)] == list(range(2000))


def growth(work):
    tracemalloc.start()
    try:
        work()
        return tracemalloc.get_traced_memory()[0]
    finally:
        tracemalloc.stop()


def test_threads_reporters_and_starts_leave_nothing_behind():
    npu, ids = ms.FakeRuntime(), [None]

    def visit():
        ids[0] = npu.thread_id()
        ms.Reporter(npu)
        npu.stop()
        npu.start()

    def work():
        for _ in range(500):
            thread = threading.Thread(target=visit)
            thread.start()
            thread.join()

    assert growth(work) < 15_000
    assert ids == [npu.settings.pid + 499]


def test_many_types_of_record_share_the_memory_limit():
    npu = ms.FakeRuntime(memory_limit=4 << 20)
    records = [ms.AdditionalInfo(level=7, type=kind).pack() for kind in range(100)]

    def work():
        for record in records * 1000:
            npu.report("additional", True, record)

    assert growth(work) < 16 << 20
