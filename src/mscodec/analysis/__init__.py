"""Records to tables: spans, tasks, operators, counters, communication and steps."""

from mscodec.analysis._profile import Profile, load

__all__ = ["Profile", "load"]
