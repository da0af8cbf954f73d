"""mscodec's pytest plugin.

It lies outside the package because pytest imports it on every run, wherever mscodec is installed.
So it must import nothing more until a test asks for the fixture.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING

import pytest

if TYPE_CHECKING:
    from mscodec.runtime import FakeRuntime


@pytest.fixture
def fake_npu() -> Iterator[FakeRuntime]:
    """A new mscodec.FakeRuntime on the virtual clock, which keeps its calls."""
    from mscodec.runtime import FakeRuntime

    npu = FakeRuntime(keep_calls=True)
    yield npu
    npu.clear()
