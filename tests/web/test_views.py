"""Analyse, See why and Train, in a browser."""

import re

import pytest
from playwright.sync_api import expect

import plyforge as pf

MARKUP = "<img src=x onerror=alert(1)>"
FOOLS_MATE = f'[White "{MARKUP}"]\n[Black "B"]\n\n1. f3 e5 2. g4 {{<b>oops</b>}} Qh4# 0-1\n\n'


def test_a_record_is_reviewed_and_its_words_stay_text(tab, tmp_path):
    (file := tmp_path / "two.pgn").write_text('[White "A"]\n\n1. e4 *\n\n' + FOOLS_MATE)
    page = tab.open("analyse", "chess").page
    tab.press("Load")
    page.set_input_files("dialog input[type=file]", file)
    page.click("dialog button.primary")
    page.get_by_label("Which game").select_option("1")
    tab.confirm()
    expect(page.locator(".slip").first).to_contain_text("g4??")
    page.keyboard.press("ArrowLeft")
    expect(page.locator(".line").first).to_contain_text("Qh4#")
    expect(page.locator(".about")).to_contain_text(MARKUP)
    expect(page.locator(".about")).to_contain_text("<b>oops</b>")
    expect(page.locator("main img, .about b")).to_have_count(0)
    expect(page.locator(".terms > *").first).to_be_visible()
    expect(page.locator(".chart .curve")).to_have_count(1)

    tab.click("a7", "a6")
    tab.expect_move("a6")
    tab.press("Back to the game")
    tab.expect_move("Qh4#")


def test_a_game_against_a_person_feeds_the_book_and_the_memory(tab, runs):
    page = tab.play("checkers").page
    tab.press("New game")
    page.get_by_label("Opponent").select_option("best")
    page.click("summary")
    page.get_by_label("Opening book").select_option("checkers.book")
    page.get_by_label("Rote memory").select_option("checkers.rote")
    tab.confirm()
    tab.click("11", "15")
    tab.expect_move("11-15")
    tab.settle()
    tab.press("Resign")
    tab.confirm()
    tab.press("Review the game")
    page.wait_for_selector(".analyse")
    page.keyboard.press("Home")
    expect(page.locator("td .move", has_text="11-15")).to_be_visible()
    assert {move.move: move.games for move in pf.book_show("checkers", runs / "checkers.book")}["11-15"] == 1
    assert (runs / "checkers.rote").is_file()


def test_two_searches_of_a_position_show_cut_offs_and_gains(tab):
    page = tab.open("why", "othello").page
    first, second = page.locator(".search").all()
    expect(first.locator(".tree")).to_contain_text("cut off")
    expect(second.locator(".tree")).to_contain_text("gain")
    page.keyboard.press("Home")
    page.keyboard.press("ArrowRight")
    expect(page.locator(".sentence")).to_contain_text(["Step 1 of", "Step 1 of"])
    page.click('.subject [data-spot="f5"]')
    expect(first.locator(".verdict")).to_contain_text(re.compile("Plays (d6|f4|f6)"))


def test_a_typed_tree(tab):
    page = tab.open("why", "othello").page
    tab.press("A typed tree")
    plain, pruning = page.locator(".search").all()
    expect(page.locator(".verdict strong")).to_have_text(["Plays a, worth 3"] * 2)
    expect(plain.locator(".node.pruned")).to_have_count(0)
    expect(pruning.locator(".node.pruned .value")).to_have_text(["4", "6"])

    page.fill("textarea", "max(safe=2 risk=chance(1/2: 9, 1/2: -1))")
    tab.press("Search")
    expect(pruning.locator(".verdict")).to_contain_text("so this is star1")
    expect(pruning.locator(".verdict")).to_contain_text("Plays risk, worth 4")
    page.fill("textarea", "min(max(100.4 3) max(100.2 1))")
    pruning.get_by_label("Search").select_option("minimax")
    expect(pruning.locator(".verdict strong")).to_have_text("Plays 2, worth 100.2")
    page.get_by_label("Example").select_option("0")
    page.get_by_label("Example").select_option("own")
    expect(page.locator("textarea")).to_have_value("min(max(100.4 3) max(100.2 1))")
    page.fill("textarea", "max(1")
    tab.press("Search")
    expect(pruning.locator(".problem")).to_contain_text("Cannot read the tree")


def test_a_run_is_started_stopped_resumed_and_played(tab, client):
    page = tab.open("train", "ConnectFour").page
    page.get_by_label("Name").fill("first")
    page.get_by_label("Minutes").fill("5")
    tab.press("Start learning")
    expect(page.locator(".live")).to_contain_text(re.compile(r"\d games"))
    expect(page.locator(".chart circle").first).to_be_visible()
    another = client.post("/api/runs", json={"name": "second", "game": "Pig", "minutes": 1})
    assert another.status_code == 429 and "one run at a time" in another.json()["error"]
    tab.press("Stop")
    expect(page.locator(".live .badge")).to_have_text("stopped")
    (stopped,) = client.get("/api/runs").json()

    tab.press("Resume")
    page.get_by_label("Minutes in all").fill(f"{stopped['seconds'] / 60 + 0.02:.2f}")
    tab.confirm()
    expect(page.locator(".live")).to_contain_text("Against its untrained self")
    assert client.get("/api/runs").json()[0]["games"] > stopped["games"]
    expect(page.locator(".live")).to_contain_text("Against plain UCT")
    tab.press("Play it")
    expect(page.locator(".plate").first).to_contain_text("first")
    tab.click("column 3")
    expect(page.locator(".moves .move")).to_have_count(2)


@pytest.mark.parametrize(
    ("view", "ready"), [("play", ".source"), ("analyse", ".line"), ("why", ".node"), ("train", "h1"), ("study", "h1")]
)
def test_a_view_fits_a_phone(tab, view, ready):
    tab.page.set_viewport_size({"width": 360, "height": 700})
    tab.open(view, "checkers").page.wait_for_selector(f"main {ready}")
    assert tab.page.evaluate("document.documentElement.scrollWidth") == 360
