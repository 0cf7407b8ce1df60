"""What the server refuses, and what it does when a page goes away."""

import base64
import gzip
import json
import re
import signal
import subprocess
import sys

import httpx
import pytest
from support import CONNECT_FOUR, HEX, ROOT, position
from web_support import LONG, RANDOM, finished, result, running, until

import plyforge as pf
from plyforge.errors import PlyforgeError
from plyforge.evaluation.model_file import MODEL_FILE, write_model
from plyforge.evaluation.polynomial import Polynomial
from plyforge.web import limits
from plyforge.web.app import create_app
from plyforge.web.catalogue import Catalogue
from plyforge.web.lines import Line
from plyforge.web.players import kinds
from plyforge.web.server import Server

CHECKERS = {"game": "checkers"}


def refusal(client, path, body, status=400, **options):
    response = client.post(path, json=body, **options)
    assert response.status_code == status
    return response.json()["error"]


def test_a_route_takes_options_after_a_games_name():
    games = Catalogue([f"{HEX}:size=3"])
    assert [games.rules(name).name for name in ("Hex:size=3", "Hex:size=4")] == ["Hex:size=3", "Hex:size=4"]
    assert len(games.position(Line(game="Hex:size=4", moves=["d4"])).moves) == 15
    for name, words in (("Hex:side=4", "size"), (f"{HEX}:size=4", "game"), ("chess:size=4", "no options")):
        with pytest.raises(PlyforgeError, match=words):
            games.rules(name)


def upload(content, name=""):
    return {**CHECKERS, "name": name, "content": base64.b64encode(content).decode()}


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
    ],
)
def test_a_foreign_host_or_origin_is_refused(client, headers):
    assert "address that it printed" in refusal(client, "/api/tables", CHECKERS, 403, headers=headers)
    assert client.get("/api/about", headers=headers).status_code == 403
    assert running(client, "games") == 0


def test_a_link_or_a_tunnel_may_lead_to_the_page(client):
    response = client.get("/", headers={"Host": "localhost:9000", "Sec-Fetch-Site": "cross-site"})
    assert response.status_code == 200
    policy = response.headers["Content-Security-Policy"]
    assert "default-src 'none'" in policy and "unsafe" not in policy


def test_a_body_is_json_of_a_stated_and_modest_length(client):
    assert client.post("/api/board", data=CHECKERS).status_code == 415
    assert client.post("/api/board", content=iter([b"{}"])).status_code == 411
    assert "too large" in refusal(client, "/api/records/read", upload(bytes(limits.BODY_BYTES)), 413)
    assert "1,000,000 bytes" in refusal(client, "/api/records/read", upload(bytes(limits.UPLOAD_BYTES + 1)))
    assert "compressed" in refusal(client, "/api/records/read", upload(gzip.compress(b"11-15")))


@pytest.mark.parametrize(
    ("player", "cause"),
    [
        *(({"kind": kind}, "Unknown kind") for kind in ("uci", "gtp", "gnubg", "python", "a.toml", "best:eval=a")),
        ({"path": "bot.py"}, "not permitted"),
        ({"eval": "model.safetensors"}, "Unknown evaluator"),
        ({"switches": {"book": True}}, "Unknown switch"),
        ({"run": "../outside"}, "cannot be a name"),
        ({"run": ".."}, "cannot be a name"),
        ({"book": "../outside.book", "learn": "buro"}, "cannot be a name"),
        ({"memory": "a\\b.rote"}, "cannot be a name"),
        ({"memory": "notes.py"}, "must end in .rote"),
        ({"time": limits.SECONDS + 1}, "player.time"),
        ({"depth": limits.DEPTH + 1}, "player.depth"),
        ({"nodes": 0}, "player.nodes"),
    ],
)
def test_players_come_from_a_closed_list(client, runs, player, cause):
    for path in ("/api/tables", "/api/analyse"):
        assert cause in refusal(client, path, {**CHECKERS, "player": player})
    assert set(runs.parent.iterdir()) <= {runs}


def test_a_game_is_never_a_path(client):
    assert "Unknown game" in refusal(client, "/api/board", {"game": CONNECT_FOUR})


def test_a_link_out_of_the_runs_folder_is_not_followed(client, runs, tmp_path):
    runs.mkdir(exist_ok=True)
    (runs / "linked.book").symlink_to(tmp_path / "outside.book")
    player = {"book": "linked.book", "learn": "buro"}
    assert "link out of" in refusal(client, "/api/tables", {**CHECKERS, "player": player})
    assert "cannot be a name" in refusal(client, "/api/runs", {**CHECKERS, "name": str(tmp_path / "a"), "minutes": 1})
    assert not list(tmp_path.iterdir())


