"""What must hold for any bytes at all, and the inputs that each search starts from.

The first bytes of an input choose the kind of stream or file, and where it is cut.
"""

import contextlib
import io
import math
import tarfile
import tempfile
import zipfile
from pathlib import Path

import mscodec as ms
from mscodec import analysis, export, records
from mscodec.analysis._internal import TABLES
from mscodec.capture import _limits
from mscodec.capture._internal import dump_of_file, json_line, pack_lines

(SAMPLE,) = (Path(__file__).parent.parent / "tests/data/made-hccl-graph").glob("PROF_*")
#: The sample's files, with few records in each.
FILES = {
    path.relative_to(SAMPLE).as_posix(): path.read_bytes()[
        : 1280 if "/data/" in str(path) else None
    ]
    for path in sorted(SAMPLE.glob("**/*"))
    if path.is_file() and path.suffix != ".done"
}
(_TORCH,) = SAMPLE.parent.parent.glob("made-torch/*_ascend_pt")
TORCH_FILES = {
    path.relative_to(_TORCH).as_posix(): path.read_bytes()[:2560]
    for path in sorted(_TORCH.glob("**/*"))
    if path.is_file() and path.suffix != ".done"
}
_FRAMEWORK = [name for name in TORCH_FILES if not name.startswith("PROF_")]
EXAMPLES = [
    ms.Api(level=10000),
    ms.NodeBasicInfo(),
    ms.RuntimeTrack(),
    ms.HcclOpInfo(),
    ms.CompactInfo(),
    ms.TensorInfo(tensors=[ms.Tensor(shape=(2, 3))]),
    ms.FusionOpInfo(fusion_op_ids=[1]),
    ms.TxInfo(),
    ms.AdditionalInfo(),
    ms.VariableCaptureOpInfo(tensors=[ms.Tensor()] * 4),
    ms.ShapeInfo(data=b"abc"),
    records.StarsLog(),
    records.HwtsLog(),
    records.FftsProfile(function=40),
    records.AiCoreProfile(),
    records.L2CacheProfile(),
    records.SocProfile(),
    records.WideStarsLog(),
    records.WideFftsProfile(function=42),
    records.WideBlockCount(),
    records.CoreSample(),
    records.WideCoreSample(),
    records.StepMark(),
    records.AicpuInfo(),
    records.AicpuOperatorTime(),
    ms.MemoryInfo(),
    ms.StaticOpMem(),
    records.NpuMemSample(),
    records.NpuModuleMemSample(),
    records.HbmSample(),
    records.LlcSample(),
    records.DdrSample(),
    records.PcieSample(),
    records.QosSample(),
    records.AcceleratorSample(),
    records.PowerHistory(samples=[records.PowerSample(timestamp=1, value=800)]),
]
_PORT = b" 100 1.5 2 3 4 5 6 7 8 9 10 11 12 0\n"
#: By tag: the table, and some samples.
SAMPLES = {
    "hccs": ("hccs", b"time sent received\n1:5 1 2\n1:9 7 8\n"),
    "nic": ("nic", b"time rxPacket/s\n1:5" + _PORT + b"1:9" + _PORT),
    "hbm": ("hbm", records.HbmSample.from_columns(timestamp=[1, 2, 3], count=9)),
    "llc": ("llc", records.LlcSample.from_columns(count=9, event=[0, 1, 2, 19, 32, 34, 52, 54])),
    "ddr": ("ddr", records.DdrSample.from_columns(timestamp=[1, 1, 2, 2], count=9)),
    "npu_mem": ("device_memory", records.NpuMemSample.from_columns(timestamp=[1, 2], hbm_bytes=9)),
    "npu_module_mem": ("module_memory", records.NpuModuleMemSample(reserved_bytes=9).pack()),
    "pcie": ("pcie", records.PcieSample(timestamp=1).pack()),
    "qos": ("qos", records.QosSample(timestamp=1).pack()),
    "stars_soc_profile": ("accelerator_levels", records.AcceleratorSample(timestamp=1).pack() * 3),
    "ffts_profile": ("core_samples", records.CoreSample.from_columns(timestamp=[1, 2])),
    "l2_cache": ("l2_cache", records.L2CacheProfile().pack()),
    "aicpu": ("ai_cpu_times", records.AicpuOperatorTime(start_time=1, end_time=2).pack()),
}
_SAMPLED_CORES = b"""{"ai_core_profiling_mode": "sample-based", "ai_core_metrics": "MemoryUB",
"ai_core_profiling_events": "0x43,0x44", "l2CacheTaskProfilingEvents": "0xfc,0xfd,0xfe"}"""


