"""Each rule on an op that is made for it, and all together against the plain reference."""

import random
from collections import defaultdict

import pytest
from communication import reference as plain
from communication.files import plain_files, read_json
from communication.reference import SIZE, SPEED, TIME, Task, add_op, assert_close, key_of
from database.reading import query
from scenes import NONE, Scene, rows

import mscodec as ms

TIMES = "transit_ns", "wait_ns", "synchronization_ns", "idle_ns"
LINKS = "local_rank", "remote_rank", "link_type", "transfers", "bytes", "transit_ns"
TOTAL = "Total HCCL Operators"


def in_turn(*tasks, start=1000):
    """Tasks of 70 ns, one every 100 ns. Each is a name, or a name and more of its fields."""
    pairs = [(task, {}) if isinstance(task, str) else task for task in tasks]
    return [
        Task(name, start + 100 * place, start + 100 * place + 70, **{"size": 500} | more)
        for place, (name, more) in enumerate(pairs)
    ]


def profile_of(folder, tasks, name="hcom_allReduce_", **options):
    add_op(scene := Scene(folder), 1, name, tasks, **options)
    return scene.load()


def test_the_waits_before_the_first_transfer_are_synchronization(tmp_path):
    local = "Memcpy", {"link": "ON_CHIP", "remote": NONE}
    tasks = in_turn("Notify_Wait", local, "Notify_Wait", "Memcpy", "Notify_Wait", "Notify_Record")
    profile = profile_of(tmp_path, [*tasks, Task("Reduce_Inline", 900, 5900, 10_000, plane=1)])
    assert rows(profile.communication_ops, *TIMES) == [(70, 210, 140, 290)]
    assert rows(profile.communication_links, *LINKS, "bandwidth") == [
        (0, 0, "ON_CHIP", 1, 500, 70, 500 / 70),
        (0, 1, "HCCS", 2, 10_500, 5070, 10_500 / 5070),
    ]


@pytest.mark.parametrize(
    ("name", "transit", "wait"), [("hcom_Send_", 370, 210), ("hcom_allReduce_", 570, 70)]
)
def test_an_rdma_transfer_takes_in_the_tasks_up_to_its_closing_one(tmp_path, name, transit, wait):
    profile = profile_of(tmp_path, in_turn("Payload", "Payload", *["Notify_Wait"] * 5), name)
    assert rows(profile.communication_ops, *TIMES) == [(transit, wait, 0, 670 - transit - wait)]
    assert rows(profile.communication_links, "is_rdma", "bytes", "transit_ns") == [
        (True, 1000, transit)
    ]


def test_payloads_with_no_closing_task_count_as_nothing(tmp_path):
    profile = profile_of(tmp_path, in_turn("Payload", "Notify_Wait", "Memcpy", "Notify_Wait"))
    assert rows(profile.communication_ops, *TIMES) == [(70, 140, 70, 160)]
    assert rows(profile.communication_links, "is_rdma", "bytes") == [(False, 500)]


def test_a_payload_of_no_rank_starts_no_transfer_between_ranks(tmp_path):
    tasks = in_turn(("Payload", {"local": NONE}), "Memcpy", "Notify_Wait")
    profile = profile_of(tmp_path, tasks, "hcom_send_")
    assert rows(profile.communication_ops, "transit_ns") == [270]
    assert rows(profile.communication_links, *LINKS) == [(0, 1, "HCCS", 1, 500, 70)]


def test_a_main_plane_of_local_copies_gives_way_to_the_first_longest(tmp_path):
    tasks = [
        *in_turn(("Memcpy", {"link": "ON_CHIP"})),
        *in_turn(("Notify_Wait", {"plane": 2}), ("Memcpy", {"plane": 2}), start=1100),
        *in_turn(("Memcpy", {"plane": 1}), ("Memcpy", {"plane": 1}), start=1200),
    ]
    assert rows(profile_of(tmp_path, tasks).communication_ops, *TIMES) == [(70, 70, 70, 30)]


def test_an_op_with_no_master_task_is_skipped(tmp_path):
    scene = Scene(tmp_path)
    add_op(scene, 1, "lost_", in_turn(("Memcpy", {"plane": 1})))
    add_op(scene, 100, "kept_", in_turn("Memcpy", start=2000))
    profile = scene.load()
    assert rows(profile.communication_links, "transfers") == [1]
    files = plain_files(profile, tmp_path / "out")
    assert list(read_json(files["communication.json"])) == [key_of("kept_", 1), TOTAL]


def test_what_no_record_tells_is_null(tmp_path):
    profile = profile_of(tmp_path / "bare", in_turn("Memcpy"), described=False)
    assert rows(profile.communication_ops, *TIMES) == [(None,) * 4]
    assert profile.communication_links.num_rows == 0
    sizes = [("Memcpy", {"size": 2**64 - 1}), *[("Memcpy", {"size": 2**63, "remote": 2})] * 2]
    links = profile_of(tmp_path / "wild", in_turn(*sizes)).communication_links
    assert rows(links, "bytes", "bandwidth", "transit_ns") == [(None, None, 70), (None, None, 140)]
    run = in_turn("Payload", ("Payload", {"size": 2**64 - 1}), "Notify_Wait", "Notify_Wait")
    links = profile_of(tmp_path / "run", run, "hcom_send_").communication_links
    assert rows(links, "bytes", "transit_ns") == [(None, 370)]


def test_a_selected_op_counts_whole(tmp_path):
    scene = Scene(tmp_path)
    add_op(scene, 1, "first_", in_turn("Notify_Wait", "Memcpy", "Memcpy"))
    add_op(scene, 100, "second_", in_turn("Memcpy", start=5000))
    profile = scene.load(end="1050ns")
    assert rows(profile.communication_ops, *TIMES) == [(140, 70, 70, 60)]
    assert rows(profile.communication_links, "bytes") == [1000]


