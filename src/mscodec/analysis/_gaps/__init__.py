"""When a device does no work, and why."""
