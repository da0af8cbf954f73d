"""The tags of step marks, as the vendor's analyser reads them."""

FP_START, BP_END, ITERATION_END = 2, 3, 4
STEP_START, STEP_END = 60000, 60001
_FIRST_REDUCE, _MOST_REDUCES = 10000, 5000


def reduce_tag(index: int) -> int:
    """The tag at the start of a step's reduce. That at its end is 1 more."""
    return _FIRST_REDUCE + 2 * (index % _MOST_REDUCES)
