"""Imports point one way, and importing the package stays cheap."""

import re
import subprocess
import sys

import pytest

from support import ROOT

PACKAGE = ROOT / "src" / "mscodec"
#: What each layer stands on, besides what those stand on.
BELOW = {
    "records": [],
    "capture": ["records"],
    "analysis": ["capture"],
    "export": ["analysis"],
    "runtime": ["capture"],
    "reporting": ["runtime"],
    "testing": ["reporting"],
    "cli": ["export", "reporting"],
}
IMPORT = re.compile(r"^\s*(?:from|import|cimport) mscodec\.(\w+)", re.MULTILINE)


def reachable(layer):
    return {layer}.union(*map(reachable, BELOW.get(layer, [])))


@pytest.mark.parametrize(
    "source",
    [p for p in sorted(PACKAGE.rglob("*.p[yx]*")) if p.suffix != ".pyc"],
    ids=lambda path: path.relative_to(PACKAGE).as_posix(),
)
def test_imports_point_one_way(source):
    layer = source.relative_to(PACKAGE).parts[0]
    allowed = BELOW.keys() if layer in ("__init__.py", "__main__.py") else reachable(layer)
    assert set(IMPORT.findall(source.read_text())) & BELOW.keys() <= set(allowed)


def test_every_native_module_has_a_stub():
    assert [p for p in PACKAGE.rglob("*.pyx") if not p.with_suffix(".pyi").exists()] == []


def test_importing_loads_neither_tables_nor_the_command_line():
    code = "import sys, mscodec; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"pyarrow", "click", "rich", "hypothesis", "mscodec.cli"}.isdisjoint(loaded)
