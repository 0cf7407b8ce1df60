"""Options: how they are given, what they refuse, and how variants are kept apart."""

import pickle
import subprocess
import sys

import pytest
from command_support import run
from family_support import make_pig
from support import GO, HEX, short_runs

import plyforge as pf

PILE = """
import plyforge as pf
from pile_sizes import MOST

SIZE = pf.option("size", 10)
STAKE = pf.option("stake", 1.0)
MISERE = pf.option("misere", False)
WORD = pf.option("word", "take")


class Pile(pf.Game):
    taken = pf.number()

    def moves(self):
        return [count for count in range(1, MOST + 1) if self.taken + count <= SIZE]

    def play(self, count):
        self.taken += count
        self.turn = 1 - self.turn

    def result(self):
        return STAKE if (self.turn == 1) != MISERE else -STAKE

    def move_name(self, count):
        return f"{WORD}{count}"
"""


@pytest.fixture(scope="module")
def pile(tmp_path_factory):
    folder = tmp_path_factory.mktemp("a=b, c")
    (folder / "pile_sizes.py").write_text('import plyforge\nMOST = plyforge.option("most", 2)\n')
    (folder / "pile.py").write_text(PILE)
    return str(folder / "pile.py")


def test_each_type_is_read_from_text_and_every_spelling_gives_one_class(pile):
    game = pf.game(f"{pile}:size=3,stake=2,misere=true,word=12")
    assert game is pf.game(f"{pile}:Pile: word = 12, misere=yes,stake=2.0", size=3, most=2)
    end = pf.position(game, moves="121 122")
    assert (end.result, end.rules.name) == (2, "Pile:misere=true,size=3,stake=2.0,word=12")
    assert pf.game(pile, size=10) is pf.game(pile) is pf.game(pf.game(pile, size=3), size=10)


def test_a_neighbours_option_changes_only_its_variant(pile):
    assert [len(pf.position(pf.game(pile, most=most)).moves) for most in (4, 2, 3, 4)] == [4, 2, 3, 4]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ("szie=3", "szie.*size"),
        ("size=3.5", "size must be a whole number"),
        ("size=", "size must be a whole number"),
        ("misere=perhaps", "true or false"),
        ("stake=nan", "stake must be a number"),
        ("size=3,size=4", "given twice"),
    ],
)
def test_a_wrong_option_gets_one_error(pile, options, words):
    with pytest.raises(pf.PlyforgeError, match=words) as caught:
        pf.position(f"{pile}:{options}")
    assert "\n" not in str(caught.value)


@pytest.mark.parametrize("options", [{"size": "3"}, {"size": True}, {"misere": 1}, {"word": 3}])
def test_python_values_must_have_the_right_type(pile, options):
    with pytest.raises(pf.PlyforgeError, match="must be"):
        pf.game(pile, **options)


def test_a_built_in_game_has_none():
    with pytest.raises(pf.PlyforgeError, match="no options"):
        pf.position("chess:size=6")


def test_a_function_takes_them_as_parameters():
    assert pf.position(pf.game(make_pig, players=4)).rules.name == "Pig:players=4"
    with pytest.raises(pf.PlyforgeError, match="seats.*players"):
        pf.game(make_pig, seats=4)


def test_files_of_another_variant_are_refused_by_name(pile, tmp_path):
    small = f"{pile}:size=7"
    with short_runs():
        model = pf.train(small, tmp_path / "run", games=5, workers=1)
    pf.match(small, "random", "random", 2, out=tmp_path / "match")
    pf.book_build(small, tmp_path / "match" / "games.jsonl", out=tmp_path / "small.book")
    for settings in ({"eval": model}, {"book": tmp_path / "small.book"}):
        assert pf.analyse(small, pf.player("alphabeta", depth=1, **settings)).move
        with pytest.raises(pf.PlyforgeError, match="Pile:size=7"):
            pf.analyse(pile, pf.player("alphabeta", depth=1, **settings))


def test_a_variant_travels_to_another_process(pile):
    script = "import pickle, sys; p = pickle.load(sys.stdin.buffer); print(p.rules.name, len(p.moves))"
    sent = pickle.dumps(pf.position(pf.game(pile, most=5)))
    assert subprocess.check_output([sys.executable, "-c", script], input=sent).split() == [b"Pile:most=5", b"5"]


def test_check_and_show_list_them(pile):
    assert "Options: size=9,komi=7.5" in run("show", GO).out
    assert pf.show(HEX)["options"] == {"size": 9}
    found = pf.check(f"{pile}:size=7", seconds=0.05)
    assert found.options == {"size": 7, "stake": 1.0, "misere": False, "word": "take", "most": 2}
    assert "size=7" in str(found)
