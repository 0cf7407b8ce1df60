from collections import Counter
from itertools import islice

import pytest
from draughts.PDN import PDNReader
from support import data, random_line

from plyforge.games import load_rules
from plyforge.games.record_files import read_records, write_records
from plyforge.records.record import Record, Skipped

FORK = '[FEN "B:W6,7,14,15:B2"]\n'


@pytest.fixture
def read(tmp_path):
    def read(text, name="games.pdn"):
        (tmp_path / name).write_text(text, "utf-8")
        return list(read_records(load_rules("checkers"), tmp_path / name))

    return read


def public(name, most=None):
    return list(islice(read_records(load_rules("checkers"), data(f"checkers/{name}")), most))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("inferno.pdn", 68),
        ("tricks-traps-shots.pdn", 91),
        ("problems-beginner.pdn", 58),
        ("problems-gould.pdn", 262),
        ("problems-gem.pdn", 162),
        ("problems-boland-bridges.pdn", 267),
    ],
)
def test_public_files(name, count):
    assert [type(item) for item in public(name)] == [Record] * count


def test_the_start_of_the_archive():
    assert [type(item) for item in public("oca.pdn.gz", 1000)] == [Record] * 1000


def test_tinsleys_games_have_one_illegal_move():
    items = public("tinsley.pdn")
    (skipped,) = (item for item in items if isinstance(item, Skipped))
    assert (len(items), skipped.game, skipped.line) == (577, 438, 4528) and "32-28" in skipped.reason


def test_public_ballots():
    ballots = public("three-move-ballots.json")
    assert Counter((game.tags["Deck"], game.end.ply) for game in ballots) == {("standard", 3): 157, ("lost", 3): 17}


@pytest.mark.parametrize(
    "text",
    [
        "1. 11-15 22-18 2. 15x22 1-0",
        "1.11x15 22 - 18 2.\n15-22! 2-0",
        '[result "1-0"]\n1. 11-15 {a\ncomment} 22-18 (1... 23-19 (1... 24-20)) 2. 15x22 $1',
        "1. 11-15 22-18 2. 15x22Whiteresigned. 1-0",
        "# A list\n11-15 22-18 15x22 1-0",
    ],
)
def test_layouts(read, text):
    assert [(game.end.history, game.result) for game in read(text)] == [(["11-15", "22-18", "15x22"], 1)]


def test_later_moves_settle_a_short_jump(read):
    left, right, unsettled = read(f"{FORK}1. 2x18 7-2 *\n{FORK}1. 2x18 6-2 *\n{FORK}1. 2x18 *")
    assert (left.end.history[0], right.end.history[0]) == ("2x9x18", "2x11x18")
    assert unsettled.line == 6 and "2x9x18 or 2x11x18" in unsettled.reason


def test_faulty_games_are_skipped_with_their_place(read):
    *faulty, sound = read(
        '[Event "a"]\n1. 11-15\n11-15 *\n[GameType "20"]\n1. 32-28 *\n[FEN "B:W40:B1"] * [Event "b"] *'
    )
    assert [(item.game, item.line) for item in faulty] == [(1, 3), (2, 4), (3, 6)]
    assert "international draughts" in faulty[1].reason and sound.number == 4


def test_pydraughts_reads_what_is_written(tmp_path):
    end = random_line("checkers", 3, 30)[-1]
    write_records(end.rules, [Record(end, 1, ("Ann", "Bo"))], tmp_path / "out.pdn")
    (game,) = PDNReader(filename=str(tmp_path / "out.pdn")).games
    assert (end.line()[0].after(*game.moves).history, game.tags["Black"]) == (end.history, "Ann")
    assert game.tags["Result"] == "1-0" and "28x12" in game.moves  # PDN names a jump by its ends, where that is clear
