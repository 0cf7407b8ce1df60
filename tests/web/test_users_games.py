"""A user's game can be played by someone who has not read its code."""

import random

import pytest
from playwright.sync_api import expect
from support import KALAH, ROOT, position, random_positions
from web_support import RANDOM, result

from plyforge.evaluation.local.model import LocalNetwork
from plyforge.evaluation.model_file import MODEL_FILE, write_model
from plyforge.game.pictures import picture_of
from plyforge.game.steps import offer, steps_of
from plyforge.geometry.layouts import layout_of
from plyforge.web.lines import labels_of, line_of

FAMILY = ROOT / "benchmarks" / "games"
MARKUP = "<img src=x onerror=alert(1)>"
RACE = f'''"""Add one or two, and reach the goal to win. {MARKUP}"""
from plyforge import Game, number, option

GOAL = option("goal", 9)
SEATS = option("seats", 3)


class Race(Game):
    players = SEATS
    player_names = tuple(f"<b>{{seat}}</b>" for seat in range(SEATS))
    total = number()

    def moves(self):
        return [step for step in (1, 2) if self.total + step <= GOAL]

    def play(self, step):
        self.total += step
        self.turn = (self.turn + 1) % SEATS

    def result(self):
        """The last to add wins."""
        return [int((seat + 1) % SEATS == self.turn) for seat in range(SEATS)]
'''


@pytest.fixture(scope="module")
def race(tmp_path_factory):
    (file := tmp_path_factory.mktemp("games") / "race.py").write_text(RACE)
    return file


@pytest.fixture(scope="module")
def games(race):
    return [race, FAMILY / "amazons.py"]


@pytest.mark.parametrize(
    "game", [KALAH, *(FAMILY / f"{name}.py" for name in ("amazons", "morris", "quoridor", "ultimate"))]
)
def test_every_move_is_a_click_or_a_drag(game):
    for start in random_positions(game, 6, plies=60):
        spots = picture_of(start.game).spots
        for code in random.Random(0).sample(start.codes, min(len(start.codes), 8)):
            ((source, target),) = steps = steps_of(start, code)
            assert target in spots and source in (None, *spots)
            assert code in offer(start, steps).moves and len(offer(start, steps).moves) <= 2


def test_boards_are_laid_out_as_they_are_played():
    hexagons, morris, ultimate = (
        layout_of(position(FAMILY / f"{name}.py").rules) for name in ("hex9", "morris", "ultimate")
    )
    assert hexagons.is_hexagonal and hexagons.places[9][0] == 0.5
    assert len(morris.lines) == 32 and morris.places[23] == (6 * morris.places[3][0],) * 2
    assert ultimate.places[3] == (0, 1) and ultimate.places[9][1] == 0


def test_rolls_have_their_rollers_and_numbers_their_meanings():
    start = position(FAMILY / "cantstop.py")
    climbed = start.after("0").play(start.after("0").codes[0])
    assert labels_of(start, [0]) == ["0 (dice 1 1 1 1)"]
    assert [labels_of(climbed, [code])[0] for code in climbed.codes] == ["roll", "stop"]
    assert line_of(climbed.after("1", "5"))["owners"] == [0, 0, 0, 1, 1]


def test_a_move_of_several_plies_is_made_by_clicks(tab):
    tab.open("play", "Amazons").settle()
    tab.click("6,0")
    expect(tab.page.locator(".board .selected")).to_have_count(1)
    tab.click("5,0")
    expect(tab.page.locator(".moves .move")).to_have_count(2)
    tab.click("4,0")
    expect(tab.piece("4,0")).to_have_attribute("data-kind", "piece 3")


def test_rules_seats_options_and_the_ending_are_shown_as_text(tab):
    page = tab.open("play", "Race").page
    expect(page.locator(".rules p")).to_contain_text(MARKUP)
    expect(page.locator(".plate")).to_have_count(3)
    tab.press("Options")
    page.get_by_label("Seats").fill("8")
    page.get_by_label("Goal").fill("2")
    tab.confirm()
    expect(page.locator(".plate")).to_have_count(8)
    expect(page.locator(".plate").last).to_contain_text("<b>0</b>")
    tab.press("2 (total → 2)")
    expect(tab.status).to_contain_text("You win")
    expect(tab.status).to_contain_text("The last to add wins.")
    tab.press("Review the game")
    page.wait_for_selector(".analyse .move")
    expect(page.locator("main img, .plate b, h2 b")).to_have_count(0)


def test_saving_the_file_reloads_the_game_and_a_fault_shows_its_line(tab, race, console):
    page = tab.open("play", "Race").page
    tab.press("2 (total → 2)")
    expect(page.locator(".moves .move")).to_have_count(3)
    tab.settle()
    try:
        race.write_text(RACE.replace("self.total += step", "self.total += stpe"))
        expect(page.locator("main .problem")).to_contain_text("race.py:17")
        race.write_text(RACE.replace("(1, 2)", "(1, 3)"))
        expect(page.locator("#toast")).to_contain_text("The rules no longer allow 2")
        tab.press("3 (total → 3)")
        tab.expect_move("3 (total → 3)")
    finally:
        page.close()
        race.write_text(RACE)
    console[:] = [line for line in console if "400" not in line]  # a request may meet the faulty file


def test_a_study_is_made_and_its_report_opens(tab):
    page = tab.open("study", "Race").page
    page.get_by_label("Minutes").fill("0.05")
    tab.press("Start the study")
    with page.expect_popup() as report:
        page.get_by_text("Open the report").click()
    expect(report.value.locator("h1")).to_contain_text("Race")


def test_the_cube_is_played_and_analysed(client):
    won = {"game": "backgammon:cube=true", "position": "XGID=-AA---------------------n-:1:1:1:00:0:0:0:0:10"}
    board = client.post("/api/board", json=won | {"interactive": True}).json()
    assert [button["label"] for button in board["buttons"]] == ["roll", "double"]
    assert result(client, "/api/analyse", won | {"player": {"depth": 1}})["cube"]["take"] > 1
    table = result(client, "/api/tables", won | {"player": RANDOM})
    assert client.post(f"/api/tables/{table['id']}/resign", json={}).json()["result"] == -2


def test_a_models_priors_are_for_the_board(client, runs):
    write_model(LocalNetwork.untrained(position(FAMILY / "amazons.py").rules, 0), runs / "local" / MODEL_FILE)
    priors = result(client, "/api/analyse", {"game": "Amazons", "player": {"run": "local", "nodes": 20}})["priors"]
    assert {prior["steps"][0][1] for prior in priors} == {"6,0", "9,3", "9,6", "6,9"}
    assert sum(prior["prior"] for prior in priors) == pytest.approx(1)
