"""What a core's counters mean, for each set of metrics that can be collected."""

from collections.abc import Callable, Mapping
from typing import Literal, NamedTuple

Unit = Literal["ratio", "rate", "count", "GB/s", "KB"]


class Metric(NamedTuple):
    """A weighted sum of events, by event id. A `timed` ratio also gives the time it stands for."""

    name: str
    unit: Unit
    weights: Mapping[int, float]
    timed: bool = False
    #: The event that a rate divides by.
    per: int | None = None
    #: False for what only the typed tables show.
    in_csv: bool = True


def _ratios(*, timed: bool, **events: tuple[int, ...]) -> list[Metric]:
    return [Metric(name, "ratio", dict.fromkeys(ids, 1), timed) for name, ids in events.items()]


def _bandwidths(**events: tuple[int, int]) -> list[Metric]:
    """Each is (event, bits that one such event moves)."""
    return [Metric(name, "GB/s", {event: bits}) for name, (event, bits) in events.items()]


def _counts(**events: int) -> list[Metric]:
    return [Metric(name, "count", {event: 1}) for name, event in events.items()]


def _typed_only(metrics: list[Metric]) -> list[Metric]:
    return [metric._replace(in_csv=False) for metric in metrics]


def plain_counts(events: list[int]) -> list[Metric]:
    """The metrics of a custom list of events, which is no named set."""
    return [Metric(f"r{event:x}", "count", {event: 1}) for event in events]


_ICACHE = Metric("icache_miss_rate", "rate", {0x55: 1}, per=0x54)
_CACHE_EVENTS = {
    "write_cache_hit": 0x500,
    "write_cache_miss_allocate": 0x502,
    "r0_read_cache_hit": 0x504,
    "r0_read_cache_miss_allocate": 0x506,
    "r1_read_cache_hit": 0x508,
    "r1_read_cache_miss_allocate": 0x50A,
}

METRIC_SETS: dict[str, list[Metric]] = {
    "PipeUtilization": [
        *_ratios(
            timed=True, vec=(0x8,), mac=(0xA,), scalar=(0x9,), mte1=(0xB,), mte2=(0xC,), mte3=(0xD,)
        ),
        _ICACHE,
    ],
    "PipeUtilizationExct": [
        *_ratios(
            timed=True,
            mac=(0x416, 0x417),
            scalar=(0x9,),
            mte1=(0x302,),
            mte2=(0xC,),
            fixpipe=(0x303,),
        ),
        _ICACHE,
    ],
    "PipelineExecuteUtilization": _ratios(
        timed=True,
        vec_exe=(0x12C,),
        mac_exe=(0x49, 0x4A),
        scalar_exe=(0x9,),
        mte1_exe=(0x302,),
        mte2_exe=(0xC,),
        mte3_exe=(0xD,),
        fixpipe_exe=(0x303,),
    ),
    "ArithmeticUtilization": [
        *_ratios(
            timed=False,
            mac_fp16=(0x49,),
            mac_int8=(0x4A,),
            vec_fp32=(0x4B,),
            vec_fp16=(0x4C, 0x4D),
            vec_int32=(0x4E,),
            vec_misc=(0x4F,),
        ),
        Metric("cube_fops", "count", {0x49: 8192, 0x4A: 16384}),
        Metric("vector_fops", "count", {0x4C: 128, 0x4D: 64, 0x4B: 64, 0x4E: 64, 0x4F: 32}),
    ],
    "Memory": _bandwidths(
        ub_read_bw=(0x15, 1024),
        ub_write_bw=(0x16, 1024),
        l1_read_bw=(0x31, 4096),
        l1_write_bw=(0x32, 1024),
        main_mem_read_bw=(0x12, 64),
        main_mem_write_bw=(0x13, 64),
        l2_read_bw=(0xF, 2048),
        l2_write_bw=(0x10, 2048),
    ),
    "MemoryL0": _bandwidths(
        l0a_read_bw=(0x1B, 4096),
        l0a_write_bw=(0x1C, 4096),
        l0b_read_bw=(0x21, 4096),
        l0b_write_bw=(0x22, 2048),
        l0c_read_bw=(0x27, 2048),
        l0c_write_bw=(0x29, 2048),
        l0c_read_bw_cube=(0x28, 8192),
        l0c_write_bw_cube=(0x2A, 8192),
    ),
    "MemoryUB": _bandwidths(
        ub_read_bw_vector=(0x43, 256),
        ub_write_bw_vector=(0x44, 256),
        ub_read_bw_scalar=(0x37, 128),
        ub_write_bw_scalar=(0x38, 128),
    ),
    "ResourceConflictRatio": _ratios(
        timed=False, vec_bankgroup_cflt=(0x64,), vec_bank_cflt=(0x65,), vec_resc_cflt=(0x66,)
    ),
    "L2Cache": _counts(**_CACHE_EVENTS),
    "MemoryAccess": [
        Metric("read_main_memory_datas", "KB", {0x50D: 1 / 8, 0x50E: 1 / 8}),
        Metric("write_main_memory_datas", "KB", {0x50C: 1 / 8}),
        Metric("GM_to_L1_datas", "KB", {0x32: 1 / 4, 0x206: -1 / 4}),
        Metric("L0C_to_L1_datas", "KB", {0x206: 1 / 8}),
        Metric("L0C_to_GM_datas", "KB", {0x20C: 1 / 8, 0x206: -1 / 8}),
        Metric("GM_to_UB_datas", "KB", {0x3E: 1 / 8}),
        Metric("UB_to_GM_datas", "KB", {0x3D: 1 / 8}),
    ],
}

