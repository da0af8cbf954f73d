"""The loops over series of samples. Times are int64 ns, and the least int64 is no time.

Any other time is within 2**62 of 0.
"""

from libc.math cimport NAN
from libc.stdint cimport INT64_MIN, int8_t, int32_t, int64_t, uint32_t, uint64_t
from libc.string cimport memcpy, memset

from mscodec._columns.pointers cimport items

import numpy as np

cdef int64_t FAR = 0x3000000000000000

cdef struct Series:
    int64_t time
    uint64_t interval  # the last one that gave a rate
    int64_t losses  # before its last sample; or UNSEEN or WENT_BACK

cdef struct Latest:
    int64_t time, place

cdef struct Sum:
    uint64_t counts, members

cdef enum:
    UNSEEN = -1
    WENT_BACK = -2


cdef inline bint is_stray(
    int64_t before, int64_t time, int64_t after, int64_t slack
) noexcept nogil:
    cdef bint is_far = time - slack > max(before, after) or time + slack < min(before, after)
    return is_far and before - slack <= after


def is_steady(times, int bits):
    """Whether no time is missing, and each is less than 2**`bits` after the one before."""
    cdef Py_ssize_t i, count = len(times)
    cdef const uint64_t* time = <uint64_t*>items(times, 8, count)
    cdef uint64_t steps = 0
    with nogil:
        for i in range(1, count):
            steps |= time[i] - time[i - 1]
    return not steps >> bits and (not count or <int64_t>time[0] != INT64_MIN)


def unwrap(times, int64_t zero, int64_t period):
    """Add `period` for each wrap of a clock that starts again at the time `zero`.

    A step back over the wrap counts too, so that one damaged time moves no other. A time that
    would then lie before `zero` is erased.
    """
    cdef Py_ssize_t i, count = len(times)
    cdef int64_t* time = <int64_t*>items(times, 8, count)
    cdef int64_t last = min(time[0], time[1]) if count > 1 else zero, added = 0
    cdef int64_t early = zero + period // 16, late = zero + period - period // 16
    with nogil:
        for i in range(count):
            if time[i] == INT64_MIN:
                continue
            if last >= late and time[i] < early:
                added = min(added + period, FAR)
            elif last < early and time[i] >= late:
                added -= period
            last = time[i]
            time[i] = min(last + added, FAR) if added >= 0 else INT64_MIN


def erase_strays(times, int64_t zero, int64_t first, last, int64_t slack):
    """Erase each time that is more than `slack` from two neighbours that agree in their order.

    `first` stands before all, and `last`, unless None, after all. A time of `zero` after any other
    is erased too: it is that of a blank record. The result is how many rows have no time.
    """
    cdef Py_ssize_t i, count = len(times), held = -1, erased = 0
    cdef int64_t* time = <int64_t*>items(times, 8, count)
    cdef int64_t now, before = first, current = zero
    with nogil:
        for i in range(count):
            now = time[i]
            if now == INT64_MIN or (now == zero and current != zero):
                time[i] = INT64_MIN
                erased += 1
                continue
            if held >= 0:
                if is_stray(before, current, now, slack):
                    time[held] = INT64_MIN
                    erased += 1
                else:
                    before = current
            held, current = i, now
    if held >= 0 and last is not None and is_stray(before, current, last, slack):
        time[held] = INT64_MIN
        erased += 1
    return erased


