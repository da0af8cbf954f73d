"""Timelines for trace viewers.

The modules in `_layers` turn an analysis into the batches of `_model`. `_axis`, `_placing` and
`_arrows` place those on a `_sheet`, which `_json` or `_protobuf` writes.
"""

from mscodec.export.timeline._writing import write_timeline

__all__ = ["write_timeline"]
