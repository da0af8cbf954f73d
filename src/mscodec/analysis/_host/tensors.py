"""The tensors of operators: one set for each distinct list of them."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mscodec._columns import Array, Lists, Strings, chain_records, nowhere, offsets_of, where
from mscodec.analysis._host.tensor_lists import TensorLists, shapes_of
from mscodec.analysis._reading.reader import Interned, Reader
from mscodec.records import DataType, TensorInfo, TensorType, format_name

# numpy moves plain bytes far faster than structs.
RAW_TENSOR = np.dtype("V44")


class TensorRecords(NamedTuple):
    #: Interned by thread alone; `op_name` is plain.
    records: Interned
    #: By record, its code in `lists`.
    list: Array
    lists: TensorLists


def read_tensors(reader: Reader) -> TensorRecords:
    lists, codes = TensorLists(), [nowhere(0)]
    records = reader.interned(
        TensorInfo,
        ("thread_id",),
        ("timestamp", "op_name"),
        on_block=lambda view, _: codes.append(lists.feed(view)),
    )
    return TensorRecords(records, np.concatenate(codes), lists)


class TensorChains:
    """Each owner's tensors. A record holds five, so an owner has a chain of records."""

    def __init__(self, read: TensorRecords, owners: Array, owner_count: int) -> None:
        self._lists, records = read.lists, read.records
        self.chain, self._code, self._before = chain_records(
            owner_count, owners, read.list, len(read.lists), records.tick, records.column("op_name")
        )

    def __len__(self) -> int:
        return len(self._code)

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
        lengths, words = self._lists.tensors(code[order])
        pieces = Lists.of(lengths, words.view(RAW_TENSOR).reshape(-1))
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
        data_type = strings.labels(DataType.label_of, words[:, 2][rows])
        formats = strings.labels(format_name, words[:, 1][rows])
        sides.append(Side(offsets, Lists(*shapes_of(words, rows)), data_type, formats))
    return sides[0], sides[1]
