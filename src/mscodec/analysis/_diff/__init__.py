"""Two runs compared: which kernels, collectives and steps got slower or faster."""
