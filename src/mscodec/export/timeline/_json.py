"""Writes placed scenes as Chrome trace events."""

from __future__ import annotations

import json
from collections.abc import Callable, Iterable
from itertools import groupby
from json.encoder import encode_basestring
from typing import Any

import numpy as np

from mscodec._columns import NULL, take
from mscodec._text import as_utf8
from mscodec.export._text.chunks import Part, Parts, write_chunks
from mscodec.export._text.lines import Printer, Texts
from mscodec.export.timeline._deflate import Sink
from mscodec.export.timeline._model import Arg, Text
from mscodec.export.timeline._placed import Ends, PlacedCounter, PlacedScene, PlacedSlices

_STYLES = {"i": "integer", "u": "unsigned", "f": "real"}


class JsonWriter:
    #: Viewers print an id after the name, where a small one would look like a stream or a plane.
    first_id = 1000

    def __init__(self, sink: Sink, origin: int | None, vendor: bool) -> None:
        self._sink, self._vendor = sink, vendor
        self._comma, self._quote = (b",", b'"') if vendor else (b",\n", b"")
        self._is_empty = True
        # A text, as JavaScript would round the number.
        other = json.dumps({"origin_unix_ns": None if origin is None else str(origin)})
        self._put(b"[" if vendor else b'{"otherData":%s,"traceEvents":[\n' % other.encode())

    def write(self, scene: PlacedScene) -> None:
        self._names(scene)
        for placed in scene.slices:
            self._slices(placed)
        for counter in scene.counters:
            self._counter(counter)
        for ends in scene.ends:
            self._ends(ends)

    def finish(self) -> None:
        self._put(b"]" if self._vendor else b"\n]}\n")
        self._sink.finish()

    def _names(self, scene: PlacedScene) -> None:
        events = []

        def add(name: bytes, pid: int, tid: int, key: bytes, value: str | int) -> None:
            form = b'{"name":"%s","pid":%d,"tid":%d,"ph":"M","args":{"%s":%s}}'
            text = _quoted(value) if isinstance(value, str) else b"%d" % value
            events.append(form % (name, pid, tid, key, text))

        for group in scene.groups:
            tid = 0 if self._vendor else group.pid
            # Perfetto does not show the labels of a JSON file.
            name = group.title if group.needs_label else group.name
            add(b"process_name", group.pid, tid, b"name", name)
            add(b"process_labels", group.pid, tid, b"labels", group.label)
            add(b"process_sort_index", group.pid, tid, b"sort_index", group.sort_index)
        tracks = {(t.pid, t.tid): t for placed in scene.slices for t in placed.tracks}
        for (pid, tid), track in sorted(tracks.items()):
            add(b"thread_name", pid, tid, b"name", track.name)
            add(b"thread_sort_index", pid, tid, b"sort_index", track.sort_index or tid)
        self._put((b"" if self._is_empty else self._comma) + self._comma.join(events))
        self._is_empty = False

    def _slices(self, placed: PlacedSlices) -> None:
        slices = placed.slices

        def once(parts: list[Part | bytes]) -> Part:
            texts = Printer().texts(parts, len(slices.lane))
            return Part("text", slices.kind, texts=texts)

        head = once([self._comma + b'{"name":', _text(slices.name)]).texts
        tracks = _tracks(placed, b'"ts":' + self._quote)
        pieces: list[tuple[bool, list[Part | bytes]]] = [(True, [b',"ph":"X"'])]
        if slices.category:
            pieces.append((True, [b',"cat":', _text(slices.category)]))
        pieces.append((True, [b',"args":{']))
        pieces += [(arg.by_kind, _arg(arg, not i)) for i, arg in enumerate(slices.args)]
        tail: list[Part | bytes] = []
        for by_kind, group in groupby(pieces, key=lambda piece: piece[0]):
            parts = [part for _, piece in group for part in piece]
            tail += [once(parts)] if by_kind else parts
        tail = _joined([*tail, b"}}"])

        def some(chunk: slice) -> Parts:
            rows = placed.order[chunk]
            start, kind = take(slices.start, rows), take(slices.kind, rows)

            def at_rows(part: Part) -> Part:
                is_kind = part.values is slices.kind
                return part._replace(values=kind if is_kind else take(part.values, rows))

            return [
                Part("text", kind, texts=head),
                Part("text", take(placed.track, rows), texts=tracks),
                Part("micros", start + placed.shift, self._quote + b',"dur":'),
                Part("micros", take(slices.end, rows) - start),
                *(part if isinstance(part, bytes) else at_rows(part) for part in tail),
            ]

        self._print(len(placed.order), some)

    def _counter(self, placed: PlacedCounter) -> None:
        counter, pid = placed.counter, placed.track.pid
        head = b'{"name":%s,"pid":%d,' % (_quoted(counter.name), pid)
        head += b'"tid":%d,"ts":%s' % (0 if self._vendor else pid, self._quote)
        args = {counter.unit: counter.values, **counter.more}
        keys = [b"%s:" % _quoted(unit) for unit in args]
        middle = self._quote + b',"ph":"C","args":{' + keys[0]
        ends = [*(b"," + key for key in keys[1:]), b"}}"]
        self._print(
            len(counter.start),
            lambda rows: [
                self._comma + head,
                Part("micros", counter.start[rows] + placed.shift, middle),
                *(
                    Part(_STYLES[values.dtype.kind], values[rows], end, b"0" + end)
                    for values, end in zip(args.values(), ends, strict=True)
                ),
            ],
        )

    def _ends(self, ends: Ends) -> None:
        placed, quote, category = ends.placed, self._quote, _quoted(ends.category)
        phase = b"f" if ends.is_head else b"s"
        close = b',"bp":"e"}' if ends.is_head or ends.name else b"}"
        # CANN has the id as a text, and in the name too. torch_npu has a plain number.
        id_quote = b"" if ends.name else quote
        tracks = _tracks(placed, b'"ph":"%s","cat":%s,"id":%s' % (phase, category, id_quote))
        name = self._comma + b'{"name":' + _quoted(ends.name or ends.category)

        def some(chunk: slice) -> Parts:
            rows, ids = ends.rows[chunk], ends.ids[chunk]
            return [
                *([name[:-1], Part("unsigned", ids, b'"')] if id_quote else [name]),
                Part("text", take(placed.track, rows), texts=tracks),
                Part("unsigned", ids, id_quote + b',"ts":' + quote),
                Part("micros", take(placed.slices.start, rows) + placed.shift, quote + close),
            ]

        self._print(len(ends.rows), some)

    def _print(self, count: int, parts: Callable[[slice], Parts]) -> None:
        def piece(printer: Printer, rows: slice) -> Any:
            return self._sink.prepare(printer.print(parts(rows), rows.stop - rows.start))

        write_chunks(count, Printer, piece, self._sink.write)

    def _put(self, text: bytes) -> None:
        self._sink.write(self._sink.prepare(text))


