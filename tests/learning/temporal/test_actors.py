import math

import numpy as np
import pytest
from learning_support import fitter_for
from support import KALAH, PIG, position, random_line, random_positions

from plyforge.evaluation.polynomial import Polynomial
from plyforge.learning.temporal.actors import LeafActor, PositionActor, TreeActor
from plyforge.learning.temporal.sparring import SparringActor
from plyforge.players.player import player
from plyforge.search.agent import Request
from plyforge.search.ordering import NO_MOVE

SETTINGS = {"trace": 0.7, "exploration": 0.0, "opening": 0, "root_only": False}


def actor_of(kind, game, **settings):
    """With the fitter of the random polynomial that it plays by."""
    fitter = fitter_for(game, "polynomial")
    fitter.parameters += np.random.default_rng(0).normal(0, 0.03, fitter.size).astype(np.float32)
    actor = kind(fitter.playing_model(), SETTINGS | settings)
    actor.limits.start()
    return actor, fitter


def step_from(actor, *positions):
    """As if they followed one another in a game, whatever the actor would play."""
    for each in positions:
        actor.search.path.place(each)
        actor.step()


def examples_of(actor):
    """States, their targets for player 0, and the signs that turn a viewer's values into player 0's."""
    examples = actor.examples.take()
    signs = np.where(examples["states"][:, 0] & np.uint64(255) == 1, -1, 1)
    return examples["states"], examples["targets"] * signs, signs


@pytest.mark.parametrize("trace", [0.0, 0.7, 1.0])
def test_the_targets_change_the_weights_as_eligibility_traces_would(trace):
    actor, fitter = actor_of(PositionActor, KALAH, trace=trace)
    line = random_line(KALAH, 4)
    assert any(before.turn == after.turn for before, after in zip(line, line[1:], strict=False))
    step_from(actor, *line)
    states, targets, signs = examples_of(actor)
    result = actor.scale.of_result(line[-1].result)
    values = np.tanh(fitter.outputs(states)) * signs
    gradients = fitter.terms.table(states) * (signs * (1 - values**2))[:, None]

    eligible = by_traces = 0
    for gradient, difference in zip(gradients, np.diff([*values, result]), strict=True):
        eligible = trace * eligible + gradient
        by_traces += difference * eligible
    assert (targets - values) @ gradients == pytest.approx(by_traces, abs=1e-3)
    if trace == 1:
        assert by_traces == pytest.approx((result - values) @ gradients, abs=1e-3)


@pytest.mark.parametrize(("game", "depth"), [("chess", 2), ("checkers", 4), (KALAH, 3)])
def test_the_leafs_static_score_is_the_roots_score(game, depth):
    actor, fitter = actor_of(LeafActor, game, depth=depth)
    step_from(actor, *random_positions(game, 12, plies=40))
    steps = actor.trajectory.steps.array[: actor.trajectory.length]
    scores = steps["value"][steps["example"] >= 0]
    states, _, signs = examples_of(actor)
    assert len(scores) >= 6
    assert np.tanh(fitter.outputs(states)) * signs == pytest.approx(scores, abs=1e-5)


@pytest.mark.parametrize(("game", "plain"), [(KALAH, "minimax"), (PIG, "expectiminimax")])
def test_the_search_finds_the_value_of_a_plain_one(game, plain):
    actor, fitter = actor_of(LeafActor, game, depth=3)
    with player(plain, eval=fitter.playing_model()).start(fitter.rules) as seat:
        for each in random_positions(game, 6, plies=16):
            step_from(actor, each)
            wanted = seat.think(each, Request(depth=3, always_search=True)).lines[0].estimate
            assert actor.score * (1 - 2 * each.turn) == pytest.approx(wanted)


def test_with_chance_the_drawn_leaves_average_to_the_roots_score():
    actor, fitter = actor_of(LeafActor, PIG, depth=2)
    step_from(actor, *[position(PIG)] * 1500)
    states, _, signs = examples_of(actor)
    leaves = np.tanh(fitter.outputs(states)) * signs
    assert len(set(leaves)) > 3
    assert leaves.mean() == pytest.approx(actor.score, abs=4 * leaves.std() / math.sqrt(len(leaves)))


def test_tdleaf_at_depth_zero_is_td():
    by_leaves, _ = actor_of(LeafActor, KALAH, depth=0)
    by_positions, _ = actor_of(PositionActor, KALAH, depth=1)
    for actor in (by_leaves, by_positions):
        step_from(actor, *random_line(KALAH, 5))
    leaves, leaf_targets, _ = examples_of(by_leaves)
    positions, position_targets, _ = examples_of(by_positions)
    assert np.array_equal(leaves, positions)
    assert leaf_targets == pytest.approx(position_targets)


def test_a_pawn_is_a_quarter_with_knightcaps_slope():
    fitter = fitter_for("chess", "polynomial", slope=math.atanh(0.25))
    ahead = position("chess", "4k3/8/8/8/8/8/P7/4K3 w")
    assert math.tanh(fitter.forward(fitter.rules.record(ahead.state))) == pytest.approx(0.25)
    assert fitter.model().value_of(ahead) == pytest.approx(1)


@pytest.mark.parametrize("side", [0, 1])
@pytest.mark.parametrize("won", [True, False])
def test_an_unforeseen_gain_teaches_nothing_but_a_loss_does(side, won):
    actor, _ = actor_of(SparringActor, KALAH, depth=2)
    actor.side = side
    actor.given_move = NO_MOVE
    step_from(actor, position(KALAH, moves="0" * side))

    ends = (random_line(KALAH, seed)[-1] for seed in range(100))
    end = next(end for end in ends if end.result * (1 - 2 * side) * (1 if won else -1) > 20)
    actor.last_mover = 1 - side
    step_from(actor, end)
    _, [target], _ = examples_of(actor)
    assert target == pytest.approx(math.tanh(actor.score) if won else actor.scale.of_result(end.result))


def test_treestrap_learns_nothing_where_the_value_is_within_its_bounds():
    actor, fitter = actor_of(TreeActor, KALAH, depth=4)
    actor.search.use(Polynomial(fitter.rules), 0)  # zero everywhere, which no search of the opening contradicts
    step_from(actor, position(KALAH))
    assert actor.limits.nodes > 50 and actor.examples.count == 0


def test_treestrap_moves_each_node_towards_its_minimax_value():
    actor, fitter = actor_of(TreeActor, KALAH, depth=2)
    root = position(KALAH, moves="0")
    children = {child.state: child for child in map(root.play, root.codes)}
    step_from(actor, root)
    states, targets = actor.examples.take().values()
    statics = np.tanh(fitter.outputs(states))
    assert len(statics) > 2
    with player("minimax:depth=1", eval=fitter.playing_model()).start(fitter.rules) as seat:
        for state, static, target in zip(states[:-1], statics, targets, strict=False):
            true = math.tanh(seat.think(children[state.tobytes()]).lines[0].estimate)
            assert min(static, true) - 1e-6 <= target <= max(static, true) + 1e-6
    fitter.fit(states, targets, len(statics), 1, 1000, 1e-4)
    after = np.tanh(fitter.outputs(states))
    assert np.sum((after - targets) ** 2) < np.sum((statics - targets) ** 2)


def test_treestrap_at_the_root_alone_is_rootstrap():
    actor, _ = actor_of(TreeActor, KALAH, depth=3, root_only=True)
    step_from(actor, position(KALAH))
    states, [target], _ = examples_of(actor)
    assert states.tobytes() == position(KALAH).state
    assert target == pytest.approx(math.tanh(actor.score))
