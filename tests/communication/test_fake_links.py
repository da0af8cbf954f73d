"""What the fake NPU gives the vendor's tools for their matrix."""

import pytest
from scenes import rows

import mscodec as ms
from mscodec.reporting import simulate


def test_each_simulated_rank_copies_to_itself_in_each_group(tmp_path):
    simulate(tmp_path, tasks=400, ranks=3)
    links = rows(ms.load(tmp_path).communication_links, "rank", "group", "remote_rank", "link_type")
    assert sorted(links) == [
        (rank, group, remote, "ON_CHIP" if remote == rank else "HCCS")
        for rank in range(3)
        for group in ("hccl_world_group", "weight_shards")
        for remote in range(3)
    ]


def test_a_local_copy_moves_the_rank_s_own_share():
    npu = ms.FakeRuntime()
    group = npu.group("world", size=4)
    group.run("AllGather", 1000)
    (part,) = group.run("AllGather", 1000, local_copy=True)
    assert len(part.tasks) == 4
    assert rows(ms.load(npu).communication_links, "link_type", "transfers", "bytes") == [
        ("ON_CHIP", 1, 500),
        ("HCCS", 2, 4000),
    ]
    with pytest.raises(TypeError, match="local_copy"):
        group.run("AllGather", 1000, local_copy="no")
