"""Every record as plain `struct` calls. It knows nothing of mscodec but the names.

Host layouts come from layouts.json, which a compiler made from the vendor's headers.
Device layouts have no header, and are written out from the format's description.
"""

import json
import re
import struct
from dataclasses import dataclass, replace

from support import DATA

LAYOUTS = json.loads((DATA / "layouts.json").read_text())
CODES = {"u8": "B", "u16": "H", "u32": "I", "u64": "Q", "i32": "i", "i64": "q", "f64": "d"}
TENSOR = struct.Struct("<11I")
EVENT_FLAG = 2**64 - 1
VARIABLE_LIMIT = 2**20


@dataclass(frozen=True)
class Slot:
    name: str
    offset: int
    type: str  # a key of CODES, `raw`, `text`, `tensor`, or the name of another struct
    length: int = 1  # 0 for a trailing array
    counter: str | None = None
    unit: int = 1
    bits: tuple[tuple[str, int, int], ...] = ()  # name, shift, width
    constant: int | None = None

    @property
    def item_size(self):
        if self.type in CODES:
            return struct.calcsize(CODES[self.type])
        return {"raw": 1, "text": 1, "tensor": 44}.get(self.type) or STRUCTS[self.type].size

    @property
    def is_array(self):
        return self.length != 1 and self.type not in ("raw", "text")

    @property
    def range(self):
        bits = 8 * self.item_size
        return (
            (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1) if self.type[0] == "i" else (0, 2**bits - 1)
        )


