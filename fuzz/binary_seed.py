"""Prints the ELF file that binary.c damages."""

import runpy
import sys
from pathlib import Path

elf = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "cann.py"))["elf"]
tags = {1: 4, 2: 1, 3: 2 << 16 | 1}
sys.stdout.buffer.write(elf(["k_mix_aic", "k_mix_aiv"], {"k_mix_aic": tags, "k": tags}, ["a"]))