cdef inline bint advance(
    Series* series, uint64_t* cell, int64_t time, int64_t losses, double scale
) noexcept nogil:
    """Turns the count in `cell` into its rate. The result is whether the time went back."""
    cdef uint64_t interval = <uint64_t>time - <uint64_t>series.time
    cdef bint went_back = time < series.time and series.losses != UNSEEN
    cdef double rate = NAN
    if time > series.time and (series.losses == losses or interval // 3 * 2 < series.interval):
        rate, series.interval = <int64_t>cell[0] * scale / <int64_t>interval, interval
    series.time, series.losses = time, WENT_BACK if went_back else losses
    memcpy(cell, &rate, 8)
    return went_back


def to_rates(counts, times, units, events, losses, double scale, origin):
    """Overwrite uint64 counts with float64 rates: `scale` times the count, for each ns.

    A series is one of the uint32 `units`, with an event of 0 or with any other. Its first count
    covers the time since `origin`; if that is None, its rate is NaN. So is that of a time that does
    not advance, and that of an unusually long interval in which the int32 `losses` went up.
    The result is the rates, and how many times went back.
    """
    cdef Py_ssize_t i, count = len(counts), went_back = 0
    cdef Py_ssize_t unit_count = int(units.max(initial=0)) + 1
    cdef uint64_t* cell = <uint64_t*>items(counts, 8, count)
    cdef const int64_t* time = <int64_t*>items(times, 8, count)
    cdef const uint32_t* unit = <uint32_t*>items(units, 4, count)
    cdef const uint32_t* event = <uint32_t*>items(events, 4, count)
    cdef const int32_t* lost = <int32_t*>items(losses, 4, count)
    blank = [0, 0, UNSEEN] if origin is None else [origin, 0, 0]
    states = np.tile(np.array(blank, np.int64), 2 * unit_count)
    cdef Series* every = <Series*>items(states, sizeof(Series), 2 * unit_count)
    cdef Series* series
    with nogil:
        for i in range(count):
            series = every + 2 * <size_t>unit[i] + (event[i] != 0)
            went_back += advance(series, cell + i, time[i], lost[i], scale)
    return counts.view(np.float64), went_back


def add_up(counts, times, units, events, Py_ssize_t unit_count, slots, Py_ssize_t width):
    """Add up the uint32 or uint64 counts of each unit and time, in `width` sums.

    The int8 `slots` give the sum of each event; -1, or no entry, leaves its record out. The result
    has a column for each unit and time: its first record, its sums, and how many records each has.
    """
    cdef Py_ssize_t i, at, count = len(counts), known = len(slots), found = 0, cleared = 0
    cdef bint is_wide = counts.itemsize == 8
    cdef const void* value = items(counts, 8 if is_wide else 4, count)
    cdef const int64_t* time = <int64_t*>items(times, 8, count)
    cdef const uint32_t* unit = <uint32_t*>items(units, 4, count)
    cdef const uint32_t* event = <uint32_t*>items(events, 4, count)
    cdef const int8_t* slot = <int8_t*>items(slots, 1, known)
    # They take no memory until they are written to.
    firsts, sums = np.empty(count, np.int32), np.empty((count, width, 2), np.uint64)
    latest = np.full(2 * unit_count, INT64_MIN, np.int64)
    cdef int32_t* first = <int32_t*>items(firsts, 4, count)
    cdef Latest* latest_of = <Latest*>items(latest, sizeof(Latest), unit_count)
    cdef Latest* own
    cdef Sum* every = <Sum*>items(sums, sizeof(Sum), count * width)
    cdef Sum* total
    with nogil:
        for i in range(count):
            if unit[i] >= unit_count or event[i] >= known or not 0 <= slot[event[i]] < width:
                continue
            own, at = latest_of + unit[i], slot[event[i]]
            if own.time != time[i] or own.place < 0:
                own.time, own.place, first[found] = time[i], found * width, i
                found += 1
                if found * width > cleared:
                    cleared = min(found + 256, count) * width
                    memset(every + own.place, 0, (cleared - own.place) * sizeof(Sum))
            total = every + own.place + at
            total.counts += (<uint64_t*>value)[i] if is_wide else (<uint32_t*>value)[i]
            total.members += 1
    return firsts[:found], sums[:found, :, 0].T, sums[:found, :, 1].T


def spread(times, events, all_times, all_events):
    """Fill two columns that have a row for each of the int32 `events` at each of the `times`."""
    cdef Py_ssize_t i, j, count = len(times), width = len(events)
    cdef const int64_t* time = <int64_t*>items(times, 8, count)
    cdef const int32_t* event = <int32_t*>items(events, 4, width)
    cdef int64_t* time_out = <int64_t*>items(all_times, 8, count * width)
    cdef int32_t* event_out = <int32_t*>items(all_events, 4, count * width)
    cdef int64_t now
    with nogil:
        for i in range(count):
            now = time[i]
            for j in range(width):
                time_out[i * width + j], event_out[i * width + j] = now, event[j]
