"""Data files: their slices, read as one stream of records."""
