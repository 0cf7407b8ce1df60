"""The Play view, in a browser."""

import random
import re

import pytest
from playwright.sync_api import expect
from support import CONNECT_FOUR, position
from web_support import Tab, running, until

import plyforge as pf


def play_to_the_end(tab):
    generator = random.Random(0)
    while tab.settle() or not tab.page.locator(".status.over").count():
        tab.click(generator.choice(sorted(tab.marked("target") or tab.marked("source"))))


@pytest.mark.parametrize(("name", "title", "game"), [("checkers",) * 3, ("ConnectFour", "Connect Four", CONNECT_FOUR)])
def test_a_whole_game_by_clicks_is_saved_as_it_was_played(tab, tmp_path, name, title, game):
    tab.page.goto("/")
    tab.page.locator(".tile", has_text=title).click()
    tab.settle()
    tab.new_game("best", Level="7")  # strong enough to make it short
    play_to_the_end(tab)
    with tab.page.expect_download() as download:
        tab.press("Save")
    download.value.save_as(file := tmp_path / download.value.suggested_filename)
    (record,) = pf.read_records(game, file)
    assert record.end.over and record.end.history == tab.moves
    assert record.players == ("You", "Plyforge, level 7")
    verdict = {1: "You win", 0: "It’s a draw", -1: "You lose"}[record.result]
    expect(tab.page.locator(".status strong")).to_have_text(verdict)


def test_a_jump_goes_hop_by_hop_where_two_routes_end_alike(tab):
    tab.play("checkers", "B:W6,7,14,15,32:B2").click("2")
    assert tab.marked("target") == {"9", "11"}
    tab.click("11")
    assert tab.marked("target") == {"18"}
    tab.click("18")
    tab.expect_move("2x11x18")


def test_a_jump_with_one_route_takes_one_drag(tab):
    tab.play("checkers", "B:W14,16,23,30:B9,11").drag("9", "27")
    tab.expect_move("9x18x27")


def test_an_othello_pass_is_a_button(tab):
    tab.play("othello", position("othello", moves="e6 f6 c4 e7 e8 d8 g6 f8").text)
    assert not tab.marked("target")
    tab.press("pass")
    tab.expect_move("pass")


def test_promotion_castling_and_en_passant(tab):
    start = "r3k3/1P6/8/3pP3/8/8/8/4K2R w K d6 0 2"
    tab.play("chess", start).click("b7", "a8")
    tab.press("bxa8=N")
    tab.expect_move("bxa8=N")
    tab.load(start)
    tab.drag("e1", "g1")
    expect(tab.piece("f1")).to_have_attribute("data-kind", "white rook")
    tab.load(start)
    tab.click("e5", "d6")
    tab.expect_move("exd6")
    expect(tab.piece("d5")).to_have_count(0)


def test_a_cannon_captures_over_a_screen(tab):
    tab.play("xiangqi").click("h2")
    assert "h9" in tab.marked("target") and "h7" not in tab.marked("target")
    tab.click("h9")
    tab.expect_move("h2h9")


def test_a_part_played_backgammon_turn_survives_a_reload_and_can_be_taken_back(tab):
    tab.play("backgammon", "4HPwATDgc/ABMA 31 0").click("8", "5")
    expect(tab.piece("5")).to_have_count(1)
    tab.page.reload()
    expect(tab.piece("5")).to_have_count(1)
    tab.press("Undo")
    expect(tab.piece("5")).to_have_count(0)
    tab.click("6", "5")
    tab.drag("8", "5")
    tab.expect_move("8/5 6/5")
    expect(tab.page.locator(".moves .luck")).to_have_count(2)  # the opponent's roll, then ours


def test_a_game_without_a_board_has_buttons(tab):
    tab.play("Pig").press("roll")
    expect(tab.page.locator(".moves .luck").first).to_have_text(re.compile("[1-6]"))


def test_hint_reload_undo_flip_and_resign(tab):
    tab.play("checkers").press("Hint")
    expect(tab.page.locator(".board .arrow")).to_have_count(1)
    tab.click("11", "15")
    tab.expect_move("11-15")
    tab.settle()
    played = tab.moves
    tab.page.reload()
    tab.settle()
    assert tab.moves == played and len(played) == 2
    tab.press("Undo")
    expect(tab.piece("11")).to_have_count(1)
    low = tab.spot("1").get_attribute("y")
    tab.press("Flip")
    expect(tab.spot("32")).to_have_attribute("y", low)
    tab.press("Resign")
    tab.confirm()
    expect(tab.page.locator(".status")).to_contain_text("You resigned")


def test_moves_by_keyboard_and_a_wrong_one(tab, console):
    tab.play("chess").page.locator(".board [tabindex]").focus()
    file = tab.page.evaluate("document.activeElement.dataset.spot")
    for key in ["ArrowUp"] * file.endswith("1") + ["Enter", "ArrowUp", "ArrowUp", "Enter"]:
        tab.page.keyboard.press(key)
    tab.expect_move(f"{file[0]}4")
    tab.settle()
    tab.page.keyboard.press("m")
    tab.page.keyboard.type("Ke5\n")
    expect(tab.page.locator(".typed-move .problem")).to_have_text("“Ke5” is not a legal move here.")
    assert "400" in console.pop()
    tab.settle()
    tab.page.get_by_label("Type a move").fill("Nf3")
    tab.page.keyboard.press("Enter")
    tab.expect_move("Nf3")


def test_a_game_that_the_server_has_dropped_goes_on(tab, app, console):
    tab.play("othello")
    app.state.site.tables.close()
    tab.click("f5")
    tab.expect_move("f5")
    assert "404" in console.pop()


def test_a_long_search_leaves_the_page_free_and_ends_with_it(tab, client):
    tab.play("checkers").new_game("alphabeta", **{"Seconds a move": "60"})
    tab.click("11", "15")
    until(lambda: running(client, "searches"))
    tab.press("Undo")
    tab.settle()
    assert tab.moves == []
    tab.click("9", "13")
    expect(tab.page.locator(".status")).to_contain_text("Thinking")
    until(lambda: running(client, "searches"))
    tab.page.goto("about:blank")
    until(lambda: not running(client, "games") and not running(client, "searches"))


def test_many_tabs_show_one_game_and_all_get_answers(window, client):
    first = Tab(window.new_page()).play("othello")
    first.new_game("alphabeta", **{"Seconds a move": "0.5"})
    tabs = [first, *(Tab(window.new_page()).play("othello") for _ in range(7))]  # more than a browser's connections
    tabs[-1].click("f5")
    for tab in tabs:
        expect(tab.page.locator(".moves .move")).to_have_count(2)
    assert running(client, "games") == 1
