"""Long lists, cut into records and joined again."""

from itertools import zip_longest

import pytest

import mscodec as ms

each_kind = pytest.mark.parametrize(
    ("split", "join", "field", "size", "item"),
    [
        (ms.split_tensors, ms.join_tensors, "tensors", 5, lambda i: ms.Tensor([i + 1])),
        (ms.split_fusion_ops, ms.join_fusion_ops, "fusion_op_ids", 8, lambda i: 2**63 + i),
        (ms.split_context_ids, ms.join_context_ids, "context_ids", 55, int),
    ],
    ids=["tensors", "fusion", "contexts"],
)


@each_kind
@pytest.mark.parametrize("count", [0, 1, 5, 6, 8, 9, 55, 56, 440, 441])
def test_there_and_back(split, join, field, size, item, count):
    items = [item(i) for i in range(count)]
    records = split(iter(items), op_name=1, timestamp=2, thread_id=3)
    full, rest = divmod(count, size)
    assert [len(getattr(r, field)) for r in records] == [size] * full + [rest] * (rest > 0)
    decoded = ms.unpack_many(ms.pack_many(records), "additional")
    assert join(decoded) == ({(1, 2, 3): items} if items else {})


@each_kind
def test_the_records_of_operators_may_be_interleaved(split, join, field, size, item):
    keys = [(1, 1, 1), (2, 1, 1), (1, 2, 1), (1, 1, 2)]
    expected = {key: [item(n + i) for i in range(n * size + 1)] for n, key in enumerate(keys)}
    batches = [split(v, op_name=k[0], timestamp=k[1], thread_id=k[2]) for k, v in expected.items()]
    assert join(r for turn in zip_longest(*batches) for r in turn if r is not None) == expected


@each_kind
def test_wrong_input(split, join, field, size, item):
    for items in (item(1), "ab", {item(1)}):
        with pytest.raises(ms.FieldTypeError, match=f"{field} must be a sequence"):
            split(items)
    with pytest.raises(ms.FieldTypeError, match="no field 'name'"):
        split([item(1)], name=1)
    with pytest.raises(ms.FieldTypeError, match="records, not NodeBasicInfo"):
        join([ms.NodeBasicInfo()])
