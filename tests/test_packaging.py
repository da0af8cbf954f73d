"""What people install works away from the checkout. Nothing here needs the network."""

import os
import shutil
import subprocess
import sys
import zipfile
from functools import partial

import pytest

from support import ROOT, SAMPLE

pytest.importorskip("build")
pytest.importorskip("Cython")
pytestmark = pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a git checkout")

# Git's own variables, as in a hook, would point its commands at the real repository.
ENVIRONMENT = {k: v for k, v in os.environ.items() if not k.startswith("GIT_")} | {"CFLAGS": "-O0"}
PIP = [sys.executable, "-m", "pip", "install", "--no-deps", "--no-index", "--no-build-isolation"]
USE = """
import importlib, pkgutil, sys
import mscodec as ms
assert ms.unpack(ms.NodeBasicInfo(block_dim=24).pack()).block_dim == 24
for module in pkgutil.walk_packages(ms.__path__, "mscodec."):
    if module.name != "mscodec.__main__":
        assert importlib.import_module(module.name).__file__.startswith(sys.argv[1]), module
"""


def run(*command, cwd, **variables):
    done = subprocess.run(
        command, cwd=cwd, env=ENVIRONMENT | variables, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture
def source(tmp_path):
    """The project's files as they are now, with nothing that was built."""
    names = run("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard", cwd=ROOT)
    for name in filter(lambda name: (ROOT / name).is_file(), names.split("\0")):
        (tmp_path / "source" / name).parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(ROOT / name, tmp_path / "source" / name)
    return tmp_path / "source"


def install_and_use(what, source):
    home, site = source.parent, source.parent / "site"
    run(*PIP, "--no-cache-dir", "--target", site, what, cwd=home)
    shutil.rmtree(source)
    run(sys.executable, "-c", USE, site, cwd=home, PYTHONPATH=site)
    assert "910B" in run(site / "bin" / "mscodec", "info", SAMPLE, cwd=home, PYTHONPATH=site)
    return partial(run, cwd=home, PYTHONPATH=site, PATH=f"{site / 'bin'}:{os.environ['PATH']}")


def test_a_wheel_built_from_the_sdist(source, tmp_path):
    # Asked for neither, `build` makes the sdist and then the wheel from that.
    run(sys.executable, "-m", "build", "--no-isolation", "--outdir", tmp_path, cwd=source)
    (wheel,) = tmp_path.glob("*.whl")
    with zipfile.ZipFile(wheel) as archive:
        names = set(archive.namelist())
    stubs = {path.relative_to(source / "src").as_posix() for path in source.rglob("*.pyi")}
    assert {"mscodec/py.typed", *stubs} <= names
    assert any(name.endswith("/LICENSE") for name in names)
    installed = install_and_use(wheel, source)
    flags = installed("mscodec", "run", "--print-link-flags").split()
    assert f"-L{tmp_path}/site/mscodec/runner/lib64" in flags
    installed("c++", ROOT / "examples/native_launcher/launcher.cpp", "-o", "launcher", *flags)
    installed("mscodec", "run", "--strict", "-o", "out", "./launcher")


def test_an_install_from_a_git_url_survives_libraries_that_do_not_build(source):
    (source / "src/mscodec/runner/library/acl.c").write_text("#error")
    settings = ["-c", "user.name=test", "-c", "user.email=test@example.invalid"]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "-m", "Test"]):
        run("git", *settings, *arguments, cwd=source)
    installed = install_and_use(f"git+{source.as_uri()}", source)
    assert "building them failed" in installed("sh", "-c", "! mscodec run -o out true 2>&1")
