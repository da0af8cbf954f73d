"""Prints columns.md from the tables' declarations. `make docs` saves it."""

from pathlib import Path

import pyarrow as pa

import mscodec as ms
from mscodec.analysis._internal import TABLES, Table

_SAMPLE = Path(__file__).parents[1] / "tests" / "data" / "made-hccl-graph"
_HEAD = """\
# Columns

<!-- `make docs` writes this page from the declarations in src/mscodec/analysis/_tables. -->

Every table starts with `capture` and `rank`. [Tables](tables.md) says how to load and select them,
and which rules fill them."""


def _type_name(kind: pa.DataType) -> str:
    if pa.types.is_list(kind) or pa.types.is_large_list(kind):
        return f"list of {_type_name(kind.value_type)}"
    if pa.types.is_struct(kind):
        return "struct"
    return "text" if pa.types.is_dictionary(kind) or pa.types.is_string(kind) else str(kind)


def _section(table: Table, schema: pa.Schema) -> str:
    types = {field.name: _type_name(field.type) for field in schema}
    rows = [f"| `{c.name}` | {types.get(c.name, '')} | {c.meaning} |" for c in table.columns]
    forms = {
        "CSV": [f"`{form.name}.csv`" for form in table.csv],
        "Database": [f"`{form.name}`" for form in table.database],
        "Timeline counters": [f"`{form.name}`" for form in table.counters],
    }
    also = [f"{kind}: {', '.join(names)}." for kind, names in forms.items() if names]
    heading = [f"## {table.name}", "", table.meaning, *also, ""]
    return "\n".join([*heading, "| Column | Type | Meaning |", "|---|---|---|", *rows])


def page() -> str:
    profile = ms.load(_SAMPLE)
    sections = (_section(table, getattr(profile, name).schema) for name, table in TABLES.items())
    return "\n\n".join([_HEAD, *sections])


if __name__ == "__main__":
    print(page())
