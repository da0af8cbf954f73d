"""Collectives of the fake NPU: on each plane a wait for the peers, a transfer and a signal."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Any

from mscodec._arguments import U32_MAX, U64_MAX, flag, in_range, several
from mscodec._locks import new_lock
from mscodec.errors import FieldError, UsageError
from mscodec.records import (
    Api,
    EntryType,
    HcclDataType,
    HcclInfo,
    HcclOpInfo,
    HcclRole,
    Level,
    LinkType,
    NodeBasicInfo,
    RdmaType,
    ReduceOp,
    RuntimeTaskType,
    TaskType,
    TransportType,
)
from mscodec.records._internal import type_names
from mscodec.runtime._arguments import member, name_bytes
from mscodec.runtime._collector import FakeCollector
from mscodec.runtime._machine import Queue, Task, task_tuple

_KINDS = ("AllReduce", "AllGather", "ReduceScatter", "Broadcast", "Reduce", "AllToAll")
_KINDS_BY_CASE = {kind.lower(): kind for kind in _KINDS}
_ELEMENT_BYTES = {
    HcclDataType[name]: size
    for size, names in {
        1: "INT8 UINT8 HIF8 FP8E4M3 FP8E5M2 FP8E8M0",
        2: "INT16 UINT16 FP16 BFP16",
        4: "INT32 UINT32 FP32",
        8: "INT64 UINT64 FP64",
        16: "INT128",
    }.items()
    for name in names.split()
}
_MAX_PLANES = 16
_MAX_NS = 2**56
#: The speed of one link, as the vendor's own estimate assumes it.
_BYTES_PER_MICROSECOND = 19_300
_ON_CHIP_BYTES_PER_MICROSECOND = 800_000
#: From the last rank's arrival to the transfer. It covers the host's time for the launch.
_HANDSHAKE_NS = 12_000
_SIGNAL_NS = 1000


@dataclass(frozen=True)
class Collective:
    """One rank's part in a collective. Its times are those of plane 0, as in the analysis."""

    name: str
    rank: int
    #: For each plane: the wait, the transfer and the signal. A local copy comes before the signal.
    planes: tuple[tuple[Task, ...], ...]

    @property
    def tasks(self) -> tuple[Task, ...]:
        return tuple(task for plane in self.planes for task in plane)

    @property
    def last(self) -> Task:
        """The task to wait for."""
        return self.planes[0][-1]

    @property
    def start_ns(self) -> int | None:
        return self.planes[0][0].start_ns

    @property
    def end_ns(self) -> int | None:
        return self.last.end_ns


