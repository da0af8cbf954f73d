"""What the other packages of mscodec may use of this one, besides its public names."""

from typing import TYPE_CHECKING

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.ops import CommunicationOps, CommunicationTasks
from mscodec.analysis._communication.overlap import overlap_of
from mscodec.analysis._communication.selected import (
    all_communication,
    communication_ops,
    communication_tasks,
    op_connection_ids,
)
from mscodec.analysis._counters.blocks import blocks_of
from mscodec.analysis._counters.core_samples import core_totals
from mscodec.analysis._counters.formulas import CounterName
from mscodec.analysis._counters.l2_cache import cache_counts_of
from mscodec.analysis._device.frequency import CoreFrequency
from mscodec.analysis._device.steps import Step
from mscodec.analysis._device.turns import find_turns
from mscodec.analysis._host.profile import HostData, host_data
from mscodec.analysis._host.spans import spans_of
from mscodec.analysis._markers.device import occurrences_of
from mscodec.analysis._markers.host import host_markers
from mscodec.analysis._markers.selected import selected_markers
from mscodec.analysis._selection import Contents
from mscodec.analysis._tables.columns import times
from mscodec.analysis._tables.markers import vendor_domains
from mscodec.analysis._tables.table import TABLES, CounterForm, Form, Table, Value, contents_of
from mscodec.analysis._tasks import (
    are_selected,
    copies_of,
    counters_of,
    executions_of,
    kinds_of,
    of_kinds,
    selected_calls,
    selected_operators,
    selected_tasks,
    tensors_of,
)
from mscodec.analysis._windows import selected_steps, windows_of

if TYPE_CHECKING:
    from mscodec.analysis._summary import types as summary_types
