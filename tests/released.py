"""What a release promises, as plain values; and small files for later releases to open.

Run this with the release's own build to pin it: `python tests/released.py tests/data/release-X`.
A release's folder never changes afterwards. Only public names are used here.
"""

import dataclasses
import enum
import importlib
import inspect
import json
import os
import pickle
import re
import shutil
import sys
import tempfile
from collections.abc import Mapping
from fractions import Fraction
from pathlib import Path

import click
import numpy as np

import mscodec as ms
from mscodec import capture, reporting, runtime, testing
from mscodec.cli import main
from mscodec.export import write_csv, write_parquet

from support import SAMPLE, cli

MODULES = [
    "mscodec",
    *(f"mscodec.{name}" for name in ("errors", "records", "records.fields", "capture")),
    *(
        f"mscodec.{name}"
        for name in ("analysis", "export", "runtime", "reporting", "testing", "runner", "cli")
    ),
]
#: Users get these from the library, and never make one.
NOT_CONSTRUCTED = {"Profile", "Stream", "Folder", "Graph", "Run", "Task"}
PROTOCOLS = {"Runtime", "Switchable", "TypeRegistry"}
TABLES = (
    *("tasks", "operators", "apis", "communication_ops", "communication_tasks", "steps"),
    *("fusions", "problems", "host_ops", "host_steps", "host_events", "memory_samples"),
)


def public():
    """Each object by its full name, under every name that it has."""
    modules = map(importlib.import_module, MODULES)
    return {f"{m.__name__}.{name}": getattr(m, name) for m in modules for name in m.__all__}


def plain(value):
    """A value as JSON can hold it. An object is its class's name and its public attributes."""
    if isinstance(value, enum.Enum):
        return {"class": type(value).__name__, "value": value.value}
    if value is None or isinstance(value, bool | int | float | str):
        return value
    if isinstance(value, type):
        return value.__name__
    if isinstance(value, bytes):
        return value.hex()
    if isinstance(value, Path | Fraction):
        return str(value)
    if isinstance(value, ms.Record):
        return {"class": type(value).__name__, "bytes": value.pack().hex()}
    if isinstance(value, np.ndarray | np.generic):
        return plain(value.tolist())
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, set | frozenset):
        return dict.fromkeys(sorted(value), True)
    if isinstance(value, list | tuple) and not hasattr(value, "_fields"):
        return list(map(plain, value))
    if isinstance(value, ms.Capture):
        names = ["path", "chip", "start_ns"]
    else:
        names = [name for name in attributes(value) if not callable(getattr(value, name))]
    found = {name: plain(getattr(value, name)) for name in names}
    text = {"text": str(value)} if isinstance(value, BaseException) else {}
    return {"class": type(value).__name__, **text, **found}


def attributes(thing):
    """The public ones of a class or an instance, less those that come from Python itself."""
    cls = thing if isinstance(thing, type) else type(thing)
    own = [c for c in (*cls.__mro__, *type(cls).__mro__) if c.__module__.startswith("mscodec")]
    public = (name for holder in own for name in vars(holder) if not name.startswith("_"))
    names = {name for name in public if hasattr(thing, name)}
    names |= set(getattr(thing, "__dict__", ()))
    if dataclasses.is_dataclass(cls):
        names |= {field.name for field in dataclasses.fields(cls)}
    return sorted(name for name in names if not name.startswith("_"))


def parameters(function):
    try:
        found = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):  # a native one may not say
        return None

    def default(value):
        return "a new one" if repr(value) == "<factory>" else json.dumps(plain(value))

    return [
        " ".join([p.name, p.kind.name, *([] if p.default is p.empty else [default(p.default)])])
        for p in found
    ]


def describe_class(cls, examples):
    if issubclass(cls, enum.Enum):
        members = {name: member.value for name, member in cls.__members__.items()}
        methods = [name for name in attributes(cls) if callable(getattr(cls, name))]
        found = {"members": members, "attributes": dict.fromkeys(methods, True)}
    else:
        names = {name for thing in (cls, *examples) for name in attributes(thing)}
        found = {"attributes": dict.fromkeys(sorted(names), True)}
        is_made = cls.__name__ not in NOT_CONSTRUCTED | PROTOCOLS
        if is_made and (signature := parameters(cls)) is not None:
            found["parameters"] = signature
    if issubclass(cls, ms.Record) and cls is not ms.Record:
        found["attributes"] = {n: True for n in found["attributes"] if not hasattr(ms.Record, n)}
        found["record"] = [cls.record_size, cls.record_family, cls.record_tag]
        found["fields"] = {
            name: f"{getattr(cls, name).offset} {getattr(cls, name).size}"
            for name in cls.record_fields
        }
    for name in found["attributes"]:
        if inspect.isroutine(method := getattr(cls, name, None)) and parameters(method):
            found["attributes"][name] = {"parameters": parameters(method)}
    if cls.__name__ in PROTOCOLS:  # one more method would break users' own
        found["required"] = " ".join(attributes(cls))
    if hasattr(cls, "_fields"):  # users unpack it
        found["items"] = " ".join(cls._fields)
    special = ("__enter__", "__iter__", "__len__", "__getitem__", "__call__")
    own = [holder for holder in cls.__mro__ if holder.__module__.startswith("mscodec")]
    found["special"] = {name: True for name in special if any(name in vars(c) for c in own)}
    bases = (base for base in cls.__mro__[1:-1] if not base.__name__.startswith("_"))
    known = set(map(id, public().values()))
    found["bases"] = {
        base.__name__: True for base in bases if id(base) in known or base.__module__ == "builtins"
    }
    return found


