"""Records to tables: spans, tasks, operators, counters, communication and steps."""

from mscodec.analysis._diff.api import diff
from mscodec.analysis._profile import Profile, load

__all__ = ["Profile", "diff", "load"]
