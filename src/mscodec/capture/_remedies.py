"""What to do about each kind of problem. A layer that adds a kind adds its remedy here."""

_COPY_AGAIN = "Copy the capture again from where it was recorded, in binary mode or as an archive."

REMEDIES = {
    "truncated": (
        "If this is a copy, copy it again. Otherwise let the job stop profiling before it exits, "
        "and check that its disk has room."
    ),
    "cut_head": "Nothing, if older slices were deleted to save space. Otherwise copy it again.",
    "malformed": f"{_COPY_AGAIN} If a program of yours wrote the records, check the field named.",
    "misaligned": _COPY_AGAIN,
    "zero_filled": (
        "The machine stopped, or a copy was broken off, before the data reached the disk. "
        "Copy the capture again, or record it again."
    ),
    "more_damage": _COPY_AGAIN,
    "size_mismatch": f"{_COPY_AGAIN} If you changed the file on purpose, delete its .done marker.",
    "missing_slice": "Copy the whole data folder again, once profiling has stopped.",
    "aged_out": "Raise the collector's storage limit, free some disk, or profile for less long.",
    "bad_dictionary_line": f"{_COPY_AGAIN} If you register names, keep line breaks out of them.",
    "bad_metadata": "Restore the file from the original capture.",
    "missing_metadata": "Copy the whole PROF folder, with the small files beside each data folder.",
    "old_format": "Read it with the msprof of the CANN release that recorded it.",
    "unknown_chip": "Compare some results with those of the vendor's msprof before you trust them.",
}
