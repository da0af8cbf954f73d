"""What must hold for any bytes at all, and the inputs that each search starts from.

The first bytes of an input choose the kind of stream or file, and where it is cut.
"""

import contextlib
import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

import mscodec as ms
from mscodec import analysis, records
from mscodec.analysis._internal import TABLES
from mscodec.capture import _limits

(SAMPLE,) = (Path(__file__).parent.parent / "tests/data/made-hccl-graph").glob("PROF_*")
#: The sample's files, with few records in each.
FILES = {
    path.relative_to(SAMPLE).as_posix(): path.read_bytes()[
        : 1280 if "/data/" in str(path) else None
    ]
    for path in sorted(SAMPLE.glob("**/*"))
    if path.is_file() and path.suffix != ".done"
}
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
    records.PowerHistory(samples=[records.PowerSample(timestamp=1, value=800)]),
]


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


def _file_seeds():
    return [bytes([i, 0, at, 0]) + b"9" * 8 for i in range(len(FILES)) for at in (0, 24)]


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
    "archive": (archive, _archive_seeds),
}
