"""PyTorch's half of a capture: ops, their queue, steps, memory and Python calls."""
