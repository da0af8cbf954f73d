"""Work that is spread over threads."""

import threading

import mscodec as ms
from mscodec._parallel import limited_threads, thread_count
from mscodec.analysis._reading import reader

from support import SAMPLE


def test_the_limit_of_threads_holds_on_each_of_them(monkeypatch):
    def job():
        all_running.wait(30)
        return thread_count()

    all_running = threading.Barrier(11)
    monkeypatch.setattr(reader, "_LEAST_BYTES_FOR_THREADS", 0)
    with limited_threads(11):  # more than any default
        assert reader.Reader(ms.Capture(SAMPLE)).run(*[job] * 11) == [11] * 11