#: Of chips 15 and 16.
WIDE_METRIC_SETS: dict[str, list[Metric]] = {
    "PipeUtilization": [
        *_ratios(
            timed=True,
            vec=(0x501,),
            mac=(0x301,),
            scalar=(0x1,),
            mte1=(0x701,),
            mte2=(0x202,),
            mte3=(0x203,),
            fixpipe=(0x714,),
        ),
        Metric("icache_miss_rate", "rate", {0x35: 1}, per=0x34),
    ],
    "ArithmeticUtilization": [
        *_ratios(timed=False, mac_fp16=(0x323,), mac_int8=(0x324,)),
        Metric("cube_fops", "count", {0x323: 8192, 0x324: 16384}),
    ],
    "Memory": [
        Metric("ub_read_bw", "GB/s", {0x56F: 1024, 0x571: 256}),
        *_bandwidths(
            ub_write_bw=(0x570, 1024),
            l1_read_bw=(0x707, 4096),
            l1_write_bw=(0x709, 2048),
            main_mem_read_bw=(0x422, 64),
            main_mem_write_bw=(0x423, 64),
        ),
        # The vendor's own formulas disagree on the weights of these.
        *_typed_only(plain_counts([0x56F, 0x570, 0x571, 0x572])),
    ],
    "MemoryL0": _bandwidths(
        l0a_read_bw=(0x304, 4096),
        l0a_write_bw=(0x703, 4096),
        l0b_read_bw=(0x306, 2048),
        l0b_write_bw=(0x705, 2048),
        l0c_read_bw=(0x712, 2048),
        l0c_read_bw_cube=(0x30A, 2048),
        l0c_write_bw_cube=(0x308, 2048),
    ),
    "MemoryUB": [
        *_bandwidths(
            ub_read_bw_vector=(0x571, 256),
            ub_write_bw_vector=(0x572, 256),
            ub_read_bw_scalar=(0x3, 128),
            ub_write_bw_scalar=(0x5, 128),
            fixp2ub_write_bw=(0x70C, 2048),
        ),
        *_typed_only(_bandwidths(ub_read_bw_mte=(0x204, 128), ub_write_bw_mte=(0x206, 128))),
    ],
    "ResourceConflictRatio": [
        *_ratios(timed=False, vec_bank_cflt=(0x540, 0x556)),
        Metric("vec_resc_cflt_ratio", "rate", {0x528: 1}, per=0x502),
    ],
    "L2Cache": _counts(
        read_local_l2_hit=0x424,
        read_local_l2_miss=0x425,
        read_local_l2_victim=0x426,
        write_local_l2_hit=0x42A,
        write_local_l2_miss=0x42B,
        write_local_l2_victim=0x42C,
    ),
}
#: The vendor's analyser knows main memory by other ids than its collector does.
WIDE_EVENT_ALIASES = {0x400: 0x422, 0x401: 0x423}


def _moved_last(metrics: list[Metric], prefix: str) -> list[Metric]:
    return sorted(metrics, key=lambda metric: metric.name.startswith(prefix))


#: The sets of which the vendor has another form for samples than for tasks.
SAMPLED_SETS_OF_910B = {
    "Memory": _moved_last(METRIC_SETS["Memory"], "main_mem"),
    "MemoryUB": [
        metric._replace(weights={0x44: 128}) if metric.name == "ub_write_bw_vector" else metric
        for metric in METRIC_SETS["MemoryUB"]
    ],
}
WIDE_SAMPLED_SETS = {"PipeUtilization": _moved_last(WIDE_METRIC_SETS["PipeUtilization"], "fixpipe")}


class CacheEvents(NamedTuple):
    """What the L2 cache's counters mean: each is a weighted sum of events."""

    requests: Mapping[int, int]
    hits: Mapping[int, int]
    victims: Mapping[int, int]


CACHE_OF_910 = CacheEvents({0x59: 1}, {0x5B: 1}, {0x5C: 1})
HWTS_CACHE = CacheEvents({0x78: 1, 0x79: 1}, {0x6A: 1}, {0x71: 1})
STARS_CACHE = CacheEvents({0xFB: 1, 0xFC: 1}, {0x90: 1, 0x91: 1}, {0x9C: 1})
WIDE_CACHE = CacheEvents(
    {0x0: 1}, {0x0: 1, **dict.fromkeys((0x81, 0x82, 0x83, 0x74, 0x75), -1)}, {0x74: 1, 0x75: 1}
)


def _cube_lacks(name: str) -> bool:
    is_vector_unit = name.startswith(("vec_", "ub_")) and not name.endswith("_scalar")
    return is_vector_unit or name in ("vector_fops", "l0c_read_bw", "l0c_write_bw")


def _vector_lacks(name: str) -> bool:
    is_cube_unit = name.startswith(("mac_", "mte1_", "fixpipe_", "l1_", "l0a_", "l0b_"))
    return is_cube_unit or name.endswith("_cube") or name == "cube_fops"


#: By a side's prefix: whether it lacks the unit that a column is about.
LACKS: dict[str, Callable[[str], bool]] = {
    "aic_": _cube_lacks,
    "aiv_": _vector_lacks,
    "": lambda name: False,
}
