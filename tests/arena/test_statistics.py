import math

import numpy as np
import pytest

from plyforge.arena import statistics
from plyforge.arena.ratings import ratings_of
from plyforge.arena.result import MatchGame, Tally

PAIRS = [(0, 0), (0, 0.5), (0.5, 0.5), (1, 0.5), (1, 1)]


def pairs_of(counts):
    return [pair for pair, count in zip(PAIRS, counts, strict=True) for _ in range(count)]


def result_of(scores):
    tally = Tally(("a", "b"))
    for number, score in enumerate(scores):
        tally.add(MatchGame(number, "", [number], 0, 2 * score - 1, [1, 1], [0, 0], [0, 0], None, ""))
    return tally.result()


def test_fishtests_likelihood_ratios():
    ratio = statistics.log_likelihood_ratio
    assert ratio((223, 9863, 21279, 10037, 246), 0.5, 2.5) == pytest.approx(-3.07, abs=0.005)
    assert statistics.LLR_BOUND == pytest.approx(2.944, abs=0.001)


def test_the_interval_is_over_pairs():
    result = result_of(score for pair in pairs_of((10, 40, 90, 50, 20)) for score in pair)
    assert result.pentanomial == (10, 40, 90, 50, 20)
    assert (result.elo, result.elo_low, result.elo_high) == pytest.approx((24.9, 1.05, 48.4), abs=0.05)


@pytest.mark.parametrize("scores", [[1] * 20, [0] * 20, [0.5] * 20, [1, 0] * 10, [1], [1, 0, 0.5]])
def test_extreme_and_odd_matches_have_finite_intervals(scores):
    result = result_of(scores)
    assert all(map(math.isfinite, (result.elo_low, result.elo_high))) and result.elo_low < result.elo_high
    assert result.elo_low <= result.elo <= result.elo_high
    assert ("at least" in str(result)) == (result.score == 1)


@pytest.mark.parametrize("draws", [0, 0.3, 0.8])
@pytest.mark.parametrize("games", [2, 4, 10, 20, 100])
def test_equal_players_are_seldom_called_different(games, draws):
    wins = (1 - draws) / 2
    matches = np.random.default_rng(0).choice([0, 0.5, 1], (2000, games // 2, 2), p=[wins, draws, wins]).tolist()
    intervals = (statistics.mean_interval(pairs, 0, 1) for pairs in matches)
    assert np.mean([not low <= 0.5 <= high for _, low, high in intervals]) <= 0.06


@pytest.mark.parametrize("games", [2, 4, 10, 20, 100])
def test_a_better_score_has_a_higher_bound(games):
    results = [result_of([0] * losses + [1] * (games - losses)) for losses in range(3)]
    for name in ("score_low", "points_low"):
        assert getattr(results[0], name) > getattr(results[1], name) >= getattr(results[2], name)
    assert (results[0].elo_low > 0) == (games >= 10) == (ratings_of(2, {(0, 1): results[0]})[0][1] > 0)


def test_two_players_are_rated_as_in_their_match():
    result = result_of(score for pair in pairs_of((10, 40, 90, 50, 20)) for score in pair)
    first, second = ratings_of(2, {(0, 1): result}, anchor=1)
    assert first == pytest.approx((result.elo, result.elo_low, result.elo_high), abs=1.5)
    assert second == (0, 0, 0)


def test_intervals_of_ratings_cover_the_truth():
    generator = np.random.default_rng(1)
    truth = np.array([250, 50, -100, -200])
    covered = []
    for _ in range(50):
        odds = {(a, b): 10 ** ((truth[a] - truth[b]) / 400) for a in range(4) for b in range(a + 1, 4)}
        matches = {key: result_of(map(int, generator.random(60) < each / (1 + each))) for key, each in odds.items()}
        covered += [low <= true <= high for true, (_, low, high) in zip(truth, ratings_of(4, matches), strict=True)]
    assert 0.9 <= np.mean(covered) <= 0.99
