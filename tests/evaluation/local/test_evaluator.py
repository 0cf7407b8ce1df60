"""The local network in play: incremental and in integers, against the same network from scratch and in floats."""

import random

import numpy as np
import pytest
from learning_support import fitter_for
from support import CONNECT_FOUR, DESIGNED, GO, HEX, PIG, random_line, random_positions, variant

import plyforge as pf
from plyforge.evaluation.model_file import read_model, write_model
from plyforge.games import load_rules

GAMES = [GO, HEX, CONNECT_FOUR, "othello", "backgammon", PIG, DESIGNED["amazons"], DESIGNED["ultimate"]]


def positions_of(game):
    """Neighbours in a game, and then leaps, as a best-first search makes them."""
    line = [each for each in random_line(game, 1, 150) if not each.over]
    return line[-20:] + random.Random(0).choices(line, k=25)


@pytest.mark.parametrize("game", GAMES)
def test_following_positions_gives_what_starting_afresh_does(game):
    model = fitter_for(game, "local").model()
    follower = model.evaluator()
    values = set()
    for each in positions_of(game):
        state = each.rules.record(each.state)
        values.add(value := follower.evaluate(state))
        assert value == model.evaluator().evaluate(state)
    assert len(values) > 10


@pytest.mark.parametrize("game", GAMES)
def test_integers_give_what_the_floats_of_training_do(game):
    fitter = fitter_for(game, "local")
    model = fitter.playing_model()
    evaluator = model.evaluator()
    for each in positions_of(game):
        state = each.rules.record(each.state)
        output = fitter.forward(state)
        wanted = model.bound * np.tanh(output) if model.bound else output
        assert evaluator.evaluate(state) == pytest.approx(wanted, abs=0.03 * (model.bound or 1))


def test_a_turned_board_has_the_same_value_but_for_the_flat_part():
    model = fitter_for(GO, "local").model()
    model.tensors()["dense"][64:128] = 0
    moves = [(2, 3), (3, 3), (0, 0), (2, 4), (7, 1), (1, 3)]
    values = []
    for turned in (moves, [(column, row) for row, column in moves], [(8 - row, column) for row, column in moves]):
        position = pf.position(GO)
        for row, column in turned:
            position = position.play(9 * row + column)
        values.append(model.value_of(position))
    assert values == pytest.approx([values[0]] * 3, abs=1e-6)
    assert model.value_of(position.play(40).play(41)) != pytest.approx(values[0], abs=1e-6)


def test_a_stored_model_plays_alike_and_is_refused_for_another_board(tmp_path):
    model = fitter_for(HEX, "local").model()
    write_model(model, tmp_path / "model.safetensors")
    again = read_model(model.rules, tmp_path / "model.safetensors")
    assert all(again.value_of(each) == model.value_of(each) for each in random_positions(HEX, 3))
    with pytest.raises(pf.PlyforgeError, match="board has changed"):
        read_model(load_rules(variant(HEX, tmp_path, {'"size", 9': '"size", 5'})), tmp_path / "model.safetensors")
