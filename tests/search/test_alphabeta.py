"""Minimax and alpha-beta, against a plain search in Python."""

import pytest
from search_support import plain_for_mover, think
from support import CONNECT_FOUR, KALAH, position, random_positions

import plyforge as pf
from plyforge.evaluation import load_model
from plyforge.evaluation.network import Network
from plyforge.game import hooks

GAMES = [CONNECT_FOUR, KALAH, "checkers", "othello", "chess", "xiangqi"]


def model_for(rules):
    return load_model(rules) if rules.has(hooks.EVALUATE) else Network.untrained(rules, 128, 0)


@pytest.mark.parametrize("game", GAMES)
def test_textbook_forms_give_the_plain_value(game):
    for start in random_positions(game, 5):
        model = model_for(start.rules)
        depth = 2 if len(start.codes) > 12 else 3
        expected = pytest.approx(plain_for_mover(start, depth, model))
        for kind in ("minimax", "alphabeta"):
            searcher = pf.player(kind, quiescence=False, table=False, eval=model)
            assert think(searcher, start, depth=depth).value == expected


@pytest.mark.parametrize("game", GAMES)
def test_alpha_beta_gives_minimax_values_for_every_move_from_fewer_nodes(game):
    saved = 0
    for start in random_positions(game, 6, seed=1, plies=30):
        model = model_for(start.rules)
        depth = 2 if game in ("chess", "xiangqi") else 4
        full = think(pf.player("minimax", eval=model), start, all_moves=True, depth=depth)
        pruned = think(pf.player("alphabeta", table=False, eval=model), start, all_moves=True, depth=depth)
        assert pruned.values == pytest.approx(full.values)
        best = think(pf.player("alphabeta", table=False, eval=model), start, depth=depth)
        assert full.values[best.move] == pytest.approx(full.value)
        saved += full.nodes - best.nodes
    assert saved > 0


def test_the_table_changes_no_value_where_a_position_has_one_depth():
    for start in random_positions(CONNECT_FOUR, 10, seed=2, plies=12):
        model = model_for(start.rules)
        with_table, without = (
            think(pf.player("alphabeta", table=t, eval=model), start, depth=7) for t in (True, False)
        )
        assert with_table.value == pytest.approx(without.value)


def test_minimax_counts_each_position_made():
    start = position(CONNECT_FOUR)
    assert think("minimax", start, depth=4).nodes == sum(pf.perft(start, depth).leaves for depth in (1, 2, 3, 4))
