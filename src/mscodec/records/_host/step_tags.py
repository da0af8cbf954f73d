"""The tags of step marks, as the vendor's analyser reads them."""

MODEL_START, MODEL_END, FP_START, BP_END, ITERATION_END = range(5)
#: From here up to STEP_START, an even tag starts a range and an odd one ends it.
FIRST_REDUCE, FIRST_FETCH = 10000, 20000
STEP_START, STEP_END = 60000, 60001


def reduce_tag(index: int) -> int:
    """The tag at the start of a step's reduce. That at its end is 1 more."""
    return FIRST_REDUCE + 2 * index % (FIRST_FETCH - FIRST_REDUCE)
