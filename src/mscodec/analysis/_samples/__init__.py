"""What a device samples at intervals: reading it, and the rates that follow from it."""
