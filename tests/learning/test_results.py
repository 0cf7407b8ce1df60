import json

import pytest
from learning_support import learn, learner_for
from support import KALAH, PIG, position, random_line

from plyforge.errors import PlyforgeError
from plyforge.games import load_rules
from plyforge.games.record_files import record_suffix, write_records
from plyforge.learning.learner import Budget
from plyforge.records.record import Record

NO_LIMIT = Budget(None, None, 1)


def file_of(folder, game, records):
    path = folder / f"games{record_suffix(load_rules(game))}"
    write_records(load_rules(game), records, path)
    return (path,)


def random_games(folder, game, count):
    ends = (random_line(game, seed, 2000)[-1] for seed in range(count))
    return file_of(folder, game, (Record(end, end.result) for end in ends))


@pytest.mark.parametrize(
    ("game", "own", "other"), [(KALAH, "seeds[0,6]", "seeds[1,6]"), (PIG, "banked[0]", "banked[1]")]
)
def test_the_loss_on_held_out_games_falls(tmp_path, game, own, other):
    learner = learn(learner_for(game, "fit", sources=random_games(tmp_path, game, 200), held_out=0.25), NO_LIMIT)
    blank_loss = (learner.buffer["targets"][learner.metrics()["positions"] :] ** 2).mean()
    assert learner.games == 200 and learner.metrics()["kept_loss"] < 0.9 * blank_loss
    assert learner.model().weight_of[own] > 0 > learner.model().weight_of[other]


def test_a_resumed_fit_ends_with_the_same_weights(tmp_path):
    sources = random_games(tmp_path, KALAH, 40)
    budget = Budget(30, None, 1)
    whole, first, second = (learner_for(KALAH, "fit", sources=sources) for _ in range(3))
    tensors, notes = learn(first, budget, 10).state()
    second.games = first.games
    second.restore(tensors, json.loads(json.dumps(notes)))
    assert learn(second, budget).model().fingerprint == learn(whole, budget).model().fingerprint
    assert first.games < whole.games == whole.metrics()["games_used"] == 30


def test_captures_are_resolved_first(tmp_path):
    hanging = position("chess", "4k3/8/8/3q4/4P3/8/8/4K3 w - - 0 1")
    learner = learner_for("chess", "fit", "material", file_of(tmp_path, "chess", [Record(hanging, 1)]))
    assert (learner.buffer["states"][0].tobytes(), learner.buffer["targets"].tolist()) == (
        hanging.after("e4d5").state,
        [-1],
    )


def test_games_without_results_are_refused(tmp_path):
    with pytest.raises(PlyforgeError, match="with a result"):
        learner_for(KALAH, "fit", sources=file_of(tmp_path, KALAH, [Record(position(KALAH, moves="0 1"))]))
