"""Which operators a model's compiler fused into one."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from mscodec._columns import Array, KeyIndex, Lists, take
from mscodec.analysis._host.spans import Spans
from mscodec.analysis._joining.unnamed import report_unnamed
from mscodec.analysis._reading.reader import Source
from mscodec.records import FusionOpInfo, GraphIdInfo, Level

MEMORY = ("input", "output", "weight", "workspace", "total")


@dataclass
class Fusions:
    """A row for each record; more than eight operators take several."""

    #: Whether a model span holds the record. Without one, `model_id` is NONE.
    in_model: Array
    model_id: Array
    model_name: Array
    name: Array
    originals: Lists
    #: Bytes, for each of `MEMORY`.
    memory: dict[str, Array]


def find_fusions(source: Source, spans: Spans) -> Fusions:
    read, models = source.columns(FusionOpInfo), spans.level(Level.MODEL)
    model = models.find(read["thread_id"], read["timestamp"])
    model_id = take(spans.calls["item_id"], take(models.code, model)).astype(np.uint32)
    graphs = source.columns(GraphIdInfo, ("model_id", "model_name"))
    graph = np.where(model >= 0, KeyIndex(graphs["model_id"]).find(model_id), -1)
    name = take(graphs["model_name"], graph, 0)
    originals = Lists.from_slots(read["fusion_op_ids"], read["fusion_op_num"])
    report_unnamed(source, "fusions", name, read["op_name"], originals.values)
    return Fusions(
        model >= 0,
        model_id,
        source.strings.names(name),
        source.strings.names(read["op_name"]),
        Lists(originals.offsets, source.strings.names(originals.values)),
        {part: read[f"{part}_mem_size"] for part in MEMORY},
    )
