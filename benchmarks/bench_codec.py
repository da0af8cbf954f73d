"""The codec beside struct, ctypes, numpy and construct. Each rival must give the same result."""

from argparse import Namespace

import numpy as np

import mscodec as ms
from benchmarks import rivals
from benchmarks.harness import Report, best_times, seconds

VALUES = {
    "thread_id": 4242,
    "timestamp": 86_415_000_102_577,
    "op_name": ms.hash_name("model/layer0/MatMulV2_12"),
    "task_type": ms.TaskType.AI_VECTOR_CORE,
    "op_type": ms.hash_name("MatMulV2"),
    "block_dim": 24,
}
KEYWORDS = ", ".join(f"{name}={name}" for name in VALUES)
POSITIONAL = "0x5A5A, 10000, 0, thread_id, 0, timestamp, op_name, task_type, op_type, block_dim, 0"
PLAIN = [
    ((8, 128, 4096), 1, 2, 0),
    ((4096, 4096), 1, 29, 0),
    ((4096,), 0, 2, 0),
    ((8, 128, 4096), 1, 2, 1),
]
ROUNDS = 25
NAMES = {
    **vars(rivals),
    **VALUES,
    "NodeBasicInfo": ms.NodeBasicInfo,
    "TensorInfo": ms.TensorInfo,
    "Tensor": ms.Tensor,
    "np": np,
    "struct_pack": rivals.NODE_STRUCT.pack,
    "struct_unpack": rivals.NODE_STRUCT.unpack,
    "struct_values": rivals.NODE_VALUES.unpack,
    "ctypes_unpack": rivals.NodeCtypes.from_buffer_copy,
    "unpack": ms.NodeBasicInfo.unpack,
    "unpack_any": ms.unpack,
}


