"""Why operators have no shapes."""

from __future__ import annotations

from collections.abc import Iterator

from mscodec._columns import take
from mscodec.analysis._analysis import Analysis
from mscodec.analysis._checks.findings import Finding, finding
from mscodec.analysis._tasks import (
    kinds_of,
    operator_kinds,
    selected_executions,
    selected_tasks,
    tensor_sets_of,
)
from mscodec.records import TensorInfo


def check(analysis: Analysis) -> Iterator[Finding]:
    kinds, reader = kinds_of(analysis), analysis.reader
    lacking = operator_kinds(analysis)
    has_none = tensor_sets_of(analysis, selected_executions(analysis)) < 0
    if reader.is_level_0:
        reasons = {"they are not collected at level 0": lacking}
    else:
        in_launch = "the launch has no TensorInfo record"
        if not reader.streams(TensorInfo):
            in_launch = "the capture has no tensor_info stream, as when shapes are not asked for"
        bare = (
            "the kernel has no launch span and no capture_op_info, as when it is launched directly"
        )
        reasons = {in_launch: lacking & ~kinds.is_bare, bare: lacking & kinds.is_bare}
    for reason, chosen in reasons.items():
        rows = take(chosen, selected_tasks(analysis).kind, False) & has_none
        if count := int(rows.sum()):
            name = reader.strings.text(kinds.op_name[selected_tasks(analysis).kind[rows.argmax()]])
            fault = f"with no shapes: {reason}"
            yield finding("missing_shapes", count, "operator", fault, example=f"'{name}'")
