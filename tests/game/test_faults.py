"""A fault in a user's game gives their file and line, and never a crash or the compiler's own words."""

import re

import pytest
from command_support import SHAPES, run

import plyforge as pf
from plyforge.game import uncompiled

FAULTY = SHAPES.with_name("faulty.py")
DEEP = [
    (int(found[1]), line, found[2])
    for line, text in enumerate(FAULTY.read_text().splitlines(), 1)
    if (found := re.search(r"# (\d+): (.+?)(  #|$)", text))
]

GAME = """\
import random, sys
from plyforge import *
{top}
class Mine(Game):
    count = number()
    {member}
    def moves(self):
        {moves}
        if self.count < 3:
            yield 1
    def play(self, move):
        self.count += 1
        {play}
    def result(self):
        return 1
"""
TOP = 3
CLASS = 4
MEMBER = 6
MOVES_DEF = 7
MOVES = 8
PLAY_DEF = 11
PLAY = 13
RARELY = "if self.count == 99: "


@pytest.fixture(autouse=True)
def impatient(monkeypatch):
    monkeypatch.setattr(uncompiled, "PATIENCE", 1.0)


@pytest.mark.parametrize(("fault", "line", "words"), DEEP)
def test_a_fault_that_only_a_search_meets(fault, line, words):
    with pytest.raises(pf.GameError) as raised:
        pf.analyse(pf.position(FAULTY, f"fault={fault}"), "alphabeta:depth=5")
    assert str(raised.value).startswith(f"{FAULTY}:{line}: ") and words in str(raised.value)
    assert pf.perft(FAULTY, 4).leaves == 16  # and the game goes on working


@pytest.mark.parametrize(("part", "ending"), [("moves", "count=2)."), ("play", "count=1), playing 1.")])
def test_the_check_names_the_position_of_a_fault(part, ending, tmp_path):
    parts = dict.fromkeys(("top", "member", "moves", "play"), "") | {part: "assert self.count != 2"}
    (file := tmp_path / "mine.py").write_text(GAME.format(**parts))
    with pytest.raises(pf.GameError) as raised:
        pf.check(file)
    assert str(raised.value).endswith(f"This happened in Mine(turn=0, {ending}")


@pytest.mark.parametrize(
    ("parts", "line", "words"),
    [
        ({"play": "if count"}, PLAY, "SyntaxError"),
        ({"top": "import no_such_module"}, TOP, "ModuleNotFoundError"),
        ({"top": "sys.exit(3)"}, TOP, "SystemExit"),
        ({"member": "board = cells(3, 3)"}, MEMBER, "kinds"),
        ({"member": "score = number"}, CLASS, "Call it"),
        ({"member": "a = b = number()"}, CLASS, "are one field"),
        ({"member": "board = numbers(10**6)"}, CLASS, "Make them smaller"),
        ({"member": "turn = number()"}, CLASS, "already has `turn`"),
        ({"member": "max_plies = 10.5"}, CLASS, "`max_plies` is a setting"),
        ({"member": "player_names = 'me'"}, CLASS, "a name for each player"),
        ({"member": "def __init__(self): pass"}, MEMBER, "no __init__"),
        ({"member": "def evaluate(self, side): return 0"}, MEMBER, "def evaluate(self)"),
        ({"member": "def setup(self): self.count = random.random()"}, MEMBER, "whole numbers"),
        ({"member": "def setup(self): self.count = len(S); S.append(0)", "top": "S = []"}, MEMBER, "the same start"),
        ({"moves": "yield [1, 2]"}, MOVES, "an integer or a tuple"),
        ({"moves": "yield 1"}, MOVES_DEF, "listed twice"),
        ({"moves": "self.turn = 1"}, MOVES_DEF, "Only play may"),
        ({"play": "self.score = 1"}, PLAY, "not a field"),
        ({"play": "self.count = random.randint(1, 6)"}, PLAY, "plyforge.CHANCE"),
        ({"play": "SEEN.append(move)", "top": "SEEN = []"}, PLAY, "is constant"),
        ({"play": "self.count &= ALL", "top": "ALL = 2**81 - 1"}, PLAY, "64 bits"),
        ({"play": "self.turn = (move << 200 >> 200) & 1"}, PLAY_DEF, "as Python and"),
        ({"play": RARELY + "self.count = missing"}, PLAY, "missing is not defined"),
        ({"play": RARELY + "self.cuont += 1"}, PLAY, "no field or method 'cuont'"),
        ({"play": RARELY + "open('log')"}, PLAY, "cannot be used in compiled code"),
        ({"play": RARELY + "self.count = self.count / 2"}, PLAY, "whole numbers"),
        ({"play": RARELY + "self.count = any(move)"}, PLAY, "an int cannot be looped over"),
        ({"play": "self.count = 0"}, MOVES_DEF, "never ends"),
    ],
)
def test_a_fault_that_check_finds(parts, line, words, tmp_path):
    file = tmp_path / "mine.py"
    file.write_text(GAME.format(**dict.fromkeys(("top", "member", "moves", "play"), "pass") | parts))
    code, out, err = run("check", file, "--seconds", "0.05")
    message = err[err.index("Error: ") :]
    assert (code, out) == (2, "")
    assert message.startswith(f"Error: {file}:{line}: ") and words in message
    assert len(message.splitlines()) <= 3 and "llvm" not in message.lower()


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_game_file_as_windows_saves_it(encoding, tmp_path):
    file = tmp_path / "mine.py"
    text = GAME.format(top="# café", member="pass", moves="pass", play="self.count += sum(0 for _ in (1, 2))")
    file.write_text(text, encoding, newline="\r\n")
    assert pf.perft(file, 3).leaves == 1
