"""Plain readers of both timeline formats, which see a file as a viewer does."""

import gzip
import json
import struct
import zlib
from collections import defaultdict
from dataclasses import dataclass, field
from decimal import Decimal

from mscodec.export import write_timeline


@dataclass
class Slice:
    process: str
    label: str
    lane: str
    name: str
    start: int
    end: int
    args: dict
    category: str | None = None
    #: Tells lanes of one name apart, and orders them.
    track: int = field(default=0, compare=False)


@dataclass
class Trace:
    origin: int | None
    slices: list = field(default_factory=list)
    #: Pairs of slices.
    arrows: list = field(default_factory=list)
    #: (label, name, time, value)
    counters: list = field(default_factory=list)

    def of(self, process):
        own = (s for s in self.slices if s.process == process)
        return sorted(own, key=lambda s: (s.label, s.track, s.start, -s.end))

    def named(self, name):
        (only,) = (s for s in self.slices if s.name == name)
        return only


def drawn(profile, path, **options):
    return read(write_timeline(profile, path, **options))


def read(path):
    return read_protobuf(path.read_bytes()) if path.suffix == ".pftrace" else read_json(path)


def strict_json(path):
    def refuse(constant):
        raise ValueError(f"{constant} is not JSON")

    def unique(pairs):
        assert len(dict(pairs)) == len(pairs), pairs
        return dict(pairs)

    data = gzip.decompress(path.read_bytes()) if path.suffix == ".gz" else path.read_bytes()
    return json.loads(data.decode(), parse_constant=refuse, object_pairs_hook=unique)


def ns(microseconds):
    return int(Decimal(str(microseconds)) * 1000)


def read_json(path):
    whole = strict_json(path)
    is_vendors = isinstance(whole, list)
    events = whole if is_vendors else whole["traceEvents"]
    origin = None if is_vendors else whole["otherData"]["origin_unix_ns"]
    trace, told = Trace(origin and int(origin)), {}
    for event in (e for e in events if e["ph"] == "M"):
        key = event["name"], event["pid"], event["tid"] * event["name"].startswith("thread")
        assert key not in told
        (told[key],) = event["args"].values()
    begun, tails, heads = defaultdict(list), {}, []
    for event in (e for e in events if e["ph"] != "M"):
        pid, tid, start = event["pid"], event["tid"], ns(event["ts"])
        label = told["process_labels", pid, 0]
        if event["ph"] == "X":
            process = told["process_name", pid, 0].removesuffix(f" ({label})")
            names = process, label, told["thread_name", pid, tid], event["name"]
            end = start + ns(event["dur"])
            trace.slices.append(Slice(*names, start, end, event["args"], event.get("cat"), tid))
            begun[pid, tid, start].append(trace.slices[-1])
        elif event["ph"] == "C":
            ((unit, value),) = event["args"].items()
            trace.counters.append((label, f"{event['name']} {unit}", start, value))
        elif event["ph"] == "s":
            assert (event["cat"], event["id"]) not in tails
            tails[event["cat"], event["id"]] = pid, tid, start
        else:
            heads.append(((event["cat"], event["id"]), (pid, tid, start)))
    trace.arrows = [(begun[tails[key]][-1], begun[place][-1]) for key, place in heads]
    return trace


def fields(data):
    """The values of a protobuf message, as lists by field number."""
    found, at = defaultdict(list), 0

    def varint():
        nonlocal at
        value = shift = 0
        while True:
            byte, at = data[at], at + 1
            value, shift = value | (byte & 127) << shift, shift + 7
            if byte < 128:
                return value

    while at < len(data):
        number, wire_type = divmod(varint(), 8)
        if wire_type == 0:
            found[number].append(varint())
        else:
            size = {1: lambda: 8, 2: varint}[wire_type]()
            assert at + size <= len(data)
            found[number].append(data[at : (at := at + size)])
    return found


def packets(data):
    for packet in map(fields, fields(data)[1]):
        yield from packets(zlib.decompress(packet[50][0])) if 50 in packet else [packet]


def signed(value):
    return value - (value >> 63 << 64)


def double(data):
    return struct.unpack("<d", data)[0]


def read_protobuf(data):
    trace, tracks, interned, events = Trace(None), {}, None, []
    for packet in packets(data):
        assert packet[10] == [1]
        for snapshot in packet[6]:
            clocks = {clock[1][0]: clock[2][0] for clock in map(fields, fields(snapshot)[1])}
            assert clocks[6] == 0
            trace.origin = clocks.get(1)
        for track in map(fields, packet[60]):
            assert track[1][0] not in tracks
            tracks[track[1][0]] = track
        if packet[13] == [1]:
            interned = defaultdict(dict)
        for tables in map(fields, packet[12]):
            for table, entries in tables.items():
                interned[table] |= {e[1][0]: e[2][0].decode() for e in map(fields, entries)}
        events += [(packet[8][0], fields(event), interned) for event in packet[11]]

    stacks, tails = defaultdict(list), {}
    for time, event, texts in sorted(events, key=lambda event: event[0]):
        (kind,), (uuid,) = event[9], event[11]
        lane = tracks[uuid][2][0].decode()
        process, _, label = tracks[tracks[uuid][5][0]][2][0].decode()[:-1].partition(" (")
        if kind == 4:
            value = signed(event[30][0]) if event[30] else double(event[44][0])
            trace.counters.append((label, lane, time, value))
        elif kind == 2:
            stacks[uuid].pop().end = time
        else:
            values = {3: int, 4: signed, 5: double, 17: texts[29].__getitem__}
            args = {}
            for arg in map(fields, event[4]):
                name = texts[3][arg.pop(1)[0]]
                ((number, (value,)),) = arg.items()
                args[name] = values[number](value)
            category = texts[1][event[3][0]] if event[3] else None
            names = process, label, lane, texts[2][event[10][0]]
            trace.slices.append(own := Slice(*names, time, None, args, category, uuid))
            stacks[uuid].append(own)
            for flow in event[47]:
                if (tail := tails.setdefault(flow, own)) is not own:
                    trace.arrows.append((tail, own))
                    tails[flow] = own
    assert not any(stacks.values())
    return trace
