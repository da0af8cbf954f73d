"""Training steps on fake NPUs, one for each rank, which advance together.

Weights are gathered one layer ahead of the forward pass, and gradients are reduced in buckets
behind the backward pass, so both overlap with compute.
"""

from __future__ import annotations

import random
from collections.abc import Callable, Iterable
from itertools import cycle, islice

from mscodec.records import HcclDataType, TraceUserData
from mscodec.records._internal import step_tags as tags
from mscodec.reporting._reporter import Reporter
from mscodec.reporting._simulation import transformer as model
from mscodec.runtime import Collective, FakeRuntime, Group, Task

COMPUTE_STREAM, _COPY_STREAM = 2, 3
_MODEL_ID = 1
_PLANES = 2
_MAX_BUCKETS = 8
#: A single rank is shown as part of a group of this size.
_NODE_RANKS = 8

# How many tasks each part of a step has.
_MARKS = 5
_COLLECTIVE = 3 * _PLANES + 1  # with a local copy
_BUCKET = 3 + _COLLECTIVE  # with a wait and two marks
_LAYER = len(model.FORWARD[0] + model.BACKWARD[0] + model.UPDATE[0]) + _COLLECTIVE + 1
_FRAME = _MARKS + 2 + len(model.EMBEDDING + model.HEAD) + 1  # a copy, and two waits
#: The marks and one kernel.
SMALLEST_STEP = _MARKS + 1


def tasks_in_step(layers: int) -> int:
    return _FRAME + layers * _LAYER + min(layers, _MAX_BUCKETS) * _BUCKET


def _run(group: Group, kind: str, count: int, after: list[Task]) -> list[Collective]:
    """Without the local copy, msprof-analyze could not place the ranks in its matrix."""
    return group.run(kind, count, HcclDataType.BFP16, after=after, local_copy=True)


class Rank:
    def __init__(self, npu: FakeRuntime, slowness: float, seed: int) -> None:
        self.npu, self.reporter = npu, Reporter(npu)
        self._slowness, self._random = slowness, random.Random(seed).random

    def compute(self, ops: Iterable[model.Op]) -> Task:
        """Launch one or more kernels, and return the last."""
        describe, launch, advance = self.reporter.launch, self.npu.launch, self.npu.advance
        for name, op_type, model_type, task_type, block_dim, inputs, outputs, duration in ops:
            noise = self._random()
            advance(18_000 + int(12_000 * noise))  # the framework's own work
            duration_ns = int(duration * self._slowness * (0.98 + 0.04 * noise))
            with describe(
                name,
                op_type,
                task_type=model_type,
                block_dim=block_dim,
                inputs=inputs,
                outputs=outputs,
            ):
                advance(3000)
                task = launch(
                    stream=COMPUTE_STREAM, name=name, task_type=task_type, duration_ns=duration_ns
                )
        return task

    def mark(self, step: int, tag: int, stream: int = COMPUTE_STREAM) -> None:
        self.npu.trace(TraceUserData(id=step, model_id=_MODEL_ID, tag_id=tag), stream)

    def wait(self, task: Task, stream: int = COMPUTE_STREAM) -> Task:
        return self.npu.wait(task, stream=stream)

    def load_batch(self) -> Task:
        stall_ns = 3_000_000 * self._random() if self._random() < 0.1 else 0
        self.npu.advance(int(300_000 + 200_000 * self._random() + stall_ns))
        return self.wait(self.npu.copy(16 * model.TOKENS, stream=_COPY_STREAM))


class Training:
    """Runs steps on all ranks. `advance` gets the number of tasks that each rank has added."""

    def __init__(self, ranks: list[Rank], advance: Callable[[int], object]) -> None:
        self._ranks, self._advance = ranks, advance
        npus = [rank.npu for rank in ranks]
        size = len(ranks) if len(ranks) > 1 else _NODE_RANKS
        self._weights = Group("weight_shards", npus, planes=_PLANES, size=size)
        self._gradients = Group("hccl_world_group", npus, planes=_PLANES, size=size)

    def kernels(self, count: int) -> None:
        """Launch `count` kernels on each rank, for a step that is too small for a whole layer."""
        for rank in self._ranks:
            rank.compute(islice(cycle(model.FORWARD[0] + model.BACKWARD[0]), count))

    def step(self, step: int, tasks: int) -> None:
        """One step of exactly `tasks` tasks on each rank, with as many layers as fit."""
        layers = max(0, (tasks - _FRAME) // _LAYER)
        while layers and tasks_in_step(layers) > tasks:
            layers -= 1
        for rank in self._ranks:
            rank.reporter.step_begin(_MODEL_ID, step, COMPUTE_STREAM)
        if layers:
            self._forward(step, layers)
            self._backward(step, layers)
            self._update(layers, tasks - tasks_in_step(layers))
        else:
            self._mark(step, tags.FP_START)
            self.kernels(tasks - _MARKS)
            self._mark(step, tags.BP_END)
        self._mark(step, tags.ITERATION_END)
        for rank in self._ranks:
            rank.reporter.step_end(_MODEL_ID, step, COMPUTE_STREAM)
            rank.npu.synchronize()
        self._advance(tasks - layers * _LAYER)

    def _mark(self, step: int, tag: int) -> None:
        for rank in self._ranks:
            rank.mark(step, tag)

    def _forward(self, step: int, layers: int) -> None:
        ranks = self._ranks
        begun = [rank.load_batch() for rank in ranks]
        self._mark(step, tags.FP_START)
        for rank in ranks:
            rank.compute(model.EMBEDDING)
        for layer in range(layers):
            # This layer's weights arrive while the one before it computes.
            parts = _run(self._weights, "AllGather", model.LAYER_PARAMETERS // 6, begun)
            begun = [rank.wait(part.last) for rank, part in zip(ranks, parts, strict=True)]
            for rank in ranks:
                rank.compute(model.FORWARD[layer % model.LAYERS])
            self._advance(_LAYER // 2)
        for rank in ranks:
            rank.compute(model.HEAD)

    def _backward(self, step: int, layers: int) -> None:
        ranks, buckets = self._ranks, min(layers, _MAX_BUCKETS)
        streams = [planes[0] for planes in self._gradients.streams]
        for bucket in range(buckets):
            own = range(layers * bucket // buckets, layers * (bucket + 1) // buckets)
            for layer in own:
                ops = model.BACKWARD[(layers - 1 - layer) % model.LAYERS]
                done = [rank.compute(ops) for rank in ranks]
                self._advance(_LAYER - _LAYER // 2)
            for rank, task, stream in zip(ranks, done, streams, strict=True):
                rank.wait(task, stream)
                rank.mark(step, tags.reduce_tag(bucket), stream)
            count = len(own) * model.LAYER_PARAMETERS // 3
            parts = _run(self._gradients, "AllReduce", count, done)
            for rank, stream in zip(ranks, streams, strict=True):
                rank.mark(step, tags.reduce_tag(bucket) + 1, stream)
        self._mark(step, tags.BP_END)
        for rank, part in zip(ranks, parts, strict=True):
            rank.wait(part.last)

    def _update(self, layers: int, spare_tasks: int) -> None:
        for rank in self._ranks:
            if spare_tasks:
                rank.compute(islice(cycle(model.CLIPPING), spare_tasks))
            rank.compute(model.UPDATE[layer % model.LAYERS][0] for layer in range(layers))
