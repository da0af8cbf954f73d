"""Builds every .pyx file under src/ as an extension, and the C libraries of `mscodec run`.

The metadata is in pyproject.toml.
"""

import os
import shlex
import shutil
import sys
from pathlib import Path

from Cython.Build import cythonize
from setuptools import Extension, setup
from setuptools.command.build_ext import build_ext
from setuptools.errors import CCompilerError, PlatformError
from setuptools.modified import newer_group

SOURCES = Path("src")
# The last flag wins, so those of the environment override ours.
FLAGS = ["-O3", "-g0", "-fno-math-errno", *shlex.split(os.environ.get("CFLAGS", ""))]
DIRECTIVES = {
    "language_level": 3,
    "boundscheck": False,
    "wraparound": False,
    "cdivision": True,
    "initializedcheck": False,
    "auto_pickle": False,
}
HEADER = SOURCES / "mscodec" / "include" / "mscodec.h"
RUNNER = Path("mscodec", "runner")
CANN_LIBRARIES = ("runtime", "ascendcl", "acl_rt", "profapi", "msprofiler", "ms_tools_ext")


def extension(source: Path) -> Extension:
    name = ".".join(source.relative_to(SOURCES).with_suffix("").parts)
    headers = [str(HEADER)] if "mscodec.header" in source.read_text() else []
    return Extension(
        name, [str(source)], [str(HEADER.parent)], depends=headers, extra_compile_args=FLAGS
    )


class BuildWithLibraries(build_ext):
    """The libraries are optional: if they cannot be built, a note in their folder says why."""

    def run(self) -> None:
        super().run()
        folder = Path(SOURCES if self.inplace else self.build_lib, RUNNER, "lib64")
        sources = [*(SOURCES / RUNNER).glob("library/*"), HEADER]
        if not self.force and not newer_group(sources, folder / f"lib{CANN_LIBRARIES[-1]}.so"):
            return
        shutil.rmtree(folder, ignore_errors=True)
        folder.mkdir(parents=True)
        try:
            self.build_libraries(folder, sorted(str(s) for s in sources if s.suffix == ".c"))
        except (CCompilerError, PlatformError) as error:
            self.warn(f"`mscodec run` will not work: {error}")
            (folder / "not_built.txt").write_text(f"building them failed: {error}")

    def build_libraries(self, folder: Path, sources: list[str]) -> None:
        """Each library has all the entry points. They share the one library that has the state."""
        if sys.platform != "linux":
            raise PlatformError(f"this system is {sys.platform}")
        objects = self.compiler.compile(
            sources,
            self.build_temp,
            include_dirs=[str(HEADER.parent)],
            extra_postargs=["-std=gnu11", "-pthread", "-fvisibility=hidden", *FLAGS],
        )

        def link(name: str, parts: list[str], *flags: str) -> None:
            # `nodelete`: callbacks and fork handlers must outlive a dlclose.
            common = ["-pthread", f"-Wl,-soname,lib{name}.so,-z,nodelete,-Bsymbolic-functions"]
            target = str(folder / f"lib{name}.so")
            self.compiler.link_shared_object(parts, target, extra_postargs=[*common, *flags])

        (state,) = (path for path in objects if Path(path).stem == "state")
        link("mscodec_state", [state])
        objects.remove(state)
        for name in CANN_LIBRARIES:
            link(name, objects, f"-L{folder}", "-lmscodec_state", "-Wl,-rpath,$ORIGIN")


setup(
    cmdclass={"build_ext": BuildWithLibraries},
    ext_modules=cythonize(
        [extension(source) for source in sorted(SOURCES.rglob("*.pyx"))],
        build_dir="build/cython",
        include_path=[str(SOURCES)],
        compiler_directives=DIRECTIVES,
    ),
    options={"build_ext": {"parallel": os.cpu_count()}},
)
