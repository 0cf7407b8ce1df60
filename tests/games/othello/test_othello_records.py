from itertools import islice

import pytest
from support import ROOT, data, random_line

from plyforge import PlyforgeError
from plyforge.games import load_rules
from plyforge.games.record_files import read_records, write_records
from plyforge.records.record import Record

WITH_A_PASS = "e6 f6 c4 e7 e8 d8 g6 f8 pass e3".split()
WTHOR = (ROOT / "tests/games/samples/othello/games.wtb").read_bytes()


@pytest.fixture
def read(tmp_path):
    def read(content, name="games.txt"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(load_rules("othello"), tmp_path / name))

    return read


def public(name, most=None):
    return list(islice(read_records(load_rules("othello"), data(f"othello/{name}")), most))


@pytest.mark.parametrize(
    ("name", "count"), [("WTH_1977.wtb", 12), ("WTH_2014.wtb", 1817), ("ggs-games.ggf", 12), ("xot-large.txt", 10_784)]
)
def test_public_files(name, count):
    assert [type(item) for item in public(name)] == [Record] * count


def test_public_games_have_names_and_the_results_of_their_boards():
    games = public("WTH_2018.wtb", 200) + public("ggs-games.ggf")
    finished = [game for game in games if game.end.over]
    assert len(finished) > 190 and [game.result for game in finished] == [game.end.result for game in finished]
    assert all(all(game.players) for game in games) and games[0].tags["Event"]


def test_public_endgames_have_scores():
    suite = [item for part in ("1-19", "20-39", "40-59") for item in public(f"fforum-{part}.obf")]
    assert len(suite) == 59 and all(item.best for item in suite)
    assert (suite[0].best, suite[0].scores["g8"]) == (("g8",), 18)


@pytest.mark.parametrize(
    "text",
    [
        "e6f6c4e7e8d8g6f8e3",
        "E6F6C4E7E8D8G6F8PAE3",
        "e6, f6, c4, e7, e8, d8, g6, f8, pass, e3",
        "1. e6 f6 2. c4 e7 3. e8 d8 4. g6 f8 5. -- e3",
        '[Event "x"]\n1. e6 f6\n2. c4 e7\n3. e8 d8\n4. g6 f8\n5. e3\n*',
        "1 (;GM[Othello]B[e6]W[f6]B[c4]W[e7]B[e8]W[d8]B[g6]W[f8]W[e3/1.5/0.2];)",
    ],
)
def test_passes_may_be_written_or_left_out(read, text):
    assert [game.end.history for game in read(text)] == [WITH_A_PASS]


def test_faulty_transcripts_are_skipped_with_their_place(read):
    _, faulty, last = read("f5d6\n\nf5a1\nf5f6")
    assert (faulty.game, faulty.line, last.number) == (2, 3, 3) and "'a1'" in faulty.reason


@pytest.mark.parametrize(
    ("game", "reason"),
    [
        ("(;GM[Go]B[f5];)", "a game of Go"),
        ("(;GM[Othello]TY[8a]B[f5];)", "anti-Othello"),
        ("(;GM[Othello]BO[10 ---]B[f5];)", "size is 10"),
        ("(;GM[Othello]W[f5];)", "out of turn"),
        ("(;GM[Othello]B[f5]W[d", "cut short"),
    ],
)
def test_faulty_ggf_games_are_skipped_alone(read, game, reason):
    faulty, sound = read(f"{game}\n(;GM[Othello]B[f5];)")
    assert reason in faulty.reason and sound.end.history == ["f5"]


def test_a_wthor_file_keeps_its_sound_games(read):
    first, cut = read(WTHOR[:-1], "games.wtb")
    assert first.result == 64 and "1 of 2 games" in cut.reason
    faulty, second = read(WTHOR[:24] + b"\x63" + WTHOR[25:], "games.wtb")
    assert "99 is no square" in faulty.reason and (second.end.history, second.result) == (WITH_A_PASS, -4)


def test_transcripts_and_scores_read_back(tmp_path):
    line = random_line("othello", 2)
    rules = load_rules("othello")
    write_records(rules, [Record(line[-1]), Record(line[9], -6)], tmp_path / "out.txt")
    games = [(game.end.history, game.result) for game in read_records(rules, tmp_path / "out.txt")]
    assert games == [(line[-1].history, line[-1].result), (line[9].history, -6)]
    scores = {name: 2 * index for index, name in enumerate(line[9].moves)}
    write_records(rules, [Record(line[9], scores=scores)], tmp_path / "out.obf")
    assert [(game.end, game.scores) for game in read_records(rules, tmp_path / "out.obf")] == [(line[9], scores)]


def test_wthor_is_not_written(tmp_path):
    with pytest.raises(PlyforgeError, match="only read"):
        write_records(load_rules("othello"), [], tmp_path / "out.wtb")
