"""communication.json and communication_matrix.json, printed from columns.

A *value* here is the parts that print as one JSON value in each row.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import BinaryIO

import numpy as np

from mscodec._columns import Array, Strings, group_starts, intern_rows, offsets_of
from mscodec._text import as_utf8
from mscodec.export._communication.figures import (
    MEGA,
    SDMA,
    SLOTS,
    TRANSPORTS,
    Figures,
    Links,
    Sheet,
    ratio,
)
from mscodec.export._communication.steps import TYPES, StepSheet
from mscodec.export._text.chunks import Part
from mscodec.export._text.lines import Printer, Texts

_Value = list[Part | bytes]

_TOTAL, _STEP_TOTAL = b'"Total HCCL Operators": ', b'"Total Op Info": '
_SIZE, _TIME, _SPEED = "Transit Size(MB)", "Transit Time(ms)", "Bandwidth(GB/s)"
_CHUNK_ROWS = 1 << 10  # an op takes about 1 kB


def write_times(file: BinaryIO, sheet: Sheet) -> None:
    total = sheet.summed(np.zeros(len(sheet), np.int32), 1)
    total = total._replace(packets=total.packets.take(total.packets.slot != SDMA))
    ops = _keys(sheet.strings, sheet.name, sheet.group) + _info(sheet.figures, sheet.start)
    _write_object(file, ops, range(len(sheet)), [_TOTAL, *_info(total, np.zeros(1, np.int64))])


def write_matrix(file: BinaryIO, sheet: Sheet) -> None:
    total = sheet.summed_links(np.zeros(len(sheet), np.int32))
    ops = _keys(sheet.strings, sheet.name, sheet.group) + _links(sheet.links, len(sheet))
    _write_object(file, ops, range(len(sheet)), [_TOTAL, *_links(total, 1)])


def write_step_times(file: BinaryIO, sheet: StepSheet) -> None:
    totals = _info(sheet.summed(sheet.part, sheet.part_count), None)
    ops = _keys(sheet.strings, sheet.name, sheet.group) + _info(sheet.figures, sheet.start)
    _write_steps(file, sheet, ops, sheet.part, [_STEP_TOTAL, *totals])


def write_step_matrix(file: BinaryIO, sheet: StepSheet) -> None:
    links, strings = sheet.condensed(), sheet.strings
    entries = links.take(group_starts(links.entry))
    op_name: _Value = [_escaped(strings, links.op_name, b', "Op Name": "%s"')]
    picks = _keys(strings, entries.name, entries.group) + _links(links, len(entries), op_name)
    _write_steps(file, sheet, picks, entries.part, [])


def _write_steps(
    file: BinaryIO, sheet: StepSheet, members: _Value, parts: Array, totals: _Value
) -> None:
    """`parts` has the part of each member, and `totals` a row for each part."""
    offsets = offsets_of(np.bincount(parts, minlength=sheet.part_count)).tolist()
    file.write(b"{")
    for number, step in enumerate(sheet.steps):
        file.write(f'{", " if number else ""}"{step}": {{'.encode())
        for part, kind in enumerate(TYPES, number * len(TYPES)):
            file.write(f'{", " if part % len(TYPES) else ""}"{kind}": '.encode())
            rows = range(offsets[part], offsets[part + 1])
            _write_object(file, members, rows, _cut(totals, part, part + 1) if rows else [])
        file.write(b"}")
    file.write(b"}")


def _write_object(file: BinaryIO, members: _Value, rows: range, last: _Value) -> None:
    """These `rows` of `members`; and one member more, if there is a `last`."""
    printer = Printer()
    file.write(b"{")
    for start in rows[::_CHUNK_ROWS]:
        stop = min(start + _CHUNK_ROWS, rows.stop)
        with memoryview(printer.print([b", ", *_cut(members, start, stop)], stop - start)) as text:
            file.write(text[2:] if start == rows.start else text)
    if last:
        file.write(printer.print([b", ", *last], 1))
    file.write(b"}")


def _cut(value: _Value, start: int, stop: int) -> _Value:
    return [p if isinstance(p, bytes) else p._replace(values=p.values[start:stop]) for p in value]


def _object(members: Mapping[str, _Value | Array], more: _Value | None = None) -> _Value:
    parts: _Value = [b"{"]
    for place, (key, value) in enumerate(members.items()):
        parts.append(f'{", " if place else ""}"{key}": '.encode())
        parts += value if isinstance(value, list) else [Part("real", value)]
    return [*parts, *(more or []), b"}"]


def _lists(members: _Value, owners: Array, count: int) -> Texts:
    """For each of `count` owners, its members with commas between. `owners` must be sorted."""
    texts, rows = Printer().texts(members, len(owners)), np.arange(len(owners), dtype=np.int32)
    return texts.joined(rows, offsets_of(np.bincount(owners, minlength=count)), b", ")


def _braced(lists: Texts, rows: slice = slice(None)) -> _Value:
    return [b"{", Part("text", np.arange(len(lists), dtype=np.int32)[rows], b"}", texts=lists)]


def _escaped(strings: Strings, codes: Array, form: bytes) -> Part:
    """Each text within `form`, where that is inside a JSON string. No text prints nothing."""
    rows, first = intern_rows(codes)
    texts = Texts(
        b"" if text is None else form % json.dumps(as_utf8(text).decode())[1:-1].encode()
        for text in map(strings.text, codes[first].tolist())
    )
    return Part("text", rows, texts=texts)


def _keys(strings: Strings, name: Array, group: Array) -> _Value:
    return [_escaped(strings, name, b'"%s@'), _escaped(strings, group, b'%s": ')]


def _info(figures: Figures, start: Array | None) -> _Value:
    """The total of a step has no `start`, and less of the bandwidth info."""
    times, transports, packets = figures
    timed: dict[str, _Value | Array] = {
        **({} if start is None else {"Start Timestamp(us)": [Part("micros", start)]}),
        "Elapse Time(ms)": times.elapsed / MEGA,
        _TIME: times.transit / MEGA,
        "Wait Time(ms)": times.wait / MEGA,
        "Synchronization Time(ms)": times.synchronization / MEGA,
        "Idle Time(ms)": times.idle / MEGA,
        "Wait Time Ratio": ratio(times.wait, times.wait + times.transit),
        "Synchronization Time Ratio": ratio(
            times.synchronization, times.synchronization + times.transit
        ),
    }
    size, first = intern_rows(packets.size.view(np.int64))
    sizes = Texts(b'"%r": [' % megabytes for megabytes in (packets.size[first] / MEGA).tolist())
    counted: _Value = [
        Part("text", size, texts=sizes),
        Part("integer", packets.count, b", "),
        Part("real", packets.duration / MEGA, b"]"),
    ]
    distributions, moved = _lists(counted, packets.slot, len(transports)), {}
    for place, name in enumerate(TRANSPORTS[:SLOTS]):
        own = transports[(rows := slice(place, None, SLOTS))]
        members: dict[str, _Value | Array] = {_SIZE: own.size / MEGA, _TIME: own.duration / MEGA}
        if start is None:
            members = dict(reversed(members.items()))
        else:
            members[_SPEED] = ratio(own.size, own.duration)
            members["Large Packet Ratio"] = own.large_ratio
        moved[name] = _object(members | {"Size Distribution": _braced(distributions, rows)})
    return _object(
        {"Communication Time Info": _object(timed), "Communication Bandwidth Info": _object(moved)}
    )


def _links(links: Links, count: int, more: _Value | None = None) -> _Value:
    names = Texts(b'"%s"' % name.encode() for name in TRANSPORTS)
    members: dict[str, _Value | Array] = {
        "Transport Type": [Part("text", links.transport, missing=b"null", texts=names)],
        _SIZE: links.size / MEGA,
        _TIME: links.duration / MEGA,
        _SPEED: ratio(links.size, links.duration),
    }
    key: _Value = [b'"', Part("integer", links.source, b"-"), Part("integer", links.target, b'": ')]
    return _braced(_lists(key + _object(members, more), links.entry, count))
