"""The vendor's CSV files."""
