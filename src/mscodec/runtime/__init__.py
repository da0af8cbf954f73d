"""Where records go: the Runtime protocol, the fake NPU, and the real CANN libraries."""

from mscodec.runtime._cann import CannRuntime
from mscodec.runtime._collectives import Collective, Group
from mscodec.runtime._collector import Call
from mscodec.runtime._fake import FakeRuntime
from mscodec.runtime._graph import Graph
from mscodec.runtime._machine import Task
from mscodec.runtime._protocols import ResultCode, Runtime, Switch, Switchable, TypeRegistry

__all__ = [
    "Call",
    "CannRuntime",
    "Collective",
    "FakeRuntime",
    "Graph",
    "Group",
    "ResultCode",
    "Runtime",
    "Switch",
    "Switchable",
    "Task",
    "TypeRegistry",
]
