"""Builds every .pyx file under src/ as an extension. The metadata is in pyproject.toml."""

import os
import shlex
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup

SOURCES = Path("src")
# The last flag wins, so those of the environment override ours.
FLAGS = ["-O3", "-g0", *shlex.split(os.environ.get("CFLAGS", ""))]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
}


def extension(source: Path) -> Extension:
    name = ".".join(source.relative_to(SOURCES).with_suffix("").parts)
    return Extension(name, [str(source)], extra_compile_args=FLAGS)


setup(
    ext_modules=cythonize(
        [extension(source) for source in sorted(SOURCES.rglob("*.pyx"))],
        build_dir="build/cython",
        include_path=[str(SOURCES)],
        compiler_directives=DIRECTIVES,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
