"""Printing columns natively, a chunk at a time. CSV and timelines share it."""
