"""The native reader of type names takes only what the careful one takes, and reads it alike."""

import random

from mscodec.capture._names.lines import parse_all, parse_lines

NUMBERS = [b"0", b"7", b"00012", b"65535", b"65536", b"4294967295", b"4294967296", b"1" * 11, b""]
NAMES = [b"", b"launch", b"a:b_c", "\u00e9\u2028".encode(), b"\xff\xc3", b"1_2:x"]


def test_it_agrees_with_the_pattern():
    rng, taken = random.Random(0), 0
    for _ in range(5000):
        lines = [
            b"%s_%s:%s\n" % (rng.choice(NUMBERS), rng.choice(NUMBERS), rng.choice(NAMES))
            for _ in range(rng.randint(1, 2))
        ]
        data = bytearray(b"".join(lines))
        if rng.random() < 0.3:
            data[rng.randrange(len(data) - 1)] = rng.choice(b"_: -x\n9")
        careful = parse_lines(bytes(data), hashed=False)
        expected = dict(careful) if len(careful) == data.count(b"\n") else None
        assert parse_all(bytes(data), hashed=False) == expected
        taken += expected is not None
    assert taken > 500


def test_a_line_with_no_end_is_left_to_the_careful_reader():
    assert parse_all(b"1_2:a\n3_4:b", hashed=False) is None
