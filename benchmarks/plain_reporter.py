"""The reporter's `task` as one would write it with struct: the yardstick of bench_reporter."""

import struct

BASIC = struct.Struct("<HHIIIQQIQII12x")
TENSOR_HEAD = struct.Struct("<HHIIIQQI")
TENSOR_OF_RANK = [struct.Struct(f"<{3 + rank}I{32 - 4 * rank}x").pack for rank in range(9)]
API = struct.Struct("<HHIIIQQQ")
NODE_TYPES = {0: 0, 26: 0, 44: 0, 47: 0, 48: 0, 50: 0, 5: 1, 39: 2, 40: 2, 30: 7, 6: 9}
UNUSED = [bytes(44 * (5 - count)) for count in range(6)]
FINE = (0, 6)


class NameIds(dict):
    def __init__(self, runtime):
        self.runtime = runtime

    def __missing__(self, name):
        self[name] = self.runtime.hash_name(name.encode())
        return self[name]


class PlainReporter:
    """It remembers the ids of names, checks nothing, and knows no fusion."""

    def __init__(self, runtime):
        self.now, self.report = runtime.now, runtime.report
        self.ids = NameIds(runtime)

    def task(
        self, op_name, op_type, task_type, block_dim, thread_id, launch_begin, inputs, outputs
    ):
        node_type = NODE_TYPES.get(task_type)
        if node_type is None:
            return
        now, name, kind = self.now(), self.ids[op_name], self.ids[op_type]
        basic = BASIC.pack(0x5A5A, 10000, 0, thread_id, 0, now, name, node_type, kind, block_dim, 0)
        if self.report("compact", True, basic) not in FINE:
            raise RuntimeError("the runtime refused a record")
        tensors = []
        for shape, kind, form in inputs:
            tensors.append(TENSOR_OF_RANK[len(shape)](0, form, kind if kind < 43 else 28, *shape))
        for shape, kind, form in outputs:
            tensors.append(TENSOR_OF_RANK[len(shape)](1, form, kind if kind < 43 else 28, *shape))
        while tensors:
            part, tensors = tensors[:5], tensors[5:]
            count = len(part)
            head = TENSOR_HEAD.pack(0x5A5A, 10000, 1, thread_id, 12 + 44 * count, now, name, count)
            if self.report("additional", True, b"".join([head, *part, UNUSED[count]])) not in FINE:
                raise RuntimeError("the runtime refused a record")
        if launch_begin:
            span = API.pack(0x5A5A, 10000, 5, thread_id, 0, launch_begin, now, name)
            if self.report("api", False, span) not in FINE:
                raise RuntimeError("the runtime refused a record")


class EmptyReporter:
    def task(
        self, op_name, op_type, task_type, block_dim, thread_id, launch_begin, inputs, outputs
    ):
        pass
