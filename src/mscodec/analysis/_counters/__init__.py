"""Per-task hardware counters."""
