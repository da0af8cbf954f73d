"""A scan takes records in batches, and must still stop at exactly the first odd one."""

import pytest

from mscodec.records import AcceleratorSample, OnChipSample
from mscodec.records._internal import stream_schema

SCHEMA = stream_schema("device", "stars_soc_profile", None)
USUAL, OTHER = OnChipSample().pack(), AcceleratorSample().pack()


@pytest.mark.parametrize("place", [0, 1, 127, 128, 129, 255, 256, 399])
def test_it_stops_at_damage_and_if_asked_at_another_class(place):
    def with_one(record):
        return USUAL * place + record + USUAL * (399 - place)

    stopped, without_signature = (place, 64 * place), USUAL[:2] + bytes(2) + USUAL[4:]
    assert SCHEMA.scan(with_one(OTHER)) == (400, 64 * 400)
    assert SCHEMA.scan(with_one(OTHER), OnChipSample) == stopped
    assert SCHEMA.scan(with_one(without_signature)) == stopped
    assert SCHEMA.scan(with_one(without_signature), OnChipSample) == stopped
