"""What to send to a runtime."""

from mscodec.reporting._reporter import Reporter
from mscodec.reporting._simulation import simulate
from mscodec.reporting._task_types import ModelTaskType

__all__ = ["ModelTaskType", "Reporter", "simulate"]
