"""The examples in the README and the docs run, and print what they say."""

import doctest
import importlib.util
import os
import re
import runpy
import subprocess
import sys
from pathlib import Path

import click
import pytest

from mscodec import __version__
from mscodec.cli import main

from support import DATA, ROOT

PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
PACKAGES = sorted(f".{path.parent.name}" for path in ROOT.glob("src/mscodec/[a-z]*/__init__.py"))
BLOCK = re.compile(r"^```(python|pycon|console)\n(.*?)^```", re.MULTILINE | re.DOTALL)
OPTIONAL_IMPORT = re.compile(r"^import (pandas|polars)\b", re.MULTILINE)


def run_session(text):
    """Each `$ command` must succeed and print the lines below it, where `...` is anything."""
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    for command, shown in re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", text, re.MULTILINE):
        printed = subprocess.check_output(
            ["bash", "-o", "pipefail", "-c", command], text=True, env={**os.environ, "PATH": path}
        )
        flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
        assert not shown or doctest.OutputChecker().check_output(shown, printed, flags), printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_examples(page, tmp_path, monkeypatch):
    """Blocks marked python, pycon and console run in order; those marked sh or text do not.

    A block that needs pandas or Polars runs only where that is installed.
    """
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests" / "data").symlink_to(DATA)
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    names = {"__name__": "__main__"}
    for language, text in BLOCK.findall(page.read_text()):
        if not all(map(importlib.util.find_spec, OPTIONAL_IMPORT.findall(text))):
            continue
        if language == "python":
            exec(compile(text, page.name, "exec"), names)
        elif language == "console":
            run_session(text)
        else:
            test = doctest.DocTestParser().get_doctest(text, names, page.name, None, 0)
            flags = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
            assert not doctest.DocTestRunner(optionflags=flags).run(test, clear_globs=False).failed
            names = test.globs


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading).lower().replace(" ", "-") for heading in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    for file, anchor in re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)", page.read_text()):
        target = page.parent / file if file else page
        assert target.exists()
        assert not anchor or anchor in anchors(target)


def test_the_index_has_every_page():
    index = (ROOT / "README.md").read_text().partition("## Documentation")[2]
    assert [page.name for page in PAGES[1:] if f"({page.relative_to(ROOT)})" not in index] == []


def test_the_changelog_begins_with_this_version():
    assert re.findall(r"^## (.*)", (ROOT / "CHANGELOG.md").read_text(), re.M)[0] == __version__


def test_the_page_of_columns_is_up_to_date():
    page = runpy.run_path(str(ROOT / "docs" / "columns.py"))["page"]()
    assert (ROOT / "docs" / "columns.md").read_text() == page + "\n", "run `make docs`"


@pytest.mark.parametrize("package", ["", ".errors", ".records.fields", *PACKAGES])
def test_the_reference_names_all_that_is_public(package):
    text = "".join((ROOT / "docs" / page).read_text() for page in ("api.md", "records.md"))
    public = importlib.import_module(f"mscodec{package}").__all__
    assert [name for name in public if not re.search(rf"`{name}\b", text)] == []


@pytest.mark.parametrize("name", main.list_commands(click.Context(main)))
def test_every_option_is_explained(name):
    text = "".join(page.read_text() for page in PAGES)
    command = main.get_command(click.Context(main), name)
    options = [option for option in command.params if isinstance(option, click.Option)]
    assert [o.opts for o in options if not any(f"`{form}" in text for form in o.opts)] == []
    assert [option.opts for option in options if not option.help] == []
