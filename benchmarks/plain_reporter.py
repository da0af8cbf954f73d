"""The reporter's `task` as one would write it with struct: the yardstick of bench_reporter."""

import struct

BASIC = struct.Struct("<HHIIIQQIQII12x")
TENSOR_HEAD = struct.Struct("<HHIIIQQI")
TENSOR = struct.Struct("<11I")
API = struct.Struct("<HHIIIQQQ")
NODE_TYPES = {0: 0, 26: 0, 44: 0, 47: 0, 48: 0, 50: 0, 5: 1, 39: 2, 40: 2, 30: 7, 6: 9}
NO_DIMS = (0,) * 8


class PlainReporter:
    """It remembers the ids of names, checks nothing, and knows no fusion."""

    def __init__(self, runtime):
        self.runtime = runtime
        self.ids = {}

    def name_id(self, name):
        key = self.ids.get(name)
        if key is None:
            key = self.ids[name] = self.runtime.hash_name(name.encode())
        return key

    def send(self, family, aging, data):
        if self.runtime.report(family, aging, data) not in (0, 6):
            raise RuntimeError("the runtime refused a record")

    def task(
        self, op_name, op_type, task_type, block_dim, thread_id, launch_begin, inputs, outputs
    ):
        node_type = NODE_TYPES.get(task_type)
        if node_type is None:
            return
        now, name, kind = self.runtime.now(), self.name_id(op_name), self.name_id(op_type)
        basic = BASIC.pack(0x5A5A, 10000, 0, thread_id, 0, now, name, node_type, kind, block_dim, 0)
        self.send("compact", True, basic)
        tensors = [
            TENSOR.pack(side, form, data_type if data_type < 43 else 28, *(shape + NO_DIMS)[:8])
            for side, listed in enumerate((inputs, outputs))
            for shape, data_type, form in listed
        ]
        for first in range(0, len(tensors), 5):
            part = tensors[first : first + 5]
            length = 12 + 44 * len(part)
            head = TENSOR_HEAD.pack(0x5A5A, 10000, 1, thread_id, length, now, name, len(part))
            self.send("additional", True, (head + b"".join(part)).ljust(256, b"\0"))
        if launch_begin:
            span = API.pack(0x5A5A, 10000, 5, thread_id, 0, launch_begin, now, name)
            self.send("api", False, span)


class EmptyReporter:
    def task(
        self, op_name, op_type, task_type, block_dim, thread_id, launch_begin, inputs, outputs
    ):
        pass
