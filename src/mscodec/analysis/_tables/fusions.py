"""The table `fusions`: which operators a model's compiler fused into one."""

from __future__ import annotations

from itertools import pairwise
from typing import Any

import numpy as np

from mscodec._columns import Columns, KeyIndex, Lists, Names, take
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._joining.unnamed import report_unnamed
from mscodec.analysis._tables import columns as c
from mscodec.analysis._tables.table import Column, Form, Table
from mscodec.records import FusionOpInfo, GraphIdInfo, Level

_MEMORY = ("input", "output", "weight", "workspace", "total")


@result
def _records(analysis: Analysis) -> tuple[Columns, Lists]:
    """The rows, and by their `row` the names of the fused operators."""
    reader, spans = analysis.reader, spans_of(analysis)
    read, models = reader.columns(FusionOpInfo), spans.level(Level.MODEL)
    model = models.find(read["thread_id"], read["timestamp"])
    model_id = take(spans.calls["item_id"], take(models.code, model)).astype(np.uint32)
    graphs = reader.columns(GraphIdInfo, ("model_id", "model_name"))
    graph = np.where(model >= 0, KeyIndex(graphs["model_id"]).find(model_id), -1)
    model_name = take(graphs["model_name"], graph, 0)
    originals = Lists.from_slots(read.pop("fusion_op_ids"), read["fusion_op_num"])
    report_unnamed(reader, "fusions", model_name, read["op_name"], originals.values)
    rows = Columns(
        **read,
        row=np.arange(len(model), dtype=np.int32),
        in_model=model >= 0,
        model_id=model_id,
        model_name=reader.strings.names(model_name),
        name=reader.strings.names(read["op_name"]),
    )
    return rows, Lists(originals.offsets, reader.strings.names(originals.values))


def _in_models(analysis: Analysis) -> Any:
    """The vendor has only these."""
    rows: Any = _records(analysis)[0]
    return rows.take(rows.in_model)


def _original_ops(analysis: Analysis, rows: Any) -> Any:
    from mscodec._columns import arrow

    lists = _records(analysis)[1]
    return arrow.lists(lists.offsets, arrow.array(Names(lists.values), analysis.reader.strings))


def _joined_ops(analysis: Analysis, rows: Any) -> Names:
    lists, strings = _records(analysis)[1].take(rows.row), analysis.reader.strings
    names = [strings.text(code) or "" for code in lists.values.tolist()]
    return Names(strings.codes(";".join(names[a:b]) for a, b in pairwise(lists.offsets.tolist())))


def _kilobytes(part: str) -> c.Make:
    """Not rounded."""
    return lambda a, rows: Names(
        a.reader.strings.labels(lambda size: repr(size / 1024), getattr(rows, f"{part}_mem_size"))
    )


Table(
    "fusions",
    "One row for each record of fused operators. Over eight take several, with the same sizes.",
    lambda analysis: _records(analysis)[0],
    [
        Column("model_id", "The model, if any", lambda a, t: c.unless_none(t.model_id)),
        Column("model_name", "That model's name", c.named("model_name")),
        Column("name", "The fused operator's name", c.named("name")),
        Column("original_ops", "The operators that it stands for", _original_ops),
        *(Column(f"{part}_bytes", f"Its {part} memory", f"{part}_mem_size") for part in _MEMORY),
    ],
    reads=(FusionOpInfo, GraphIdInfo),
    csv=[
        Form(
            "fusion_op",
            {
                "Device_id": c.constant("host"),
                "Model Name": "model_name",
                "Model ID": lambda a, t: t.model_id,
                "Fusion Op": "name",
                "Original Ops": _joined_ops,
                **{f"Memory {part.title()}(KB)": _kilobytes(part) for part in _MEMORY},
            },
            _in_models,
        )
    ],
)
