import pytest

import mscodec as ms
from mscodec.analysis._internal import TABLES


@pytest.fixture(autouse=True)
def plain_environment(monkeypatch):
    for name in ("RANK_ID", "PROFILING_FP_START", "PROFILING_BP_END", "PROFILING_ITER_END"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture(scope="session")
def analyse():
    """The analysis of the one capture under a path."""

    def analysis(path, **keywords):
        (part,) = ms.load(path, **keywords)._ranks.parts
        return part.open()

    return analysis


@pytest.fixture
def rows(analyse):
    """The rows of a table of one capture: as dicts, as tuples of some columns, or one column."""

    def read(path, table, *columns, strict=True, **selection):
        found = TABLES[table].to_arrow(analyse(path, strict=strict, **selection)).to_pylist()
        if len(columns) == 1:
            return [row[columns[0]] for row in found]
        return [tuple(row[name] for name in columns) for row in found] if columns else found

    return read


@pytest.fixture
def npu():
    return ms.FakeRuntime()
