"""A change to anything that a game rests on counts at the next load, in the same process."""

import os
import pickle
import sys

import pytest

import plyforge as pf
from plyforge.game import pickling

GAME = """\
from plyforge import Game, number
{top}
class Choice(Game):
    done = number(high=3)
    compiled = {compiled}
    WIDTH = 2
    def moves(self):
        {first}
        if not self.done:
            yield from range({width})
    def play(self, move):
        self.done = 1
    def result(self):
        return 1
"""


@pytest.fixture(autouse=True)
def own_modules(monkeypatch):
    monkeypatch.setattr(sys, "path", list(sys.path))
    yield
    sys.modules.pop("consts", None)


def write(folder, width, top="", first="pass", compiled=False, consts=None):
    folder.mkdir(exist_ok=True)
    if consts:
        (folder / "consts.py").write_text(consts)
    (folder / "game.py").write_text(GAME.format(width=width, top=top, first=first, compiled=compiled))
    return str(folder / "game.py")


def width_of(game):
    """As the rules play, and as the facts about them say."""
    start = pf.position(game)
    assert start.rules.facts.typical_moves == len(start.moves)
    return len(start.moves)


def test_changes_to_a_compiled_game(tmp_path):
    file = write(tmp_path, "self.WIDTH + consts.MORE[0]", "import consts", compiled=True, consts="MORE = [0]")
    game = pf.game(file)
    first = pf.position(game)
    assert width_of(game) == 2 and pf.position(file) == first
    game.WIDTH = 4
    assert width_of(game) == 4
    sys.modules["consts"].MORE[0] = 1
    assert width_of(file) == 5
    game.WIDTH = 2
    sys.modules["consts"].MORE = [0]
    assert pf.position(game) == first


def test_a_method_a_setting_and_setup(tmp_path):
    game = pf.game(write(tmp_path, 2))
    digests = {pf.position(game).rules.digest}
    for name, value, holds in [
        ("result", lambda self: -3, lambda start: start.rules.facts.max_result == 3),
        ("evaluate", lambda self: 0.5, lambda start: start.rules.evaluate(start.state) == 0.5),
        ("error_bucket", lambda self: 1, lambda start: True),
        ("max_plies", 7, lambda start: start.rules.max_plies == 7),
        ("repetitions", 2, lambda start: start.rules.repetitions == 2),
        ("game_name", "other", lambda start: start.rules.name == "other"),
        ("setup", lambda self: setattr(self, "turn", 1), lambda start: start.turn == 1),
    ]:
        setattr(game, name, value)
        assert holds(pf.position(game)), name
        assert pf.position(game).rules.digest not in digests, name
        digests.add(pf.position(game).rules.digest)


def test_a_module_that_the_user_imported_first_is_shared(tmp_path):
    file = write(tmp_path, "consts.WIDTH", "import consts", consts="WIDTH = 2")
    sys.path.insert(0, str(tmp_path))
    import consts

    assert width_of(file) == 2
    consts.WIDTH = 4
    assert width_of(file) == 4


@pytest.mark.parametrize("where", ["top", "first"])
def test_neighbours_do_not_mix_and_an_edit_counts(where, tmp_path):
    def folder(name, width):
        file = write(
            tmp_path / name, "WIDTH", consts="from deep.inner import WIDTH", **{where: "from consts import WIDTH"}
        )
        (tmp_path / name / "deep").mkdir()
        (tmp_path / name / "deep" / "inner.py").write_text(f"WIDTH = {width}")
        return file

    a = folder("a", 2)
    b = folder("b", 4)
    assert [width_of(file) for file in (a, b, a)] == [2, 4, 2]
    inner = tmp_path / "b" / "deep" / "inner.py"
    stamp = inner.stat()
    inner.write_text("WIDTH = 5")
    os.utime(inner, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert [width_of(file) for file in (b, a)] == [5, 2]


def test_a_memo_is_no_change_of_the_rules(tmp_path):
    file = write(tmp_path, 2, "CALLS = []", "CALLS.append(1)")
    first = pf.position(file)
    assert first.moves and pf.position(file) == first


def test_a_change_that_another_process_would_miss_is_refused(tmp_path):
    game = pf.game(write(tmp_path, "self.WIDTH"))
    game.WIDTH = 3
    sent = pickle.dumps(pf.position(game))
    assert len(pickle.loads(sent).moves) == 3
    pickling._classes.clear()  # as in a process that has only the file
    with pytest.raises(pf.GameError, match="Make the change in the file"):
        pickle.loads(sent)
