"""Tables to files: the vendor's CSVs and Parquet."""

from mscodec.export._tables import write_csv, write_parquet

__all__ = ["write_csv", "write_parquet"]
