"""Every kind of problem and finding, with its severity and remedy. No other can be reported."""

from typing import Literal, NamedTuple

Severity = Literal["error", "warning", "note"]

COPY_AGAIN = "Copy the capture again from where it was recorded, in binary mode or as an archive."
_COPY_ALL = "Copy the whole PROF folder, with the small files beside each data folder."
_UNLESS_DAMAGED = "Copy the capture again if its files are damaged. A writer"
_FLIPS = f"{_UNLESS_DAMAGED} must record each wrap of task ids on both the host and the device."
_STAMP = "Give the info the span's thread_id, and a timestamp above begin_time, up to end_time."

_ERRORS = {
    "truncated": (
        "If this is a copy, copy it again. Otherwise let the job stop profiling before it exits, "
        "and check that its disk has room."
    ),
    "cut_head": "Nothing, if older slices were deleted to save space. Otherwise copy it again.",
    "malformed": f"{COPY_AGAIN} If a program of yours wrote the records, check the field named.",
    "misaligned": COPY_AGAIN,
    "zero_filled": (
        "The machine stopped, or a copy was broken off, before the data reached the disk. "
        "Copy the capture again, or record it again."
    ),
    "more_damage": COPY_AGAIN,
    "size_mismatch": f"{COPY_AGAIN} If you changed the file on purpose, delete its .done marker.",
    "missing_slice": "Copy the whole data folder again, once profiling has stopped.",
    "aged_out": "Raise the collector's storage limit, free some disk, or profile for less long.",
    "bad_dictionary_line": f"{COPY_AGAIN} If you register names, keep line breaks out of them.",
    "bad_metadata": "Restore the file from the original capture.",
    "missing_metadata": _COPY_ALL,
    "old_format": "Read it with the msprof of the CANN release that recorded it.",
    "unknown_chip": "Compare some results with those of the vendor's msprof before you trust them.",
    # Of the analysis.
    "failed_capture": "Mend what the message names, or move the capture out of the folder.",
    "no_device_data": (
        "Copy the whole PROF folder. If the device's logs never existed, record again with task "
        "times switched on, and stop profiling before the job exits."
    ),
    "no_host_data": _COPY_ALL,
    "missing_stream": "Copy the whole data folder again. A writer must report those records too.",
    "counter_gap": (
        "If no file is damaged, the collector fell behind the device: collect less, or for less "
        "long. A writer must count its logs up by 1, modulo 16."
    ),
    "flip_mismatch": _FLIPS,
    "ambiguous_task": f"Give each launch of a stream its own task id. {_FLIPS}",
    "repeated_task_id": f"{_UNLESS_DAMAGED} must give each launch on a 950 a task id of its own.",
    "counter_overflow": "Do not trust the counters of such a kernel. Measure a shorter run of it.",
    "bad_plane": "If a program of yours wrote the records, check their plane_id.",
    "unnamed_hash": (
        "Copy all slices of hash_dic, once profiling has stopped. A writer must get each hash "
        "from the runtime's hash_name, which registers the name."
    ),
    "missing_type_names": "Copy all slices of type_info_dic, once profiling has stopped.",
    "clock_mismatch": "Restore start_info and the start logs from the original capture.",
    "wrong_task_type": f"{_UNLESS_DAMAGED} must give a kernel's track a KERNEL_ task type.",
    "wrong_id_packing": COPY_AGAIN,
    "stray_context": "Report a ContextIdInfo only for a MIX kernel or a fused graph.",
    "overlapping_launches": (
        "End each launch before the next one on its thread, or inside it. In a coroutine, do not "
        "await within a launch."
    ),
    "missing_piece": f"{_UNLESS_DAMAGED} must number the pieces of a message from 0.",
    "ambiguous_marker": "Give each marker of a process its own mark_id.",
    # Of timelines.
    "unplaced_clock": _COPY_ALL,
    "impossible_time": "Copy the capture again. If a program of yours wrote it, check its ticks.",
    # Of `mscodec check`.
    "hash_collision": "Rename one of the two; a character more or less will do.",
    "unpaired_event": (
        "Report two Events with the same level, type, thread_id, request_id and item_id, also "
        "when the call fails."
    ),
    "backward_span": "Read both times from one clock, and begin_time first.",
    "launch_without_task": (
        "Read begin_time before the kernel is launched and end_time after, on the thread that "
        "launches it."
    ),
    "launch_without_info": f"Report a NodeBasicInfo for each launch. {_STAMP}",
    "info_outside_span": f"Report the span too. {_STAMP}",
    "tensor_mismatch": "Copy thread_id, timestamp and op_name from the node's NodeBasicInfo.",
    "unpaired_log": f"{_UNLESS_DAMAGED} must log a begin and an end with the same ids.",
    "task_without_track": f"{_UNLESS_DAMAGED} must report a track with each task's ids.",
    "track_without_task": f"{_UNLESS_DAMAGED} must log each task under the ids of its track.",
    "flip_count": _FLIPS,
}
_WARNINGS = {
    "wrong_hash": (
        "Nothing, if the collector of an embedded chip recorded this. Otherwise restore the "
        "dictionary, or have its writer use hash_name."
    ),
    "bad_text": "Nothing, if names or paths on that machine are not UTF-8. Else copy it again.",
    "unknown_tag": "Copy the capture again. If it is sound, a later torch_npu has added a field.",
    "unpaired_mark": "End each range before profiling stops, and begin it after profiling starts.",
    "unnamed_marker": "Capture graphs while profiling is on, and end each range before it stops.",
    "marker_clock": "Use an mstx mark: aclprofMarkEx reads the wrong clock on this host.",
    "unnamed_type": "Register a name for each level and type that you report.",
    "unregistered_type": "Register a name for the level and type, after profiling has started.",
}
#: Healthy captures have these, so there is nothing to mend.
_NOTES = (
    *("unbegun_span", "running_task", "edge_task", "queued_task", "lone_destruction"),
    *("no_end", "rewritten_text", "missing_shapes", "unread_stream", "no_framework"),
)


class Kind(NamedTuple):
    #: In `mscodec check`, unless the finding gives another for its case.
    severity: Severity
    remedy: str


KINDS = {
    **{name: Kind("error", remedy) for name, remedy in _ERRORS.items()},
    **{name: Kind("warning", remedy) for name, remedy in _WARNINGS.items()},
    **dict.fromkeys(_NOTES, Kind("note", "")),
}


def declared_kind(name: str) -> Kind:
    if name not in KINDS:
        raise ValueError(f"{name!r} is not a declared kind of problem")
    return KINDS[name]
