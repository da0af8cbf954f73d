"""Captures in zip and tar files, which are read from a temporary copy."""
