"""What the other packages of mscodec may use of this one, besides its public names."""

from mscodec.capture._archives.copies import Recorder, Unpacked
from mscodec.capture._archives.scratch import starting_workers
from mscodec.capture._discovery.places import is_fault_of_capture, locate, ranks_of
from mscodec.capture._discovery.walk import (
    STAND_IN,
    UNFINISHED,
    home_of,
    is_half,
    raw_folders,
    stand_ins,
)
from mscodec.capture._files import FRAMEWORK, METADATA, PART_NAME, TORCH_OUTPUT, file_stamps
from mscodec.capture._framework import layouts as torch_files
from mscodec.capture._framework.folder import Framework
from mscodec.capture._host_profile import (
    ABSENT,
    DTYPES,
    HostProfile,
    Rows,
    is_host_profile,
    read_host_profile,
    write_host_profile,
)
from mscodec.capture._json_lines.dump import dump_capture, follow_capture, json_line
from mscodec.capture._json_lines.dump_slice import dump_of_file
from mscodec.capture._json_lines.parse import pack_lines
from mscodec.capture._metadata.files import integer, number, stated_size
from mscodec.capture._names.lines import decode_name, encode_name, is_hash_of
from mscodec.capture._names.reader import odd_names
from mscodec.capture._overview import overview
from mscodec.capture._problem_kinds import Severity, declared_kind
from mscodec.capture._problems import counted, left_out
from mscodec.capture._streams.slices import StreamName
from mscodec.capture._streams.text_samples import LINE_FORMATS, text_samples
from mscodec.capture._writing.writer import tag_for
