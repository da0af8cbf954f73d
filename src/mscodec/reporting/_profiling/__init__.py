"""The host profiler."""
