import numpy as np
import pytest
from learning_support import learner_for
from samuel_support import games_by, resumed_and_straight, searched_games, short_matches  # noqa: F401
from support import CONNECT_FOUR, KALAH, PIG, position, random_positions

import plyforge as pf
from plyforge.evaluation.model_file import read_model, write_model
from plyforge.evaluation.quantising import even_cuts, natural_cuts
from plyforge.learning.imitation.comparison import correlation
from plyforge.learning.learner import Budget

FORMS = [
    ("polynomial", {}),
    ("polynomial", {"rule": "counts"}),
    ("signature", {}),
    ("signature", {"rule": "counts"}),
    ("network", {"epochs": 2}),
    ("network", {"epochs": 2, "inputs": "terms"}),
]


class Switches(pf.Game):
    """A move sets two switches. The expert likes them to differ."""

    left = pf.number()
    right = pf.number()
    plies = pf.number()
    term_names = ("left", "right")

    def moves(self):
        if self.plies < 20:
            yield from range(4)

    def play(self, move):
        self.left, self.right = divmod(move, 2)
        self.plies += 1
        self.turn = 1 - self.turn

    def result(self):
        return 0

    def material_balance(self):
        return 0

    def write_terms(self, out):
        out[0] = self.left
        out[1] = self.right


def taught(game, model, file, **settings):
    learner = learner_for(game, "book", model, (file,), **settings)
    for _ in learner.learn(Budget(None, None)):
        pass
    return learner


def top1(game, file, model, kind="alphabeta", every=1):
    return pf.agree(game, file, player=pf.player(kind, depth=1, eval=model), every=every, workers=1).top1


@pytest.fixture(scope="module")
def checkers_file(tmp_path_factory):
    return searched_games("checkers", 100, tmp_path_factory.mktemp("games"), "alphabeta:depth=1")


def test_the_coefficient():
    assert correlation(np.array([3.0, 0.0]), np.array([1.0, 0.0])).tolist() == [0.5, 0]


def test_cuts():
    assert natural_cuts(np.array([0] * 98 + [-1, 1]), 5) == [-0.5, 0.5]
    assert natural_cuts(np.array([0, 1, 10, 11]), 2) == [5.5]
    assert even_cuts(np.arange(9), 3) == [2.5, 5.5]
    assert natural_cuts(np.ones(4), 3) == even_cuts(np.ones(4), 3) == []


@pytest.mark.parametrize("rule", ["counts", "softmax"])
def test_tables_learn_an_exclusive_or_and_the_polynomial_cannot(rule, tmp_path):
    file = games_by(Switches, lambda at: 1 + at.ply // 2 % 2, 30, tmp_path)
    tables, polynomial = (taught(Switches, model, file, rule=rule).model() for model in ("signature", "polynomial"))
    after = [position(Switches).play(move) for move in range(4)]
    neither, one, other, both = (-tables.value_of(at) for at in after)
    assert min(one, other) > max(neither, both)
    neither, one, other, both = (-polynomial.value_of(at) for at in after)
    assert min(one, other) <= max(neither, both)


def test_a_table_counts_as_much_for_as_against(tmp_path):
    fitter = taught(Switches, "signature", games_by(Switches, lambda at: 1, 5, tmp_path), rule="counts").imitator.fitter
    assert fitter.variance.sum() == 5 * 19 * 6 and fitter.gradient.sum() == 0  # the last move ends the game


@pytest.mark.parametrize(("model", "settings"), FORMS)
def test_held_out_moves_are_predicted_and_the_file_agrees(model, settings, checkers_file, tmp_path):
    learned = taught("checkers", model, checkers_file, holdout=5, **settings).model()
    assert (
        top1("checkers", checkers_file, learned, every=5) > top1("checkers", checkers_file, "material", every=5) + 0.1
    )
    write_model(learned, tmp_path / "m")
    again = read_model(learned.rules, tmp_path / "m")
    for at in random_positions("checkers", 5):
        assert again.value_of(at) == learned.value_of(at) == pytest.approx(sum(again.explain(at).values()))


def test_tables_against_a_plain_look_up(checkers_file):
    tables = taught("checkers", "signature", checkers_file).model().inner
    assert [len(layer) for layer in tables.layers] == [9, 3, 1]
    for at in random_positions("checkers", 10):
        pieces = (at.game.own | at.game.other).bit_count()
        values = tables.terms.of(at)
        cells = tables.cells[sum(pieces > cut for cut in tables.phase_cuts)]
        for number, table in enumerate(tables.tables):
            levels = [sum(values[source] > cut for cut in cuts) for source, cuts in table]
            cell = np.ravel_multi_index(levels, [len(cuts) + 1 for _, cuts in table])
            values[number] = cells[tables.starts[number] + cell]
        assert tables.value_of(at) == values[number]


@pytest.mark.parametrize("model", ["polynomial", "signature", "network"])
@pytest.mark.parametrize(
    ("game", "kind", "choose"),
    [
        (CONNECT_FOUR, "alphabeta", lambda at: min(at.codes, key=lambda column: abs(column - 3))),
        (KALAH, "alphabeta", lambda at: max(at.codes, key=lambda pit: at.play(pit).game.seeds[at.turn, 6])),
        (PIG, "star2", lambda at: int(at.game.at_risk >= 20)),
    ],
)
def test_the_examples_learn(game, kind, choose, model, tmp_path):
    file = games_by(game, choose, 40, tmp_path)
    assert top1(game, file, taught(game, model, file).model(), kind) > top1(game, file, "zero", kind) + 0.1


@pytest.mark.usefixtures("short_matches")
@pytest.mark.parametrize(("model", "settings"), FORMS[1:5])
def test_a_resumed_run_ends_with_the_same_weights(model, settings, checkers_file, tmp_path):
    options = {"method": "book", "model": model, "records": checkers_file, "games": 30, "settings": settings}
    resumed, straight = resumed_and_straight("checkers", tmp_path, (4, 9), **options)
    assert resumed == straight


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"records": ()}, "--from"),
        ({"model": "signature", "settings": {"shape": "5,3"}}, "such as 5x3x3"),
        ({"model": "signature", "settings": {"shape": "99x99x99"}}, "cells"),
        ({"model": "polynomial", "settings": {"rule": "count"}}, "Did you mean counts"),
        ({"settings": {"holdout": 1}}, "every game"),
    ],
)
def test_refusals_leave_no_folder(options, message, checkers_file, tmp_path):
    with pytest.raises(pf.PlyforgeError, match=message):
        pf.train("checkers", tmp_path / "run", method="book", **{"records": checkers_file} | options)
    assert not (tmp_path / "run").exists()
