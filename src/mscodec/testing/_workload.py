"""A workload for the fake NPU, and the results that the analysis should find."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass
from typing import Any

from mscodec._arguments import in_range, instance, integer, several
from mscodec.errors import UsageError
from mscodec.records import TaskType, Tensor
from mscodec.reporting import ModelTaskType, Reporter
from mscodec.runtime import FakeRuntime, Task
from mscodec.runtime._internal import name_bytes, number_of

_MODEL_TYPES = {
    TaskType.AI_CORE: ModelTaskType.KERNEL,
    TaskType.AI_VECTOR_CORE: ModelTaskType.VECTOR_KERNEL,
    TaskType.AI_CPU: ModelTaskType.KERNEL_EX,
}
_STEP_MODEL, _GRAPH_MODEL = 1, 2
# The fields that a KernelRun takes from its Kernel, and from its Task.
_DESCRIBED = ("name", "op_type", "task_type", "block_dim", "inputs", "outputs")
_MEASURED = ("device", "stream", "task_id", "batch", "start_ns", "duration_ns")


@dataclass(frozen=True, kw_only=True)
class Kernel:
    """One operator to launch. The host idles for `delay_ns` before."""

    name: str
    op_type: str
    task_type: TaskType = TaskType.AI_CORE
    block_dim: int = 1
    inputs: tuple[Tensor, ...] = ()
    outputs: tuple[Tensor, ...] = ()
    device: int = 0
    stream: int = 0
    duration_ns: int = 1000
    delay_ns: int = 0

    def __post_init__(self) -> None:
        for name in ("name", "op_type"):
            name_bytes(getattr(self, name), name)
        number_of(TaskType, self.task_type, "task_type")
        for name in ("block_dim", "device", "stream", "duration_ns", "delay_ns"):
            in_range(name, getattr(self, name))
        for name in ("inputs", "outputs"):
            _keep_as_tuple(self, name, Tensor)


@dataclass(frozen=True, kw_only=True)
class KernelRun:
    """One execution of a kernel, as a reader of the capture should find it."""

    name: str
    op_type: str
    task_type: TaskType
    block_dim: int
    inputs: tuple[Tensor, ...]
    outputs: tuple[Tensor, ...]
    device: int
    stream: int
    task_id: int
    batch: int
    #: Unix time.
    start_ns: int
    duration_ns: int
    #: None outside a step and a graph.
    model_id: int | None


@dataclass(frozen=True, kw_only=True)
class Workload:
    """Kernels launched one by one, and those of a static graph.

    The graph is loaded first, on the device of its first kernel, and run `graph_runs` times at the
    end. With `steps`, the single kernels are divided among that many steps. Steps and graph runs
    add tasks that are not kernels.
    """

    kernels: tuple[Kernel, ...]
    graph: tuple[Kernel, ...] = ()
    graph_runs: int = 1
    steps: int = 0
    first_task_id: int = 0

    def __post_init__(self) -> None:
        for name in ("kernels", "graph"):
            _keep_as_tuple(self, name, Kernel)
        for name in ("graph_runs", "steps", "first_task_id"):
            if (value := getattr(self, name)) is not None:
                integer(name, value)

    def runtime(self, **options: Any) -> FakeRuntime:
        """A new fake NPU with the devices and streams that the workload needs."""
        every = self.kernels + self.graph
        return FakeRuntime(
            devices=sorted({kernel.device for kernel in every}) or 1,
            streams=1 + max((kernel.stream for kernel in self.kernels), default=0),
            first_task_id=self.first_task_id,
            **options,
        )

    def run(self, npu: FakeRuntime) -> list[KernelRun]:
        """Report and launch everything. Return the executions by start, device and stream."""
        reporter = Reporter(instance("npu", npu, FakeRuntime))
        if self.graph:
            given = sorted({kernel.stream for kernel in self.graph})
            graph = npu.graph(streams=len(given), device=self.graph[0].device)
            streams = dict(zip(given, graph.streams, strict=True))
            with reporter.model_load(_GRAPH_MODEL, "graph"):
                for kernel in self.graph:
                    _launch(npu, reporter, kernel, graph.device, streams[kernel.stream])
        runs = []
        parts, count = self.steps or 1, len(self.kernels)
        for step in range(parts):
            with reporter.step(_STEP_MODEL, step + 1) if self.steps else nullcontext():
                for kernel in self.kernels[step * count // parts : (step + 1) * count // parts]:
                    task = _launch(npu, reporter, kernel, kernel.device, kernel.stream)
                    runs.append(_kernel_run(kernel, task, _STEP_MODEL if self.steps else None))
        for _ in range(self.graph_runs if self.graph else 0):
            pairs = zip(self.graph, graph.run(), strict=True)
            runs += [_kernel_run(kernel, task, _GRAPH_MODEL) for kernel, task in pairs]
        return sorted(runs, key=lambda run: (run.start_ns, run.device, run.stream))


def _keep_as_tuple(owner: object, name: str, cls: type) -> None:
    given = getattr(owner, name)
    items = () if given is None else several(name, given, f"a tuple of {cls.__name__}")
    object.__setattr__(owner, name, tuple(instance(f"each of {name}", item, cls) for item in items))


def _launch(npu: FakeRuntime, reporter: Reporter, kernel: Kernel, device: int, stream: int) -> Task:
    if kernel.task_type not in _MODEL_TYPES:
        known = ", ".join(kind.name for kind in _MODEL_TYPES)
        raise UsageError(f"a workload's kernel is of type {known}; not {kernel.task_type}")
    npu.advance(kernel.delay_ns)
    with reporter.launch(
        kernel.name,
        kernel.op_type,
        task_type=_MODEL_TYPES[kernel.task_type],
        block_dim=kernel.block_dim,
        inputs=kernel.inputs,
        outputs=kernel.outputs,
    ):
        return npu.launch(
            name=kernel.name,
            task_type=kernel.task_type,
            device=device,
            stream=stream,
            duration_ns=kernel.duration_ns,
        )


def _kernel_run(kernel: Kernel, task: Task, model_id: int | None) -> KernelRun:
    described = {name: getattr(kernel, name) for name in _DESCRIBED}
    measured = {name: getattr(task, name) for name in _MEASURED}
    return KernelRun(**described, **measured, model_id=model_id)
