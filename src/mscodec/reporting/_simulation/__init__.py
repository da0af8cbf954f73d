"""A made-up training run on the fake NPU."""
