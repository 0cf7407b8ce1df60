import numpy as np
import pytest

from plyforge.games import load_rules
from plyforge.learning.temporal.piece_values import Side, learn_piece_values

# Plies 5 to 8 of the published example.
ROWS = np.array([[0, 0, -0.5, 0, 0, 0.4], [0, 0, 0, 0, 0, -0.4], [0, 0, 0, 0, -0.5, 0.4], [0, 0, -0.5, 0, 0.5, -0.4]])


def test_the_published_rows_have_their_values():
    assert [Side(6).value(row) for row in ROWS] == pytest.approx([-0.1, -0.4, -0.1, -0.4])


@pytest.mark.parametrize(("outcome", "reward"), [(-1, -0.2), (0, 0), (1, 0.2)])
def test_the_final_reward_is_twice_the_last_value(outcome, reward):
    side = Side(6)
    side.observe(ROWS[0])
    side.observe(ROWS[2])
    side.finish(outcome)
    assert side.weights == pytest.approx(1 + 0.01 * (reward + 0.1) * (ROWS[2] + 0.01 * ROWS[0]), abs=1e-12)
    if outcome < 0:
        assert side.weights == pytest.approx([1, 1, 1.000005, 1, 1.0005, 0.999596], abs=1e-12)


@pytest.mark.parametrize(("before", "after"), [([2, 1, -1], [1, 0.5, 0]), ([-1, 0, -2], [1, 1, 1])])
def test_normalising(before, after):
    side = Side(3)
    side.weights[:] = before
    side.normalise()
    assert side.weights.tolist() == after


def test_each_side_learns_its_own_weights_and_the_best_piece_stays_at_one():
    weights, _ = learn_piece_values(load_rules("xiangqi"), [2, 2, 2, 2, 2, 5], 5, 0, depth=2, quiescence=True)
    assert (weights.max(axis=2) == 1).all() and (weights[-1, 0] != weights[-1, 1]).any()
