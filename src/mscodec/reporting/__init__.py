"""What to send to a runtime: the reporter, the host profiler, and trace points."""

from mscodec.reporting._profiling.events import HostEvent
from mscodec.reporting._profiling.flags import Flags
from mscodec.reporting._profiling.manager import ProfilerManager
from mscodec.reporting._profiling.profiler import Profiler
from mscodec.reporting._profiling.run import MemorySample, OpInfo, Run, StepInfo
from mscodec.reporting._reporter import Reporter
from mscodec.reporting._simulation.simulate import simulate
from mscodec.reporting._task_types import ModelTaskType
from mscodec.reporting._trace_points import (
    COMMUNICATION_TYPES,
    Node,
    TracePointChooser,
    TracePoints,
    choose_trace_points,
)

__all__ = [
    "COMMUNICATION_TYPES",
    "Flags",
    "HostEvent",
    "MemorySample",
    "ModelTaskType",
    "Node",
    "OpInfo",
    "Profiler",
    "ProfilerManager",
    "Reporter",
    "Run",
    "StepInfo",
    "TracePointChooser",
    "TracePoints",
    "choose_trace_points",
    "simulate",
]