def describe_names(examples):
    found, first_names = {}, {}
    for name, thing in public().items():
        if (first := first_names.setdefault(id(thing), name)) != name:
            found[name] = f"the same as {first}"
        elif isinstance(thing, type):
            found[name] = describe_class(thing, [e for e in examples if type(e) is thing])
        elif inspect.isroutine(thing):
            found[name] = {"parameters": parameters(thing)}
        elif isinstance(thing, frozenset):
            found[name] = plain(thing)
        elif isinstance(thing, tuple):
            found[name] = {cls.__name__: True for cls in thing}
        elif isinstance(thing, np.dtype):
            found[name] = str(thing)
        else:
            found[name] = {}
    return found


def describe_commands():
    def option(parameter):
        default = parameter.default
        return {
            "required": parameter.required,
            "is_flag": getattr(parameter, "is_flag", False),
            "repeats": {"yes": True} if parameter.multiple else {},
            "choices": dict.fromkeys(getattr(parameter.type, "choices", ()), True),
            "default": (default or None) if isinstance(default, int | str) else None,
        }

    context, found = click.Context(main), {}
    for name in ("", *main.list_commands(context)):
        given = (main.get_command(context, name) if name else main).params
        options = [p for p in given if isinstance(p, click.Option)]
        arguments = [p for p in given if p not in options]
        found[f"mscodec {name}".strip()] = {
            "options": {form: option(p) for p in options for form in p.opts},
            "arguments": {str(place): option(p) for place, p in enumerate(arguments)},
            "needs": sum(p.required for p in given),
        }
    return found


def keys(value, above=""):
    """The path of every key, such as `captures.devices.busy_ns`."""
    if isinstance(value, list):
        return {path: True for item in value for path in keys(item, above)}
    found = {}
    for key, item in value.items() if isinstance(value, dict) else ():
        found |= {above + key: True, **keys(item, f"{above}{key}.")}
    return found


def describe_results(run, scratch):
    """Of healthy captures of each sort, and of a job with a damaged rank and a lost one."""
    ranks = reporting.simulate(scratch / "job", tasks=300, ranks=3, steps=2)
    os.truncate(next(ranks[1].glob("*/data/stars_soc*slice_0")), 5000)
    shutil.rmtree(ranks[2])
    found = {"columns": {}, "csv": {}, "summary": {}, "check": {}, "info": {}, "kinds": {}}
    for name, path in {"sample": SAMPLE, "run": run, "job": scratch / "job"}.items():
        profile = ms.load(path)
        for table in TABLES:
            columns = {field.name: str(field.type) for field in getattr(profile, table).schema}
            found["columns"].setdefault(table, {}).update(columns)
        for file in write_csv(profile, scratch / f"{name}-csv"):
            header = file.read_text().partition("\n")[0]
            found["csv"][f"{name} {file.name}"] = dict.fromkeys(header.split(","), True)
        report = profile.check()
        found["summary"] |= keys(profile.summary())
        found["check"] |= keys(report)
        found["info"] |= keys(json.loads(cli("info", path, "--json").stdout))
        found["kinds"] |= dict.fromkeys(profile.problems["kind"].to_pylist(), True)
    return found


def documented_kinds(page):
    """The first cells of the tables of problems and findings."""
    tables = re.findall(r"^\| (?:Kind|Error|Warning|Note) \|.*\n((?:\|.*\n)+)", page, re.MULTILINE)
    return sorted(set(re.findall(r"^\| `(\w+)` \|", "".join(tables), re.MULTILINE)))


def profile_a_run(folder):
    """Three steps, each of one kernel of 80 us, an event and a sample of memory."""
    npu = ms.FakeRuntime()
    shapes = [ms.Tensor(shape=(8, 128), data_type=ms.DataType.FLOAT16)]
    with reporting.Profiler(folder, npu, mode="time") as profiler:
        for step in range(3):
            with profiler.step():
                with profiler.op("dense,层", "MatMul", block_dim=24, inputs=shapes):
                    npu.launch(duration_ns=80_000)
                profiler.event("compiler", "cache_hit", custom={"graph": step})
                profiler.sample_memory(allocated=1 << 20, reserved=2 << 20, active=1 << 10)
                npu.synchronize()
    return profiler


