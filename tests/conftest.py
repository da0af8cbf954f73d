import os
import shutil

import pytest
from hypothesis import HealthCheck, settings

from support import SAMPLE

# Seeded and quick by default; HYPOTHESIS_PROFILE=thorough searches afresh, and for longer.
_COMMON = {"deadline": None, "database": None, "suppress_health_check": list(HealthCheck)}
settings.register_profile("quick", max_examples=25, derandomize=True, **_COMMON)
settings.register_profile("thorough", max_examples=500, **_COMMON)
settings.load_profile(os.environ.get("HYPOTHESIS_PROFILE", "quick"))


@pytest.fixture
def sample_copy(tmp_path):
    """The sample's PROF folder, to change at will."""
    (source,) = SAMPLE.glob("PROF_*")
    return shutil.copytree(source, tmp_path / source.name)
