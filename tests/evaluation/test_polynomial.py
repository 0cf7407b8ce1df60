import pickle

import numpy as np
import pytest
from support import CONNECT_FOUR, KALAH, PIG, position, random_positions

from plyforge.errors import PlyforgeError
from plyforge.evaluation import load_model
from plyforge.evaluation.model_file import read_model, write_model
from plyforge.evaluation.polynomial import MaterialPolynomial, Polynomial
from plyforge.evaluation.terms import terms_of
from plyforge.games import load_rules


def random_polynomial(game, size=1.0):
    rules = load_rules(game)
    return Polynomial(rules, np.random.default_rng(0).normal(0, size, terms_of(rules).count))


def test_a_game_without_terms_gets_counts_of_its_cells_and_its_numbers():
    terms = terms_of(load_rules(CONNECT_FOUR)).of(position(CONNECT_FOUR, moves="3 3 4"))
    assert (terms["board=1 (mover)"], terms["board=2 (mover)"], terms["height[3] (mover)"]) == (2, 1, 2)
    assert (terms["board=1"], terms["board=2"], terms["constant"]) == (-2, -1, -1)  # player 1 is to move


def test_material_is_the_pieces_or_else_the_numbers():
    assert terms_of(load_rules(CONNECT_FOUR), True).names[::2] == ("board=1", "board=2")
    assert terms_of(load_rules(KALAH), True).of(position(KALAH))["seeds[1,2]"] == 4


@pytest.mark.parametrize("game", ["checkers", "chess", "xiangqi", "othello"])
def test_from_material_agrees_with_the_games_own_balance(game):
    rules = load_rules(game)
    models = Polynomial.from_material(rules), MaterialPolynomial.from_material(rules)
    for each in random_positions(game, 10, plies=80):
        wanted = load_model(rules, "material").value_of(each)
        assert [model.value_of(each) for model in models] == pytest.approx([wanted, wanted])


@pytest.mark.parametrize("game", ["checkers", "backgammon", PIG])
def test_the_explanation_adds_up_to_the_value(game):
    model = random_polynomial(game, 0.1)
    for each in random_positions(game, 5, plies=60):
        shares = model.explain(each)
        assert set(model.terms.names) <= set(shares)
        assert sum(shares.values()) == pytest.approx(model.value_of(each))


def test_with_chance_values_stay_within_the_greatest_result():
    model = random_polynomial("backgammon", 1000)
    assert 2.9 < max(abs(model.value_of(each)) for each in random_positions("backgammon", 10, plies=60)) <= 3


def test_weights_are_stored_by_name(tmp_path):
    model = random_polynomial(KALAH)
    path = tmp_path / "model.safetensors"
    write_model(model, path)
    assert read_model(model.rules, path).weight_of == pickle.loads(pickle.dumps(model)).weight_of == model.weight_of
    model.settings = lambda: {"terms": ["gone", *model.terms.names[1:]], "scale": None}
    write_model(model, path)
    with pytest.raises(PlyforgeError, match="no longer has the term 'gone'"):
        read_model(model.rules, path)
