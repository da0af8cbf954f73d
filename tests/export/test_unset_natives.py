"""The native classes of analysis and export do not crash when they are made or called wrongly."""

import subprocess
import sys

PROGRAM = """
import contextlib, itertools
import numpy as np
from mscodec._columns import gather
from mscodec._columns import interning, pool
from mscodec.analysis._host import tensor_lists
from mscodec.analysis._device import logs
from mscodec.analysis._reading import records
from mscodec._columns import search
from mscodec.export._text import buffer as _buffer
from mscodec.export._text import lines as _lines
from mscodec.export.timeline import _nesting, _packets

ints, longs = np.zeros(1, np.int32), np.zeros(1, np.uint64)
VALUES = [None, ints, longs, 1, []]

def misuse(call):
    for count in range(6):
        for arguments in itertools.product(VALUES, repeat=count):
            with contextlib.suppress(Exception):
                call(*arguments)

things = [
    _lines.Texts([b"a"]), _packets.Events(longs, longs, 0, ints, []), search.KeyIndex(longs),
    search.SpanIndex(longs, longs, ints, 1), logs.LogPairer("stars", False),
    records.RecordInterner([bytes(8)]),
]
for module in (
    *(gather, interning, logs, pool, records, search, tensor_lists),
    *(_buffer, _lines, _nesting, _packets),
):
    for thing in vars(module).values():
        if getattr(thing, "__module__", None) == module.__name__ and "__pyx" not in thing.__name__:
            misuse(thing)
            if isinstance(thing, type):
                with contextlib.suppress(TypeError):
                    things.append(thing.__new__(thing))
VALUES += [things[1]]
for thing in things:
    for name in dir(thing):
        if callable(method := getattr(thing, name)) and name[0] != "_":
            misuse(method)
    for use in (len, bytes, lambda thing: thing + thing):
        with contextlib.suppress(Exception):
            use(thing)
for texts in (None, _lines.Texts.__new__(_lines.Texts)):
    with contextlib.suppress(TypeError):
        _lines.Printer().print([("text", ints, b"", b"", texts)], 1)
print(len(things))
"""


def test_none_and_unset_objects_raise_and_do_not_crash():
    assert int(subprocess.check_output([sys.executable, "-c", PROGRAM])) > 6