@dataclass(frozen=True)
class Struct:
    name: str
    size: int
    slots: tuple[Slot, ...]
    #: Family, tag and platform of a file that holds it; None if it is only a part of others.
    file: tuple[str, str | None, int | None] | None = None

    @property
    def variable(self):
        return any(slot.length == 0 for slot in self.slots)

    def slot(self, name):
        return next(slot for slot in self.slots if slot.name == name)

    def unpack(self, data):
        """Every field by name, or None if `data` is not exactly one such record."""
        if len(data) < self.size:
            return None
        values = {s.name: _read(s, data, s.length) for s in self.slots if not s.counter}
        if len(data) != (24 + values["data_len"] if self.variable else self.size):
            return None
        for slot in self.slots:
            if slot.counter:
                count = values[slot.counter] // slot.unit
                if count > (slot.length or (len(data) - slot.offset) // slot.item_size):
                    return None
                values[slot.name] = _read(slot, data, count)
            if slot.constant not in (None, values[slot.name]):
                return None
            for name, shift, width in slot.bits:
                values[name] = values[slot.name] >> shift & (1 << width) - 1
        return None if self.name == "Api" and values["end_time"] == EVENT_FLAG else values

    def pack(self, values):
        data = bytearray(24 + values["data_len"] if self.variable else self.size)
        for slot in self.slots:
            if slot.bits:
                value = sum(values[name] << shift for name, shift, _ in slot.bits)
            else:
                value = values.get(slot.name, slot.constant)
            packed = b"".join(_packed(slot, item) for item in (value if slot.is_array else [value]))
            data[slot.offset : slot.offset + len(packed)] = packed
        return bytes(data)


def _read(slot, data, count):
    at, size = slot.offset, slot.item_size
    if slot.type in ("raw", "text"):
        piece = bytes(data[at : at + count])
        return piece.partition(b"\0")[0] if slot.type == "text" else piece
    pieces = [data[at + i * size : at + (i + 1) * size] for i in range(count)]
    if slot.type == "tensor":
        items = [TENSOR.unpack(piece) for piece in pieces]
    elif slot.type in CODES:
        items = [struct.unpack("<" + CODES[slot.type], piece)[0] for piece in pieces]
    else:
        items = [STRUCTS[slot.type].unpack(piece) for piece in pieces]
    return items if slot.is_array else items[0]


def _packed(slot, item):
    if slot.type in ("raw", "text"):
        return item
    if slot.type == "tensor":
        return TENSOR.pack(*item)
    if slot.type in CODES:
        return struct.pack("<" + CODES[slot.type], item)
    return STRUCTS[slot.type].pack(item)


STRUCTS = {}


def _add(name, size, slots, file=None):
    STRUCTS[name] = Struct(name, size, tuple(sorted(slots, key=lambda slot: slot.offset)), file)


# The host's records.

CLASS_NAMES = {
    "MsprofAicTimeStampInfo": "AicTimestamp",
    "MsprofHCCLOPInfo": "HcclOpInfo",
    "MsprofHCCLOPInfoLegacy": "HcclOpInfoLegacy",
    "MsprofMemcpyInfo": "MemcpyExtInfo",
    "MsrofTensorData": "tensor",
    "ProfFusionOpInfo": "FusionOpInfo",
    "RuntimeMemcpyInfo": "MemcpyInfo",
    "rtProfTraceUserData": "TraceUserData",
}
#: The vendor's name of each array, with ours and that of its count.
_ARRAYS = {
    "tensorData": ("tensors", "tensor_num"),
    "ctxIds": ("context_ids", "ctx_id_num"),
    "fusionOpId": ("fusion_op_ids", "fusion_op_num"),
    "physicStreamId": ("physic_stream_ids", "physic_stream_num"),
    "threadId": ("thread_ids", "thread_num"),
    "commStreamIds": ("comm_stream_ids", "comm_stream_size"),
    "channelId": ("channel_ids", None),
    "remoteRankId": ("remote_rank_ids", None),
}
#: Class: family, tag, level, type.
PAYLOADS = {
    "NodeBasicInfo": ("compact", "node_basic_info", 10000, 0),
    "AttrInfo": ("compact", "node_attr_info", 10000, 9),
    "HcclOpInfo": ("compact", "hccl_op_info", 10000, 10),
    "HcclOpInfoLegacy": ("compact", None, 10000, 10),
    "MemcpyInfo": ("compact", "memcpy_info", 5000, 801),
    "RuntimeTrack": ("compact", "task_track", 5000, 802),
    "CaptureStreamInfo": ("compact", "capture_stream_info", 5000, 803),
    "StreamExpandSpecInfo": ("compact", "expand_stream_spec", 5000, 804),
    "DpuTrack": ("compact", "dpu_track", 5000, 806),
    "StreamSqInfo": ("compact", "stream_sq_info", 5000, 807),
    "RuntimeTrackV2": ("compact", "task_track_v2", 5000, 808),
    "CaptureStreamInfoV2": ("compact", "capture_stream_info_v2", 5000, 809),
    "MemcpyExtInfo": ("compact", "memcpy_ext_info", 5000, 810),
    "MemsetInfo": ("compact", "memset_info", 5000, 811),
    "MemMngInfo": ("compact", "memmng_info", 5000, 812),
    "TensorInfo": ("additional", "tensor_info", 10000, 1),
    "FusionOpInfo": ("additional", "fusion_op_info", 10000, 2),
    "ContextIdInfo": ("additional", "context_id_info", 10000, 4),
    "MemoryInfo": ("additional", "task_memory_info", 10000, 6),
    "StaticOpMem": ("additional", "static_op_mem", 10000, 11),
    "ProfilingDeviceCommResInfo": ("additional", "mc2_comm_info", 10000, 12),
    "GraphIdInfo": ("additional", "graph_id_map", 15000, 0),
    "LogicStreamInfo": ("additional", "logic_stream_info", 15000, 7),
    "ExeomLoadInfo": ("additional", "model_exeom", 15000, 8),
    "HcclInfo": ("additional", "hccl_info", 5500, 0),
    "MultiThread": ("additional", "Multi_Thread", 5500, 10),
    "TxInfo": ("additional", "msproftx", 20500, 0),
    "CaptureOpInfo": ("additional", "capture_op_info", 5000, 805),
    "DpuHcclTrack": ("additional", "dpu_hccl_info", 0, 0),
    "MemoryApplicationInfo": ("additional", None, 0, 0),
    "CcuTaskInfo": ("additional", "ccu_task_info", 0, 0),
    "CcuWaitSignalInfo": ("additional", "ccu_wait_signal_info", 0, 0),
    "CcuGroupInfo": ("additional", "ccu_group_info", 0, 0),
}
_ENVELOPES = {
    "Api": ("api_event", "data", None),
    "Event": ("api_event", "data", None),
    "CompactInfo": ("compact", None, None),
    "AdditionalInfo": ("additional", None, None),
    "ShapeInfo": ("variable", None, None),
}


def class_name(vendor_name):
    return CLASS_NAMES.get(vendor_name, vendor_name.removeprefix("Msprof"))


def _snake_case(name):
    name = name.replace("timeStamp", "timestamp").replace("Memsize", "MemSize").replace("ID", "Id")
    return re.sub("[A-Z]", lambda match: "_" + match[0].lower(), name)


def _slots(vendor_name, start=0, header=()):
    for field in LAYOUTS[vendor_name]["fields"]:
        name, kind, length = _snake_case(field["name"]), field["type"], field["count"]
        offset, counter = start + field["offset"], None
        if kind == "MsprofStampInfo":
            yield from _slots(kind, offset, header)
            continue
        if length != 1:
            name, counter = _ARRAYS.get(field["name"], (name, None if length else "data_len"))
        if kind in ("u8", "char"):
            kind = "u8" if length == 1 else "raw" if kind == "u8" else "text"
        name = f"inner_{name}" if name in [slot.name for slot in header] else name
        bits = tuple(
            (_snake_case(b["name"]), b["shift"], b["width"]) for b in field.get("bits", ())
        )
        constant = {"magic_number": 0x5A5A, "event_flag": EVENT_FLAG}.get(name)
        yield Slot(name, offset, class_name(kind), length, counter, 1, bits, constant)


_HEADER = [slot for slot in _slots("MsprofCompactInfo") if slot.name != "data"]
for _vendor_name, _layout in LAYOUTS.items():
    if (_name := class_name(_vendor_name)) in PAYLOADS:
        _family, _tag = PAYLOADS[_name][:2]
        _add(
            _name,
            {"compact": 64, "additional": 256}[_family],
            [*_HEADER, *_slots(_vendor_name, 24, _HEADER)],
            _tag and (_family, _tag, None),
        )
    elif _name not in ("tensor", "StampInfo"):
        _add(_name, _layout["size"], _slots(_vendor_name), _ENVELOPES.get(_name))

*_fixed, _tensors = STRUCTS["CaptureOpInfo"].slots
_add("VariableCaptureOpInfo", 88, [*_fixed, _tensors], ("variable", "capture_op_info", None))
_add("CaptureOpInfo", 256, [*_fixed, replace(_tensors, length=3)], STRUCTS["CaptureOpInfo"].file)
# CANN 8.5 lacks two fields of 8 bytes.
*_fixed, _tensors = (
    replace(slot, offset=slot.offset - 16) if slot.offset >= 80 else slot
    for slot in (*_fixed, _tensors)
    if not 64 <= slot.offset < 80
)
_add("VariableCaptureOpInfoLegacy", 72, [*_fixed, _tensors], STRUCTS["VariableCaptureOpInfo"].file)
_add(
    "CaptureOpInfoLegacy",
    256,
    [*_fixed, replace(_tensors, length=4)],
    STRUCTS["CaptureOpInfo"].file,
)
_entries = Slot("entries", 24, "AicTimestamp", 9, "data_len", 24)
_add("AicTimestampInfo", 256, [*_HEADER, _entries], ("additional", None, None))


# The device's records: `offset name type[length]`, then `=constant` or `(bit fields)`.

_SLOT = re.compile(r"(\d+) (\w+) (\w+)(?:\[(\d+)(?: by (\w+))?\])?(?:=(\w+))?(?:\((.*?)\))?")


def _device(name, size, tag, text, platform=None):
    slots = []
    for offset, field, kind, length, counter, constant, bits in _SLOT.findall(text):
        spans = re.findall(r"(\w+):(\d+)\.\.(\d+)", bits)
        slot = Slot(
            field,
            int(offset),
            kind,
            int(length or 1),
            counter or None,
            bits=tuple((part, int(low), int(high) - int(low) + 1) for part, low, high in spans),
            constant=int(constant, 0) if constant else None,
        )
        slots.append(slot)
    _add(name, size, slots, tag and ("device", tag, platform))


_STARS = """0 head u16(function:0..5 counter:6..9 entry_type:10..15), 2 magic_number u16=0x6BD3,
    8 timestamp u64, """
_TRACK = "0 mode u8, 1 tag u8{}, 2 size u16, 8 timestamp u64, ".format
_STEP = _TRACK("=10") + "16 index_id u64, 24 model_id u64, "
_AICPU = """0 magic_number u16=0x5A5A, 2 level u16, 4 type u32{}, 8 thread_id u32, 12 data_len u32,
    16 timestamp u64, """.format
# fmt: off
_device("StarsLog", 64, "stars_soc", _STARS + """4 stream_word u16, 6 task_word u16,
    16 sub_task_type u8, 18 context_id u16, 20 ffts_word u16(ffts_type:13..15), 22 thread_id u16""")
_device("WideStarsLog", 32, "stars_soc", _STARS + "4 task_id u32", platform=15)
_device("FusedPartLog", 32, None, _STARS + """4 task_id u32,
    16 part_word u16(kinds:0..4 mission_id:5..8), 18 accelerator_id u16""")
_device("BlockLog", 32, None, _STARS + """4 task_id u32, 20 core_word u8(core_kind:0..0),
    21 core_id u8, 26 block_id u16""")
_device("WideFftsProfile", 128, "ffts_profile", """0 head u16(function:0..5 counter:6..9),
    2 magic_number u16, 4 task_id u32, 8 total_cycles u64,
    17 flags u8(is_main:0..0 is_mix:1..1 overflowed:2..2), 20 core_word u8(core_kind:0..0),
    21 core_id u8, 24 sub_block_id u16, 26 block_id u16, 32 counters u64[10], 112 begin_time u64,
    120 end_time u64""", platform=15)
_device("WideBlockCount", 40, "ts_track", _TRACK("=15") + "16 task_id u32, 20 block_dim u32",
    platform=15)
_device("CoreSample", 96, None, """0 mode u8, 8 counters u64[8], 72 total_cycles u64,
    80 timestamp u64, 88 counters_used u8, 89 core_id u8""")
_device("WideCoreSample", 112, None, """0 mode u8, 8 counters u64[10], 88 total_cycles u64,
    96 timestamp u64, 104 counters_used u8, 105 core_id u8""")
_device("L2CacheProfile", 72, "l2_cache", """0 task_type u16, 2 stream_id u16, 4 task_id u16,
    8 counters u64[8]""")
_device("SocProfile", 80, "socpmu", """6 kind u16, 10 stream_id u16, 12 task_id u32,
    16 counters u64[8]""")
_device("HwtsLog", 64, "hwts", """0 head u8(kind:0..2 counter:4..7), 1 entry_type u8,
    2 magic_number u16=0x6BD3, 6 task_id u16, 8 timestamp u64,
    16 stream_word u32(stream_id:0..10)""")
_device("FftsProfile", 128, "ffts_profile", """0 head u16(function:0..5 counter:6..9),
    2 magic_number u16, 4 stream_word u16, 6 task_word u16, 16 sub_task_type u8,
    17 flags u8(overflowed:2..2), 18 context_id u16, 20 core_word u8(core_kind:0..0 core_id:1..7),
    21 ffts_word u8(ffts_type:5..7), 28 sub_block_id u16, 30 block_id u16, 32 total_cycles u64,
    48 counters u64[8], 112 begin_time u64, 120 end_time u64""")
_device("AiCoreProfile", 128, "aicore", """0 head u8(counter:4..7), 2 magic_number u16,
    6 task_id u16, 16 total_cycles u64, 32 counters u64[8], 96 stream_word u32(stream_id:0..10)""")
_device("PowerSample", 16, None, "0 timestamp u64, 8 value u32")
_device("PowerHistory", 888, "lpmInfoConv", """0 count u32, 4 kind u32,
    8 samples PowerSample[55 by count]""")
_device("TsTrack", 40, "ts_track", _TRACK("") + "16 data raw[24]")
_device("StepMark", 40, "ts_track", _STEP + "32 stream_id u16, 34 task_id u16, 36 tag_id u16")
_device("WideStepMark", 40, "ts_track", _STEP + "32 tag_id u16, 34 stream_id u16, 36 task_id u32",
    platform=15)
_device("CopyState", 40, "ts_track", _TRACK("=11") + """16 stream_id u16, 18 task_id u16,
    20 state u8""")
_device("TaskState", 40, "ts_track", _TRACK("=12") + """16 stream_id u16, 18 task_id u16,
    20 entry_type u16, 22 state u8""")
_device("TaskFlip", 40, "ts_track", _TRACK("=14") + """16 stream_id u16, 18 flip_num u16,
    20 task_type u16, 22 task_id u16""")
_device("BlockCount", 40, "ts_track", _TRACK("=15") + """16 stream_id u16, 18 task_id u16,
    20 block_dim u32""")
_MEMORY = "4 event u32, 16 ddr_bytes u64, 24 hbm_bytes u64"
_device("NpuMemSample", 32, "npu_mem", "0 timestamp u32, " + _MEMORY)
_device("NpuMemSampleV2", 32, None, _MEMORY.replace("16", "8 timestamp u64, 16"))
_device("NpuModuleMemSample", 24, "npu_module_mem", """0 module_id u32, 8 timestamp u64,
    16 reserved_bytes u64""")
_device("HbmSample", 24, "hbm", "0 timestamp u64, 8 count u64, 16 event u32, 20 stack u32")
_device("HbmSampleV2", 32, None, "8 event u32, 12 stack u32, 16 count u64, 24 unix_ns u64")
_device("LlcSample", 24, "llc", "0 timestamp u64, 8 count u64, 16 event u32, 20 cache u32")
_device("LlcSampleV2", 24, None, "4 count u32, 8 event u32, 12 cache u32, 16 unix_ns u64")
_device("DdrSample", 20, "ddr", """0 timestamp u32, 4 count u32, 8 event u32, 12 controller u32,
    16 master u32""")
_device("PcieSample", 96, "pcie", """0 timestamp u64,
    12 tx_posted_min u32, 16 tx_posted_max u32, 20 tx_posted_mean u32, 24 tx_non_posted_min u32,
    28 tx_non_posted_max u32, 32 tx_non_posted_mean u32, 36 tx_completion_min u32,
    40 tx_completion_max u32, 44 tx_completion_mean u32, 48 tx_latency_min u32,
    52 tx_latency_max u32, 56 tx_latency_mean u32, 60 rx_posted_min u32, 64 rx_posted_max u32,
    68 rx_posted_mean u32, 72 rx_non_posted_min u32, 76 rx_non_posted_max u32,
    80 rx_non_posted_mean u32, 84 rx_completion_min u32, 88 rx_completion_max u32,
    92 rx_completion_mean u32""")
_device("QosSample", 64, "qos", "16 timestamp u64, 24 values u32[10]")
_SOC = _STARS.replace("entry_type", "die")
_device("SocSample", 64, None, _SOC + "16 data raw[48]")
_device("AcceleratorSample", 64, None, _SOC + """18 accelerator u16, 32 write_bandwidth_level u64,
    40 read_bandwidth_level u64, 48 writes_outstanding_level u64, 56 reads_outstanding_level u64""")
_device("OnChipSample", 64, None, _SOC + "32 levels u16(l2_buffer_level:0..2 mata_level:3..10)")
_device("FrequencySample", 64, None, _SOC + "46 mhz u16")
_device("AicpuInfo", 256, "aicpu", _AICPU("") + "24 data raw[232]")
_device("AicpuServerTurn", 256, "aicpu", _AICPU("=4") + """24 server_start_time u64,
    32 wait_time u64, 40 orchestration_time u64, 48 launch_time u64, 56 launch_done_time u64,
    64 execution_done_time u64, 72 server_end_time u64, 80 data_size u64, 88 device_id u32,
    92 stream_word u16, 94 task_word u16, 96 version u8, 97 turns u8, 98 turn u8""")
_device("AicpuComputeTurn", 256, "aicpu", _AICPU("=5") + """24 wait_time u64, 32 start_time u64,
    40 end_time u64, 48 data_size u64, 56 device_id u32, 60 stream_word u16, 62 task_word u16,
    64 version u8, 65 turns u8, 66 turn u8""")
_device("AicpuOpInfo", 256, "aicpu", _AICPU("=10") + """24 flags u8(relay:0..0 retry:1..1),
    25 data_type u8, 26 alg_type u64, 34 count u64, 42 group_name u64, 50 rank_size u32,
    54 stream_word u16, 56 task_word u32""")
_device("AicpuOperatorTime", 256, "aicpu", _AICPU("=0") + """24 stream_word u16, 26 task_word u16,
    40 start_time u64, 48 compute_start_us u64, 56 copy_start_us u64, 64 copy_end_us u64,
    80 end_time u64, 96 submit_time u64, 120 done_time u64, 132 dispatch_us u32""")
_device("AicpuFlip", 256, "aicpu", _AICPU("=11") + """24 stream_word u16, 26 task_word u16,
    28 flip_num u32""")
_device("AicpuOpBoundary", 256, "aicpu", _AICPU("=12") + """24 kernel_stream_word u16,
    26 kernel_task_word u16, 28 stream_word u16, 30 task_word u16, 32 which u16""")
_device("AicpuTask", 116, None, """0 item_id u64, 8 ccl_tag u64, 16 group_name u64,
    24 local_rank u32, 28 remote_rank u32, 32 rank_size u32, 36 stage u32, 40 notify_id u64,
    48 timestamp u64, 56 duration_estimated f64, 64 src_addr u64, 72 dst_addr u64, 80 data_size u64,
    88 task_word u32, 96 stream_word u16, 98 plane_id u16, 100 op_type u8, 101 data_type u8,
    102 link_type u8, 103 transport_type u8, 104 rdma_type u8, 105 role u8,
    106 work_flow_mode u8""")
_device("AicpuTaskInfo", 256, "aicpu", _AICPU("=13") + "24 tasks AicpuTask[2]")
# fmt: on
