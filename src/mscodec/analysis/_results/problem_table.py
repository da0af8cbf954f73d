"""The problems of several captures as one table."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import pyarrow as pa

from mscodec.analysis._results import arrow
from mscodec.analysis._results.tables import problem_recipe
from mscodec.capture import Problem


def problem_table(captures: Sequence[tuple[str, int | None, list[Problem]]]) -> Any:
    """From each capture's name, rank and problems; one that failed has them too."""
    return pa.concat_tables(
        pa.table(
            {
                "capture": arrow.constant_name(name, len(problems)),
                "rank": arrow.constant_number(rank, len(problems)),
                **problem_recipe(problems),
            }
        )
        for name, rank, problems in captures
    ).unify_dictionaries()
