"""Whole studies of small games, and the statistics on made-up games."""

import json
import random
from html.parser import HTMLParser
from unittest import mock

import pytest
from family_support import Pebbles
from solving_support import SMALL
from support import EXAMPLES, HEX, position, short_runs, variant

import plyforge as pf
from plyforge.study import survey
from plyforge.study.findings import comparison_of, findings_of
from plyforge.study.games import TOP, WITNESS, StudyGame, round_of
from plyforge.study.measures import Measures

MINUTES = 0.01
MARKUP = "<img src=x onerror=alert(1)></script>$^{"


@pytest.fixture(autouse=True)
def few_games():
    """The number of games, and not the clock, ends each stage."""
    with short_runs(), mock.patch.multiple(survey, MOST_GAMES=24, PLAYING=1000, SOLVING=1, MOST_MOVE_SECONDS=1e-5):
        yield


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags = []
        self.words = ""
        self.feed(path.read_text(encoding="utf-8"))

    def handle_starttag(self, tag, attributes):
        self.tags.append((tag, dict(attributes)))

    def handle_data(self, data):
        self.words += data


def made_up(game, results, witnessed=None):
    """The measures of a survey in which every pairing has these results for player 0."""
    rules = position(game).rules
    games = [
        StudyGame(number, *pairing, number % 2, [result, -result], 9, False, str(number), [], [], [9, 45])
        for pairing in set(round_of(rules))
        for number, result in enumerate(witnessed if witnessed and pairing.weaker == WITNESS else results)
    ]
    training = {"search": "puct", "verdict": "stronger"}
    return Measures(survey.Survey(rules, {}, training, {"nodes": [0, 1, 4, 16, 64]}, {"values": {}}, games))


def test_variants_stand_side_by_side(tmp_path):
    found = pf.study(HEX, tmp_path, minutes=MINUTES, vary={"size": [2, 3]})
    small, large = found.variants
    assert (small["options"], large["options"]) == ({"size": 2}, {"size": 3})
    assert (large["solved"], large["games"], large["draws"], len(large["skill"])) == (1, 24, 0, TOP)
    assert {move for move, value in large["first_moves"].items() if value > 0} == {"c1", "a2", "b2", "c2", "a3"}
    assert sum(large["seat_scores"]) == pytest.approx(1) and 5 <= large["plies"] <= 9 and 4 < large["branching"] < 8
    assert large["seat_scores_low"][0] <= large["seat_scores"][0] <= large["seat_scores_high"][0]
    assert json.loads((tmp_path / "study.json").read_text())["variants"] == list(found.variants)
    page = Page(found.report)
    assert all(sentence in page.words for sentence in large["findings"])
    addresses = [each.get("src") or each.get("href") for _, each in page.tags]
    assert all(address.startswith(("data:", "#")) for address in filter(None, addresses))


@pytest.mark.parametrize(
    ("game", "seats"),
    [(Pebbles, 3), (f"{EXAMPLES / 'twenty_forty_eight.py'}:size=2", 1), (SMALL["tossed"], 2)],
)
def test_any_number_of_players_and_chance(game, seats, tmp_path):
    (found,) = pf.study(game, tmp_path, minutes=MINUTES).variants
    assert len(found["seat_scores"]) == len(found["seat_scores_low"]) == seats
    assert (found["solved"] is None) == (seats == 3)
    assert seats == 3 or any("luck" in sentence for sentence in found["findings"])


def test_a_stopped_study_goes_on_with_the_same_games(tmp_path):
    control = pf.Control()

    def stop_in_the_third_round(_share, words):
        if words.endswith("playing game 60"):
            control.stop()

    with pytest.raises(pf.StoppedError):
        pf.study(SMALL["tic_tac_toe"], tmp_path, minutes=MINUTES, progress=stop_in_the_third_round, control=control)
    journal = tmp_path / "variant-1" / "games.jsonl"
    assert len(journal.read_text().splitlines()) == 2
    first = pf.study(SMALL["tic_tac_toe"], tmp_path, minutes=MINUTES, workers=2)

    # Without its last stage and its games, it plays them again, on another number of workers.
    stages = tmp_path / "variant-1" / "stages.jsonl"
    stages.write_text("".join(stages.read_text().splitlines(keepends=True)[:-1]))
    journal.unlink()
    assert pf.study(SMALL["tic_tac_toe"], tmp_path, minutes=MINUTES, workers=1) == first


