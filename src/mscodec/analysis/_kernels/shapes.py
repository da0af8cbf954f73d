"""The input shapes of kernels, as lists of fixed-size items that any two captures can compare."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mscodec._columns import Array, Lists, chain_records, intern_rows, nowhere, offsets_of
from mscodec.records import TensorType

#: Eight stored dims, of which all after the first 0 are 0 too.
SHAPE = np.dtype("V32")


def input_shapes(sets: Lists) -> Lists:
    """For each set of raw tensors, the shapes of its inputs."""
    words = sets.values.view(np.uint32).reshape(-1, 11)
    is_input = words[:, 0] == TensorType.INPUT.value
    dims = np.ascontiguousarray(words[is_input, 3:])
    for axis in range(1, 8 if len(dims) else 0):  # unused slots may hold garbage
        dims[:, axis] *= dims[:, axis - 1] != 0
    return Lists(offsets_of(is_input)[sets.offsets], dims.view(SHAPE).reshape(-1))


def shape_codes(shapes: Lists) -> Array:
    """A number for each list of shapes, equal for equal lists."""
    if not len(shapes.values):
        return nowhere(len(shapes))
    codes, first = intern_rows(*shapes.values.view(np.uint64).reshape(-1, 4).T)
    return chain_records(len(shapes), shapes.owners, codes, len(first))[0]


def dims_of(shapes: Lists) -> Lists:
    """For each single shape its dims, where -1 and -2 are unknown ones."""
    stored = shapes.values.view(np.uint32).reshape(-1, 8)
    is_used = stored != 0
    dims = stored[is_used].astype(np.int64)
    dims[dims >= 2**32 - 2] -= 2**32
    return Lists.of(is_used.sum(axis=1), dims)


def shapes_text(shapes: Sequence[Sequence[int]] | None) -> str:
    """Such as `8x128, 128`."""
    return ", ".join("x".join(map(str, shape)) or "scalar" for shape in shapes or ())
