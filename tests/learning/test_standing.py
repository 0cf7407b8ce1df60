"""What a run says of itself, and how `best` then plays with it."""

import json
import random

import pytest
from learning_support import fitter_for
from support import CONNECT_FOUR, position, short_runs

import plyforge as pf
from plyforge.arena.result import MatchGame, Tally
from plyforge.learning import standing
from plyforge.learning.learner import Budget
from plyforge.learning.standing import Judge, Standing, verdict_of


def match(wins, losses):
    tally = Tally(("a", "b"))
    for number, points in enumerate(random.Random(0).sample([1] * wins + [-1] * losses, wins + losses)):
        tally.add(MatchGame(number, "", [number], 0, points, (1, 1), (1, 1), (1, 1), None, ""))
    return tally.result()


@pytest.mark.parametrize(("wins", "losses", "verdict"), [(36, 4, "stronger"), (4, 36, "weaker"), (6, 4, "unclear")])
def test_the_verdict_goes_by_the_interval(wins, losses, verdict):
    assert verdict_of(match(wins, losses)) == verdict


@pytest.mark.parametrize(
    ("wins", "losses", "words"), [(80, 20, "is likely"), (200, 200, "unlikely"), (6, 4, "not clear")]
)
def test_the_outlook_claims_no_more_than_its_match_shows(wins, losses, words):
    told = Standing({"search": "puct"}, 0.01, match(36, 4), progress=match(wins, losses))
    assert words in told.outlook()
    assert "10 ms a move, it scores 90%" in str(told) and "it is stronger" in str(told)
    assert str(Standing.from_json(json.loads(json.dumps(told.as_json())))) == str(told)


def test_a_model_that_loses_to_uct_is_left_unused_and_the_summary_says_so(monkeypatch):
    """The matches count nodes here, so that a busy machine changes nothing."""

    def by_nodes(kind, time, **settings):
        return pf.player(kind, nodes=300 if settings.get("search", kind) == "mcts" else 5, **settings)

    monkeypatch.setattr(standing, "player", by_nodes)
    monkeypatch.setattr(standing, "MOST_GAMES", 20)
    judge = Judge(fitter_for(CONNECT_FOUR, "local").model(), Budget(10, None, 1), 0, lambda _words: None, 20, 120)
    judge.seconds = 600
    found = judge.standing(None)
    assert found.advice == {"search": "mcts"} and found.rejected.score < 0.25
    assert verdict_of(found.baseline) == "unclear" and "leaves the model unused" in str(found)


def search_of(run):
    with pf.player("best", eval=run).start(position(CONNECT_FOUR).rules) as seat:
        return type(seat.agent.inner).__name__


def test_best_takes_the_runs_advice_for_that_model_alone(tmp_path):
    with short_runs():
        run = pf.train(CONNECT_FOUR, tmp_path, model="local", games=20, workers=1)
    printed = run.as_dict()
    assert printed["baseline"].keys() == printed["gain"].keys()
    assert printed["verdict"] == "unclear" and printed["summary"] in str(run)

    file = tmp_path / "search.json"
    advice = json.loads(file.read_bytes())
    for search, name in (("minimax", "PvsPlayer"), ("mcts", "MonteCarlo"), ("puct", "Puct")):
        file.write_text(json.dumps(advice | {"search": search}))
        assert search_of(run) == search_of(run.model) == name
    file.write_text(json.dumps(advice | {"search": "mcts", "model": "an earlier one"}))
    assert search_of(run) == "Puct"
    for content, words in ((json.dumps(advice | {"format": 99}), "newer Plyforge"), ("[", "damaged")):
        file.write_text(content)
        with pytest.raises(pf.PlyforgeError, match=words):
            search_of(run)
