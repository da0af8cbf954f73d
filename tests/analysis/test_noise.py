"""Noise and huge ranges, analysed by a process that cannot have much memory."""

import json
import os
import subprocess
import sys

import numpy as np
import pytest

import mscodec as ms
from mscodec import records as r

pytestmark = pytest.mark.skipif(
    sys.platform != "linux" or "ASAN_OPTIONS" in os.environ,
    reason="it takes /proc, and a sanitizer cannot work under a cap",
)

COUNT = 50_000
HEADROOM = 400 << 20
# The limit on CPU time is far above need. It turns quadratic work into a failure, not a hang.
ANALYSE = f"""
import json, resource, sys, warnings, mscodec, pyarrow.compute
from mscodec.analysis._internal import TABLES
warnings.simplefilter("ignore", mscodec.CaptureWarning)
used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + {HEADROOM}, used + {HEADROOM}))
resource.setrlimit(resource.RLIMIT_CPU, (40, 40))
for window in ({{"start": "0ms", "end": "5ms"}}, {{}}):
    profile = mscodec.load(sys.argv[1], jobs=1, **window)
    for name in TABLES:
        getattr(profile, name)
profile.summary()
(report,) = profile.check()["captures"]
print(json.dumps([profile.tasks.num_rows, [finding["kind"] for finding in report["findings"]]]))
"""


def analyse(path):
    env = {**os.environ, "ARROW_DEFAULT_MEMORY_POOL": "system", "MALLOC_ARENA_MAX": "1"}
    tasks, kinds = json.loads(
        subprocess.check_output([sys.executable, "-c", ANALYSE, path], env=env)
    )
    assert len(kinds) < 1000
    return tasks, kinds


def streams(root):
    return [path for path in root.glob("*/data/*.slice_0") if "_dic" not in path.name]


def test_pure_noise(sample_copy):
    random = np.random.default_rng(0)
    for path in streams(sample_copy):
        path.write_bytes(random.bytes(COUNT * 40))
    assert "misaligned" in analyse(sample_copy)[1]


def test_noise_behind_sound_marks(sample_copy):
    """Every record is taken, and no two have a thread, a type or a name in common."""
    random = np.random.default_rng(0)
    for stream in ms.Capture(sample_copy).streams:
        if stream.has_records:
            first = np.frombuffer(next(stream.records()).pack(), np.uint8)
            noise = random.integers(0, 256, (COUNT, len(first)), np.uint8)
            noise[:, :4] = first[:4]
            noise[:, 0] ^= (np.arange(COUNT) % 2 * (stream.tag == "stars_soc")).astype(np.uint8)
            if stream.tag in ("tensor_info", "fusion_op_info"):
                noise[:, 32:36] = first[32:36]
            stream.paths[0].write_bytes(noise.tobytes())
    assert {"unnamed_hash", "info_outside_span"} <= set(analyse(sample_copy)[1])


def write(scene, stream, task, flip_stream):
    """Tasks that are launched and run, and as many flips that only the device saw."""
    scene.launch(10, "Op", 0)
    scene.run(30, 40, 0)
    scene.device_flip(50)
    root, tick = scene.save(), 10**9 + 100 + np.arange(COUNT) * 100
    words = {"stream_word": np.repeat(stream, 2), "task_word": np.repeat(task, 2)}
    place = np.arange(2 * COUNT)
    logs = {"function": place % 2, "counter": place % 16, "timestamp": tick[0] + 9 + place * 50}
    for pattern, data in {
        "*task_track": r.RuntimeTrack.from_columns(stream_id=stream, task_id=task, timestamp=tick),
        "stars_soc*": r.StarsLog.from_columns(**words, **logs),
        "ts_track*": r.TaskFlip.from_columns(stream_id=flip_stream, timestamp=tick),
    }.items():
        next(root.glob(f"*/data/{pattern}.slice_0")).write_bytes(data)
    return root


@pytest.mark.parametrize("stream_count", [1, 2000])
def test_a_flood_of_flips(scene, stream_count):
    stream, task = np.arange(COUNT) % stream_count, np.arange(COUNT) // stream_count % 65536
    tasks, kinds = analyse(write(scene, stream, task, stream))
    assert tasks == COUNT and "flip_count" in kinds


def test_ranges_of_four_billion_contexts(scene):
    for task in range(300):
        scene.collective(100 * task + 100, "hcom_allReduce_", [(task, 1, {})])
        scene.info(ms.ContextIdInfo, 100 * task + 109, level=5500, context_ids=[0, 2**32 - 2])
        scene.run(100 * task + 150, 100 * task + 160, task, context=65535)
    assert analyse(scene.save())[0] == 300
