"""The tables `blocks` and `fused_parts`: what is smaller than a task on the 950."""

from __future__ import annotations

from typing import Any

from mscodec import records as r
from mscodec._columns import Numbers, optional
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._counters.blocks import block_counters, blocks_of
from mscodec.analysis._counters.formulas import typed
from mscodec.analysis._joining.fused_parts import fused_parts_of
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Table

_OF_A_TASK = (c.DEVICE, c.STREAM, c.TASK, c.TASK_NAME, c.OP_NAME, c.TASK_START, c.START, c.DURATION)


def _counters(analysis: Analysis, blocks: Any) -> dict[str, Numbers]:
    return typed(block_counters(analysis.reader, blocks))


Table(
    "blocks",
    "One row for each block of a kernel on a 950, if blocks were collected.",
    blocks_of,
    [
        *_OF_A_TASK,
        c.CORE_KIND,
        c.CORE_ID,
        Column("block_id", "Which block of the kernel it is"),
        Column(
            "sub_block_id",
            "Which part of that block",
            lambda a, blocks: Numbers(blocks.sub_block_id, blocks.record >= 0),
        ),
        Column("...", "The [counters](counters.md#blocks) of its core", _counters),
    ],
    time="start_ns",
    reads=[r.WideFftsProfile, r.WideStarsLog],
    optional=True,
)

Table(
    "fused_parts",
    "One row for each part of a fused task on a 950.",
    fused_parts_of,
    [
        *_OF_A_TASK,
        Column(
            "unit", "Where it ran: `CPU`, `AICPU`, `AICORE`, `CCU` or `UNKNOWN`", c.named("unit")
        ),
        Column("device_type", "The task type in its logs", c.named("device_type")),
        Column("accelerator", "The accelerator's id"),
        Column("die", "The die of a CCU", lambda a, parts: optional(parts.die)),
        Column("mission", "The mission of a CCU", lambda a, parts: optional(parts.mission)),
    ],
    time="start_ns",
    reads=[r.WideStarsLog],
    optional=True,
)
