"""MIX kernels, which the graph engine's task types cannot name."""

import numpy as np
import pytest

import mscodec as ms
from mscodec.reporting import Profiler

BLOCKS = 2 << 16 | 24
MIX = [ms.TaskType.MIX_AIC, ms.TaskType.MIX_AIV]


def by_launch(npu, kind, run):
    with ms.Reporter(npu).launch("fa", "Flash", core_type=kind, block_dim=BLOCKS):
        run()


def by_task(npu, kind, run):
    begin = npu.now()
    run()
    ms.Reporter(npu).task("fa", "Flash", core_type=int(kind), block_dim=BLOCKS, launch_begin=begin)


def by_tasks(npu, kind, run):
    begin = npu.now()
    run()
    kinds = np.array([kind])
    ms.Reporter(npu).tasks("fa", "Flash", core_type=kinds, block_dim=BLOCKS, launch_begin=[begin])


@pytest.mark.parametrize("kind", MIX)
@pytest.mark.parametrize("report", [by_launch, by_task, by_tasks])
def test_a_mix_kernel_loads_as_one(report, kind, tmp_path):
    npu = ms.FakeRuntime()
    report(npu, kind, lambda: npu.launch(task_type=kind, duration_ns=4000))
    (context,) = [r for r in npu.records() if isinstance(r, ms.ContextIdInfo)]
    assert (context.op_name, context.context_ids) == (ms.hash_name("fa"), (0,))
    profile = ms.load(npu.save(tmp_path), strict=True)
    (row,) = profile.operators.to_pylist()
    found = [row[name] for name in ("name", "task_type", "blocks", "mix_blocks", "duration_ns")]
    assert found == ["fa", kind.name, 24, 48, 4000]


def test_the_profiler_passes_it_on(tmp_path):
    npu = ms.FakeRuntime()
    with Profiler(tmp_path, npu) as profiler, profiler.op("fa", core_type=MIX[0]):
        npu.launch(task_type=MIX[0])
    assert ms.load(tmp_path).operators["task_type"].to_pylist() == ["MIX_AIC"]


def test_only_a_mix_kernel_gets_a_context_and_a_given_one_is_kept():
    npu = ms.FakeRuntime()
    reporter = ms.Reporter(npu)
    reporter.tasks(["a", "b"], "T", core_type=[ms.TaskType.AI_VECTOR_CORE, MIX[1]])
    reporter.task("no operator", "T", task_type=ms.ModelTaskType.NOP, core_type=MIX[0])
    with reporter.launch("c", "T", core_type=MIX[0], context_id=3):
        pass
    records = npu.records()
    assert [r.task_type for r in records if isinstance(r, ms.NodeBasicInfo)] == [2, 5, 4]
    contexts = [(r.op_name, r.context_ids) for r in records if isinstance(r, ms.ContextIdInfo)]
    assert contexts == [(ms.hash_name("b"), (0,)), (ms.hash_name("c"), (3,))]


@pytest.mark.parametrize("method", ["task", "tasks", "launch"])
@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"core_type": ms.ModelTaskType.KERNEL}, "core_type takes a TaskType"),
        ({"core_type": -1}, "core_type must be from 0"),
        ({"core_type": 257}, "core_type must be from 0 to 256"),
        ({"core_type": "MIX_AIC"}, "core_type"),
        ({"task_type": MIX[0]}, "A TaskType goes in core_type"),
    ],
)
def test_a_wrong_type_sends_nothing(method, keywords, message):
    npu = ms.FakeRuntime()
    with pytest.raises(ms.FieldError, match=message):
        getattr(ms.Reporter(npu), method)("a", "A", **keywords)
    assert not npu.records()
