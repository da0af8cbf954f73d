"""Every metric set, against the format's formulas written out."""

import pytest
from scenes import Scene, rows, tick

from mscodec import records as r

CYCLES, MHZ, DURATION_US = 40_000, 1000, 50


def ratio(*events):
    return sum(events) / CYCLES


def bandwidth(event, width):
    return event * width * MHZ * 1e6 / CYCLES / 2**33


# Each event counts as many as its id, so a formula can be read off the page.
SETS = {
    "ArithmeticUtilization": (
        [0x49, 0x4A, 0x4B, 0x4C, 0x4D, 0x4E, 0x4F],
        {
            "mac_fp16_ratio": ratio(0x49),
            "mac_int8_ratio": ratio(0x4A),
            "cube_fops": 8192 * 0x49 + 16384 * 0x4A,
        },
        {
            **{"vec_fp32_ratio": ratio(0x4B), "vec_fp16_ratio": ratio(0x4C, 0x4D)},
            **{"vec_int32_ratio": ratio(0x4E), "vec_misc_ratio": ratio(0x4F)},
            "vector_fops": 128 * 0x4C + 64 * (0x4D + 0x4B + 0x4E) + 32 * 0x4F,
        },
    ),
    "Memory": (
        [0x15, 0x16, 0x31, 0x32, 0x12, 0x13, 0xF, 0x10],
        {
            **{"l1_read_bw": bandwidth(0x31, 4096), "l1_write_bw": bandwidth(0x32, 1024)},
            **(
                both := {
                    "main_mem_read_bw": bandwidth(0x12, 64),
                    "main_mem_write_bw": bandwidth(0x13, 64),
                    "l2_read_bw": bandwidth(0xF, 2048),
                    "l2_write_bw": bandwidth(0x10, 2048),
                }
            ),
        },
        {"ub_read_bw": bandwidth(0x15, 1024), "ub_write_bw": bandwidth(0x16, 1024), **both},
    ),
    "MemoryL0": (
        [0x1B, 0x1C, 0x21, 0x22, 0x27, 0x29, 0x28, 0x2A],
        {
            **{"l0a_read_bw": bandwidth(0x1B, 4096), "l0a_write_bw": bandwidth(0x1C, 4096)},
            **{"l0b_read_bw": bandwidth(0x21, 4096), "l0b_write_bw": bandwidth(0x22, 2048)},
            **{
                "l0c_read_bw_cube": bandwidth(0x28, 8192),
                "l0c_write_bw_cube": bandwidth(0x2A, 8192),
            },
        },
        {"l0c_read_bw": bandwidth(0x27, 2048), "l0c_write_bw": bandwidth(0x29, 2048)},
    ),
    "MemoryUB": (
        [0x43, 0x44, 0x37, 0x38],
        both := {
            "ub_read_bw_scalar": bandwidth(0x37, 128),
            "ub_write_bw_scalar": bandwidth(0x38, 128),
        },
        {
            "ub_read_bw_vector": bandwidth(0x43, 256),
            "ub_write_bw_vector": bandwidth(0x44, 256),
            **both,
        },
    ),
    "ResourceConflictRatio": (
        [0x66, 0x65, 0x64],
        {},
        {
            **{"vec_bankgroup_cflt_ratio": ratio(0x64), "vec_bank_cflt_ratio": ratio(0x65)},
            "vec_resc_cflt_ratio": ratio(0x66),
        },
    ),
    "L2Cache": (
        [0x500, 0x502, 0x504, 0x506, 0x508, 0x50A],
        both := {
            **{"write_cache_hit": 0x500, "write_cache_miss_allocate": 0x502},
            **{"r0_read_cache_hit": 0x504, "r0_read_cache_miss_allocate": 0x506},
            **{"r1_read_cache_hit": 0x508, "r1_read_cache_miss_allocate": 0x50A},
        },
        both,
    ),
    "MemoryAccess": (
        [0x32, 0x3D, 0x3E, 0x206, 0x20C, 0x50C, 0x50D, 0x50E],
        both := {
            **{"read_main_memory_datas": (0x50D + 0x50E) / 8, "write_main_memory_datas": 0x50C / 8},
            **{"GM_to_L1_datas": (0x32 - 0x206) / 4, "L0C_to_L1_datas": 0x206 / 8},
            **{"L0C_to_GM_datas": (0x20C - 0x206) / 8, "GM_to_UB_datas": 0x3E / 8},
            "UB_to_GM_datas": 0x3D / 8,
        },
        both,
    ),
    "Custom:0x7": ([0x7], {"r7": 7}, {"r7": 7}),
}


