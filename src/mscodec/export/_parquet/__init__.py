"""The typed tables as Parquet datasets."""
