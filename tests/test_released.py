"""What each release offered still works, and what it wrote still opens. Additions are welcome.

`released.py` describes the product, and made the folders `data/release-*`.
"""

import json
import pickle
import shutil

import pyarrow.parquet as pq
import pytest
import released

import mscodec as ms
from mscodec.capture import Problem
from mscodec.export import write_parquet

from support import DATA, ROOT, cli

pytestmark = pytest.mark.filterwarnings("ignore::mscodec.CaptureWarning")
POSITIONAL = ("POSITIONAL_ONLY", "POSITIONAL_OR_KEYWORD")
#: A corrected wrong result is no break. At level 0, `start()` announced level 1 too; CANN does not.
CORRECTED = {
    ("release-0.1.0", "names"): [
        "/mscodec.FakeRuntime/attributes/start: the default of switches has changed"
    ]
}


@pytest.fixture(scope="module", params=sorted(DATA.glob("release-*")), ids=lambda path: path.name)
def release(request):
    return request.param


@pytest.fixture(scope="module")
def today(release, tmp_path_factory):
    return released.surface(release / "run", tmp_path_factory.mktemp("today"))


def pinned(release, part):
    return json.loads((release / f"{part}.json").read_text())


def breaks(old, new, where=""):
    """What `new` has taken away from `old`, or changed."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key not in new:
                yield f"{where}/{key} is gone"
            elif key == "parameters" and value is not None:
                yield from (f"{where}: {text}" for text in broken_calls(value, new[key] or []))
            elif key != "parameters":
                yield from breaks(value, new[key], f"{where}/{key}")
    elif isinstance(old, list) and isinstance(new, list) and len(old) == len(new):
        for place, pair in enumerate(zip(old, new, strict=True)):
            yield from breaks(*pair, f"{where}/{place}")
    elif old != new:
        yield f"{where} was {old!r}, and is {new!r}"


def broken_calls(old, new):
    """A parameter is its name, its kind and any default, with blanks between."""
    old, new = ([text.split(" ", 2) for text in side] for side in (old, new))
    matched = []
    for place, (name, kind, *default) in enumerate(old):
        if kind in POSITIONAL:
            fits = [p for p in new[place : place + 1] if p[1] in (kind, "POSITIONAL_OR_KEYWORD")]
            fits = [p for p in fits if p[0] == name or kind == "POSITIONAL_ONLY"]
        elif kind == "KEYWORD_ONLY":
            fits = [p for p in new if p[0] == name and p[1] in (kind, "POSITIONAL_OR_KEYWORD")]
        else:
            fits = [p for p in new if p[1] == kind]
        if not fits:
            yield f"{name} is gone, or has moved"
        elif default and fits[0][2:] != default:
            yield f"the default of {name} has changed"
        matched += fits
    for name, kind, *default in (p for p in new if p not in matched):
        if not default and not kind.startswith("VAR_"):
            yield f"{name} is new and required"


@pytest.mark.parametrize(
    ("change", "is_break"),
    [
        (lambda a, b=1, *, c=2: 0, False),
        (lambda a, b=1, d=0, *, c=2, e=0: 0, False),
        (lambda a=0, b=1, c=2, **more: 0, False),
        (lambda a, b=1: 0, True),
        (lambda x, b=1, *, c=2: 0, True),
        (lambda a, d=0, b=1, *, c=2: 0, True),
        (lambda a, *, b=1, c=2: 0, True),
        (lambda a, /, b=1, *, c=2: 0, True),
        (lambda a, b=5, *, c=2: 0, True),
        (lambda a, b, *, c=2: 0, True),
        (lambda a, b=1, *, c=2, d: 0, True),
    ],
)
def test_the_comparison_tells_a_break_from_an_addition(change, is_break):
    old = {"f": {"parameters": released.parameters(lambda a, b=1, *, c=2: 0)}, "n": [1]}
    new = {"f": {"parameters": released.parameters(change)}, "n": [1], "more": 2}
    assert bool(list(breaks(old, new))) == is_break
    assert list(breaks(old, {**old, "n": [2]})) and list(breaks(old, {"f": old["f"]}))


@pytest.mark.parametrize("part", ["names", "commands", "results"])
def test_nothing_is_taken_away(release, today, part):
    assert list(breaks(pinned(release, part), today[part])) == CORRECTED.get(
        (release.name, part), []
    )


def test_every_kind_of_problem_is_still_known(release):
    manual = "".join(page.read_text() for page in (ROOT / "docs").glob("*.md"))
    for kind, has_remedy in pinned(release, "kinds_with_remedy").items():
        assert f"| `{kind}` |" in manual
        assert Problem(kind=kind, message="").remedy or not has_remedy, kind


def test_every_pickle_loads_with_its_values(release, monkeypatch):
    monkeypatch.chdir(release)
    pickles = pickle.loads((release / "pickles.pickle").read_bytes())
    loaded = {name: pickle.loads(data) for name, data in pickles.items()}
    assert list(breaks(pinned(release, "pickled"), released.plain(loaded))) == []
    classes = {name.rpartition(".")[2]: thing for name, thing in released.public().items()}
    for name, thing in loaded.items():
        assert type(thing[0] if isinstance(thing, list) else thing) is classes[name]
    assert loaded["Clock"].duration_ns(49_999) == 1_000_000
    assert sum(1 for _ in loaded["Capture"].records(ms.NodeBasicInfo)) == 3


def test_a_profilers_run_opens_whole(release):
    profile = ms.load(release / "run", strict=True)
    assert profile.check()["ok"]
    kernels = profile.operators.select(["name", "op_type", "duration_ns"]).to_pylist()
    assert [tuple(row.values()) for row in kernels] == [("dense,层", "MatMul", 80_000)] * 3
    assert profile.steps["step"].to_pylist() == [1, 2, 3]
    for table in ("host_ops", "host_steps", "host_events", "memory_samples"):
        stored = pq.read_table(release / "parquet" / table)
        assert stored.num_rows == 3
        assert getattr(profile, table).select(stored.column_names).to_pylist() == stored.to_pylist()


@pytest.mark.filterwarnings("ignore:.*earlier export")
def test_parquet_stays_one_dataset_with_a_new_export(release, tmp_path):
    shutil.copytree(release / "parquet", tmp_path / "out")
    shutil.copytree(next(release.glob("run/*/PROF_*")), tmp_path / "newer")
    written = write_parquet(ms.load(tmp_path / "newer"), tmp_path / "out")
    schemas = {path.parent.name: pq.read_schema(path) for path in written}
    for stored in release.glob("parquet/*/*.parquet"):
        table, old = stored.parent.name, pq.read_table(stored)
        assert [schemas[table].field(field.name).type for field in old.schema] == old.schema.types
        assert pq.read_table(tmp_path / "out" / table).num_rows == 2 * old.num_rows


def test_a_dump_packs_to_the_same_bytes(release):
    result = cli("pack", release / "dump.jsonl")
    assert (result.exit_code, result.stdout_bytes) == (0, (release / "dump.bin").read_bytes())
