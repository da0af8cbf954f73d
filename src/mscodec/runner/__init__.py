"""Runs a native program on the fake NPU, through C libraries that stand in for CANN's."""

from mscodec.runner._libraries import link_flags
from mscodec.runner._program import ProgramResult, run_program

__all__ = ["ProgramResult", "link_flags", "run_program"]
