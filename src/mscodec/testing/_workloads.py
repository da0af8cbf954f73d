"""Strategies for kernels and whole workloads."""

from __future__ import annotations

from dataclasses import replace

from hypothesis import strategies as st

from mscodec._arguments import flag, integer
from mscodec.records import TaskType, TensorType, hash_name
from mscodec.runtime._internal import LAST_TASK_ID
from mscodec.testing._records import names, tensors
from mscodec.testing._workload import Kernel, Workload

_TICK_NS = 20


def kernels(*, devices: int = 1, streams: int = 4) -> st.SearchStrategy[Kernel]:
    """Kernels with up to twelve tensors, which last a whole number of the device's ticks."""
    return st.builds(
        Kernel,
        name=names(),
        op_type=names(),
        task_type=st.sampled_from((TaskType.AI_CORE, TaskType.AI_VECTOR_CORE, TaskType.AI_CPU)),
        block_dim=st.integers(1, 0xFFFF),
        inputs=st.lists(tensors(tensor_type=TensorType.INPUT), max_size=8).map(tuple),
        outputs=st.lists(tensors(tensor_type=TensorType.OUTPUT), max_size=4).map(tuple),
        device=st.integers(0, integer("devices", devices, 1) - 1),
        stream=st.integers(0, integer("streams", streams, 1) - 1),
        duration_ns=st.integers(0, 500_000).map(lambda ticks: ticks * _TICK_NS),
        delay_ns=st.just(0) | st.integers(0, 10**7),
    )


def workloads(
    *,
    max_kernels: int = 12,
    devices: int = 2,
    streams: int = 4,
    steps: bool = True,
    graphs: bool = True,
) -> st.SearchStrategy[Workload]:
    """Workloads of at least one kernel. Many start so near the last task id that the ids wrap."""
    each, most = kernels(devices=devices, streams=streams), integer("max_kernels", max_kernels, 1)
    return _workloads(each, most, flag("steps", steps), flag("graphs", graphs))


@st.composite
def _workloads(
    draw: st.DrawFn, each: st.SearchStrategy[Kernel], max_kernels: int, steps: bool, graphs: bool
) -> Workload:
    single = draw(st.lists(each, min_size=1, max_size=max_kernels))
    graph = draw(st.lists(each, max_size=max_kernels // 3 if graphs else 0))
    # Two names with one id would read back as the same name.
    known: dict[int, str] = {hash_name("graph"): "graph"}

    def distinct(kernel: Kernel) -> Kernel:
        name, op_type = (known.setdefault(hash_name(n), n) for n in (kernel.name, kernel.op_type))
        return replace(kernel, name=name, op_type=op_type)

    return Workload(
        kernels=tuple(map(distinct, single)),
        graph=tuple(replace(distinct(kernel), device=graph[0].device) for kernel in graph),
        graph_runs=draw(st.integers(1, 3)),
        steps=draw(st.integers(0, 3 if steps else 0)),
        first_task_id=draw(st.just(0) | st.integers(LAST_TASK_ID - 2, LAST_TASK_ID)),
    )
