"""Markers as the host recorded them, with the pieces of long messages joined."""

from __future__ import annotations

import numpy as np

from mscodec._columns import (
    Array,
    Columns,
    chain_records,
    intern_rows,
    rank_in_group,
    sort_by,
    take,
)
from mscodec.analysis._analysis import Analysis, result
from mscodec.analysis._joining.unnamed import report_unnamed
from mscodec.analysis._reading.reader import Reader
from mscodec.analysis._reading.timebase import SKEW_NS
from mscodec.capture._internal import counted, decode_name
from mscodec.records import TxInfo
from mscodec.records._internal import marker_codes as codes

_REPEATING = (
    *("info_type", "res0", "process_id", "inner_thread_id", "category", "event_type"),
    *("payload_type", "domain", "message_type", "message"),
)
_OWN = ("start_time", "end_time", "mark_id", "payload")
_WORDS = 20  # of 8 bytes, which hold a message
_LATEST_END_NS = 60 * 10**9  # after that of the collection


class HostMarkers(Columns):
    """In order of start. Times are ns on the host's `Timebase`."""

    start: Array
    end: Array
    start_tick: Array
    #: False if the times cannot be right.
    is_timed: Array
    #: The message, as a code of `Strings`.
    name: Array
    event_type: Array
    process_id: Array
    thread_id: Array
    #: A stamp has the four fields below. Any other marker has a `mark_id` and a `domain`.
    is_stamp: Array
    category: Array
    payload_type: Array
    payload: Array
    message_type: Array
    mark_id: Array
    #: A hash, or 0.
    domain: Array

    @property
    def is_range(self) -> Array:
        return np.isin(self.event_type, (codes.PUSH_POP, codes.RANGE))


@result
def host_markers(analysis: Analysis) -> HostMarkers:
    reader = analysis.reader
    records = reader.interned(TxInfo, _REPEATING, _OWN)
    known, own = records.distinct, records.plain
    is_stamp = known["info_type"] == codes.STAMP
    is_mstx = ~is_stamp & (known["event_type"] != codes.EXTENDED_MARK)
    # The other calls may leave the domain and the number of the piece unset. So of an extended
    # mark, only a domain with a name counts, and only the pieces of one moment are joined.
    is_named = reader.strings.known_names(known["domain"]) >= 0
    has_domain = is_mstx | ~is_stamp & is_named
    marker, pieces, first = _group_pieces(
        reader,
        own["mark_id"],
        take(known["res0"] * ~is_stamp, records.code),
        is_mstx[records.code],
        own["start_time"] * ~is_mstx[records.code],
    )
    names = _join_messages(reader, known["message"], marker, records.code[pieces], len(first))
    order = np.argsort(own["start_time"][first], kind="stable")
    rows = first[order]
    code = records.code[rows]
    start, end = (reader.host_time.ns(own[name][rows]) for name in ("start_time", "end_time"))
    fields = {
        name: known[name][code]
        for name in ("event_type", "process_id", "category", "payload_type", "message_type")
    }
    markers = HostMarkers(
        start=start,
        end=end,
        start_tick=own["start_time"][rows],
        is_timed=_check_times(reader, start, end, fields["event_type"]),
        name=names[order],
        thread_id=known["inner_thread_id"][code],
        is_stamp=is_stamp[code],
        payload=own["payload"][rows],
        mark_id=own["mark_id"][rows],
        domain=(known["domain"] * has_domain)[code],
        **fields,
    )
    report_unnamed(reader, "domains", known["domain"][is_mstx])
    return markers


def _group_pieces(
    reader: Reader, mark_id: Array, number: Array, is_mstx: Array, moment: Array
) -> tuple[Array, Array, Array]:
    """The marker and the record of each piece, in order; and the first record of each marker."""
    number = number.astype(np.uint64)
    # If an id is used again, so are the numbers of its pieces.
    use = rank_in_group(intern_rows(mark_id, number, is_mstx, moment)[0])
    marker, markers = intern_rows(mark_id, use, is_mstx, moment)
    rows, numbers, offsets = sort_by(number, marker, len(markers))
    has_gap = numbers[offsets[1:] - 1] >= np.diff(offsets).astype(np.uint64)
    if count := int((has_gap & is_mstx[markers]).sum()):
        message = f"pieces are missing from the messages of {counted(count, 'marker')}"
        reader.report("missing_piece", message, "the other pieces are joined", count)
    return marker[rows], rows, rows[offsets[:-1]]


def _join_messages(reader: Reader, texts: Array, marker: Array, code: Array, count: int) -> Array:
    """Each marker's message, as a code of `Strings`. Equal messages are decoded only once."""
    piece, pieces = _distinct_texts(texts)
    chain, last, before = chain_records(count, marker, piece[code], len(pieces))
    last_piece, chain_before = last.tolist(), before.tolist()

    def message(link: int) -> str:
        parts = []
        while link >= 0:
            parts.append(pieces[last_piece[link]])
            link = chain_before[link]
        return decode_name(b"".join(reversed(parts)))  # a cut may lie inside a character

    return reader.strings.labels(message, chain)


def _distinct_texts(texts: Array) -> tuple[Array, list[bytes]]:
    """A code for each text, and the text of each code. What follows a NUL may be anything."""
    padded = texts.astype(f"S{8 * _WORDS}")
    letters = padded.view(np.uint8).reshape(-1, 8 * _WORDS)
    letters *= np.arange(8 * _WORDS) < letters.argmin(axis=1)[:, None]
    code, first = intern_rows(*letters.view(np.uint64).T)
    return code, padded[first].tolist()


def _check_times(reader: Reader, start: Array, end: Array, event_type: Array) -> Array:
    """Reports the markers whose times cannot be right, and returns which are sound."""
    effect = "their times on the host are null"
    time, folder = reader.host_time, reader.capture.host
    is_outside = start < time.begin_ns - SKEW_NS
    # An early start is sound in itself: a graph may be captured long before the collection.
    is_absurd = start == time.ns(np.zeros(1, np.uint64))
    if time.is_anchored and folder and folder.end_ns is not None:
        is_outside |= start > folder.end_ns + SKEW_NS
        is_absurd |= end > folder.end_ns + _LATEST_END_NS
    is_outside &= event_type == codes.EXTENDED_MARK
    is_absurd = (is_absurd & ~is_outside) | (end < start)
    if count := int(np.count_nonzero(is_absurd)):
        message = f"the start or the end of {counted(count, 'marker')} cannot be right"
        reader.report("impossible_time", message, effect, count)
    if count := int(np.count_nonzero(is_outside)):
        message = f"aclprofMarkEx dated {counted(count, 'marker')} outside the capture"
        reader.report("marker_clock", message, effect, count)
    return np.asarray(~is_absurd & ~is_outside)
