import math

import numpy as np
import pytest
from learning_support import fitter_for, outputs_of
from support import KALAH, PIG, position, random_line, random_positions

from plyforge.evaluation.polynomial import Polynomial
from plyforge.learning.selfplay.harvest import Harvest
from plyforge.learning.temporal.players import LeafStudent, PositionStudent, TreeStudent
from plyforge.players.player import player
from plyforge.search.agent import Request


def student_of(kind, game, trace=0.7, **settings):
    """With the fitter of the random polynomial that it plays by."""
    fitter = fitter_for(game, "polynomial")
    fitter.parameters += np.random.default_rng(0).normal(0, 0.03, fitter.size).astype(np.float32)
    student = kind(Harvest(fitter.rules, 0, 0.0, trace), fitter.playing_model(), settings)
    student.limits.start()
    return student, fitter


def studied(student, *positions):
    for each in positions:
        student.place(each)
        student.choose(False)


def signs_of(batch):
    return np.where(batch.states[:, 0] & np.uint64(255) == 1, -1, 1)


@pytest.mark.parametrize("trace", [0.0, 0.7, 1.0])
def test_the_targets_change_the_weights_as_eligibility_traces_would(trace):
    student, fitter = student_of(PositionStudent, KALAH, trace)
    line = random_line(KALAH, 4)
    assert any(before.turn == after.turn for before, after in zip(line, line[1:], strict=False))
    studied(student, *line[:-1])
    student.end_game(line[-1].result)
    batch, result = student.harvest.take(0), student.harvest.target_of(line[-1].result)
    signs = signs_of(batch)
    values = np.tanh(outputs_of(fitter, batch.states)) * signs
    gradients = fitter.terms.table(batch.states) * (signs * (1 - values**2))[:, None]

    eligible, by_traces = 0, 0
    for gradient, difference in zip(gradients, np.diff([*values, result]), strict=True):
        eligible = trace * eligible + gradient
        by_traces += difference * eligible
    assert (batch.targets * signs - values) @ gradients == pytest.approx(by_traces, abs=1e-3)
    if trace == 1:
        assert by_traces == pytest.approx((result - values) @ gradients, abs=1e-3)


@pytest.mark.parametrize(("game", "depth"), [("chess", 2), ("checkers", 4), (KALAH, 3)])
def test_the_leafs_static_score_is_the_roots_score(game, depth):
    student, fitter = student_of(LeafStudent, game, depth=depth)
    studied(student, *random_positions(game, 12, plies=40))
    harvest = student.harvest
    scores = harvest.values[: harvest.steps][harvest.places[: harvest.steps] >= 0]
    batch = harvest.take(0)
    assert len(scores) >= 6
    assert np.tanh(outputs_of(fitter, batch.states)) * signs_of(batch) == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize(("game", "plain"), [(KALAH, "minimax"), (PIG, "expectiminimax")])
def test_the_search_finds_the_value_of_a_plain_one(game, plain):
    student, fitter = student_of(LeafStudent, game, depth=3)
    with player(plain, eval=fitter.playing_model()).start(fitter.rules) as seat:
        for each in random_positions(game, 6, plies=16):
            studied(student, each)
            wanted = seat.think(each, Request(depth=3, always_search=True)).lines[0].estimate
            assert student.score * (1 - 2 * each.turn) == pytest.approx(wanted)


def test_with_chance_the_drawn_leaves_average_to_the_roots_score():
    student, fitter = student_of(LeafStudent, PIG, depth=2)
    studied(student, *[position(PIG)] * 1500)
    batch = student.harvest.take(0)
    leaves = np.tanh(outputs_of(fitter, batch.states)) * signs_of(batch)
    assert len(set(leaves)) > 3
    assert leaves.mean() == pytest.approx(student.score, abs=4 * leaves.std() / math.sqrt(len(leaves)))


def test_tdleaf_at_depth_zero_is_td():
    batches, line = [], random_line(KALAH, 5)
    for kind, depth in ((LeafStudent, 0), (PositionStudent, 1)):
        student, _ = student_of(kind, KALAH, depth=depth)
        studied(student, *line[:-1])
        student.end_game(line[-1].result)
        batches.append(student.harvest.take(0))
    assert np.array_equal(batches[0].states, batches[1].states)
    assert batches[0].targets == pytest.approx(batches[1].targets)


def test_a_pawn_is_a_quarter_with_knightcaps_slope():
    fitter, ahead = (
        fitter_for("chess", "polynomial", slope=math.atanh(0.25)),
        position("chess", "4k3/8/8/8/8/8/P7/4K3 w"),
    )
    assert math.tanh(fitter.forward(fitter.rules.record(ahead.state))) == pytest.approx(0.25)
    assert fitter.model().value_of(ahead) == pytest.approx(1)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("won", [True, False])
def test_an_unforeseen_gain_teaches_nothing_but_a_loss_does(side, won):
    student, _ = student_of(LeafStudent, KALAH, depth=2)
    studied(student, position(KALAH, moves="0" * side))
    student.doubt_gain(side)
    result = 48 * (1 - 2 * side) * (1 if won else -1)
    student.end_game(result)
    batch, wanted = student.harvest.take(0), math.tanh(student.score) if won else student.harvest.target_of(result)
    assert (batch.targets * signs_of(batch))[0] == pytest.approx(wanted)


def test_treestrap_learns_nothing_where_the_value_is_within_its_bounds():
    student, fitter = student_of(TreeStudent, KALAH, depth=4)
    student.use(Polynomial(fitter.rules), 0)  # zero everywhere, which no search of the opening contradicts
    studied(student, position(KALAH))
    assert student.limits.nodes > 50 and student.harvest.count == 0


def test_treestrap_moves_each_node_towards_its_minimax_value():
    student, fitter = student_of(TreeStudent, KALAH, depth=2)
    root = position(KALAH, moves="0")
    studied(student, root)
    batch, children = student.harvest.take(0), {(child := root.play(code)).state: child for code in root.codes}
    statics = np.tanh(outputs_of(fitter, batch.states))
    assert len(statics) > 2
    with player("minimax:depth=1", eval=fitter.playing_model()).start(fitter.rules) as seat:
        for state, static, target in zip(batch.states[:-1], statics, batch.targets, strict=False):
            true = math.tanh(seat.think(children[state.tobytes()]).lines[0].estimate)
            assert min(static, true) - 1e-6 <= target <= max(static, true) + 1e-6
    fitter.fit(batch.states, batch.targets, len(statics), 1, 1000, 1e-4)
    after = np.tanh(outputs_of(fitter, batch.states))
    assert np.sum((after - batch.targets) ** 2) < np.sum((statics - batch.targets) ** 2)


def test_treestrap_at_the_root_alone_is_rootstrap():
    student, _ = student_of(TreeStudent, KALAH, depth=3, root_only=True)
    studied(student, position(KALAH))
    batch = student.harvest.take(0)
    assert batch.states.tobytes() == position(KALAH).state
    assert batch.targets[0] == pytest.approx(math.tanh(student.score))