class Group:
    """A communicator. Each member is one rank: a fake NPU, or a pair of that and a device id.

    Members take the ranks from `first_rank` on. If `size` is larger, the other ranks count as
    always ready. Each member gets a new stream for each of `planes`; or name the `streams`.
    """

    def __init__(
        self,
        name: str | bytes,
        members: Iterable[FakeCollector | tuple[FakeCollector, int]],
        *,
        planes: int = 1,
        streams: Sequence[int] | None = None,
        size: int | None = None,
        first_rank: int = 0,
    ) -> None:
        members = several("members", members, "a list of fake NPUs")
        pairs = [entry if isinstance(entry, tuple) else (entry, None) for entry in members]
        if not pairs or not all(len(p) == 2 and hasattr(p[0], "_streams") for p in pairs):
            raise UsageError("a group's members are one or more of: npu, or (npu, device)")
        devices = [npu._streams.device(device) for npu, device in pairs]
        if len({device.token for device in devices}) < len(devices):
            raise UsageError("a device is a member of a group only once")
        text = name_bytes(name, "name")
        if streams is not None:
            given = several("streams", streams, "a list of ids")
            streams = [in_range("stream", stream, -(2**63)) for stream in given]
            if planes is not None:  # it is not used, but a wrong type hints at a mistake
                in_range("planes", planes)
        planes = in_range("planes", planes if streams is None else len(streams), 1, _MAX_PLANES)
        if streams is not None and len(set(streams)) < planes:
            raise UsageError(f"each plane needs a stream of its own, not {list(streams)}")
        first_rank = in_range("first_rank", first_rank, 0, U32_MAX - 1 - len(pairs))
        least = first_rank + len(pairs)
        self.name = name
        self.size = least if size is None else in_range("size", size, least, U32_MAX)
        self._members = []
        for rank, (npu, device) in enumerate(pairs, first_rank):
            if streams is None:
                queues = npu._streams.add(planes, device)
            else:
                queues = [npu._streams.queue(stream, device) for stream in streams]
            self._members.append(_Member(npu, queues, text, rank, self.size))
        #: For each member, the stream of each plane.
        self.streams = tuple(tuple(queue.id for queue in m.queues) for m in self._members)
        self._lock = new_lock()

    def run(
        self,
        kind: str,
        count: int,
        data_type: HcclDataType | int = HcclDataType.FP16,
        *,
        after: Task | Iterable[Task] | None = None,
        duration_ns: int | None = None,
        local_copy: bool = False,
    ) -> list[Collective]:
        """Run a collective of `count` elements, and return each member's part.

        A member arrives once those tasks of `after` that ran on its device are over. When the last
        has arrived, each plane moves its share: in `duration_ns`, or at the speed of a link.

        With `local_copy`, plane 0 then copies the rank's own share on the chip. By such a copy the
        vendor's tools tell which rank of a group a capture is.
        """
        if not isinstance(kind, str) or kind.lower() not in _KINDS_BY_CASE:
            raise UsageError(f"a collective is one of {', '.join(_KINDS)}; not {kind!r}")
        data_type = member(HcclDataType, data_type, "data_type")
        if data_type not in _ELEMENT_BYTES:
            raise FieldError(f"elements of type {data_type} have no size")
        count = in_range("count", count, 0, _MAX_NS)
        size = -(-count * _ELEMENT_BYTES[data_type] // len(self.streams[0]))
        if duration_ns is None:
            duration_ns = 600 + size * 1000 // _BYTES_PER_MICROSECOND
        duration_ns = in_range("duration_ns", duration_ns, 0, _MAX_NS)
        share = count * _ELEMENT_BYTES[data_type] // self.size
        copied = share if flag("local_copy", local_copy) else None
        plan = _Transfer(_KINDS_BY_CASE[kind.lower()], count, data_type, size, duration_ns, copied)
        waits = self._waits(task_tuple(after))
        with self._lock:
            ready_ns = _HANDSHAKE_NS + max(
                queue.ready_ns(tasks) for m, tasks in waits.items() for queue in m.queues
            )
            return [m.run(plan, tasks, ready_ns) for m, tasks in waits.items()]

    def __repr__(self) -> str:
        return f"<Group {self.name!r} of {self.size} ranks>"

    def _waits(self, after: tuple[Task, ...]) -> dict[_Member, list[Task]]:
        by_device = {m.queues[0].device.token: m for m in self._members}
        waits: dict[_Member, list[Task]] = {m: [] for m in self._members}
        for task in after:
            if (own := by_device.get(task._device_token)) is None:
                raise UsageError(f"{task} did not run on a device of the group {self.name!r}")
            if task.start_ns is None and any(queue.program is None for queue in own.queues):
                raise UsageError(f"{task} belongs to a graph: wait for the result of a run")
            waits[own].append(task)
        return waits


@dataclass(frozen=True)
class _Transfer:
    kind: str
    count: int
    data_type: HcclDataType
    #: The bytes and the time of one plane's transfer.
    size: int
    duration_ns: int
    #: The bytes of the local copy, if there is one.
    copied: int | None


class _Member:
    def __init__(
        self, npu: FakeCollector, queues: list[Queue], group: bytes, rank: int, size: int
    ) -> None:
        self.npu, self.queues, self.rank = npu, queues, rank
        self.aging = queues[0].program is None
        self.group = npu.hash_name(group)
        self.algorithm = npu.hash_name("MESH-RING")
        self.labels = {
            label: npu.hash_name(label)
            for label in ("Notify_Wait", "Memcpy", "Reduce_Inline", "Notify_Record")
        }
        self.infos = [
            HcclInfo(
                group_name=self.group,
                local_rank=rank,
                remote_rank=(rank + 1 + plane % max(1, size - 1)) % size,
                rank_size=size,
                work_flow_mode=1,
                plane_id=plane,
                ctx_id=U32_MAX,
                notify_id=100 + plane,
                role=HcclRole.DST,
                op_type=ReduceOp.RESERVED,
                data_type=HcclDataType.RESERVED,
                link_type=LinkType.HCCS,
                transport_type=TransportType.LOCAL,
                rdma_type=RdmaType.RESERVED,
            )
            for plane in range(len(queues))
        ]

    def run(self, plan: _Transfer, after: list[Task], ready_ns: int) -> Collective:
        npu = self.npu
        name = f"hcom_{plan.kind[0].lower()}{plan.kind[1:]}_"
        key, thread, begin = npu.hash_name(name), npu.thread_id(), npu.now()
        reduces = "Reduce" in plan.kind
        transfer = {
            "item_id": self.labels["Reduce_Inline" if reduces else "Memcpy"],
            "notify_id": U64_MAX,
            "duration_estimated": 0.6 + plan.size / _BYTES_PER_MICROSECOND,
            "data_size": plan.size,
            "op_type": ReduceOp.SUM if reduces else ReduceOp.RESERVED,
            "data_type": plan.data_type,
            "transport_type": TransportType.SDMA,
        }
        wait = {"item_id": self.labels["Notify_Wait"], "duration_estimated": 0.02}
        signal = {
            "item_id": self.labels["Notify_Record"],
            "duration_estimated": 1.0,
            "role": HcclRole.SRC,
        }
        planes = []
        for plane, queue in enumerate(self.queues):
            tasks: list[Task] = []
            copies = [(plan.duration_ns, transfer)]
            if plan.copied is not None and not plane:
                copies.append(self._local_copy(plan.copied, transfer))
            for kind, entry, duration_ns, fields in (
                (RuntimeTaskType.NOTIFY_WAIT, EntryType.NOTIFY_WAIT_SQE, 0, wait),
                *((RuntimeTaskType.MEMCPY_ASYNC, EntryType.SDMA_SQE, *copy) for copy in copies),
                (RuntimeTaskType.NOTIFY_RECORD, EntryType.NOTIFY_RECORD_SQE, _SIGNAL_NS, signal),
            ):
                opened = npu.now()
                # The wait begins when this rank arrives, and so shows how early it was.
                tasks.append(queue.submit(kind, entry, duration_ns, after, until_ns=ready_ns))
                self._report(plane, thread, opened, key, fields)
            planes.append(tuple(tasks))
        end = npu.now()
        for record in (
            NodeBasicInfo(
                thread_id=thread,
                timestamp=end,
                op_name=key,
                op_type=key,
                task_type=TaskType.COMMUNICATION,
            ),
            HcclOpInfo(
                thread_id=thread,
                timestamp=end,
                data_type=plan.data_type,
                alg_type=self.algorithm,
                count=plan.count,
                group_name=self.group,
            ),
            _span(Level.NODE, type_names.LAUNCH, thread, begin, end, key),
        ):
            npu._store(record, self.aging)
        return Collective(name, self.rank, tuple(planes))

    def _local_copy(self, size: int, transfer: dict[str, Any]) -> tuple[int, dict[str, Any]]:
        duration_ns = 600 + size * 1000 // _ON_CHIP_BYTES_PER_MICROSECOND
        return duration_ns, transfer | {
            "item_id": self.labels["Memcpy"],
            "duration_estimated": duration_ns / 1000,
            "data_size": size,
            "op_type": ReduceOp.RESERVED,
            "link_type": LinkType.ON_CHIP,
            "remote_rank": self.rank,
        }

    def _report(self, plane: int, thread: int, begin: int, op: int, fields: dict[str, Any]) -> None:
        end, kind = self.npu.now(), type_names.SLAVE if plane else type_names.MASTER
        span = _span(Level.COMMUNICATION, kind, thread, begin, end, fields["item_id"])
        info = self.infos[plane].replace(thread_id=thread, timestamp=end, ccl_tag=op, **fields)
        self.npu._store(span, self.aging)
        self.npu._store(info, self.aging)


def _span(level: Level, kind: int, thread: int, begin: int, end: int, item: int) -> Api:
    return Api(
        level=level, type=kind, thread_id=thread, begin_time=begin, end_time=end, item_id=item
    )
