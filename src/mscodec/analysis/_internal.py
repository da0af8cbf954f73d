"""What the other packages of mscodec may use of this one, besides its public names."""

from mscodec.analysis._analysis import Analysis
from mscodec.analysis._communication.ops import CommunicationOps, CommunicationTasks
from mscodec.analysis._counters.columns import Column, Values
from mscodec.analysis._device.frequency import CoreFrequency
from mscodec.analysis._device.steps import Step
from mscodec.analysis._device.turns import PHASES, find_turns
from mscodec.analysis._host.fusions import MEMORY
from mscodec.analysis._host.logical_streams import logical_streams
from mscodec.analysis._host.profile import HostData, host_data
from mscodec.analysis._host.tensors import Side
from mscodec.analysis._reading.reader import Source
from mscodec.analysis._reading.timebase import Timebase
from mscodec.analysis._selection import Contents, overlaps
from mscodec.analysis._summary.statistics import Totals, call_totals, task_totals, totals
from mscodec.analysis._tables.tables import RECIPES, build_table
