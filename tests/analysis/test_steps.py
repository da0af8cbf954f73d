import pytest
from scenes import EPOCH, rows


def steps_of(scene, *marks, columns=("step", "start", "duration_ns")):
    for mark in marks:
        scene.mark(*mark)
    return rows(scene.load().steps, *columns)


@pytest.mark.parametrize(
    ("marks", "steps"),
    [
        ([(10, 0), (20, 1), (30, 0), (45, 1), (50, 0)], [(1, 10, 10), (2, 30, 15)]),
        ([(10, 0), (20, 4), (35, 4), (40, 1)], [(1, 10, 10), (2, 20, 15)]),
        ([(10, 0), (20, 4), (22, 1), (25, 0), (35, 4)], [(1, 10, 10), (2, 25, 10)]),
        ([(5, 1), (6, 11), (10, 0), (20, 1)], [(1, 10, 10)]),
        ([(-10, 0), (5, 1), (10, 0), (20, 1)], [(2, 10, 10)]),
    ],
    ids=["by model end", "by iteration end", "moved start", "stray marks", "begun too early"],
)
def test_iterations(scene, marks, steps):
    assert steps_of(scene, *marks) == steps


def test_phases_and_the_wait_for_data(scene):
    marks = [(10, 0), (12, 2), (18, 3), (20, 4), (27, 2), (33, 3), (38, 4)]
    columns = "fp_to_bp_ns", "refresh_ns", "data_wait_ns"
    assert steps_of(scene, *marks, columns=columns) == [(6, 2, None), (6, 5, 7)]


def test_overlapping_iterations_take_their_marks_oldest_first(scene):
    marks = [(10, 0), (11, 2), (12, 0), (13, 2), (14, 3), (15, 4), (18, 3), (19, 4)]
    assert steps_of(scene, *marks, columns=("start", "fp_to_bp_ns")) == [(10, 3), (12, 5)]


def test_reduces_pair_on_their_own_streams(scene):
    reduces = [
        (11, 10000, 1, 0, 2),
        (12, 10002, 1, 0, 3),
        (15, 10001, 1, 0, 2),
        (19, 10003, 1, 0, 3),
    ]
    marks = [(10, 0), *reduces, (13, 20000), (14, 20001), (20, 1)]
    ((found, fetches),) = steps_of(scene, *marks, columns=("reduces", "data_fetches"))
    assert [(x["start_ns"] - EPOCH, x["duration_ns"]) for x in found] == [(11, 4), (12, 7)]
    assert fetches == [{"start_ns": EPOCH + 13, "duration_ns": 1}]


def test_steps_that_the_application_marks_pair_by_index(scene):
    marks = [(10, 60000, 1, 7), (20, 60001, 1, 7), (30, 60000, 1, 8)]
    assert steps_of(scene, *marks) == [(7, 10, 10)]


def test_models_count_apart(scene):
    marks = [(10, 0, 1), (11, 0, 2), (15, 1, 2), (20, 1, 1)]
    assert steps_of(scene, *marks, columns=("model_id", "step")) == [(2, 1), (1, 1)]
