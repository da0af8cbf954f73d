"""Hardware counters: of tasks, of their blocks, of samples of the cores, and of the L2 cache."""
