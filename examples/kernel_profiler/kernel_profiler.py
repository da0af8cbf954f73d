"""A small third-party profiler. It builds its own records, and works with any Runtime."""

from contextlib import contextmanager

import mscodec as ms

LAUNCH = 5


class KernelProfiler:
    def __init__(self, runtime: ms.Runtime) -> None:
        self.runtime = runtime
        self.dropped = 0

    @contextmanager
    def kernel(self, name: str, inputs: list[ms.Tensor], blocks: int = 1):
        """Give a name and shapes to the kernel that the block launches."""
        runtime = self.runtime
        begin = runtime.now()
        yield
        end = runtime.now()
        thread, key = runtime.thread_id(), runtime.hash_name(name.encode())
        # Only thread and time tie these records to the launch.
        node = {"thread_id": thread, "timestamp": self.stamp(begin, end), "op_name": key}
        self.send("compact", ms.NodeBasicInfo(op_type=key, block_dim=blocks, **node))
        for first in range(0, len(inputs), 5):
            self.send("additional", ms.TensorInfo(tensors=inputs[first : first + 5], **node))
        span = {"begin_time": begin, "end_time": end, "item_id": key}
        self.send("api", ms.Api(level=ms.Level.NODE, type=LAUNCH, thread_id=thread, **span))

    def stamp(self, begin: int, end: int) -> int:
        return end

    def send(self, family: str, record: ms.Record) -> None:
        if self.runtime.report(family, True, record.pack()) != 0:
            self.dropped += 1
