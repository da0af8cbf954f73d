"""The numbers in the records of markers."""

#: The `info_type` of a `TxInfo`.
STAMP, MSTX = 0, 1
#: Its `event_type`, and the vendor's names for those.
MARK, PUSH_POP, RANGE, EXTENDED_MARK = range(4)
EVENT_NAMES = {MARK: "marker", PUSH_POP: "push/pop", RANGE: "start/end", EXTENDED_MARK: "marker_ex"}
#: The tags of its step marks. Before CANN 9.1 the ends of a range have `POINT_TAG` too.
TAGS = POINT_TAG, RANGE_TAG = 11, 12


def event_name(event_type: int) -> str:
    return EVENT_NAMES.get(event_type, str(event_type))
