"""What the other packages of mscodec may use of this one, besides its public names."""

from mscodec.runtime._arguments import NAME_TYPES, name_bytes, not_initialised, number_of
from mscodec.runtime._chips import ChipName, chip_settings
from mscodec.runtime._collector import START_WORDS
from mscodec.runtime._native import NativeRuntime, as_native
from mscodec.runtime._protocols import ReportFamily, as_saving
from mscodec.runtime._replayed import ReplayedRuntime, device_facts
from mscodec.runtime._saving import overwrite_error, rank_file, require_no_capture
from mscodec.runtime._streams import LAST_TASK_ID, device_ids
