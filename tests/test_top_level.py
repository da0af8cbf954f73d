"""The package's front door."""

import subprocess
import sys

import pytest

import mscodec as ms


def test_every_public_name_is_there():
    assert all(getattr(ms, name) for name in ms.__all__)
    assert set(ms.__all__) <= set(dir(ms))
    with pytest.raises(AttributeError, match="Nothing"):
        ms.Nothing  # noqa: B018


def test_only_the_records_are_imported_at_once():
    code = "import sys, mscodec; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    layers = {name.split(".")[1] for name in loaded if name.startswith("mscodec.")}
    assert layers.isdisjoint({"capture", "analysis", "runtime", "reporting", "testing"})


def test_each_package_is_an_attribute():
    packages = ["analysis", "capture", "export", "records", "reporting", "runner", "runtime"]
    code = "import sys, mscodec; print(*(mscodec.__getattr__(n).__name__ for n in sys.argv[1:]))"
    found = subprocess.check_output([sys.executable, "-c", code, *packages], text=True).split()
    assert found == [f"mscodec.{name}" for name in packages]