def _choose(options, data):
    return options[data[0] % len(options)] if data else options[0]


def _platform(example):
    return 15 if type(example).__name__.startswith("Wide") else 5


def _halves(data):
    cut = int.from_bytes(data[1:3], "little")
    return data[3:][:cut], data[3:][cut:]


@contextlib.contextmanager
def _folder_of(files):
    with tempfile.TemporaryDirectory() as root:
        for name, content in files.items():
            Path(root, name).parent.mkdir(parents=True, exist_ok=True)
            Path(root, name).write_bytes(content)
        yield Path(root)


def _decode(example, chunks):
    decoder = ms.Decoder(example.record_family, example.record_tag, platform=_platform(example))
    found = []
    try:
        for chunk in chunks:
            found += decoder.feed(chunk)
        decoder.close()
    except ms.DecodeError as error:
        return found + error.records, error.offset
    return found, decoder.offset


def decoder(data):
    """Records are their bytes, however those are cut, as objects and as columns."""
    example = _choose(EXAMPLES, data)
    found, end = _decode(example, [data[3:]])
    assert (found, end) == _decode(example, _halves(data))
    assert ms.pack_many(found) == data[3 : 3 + end]
    for record in found[:3]:
        cls, values = type(record), repr(record)
        assert values.startswith(cls.__name__)
        if cls.record_family != "variable":
            assert cls.from_columns(**cls.to_columns(record.pack())) == record.pack()
    with contextlib.suppress(ms.DecodeError):
        type(example).to_columns(data[3:])


def salvage(data):
    """Every byte is in a sound record or in a loss that is reported."""
    example = _choose(EXAMPLES, data)
    family, tag = example.record_family, example.record_tag or "unknown"
    stem = (
        f"device_0/data/{tag}.data.0" if family == "device" else f"host/data/aging.{family}.{tag}"
    )
    files = {f"{stem}.slice_{n}": half for n, half in enumerate(_halves(data))}
    files["host/info.json"] = b'{"platform_version":%d}' % _platform(example)
    if type(example).__name__.endswith("CoreSample"):
        files["device_0/sample.json"] = b'{"ai_core_profiling_mode":"sample-based"}'
    with _folder_of(files) as root:
        capture = ms.Capture(root)
        (stream,) = capture.streams
        runs = [(bytes(part.data), part.records) for part in stream._segments()]
        assert b"".join(content for content, _ in runs) == data[3:]
        assert ms.pack_many(stream.records()) == b"".join(content for content, n in runs if n)
        assert bool(capture.problems) == any(not count for _, count in runs)
        assert len(capture.problems) <= _limits.PROBLEMS_PER_STREAM + 1


def dictionaries(data):
    """No name is made up, and no key is too large for its field."""
    stem = f"host/data/unaging.additional.{_choose(['hash_dic', 'type_info_dic'], data)}"
    files = {f"{stem}.slice_{n}": half for n, half in enumerate(_halves(data))}
    if data and data[0] & 2:
        files[f"{stem}.slice_0.done"] = b"filesize:%d\n" % data[0]
    with _folder_of(files) as root:
        capture = ms.Capture(root)
        for name in (*capture.names.values(), *capture.type_names.values()):
            assert b":" + name.encode("utf-8", "surrogateescape") in data[3:] and "\n" not in name
        assert all(key < 2**64 for key in capture.names)
        assert all(level < 2**16 and kind < 2**32 for level, kind in capture.type_names)


def _edited(data):
    """The sample with bytes of one file overwritten, or else replaced by more or fewer."""
    name, (how, low, high), added = _choose(list(FILES), data), data[1:4].ljust(3), data[4:]
    at = (high << 8 | low) % (len(FILES[name]) + 1)
    removed = len(added) if how < 128 else (how - 128) ** 2
    return FILES | {name: FILES[name][:at] + added + FILES[name][at + removed :]}


def _read_all(path):
    capture = ms.Capture(path)
    facts = [capture.chip, capture.rank, capture.level, capture.start_ns, capture.end_ns]
    facts += [folder.clock and folder.clock.to_unix_ns(1) for folder in capture.folders]
    facts += [stream.count() for stream in capture.streams if stream.has_records]
    return facts, capture.names, capture.type_names, [str(p) for p in capture.problems]


