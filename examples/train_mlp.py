"""Trains a small network with numpy, under the profiler and on the fake NPU: train_mlp.py FOLDER

numpy does the arithmetic. The fake NPU is told of each kernel, and plays it in its own time.
"""

import sys

import numpy as np

import mscodec as ms
from mscodec.reporting import Node, Profiler, TracePointChooser

STEPS, BATCH, INPUTS, HIDDEN, RATE = 6, 256, 32, 128, 0.03
COMPUTE, COMMUNICATION = 2, 3  # streams
random = np.random.default_rng(0)
TRUTH = random.normal(size=(INPUTS, 1)) / INPUTS**0.5

# In execution order: a node's name, its inputs, and what it computes.
PROGRAM = [
    ("data/GetNext-op0", [], lambda: random.normal(size=(BATCH, INPUTS))),
    ("forward/MatMul-op1", ["op0", "w1"], np.matmul),
    ("forward/Relu-op2", ["op1"], lambda z: np.maximum(z, 0)),
    ("forward/MatMul-op3", ["op2", "w2"], np.matmul),
    ("forward/Sub-op4", ["op3", "op0"], lambda y, x: y - x @ TRUTH),
    ("backward/MatMul-op5", ["op2", "op4"], lambda h, error: h.T @ error / BATCH),
    ("backward/AllReduce-op6", ["op5"], np.copy),  # every rank has the same batch
    ("backward/MatMul-op7", ["op4", "w2"], lambda error, w: error @ w.T),
    ("backward/ReluGrad-op8", ["op7", "op1"], lambda grad, z: grad * (z > 0)),
    ("backward/MatMul-op9", ["op0", "op8"], lambda x, grad: x.T @ grad / BATCH),
    ("backward/AllReduce-op10", ["op9"], np.copy),
    ("update/SGD-op11", ["w2", "op6"], lambda w, grad: np.subtract(w, RATE * grad, out=w)),
    ("update/SGD-op12", ["w1", "op10"], lambda w, grad: np.subtract(w, RATE * grad, out=w)),
]
FULL_NAMES = {name.rpartition("-")[2]: name for name, _, _ in PROGRAM}
GRAPH = [
    Node(name, name.split("/")[1].split("-")[0], [FULL_NAMES.get(key, key) for key in inputs])
    for name, inputs, _ in PROGRAM
]


class Executor:
    """The part of a framework that runs a graph."""

    def __init__(self, npu, profiler):
        self.npu, self.profiler = npu, profiler
        self.world = npu.group(size=8, streams=[COMMUNICATION])
        self.chooser = TracePointChooser()
        self.weights = {
            "w1": random.normal(size=(INPUTS, HIDDEN)) / INPUTS**0.5,
            "w2": random.normal(size=(HIDDEN, 1)) / HIDDEN**0.5,
        }
        self.reserved = 0

    def step(self):
        if self.chooser.is_first_step("mlp"):
            self.profiler.trace_points = self.chooser.choose("mlp", GRAPH)
        values, tasks = dict(self.weights), {}
        with self.profiler.step():
            for node, (_, _, function) in zip(GRAPH, PROGRAM, strict=True):
                inputs = [values[name] for name in node.inputs]
                values[node.name] = output = function(*inputs)
                after = [tasks[name] for name in node.inputs if name in tasks]
                run = self.reduce if node.type == "AllReduce" else self.launch
                tasks[node.name] = run(node, inputs, output, after)
                self.sample_pool(values)
            with self.profiler.span("executor", "synchronize"):
                self.npu.synchronize()
            self.sample_pool(self.weights)
        return float(np.mean(values["forward/Sub-op4"] ** 2))

    def launch(self, node, inputs, output, after):
        *described, result = (ms.Tensor(x.shape, ms.DataType.DOUBLE) for x in (*inputs, output))
        work = output.size * (inputs[0].shape[-1] if node.type == "MatMul" else 4)
        with self.profiler.op(node.name, block_dim=8, inputs=described, outputs=[result]):
            self.npu.advance(12_000)  # the framework's own work
            return self.npu.launch(stream=COMPUTE, duration_ns=15_000 + work // 20, after=after)

    def reduce(self, node, inputs, output, after):
        # Wait first, so that the reduce is timed from when its gradient is ready.
        self.npu.wait(after, stream=COMMUNICATION)
        # A communication library reports its own ops.
        with self.profiler.op(node.name, stream=COMMUNICATION, kernel=False):
            (part,) = self.world.run("AllReduce", output.size, ms.records.HcclDataType.FP64)
        return part.last

    def sample_pool(self, tensors):
        allocated = sum({id(x): x.nbytes for x in tensors.values()}.values())
        self.reserved = max(self.reserved, -(-allocated // 2**19) * 2**19)
        self.profiler.sample_memory(allocated, self.reserved, allocated)


npu = ms.FakeRuntime()
with Profiler(sys.argv[1], npu, stream=COMPUTE) as profiler:
    with profiler.span("executor", "build", custom={"nodes": len(GRAPH)}):
        executor = Executor(npu, profiler)
        npu.advance(200_000)
    for step in range(1, STEPS + 1):
        print(f"step {step}: loss {executor.step():.4f}")
print(f"saved {profiler.last_run.path}")
