"""The server keeps a game whole: through saving and loading, other tabs, its own absence, and second thoughts."""

import base64
import random

import pytest
from playwright.sync_api import expect
from support import CONNECT_FOUR, KALAH, PIG, ROOT, position
from web_support import RANDOM, Tab, finished, result

import plyforge as pf
from plyforge.game.commentary import status_of
from plyforge.games import BUILT_IN

MATE_IN_ONE = "7k/8/5K2/8/8/8/8/6Q1 w - - 0 31"
RECORD_KEYS = ("game", "position", "moves", "players", "result", "ratings", "tags", "comments")
ALONE = str(ROOT / "examples" / "twenty_forty_eight.py")
ROLIT = str(ROOT / "examples" / "rolit.py")


@pytest.fixture(scope="module")
def games():
    return [CONNECT_FOUR, PIG, KALAH, ROLIT, ALONE]


def record_of(state):
    return {key: state[key] for key in RECORD_KEYS}


def saved_and_loaded(client, state):
    saved = client.post("/api/records/write", json=record_of(state)).json()
    upload = {
        "game": state["game"],
        "name": saved["name"],
        "content": base64.b64encode(saved["text"].encode()).decode(),
    }
    (record,) = result(client, "/api/records/read", upload)["games"]
    return result(client, "/api/tables", record_of(record) | {"side": record["players"].index("You"), "player": RANDOM})


def played_at_random(start, plies):
    generator = random.Random(1)
    while not start.over and (start.ply < plies or start.turn == pf.CHANCE):
        start = start.play(generator.choice(start.codes))
    return start


@pytest.mark.parametrize("ending", ["none", "resignation", "on the board"])
@pytest.mark.parametrize(
    "game", [*BUILT_IN, "backgammon:cube=true", "backgammon:match=3", "ConnectFour", "Pig", "Rolit", "TwentyFortyEight"]
)
def test_save_and_load_give_the_same_game(client, app, game, ending):
    end = played_at_random(pf.position(app.state.site.games.rules(game)), 4000 if ending == "on the board" else 5)
    side = end.rules.players - 1
    state = result(client, "/api/tables", {"game": game, "moves": end.history, "side": side, "player": RANDOM})
    if ending == "resignation":
        state = client.post(f"/api/tables/{state['id']}/resign", json={}).json()
    assert (state["result"] is None) == (ending == "none" and not end.over)
    again = saved_and_loaded(client, saved_and_loaded(client, state))
    same = ("position", "moves", "side", "players", "result")
    assert [again[key] for key in same] == [state[key] for key in same]


@pytest.mark.parametrize(
    ("game", "text", "moves", "words"),
    [
        ("chess", MATE_IN_ONE, "Qg7", "Checkmate"),
        ("chess", MATE_IN_ONE, "Qg6", "Stalemate"),
        ("chess", MATE_IN_ONE, "Qh2", "Black is in check"),
        ("chess", None, "Nf3 Nf6 Ng1 Ng8 Nf3 Nf6 Ng1 Ng8", "repetition"),
        ("chess", "7k/8/5K2/8/8/8/8/6N1 w - - 0 1", "", "Insufficient material"),
        ("checkers", "B:W14:B9", "", "Black must jump"),
        ("checkers", "B:W14:B9", "9x18", "White has no piece left"),
        ("backgammon", "XGID=-A------------------o-----:0:0:1:21:0:0:0:0:10", "1/off", "A gammon"),
        ("backgammon:cube=true", "XGID=-A------------------o-----:0:0:1:00:0:0:0:0:10", "double, drop", "was dropped"),
        (CONNECT_FOUR, None, "0 1 0 1 0 1 0", "plays 0"),
    ],
)
def test_a_position_says_how_it_stands(game, text, moves, words):
    assert words in status_of(pf.position(game, text, moves))


def test_a_won_game_loads_as_won(tab, tmp_path):
    tab.play("chess", MATE_IN_ONE).click("g1", "g7")
    expect(tab.status).to_contain_text("You winCheckmate.")
    expect(tab.page.locator(".moves")).to_have_text("31Qg7#")
    text = (file := tab.saved(tmp_path)).read_text()
    assert '[White "You"]' in text and "????" not in text
    tab.press("Play again")
    expect(tab.status).to_contain_text("Your move")
    tab.load_file(file)
    expect(tab.status).to_contain_text("You win")
    assert tab.saved(tmp_path).read_text() == text


