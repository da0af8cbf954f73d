"""A capture's records as columns, and its ticks as nanoseconds."""