def capture(data):
    """With any one file changed, a capture is read or refused with an error of ours."""
    with _folder_of(_edited(data)) as root, contextlib.suppress(ms.Error):
        _read_all(root)


def load(data):
    """With any one file changed, a capture gives every table or an error of ours."""
    with _folder_of(_edited(data)) as root, contextlib.suppress(ms.Error):
        profile = analysis.load(root)
        for name in TABLES:
            getattr(profile, name).validate(full=True)


def samples(data):
    """Any samples give a table with no infinity, files and a summary."""
    tag = _choose(list(SAMPLES), data)
    files = {name: content for name, content in FILES.items() if "/data/" not in name}
    files |= {f"device_0/data/{tag}.data.0.slice_{n}": x for n, x in enumerate(_halves(data))}
    if tag in ("ffts_profile", "l2_cache"):
        files["device_0/sample.json"] = _SAMPLED_CORES
    with _folder_of(files) as root, tempfile.TemporaryDirectory() as out:
        profile = analysis.load(root)
        (table := getattr(profile, SAMPLES[tag][0])).validate(full=True)
        for column in table.columns:
            assert column.type != "double" or all(map(math.isfinite, column.drop_null().to_numpy()))
        profile.summary()
        export.write_csv(profile, out)
        export.write_timeline(profile, Path(out, "t.json"), vendor=len(data) % 2 == 1)


def framework(data):
    """Any file of PyTorch's half gives tables and torch_npu's output, and packs back."""
    name, has_cann = _choose(_FRAMEWORK, data), len(data) % 2
    files = {own: TORCH_FILES[own] for own in (TORCH_FILES if has_cann else _FRAMEWORK)}
    with _folder_of(files | {name: data[1:]}) as root, tempfile.TemporaryDirectory() as out:
        profile = analysis.load(root)
        for table in ("torch_ops", "torch_allocations", "python_calls", "steps", "tasks"):
            getattr(profile, table).validate(full=True)
        profile.summary()
        export.write_torch(profile, out)
        if name.startswith("FRAMEWORK"):
            lines = (json_line(e).decode() for e in dump_of_file(root / name, None, None, False))
            assert b"".join(pack_lines(lines, name)) == data[1:]


def archive(data):
    """An archive is read or refused, and nothing appears beside it."""
    with _folder_of({"capture.zip": data}) as root:
        with contextlib.suppress(ms.Error):
            _read_all(root / "capture.zip")
        assert [path.name for path in root.iterdir()] == ["capture.zip"]


def _record_seeds():
    return [bytes([i, 100, 0]) + example.pack() * 5 for i, example in enumerate(EXAMPLES)]


def _dictionary_seeds():
    texts = [FILES[f"host/data/unaging.additional.{n}_dic.slice_0"] for n in ("hash", "type_info")]
    return [bytes([i, 50, 0]) + text[:200] for i, text in enumerate(texts * 2)]


def _sample_seeds():
    return [bytes([i, 30, 0]) + content for i, (_, content) in enumerate(SAMPLES.values())]


def _file_seeds():
    return [bytes([i, 0, at, 0]) + b"9" * 8 for i in range(len(FILES)) for at in (0, 24)]


def _framework_seeds():
    return [bytes([i]) + TORCH_FILES[name][:1400] for i, name in enumerate(_FRAMEWORK)]


def _archive_seeds():
    name, content = "P/host/data/aging.api_event.data.slice_0", ms.Api().pack()
    for method in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        with zipfile.ZipFile(file := io.BytesIO(), "w", method) as packed:
            packed.writestr(name, content)
        yield file.getvalue()
    for mode in ("w", "w:gz"):
        with tarfile.open(mode=mode, fileobj=(file := io.BytesIO())) as packed:
            member = tarfile.TarInfo("x" * 100 + name)
            member.size = len(content)
            packed.addfile(member, io.BytesIO(content))
        yield file.getvalue()[:3072]


TARGETS = {
    "decoder": (decoder, _record_seeds),
    "salvage": (salvage, _record_seeds),
    "dictionaries": (dictionaries, _dictionary_seeds),
    "capture": (capture, _file_seeds),
    "load": (load, _file_seeds),
    "samples": (samples, _sample_seeds),
    "archive": (archive, _archive_seeds),
    "framework": (framework, _framework_seeds),
}
