"""Changing a copy of a capture so that no file looks damaged."""

import shutil
from contextlib import contextmanager

import numpy as np

_SIZES = {
    **{"api_event": 40, "compact": 64, "additional": 256},
    **{"stars_soc": 64, "hwts": 64, "ts_track": 40},
}


def copy_of(folder, destination):
    """Of the first PROF folder below, without the markers that would tell of a changed size."""
    source, markers = min(folder.rglob("PROF*")), shutil.ignore_patterns("*.done")
    return shutil.copytree(source, destination / "PROF", False, markers, shutil.copyfile)


def slices(root, name):
    return sorted(root.glob(f"*/data/*{name}*.slice_*[0-9]"))


@contextmanager
def restoring(paths):
    saved = {path: path.read_bytes() for path in paths}
    try:
        yield
    finally:
        for path, content in saved.items():
            path.write_bytes(content)


def keep_records(path, choose):
    """`choose` gets a row of bytes for each record, and gives the index of those that stay."""
    size = next(size for name, size in _SIZES.items() if name in path.name)
    records = np.fromfile(path, np.uint8).reshape(-1, size)
    records = records[choose(records)].copy()
    if "stars_soc" in path.name or "hwts" in path.name:  # their own counter would jump
        shift, head = 4 if "hwts" in path.name else 6, records.view("<u2")[:, 0]
        head[:] = head & (0xFFFF ^ 15 << shift) | np.arange(len(head)) % 16 << shift
    records.tofile(path)


def field(records, offset, kind):
    return records[:, offset : offset + np.dtype(kind).itemsize].copy().view(kind)[:, 0]


def without(first, last):
    """For `keep_records`: all but those between two shares of the file."""
    return lambda records: np.r_[
        : int(first * len(records)), int(last * len(records)) : len(records)
    ]