def test_each_device_has_its_own_files(tmp_path):
    scene = Scene(tmp_path)
    for scene.device in (0, 1, 2):
        tasks = in_turn(("Memcpy", {"size": 10**6 * scene.device, "local": scene.device}))
        if scene.device:
            add_op(scene, 100 * scene.device, "op_", tasks)
    path, out = scene.save(), tmp_path / "out"

    def sizes(files):
        found = {n: read_json(p)[key_of("op_", 0)] for n, p in files.items() if "matrix" in n}
        return {name: {link: own[SIZE] for link, own in op.items()} for name, op in found.items()}

    assert sizes(files := plain_files(ms.load(path), out)) == {
        "communication_matrix.json": {"1-1": 1},
        "communication_matrix.device_2.json": {"2-1": 2},
    }
    assert len(files) == 6
    files = plain_files(ms.load(path, device=2), out)
    assert sizes(files) == {"communication_matrix.json": {"2-1": 2}}
    assert sorted(out.iterdir()) == sorted(files.values())
    assert plain_files(ms.load(path, device=0), out) == {}


def test_a_name_stays_text(tmp_path):
    name = "a\"\\%s');-- é_"
    files = plain_files(profile_of(tmp_path, in_turn("Memcpy"), name), tmp_path / "out")
    assert list(read_json(files["communication.json"])) == [key_of(name, 0), TOTAL]
    keys = "SELECT hccl_op_name || '@' || group_name FROM CommAnalyzerTime"
    assert query(files["communication_analyzer.db"], keys) == [(key_of(name, 0),)]


def random_tasks(rng, start):
    names = ["Memcpy", "Reduce_Inline", "Notify_Wait", "Notify_Record", "Payload"]
    tasks, names = [], rng.sample(names, rng.randint(1, 5))
    for place in range(rng.choice([1, 3, 8, 30])):
        begin = start + 1000 * place
        task = Task(
            rng.choice(names),
            begin,
            begin + rng.choice([0, 10, 333, 999]),
            size=rng.choice([0, 1, 4096, 500_000, 500_001, 32_000_000, 32_000_001]),
            link=rng.choice(["ON_CHIP", "ON_CHIP", "HCCS", "HCCS_SW", "PCIE", "SIO", "UB"]),
            transport=rng.choice(["SDMA"] * 5 + ["LOCAL"]),
            plane=rng.choice([0, 0, 0, 1, 2]),
            local=rng.choice([3] * 5 + [NONE]),
            remote=rng.choice([0, 1, NONE]),
            master=place == 0 or rng.random() < 0.5,
        )
        tasks.append(task)
    return tasks


@pytest.mark.parametrize("seed", range(3))
def test_random_ops_against_the_reference(tmp_path, seed, monkeypatch):
    monkeypatch.setattr("mscodec.export._communication.json_files._CHUNK_ROWS", 7)
    rng, scene, ops = random.Random(seed), Scene(tmp_path), {}
    for index in range(100):
        name = rng.choice(["hcom_allReduce_", "hcom_send_", "hcom_receive_"])
        ops[key_of(name, index)] = name, random_tasks(rng, 40_000 * (index + 1))
        add_op(scene, 400 * index + 1, *ops[key_of(name, index)])
    profile, every = scene.load(), list(ops.values())
    assert rows(profile.communication_ops, *TIMES) == [plain.times_of(*op)[1:] for op in every]

    files = plain_files(profile, tmp_path / "out")
    infos = {key: plain.info_of([op]) for key, op in ops.items()}
    matrix = {key: plain.matrix_of([op]) for key, op in ops.items()}
    assert_close(
        read_json(files["communication.json"]), infos | {TOTAL: plain.info_of(every, True)}
    )
    total = plain.matrix_of(every)
    assert_close(read_json(files["communication_matrix.json"]), matrix | {TOTAL: total})
    assert_tables(files["communication_analyzer.db"], infos, matrix)

    moved = defaultdict(int)
    for local, remote, size in rows(profile.communication_links, *LINKS[:2], "bytes"):
        moved[f"{local}-{remote}"] += size
    assert moved == {link: round(own[SIZE] * 1e6) for link, own in total.items()}


def assert_tables(path, infos, matrix):
    def table(name):
        return [
            (f"{op}@{group}", *rest) for op, group, *rest in query(path, f"SELECT * FROM {name}")
        ]

    times = {key: [*info["Communication Time Info"].values()][:6] for key, info in infos.items()}
    assert_close({key: rest for key, *rest in table("CommAnalyzerTime")}, times)

    links = {key: {} for key in matrix}
    for key, source, target, *rest in table("CommAnalyzerMatrix"):
        heads = "Transport Type", SIZE, TIME, SPEED
        links[key][f"{source}-{target}"] = dict(zip(heads, rest, strict=True))
    assert_close(links, matrix)

    heads, expected = (SIZE, TIME, SPEED, "Large Packet Ratio"), {}
    for key, info in infos.items():
        for way, own in info["Communication Bandwidth Info"].items():
            for size, counted in (own["Size Distribution"] or {0: [0, 0]}).items():
                if any(own.values()):
                    expected[key, way, float(size)] = {h: own[h] for h in heads} | {"of": counted}
    found = table("CommAnalyzerBandwidth")
    assert len(found) == len(expected)
    assert_close(
        {(*r[:2], r[6]): dict(zip(heads, r[2:6], strict=True)) | {"of": r[7:]} for r in found},
        expected,
    )
