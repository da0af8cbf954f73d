"""Graph: a static model, loaded once and run many times."""

from __future__ import annotations

from collections.abc import Iterable
from typing import Any

from mscodec._locks import new_lock
from mscodec.errors import UsageError
from mscodec.records import EntryType, RuntimeTaskType
from mscodec.records._internal import type_names
from mscodec.runtime._machine import Task
from mscodec.runtime._streams import Streams

_EXECUTE_NS = 400


class Graph:
    """A static graph, which `FakeRuntime.graph` makes.

    Tasks that are put on its `streams` are reported at once, as unaging, and wait for `run`.
    """

    def __init__(self, streams: Streams, count: int, device: int | None) -> None:
        if not isinstance(streams, Streams):
            raise UsageError("a Graph comes from FakeRuntime.graph")
        self._all_streams = streams
        self._program: list[Any] = []
        queues = streams.add(count, device, self._program)
        self.device: int = queues[0].device.id
        self.streams: tuple[int, ...] = tuple(queue.id for queue in queues)
        self._end_ns = 0
        self._lock = new_lock()

    def run(self, *, stream: int = 0, after: Task | Iterable[Task] | None = None) -> list[Task]:
        """Run every task again under its old id, and return them in the order of loading.

        A MODEL_EXECUTE task on `stream` starts them, and later tasks there wait for the last.
        """
        queue = self._all_streams.queue(stream, self.device)
        if queue.program is not None:
            raise UsageError(f"stream {stream} belongs to a graph, so it cannot start one")
        with self._lock:
            kind, entry = RuntimeTaskType.MODEL_EXECUTE, EntryType.PLACE_HOLDER_SQE
            queue.submit(kind, entry, _EXECUTE_NS, after, call=type_names.EXECUTE_CALL)
            tasks = queue.run(self._program, self._end_ns)
            self._end_ns = queue.free_ns
        return tasks

    def __repr__(self) -> str:
        return f"<Graph of {len(self._program)} tasks on streams {self.streams}>"