def test_an_upload_names_its_faulty_games_and_leaves_nothing(client, runs):
    text = b'[Black "A"]\n1. 11-15 23-19 *\n\n[Black "B"]\n1. 11-20 *\n'
    read = result(client, "/api/records/read", upload(text, "../games.pdn"))
    assert [game["moves"] for game in read["games"]] == [["11-15", "23-19"]]
    assert "Game 2" in read["skipped"][0]
    assert "Cannot read the checkers position" in finished(client, "/api/records/read", upload(b"B:W99"))["error"]
    assert not list(runs.glob(".upload*")) and set(runs.parent.iterdir()) == {runs}


def test_steps_that_begin_no_move_are_refused(client):
    board = {"game": "backgammon", "moves": ["31"], "interactive": True, "taken": [["24", "2"]]}
    assert "No legal move" in refusal(client, "/api/board", board)


def test_past_the_limit_of_games_a_new_one_waits_for_an_idle_one(client, monkeypatch):
    new = {**CHECKERS, "player": RANDOM}
    first, *_ = [result(client, "/api/tables", new) for _ in range(limits.OPEN_GAMES)]
    assert "32 games are open" in refusal(client, "/api/tables", new, 429)
    monkeypatch.setattr(limits, "IDLE_SECONDS", 0)
    result(client, "/api/tables", new)
    assert "no longer open" in refusal(client, f"/api/tables/{first['id']}/undo", {}, 404)


def test_searches_are_limited_and_one_that_nobody_asks_after_stops(client, monkeypatch):
    monkeypatch.setattr(limits, "SEARCHES", 1)
    endless = {**CHECKERS, "player": {"kind": "alphabeta", "depth": limits.DEPTH}}
    monkeypatch.setattr(limits, "SECONDS", 1e6)
    assert not client.post("/api/analyse", json=endless).json()["done"]
    assert "which is the limit" in refusal(client, "/api/analyse", endless, 429)
    monkeypatch.setattr(limits, "ABANDONED_SECONDS", 0)
    until(lambda: not running(client, "searches"))


def test_closing_a_game_stops_its_search_without_a_move(client):
    table = result(client, "/api/tables", {**CHECKERS, "player": LONG, "side": 1})
    report = client.post(f"/api/tables/{table['id']}/advance", json={}).json()
    client.delete(f"/api/tables/{table['id']}")
    while not report["done"]:
        report = client.get(f"/api/jobs/{report['job']}").json()
    assert report["result"]["moves"] == []


def test_a_polynomials_terms_add_up_to_its_value(client, runs):
    start = position("checkers", "B:W21,22,K30:B1,2,3,4")
    model = Polynomial.from_material(start.rules, scale=1.0)
    write_model(model, runs / "counting" / MODEL_FILE)
    asked = {**CHECKERS, "position": start.text, "player": {"run": "counting", "depth": 1}}
    terms = result(client, "/api/analyse", asked)["terms"]
    assert terms["weighted"] and dict(terms["values"]).keys() == {"men", "kings"}
    assert sum(dict(terms["values"]).values()) == pytest.approx(model.value_of(start))


def test_a_users_own_records_are_offered_to_learn_from(client, runs):
    pf.write_records(CONNECT_FOUR, [pf.Record(pf.position(CONNECT_FOUR, moves="3 3"))], runs / "mine.jsonl")
    assert "mine.jsonl" in result(client, "/api/game", {"game": "ConnectFour"})["records"]


def test_every_search_of_ours_is_offered():
    assert {"best", "random", "mcts", "alphabeta", "star2", "mgss", "bstar"} <= kinds().keys()


def test_the_manual_lists_every_route():
    app = create_app()
    manual = (ROOT / "docs" / "web.md").read_text()
    for path in app.openapi()["paths"]:
        assert f"`{re.sub('{.*}', 'ID', path.removeprefix('/api/'))}`" in manual


def test_a_port_in_use_and_two_games_of_one_name_are_explained(url, app, tmp_path):
    with pytest.raises(PlyforgeError, match="Cannot serve on port"):
        Server(app, httpx.URL(url).port)
    (twin := tmp_path / "twin.py").write_text((ROOT / "examples" / "connect_four.py").read_text())
    with pytest.raises(PlyforgeError, match="Two games are named ConnectFour"):
        create_app([CONNECT_FOUR, twin], tmp_path)


def test_the_command_prints_its_address_and_ends_on_ctrl_c(tmp_path):
    command = [sys.executable, "-m", "plyforge", "serve", CONNECT_FOUR, "--port", "0", "--no-browser", "--json"]
    heeding = {"preexec_fn": lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)}  # a background shell ignores it
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, stderr=subprocess.PIPE, **heeding) as server:
        try:
            about = httpx.get(json.loads(server.stdout.readline())["url"] + "api/about", timeout=60, trust_env=False)
        finally:
            server.send_signal(signal.SIGINT)
        out, errors = server.communicate()
    assert len(about.json()["games"]) == 6
    assert (server.returncode, out, errors.strip()) == (130, b"", b"Stopped.")
    assert not list(tmp_path.iterdir())
