"""The real Perfetto takes every slice and arrow, as written. `.ci/perfetto` sets it up."""

import json
import os
import random
import shutil
import subprocess

import pytest
from export.traces import drawn
from pytorch.jobs import TORCH_SAMPLE
from scenes import Scene

import mscodec as ms

from support import ROOT, SAMPLE, SHARED, needs_shared

#: An interpreter that has playwright and viztracer.
PYTHON = os.environ.get("MSCODEC_PERFETTO_PYTHON", ROOT / "build" / "perfetto" / "bin" / "python")
QUERIES = [
    "select name, ts, ts + dur from slice",
    "select a.name, a.ts, b.name, b.ts from flow"
    " join slice a on a.id = slice_out join slice b on b.id = slice_in",
    "select ts, cast(value as int) from counter",
    "select name, count(*) from slice join args using (arg_set_id)"
    " where key like '%.item_id' group by name",
]

pytestmark = [
    needs_shared,
    pytest.mark.skipif(
        not (shutil.which("chromium") and shutil.which(PYTHON)) and not os.environ.get("CI"),
        reason="needs chromium, playwright and viztracer: run .ci/perfetto",
    ),
]


def tangle(folder):
    """Two ranks whose calls overlap in every way, and whose tasks may precede their calls."""
    chance = random.Random(5)
    for rank in range(2):
        scene = Scene(folder / f"rank{rank}", rank=rank)
        for task in range(40):
            scene.launch(100 + 20 * task, f'"Op"\t{task}', task, stream=1)
            scene.run(start := 91 + 21 * task, start + chance.randrange(50), task, stream=1)
        scene.collective(2000, "hcom_", [(1, 2, {"duration_estimated": float("nan")})])
        scene.run(2100, 2200, task=1, stream=2)
        scene.thread = 8
        for _ in range(150):
            scene.call(
                "aclAny", start := chance.randrange(-5, 60), max(start + chance.randrange(9), 0)
            )
        scene.save()
    return folder


@pytest.mark.parametrize(
    ("capture", "name"),
    [
        (lambda _: SAMPLE, "sample.json"),
        (lambda _: SAMPLE, "sample.pftrace"),
        (lambda _: SHARED / "captures" / "910b-2026-mix-aicpu", "real.json"),
        (lambda _: SHARED / "captures" / "910b-2026-mix-aicpu", "real.pftrace"),
        (lambda _: TORCH_SAMPLE, "torch.json"),
        (lambda _: TORCH_SAMPLE, "torch.pftrace"),
        (tangle, "tangle.json.gz"),
        (tangle, "tangle.pftrace"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_perfetto_sees_what_was_written(capture, name, tmp_path):
    trace = drawn(ms.load(capture(tmp_path / "job")), tmp_path / name)
    command = [PYTHON, SHARED / "tools" / "open_in_perfetto.py", tmp_path / name]
    done = subprocess.run([*command, *(f"--sql={sql}" for sql in QUERIES)], capture_output=True)
    assert done.returncode == 0, done.stdout[:500] + done.stderr
    report = json.loads(done.stdout)
    assert report["errors"] == {}
    assert (report["slices"], report["flows"]) == (len(trace.slices), len(trace.arrows))

    calls = [s.name for s in trace.of("CANN")]
    expected = [
        [(s.name, s.start, s.end) for s in trace.slices],
        [(a.name, a.start, b.name, b.start) for a, b in trace.arrows],
        [point[2:] for point in trace.counters],
        [(call, calls.count(call)) for call in set(calls)],
    ]
    for rows, wanted in zip(report["queries"], expected, strict=True):
        assert wanted and sorted(rows) == sorted(list(map(str, row)) for row in wanted)
