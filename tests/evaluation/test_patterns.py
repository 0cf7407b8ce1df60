import numpy as np
import pytest
from support import CONNECT_FOUR, KALAH, position, random_line, random_positions

from plyforge import Game, cells
from plyforge.errors import PlyforgeError
from plyforge.evaluation.model_file import read_model, write_model
from plyforge.evaluation.patterns import Patterns, Tuples
from plyforge.evaluation.shapes import _row_length, check_shapes, describe_patterns
from plyforge.games import load_rules


def random_tables(game):
    model = Patterns.untrained(load_rules(game))
    model.weights[:] = np.random.default_rng(0).normal(0, 0.05, model.weights.shape)
    return model


def recomputed(model, position):
    """The output, from the uncompiled game's fields."""
    tuples = model.tuples
    settings = model.settings()
    game = position.game
    if "field" in settings:
        cells = np.asarray(getattr(game, settings["field"])).ravel().tolist()
    else:
        boards = [getattr(game, name) for name in settings["bitboards"]]
        codes = (sum((board >> cell & 1) << at for at, board in enumerate(boards)) for cell in range(64))
        cells = [settings["codes"].index(code) for code in codes]
    stage = game.pattern_stage() if settings["staged"] else model.rules.viewer(position.state)
    indices = [sum(cells[cell] * tuples.kinds**at for at, cell in enumerate(place)) for place in tuples.placements]
    return model.weights[stage, tuples.weight_at[tuples.starts + indices]].sum(dtype=np.float64)


@pytest.mark.parametrize("game", ["othello", "checkers", "chess", "xiangqi", "backgammon", CONNECT_FOUR])
def test_updating_from_the_last_position_equals_recomputing(game):
    model = random_tables(game)
    evaluator = model.evaluator()
    for each in random_line(game, 1, 70)[:-1] + random_line(game, 2, 30)[-2::-3]:
        output = recomputed(model, each)
        wanted = 3 * np.tanh(output) if game == "backgammon" else output
        assert evaluator.evaluate(model.rules.record(each.state)) == pytest.approx(wanted, abs=1e-6)


def test_othello_has_the_tables_of_edax():
    tuples = Patterns.untrained(load_rules("othello")).tuples
    assert (tuples.count, tuples.entries) == (46 + 1, 226_315)


def test_symmetric_boards_score_alike():
    model = random_tables("othello")
    evaluator = model.evaluator()
    values = []
    for each in random_positions("othello", 10):
        states = [model.rules.record(each.state) for _ in range(8)]
        for symmetry, state in enumerate(states):
            model.rules.reflect(state, symmetry)
        values.append([evaluator.evaluate(state) for state in states])
    assert np.ptp(values, axis=1).max() < 1e-6 < np.ptp(values)


def test_a_saved_model_gives_the_same_values(tmp_path):
    model = random_tables("checkers")
    each = random_positions("checkers", 1)[0]
    write_model(model, tmp_path / "model.safetensors")
    assert read_model(model.rules, tmp_path / "model.safetensors").value_of(each) == model.value_of(each) != 0


def test_the_rows_of_a_bitboard_are_guessed_from_the_bits_in_use():
    assert _row_length([bit for bit in range(48) if bit % 7 != 6]) == 7
    assert (_row_length(list(range(36))), _row_length(list(range(64)))) == (6, 8)


def test_a_game_without_a_board_is_refused():
    with pytest.raises(PlyforgeError, match="need a board.*Use network"):
        Patterns.untrained(load_rules(KALAH))


@pytest.mark.parametrize("shapes", [[], [[]], [[[0, 42]]], [[[-1]]], [[[1, 1]]], [[[0, 1], [2]]]])
def test_shapes_must_lie_on_the_board(shapes):
    with pytest.raises(ValueError, match="do not fit"):
        check_shapes(shapes, 42)


def test_a_model_of_another_board_is_refused():
    rules = load_rules(CONNECT_FOUR)
    with pytest.raises(ValueError, match="board has changed"):
        Tuples(rules, describe_patterns(rules) | {"kinds": 4})


class Row(Game):
    """Six cells are filled in turn, and the first decides."""

    board = cells(6, kinds=3)
    pattern_shapes = [[(0, 1, 2), (2, 1, 0), (3, 4, 5)]]
    pattern_stages = 2

    def moves(self):
        for cell in range(6):
            if not self.board[cell]:
                yield cell

    def play(self, cell):
        self.board[cell] = self.turn + 1
        self.turn = 1 - self.turn

    def result(self):
        return 3 - 2 * self.board[0]

    def pattern_stage(self):
        return self.turn


def test_a_users_placements_share_a_table_and_a_reversed_one_makes_it_symmetric():
    model = random_tables(Row)
    left, mirrored, right, other = (model.value_of(position(Row, moves=m)) for m in ("0 1", "2 1", "3 4", "1 0"))
    assert (model.tuples.count, model.tuples.weight_count) == (2 + 1, 18 + 1)
    assert left == mirrored == pytest.approx(right) != other


def test_faulty_shapes_are_blamed_on_the_class():
    class Beyond(Row):
        pattern_shapes = [(0, 1, 2)]

    with pytest.raises(PlyforgeError, match="`pattern_shapes` must be a list of shapes"):
        Patterns.untrained(load_rules(Beyond))
