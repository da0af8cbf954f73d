"""Declares the table of docs/architecture.md and a format, and uses them."""

import re
import sqlite3
import warnings
from pathlib import Path

import pytest
from export.traces import drawn

import mscodec as ms
from mscodec.analysis._internal import TABLES
from mscodec.export._exporting import FORMATS
from mscodec.export._format import Format

from support import ROOT, SAMPLE, cli


def length_pattern(target):
    return Path("*.txt")


def length_files(analysis, target):
    return {table: Path(f"{table}.txt") for table in TABLES}


def write_lengths(analysis, paths, drafts, options):
    for name, path in paths.items():
        with drafts.open(path) as file:
            file.write(b"%d" % len(TABLES[name].rows(analysis)))


def use_the_new_table(capture, out):
    """In a process of its own, as declarations stay."""
    warnings.simplefilter("error")
    page = (ROOT / "docs" / "architecture.md").read_text()
    (declaration,) = re.findall(r"^```py\n(.*?)^```", page, re.MULTILINE | re.DOTALL)
    exec(declaration, {"__name__": __name__})
    FORMATS["lengths"] = Format("lengths", length_pattern, length_files, write_lengths)
    profile = ms.load(capture)
    for name in FORMATS:
        assert cli("export", capture, "-o", out, "--format", name).exit_code == 0
    database = sqlite3.connect(next(out.glob("*/msprof_*.db")))
    found = {
        "table": profile.fan_speeds,
        "empty": ms.load(SAMPLE).fan_speeds,
        "window": ms.load(capture, start="2us", end="3500ns").fan_speeds,
        "device": ms.load(capture, device=1).fan_speeds,
        "findings": profile.check()["captures"][0]["findings"],
        "database": database.execute("SELECT deviceId, timestampNs, speed FROM FAN").fetchall(),
        "json": drawn(profile, out / "t.json", layers="fan").counters,
        "pftrace": drawn(profile, out / "t.pftrace", layers="fan").counters,
    }
    database.close()
    with (capture / "device_1/data/fan.data.1.slice_0").open("ab") as file:
        file.write(b"half")
    with pytest.warns(ms.CaptureWarning):
        return {**found, "problems": ms.load(capture).problems.to_pylist()}