def run(report: Report, options: Namespace) -> None:
    scale = 100 if options.quick else 1
    for single_records in (reading, building, tensors):
        single_records(report, 20_000 // scale)
    for count in (20_000 // scale, 200_000 // scale):
        many_records(report, count)
    for count in (200_000 // scale, 2_000_000 // scale):
        columns(report, count, judged=count == 2_000_000 // scale)


def same_results(statements: dict[str, str], names: dict) -> dict[str, str]:
    first, *others = (eval(statement, names) for statement in statements.values())
    assert all(other == first for other in others), statements
    return statements


def reading(report: Report, calls: int) -> None:
    data = ms.NodeBasicInfo(**VALUES).pack()
    names = {**NAMES, "data": data, "ours": NAMES["unpack"](data)}
    names["theirs"] = NAMES["ctypes_unpack"](data)

    report.heading(f"One NodeBasicInfo to a tuple of its ten values, {calls:,} times")
    statements = {"mscodec": "unpack(data).astuple()", "struct": "struct_values(data)"}
    times = best_times(same_results(statements, names), names, calls, ROUNDS)
    report.speedups(times, "mscodec", struct=1)

    for field in ("timestamp", "block_dim", "task_type"):
        report.heading(f"Read its {field}, {calls:,} times")
        statements = same_results({"mscodec": f"ours.{field}", "ctypes": f"theirs.{field}"}, names)
        repeated = {who: "; ".join([read] * 10) for who, read in statements.items()}
        times = best_times(repeated, names, calls // 10, ROUNDS)
        report.speedups({who: time / 10 for who, time in times.items()}, "mscodec", ctypes=1)

    report.heading(f"Unpack it and read no field, which struct cannot do, {calls:,} times")
    statements = {
        "mscodec": "unpack(data)",
        "struct": "struct_unpack(data)",
        "ctypes": "ctypes_unpack(data)",
        "numpy": "np.frombuffer(data, NODE_DTYPE)[0]",
        "any": "unpack_any(data)",
    }
    times = best_times(statements, names, calls, ROUNDS)
    of_any_class = {"mscodec": times.pop("any"), "struct, by mscodec.unpack": times["struct"]}
    report.speedups(times, "mscodec", struct=3)
    report.speedups(of_any_class, "mscodec", **{"struct, by mscodec.unpack": 3})


def building(report: Report, calls: int) -> None:
    data = ms.NodeBasicInfo(**VALUES).pack()
    names = {**NAMES, "parsed": dict(rivals.NODE_CONSTRUCT.parse(data))}
    report.heading(f"Build one by keywords and pack it, {calls:,} times")
    statements = {
        "mscodec": f"NodeBasicInfo({KEYWORDS}).pack()",
        "struct": f"struct_pack({POSITIONAL})",
        "ctypes": f"bytes(NodeCtypes({POSITIONAL}))",
        "numpy": f"np.array(({POSITIONAL}, b''), NODE_DTYPE).tobytes()",
        "construct": "NODE_CONSTRUCT.build(parsed)",
    }
    report.speedups(best_times(same_results(statements, names), names, calls), "mscodec", struct=1)


def tensors(report: Report, calls: int) -> None:
    names = {**NAMES, "plain": PLAIN, "ready": ms.Tensor.many(PLAIN)}
    names |= {
        "by_ranks": rivals.PackByRanks(),
        **{n: row[0] for n, row in zip("abcd", PLAIN, strict=True)},
    }
    ours = (
        "TensorInfo(thread_id=thread_id, timestamp=timestamp, op_name=op_name, tensors={}).pack()"
    )
    statements = {
        "many": ours.format("Tensor.many(plain)"),
        "loop": ours.format("[Tensor(s, d, f, t) for s, d, f, t in plain]"),
        "ready": ours.format("ready"),
        "struct": "pack_tensor_info(thread_id, timestamp, op_name, plain)",
        "calls": ours.format(
            "[Tensor(a, 1, 2, 0), Tensor(b, 1, 29, 0), Tensor(c, 0, 2, 0), Tensor(d, 1, 2, 1)]"
        ),
        "one call": "by_ranks[len(a), len(b), len(c), len(d)](0x5A5A, 10000, 1, thread_id, 188, "
        "timestamp, op_name, 4, 0, 2, 1, *a, 0, 29, 1, *b, 0, 2, 0, *c, 1, 2, 1, *d)",
    }
    times = best_times(same_results(statements, names), names, calls, ROUNDS)
    report.heading(f"Build and pack a TensorInfo of four plain shapes, {calls:,} times")
    for label, own, rival, target in (
        ("Tensor.many, as fast as struct", "many", "struct", 4),
        ("a loop over Tensor, as fast as struct", "loop", "struct", None),
        ("written out for four on both sides", "calls", "one call", None),
        ("not equal work: our tensors are ready", "ready", "struct", 8),
    ):
        detail = f"{seconds(times[own])} : {seconds(times[rival])}"
        report.ratio(label, times[rival] / times[own], detail, at_least=target)

    report.heading(f"Unpack it and read the four shapes, {calls:,} times")
    names |= {"data": eval(statements["struct"], names), "unpack": ms.TensorInfo.unpack}
    statements = {
        "mscodec": "[tensor.shape for tensor in unpack(data).tensors]",
        "struct": "unpack_shapes(data)",
    }
    times = best_times(same_results(statements, names), names, calls, ROUNDS)
    report.speedups(times, "mscodec", struct=2)


def sample_buffer(count: int) -> bytes:
    random = np.random.default_rng(0)
    hashes = {
        n: random.integers(2**64, size=count, dtype=np.uint64) for n in ("op_name", "op_type")
    }
    timestamps = VALUES["timestamp"] + 100 * np.arange(count)
    return ms.NodeBasicInfo.from_columns(**{**VALUES, **hashes, "timestamp": timestamps})


def many_records(report: Report, count: int) -> None:
    report.heading(f"A buffer to a list of {count:,} records, of which no field is read")
    statements = {
        "mscodec": "NodeBasicInfo.unpack_many(buffer)",
        "struct": "list(NODE_STRUCT.iter_unpack(buffer))",
        "ctypes": f"(NodeCtypes * {count}).from_buffer_copy(buffer)[:]",
        "numpy": "np.frombuffer(buffer, NODE_DTYPE).tolist()",
        "construct": f"NODE_CONSTRUCT[{count}].parse(buffer)",
    }
    names = {**NAMES, "buffer": sample_buffer(count)}
    slow = best_times({"construct": statements.pop("construct")}, names, rounds=1)
    report.speedups(best_times(statements, names) | slow, "mscodec", struct=5)


def columns(report: Report, count: int, judged: bool) -> None:
    buffer = sample_buffer(count)
    ours, theirs = ms.NodeBasicInfo.to_columns(buffer), rivals.numpy_to_columns(buffer)
    assert ours.keys() == theirs.keys() and all((ours[n] == theirs[n]).all() for n in ours)
    assert ms.NodeBasicInfo.from_columns(**ours) == bytes(rivals.numpy_from_columns(ours)) == buffer
    statements = {
        "to_columns": "NodeBasicInfo.to_columns(buffer)",
        "numpy to": "numpy_to_columns(buffer)",
        "from_columns": "NodeBasicInfo.from_columns(**columns)",
        "numpy from": "numpy_from_columns(columns)",
        # numpy's copy, with its huge pages, is the fastest: bytearray(buffer) takes longer.
        "copy": "np.frombuffer(buffer, np.uint8).copy()",
    }
    times = best_times(statements, {**NAMES, "buffer": buffer, "columns": ours}, rounds=11)
    report.heading(f"Columns of {count:,} records, checks included")
    for name, rival, faster, copies in (
        ("to_columns", "numpy to", 3, 1.5),
        ("from_columns", "numpy from", None, 2),
    ):
        own = seconds(times[name])
        report.ratio(
            f"{name}, as fast as numpy by field",
            times[rival] / times[name],
            f"{own} : {seconds(times[rival])}",
            at_least=faster if judged else None,
        )
        report.ratio(
            f"{name}, in copies of the buffer",
            times[name] / times["copy"],
            f"{own} : {seconds(times['copy'])}",
            at_most=copies if judged else None,
        )
