import time

import pytest
from support import CONNECT_FOUR, position

import plyforge as pf
from plyforge.learning import curve
from plyforge.learning.timed_match import TimedMatch

RULES = position(CONNECT_FOUR).rules
PLAYERS = pf.player("mcts:nodes=20"), pf.player("alphabeta:depth=2")
TIRELESS = pf.player("mcts:nodes=1e15")


@pytest.mark.parametrize("workers", [1, 2])
def test_with_time_enough_it_is_a_match(workers):
    timed = TimedMatch(RULES, PLAYERS, 8, 1e6, seed=3, workers=workers).play()
    plain = pf.match(RULES, *PLAYERS, 8, seed=3, workers=1)
    assert (timed.points, timed.nodes_per_move) == (plain.points, plain.nodes_per_move)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_game_that_would_never_end_is_given_up(workers):
    assert TimedMatch(RULES, (TIRELESS, TIRELESS), 8, 0.05, workers=workers).play() is None


@pytest.mark.parametrize("workers", [1, 2])
def test_with_grace_the_first_pair_is_played_in_full(workers):
    timed = TimedMatch(RULES, PLAYERS, 8, 0.0, workers=workers, grace=1e6).play()
    plain = pf.match(RULES, *PLAYERS, 2, workers=1)
    assert (timed.points, timed.nodes_per_move) == (plain.points, plain.nodes_per_move)


@pytest.mark.parametrize("workers", [1, 2])
def test_a_first_pair_that_outlasts_the_grace_is_drawn(workers, caplog):
    result = TimedMatch(RULES, (TIRELESS, TIRELESS), 8, 0.01, workers=workers, grace=0.01).play()
    assert result.points == (0, 0)
    assert caplog.text.count("counts as a draw") == 2


def test_half_a_pair_does_not_count(monkeypatch):
    standings = []
    clock = time.perf_counter
    monkeypatch.setattr(time, "perf_counter", lambda: clock() + 1e7 * (len(standings) >= 3))
    assert TimedMatch(RULES, PLAYERS, 8, 1e6, workers=1).play(standings.append).games == 2


def test_a_run_whose_curve_has_no_scores_still_has_its_gain_and_its_picture(tmp_path, monkeypatch):
    monkeypatch.setattr(curve, "FIXED_SECONDS", 0.0)
    monkeypatch.setattr("plyforge.learning.train.GAIN_SECONDS", 1e-9)
    run = pf.train(CONNECT_FOUR, tmp_path, games=30, workers=1)
    assert run.gain.games == 2
    assert run.metrics and not any("score" in row for row in run.metrics)
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")
