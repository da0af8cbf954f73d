"""An operator's tensors as the vendor prints them: `;` between tensors, and `,` between dims."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Strings, intern_rows
from mscodec.analysis._internal import Side
from mscodec.export._csv import cells
from mscodec.export._text.chunks import Part
from mscodec.export._text.lines import Printer, Texts


def side_cells(strings: Strings, side: Side, quote: bytes) -> tuple[Part, Part, Part]:
    """By set: the shapes within `quote`s, the data types and the formats."""
    printer, sets = Printer(), np.arange(len(side.offsets) - 1, dtype=np.int32)
    sets[side.offsets[1:] == side.offsets[:-1]] = -1
    places, first = intern_rows(side.shape.values)
    dims = printer.texts([Part("unsigned", side.shape.values[first])], len(first))
    shapes = dims.joined(places, side.shape.offsets, b",")
    shapes = shapes.joined(_each(shapes), side.offsets, b";")
    quoted = printer.texts([quote, cells.text(_each(shapes), shapes, quote)], len(shapes))

    def listed(codes: Array) -> Part:
        places, texts = cells.name_texts(strings, codes)
        return cells.text(sets, texts.joined(places, side.offsets, b";"))

    return cells.text(sets, quoted), listed(side.data_type), listed(side.format)


def _each(texts: Texts) -> Array:
    return np.arange(len(texts), dtype=np.int32)
