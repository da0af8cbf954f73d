"""What `Profile.summary` gives, for type checkers. At run time all are plain dictionaries."""

from __future__ import annotations

from typing import TypedDict


class Durations(TypedDict):
    count: int
    total_ns: int
    mean_ns: int
    max_ns: int


class Kernel(Durations):
    name: str | None
    op_type: str | None
    task_type: str | None
    #: Of the time of all kernels.
    share: float
    median_ns: int
    #: The busiest pipe, and the share of the time that it was busy. None with no counters.
    limiting_pipe: str | None
    limiting_ratio: float | None
    #: The input shapes that took most of its time, such as `8x128, 128`, and how many it had.
    shapes: str | None
    shape_count: int | None


class KernelByShapes(Kernel):
    #: Whether its name has other rows, for shapes that take far more or less time.
    is_split: bool


class HostCall(Durations):
    name: str
    level: str


class HostOp(Durations):
    name: str


class TorchOp(TypedDict):
    name: str
    count: int
    #: Of the work of which it is the innermost operator, so these add up. None with no device.
    device_ns: int | None
    #: Operators nest, so these do not.
    host_ns: int


class Device(TypedDict):
    """The durations are None if the device did no work, or if its clock is unknown."""

    device: int
    tasks: int
    has_clock: bool
    span_ns: int | None
    busy_ns: int | None
    idle_ns: int | None
    communication_ns: int | None
    exposed_communication_ns: int | None
    #: The time that the verdict and the next five are of: `span_ns`, and with it the idle ends of
    #: selected steps and ranges, and the time between steps that follow one another.
    judged_ns: int | None
    computing_ns: int | None
    #: Idle time by cause. Without the times of launches, those of the host and of pauses are None.
    idle_host_ns: int | None
    idle_wait_ns: int | None
    idle_pause_ns: int | None
    idle_unknown_ns: int | None
    #: At how many collectives it arrived last, and how long the first had waited by then.
    arrived_last: int
    kept_waiting_ns: int


class Link(TypedDict):
    link_type: str
    count: int
    bytes: int
    bandwidth_gb_s: float


class Steps(TypedDict):
    #: None in a capture with no device.
    device: int | None
    #: None for PyTorch's steps.
    model_id: int | None
    count: int
    median_ns: int
    min_ns: int
    max_ns: int
    slowest_step: int
    median_fp_to_bp_ns: int | None


class MemoryPeak(TypedDict):
    device: int
    #: `process`, `device`, or `module` for a part of CANN.
    scope: str
    #: The name of that part, or else its number. None in the other scopes.
    module: str | None
    peak_bytes: int
    #: The Unix time of the first sample with that size.
    time_ns: int | None


class Problem(TypedDict):
    kind: str
    message: str
    effect: str
    file: str | None
    offset: int | None
    count: int
    remedy: str


class CaptureSummary(TypedDict):
    capture: str
    run: str
    rank: int | None
    chip: str | None
    level: int | None
    start_ns: int | None
    duration_ns: int | None
    tasks: int
    kernel_ns: int
    kernels: list[Kernel]
    devices: list[Device]
    links: list[Link]
    steps: list[Steps]
    memory: list[MemoryPeak]
    host_calls: list[HostCall]
    host_ops: list[HostOp]
    torch_ops: list[TorchOp]
    problems: list[Problem]


class Collective(TypedDict):
    name: str
    group: str | None
    ranks: int
    start_ns: int
    #: From the first arrival to the last.
    spread_ns: int
    last_rank: int | None
    last_capture: str
    last_device: int


class Straggler(TypedDict):
    capture: str
    rank: int | None
    device: int
    #: `kernels`, `host`, `link` or `start`; None if the data shows none.
    reason: str | None
    #: The time that this took beyond what the others needed.
    excess_ns: int
    #: False for a slow link that holds up all ranks alike.
    is_late: bool


class Run(TypedDict):
    """Captures that were made together, and their totals."""

    name: str
    captures: list[str]
    verdict: list[str]
    stragglers: list[Straggler]
    kernels: list[Kernel]
    kernels_by_shapes: list[KernelByShapes]
    host_calls: list[HostCall]
    host_ops: list[HostOp]
    torch_ops: list[TorchOp]


class Summary(TypedDict):
    verdict: list[str]
    runs: list[Run]
    captures: list[CaptureSummary]
    #: The names of the captures that cannot be read.
    failed: list[str]
    #: This and the next three add up all captures, also those of different runs.
    kernels: list[Kernel]
    host_calls: list[HostCall]
    host_ops: list[HostOp]
    torch_ops: list[TorchOp]
    collectives: list[Collective]
