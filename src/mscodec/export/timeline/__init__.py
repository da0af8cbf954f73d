"""Timelines for trace viewers.

The modules in `_layers` turn an analysis into the drawings of `_model`. `_axis`, `_placing` and
`_arrows` give those their places (`_placed`), and `_json` or `_protobuf` writes them.
"""

from mscodec.export.timeline._writing import write_timeline

__all__ = ["write_timeline"]
