"""How much of anything a capture may hold. Each limit lies far above real use."""

from mscodec.records._internal import VARIABLE_LIMIT

#: The `data_len` of a variable record.
VARIABLE_BYTES = VARIABLE_LIMIT
DICTIONARY_LINE_BYTES = 1 << 20
SAMPLE_LINE_BYTES = 4 << 10
METADATA_BYTES = 4 << 20
#: A record in FRAMEWORK, with its texts.
FRAMEWORK_RECORD_BYTES = 16 << 20
#: Further losses of a stream are summed up in one more problem.
PROBLEMS_PER_STREAM = 100

#: An archive may expand to this many times its size, or to ARCHIVE_FLOOR_BYTES if that is more.
ARCHIVE_RATIO = 200
ARCHIVE_FLOOR_BYTES = 256 << 20
ARCHIVE_MEMBERS = 500_000
#: The name and attributes of one member of a tar file.
ARCHIVE_HEADER_BYTES = 64 << 10
