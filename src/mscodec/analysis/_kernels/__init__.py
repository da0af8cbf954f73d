"""Kernels in groups, by name and input shapes or by type: their durations and their pipes."""
