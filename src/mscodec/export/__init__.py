"""Tables to files: the vendor's CSVs and databases, Parquet and timelines."""

from typing import TYPE_CHECKING

from mscodec.export._exporting import write_csv, write_database, write_parquet, write_torch

__all__ = ["write_csv", "write_database", "write_parquet", "write_timeline", "write_torch"]

if TYPE_CHECKING:
    from mscodec.export.timeline import write_timeline
else:

    def __getattr__(name: str) -> object:
        if name != "write_timeline":
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from mscodec.export.timeline import write_timeline  # an export of tables can do without

        return write_timeline
