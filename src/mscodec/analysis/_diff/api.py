"""`diff`, which loads the rest of this package on first use."""

from __future__ import annotations

import math
import os
from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING

from mscodec import _arguments
from mscodec._warning import warn
from mscodec.analysis._profile import Profile, load
from mscodec.capture._internal import Recorder
from mscodec.errors import CaptureWarning, UsageError

if TYPE_CHECKING:
    import pyarrow as pa

    from mscodec.analysis._diff.comparison import Comparison


def diff(
    before: Profile | str | os.PathLike[str] | Recorder,
    after: Profile | str | os.PathLike[str] | Recorder,
    *,
    threshold: float = 5,
    name: str | Iterable[str] | None = None,
    exclude: str | Iterable[str] | None = None,
    warmup: int = 0,
    by_type: bool = False,
) -> pa.Table:
    """What got slower or faster: kernels by name and input shapes, collectives, steps, idle time.

    Each run is a `Profile`, or what `load` takes. A change counts if the median or the total time
    moved by more than `threshold` per cent, and a test says that it is no noise. The `verdict` is
    "slower", "faster", "same", "added" or "removed", or null if there are too few runs to tell.
    The other arguments are those of `Profile.kernel_stats`.
    """
    comparison = compared(before, after, threshold, name, exclude, warmup, by_type)
    if warnings := [note.text for note in comparison.notes if note.is_warning]:
        warn("; ".join(warnings), CaptureWarning)
    return comparison.table


def compared(
    before: Profile | str | os.PathLike[str] | Recorder,
    after: Profile | str | os.PathLike[str] | Recorder,
    threshold: float,
    name: str | Iterable[str] | None,
    exclude: str | Iterable[str] | None,
    warmup: int,
    by_type: bool,
) -> Comparison:
    from mscodec.analysis._diff.comparison import compare
    from mscodec.analysis._kernels.groups import Grouping

    if isinstance(threshold, bool) or not isinstance(threshold, Real):
        raise _arguments.wrong_type("threshold", "a number of per cent", threshold)
    if not 0 <= threshold < math.inf:
        raise UsageError(f"threshold must be 0 per cent or more, not {threshold}")
    grouping = Grouping.of(name, exclude, warmup, by_type)
    old, new = (run if isinstance(run, Profile) else load(run) for run in (before, after))
    return compare(old._ranks, new._ranks, grouping, float(threshold))
