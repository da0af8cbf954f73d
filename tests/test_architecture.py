"""Imports point one way and at surfaces, and importing the package stays cheap."""

import graphlib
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
    "runner": ["analysis", "runtime"],
    "cli": ["export", "reporting", "runner"],
}
#: From `from a.b import c, d`, `import a.b` or the same with cimport: `a.b`, and `c, d`.
IMPORT = re.compile(
    r"^ *(?:from (mscodec[\w.]*) c?import (\([^)]*\)|.*)|c?import (mscodec[\w.]*))", re.MULTILINE
)
#: Cython cannot pass on what it imports, so this file is a surface itself.
NATIVE_SURFACE = "mscodec.runtime._native"


def module_of(path):
    return ".".join(path.with_suffix("").relative_to(PACKAGE.parent).parts).removesuffix(
        ".__init__"
    )


SOURCES = [p for p in sorted(PACKAGE.rglob("*.p[yx]*")) if p.suffix != ".pyc"]
MODULES = set(map(module_of, SOURCES))


def imports(text):
    """The modules that a text imports from, each with a name that it takes."""
    for module, names, plain in IMPORT.findall(re.sub(r"#.*", "", text)):
        if plain:
            yield plain, ""
        for name in re.findall(r"(\w+)(?: as \w+)?", names):
            yield (f"{module}.{name}", "") if f"{module}.{name}" in MODULES else (module, name)


def layer_of(module):
    return [*module.split("."), None][1]


def reachable(layer):
    return {layer}.union(*map(reachable, BELOW.get(layer, [])))


def faults(importer, text):
    own = layer_of(importer)
    for module, name in imports(text):
        if (layer := layer_of(module)) == own or layer not in BELOW:
            continue
        if own not in (None, "__main__") and layer not in reachable(own):
            yield f"{layer} is not below {own}"
        elif "._" in f"{module.removesuffix('._internal')}.{name}" and module != NATIVE_SURFACE:
            yield f"{module}.{name} is private"


@pytest.mark.parametrize("source", SOURCES, ids=lambda path: path.relative_to(PACKAGE).as_posix())
def test_a_package_imports_only_the_surfaces_below_it(source):
    assert list(faults(module_of(source), source.read_text())) == []


@pytest.mark.parametrize(
    ("line", "is_allowed"),
    [
        ("from mscodec.capture import Capture", True),
        ("from mscodec.capture._internal import (\n    locate,\n)", True),
        ("from mscodec.analysis._ranks import Ranks", True),
        ("from mscodec.capture._internal import _secret", False),
        ("    from mscodec.capture._capture import Capture", False),
        ("from mscodec.capture import _capture as capture", False),
        ("import mscodec.capture._capture", False),
        ("from mscodec.records._machinery.unpack cimport unpack", False),
        ("from mscodec import export", False),
    ],
)
def test_the_rule_tells_a_surface_from_the_rest(line, is_allowed):
    assert (list(faults("mscodec.analysis._profile", line)) == []) == is_allowed


def test_no_module_imports_itself_through_others():
    """Imports inside functions and for type checkers count too."""
    modules = graphlib.TopologicalSorter()
    for source in SOURCES:
        own = module_of(source)
        modules.add(own, *({module for module, _ in imports(source.read_text())} - {own}))
    modules.prepare()  # raises CycleError, which names the modules


def test_every_native_module_has_a_stub():
    assert [p for p in PACKAGE.rglob("*.pyx") if not p.with_suffix(".pyi").exists()] == []


def test_importing_loads_neither_tables_nor_the_command_line():
    code = "import sys, mscodec; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert {"pyarrow", "click", "rich", "hypothesis", "mscodec.cli"}.isdisjoint(loaded)
