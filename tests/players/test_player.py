import pytest
from command_support import NIM, RACE

import plyforge as pf

BOTS = """
class First:
    def choose(self, position):
        return position.moves[0]

class Last(First):
    def choose(self, position):
        return position.moves[-1]
"""


@pytest.mark.parametrize(
    ("text", "kind", "settings"),
    [
        ("random", "random", {}),
        (" AlphaBeta: Depth = 4 , time=.5,", "alphabeta", {"depth": 4, "time": 0.5}),
        ("mcts:nodes=1e4", "mcts", {"nodes": 10_000}),
        ("alphabeta:table=False,eval=C:\\runs\\a,b", "alphabeta", {"table": False, "eval": "C:\\runs\\a,b"}),
        ("uci:cmd=go 'a,b=c',option.Skill Level=3", "uci", {"cmd": "go 'a,b=c'", "option.Skill Level": "3"}),
    ],
)
def test_text(text, kind, settings):
    player = pf.player(text)
    assert (player.kind, player.settings) == (kind, settings)
    assert pf.player(str(player)) == player


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("alphabet", "Did you mean alphabeta"),
        ("alphabeta:dept=3", "Did you mean depth"),
        ("alphabeta:depth", "KIND:key=value"),
        ("alphabeta:depth=0", "more than 0"),
        ("alphabeta:depth=2.5", "a whole number"),
        ("alphabeta:time=nan", "a number"),
        ("alphabeta:depth=1,depth=2", "twice"),
        ("alphabeta:depth=1,DEPTH=2", "twice"),
        ("alphabeta:table=maybe", "true or false"),
        ("alphabeta:eval=", "is empty"),
        ("alphabeta:eval=nowhere", "no model at"),
        ("random:eval=zero", "no evaluator"),
        ("alphabeta:learn=romi", "needs a book"),
        ("python", "needs its class"),
        ("python:path=nowhere.py", "Cannot read"),
        ("nowhere.toml", "nowhere.toml"),
        (3, "is no player"),
    ],
)
def test_bad_text(text, words):
    with pytest.raises(pf.PlyforgeError, match=words):
        pf.analyse(NIM, text)


def test_keywords_overrule():
    assert str(pf.player("alphabeta:depth=2,time=1", depth=3)) == "alphabeta:depth=3,time=1"


def test_a_search_without_chance_refuses_a_game_with_it():
    with pytest.raises(pf.PlyforgeError, match="Use star2"):
        pf.analyse(RACE, "bstar")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_says_the_same(encoding, tmp_path):
    file = tmp_path / "player.TOML"
    file.write_text(
        '# café\n\n[player]\nKind = "uci"\ncmd = "go"\ntime = 1\noption.Hash = 16\n', encoding, newline="\r\n"
    )
    assert pf.player(file) == pf.player("uci:cmd=go,time=1,option.Hash=16")


@pytest.mark.parametrize(
    "text", ["", "depth = 3", "kind = alphabeta", 'kind = "mcts"\nnodes = [1]', "a = " + "[" * 5000]
)
def test_a_bad_file_is_named(text, tmp_path):
    (file := tmp_path / "player.toml").write_text(text)
    with pytest.raises(pf.PlyforgeError, match="player.toml"):
        pf.player(file)


def test_a_bot_is_found_beside_its_player_file(tmp_path):
    (tmp_path / "bots.py").write_text(BOTS)
    (tmp_path / "last.toml").write_text('kind = "python"\npath = "bots.py:Last"')
    assert pf.analyse(NIM, tmp_path / "last.toml").move == "take3"
    with pytest.raises(pf.PlyforgeError, match="several players: First, Last"):
        pf.analyse(NIM, f"python:path={tmp_path / 'bots.py'}")
