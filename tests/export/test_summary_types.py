"""The summary is what its types say."""

from types import UnionType
from typing import get_args, get_origin, get_type_hints, is_typeddict

import pytest
from analysis.sampling import capture_with, memory, module

import mscodec as ms
from mscodec.analysis._summary import types

from support import DATA, SAMPLE, cli


def check(value, kind, seen):
    if is_typeddict(kind):
        seen.add(kind)
        hints = get_type_hints(kind)
        assert value.keys() == hints.keys()
        for key, hint in hints.items():
            check(value[key], hint, seen)
    elif get_origin(kind) is list:
        for item in value:
            check(item, *get_args(kind), seen)
    else:
        assert type(value) in (get_args(kind) if isinstance(kind, UnionType) else [kind])


@pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
def test_every_key_is_declared_with_its_type(tmp_path):
    streams = {"npu_mem.app": memory(1, 1) + b"cut", "npu_module_mem.data": module(1, 3, 1)}
    paths = [SAMPLE, DATA / "release-0.1.0/run", capture_with(tmp_path, streams)]
    cli("simulate", tmp_path / "ranks", "--tasks", 300, "--ranks", 2)
    seen = {types.Durations}
    for path in [*paths, DATA / "made-torch", tmp_path / "ranks"]:
        check(ms.load(path).summary(), types.Summary, seen)
    assert seen == set(filter(is_typeddict, vars(types).values()))
