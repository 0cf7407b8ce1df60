"""Searches for one, three and more players, against plain ones."""

import numpy as np
import pytest
from family_support import Pebbles, Rerolls
from search_support import think
from support import ROOT, position, random_line

import plyforge as pf

NOUGHTS = str(ROOT / "tests" / "formats" / "noughts.py")


def plain_shares(at, paranoid=None):
    """Each player's expected share of first place. Of equal moves the first is taken."""
    if at.over:
        firsts = np.array(at.result) == max(at.result)
        return firsts / firsts.sum()
    below = [plain_shares(at.play(code), paranoid) for code in at.codes]
    if at.turn == pf.CHANCE:
        return np.dot(at.probabilities, below)
    if paranoid in (None, at.turn):
        return max(below, key=lambda shares: shares[at.turn])
    return min(below, key=lambda shares: shares[paranoid])


def decisions():
    return [each for seed in range(4) for each in random_line(Pebbles, seed) if each.is_decision]


@pytest.mark.parametrize("kind", ["maxn", "paranoid"])
def test_a_whole_search_gives_the_plain_values(kind):
    for at in decisions():
        paranoid = at.turn if kind == "paranoid" else None
        true = {name: plain_shares(at.after(name), paranoid)[at.turn] for name in at.moves}
        assert think(kind, at, all_moves=True, depth=9).values == pytest.approx(true)
        best = think(kind, at, nodes=10**6)
        assert best.exact and best.value == pytest.approx(max(true.values())) == true[best.move]


@pytest.mark.parametrize("kind", ["maxn", "paranoid"])
def test_with_two_players_they_are_minimax(kind):
    at = position(NOUGHTS, moves="4 1 0")
    assert think(kind, at, True, depth=9).values == think("minimax", at, True, depth=9).values


@pytest.mark.parametrize("kind", ["maxn", "paranoid", "best"])
def test_a_shallow_search_goes_by_the_movers_own_estimate(kind):
    found = think(kind, position(Pebbles, "turn=2 pits=0,5,0,2,1 hands=0,0,0"), depth=1)
    assert (found.move, found.exact) == ("1:0", False) and 1 / 3 < found.value == found.win_chance < 1


@pytest.mark.parametrize("kind", ["mcts", "puct", "puct:threads=2"])
@pytest.mark.parametrize("seat", range(3))
def test_tree_searches_play_for_whichever_seat_moves(kind, seat):
    hands = ",".join("0" if each == seat else "3" for each in range(3))
    at = position(Pebbles, f"turn={seat} pits=0,5,0,1,1 hands={hands}")
    found = think(kind, at, nodes=3000)
    assert found.move == "1:0" and found.value > 0.9


@pytest.mark.parametrize("kind", ["expectimax", "best:eval=zero", "mcts", "puct"])
def test_alone_it_keeps_a_five_and_not_a_three(kind):
    assert think(kind, position(Rerolls, moves="5"), nodes=20_000).move == "0"
    found = think(kind, position(Rerolls, moves="3"), nodes=20_000)
    assert found.move == "1" and found.value == pytest.approx(
        4.25e6, rel=0.05 if "best" in kind or kind == "mcts" else 1e-6
    )


@pytest.mark.parametrize(
    ("game", "kind", "fitting"),
    [
        (Pebbles, "alphabeta", "maxn"),
        (Pebbles, "star2", "paranoid"),
        (Pebbles, "expectimax", "maxn"),
        (Rerolls, "pvs", "expectimax"),
    ],
)
def test_a_search_that_does_not_fit_names_one_that_does(game, kind, fitting):
    with pytest.raises(pf.PlyforgeError, match=f"{kind} needs .* Use .*{fitting}"):
        pf.player(kind).start(position(game).rules)
