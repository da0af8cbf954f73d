"""Choosing trace points."""

import pytest

import mscodec as ms
from mscodec.reporting import Node, TracePointChooser, TracePoints, choose_trace_points


def graph(*nodes):
    """Each node is "name:Type input input"."""
    return [Node(*head.split(":"), inputs) for head, *inputs in map(str.split, nodes)]


TRAINING = graph(
    "next:GetNext", "conv:Conv", "grad:Grad", "cast:Cast", "sum:AllReduce grad", "sgd:SGD"
)
TRAINING_POINTS = TracePoints("conv", "grad", "sgd", ["sum"])
LONE = graph("lone:Assign")


@pytest.mark.parametrize(
    ("nodes", "expected"),
    [
        (TRAINING, ("conv", "grad", "sgd", ["sum"])),
        (graph("a:Add", "b:Add", "c:Add"), ("a", "b", "c", [])),
        (graph("a:InitDataSetQueue", "b:Add", "c:Add"), ("", "b", "c", [])),
        (graph("a:Add", "b:GetNext", "c:Add"), ("a", "b", "c", [])),
        (graph("a:GetNext"), ("", "", "a", [])),
        (LONE, ("lone", "", "lone", [])),
        ([], ("", "", "", [])),
        # The latest feeder of the last communication node, in whatever order it lists them.
        (graph("a:X", "b:X", "c:X", "r:AllReduce b a", "d:X", "e:X"), ("a", "b", "e", ["r"])),
        (graph("a:X", "r:Send a", "b:X", "s:Receive b", "d:X", "e:X"), ("a", "b", "e", ["r", "s"])),
        # No feeder before the last one: not an earlier one's, nor a feeder that comes later.
        (graph("a:X", "r:Send a", "s:Send e w", "d:X", "e:X"), ("a", "d", "e", ["r", "s"])),
        (graph("a:X", "r:Send", "s:Send", "r:Send a", "e:X"), ("a", "a", "e", ["r", "s"])),
    ],
)
def test_points_of_one_graph(nodes, expected):
    points = choose_trace_points(iter(nodes))
    assert (points.fp_start, points.bp_end, points.iter_end, points.communication) == expected
    assert points.valid == all(expected[:3])


def test_communication_types_are_a_setting():
    types = ["AllReduce", "AllGather", "Broadcast", "ReduceScatter", "Send", "Receive", "AllToAll"]
    nodes = [Node(kind.lower(), kind) for kind in types]
    assert choose_trace_points(nodes).communication == [kind.lower() for kind in types[:-1]]
    assert choose_trace_points(nodes, communication_types={"AllToAll"}).communication == [
        "alltoall"
    ]
    chooser = TracePointChooser(communication_types=["Send"])
    assert chooser.choose(0, nodes).communication == ["send"]


@pytest.mark.parametrize("point", ["fp_start", "bp_end", "iter_end"])
def test_overrides(point, monkeypatch):
    variable = f"PROFILING_{point.upper()}"
    monkeypatch.setenv(variable, "cast")
    assert vars(choose_trace_points(TRAINING)) == {**vars(TRAINING_POINTS), point: "cast"}
    assert choose_trace_points(TRAINING, environ={}) == TRAINING_POINTS
    for name in ("typo", ""):
        with pytest.warns(UserWarning, match=f"{variable}='{name}' names no node") as caught:
            points = TracePointChooser(environ={variable: name}).choose(1, TRAINING)
        assert caught[0].filename == __file__
        # With no bp_end, a graph falls back, here to nothing.
        assert getattr(points, point) == name
        assert points.valid == bool(name)


def test_the_fallback_outlasts_any_number_of_one_node_graphs():
    chooser = TracePointChooser()
    assert chooser.choose(0, LONE) == TracePoints("", "", "", [])
    assert chooser.choose(1, TRAINING) == TRAINING_POINTS
    assert [chooser.choose(number, LONE) for number in (2, 3, 4)] == [TRAINING_POINTS] * 3
    assert chooser.choose(5, []) == TRAINING_POINTS
    later = TracePoints("a", "a", "b", [])
    assert chooser.choose(6, graph("a:X", "b:X")) == later == chooser.choose(7, LONE)


def test_points_with_no_fp_start_do_not_replace_complete_ones():
    chooser, queue = TracePointChooser(), graph("a:InitDataSetQueue", "b:X")
    assert chooser.choose(0, queue) == TracePoints("", "a", "b") == chooser.choose(1, LONE)
    chooser.choose(2, TRAINING)
    assert chooser.choose(3, queue) == TracePoints("", "a", "b")
    assert chooser.choose(4, LONE) == TRAINING_POINTS


def test_the_first_step_question():
    chooser = TracePointChooser()
    assert [chooser.is_first_step(number) for number in (1, 1, 2)] == [True, False, True]
    for number, nodes in ((3, TRAINING), (4, LONE), (5, [])):
        chooser.choose(number, nodes)
    assert [chooser.is_first_step(number) for number in (3, 4, 5)] == [False, False, True]


def test_choosers_share_nothing():
    TracePointChooser().choose(1, TRAINING)
    choose_trace_points(TRAINING)
    fresh = TracePointChooser()
    assert fresh.is_first_step(1)
    assert not fresh.choose(2, LONE).valid


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Node("a", "X", "input"), "inputs must be a list of strings"),
        (lambda: Node("a", "X", [Node("b", "X")]), "inputs must be a list of strings"),
        (lambda: Node(None, "X"), "Node.name must be a string"),
        (lambda: TracePoints(fp_start=None), "fp_start must be a string"),
        (lambda: choose_trace_points([("a", "X", [])]), "list of Node"),
        (lambda: choose_trace_points(None), "list of Node"),
        (lambda: choose_trace_points(LONE, communication_types="Send"), "communication_types"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ms.UsageError, match=message):
        call()
