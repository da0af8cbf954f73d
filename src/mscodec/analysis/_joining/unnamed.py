"""Reporting when a result shows a hash in place of a name."""

from __future__ import annotations

import numpy as np

from mscodec._columns import NO_NAMES, Array, distinct
from mscodec.analysis._reading.reader import Reader


def report_unnamed(reader: Reader, owners: str, *hashes: Array) -> None:
    keys = np.concatenate(hashes)
    keys = keys[reader.strings.known_names(keys) < 0]
    if unnamed := [key for key in distinct(keys).tolist() if key not in NO_NAMES]:
        has_names = reader.strings.has_dictionary
        cause = "hash_dic" if has_names else "hash_dic is missing or empty, so the capture"
        reader.report(
            "unnamed_hash",
            f"{cause} lacks {len(unnamed):,} of the names of {owners}, as for {unnamed[0]}",
            "their hashes are shown in decimal",
            len(unnamed),
        )
