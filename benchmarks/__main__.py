"""Runs the benchmarks: python -m benchmarks [--quick] [SUITE ...]

A suite is a module `bench_<name>.py` with a function `run(report, options)`, and perhaps
`add_options(parser)`. Every figure is a ratio to a yardstick that is measured in the same run.
"""

import argparse
import compileall
import importlib
import pkgutil
from pathlib import Path

import mscodec
from benchmarks.captures import NoSharedFolder
from benchmarks.harness import Report, machine


def main() -> int:
    modules = pkgutil.iter_modules([str(Path(__file__).parent)])
    suites = {
        module.name.removeprefix("bench_"): importlib.import_module(f"benchmarks.{module.name}")
        for module in modules
        if module.name.startswith("bench_")
    }
    parser = argparse.ArgumentParser(prog="python -m benchmarks", description=__doc__)
    parser.add_argument("suites", nargs="*", metavar="SUITE", help=", ".join(suites))
    parser.add_argument("--quick", action="store_true", help="tiny sizes: shows only that it runs")
    parser.add_argument(
        "--check", action="store_true", help="exit with 1 unless all targets are met"
    )
    for suite in suites.values():
        getattr(suite, "add_options", lambda parser: None)(parser)
    options = parser.parse_args()
    if unknown := set(options.suites) - suites.keys():
        parser.error(f"no suite {unknown.pop()!r}; there are {', '.join(suites)}")

    # As pip does on installing; a checkout may be kept from caching its bytecode.
    compileall.compile_dir(Path(mscodec.__file__).parent, quiet=2)
    print(machine())
    report = Report(judge=not options.quick)
    for name in options.suites or suites:
        try:
            suites[name].run(report, options)
        except NoSharedFolder as reason:
            report.skip(f"{name}, from here on: {reason}")
    print(f"\n{report.verdict()}")
    return int(options.check and bool(report.missed or report.skipped))


if __name__ == "__main__":
    raise SystemExit(main())
