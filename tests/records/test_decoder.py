"""The incremental decoder at damage, and at the end of its stream."""

import pytest

import mscodec as ms

RECORDS = [ms.NodeBasicInfo(thread_id=i) for i in range(3)]
DATA = ms.pack_many(RECORDS)


def test_a_byte_at_a_time_from_a_buffer_that_is_reused():
    decoder, chunk, records = ms.Decoder("compact"), bytearray(1), []
    for chunk[0] in DATA:
        records += decoder.feed(chunk)
    assert records == RECORDS


@pytest.mark.parametrize("cut", [0, 1, 64, 65])
def test_going_on_after_damage(cut):
    data, decoder = DATA[:64] + bytes(64) + DATA[64:], ms.Decoder("compact")
    records = decoder.feed(data[:cut])
    with pytest.raises(ms.MalformedError, match="offset 64:") as caught:
        decoder.feed(data[cut:])
    assert records + caught.value.records == RECORDS[:1]
    with pytest.raises(ms.MalformedError, match="offset 64:"):
        decoder.feed(b"")
    decoder.skip(64)
    with pytest.raises(ms.UsageError, match="2 whole records are pending"):
        decoder.close()
    assert decoder.feed(b"") == RECORDS[1:]
    assert (decoder.offset, decoder.pending) == (256, 0)


def test_a_stream_that_ends_inside_a_record():
    decoder = ms.Decoder("compact")
    assert decoder.feed(DATA[:-7]) == RECORDS[:2]
    with pytest.raises(ms.TruncatedError, match=r"offset 128: it needs 64 bytes.* after 57"):
        decoder.close()
    with pytest.raises(ms.UsageError, match="57 are pending"):
        decoder.skip(58)
