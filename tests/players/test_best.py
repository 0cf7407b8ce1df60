"""The best player and its levels."""

import pytest
from search_support import think
from support import CONNECT_FOUR, PIG, position

import plyforge as pf


@pytest.mark.parametrize(("game", "games"), [("othello", 30), ("backgammon", 150)])
def test_levels_are_in_order(game, games):
    players = ["random", "best:level=2", "best:level=8"]
    for weaker, stronger in zip(players, players[1:], strict=False):
        assert pf.match(game, stronger, weaker, games, workers=1).score_low > 0.5


def test_a_low_level_varies_its_moves_but_takes_a_mate():
    assert len({pf.analyse("chess", f"best:level=1,seed={seed}").move for seed in range(12)}) > 3
    mate = position("chess", "7k/8/6K1/8/8/8/8/R7 w - - 0 1")
    assert {pf.analyse(mate, f"best:level=1,seed={seed}").move for seed in range(12)} == {"a1a8"}


@pytest.mark.parametrize("level", [0, 11])
def test_other_levels_are_refused(level):
    with pytest.raises(pf.PlyforgeError, match="from 1 to 10"):
        pf.analyse("othello", f"best:level={level}")


def test_without_an_evaluator_it_proves_what_it_can_and_samples_the_rest():
    won = think("best", position(CONNECT_FOUR, moves="3 3 4 4"), nodes=20_000)
    assert won.exact and won.move in ("2", "5")
    threatened = think("best", position(CONNECT_FOUR, moves="3 0 3 0 3"), all_moves=True, nodes=5000)
    assert threatened.move == "3" and not threatened.exact and list(threatened.values.values())[1:] == [-1] * 6
    assert pf.match(CONNECT_FOUR, "best:nodes=2000", "alphabeta:nodes=2000", 30, workers=1).score_low > 0.5
    assert pf.match(PIG, "best:nodes=300", "random", 20, workers=1).score_low > 0.5
