"""python -m fuzz TARGET CORPUS [libFuzzer's options]"""

import sys
import warnings
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["mscodec"]):
    import mscodec
    import mscodec.analysis
    import mscodec.capture._archives.extraction
    from fuzz.targets import TARGETS

name, corpus, *options = sys.argv[1:]
check, seeds = TARGETS[name]
Path(corpus).mkdir(parents=True, exist_ok=True)
for index, seed in enumerate(seeds()):
    Path(corpus, f"seed-{index}").write_bytes(seed)
warnings.simplefilter("error")
warnings.simplefilter("ignore", mscodec.CaptureWarning)
atheris.Setup([sys.argv[0], corpus, f"-artifact_prefix={corpus}-", *options], check)
atheris.Fuzz()
