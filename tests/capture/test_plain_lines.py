"""The native readers of names take only what the careful one takes, and read it alike."""

import random

import pytest

from mscodec.capture._names.lines import parse_all, parse_lines

NUMBERS = [b"0", b"7", b"00012", b"65535", b"65536", b"4294967295", b"4294967296", b"1" * 11, b""]
NAMES = [b"", b"launch", b"a:b_c", "\u00e9\u2028".encode(), b"\xff\xc3", b"1_2:x"]


HASHES = [*NUMBERS, *(b"%d" % n for n in (2**64 - 1, 2**64, 10**20 - 1, 10**20)), b"0" * 21]


@pytest.mark.parametrize("hashed", [False, True])
def test_it_agrees_with_the_pattern(hashed):
    rng, taken = random.Random(0), 0

    def key():
        return rng.choice(HASHES) if hashed else b"_".join(rng.choices(NUMBERS, k=2))

    for _ in range(5000):
        lines = [b"%s:%s\n" % (key(), rng.choice(NAMES)) for _ in range(rng.randint(1, 2))]
        data = bytearray(b"".join(lines))
        if rng.random() < 0.3:
            data[rng.randrange(len(data) - 1)] = rng.choice(b"_: -x\n9")
        careful = parse_lines(bytes(data), hashed)
        expected = dict(careful) if len(careful) == data.count(b"\n") else None
        found = parse_all(bytes(data), hashed)
        assert (found and dict(found.items())) == expected
        taken += expected is not None
    assert taken > 500


def test_a_line_with_no_end_is_left_to_the_careful_reader():
    assert parse_all(b"1_2:a\n3_4:b", hashed=False) is None
    assert parse_all(b"1:a\n3:b", hashed=True) is None
