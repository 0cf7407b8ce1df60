"""What many tests share."""

import contextlib
import importlib
import os
import random
import shutil
from pathlib import Path
from unittest import mock

import pytest

from plyforge.game.facts import random_move
from plyforge.game.position import Position
from plyforge.games import load_rules

ROOT = Path(__file__).parent.parent
EXAMPLES = ROOT / "examples"
DATA = Path(os.environ.get("PLYFORGE_DATA", ROOT.parent / "shared" / "data"))
CONNECT_FOUR, KALAH, PIG = (str(EXAMPLES / f"{name}.py") for name in ("connect_four", "kalah", "pig"))
GO, HEX = (str(EXAMPLES / f"{name}.py") for name in ("go", "hex"))
DESIGNED = {file.stem: str(file) for file in (ROOT / "benchmarks" / "games").glob("*.py")}


def lacking(reason):
    """Skip for want of something outside the project; CI must have it."""
    if os.environ.get("CI"):
        pytest.fail(reason)
    pytest.skip(reason)


def data(name):
    if os.environ.get("PLYFORGE_DATA") == "none":
        pytest.skip("needs the public game data, and PLYFORGE_DATA is none", allow_module_level=True)
    if not (DATA / name).exists():
        lacking(f"needs the public game data ({name}); set PLYFORGE_DATA to its folder")
    return DATA / name


def engine(name):
    found = shutil.which(name) or shutil.which(name, path="/usr/games")
    return found or lacking(f"needs {name}")


def package(name):
    try:
        return importlib.import_module(name)
    except ModuleNotFoundError:
        lacking(f"needs the package {name}, which has no wheel for the newest Pythons")


@contextlib.contextmanager
def short_runs():
    """Runs measure themselves by the shortest of matches, and draw no picture."""
    with (
        mock.patch("plyforge.learning.train.GAIN_GAMES", 2),
        mock.patch.multiple("plyforge.learning.standing", MOST_GAMES=2, MOVE_SECONDS=0.001),
        mock.patch.multiple("plyforge.learning.curve", GAMES=2, plot=lambda *_: None),
    ):
        yield


def variant(game, folder, changes):
    """A copy of a game's file, with some of its text replaced."""
    source = Path(game).read_text()
    for old, new in changes.items():
        assert old in source
        source = source.replace(old, new)
    path = folder / f"variant_{len(list(folder.iterdir()))}.py"
    path.write_text(source)
    return str(path)


def position(game, text=None, moves=""):
    rules = load_rules(game)
    return (Position.parse(rules, text) if text else Position(rules)).after_text(moves)


def random_line(game, seed, plies=400):
    """The positions of a seeded random game."""
    generator, line = random.Random(seed), [position(game)]
    while not (last := line[-1]).over and len(line) <= plies:
        line.append(last.play(random_move(last.rules, last.state, list(last.codes), generator)))
    return line


def random_positions(game, count, seed=0, plies=400):
    """Unfinished positions with a choice of moves, each from a game of its own."""
    generator, found = random.Random(seed), []
    while len(found) < count:
        line = random_line(game, generator.random(), plies)
        found += generator.sample([p for p in line if not p.over and p.turn < 2 and len(p.codes) > 1], 1)
    return found


def published_perft(game):
    """(position, depth, leaves) for the game's rows of the published table."""
    rows = (line.split("\t") for line in data("perft.tsv").read_text().splitlines())
    return [(row[1], int(row[2]), int(row[3])) for row in rows if row[0] == game]