def examples(run, scratch):
    """By name, one object of every public class; for an enumeration, all of its values."""
    profiler, npu = profile_a_run(scratch / "again"), ms.FakeRuntime(devices=2, keep_calls=True)
    last, raw = profiler.last_run, ms.Capture(run)
    tensor = ms.Tensor(shape=(8, -1), data_type=ms.DataType.FLOAT16, format=ms.Format.NCHW)
    kernel = testing.Kernel(name="add", op_type="Add", inputs=(tensor,), duration_ns=1500)
    workload = testing.Workload(kernels=(kernel,), steps=1)
    group = runtime.Group("world", [(npu, 0), (npu, 1)])
    problem = capture.Problem(kind="truncated", message="cut", file="host/a", offset=64, count=2)
    clock = capture.Clock(Fraction("49.999"), 5000, 1_750_000_000_000_000_000)
    clock.duration_ns(1)  # as in use, with whatever it then remembers
    cut = ms.TruncatedError("it ends", 40, "Api", "level")
    cut.file, cut.records = Path("host/a"), [ms.Api(thread_id=7)]
    with ms.CaptureWriter(scratch / "written") as writer:
        pass
    things = [
        *(raw, raw.host, raw.streams[0], clock, problem, writer, ms.load(run)),
        capture.CaptureSettings(rank=3, level=0, info={"hostname": "node"}),
        *(tensor, ms.records.OpKey(1, 2, 3), ms.Decoder("compact")),
        *(kernel, workload, workload.run(workload.runtime())[0]),
        *(npu, ms.Reporter(npu), npu.launch(), npu.graph(), group),
        *(group.run("AllReduce", count=8)[0], runtime.Call("report", 0, True, b"\x5a\x5a")),
        *(profiler, last, last.ops["dense,层"], last.steps[0], last.events[0]),
        *(last.memory_samples[0], reporting.Flags(op_time=True), reporting.ProfilerManager()),
        reporting.Node("dense", "MatMul", ["data"]),
        reporting.TracePoints("dense", "grad", "update", ["sum"]),
        reporting.TracePointChooser(environ={}),
        *(cut, ms.DamageError("lost", problem), ms.ReportError("refused", 3)),
        ms.FieldError("too large", "Api", "level"),
    ]
    found = {type(thing).__name__: thing for thing in things}
    for cls in public().values():
        if not isinstance(cls, type) or cls.__name__ in found:
            continue
        if issubclass(cls, enum.Enum):
            found[cls.__name__] = list(cls.__members__.values())
        elif issubclass(cls, BaseException):
            found[cls.__name__] = cls("a message")
        elif cls in testing.RECORD_CLASSES:
            times = {"timestamp", "begin_time", "thread_id"} & set(cls.record_fields)
            found[cls.__name__] = cls(**dict.fromkeys(times, 77))
    return found


def surface(run, scratch):
    return {
        "names": describe_names(examples(run, scratch).values()),
        "commands": describe_commands(),
        "results": describe_results(run, scratch),
    }


def pin(folder, scratch):
    folder.mkdir()
    os.chdir(folder)  # so that no pickle holds an absolute path
    profile_a_run("run")
    write_parquet(ms.load("run"), "parquet")
    Path("dump.jsonl").write_bytes(cli("dump", "run").stdout_bytes)
    Path("dump.bin").write_bytes(cli("pack", "dump.jsonl").stdout_bytes)
    pickles, values = {}, {}
    things = examples(Path("run"), scratch / "first")
    del things["CaptureWriter"]  # its copy cannot write, so nobody has stored one
    for name, thing in things.items():
        try:
            values[name] = plain(pickle.loads(data := pickle.dumps(thing, protocol=4)))
            pickles[name] = data
        except (TypeError, AttributeError, pickle.PicklingError) as error:
            print(f"{name} has no pickle: {error}")
    Path("pickles.pickle").write_bytes(pickle.dumps(pickles, protocol=4))
    page = Path(ms.__file__).parents[2] / "docs" / "problems.md"
    kinds = {
        kind: bool(capture.Problem(kind=kind, message="").remedy)
        for kind in documented_kinds(page.read_text())
    }
    pins = {**surface(Path("run"), scratch), "pickled": values, "kinds_with_remedy": kinds}
    for part, entries in pins.items():
        lines = (f"{json.dumps(key)}: {json.dumps(entry)}" for key, entry in entries.items())
        Path(f"{part}.json").write_text("{\n" + ",\n".join(lines) + "\n}\n")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        pin(Path(sys.argv[1]).absolute(), Path(temporary))
