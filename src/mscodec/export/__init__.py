"""Tables to files: the vendor's CSVs, Parquet and timelines."""

from mscodec.export._tables import write_csv, write_parquet
from mscodec.export.timeline import write_timeline

__all__ = ["write_csv", "write_parquet", "write_timeline"]