def test_the_users_text_stays_text(tmp_path):
    own_words = f"""    player_names = ({MARKUP!r}, "_b")
    game_name = {MARKUP!r}

    def move_name(self, move):
        return {MARKUP!r} + str(move)

    def moves(self):"""
    game = variant(SMALL["tic_tac_toe"], tmp_path, {"    def moves(self):": own_words, "Tic-tac-toe.": MARKUP})
    page = Page(pf.study(game, tmp_path / "out", minutes=MINUTES).report)
    assert page.words.count(MARKUP) > 10
    assert not any("onerror" in attributes for _, attributes in page.tags)


def test_changed_rules_are_not_taken_for_the_old_ones(tmp_path):
    game = variant(SMALL["tic_tac_toe"], tmp_path, {})
    pf.study(game, tmp_path / "out", minutes=MINUTES)
    misere = variant(game, tmp_path, {"(0, 1, -1)[": "(0, -1, 1)["})
    with pytest.raises(pf.PlyforgeError, match="rules have changed"):
        pf.study(misere, tmp_path / "out", minutes=MINUTES)


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"vary": {"sise": [5]}}, "size"),
        ({"vary": {"size": []}}, "list of values"),
        ({"vary": {"size": [3, "large"]}}, "whole number"),
        ({"minutes": -1}, "more than 0"),
    ],
)
def test_a_bad_request_is_refused_before_any_work(settings, words, tmp_path):
    with pytest.raises(pf.PlyforgeError, match=words):
        pf.study(HEX, tmp_path / "out", **settings)
    assert not (tmp_path / "out").exists()


@pytest.mark.parametrize("games", [4, 20, 60])
def test_a_fair_coin_is_seldom_called_biased(games):
    generator = random.Random(games)
    tosses = ([generator.choice((-1, 1)) for _ in range(games)] for _ in range(200))
    claims = sum("advantage" in " ".join(findings_of(made_up(HEX, results))) for results in tosses)
    assert claims <= 10


def test_a_moderate_bias_counts_only_if_uct_finds_it_too():
    learned = [1] * 140 + [-1] * 60
    assert "has the advantage" in findings_of(made_up(HEX, learned, [1] * 130 + [-1] * 70))[0]
    assert "cannot tell" in findings_of(made_up(HEX, learned, [1, -1] * 100))[0]


def test_a_clear_advantage_is_named_and_so_is_where_the_balance_turns():
    shares = {3: 90, 4: 52, 5: 20}
    variants = [made_up(f"{HEX}:size={size}", [1] * wins + [-1] * (100 - wins)) for size, wins in shares.items()]
    verdicts = [findings_of(each)[0].partition(",")[0].partition(":")[0] for each in variants]
    assert verdicts == [
        "Black has the advantage",
        "These games cannot tell whether it is fair",
        "White has the advantage",
    ]
    turning, fairest = comparison_of(variants, ["size"])
    assert (
        turning.startswith("The balance turns between size=3 and size=5") and "no bias was found with size=4" in fairest
    )
    assert turning.endswith("roughly size=4.06.")


def test_lead_changes_and_the_point_of_decision():
    measures = made_up(HEX, [1, 1])
    hopes = [(0, 0, 0.7), (1, 1, 0.52), (2, 0, 0.3), (3, 1, 0.7), (4, 0, 0.75), (5, 1, 0.1), (6, 0, 0.9)]
    for game in measures.games:
        game.hopes.extend(hopes)
    assert (measures.lead_changes.mean, measures.decided_after) == (2, 5 / 9)
