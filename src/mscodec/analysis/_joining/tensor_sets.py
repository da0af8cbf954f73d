"""The set of tensors that each execution has."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Lists, put, take, where
from mscodec.analysis._host.graphs import CapturedOps
from mscodec.analysis._host.tensors import TensorChains
from mscodec.analysis._joining.kinds import Kinds


class TensorSets:
    """Sets are numbered: first the chains in use, then those of captured ops."""

    def __init__(
        self, chains: TensorChains, captured: CapturedOps, kinds: Kinds, kind: Array, chain: Array
    ) -> None:
        self._chains, self._captured = chains, captured.tensors
        chain[~take(kinds.has_own_tensors, kind, False)] = -1
        self._used = where(put(len(chains), chain) >= 0)
        #: By execution: the number of its set, or -1.
        self.number = take(put(len(chains), self._used), chain)
        if len(captured.tensors):
            op = take(kinds.captured_op, kind)
            np.copyto(self.number, op + np.int32(len(self._used)), where=op >= 0)

    def raw(self) -> Lists:
        """The tensors of each set, as records hold them. They are large, so do not keep them."""
        own = self._chains.tensors(self._used)
        return Lists.concat([own, self._captured]) if len(self._captured) else own