def counted_scene(folder, metrics="PipeUtilization", events=(0x8, 0xA)):
    listed = ",".join(map(hex, events))
    sample = {f"{side}_metrics": metrics for side in ("ai_core", "aiv")}
    return Scene(
        folder, sample=sample | {f"{s}_profiling_events": listed for s in ("ai_core", "aiv")}
    )


def reading(scene, time, task, counters=(), function=40, cycles=CYCLES, **fields):
    ids = {"stream_word": 1, "task_word": task, "function": function}
    scene.writer.add(
        r.FftsProfile(end_time=tick(time), total_cycles=cycles, counters=counters, **ids, **fields)
    )


@pytest.mark.parametrize("metrics", SETS)
def test_metric_sets(tmp_path, metrics):
    events, cube, vector = SETS[metrics]
    scene = counted_scene(tmp_path, metrics, events)
    for task in (0, 1):
        scene.launch(100 * task + 1, "op", task, block_dim=30)
        scene.run(1000 + task, 9000, task)
        reading(scene, 5000, task, events, ffts_type=task)
    on_cube, on_vector = scene.load().operators.to_pylist()
    for row, prefix, expected in ((on_cube, "aic_", cube), (on_vector, "aiv_", vector)):
        shown = {k[4:]: v for k, v in row.items() if k.startswith(prefix) and k != "aiv_time_ns"}
        assert shown == pytest.approx({"total_cycles": CYCLES, **expected})
    assert (on_cube["aicore_time_ns"], on_cube["aiv_time_ns"]) == (round(CYCLES / 30 * 2), 0)
    assert (on_vector["aicore_time_ns"], on_vector["aiv_time_ns"]) == (0, round(CYCLES / 30))


def test_counts_of_more_than_32_bits_come_after_smaller_ones(tmp_path):
    scene, cycles = counted_scene(tmp_path), [2**32 - 1] * 7000 + [2**40]  # in another block
    for task, count in enumerate(cycles):
        scene.launch(100 * task + 1, "op", task, block_dim=1)
        scene.run(100 * task + 50, 100 * task + 90, task)
        reading(scene, 100 * task + 80, task, [count // 2], cycles=count, ffts_type=1)
    operators = scene.load().operators
    assert rows(operators, "aiv_total_cycles") == cycles
    assert rows(operators, "aiv_vec_ratio") == pytest.approx([0.5] * len(cycles))


def test_a_lowered_frequency_lengthens_the_side_time(tmp_path):
    scene = counted_scene(tmp_path)
    history = [
        r.PowerSample(timestamp=tick(time), value=mhz) for time, mhz in ((2500, 500), (4500, 800))
    ]
    scene.writer.add(r.PowerHistory(samples=history))
    scene.writer.add(r.PowerHistory(kind=1, samples=[r.PowerSample(timestamp=tick(1), value=5)]))
    for task in range(4):
        scene.launch(100 * task + 1, "op", task, block_dim=1)
        scene.run(1000 + 1500 * task, 2000 + 1500 * task, task)
    for task in range(3):
        reading(scene, 2000 + 1500 * task, task)
    assert rows(scene.load().operators, "aicore_time_ns") == [40_000, 80_000, 50_000, None]


def test_the_other_side_of_a_mix_kernel_sums_at_most_its_mix_blocks(tmp_path):
    scene = counted_scene(tmp_path)
    scene.launch(1, "mix", 1, kind=r.RuntimeTaskType.KERNEL_MIX_AIC, block_dim=0x20001)
    scene.run(100, 100 + DURATION_US * 1000, 1, context=0)
    mix = {"ffts_type": 4, "sub_task_type": r.SubTaskType.MIX_AIC}
    for time, core_kind, cycles in (
        (50, 1, 1),
        (200, 0, 10),
        (200, 1, 100),
        (300, 1, 1000),
        (400, 1, 5),
    ):
        reading(
            scene, time, 1, [cycles], function=41, cycles=cycles * 4, core_kind=core_kind, **mix
        )
    reading(scene, 500, 1, [0, CYCLES // 2], **mix)
    columns = "aic_mac_ratio", "aiv_total_cycles", "aiv_vec_ratio", "cube_utilization"
    utilization = 100 * CYCLES / (MHZ * 24 * DURATION_US)
    assert rows(scene.load().operators, *columns) == [(0.5, 4400, 0.25, pytest.approx(utilization))]
