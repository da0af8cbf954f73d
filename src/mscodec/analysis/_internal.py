"""What the other packages of mscodec may use of this one, besides its public names."""

from typing import TYPE_CHECKING

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.expansion import expanded_streams
from mscodec.analysis._communication.ops import CommunicationOps, CommunicationTasks
from mscodec.analysis._communication.overlap import Overlap, overlap_of, overlap_on
from mscodec.analysis._communication.selected import (
    all_communication,
    communication_ops,
    communication_rows,
    communication_tasks,
    op_connection_ids,
    op_executions,
)
from mscodec.analysis._communication.transfers import OpTimes, Transfers, sums, traffic_of
from mscodec.analysis._counters.blocks import blocks_of
from mscodec.analysis._counters.core_samples import core_totals
from mscodec.analysis._counters.formulas import CounterName
from mscodec.analysis._counters.l2_cache import cache_counts_of
from mscodec.analysis._device.frequency import CoreFrequency
from mscodec.analysis._device.steps import Step
from mscodec.analysis._device.turns import find_turns
from mscodec.analysis._diff.api import compared
from mscodec.analysis._host.calls import is_event_call
from mscodec.analysis._host.profile import HostData, host_data
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._host.tensors import Side
from mscodec.analysis._kernels.shapes import shapes_text
from mscodec.analysis._markers.device import occurrences_of
from mscodec.analysis._markers.host import host_markers
from mscodec.analysis._markers.selected import selected_markers
from mscodec.analysis._reading.timebase import Timebase
from mscodec.analysis._selection import EVER, Contents
from mscodec.analysis._steps import task_steps
from mscodec.analysis._tables.columns import times
from mscodec.analysis._tables.markers import vendor_domains
from mscodec.analysis._tables.steps import marked_step_rows
from mscodec.analysis._tables.table import TABLES, CounterForm, Form, Table, Value, contents_of
from mscodec.analysis._tasks import (
    are_selected,
    copies_of,
    counters_of,
    executions_of,
    kinds_of,
    of_kinds,
    selected_calls,
    selected_executions,
    selected_operators,
    selected_tasks,
    tensor_sets_of,
    tensors_of,
)
from mscodec.analysis._torch.memory import WORKSPACE, allocator_records
from mscodec.analysis._torch.ops import ops_of
from mscodec.analysis._torch.origins import origins_of_calls, task_origins
from mscodec.analysis._torch.queue import queue_of
from mscodec.analysis._torch.reading import has_file, has_ops, torch_time
from mscodec.analysis._torch.selected import is_in_time, selected_ops, selected_queue_calls
from mscodec.analysis._torch.steps import StepRanges, launching_steps, step_ranges
from mscodec.analysis._torch.work import device_times, work_of
from mscodec.analysis._windows import marked_steps, selected_steps, windows_of

if TYPE_CHECKING:
    from mscodec.analysis._diff.comparison import Comparison
    from mscodec.analysis._summary import types as summary_types
