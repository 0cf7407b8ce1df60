"""What `--out` may replace, and what a description may name."""

import shutil

import pytest
from command_support import run
from support import CONNECT_FOUR

import plyforge as pf

BOT = """
import time
from helper import CHOICE

class Bot:
    def choose(self, position):
        return position.moves[CHOICE]

class Busy:
    def choose(self, position):
        while position.ply > 1:
            try:
                time.sleep(0.001)
            except Exception:
                pass
        return position.moves[0]
"""


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    pf.match("chess", "random", "random", 2, out="match", openings="none")
    pf.book_build("chess", "match/games.pgn", out="my.book")
    (tmp_path / "bot.py").write_text(BOT)
    (tmp_path / "helper.py").write_text("CHOICE = 0")
    return tmp_path


@pytest.mark.parametrize(
    ("command", "name"),
    [
        ("records chess match/games.pgn --out", "out.pgn"),
        ("book export chess my.book --out", "out.pgn"),
        ("book export chess my.book --out", "out.bin"),
        ("book build chess match/games.pgn --out", "out.bin"),
        ("book build chess match/games.pgn --out", "out.book"),
        ("export chess match --out", "out.csv"),
        ("export chess match --out", "out.npz"),
        ("analyse chess --player alphabeta:depth=1 --tree", "out.json"),
        ("analyse chess --player alphabeta:depth=1 --tree", "out.svg"),
    ],
)
def test_only_a_file_of_the_same_kind_is_replaced(command, name, folder):
    assert [run(*command.split(), name).code for _ in range(2)] == [0, 0]
    for other in ("bot.py", "match/recipe.json", *["my.book"] * (name != "out.book")):
        shutil.copy(other, name)
        assert run(*command.split(), name).code == 2 and (folder / name).read_bytes() == (folder / other).read_bytes()


def test_an_input_is_not_replaced(folder):
    assert "also being read" in run("records", "chess", "match/games.pgn", "--out", "./match/../match/games.pgn").err


@pytest.mark.parametrize(("file", "text"), [("bot.py", BOT.replace("[CHOICE]", "[-1]")), ("helper.py", "CHOICE = -1")])
def test_a_match_does_not_resume_with_an_edited_bot(file, text, folder):
    command = "match", "othello", "python:path=bot.py:Bot", "random", "--games", 2, "--out", "edited"
    assert [run(*command).code for _ in range(2)] == [0, 0]
    (folder / file).write_text(text)
    assert "has changed since edited was begun" in run(*command).err


@pytest.mark.parametrize("limit", ["timeout=0.05", "time=0.05"])
def test_a_bot_that_overruns_forfeits(limit, folder, monkeypatch):
    monkeypatch.setattr("plyforge.players.python_bot.GRACE", 0)
    assert pf.match("othello", f"python:path=bot.py:Busy,{limit}", "random", 4, openings="none").forfeits == (4, 0)
    assert pf.match("othello", "python:path=bot.py:Bot,timeout=60", "random", 2).forfeits == (0, 0)


def test_any_path_can_be_named(tmp_path):
    (odd := tmp_path / "lr=0.1,n=5").mkdir()
    for written in (odd, f'"{odd}"', f"'{odd}'"):
        assert pf.player(f"best:eval={written},depth=2").settings == {"eval": str(odd), "depth": 2}
    assert pf.player('best:memory="new, ""x""=1",depth=2').settings["memory"] == 'new, "x"=1'


@pytest.mark.parametrize("path", [r"C:\Users\ann\my.rote", r"saved\new.rote"])
def test_backslashes_in_a_player_file_are_explained(path, tmp_path):
    (file := tmp_path / "player.toml").write_text(f'kind = "alphabeta"\nmemory = "{path}"')
    assert "single quotes" in run("analyse", CONNECT_FOUR, "--player", file).err
    file.write_text(f"kind = 'alphabeta'\nmemory = '{path}'")
    assert pf.player(file).settings["memory"] == path
