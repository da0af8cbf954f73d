"""The tables that torch_npu adds to CANN's. In these, a missing value is NULL."""

from __future__ import annotations

from mscodec._columns import NULL, Array, Columns, Names, Numbers
from mscodec.analysis._internal import TABLES, Analysis, is_in_time, step_ranges
from mscodec.export._database.torch_calls import add_calls, global_threads
from mscodec.export._database.writing import Database, Values
from mscodec.export._torch.memory import TOTALS, allocations, memory_rows


def add_torch_tables(database: Database, analysis: Analysis) -> None:
    add_calls(database, analysis)
    steps = step_ranges(analysis)
    is_chosen = analysis.selection.has_steps(steps.number)
    steps = steps.take(is_chosen & is_in_time(analysis, steps.start, steps.end))
    database.add("STEP_TIME", {"id": steps.number, "startNs": steps.start, "endNs": steps.end})

    pauses = TABLES["gc_pauses"].rows(analysis)
    threads = global_threads(Columns(process_id=pauses.process_id, thread_id=pauses.process_id))
    database.add("GC_RECORD", {"startNs": pauses.start, "endNs": pauses.end, "globalTid": threads})
    _add_memory(database, analysis)


def _add_memory(database: Database, analysis: Analysis) -> None:
    def numbers(**columns: Array) -> dict[str, Values]:
        return {head: Numbers(values, values != NULL) for head, values in columns.items()}

    def totals(rows: Columns, head: str, prefix: str = "") -> dict[str, Values]:
        return numbers(**{head + name.title(): getattr(rows, prefix + name) for name in TOTALS})

    records = memory_rows(analysis)
    columns: dict[str, Values] = {"component": Names(records.component)}
    columns |= numbers(timestamp=records.time) | totals(records, "total")
    columns |= numbers(streamPtr=records.stream, deviceId=records.device)
    database.add("MEMORY_RECORD", columns)

    lives = allocations(analysis)
    columns = {"name": Names(lives.name)}
    columns |= numbers(
        size=lives.size,
        allocationTime=lives.time,
        releaseTime=lives.release_time,
        activeReleaseTime=lives.reuse_time,
        duration=lives.duration,
        activeDuration=lives.active_duration,
    )
    columns |= totals(lives, "allocationTotal") | totals(lives, "releaseTotal", "release_")
    columns |= numbers(streamPtr=lives.stream, deviceId=lives.device)
    database.add("OP_MEMORY", columns, missing="")