def test_undo_takes_back_a_resignation_and_no_more(tab, tmp_path):
    tab.play("checkers", "11-15 22-18")  # the jump is forced
    tab.resign()
    tab.load_file(tab.saved(tmp_path))
    expect(tab.status).to_contain_text("You resigned")
    tab.press("Undo")
    expect(tab.status).to_contain_text("Black must jump")
    assert tab.moves == ["11-15", "22-18"]


def test_a_book_learns_a_game_as_it_ends_and_once(client, runs):
    player = {"depth": 1, "book": "second-thoughts.book", "learn": "buro"}
    asked = {"game": "checkers", "browser": "a"}

    def act(action, **body):
        table = result(client, "/api/in-play", asked)["id"]
        state = client.post(f"/api/tables/{table}/{action}", json=body).json()
        client.delete(f"/api/tables/{table}")
        return state

    def first_moves():
        return {move.move: move.games for move in pf.book_show("checkers", runs / player["book"]) if move.games}

    table = result(client, "/api/tables", asked | {"player": player, "moves": ["11-15", "23-19"], "first_ply": 0})
    client.delete(f"/api/tables/{table['id']}")  # so each action opens it anew, as a reload would
    assert "has changed" in act("resign")["lessons"][0]
    assert first_moves() == {"11-15": 1}
    act("undo")
    act("undo")
    act("move", move="9-13")
    act("resign")
    assert first_moves() == {"9-13": 1}


def test_a_move_on_a_game_that_has_changed_is_refused(client):
    table = result(client, "/api/tables", {"game": "Kalah", "player": RANDOM})
    path = f"/api/tables/{table['id']}/move"
    assert client.post(path, json={"move": "2", "version": table["version"]}).json()["yours"]
    assert client.post(path, json={"move": "3", "version": table["version"]}).status_code == 409


def test_a_double_click_makes_one_move(tab):
    tab.play("Kalah").spot("0,2").dblclick(delay=60)
    tab.settle()
    assert tab.moves == ["2"]
    tab.play("Pig").page.get_by_role("button", name="roll", exact=True).dblclick(delay=150)
    expect(tab.page.locator(".moves .luck").first).to_be_visible()
    first_turn = tab.page.locator(".moves > div:not(.count)").first
    expect(first_turn.get_by_text("roll", exact=True)).to_have_count(1)


def test_a_game_outlives_its_tab_and_the_server(tab, window, hosted, console):
    tab.play("othello").click("f5")
    expect(tab.page.locator(".moves .move")).to_have_count(2)
    tab.settle()
    hosted.stop()
    tab.press("Hint")
    expect(tab.status).to_contain_text("There is no hint")
    tab.click(target := min(tab.marked("target")))
    expect(tab.status).to_contain_text("That was not doneThe server does not answer")
    expect(tab.page.locator("#toast")).to_contain_text("The server does not answer")
    hosted.start()
    expect(tab.page.locator("#toast")).to_be_empty()
    expect(tab.status).to_contain_text("That was not done")
    tab.press("Try again")
    expect(tab.page.locator(".moves .move")).to_have_count(4)
    moves = tab.moves
    assert moves[2] == target
    tab.page.close()
    assert Tab(window.new_page()).play("othello").moves == moves
    assert all("Failed to load resource" in line for line in console)
    console.clear()


def test_a_damaged_game_in_play_is_named_and_can_be_replaced(client, runs):
    asked = {"game": "othello", "browser": "b"}
    client.delete(f"/api/tables/{result(client, '/api/tables', asked | {'player': RANDOM})['id']}")
    (runs / ".playing" / "b-othello.json").write_text("{")
    assert "Start a new game" in finished(client, "/api/in-play", asked)["error"]
    result(client, "/api/tables", asked | {"player": RANDOM, "moves": ["f5"]})
    assert result(client, "/api/in-play", asked)["moves"] == position("othello", moves="f5").history


def test_another_view_asks_before_it_replaces_a_game(tab):
    tab.play("checkers").click("11", "15")
    expect(tab.page.locator(".moves .move")).to_have_count(2)
    tab.open("analyse", "checkers").page.wait_for_selector(".board[aria-busy=false]")
    tab.press("Play on")
    tab.press("Cancel")
    assert tab.moves[0] == "11-15"


def test_touch_on_a_phone_held_sideways(browser, url):
    with browser.new_context(base_url=url, has_touch=True, viewport={"width": 740, "height": 360}) as phone:
        tab = Tab(phone.new_page()).play("checkers")
        board = tab.page.locator(".board").bounding_box()
        assert board["y"] + board["height"] <= 360
        tab.spot("11").tap()
        tab.spot("15").tap()
        tab.expect_move("11-15")
