import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support import CONNECT_FOUR, position

from plyforge.learning.episodes.examples import Examples
from plyforge.learning.episodes.trajectory import Trajectory

VALUES = st.floats(-1, 1)
TRACES = st.floats(0, 1)
quick = settings(max_examples=50, derandomize=True, deadline=None)


def targets_of(values, final, trace, looks_ahead, ignored_signs=0):
    """Each step's example is the start, so its target is player 0's."""
    start = position(CONNECT_FOUR)
    examples = Examples(start.rules)
    examples.states[: len(values)] = memoryview(start.state).cast("Q")
    examples.count = len(values)
    trajectory = Trajectory(examples, looks_ahead)
    trajectory.length = len(values)
    steps = trajectory.steps.array[: len(values)]
    steps["example"] = range(len(values))
    steps["value"] = values
    steps["trace"] = trace
    steps["ignored_sign"] = ignored_signs
    trajectory.label(final)
    return examples.take()["targets"].tolist()


@quick
@given(st.lists(VALUES, min_size=1, max_size=8), VALUES, TRACES, st.booleans())
def test_a_target_is_the_weighted_mean_of_the_n_step_returns(values, final, trace, looks_ahead):
    expected = []
    for step in range(len(values)):
        later = values[step if looks_ahead else step + 1 :]
        early = sum((1 - trace) * trace**n * value for n, value in enumerate(later))
        expected.append(early + trace ** len(later) * final)
    assert targets_of(values, final, trace, looks_ahead) == pytest.approx(expected, abs=1e-6)


@quick
@given(st.lists(st.tuples(VALUES, st.sampled_from([-1, 0, 1])), min_size=1, max_size=8), VALUES, TRACES)
def test_an_ignored_change_is_left_out_of_the_sum_of_differences(steps, final, trace):
    values, signs = zip(*steps, strict=True)
    changes = [after - before for before, after in zip(values, [*values[1:], final], strict=True)]
    counted = [0 if change * sign > 0 else change for change, sign in zip(changes, signs, strict=True)]
    expected = [
        value + sum(trace**n * change for n, change in enumerate(counted[step:])) for step, value in enumerate(values)
    ]
    assert targets_of(values, final, trace, False, signs) == pytest.approx(expected, abs=1e-5)
