"""The three CommAnalyzer tables."""

from __future__ import annotations

import numpy as np

from mscodec._columns import Array, Names, take, where
from mscodec.export._communication.figures import MEGA, SLOTS, TRANSPORTS, Links, Sheet, ratio
from mscodec.export._communication.steps import TYPES, StepSheet
from mscodec.export._database.writing import Database, Values


def add_tables(database: Database, sheet: Sheet) -> None:
    _add_op_tables(database, sheet, {})
    key = _key(sheet.name, sheet.group, sheet.links.entry)
    database.add("CommAnalyzerMatrix", key | _matrix(sheet, sheet.links))


def add_step_tables(database: Database, sheet: StepSheet) -> None:
    def labels(part: Array) -> dict[str, Array]:
        step, kind = np.divmod(part, len(TYPES))
        codes = sheet.strings.codes
        return {"step TEXT": codes(sheet.steps)[step], "type TEXT": codes(TYPES)[kind]}

    _add_op_tables(database, sheet, labels(sheet.part))
    links = sheet.condensed()
    op_name = np.where(links.op_name < 0, sheet.strings.codes([""]), links.op_name)
    more = _names(labels(links.part) | {"op_name TEXT": op_name})
    columns = _key(links.name, links.group) | _matrix(sheet, links) | more
    database.add("CommAnalyzerMatrix", columns)


def _names(columns: dict[str, Array], rows: Array | None = None) -> dict[str, Values]:
    return {head: Names(codes, rows) for head, codes in columns.items()}


def _key(name: Array, group: Array, rows: Array | None = None) -> dict[str, Values]:
    return _names({"hccl_op_name TEXT": name, "group_name TEXT": group}, rows)


def _moved(sheet: Sheet, transport: Array, size: Array, duration: Array) -> dict[str, Values]:
    return {
        "transport_type TEXT": Names(sheet.strings.codes(TRANSPORTS), transport),
        "transit_size": size / MEGA,
        "transit_time": duration / MEGA,
        "bandwidth": ratio(size, duration),
    }


def _matrix(sheet: Sheet, links: Links) -> dict[str, Values]:
    ranks: dict[str, Values] = {"src_rank TEXT": links.source, "dst_rank TEXT": links.target}
    return ranks | _moved(sheet, links.transport, links.size, links.duration)


def _add_op_tables(database: Database, sheet: Sheet, labels: dict[str, Array]) -> None:
    times, transports, packets = sheet.figures
    timed: dict[str, Values] = {
        "start_timestamp": sheet.start // 1000 + sheet.start % 1000 / 1000,
        "elapse_time": times.elapsed / MEGA,
        "transit_time": times.transit / MEGA,
        "wait_time": times.wait / MEGA,
        "synchronization_time": times.synchronization / MEGA,
        "idle_time": times.idle / MEGA,
    }
    database.add("CommAnalyzerTime", _key(sheet.name, sheet.group) | timed | _names(labels))

    is_bare = (transports.size != 0) | (transports.duration != 0)
    is_bare[packets.slot] = False
    slot = np.append(packets.slot, where(is_bare))
    order = np.argsort(slot, kind="stable").astype(np.int32)
    slot, packet = slot[order], np.where(order < len(packets), order, np.int32(-1))
    (op, transport), own = np.divmod(slot, SLOTS), transports.take(slot)
    sized: dict[str, Values] = {
        "large_packet_ratio": own.large_ratio,
        "package_size": take(packets.size, packet, 0) / MEGA,
        "count NUMERIC": take(packets.count, packet, 0),
        "total_duration": take(packets.duration, packet, 0) / MEGA,
    }
    moved = _moved(sheet, transport, own.size, own.duration)
    columns = _key(sheet.name, sheet.group, op) | moved | sized | _names(labels, op)
    database.add("CommAnalyzerBandwidth", columns)
