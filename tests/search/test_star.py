"""Expectiminimax, Star1 and Star2."""

import pytest
from search_support import plain_for_mover, think
from support import PIG, position, random_positions

import plyforge as pf
from plyforge import CHANCE, Game, number
from plyforge.evaluation import load_model
from plyforge.evaluation.network import Network

LEAVES = (2, 3, 1, 4)  # move 0 leads to the first two, and move 1 to the others


def gamble(rescale):
    values = tuple(rescale(leaf) / 1000 for leaf in LEAVES)

    class Gamble(Game):
        """A choice, a coin that falls 9 to 1, and then a move that the search does not reach."""

        step = number()
        leaf = number()
        max_result = 1

        def moves(self):
            if self.step < 4:
                yield 0
                yield 1

        def probability(self, outcome):
            return 0.1 if outcome else 0.9

        def play(self, move):
            self.step += 1
            self.leaf = 2 * self.leaf + move if self.step <= 2 else self.leaf
            self.turn = CHANCE if self.step == 1 else 0

        def evaluate(self):
            return values[self.leaf]

        def result(self):
            return 0

    return position(Gamble)


def test_only_positive_linear_rescaling_keeps_the_choice():
    def choices(rescale):
        return {think(kind, gamble(rescale), depth=1).move for kind in ("expectiminimax", "star1", "star2")}

    assert choices(lambda leaf: leaf) == choices(lambda leaf: 70 * leaf - 200) == {"0"}
    assert choices({1: 1, 2: 20, 3: 30, 4: 400}.get) == {"1"}  # in the same order, but not linear
    assert choices(lambda leaf: -leaf) == {"1"}


@pytest.mark.parametrize(("game", "depth"), [(PIG, 4), ("backgammon", 2)])
def test_expectiminimax_gives_the_plain_value(game, depth):
    for start in [p for p in random_positions(game, 8) if len(p.codes) < 10][:3]:
        model = load_model(start.rules) if game == "backgammon" else Network.untrained(start.rules, 128, 0)
        found = think(pf.player("expectiminimax", eval=model), start, depth=depth)
        assert found.value == pytest.approx(plain_for_mover(start, depth, model))


@pytest.mark.parametrize("kind", ["star1", "star2"])
@pytest.mark.parametrize(("game", "depth"), [(PIG, 6), ("backgammon", 2)])
def test_star_gives_the_values_of_expectiminimax(kind, game, depth):
    for start in random_positions(game, 15, seed=1):
        model = Network.untrained(start.rules, 128, 1)
        expected = think(pf.player("expectiminimax", eval=model), start, all_moves=True, depth=depth)
        star = pf.player(kind, eval=model)
        assert think(star, start, all_moves=True, depth=depth).values == pytest.approx(expected.values)
        assert expected.values[think(star, start, depth=depth).move] == pytest.approx(expected.value)


def test_star2_needs_at_most_half_the_nodes_at_depth_three():
    starts = [start for start in random_positions("backgammon", 8, seed=2, plies=40) if len(start.codes) < 15]
    full, pruned = ([think(kind, start, depth=3) for start in starts] for kind in ("expectiminimax", "star2"))
    assert [each.value for each in pruned] == pytest.approx([each.value for each in full])
    assert 0 < 2 * sum(each.nodes for each in pruned) <= sum(each.nodes for each in full)


@pytest.mark.parametrize("kind", ["alphabeta", "minimax", "pvs"])
def test_a_search_without_chance_nodes_says_what_to_use(kind):
    with pytest.raises(pf.PlyforgeError, match="star2"):
        pf.analyse(position(PIG), kind)
