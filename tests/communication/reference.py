"""Communication ops as plain values: a capture of them, and their analysis one task at a time."""

import re
from collections import defaultdict
from typing import NamedTuple

from scenes import EPOCH, NONE

import mscodec as ms
from mscodec.records import LinkType, RdmaType, RuntimeTaskType, TransportType

TRANSPORTS = ("RDMA", "HCCS", "PCIE", "SDMA", "SIO")
LINKS = {"HCCS": "HCCS", "HCCS_SW": "HCCS", "PCIE": "PCIE", "SIO": "SIO", "ON_CHIP": "LOCAL"}
SIZE, TIME, SPEED = "Transit Size(MB)", "Transit Time(ms)", "Bandwidth(GB/s)"


class Task(NamedTuple):
    name: str
    start: int
    end: int
    size: int = 0
    link: str = "HCCS"
    transport: str = "SDMA"
    plane: int = 0
    local: int = 0
    remote: int = 1
    #: By default, those of plane 0 are.
    master: bool | None = None

    @property
    def is_master(self):
        return self.plane == 0 if self.master is None else self.master


class Move(NamedTuple):
    task: Task
    #: A link's name in the files, or None.
    way: str | None
    size: int
    ns: int


def add_op(scene, time, name, tasks, group="world", described=True):
    """The launch takes 10 ns a task from `time` on. A task named Payload is an RDMA payload."""
    end = time + 10 * len(tasks) + 10
    scene.span(10000, 5, time, end, name)
    scene.basic(end, name, name, task_type=ms.TaskType.COMMUNICATION)
    scene.info(ms.HcclOpInfo, end, group_name=scene.name(group))
    for place, task in enumerate(tasks):
        at, stream = time + 10 * place + 1, 10 + task.plane
        scene.span(5500, 65538 - task.is_master, at, at + 8, task.name)
        fields = {
            "item_id": scene.name(task.name),
            "group_name": scene.name(group),
            "plane_id": task.plane,
            "local_rank": task.local,
            "remote_rank": task.remote,
            "data_size": task.size,
            "link_type": LinkType[task.link],
            "transport_type": TransportType[task.transport],
            "rdma_type": RdmaType.RDMA_SEND_PAYLOAD if task.name == "Payload" else 255,
        }
        if described:
            scene.info(ms.HcclInfo, at + 8, ctx_id=NONE, **fields)
        counts = vars(scene).setdefault("task_counts", defaultdict(int))
        counts[scene.device, stream] += 1
        scene.track(at + 4, counts[scene.device, stream], stream, RuntimeTaskType.MEMCPY_ASYNC)
        scene.run(task.start, task.end, counts[scene.device, stream], stream)


def key_of(name, index, group="world"):
    return f"{name}_{str(ms.hash_name(group))[-3:]}_{index}_1@{ms.hash_name(group)}"


def ratio(part, whole):
    return round(part / whole, 4) if whole else 0


def planes_of(tasks):
    planes = defaultdict(list)
    for task in sorted(tasks, key=lambda task: task.start):
        planes[task.plane].append(task)
    return planes


def walk(name, plane, needs_rank=False):
    at = 0
    while at < len(plane):
        task, after = plane[at], at + 1
        if needs_rank and task.local == NONE:
            pass
        elif task.name == "Payload":
            while after < len(plane) and plane[after].name == "Payload":
                after += 1
            closing = after + (1 if re.search("send|receive", name, re.IGNORECASE) else 3)
            if closing < len(plane):
                size = sum(payload.size for payload in plane[at:after])
                yield Move(task, "RDMA", size, plane[closing].end - task.start)
                after = closing + 1
        elif task.name in ("Memcpy", "Reduce_Inline") and task.transport == "SDMA":
            yield Move(task, LINKS.get(task.link), task.size, task.end - task.start)
        elif task.name == "Notify_Wait":
            yield Move(task, "wait", 0, task.end - task.start)
        at = after


def times_of(name, tasks):
    """In ns: elapse, transit, wait, synchronisation and idle."""

    def active(plane):
        return [move for move in walk(name, plane) if move.way != "LOCAL"]

    planes = planes_of(tasks)
    plane = planes[min((t for t in tasks if t.is_master), key=lambda t: t.start).plane]
    if not active(plane) and active(longest := max(planes.values(), key=len)):
        plane = longest
    transit = wait = synchronization = moved = 0
    for move in active(plane):
        if move.way == "wait":
            wait += move.ns
            synchronization += 0 if moved else move.ns
        else:
            transit, moved = transit + move.ns, True
    elapse = max(task.end for task in plane) - plane[0].start
    return elapse, transit, wait, synchronization, elapse - transit - wait


def moves_of(ops, needs_rank=False):
    return [
        move
        for name, tasks in ops
        for plane in planes_of(tasks).values()
        for move in walk(name, plane, needs_rank)
        if move.way != "wait"
    ]


def sized(moves):
    size, ns = sum(move.size for move in moves), sum(move.ns for move in moves)
    return {SIZE: size / 1e6, TIME: ns / 1e6, SPEED: ratio(size, ns)}


def info_of(ops, is_total=False):
    """The entry of communication.json for these (name, tasks)."""
    elapse, transit, wait, early, idle = map(sum, zip(*(times_of(*op) for op in ops), strict=True))
    start = min(task.start for task in ops[0][1] if task.is_master)
    times = {
        "Start Timestamp(us)": 0 if is_total else (EPOCH + start) / 1000,
        "Elapse Time(ms)": elapse / 1e6,
        TIME: transit / 1e6,
        "Wait Time(ms)": wait / 1e6,
        "Synchronization Time(ms)": early / 1e6,
        "Idle Time(ms)": idle / 1e6,
        "Wait Time Ratio": ratio(wait, wait + transit),
        "Synchronization Time Ratio": ratio(early, early + transit),
    }
    moves, bandwidths = [move for move in moves_of(ops) if move.way != "LOCAL"], {}
    for way in TRANSPORTS:
        own = counted = [move for move in moves if (move.way or "SDMA") == way]
        large = sum(move.size > (500_000 if way == "RDMA" else 32_000_000) for move in own)
        if way == "SDMA":
            counted, large = [move for move in moves if move.way != "RDMA"], 0
            own = [] if is_total else own
        sizes = {}
        for move in own:
            count, ms_so_far = sizes.get(str(move.size / 1e6), (0, 0))
            sizes[str(move.size / 1e6)] = [count + 1, ms_so_far + move.ns / 1e6]
        more = {"Large Packet Ratio": ratio(large, len(own)), "Size Distribution": sizes}
        bandwidths[way] = sized(counted) | more
    return {"Communication Time Info": times, "Communication Bandwidth Info": bandwidths}


def matrix_of(ops):
    links = defaultdict(list)
    for move in moves_of(ops, needs_rank=True):
        local, remote = move.task.local, move.task.remote
        links[f"{local}-{local if remote == NONE else remote}"].append(move)
    return {link: {"Transport Type": own[-1].way} | sized(own) for link, own in links.items()}


def assert_close(ours, expected, path=()):
    if isinstance(expected, dict):
        assert ours.keys() == expected.keys(), path
        for key in expected:
            assert_close(ours[key], expected[key], (*path, key))
    elif isinstance(expected, list | tuple):
        assert_close(dict(enumerate(ours)), dict(enumerate(expected)), path)
    elif isinstance(expected, float):  # a ratio that ends in a half may round either way
        slack = 1.01e-4 if re.search("Ratio|GB/s", str(path[-1])) else 1e-10
        assert abs(ours - expected) <= slack + abs(expected) * 2e-16, path
    else:
        assert ours == expected, path
