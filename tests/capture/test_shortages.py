"""A process that runs out of files or memory has not found a damaged capture."""

import errno
import os
from pathlib import Path

import pytest

import mscodec as ms
from mscodec.capture._discovery import walk as _searching
from mscodec.capture._metadata import files as _metadata
from mscodec.reporting import Profiler


@pytest.mark.parametrize("code", [errno.EMFILE, errno.ENFILE, errno.ENOMEM])
@pytest.mark.parametrize(
    ("owner", "function", "ending"),
    [
        (_metadata, "FileIO", "info.json"),
        (_metadata, "FileIO", ".done"),
        (Path, "read_bytes", "mscodec_profile.bin"),
        (_searching, "subfolders", "rank_1_run_1"),
    ],
)
def test_a_shortage_is_an_error_and_no_problem(
    tmp_path, monkeypatch, code, owner, function, ending
):
    for rank in (0, 1):
        npu = ms.FakeRuntime()
        with Profiler(tmp_path, npu, rank=rank) as profiler, profiler.op("a"):
            npu.launch()
    real = getattr(owner, function)

    def failing(path, *rest):
        if os.fsdecode(path).endswith(ending):
            raise OSError(code, os.strerror(code))
        return real(path, *rest)

    monkeypatch.setattr(owner, function, failing)
    with pytest.raises(ms.CaptureError, match=os.strerror(code)):
        ms.load(tmp_path, jobs=1).host_ops  # noqa: B018
