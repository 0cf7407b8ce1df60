"""The compile cache, cold, warm, edited, damaged and shared, in fresh processes; games in scripts and notebooks."""

import json
import os
import subprocess
import sys

import nbformat
import pytest
from command_support import contents, end_of, run_fresh, started
from nbclient import NotebookClient

GAME = """\
from plyforge import Game, number
{}

class Count(Game):
    total = number()

    def moves(self):
        yield from range(1, most() + 1 if self.total < 9 else 0)

    def play(self, move):
        self.total += move

    def result(self):
        return 1
"""
HELPER = "def most():\n    return {}\n"
NO_COMPILER = "import sys; sys.modules['plyforge.jit.compiler'] = None"


@pytest.fixture
def game(tmp_path):
    (tmp_path / "limits.py").write_text(HELPER.format(2))
    (tmp_path / "count.py").write_text(GAME.format("from limits import most"))
    return tmp_path / "count.py"


def moves(ended):
    assert ended.code == 0, ended.err
    return json.loads(ended.out)["moves"]


def test_cold_warm_edited_and_damaged(game, tmp_path):
    cache = tmp_path / "cache"
    show = ("show", game, "--json")
    with started(*show, PLYFORGE_CACHE=cache) as first, started(*show, PLYFORGE_CACHE=cache) as second:
        assert moves(end_of(first)) == moves(end_of(second)) == ["1", "2"]
    whole = contents(cache)

    game.write_text(f"# A comment costs nothing.\n{game.read_text()}")
    assert moves(run_fresh(*show, prelude=NO_COMPILER, PLYFORGE_CACHE=cache)) == ["1", "2"]
    assert contents(cache) == whole

    for path, content in whole.items():
        path.write_bytes(content[: len(content) // 2])
    assert moves(run_fresh(*show, PLYFORGE_CACHE=cache)) == ["1", "2"]
    assert moves(run_fresh(*show, prelude=NO_COMPILER, PLYFORGE_CACHE=cache)) == ["1", "2"]

    helper = game.with_name("limits.py")  # the same size and time, which is all that Python's own cache looks at
    stamp = helper.stat()
    helper.write_text(HELPER.format(3))
    os.utime(helper, ns=(stamp.st_atime_ns, stamp.st_mtime_ns))
    assert moves(run_fresh(*show, PLYFORGE_CACHE=cache)) == ["1", "2", "3"]


def test_without_a_cache(game):
    assert moves(run_fresh("show", game, "--json", PLYFORGE_CACHE=game / "no folder")) == ["1", "2"]


def test_a_game_in_a_script_is_cached(tmp_path):
    script = tmp_path / "script.py"
    ending = "import sys, plyforge\nprint(len(plyforge.position(Count).moves), 'plyforge.jit.compiler' in sys.modules)"
    script.write_text(GAME.format(HELPER.format(4)) + ending)
    environment = os.environ | {"PLYFORGE_CACHE": str(tmp_path / "cache")}
    printed = [subprocess.check_output([sys.executable, script], env=environment, text=True) for _ in range(2)]
    assert printed == ["4 True\n", "4 False\n"]


def test_a_later_cell_of_a_notebook_takes_effect(tmp_path):
    count = "print(len(pf.position(Count).moves))"
    cells = [
        "import plyforge as pf\nMOST = 2\n" + GAME.format(HELPER.format("MOST")) + count,
        "start = pf.position(Count)\ntotal = [1]\nprint(start == pf.position(Count))",
        f"MOST = 3\n{count}",
        HELPER.format("MOST // 0") + "try:\n    pf.position(Count)\nexcept pf.GameError as error:\n    print(error)",
    ]
    notebook = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(cell) for cell in cells])
    NotebookClient(notebook, resources={"metadata": {"path": tmp_path}}).execute()
    printed = ["".join(each.text for each in cell.outputs if each.name == "stdout") for cell in notebook.cells]
    assert printed[:3] == ["2\n", "True\n", "3\n"]
    assert ":2: ZeroDivisionError" in printed[3] and "return MOST // 0" in printed[3]
