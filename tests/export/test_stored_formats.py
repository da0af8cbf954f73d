"""Parquet that an earlier release wrote stays one dataset with what this one writes."""

import json

import pyarrow.parquet as pq

from mscodec.analysis import load
from mscodec.export import write_parquet

from support import DATA, SAMPLE


def test_every_column_of_format_1_keeps_its_name_and_type(tmp_path):
    promised = json.loads((DATA / "parquet-format-1.json").read_text())
    schemas = {
        path.parent.name: pq.read_schema(path) for path in write_parquet(load(SAMPLE), tmp_path)
    }
    for table, columns in promised.items():
        assert schemas[table].metadata[b"mscodec.format"] == b"1"
        assert {name: str(schemas[table].field(name).type) for name in columns} == columns
