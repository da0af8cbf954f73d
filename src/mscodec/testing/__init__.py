"""Hypothesis strategies for records and workloads. They need the `hypothesis` package.

The pytest fixture `fake_npu` needs no import: installing mscodec registers it.
"""

import importlib
from typing import TYPE_CHECKING

from mscodec.testing._workload import Kernel, KernelRun, Workload

if TYPE_CHECKING:
    from _mscodec_pytest import fake_npu as fake_npu
    from mscodec.testing._records import RECORD_CLASSES, names, records, tensors
    from mscodec.testing._workloads import kernels, workloads

__all__ = [
    "RECORD_CLASSES",
    "Kernel",
    "KernelRun",
    "Workload",
    "kernels",
    "names",
    "records",
    "tensors",
    "workloads",
]

_LAZY = {
    **dict.fromkeys(("RECORD_CLASSES", "names", "records", "tensors"), f"{__name__}._records"),
    **dict.fromkeys(("kernels", "workloads"), f"{__name__}._workloads"),
    "fake_npu": "_mscodec_pytest",
}

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _LAZY:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        try:
            return getattr(importlib.import_module(_LAZY[name]), name)
        except ModuleNotFoundError as error:
            if error.name not in ("hypothesis", "pytest"):
                raise
            message = f"mscodec.testing.{name} needs {error.name}: pip install 'mscodec[test]'"
            raise ModuleNotFoundError(message, name=error.name) from None