def _quoted(text: str) -> bytes:
    try:
        return encode_basestring(text).encode()
    except UnicodeEncodeError:
        return encode_basestring(as_utf8(text).decode()).encode()


def _text(text: Text) -> Part:
    return Part("text", text.codes, texts=Texts(map(_quoted, text.texts)))


def _tracks(placed: PlacedSlices, suffix: bytes) -> Texts:
    return Texts(b',"pid":%d,"tid":%d,%s' % (t.pid, t.tid, suffix) for t in placed.tracks)


def _arg(arg: Arg, is_first: bool) -> list[Part | bytes]:
    """NaN is printed as null. So is an absent first arg, as the next one starts with a comma."""
    if isinstance(arg.values, Text):
        value = _text(arg.values)
    else:
        value = Part(_STYLES[arg.values.dtype.kind], arg.values)
    comma = b"" if is_first else b","
    if isinstance(arg.name, str) and arg.present is None:
        return [comma + _quoted(arg.name) + b":", value._replace(missing=b"null")]

    count = len(value.values)
    name = Text(np.zeros(count, np.int32), [arg.name]) if isinstance(arg.name, str) else arg.name
    present = np.ones(count, bool) if arg.present is None else arg.present
    keys = [comma + _quoted(text) + b":" for text in name.texts]
    has_value = present & np.isfinite(value.values)
    codes = np.where(present | is_first, name.codes + len(keys) * ~has_value, -1)
    if value.style == "unsigned":  # which has no special value for a missing one
        value = Part("text", np.arange(count), texts=Printer().texts([value], count))
    none: Any = {"text": -1, "integer": np.int64(NULL), "real": np.nan}[value.style]
    return [
        Part("text", codes, texts=Texts([*keys, *(key + b"null" for key in keys)])),
        value._replace(values=np.where(has_value, value.values, none)),
    ]


def _joined(parts: Iterable[Part | bytes]) -> list[Part | bytes]:
    """The parts, with each literal as a suffix of the column before it, which prints faster."""
    result: list[Part | bytes] = []
    for part in parts:
        if isinstance(part, bytes) and result and isinstance(last := result[-1], Part):
            result[-1] = last._replace(suffix=last.suffix + part, missing=last.missing + part)
        else:
            result.append(part)
    return result
