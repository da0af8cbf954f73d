"""What torch_npu records beside a PROF folder: the files in FRAMEWORK, and its profiler_info."""
