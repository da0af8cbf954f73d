"""Benchmarks of kernels on the fake NPU, with known durations."""

import random

import mscodec as ms
from mscodec.capture import CaptureSettings

SHAPES = {256: 20_000, 1024: 90_000, 8192: 2_900_000}
#: By name and size, the usual duration.
KERNELS = {
    (name, size): ns // scale
    for name, scale in (("matmul", 1), ("softmax", 4), ("add", 10))
    for size, ns in SHAPES.items()
}


class Bench:
    def __init__(self, level=1, rank=None, **options):
        self.npu = ms.FakeRuntime(settings=CaptureSettings(level=level, rank=rank), **options)
        self.reporter = ms.Reporter(self.npu)

    def run(self, name, ns, *shapes, op_type=None, kind=ms.TaskType.AI_CORE, **launch):
        inputs, blocks = [ms.Tensor(shape=shape) for shape in shapes], launch.get("block_dim", 24)
        core = ms.ModelTaskType.AI_CPU if kind == ms.TaskType.AI_CPU else kind
        types = {} if kind == ms.TaskType.AI_CORE else {"core_type": core}
        with self.reporter.launch(
            name, op_type or name.title(), block_dim=blocks, inputs=inputs, **types
        ):
            return self.npu.launch(duration_ns=round(ns), task_type=kind, **launch)


def benchmark(seed, runs=20, noise=0.03, factors=None, kernels=KERNELS, pause=0, **options):
    """Runs each kernel in turn. One run in fifty is disturbed, and takes far longer."""
    bench, rng = Bench(**options), random.Random(seed)
    for _ in range(runs):
        for (name, size), ns in kernels.items():
            ns *= (factors or {}).get((name, size), 1) * rng.lognormvariate(0, noise)
            bench.run(name, ns * (3 if rng.random() < 0.02 else 1), (size, size), (size,))
            if pause:
                bench.npu.synchronize()
                bench.npu.advance(round(pause * rng.lognormvariate(0, noise)))
    return bench.npu
