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
NAMES = {
    **vars(rivals),
    **VALUES,
    "NodeBasicInfo": ms.NodeBasicInfo,
    "TensorInfo": ms.TensorInfo,
    "np": np,
    "struct_pack": rivals.NODE_STRUCT.pack,
    "struct_unpack": rivals.NODE_STRUCT.unpack,
    "ctypes_unpack": rivals.NodeCtypes.from_buffer_copy,
    "unpack": ms.NodeBasicInfo.unpack,
    "unpack_any": ms.unpack,
}


def run(report: Report, options: Namespace) -> None:
    scale = 100 if options.quick else 1
    for calls in (10_000 // scale, 100_000 // scale):
        single_records(report, calls)
    for count in (20_000 // scale, 200_000 // scale):
        many_records(report, count)
    for count in (200_000 // scale, 2_000_000 // scale):
        columns(report, count, judged=count == 2_000_000 // scale)


def single_records(report: Report, calls: int) -> None:
    data = ms.NodeBasicInfo(**VALUES).pack()
    names = {**NAMES, "data": data, "parsed": dict(rivals.NODE_CONSTRUCT.parse(data))}

    report.heading(f"Unpack one NodeBasicInfo, {calls:,} times")
    statements = {
        "mscodec": "unpack(data)",
        "struct": "struct_unpack(data)",
        "ctypes": "ctypes_unpack(data)",
        "numpy": "np.frombuffer(data, NODE_DTYPE)[0]",
        "construct": "NODE_CONSTRUCT.parse(data)",
    }
    report.speedups(best_times(statements, names, calls), "mscodec", struct=3)
    statements = {
        "any": "unpack_any(data)",
        "fields": "r = unpack(data); "
        + "; ".join(f"r.{n}" for n in ms.NodeBasicInfo.record_fields),
        "struct": "struct_unpack(data)",
    }
    times = best_times(statements, names, calls)
    for label, key, target in (
        ("mscodec.unpack", "any", 3),
        ("then reading all ten fields", "fields", None),
    ):
        ratio = times["struct"] / times[key]
        detail = f"{seconds(times[key])} : {seconds(times['struct'])}"
        report.ratio(f"{label}, against struct", ratio, detail, at_least=target)

    report.heading(f"Build one by keywords and pack it, {calls:,} times")
    statements = {
        "mscodec": f"NodeBasicInfo({KEYWORDS}).pack()",
        "struct": f"struct_pack({POSITIONAL})",
        "ctypes": f"bytes(NodeCtypes({POSITIONAL}))",
        "numpy": f"np.array(({POSITIONAL}, b''), NODE_DTYPE).tobytes()",
        "construct": "NODE_CONSTRUCT.build(parsed)",
    }
    assert {eval(statement, names) for statement in statements.values()} == {data}
    report.speedups(best_times(statements, names, calls), "mscodec", struct=1)

    report.heading(f"Build and pack a TensorInfo of four ready tensors, {calls:,} times")
    plain = [(0, 2, 1, (8, 128, 4096)), (0, 29, 1, (4096, 4096)), (0, 2, 0, (4096,))]
    plain.append((1, 2, 1, (8, 128, 4096)))
    names["plain"] = plain
    names["tensors"] = [ms.Tensor(shape, kind, form, side) for side, form, kind, shape in plain]
    statements = {
        "mscodec": "TensorInfo(thread_id=thread_id, timestamp=timestamp, op_name=op_name, "
        "tensors=tensors).pack()",
        "struct": "pack_tensor_info(thread_id, timestamp, op_name, plain)",
    }
    assert len({eval(statement, names) for statement in statements.values()}) == 1
    report.speedups(best_times(statements, names, calls), "mscodec", struct=8)


def sample_buffer(count: int) -> bytes:
    random = np.random.default_rng(0)
    hashes = {
        n: random.integers(2**64, size=count, dtype=np.uint64) for n in ("op_name", "op_type")
    }
    timestamps = VALUES["timestamp"] + 100 * np.arange(count)
    return ms.NodeBasicInfo.from_columns(**{**VALUES, **hashes, "timestamp": timestamps})


def many_records(report: Report, count: int) -> None:
    report.heading(f"A buffer to a list of {count:,} records")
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
