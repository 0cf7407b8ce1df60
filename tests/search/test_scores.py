"""The one scale of estimates and results."""

from hypothesis import given, settings
from hypothesis import strategies as st

from plyforge.search.path import MAX_PLY
from plyforge.search.scores import DECISIVE, decode, moved_away, result_score

WINS = st.integers(1, 4_000_000).map(lambda quarters: quarters / 4)
PLIES = st.integers(0, MAX_PLY)
quick = settings(max_examples=200, derandomize=True, deadline=None)


@quick
@given(WINS, st.sampled_from([1, -1]), PLIES)
def test_a_score_gives_back_its_result_and_distance(size, sign, ply):
    score = result_score(sign * size, ply)
    assert decode(score) == (sign * size, ply)
    assert sign * score > DECISIVE


@quick
@given(WINS, PLIES, WINS, PLIES)
def test_a_larger_win_is_better_and_then_a_quicker_one(size, ply, other_size, other_ply):
    better = (size, -ply) > (other_size, -other_ply)
    assert (result_score(size, ply) > result_score(other_size, other_ply)) == better
    assert (result_score(-size, ply) < result_score(-other_size, other_ply)) == better


@quick
@given(WINS, st.sampled_from([1, 0, -1]), PLIES, PLIES)
def test_moving_away_adds_to_the_distance(size, sign, ply, plies):
    assert moved_away(result_score(sign * size, ply), plies) == result_score(sign * size, ply + plies)
