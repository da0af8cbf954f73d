"""The typed tables, each declared once. Importing a module registers its tables, in this order."""

from mscodec.analysis._tables import tasks, operators, communication, apis, fusions  # isort: skip
from mscodec.analysis._tables import task_parts, counters, steps, host_profile  # isort: skip
from mscodec.analysis._tables import markers, operator_memory, ai_cpu  # isort: skip
from mscodec.analysis._tables import device_memory, memory_traffic, links, soc  # isort: skip
from mscodec.analysis._tables import torch, torch_memory  # isort: skip
from mscodec.analysis._tables import gaps, problems  # isort: skip
