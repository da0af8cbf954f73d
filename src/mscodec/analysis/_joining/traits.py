"""Traits: everything that decides how an execution is described, as small integer columns.

Executions that agree in all of them are of one *kind*. The rules then run once for each kind.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial

import numpy as np

from mscodec._columns import Array, Columns, KeyIndex, intern_rows, nowhere, take, task_keys
from mscodec.analysis._device.flips import count_batches
from mscodec.analysis._device.tasks import read_flips, track_streams
from mscodec.analysis._host.graphs import CapturedOps
from mscodec.analysis._host.launches import Launches
from mscodec.analysis._joining.join import Joined
from mscodec.analysis._reading.reader import Reader
from mscodec.records import BlockCount, WideBlockCount

_BLOCK_ROWS = 1 << 18


class Traits(Columns):
    """Codes of records and calls, and -1 for what is absent."""

    device: Array
    stream: Array
    device_type: Array
    track: Array
    node: Array
    basic: Array
    attributes: Array
    transfer: Array
    model: Array
    captured_model_id: Array
    captured_op: Array
    #: 0 for context 0, 1 for any above it.
    context: Array
    #: The context record of the node that lists this context.
    listing: Array
    #: A block_dim that the device decided.
    block_dim: Array
    is_outer: Array
    node_has_contexts: Array
    is_transfer: Array


def gather_traits(
    reader: Reader, ran: Joined, launches: Launches, captured_ops: CapturedOps
) -> tuple[Array, Array, Traits]:
    """The kind of each execution and its chain of tensors, and the traits of each kind.

    Tensors are no trait: in a server they would make a kind of every fifth execution.
    """
    traits_of = _trait_finder(reader, ran, launches, captured_ops)
    kind, chain = (np.empty(len(ran), np.int32) for _ in range(2))

    def number(rows: slice) -> dict[str, Array]:
        traits, slot = traits_of(rows)
        chain[rows] = take(launches.nodes.tensors.chain, slot)
        kind[rows], first = intern_rows(*traits.values())
        traits["device"] = ran.device[rows]
        return {name: take(column, first) for name, column in traits.items()}

    # Each block numbers its own kinds, and those few are then numbered together.
    blocks = [slice(at, at + _BLOCK_ROWS) for at in range(0, max(len(ran), 1), _BLOCK_ROWS)]
    found = reader.run(*(partial(number, rows) for rows in blocks))
    traits = found[0]
    if len(found) > 1:
        traits = {name: np.concatenate([own[name] for own in found]) for name in traits}
        common = np.arange(len(traits["device"]), dtype=np.int32)
        if 2 * len(common) < len(ran):  # else few repeat, and two equal kinds do no harm
            common, first = intern_rows(*traits.values())
            traits = {name: take(column, first) for name, column in traits.items()}
        for rows, own in zip(blocks, found, strict=True):
            kind[rows], common = take(common, kind[rows]), common[len(own["device"]) :]

    count, flags = len(traits["device"]), ("is_outer", "node_has_contexts", "is_transfer")
    absent = {name: nowhere(count) for name in Traits.__annotations__}
    absent |= {name: np.zeros(count, bool) for name in flags}
    return kind, chain, Traits(**absent | traits)


def _trait_finder(
    reader: Reader, everything: Joined, launches: Launches, captured_ops: CapturedOps
) -> Callable[[slice], tuple[dict[str, Array], Array]]:
    """A function that gives some rows' traits, except those that none has, and their slots."""
    nodes, transfers, tracks = launches.nodes, launches.transfers, launches.tracks
    has_sub_tasks, has_lists = everything.context.max(initial=-1) >= 0, nodes.has_contexts.any()
    block_dims = _device_block_dims(reader, everything)
    model_ids, ops = captured_ops.by_track(reader, tracks)
    captured = {"captured_model_id": model_ids, "captured_op": ops}
    attached = {"basic": nodes.basic, "attributes": nodes.attributes}

    def traits_of(rows: slice) -> tuple[dict[str, Array], Array]:
        ran = everything[rows]
        slot = node = take(launches.node, ran.track)
        traits = {
            "stream": ran.stream,
            "device_type": ran.type,
            "track": take(tracks.code, ran.track),
            "node": take(nodes.spans.code, node),
        }
        if len(reader.devices) > 1:
            traits["device"] = ran.device
        if has_sub_tasks:
            traits |= {"context": np.minimum(ran.context, 1), "is_outer": ran.is_outer}
        if has_lists:
            traits["node_has_contexts"] = take(nodes.has_contexts, node, False)
            traits["listing"], slot = nodes.find_context(node, ran.context)
        traits |= {name: take(codes, slot) for name, codes in attached.items() if len(codes)}
        if len(launches.transfer):
            transfer = take(launches.transfer, ran.track)
            traits["transfer"] = take(transfers.spans.code, transfer)
            traits["is_transfer"] = transfers.holds(transfer, ran.context) & (node >= 0)
        if len(launches.model):
            traits["model"] = take(launches.models.code, take(launches.model, ran.track))
        traits |= {name: take(codes, ran.track) for name, codes in captured.items() if len(codes)}
        if block_dims is not None:
            traits["block_dim"] = block_dims[rows]
        return traits, slot

    return traits_of


def _device_block_dims(reader: Reader, ran: Joined) -> Array | None:
    result = None
    for device in reader.devices:
        notes = reader.columns(WideBlockCount if reader.is_wide else BlockCount, None, device)
        if not len(task := notes["task_id"]):
            continue
        own = ran.device == device
        if reader.is_wide:
            found = KeyIndex(task).find(ran.task[own])
        else:
            stream, counted = track_streams(reader, notes["stream_id"]), reader.counts_flips
            batch = count_batches(read_flips(reader, device), stream, notes["timestamp"], task)
            index = KeyIndex(task_keys(stream, batch * counted, task))
            found = index.find(task_keys(ran.stream[own], ran.batch[own] * counted, ran.task[own]))
        result = np.full(len(ran), -1, np.int64) if result is None else result
        result[own] = take(notes["block_dim"].astype(np.int64), found)
    return result
