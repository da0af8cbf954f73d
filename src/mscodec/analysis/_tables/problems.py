"""The problems of several captures as one table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from mscodec.analysis._tables.tables import problem_recipe, table_of
from mscodec.capture import Problem


def problem_table(captures: Sequence[tuple[str, int | None, list[Problem]]]) -> Any:
    """From each capture's name, rank and problems; one that failed has them too."""
    tables = (table_of(name, rank, problem_recipe(found)) for name, rank, found in captures)
    return pa.concat_tables(tables).unify_dictionaries()
