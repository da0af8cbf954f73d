"""A device's streams that hold text, with a sample on each line."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from numpy.typing import NDArray

from mscodec.capture import _limits
from mscodec.capture._problems import counted
from mscodec.capture._streams.slice_reader import SliceReader
from mscodec.capture._streams.slices import Slice
from mscodec.capture._streams.stream import Stream

_Columns = dict[str, NDArray[Any]]
_NETWORK_HEADER = b"rxPacket/s"


class LineFormat(NamedTuple):
    """After its `timestamp`, a line has these numbers: `u` is an integer, `f` has decimals."""

    fields: Mapping[str, str]
    #: How many of the last ones may be absent, and are then 0.
    optional: int = 0

    @property
    def shortest(self) -> int:
        """Bytes in the shortest line."""
        return len("0:0\n") + len(" 0") * (len(self.fields) - self.optional)

    def parse(self, text: bytes) -> tuple[_Columns, NDArray[Any]]:
        """The samples, and where each line starts that is no sample."""
        from mscodec.capture._streams.number_lines import parse  # few captures need it

        kinds = "".join(self.fields.values()).encode()
        columns, odd = parse(text, kinds, len(kinds) - self.optional)
        return dict(zip(("timestamp", *self.fields), columns, strict=True)), odd


_TRAFFIC = {"packets_per_s": "f", "bytes_per_s": "f"}
_TRAFFIC |= dict.fromkeys(("packets", "bytes", "errors", "dropped"), "u")
_BOTH_WAYS = {f"{way}_{name}": kind for way in ("rx", "tx") for name, kind in _TRAFFIC.items()}
_NETWORK = LineFormat({"link_mbit_s": "u", **_BOTH_WAYS, "port": "u", "unused": "f"}, optional=2)
#: By tag.
LINE_FORMATS = {
    "hccs": LineFormat({"tx_bytes": "u", "rx_bytes": "u"}),
    "nic": _NETWORK,
    "roce": _NETWORK,
}


def has_text_samples(stream: Stream) -> bool:
    return stream.family == "device" and stream.tag in LINE_FORMATS


def text_samples(stream: Stream) -> Iterator[_Columns]:
    """The samples, a block at a time. Lines that are cut or malformed are reported."""
    account, line_format = stream._cursor()._account, LINE_FORMATS[stream.tag]
    header, expected = None, stream._first_number
    bad_count, first_bad = 0, None
    for run in _unbroken(stream._slices):
        account.missing_before(run[0], expected)
        reader, expected = SliceReader(run), run[-1].number + 1
        for position, text in _whole_lines(reader):
            if not text.endswith(b"\n"):  # its last number may have lost digits
                reason, where = "the file ends inside a line", reader.locate(position)
                account.lost_bytes("truncated", reason, *where, reader.size - position, 0)
            columns, odd = line_format.parse(text)
            for start in odd.tolist():
                line = text[start : text.index(b"\n", start)].strip()
                if not run[0].number + position + start and not line[:1].isdigit():
                    header = line
                if line != header and _NETWORK_HEADER not in line:
                    bad_count += 1
                    first_bad = first_bad or reader.locate(position + start)
            yield columns
        account.check_sizes(run, 0)
    if first_bad:
        message = f"{counted(bad_count, 'line')} from here on cannot be read as a sample"
        account.report("malformed", message, "those samples are lost", *first_bad, bad_count)
    account.close()


def _unbroken(slices: Sequence[Slice]) -> list[list[Slice]]:
    """The slices in runs. No line goes on past a missing slice, or past one that is cut short."""
    runs: list[list[Slice]] = []
    for piece in slices:
        if not runs or runs[-1][-1].number + 1 != piece.number or runs[-1][-1].excess < 0:
            runs.append([])
        runs[-1].append(piece)
    return runs


def _whole_lines(reader: SliceReader) -> Iterator[tuple[int, bytes]]:
    """Blocks of lines, each with its position. Only a last line that may be cut has no end."""
    read, tail = 0, b""
    for chunk in reader.chunks():
        text, read = tail + chunk, read + len(chunk)
        if end := text.rfind(b"\n") + 1:
            yield read - len(text), text[:end]
        # Of a line that is too long, one byte is kept that makes it malformed.
        tail = text[end:] if len(text) - end <= _limits.SAMPLE_LINE_BYTES else b"?"
    if tail.strip():
        last = reader.slices[-1]
        yield read - len(tail), tail + b"\n" * (last.stated == last.size)
