"""The tensors of operators: one set for each distinct list of them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Lists, Strings, chain_records, offsets_of, take, where
from mscodec.analysis._reading.reader import Interned
from mscodec.records import DataType, TensorType, format_name

# numpy moves plain bytes far faster than structs.
RAW_TENSOR = np.dtype("V44")


class TensorChains:
    """Each owner's tensors. A record holds five, so an owner has a chain of records."""

    def __init__(self, records: Interned, owners: Array, owner_count: int) -> None:
        self._records = records.distinct
        names = np.ascontiguousarray(records.distinct["op_name"])
        self.chain, self._code, self._before = chain_records(
            owner_count, owners, records.tick, records.code, names
        )

    def tensors(self, chains: Array) -> Lists:
        """The raw tensors of these chains."""
        owners, codes = [np.zeros(0, np.int32)], [np.zeros(0, np.int32)]
        owner, link = np.arange(len(chains), dtype=np.int32), chains
        while len(live := where(link >= 0)):  # from each chain's last record back to its first
            owner, link = owner[live], link[live]
            owners.append(owner)
            codes.append(self._code[link])
            link = self._before[link]
        owner, code = np.concatenate(owners[::-1]), np.concatenate(codes[::-1])
        order = np.argsort(owner, kind="stable")
        slots = self._records["tensors"].view(RAW_TENSOR)
        pieces = Lists.from_slots(slots, self._records["tensor_num"]).take(code[order])
        first_piece = np.searchsorted(owner[order], np.arange(len(chains) + 1))
        return Lists(pieces.offsets[first_piece], pieces.values)


class Side(NamedTuple):
    """The inputs, or the outputs, of every set. `offsets` says which tensors a set has."""

    offsets: Array
    #: By tensor. A shape ends at its first 0, and holds the stored, unsigned values.
    shape: Lists
    data_type: Array
    format: Array


def split_sides(sets: Lists, strings: Strings) -> tuple[Side, Side]:
    words = sets.values.view(np.uint32).reshape(-1, 11)
    sides = []
    for side in (TensorType.INPUT, TensorType.OUTPUT):
        is_own = words[:, 0] == side
        rows, offsets = where(is_own), offsets_of(is_own)[sets.offsets]
        dims = words[rows, 3:]
        rank = np.where(dims.all(axis=1), 8, (dims == 0).argmax(axis=1))
        data_type = strings.labels(DataType.label_of, take(words[:, 2], rows))
        formats = strings.labels(format_name, take(words[:, 1], rows))
        sides.append(Side(offsets, Lists.from_slots(dims, rank), data_type, formats))
    return sides[0], sides[1]
