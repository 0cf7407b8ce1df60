import gzip
import itertools
import json

import pytest
from support import data, position

from plyforge.games import load_rules
from plyforge.games.record_files import read_records, write_records
from plyforge.records.record import Record, Skipped

MOVES = ["h2e2", "h9g7", "h0g2"]
SIMPLIFIED = '[Red "许银川"]\n[Black "吕钦"]\n[RedElo "2600"]\n\n1. 炮二平五 {中炮} 马８进７\n2. 马二进三 1-0\n'
# In Big5 the second bytes of 功 and 許 are backslashes, that of 也 is ], and those of 因 and 程 are ] and {.
TRADITIONAL = '[Red "許成功"]\n[Black "呂欽"]\n\n1. 炮二平五 {也因程序} 馬８進７\n2. 馬二進三 0-1\n'
TWO_ROOKS = "3k5/9/9/9/1R7/9/9/1R7/9/4K4 w"


@pytest.fixture
def read(tmp_path):
    def read(content, name="games.pgn"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return list(read_records(load_rules("xiangqi"), tmp_path / name))

    return read


def public(name, most=None):
    return list(itertools.islice(read_records(load_rules("xiangqi"), data(f"xiangqi/{name}")), most))


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("juzhongmi-gbk.pgn", 51),
        ("online-games-gbk.pgn", 398),
        ("annotated-odds-gbk.pgn", 1),
        ("team-championship-2001-gbk.pgn", 1),
        ("no-tags-utf8.pgn", 1),
    ],
)
def test_public_files(name, count):
    assert [type(item) for item in public(name)] == [Record] * count


@pytest.mark.parametrize("name", ["hu-ronghua-iccs.pgn", "five-rams-cup-big5.pgn", "mate-puzzles.json"])
def test_the_start_of_long_public_files(name):
    assert [type(item) for item in public(name, 80)] == [Record] * 80


def test_public_problems():
    items = public("mates-shiqingyaqu.txt")
    assert len(items) == 477
    assert [(item.line, "in check" in item.reason) for item in items if isinstance(item, Skipped)] == [(397, True)]


def test_three_notations_give_the_same_games():
    iccs, wxf, chinese = ([r.end.history for r in public(f"sample-{form}.pgn")] for form in ("iccs", "wxf", "chinese"))
    assert len(iccs) == 15 and wxf == chinese
    # The files themselves differ once: the coordinates push the front pawn, where the others say 后兵, the rear one.
    pairs = zip(sum(iccs, []), sum(wxf, []), strict=True)
    assert [pair for pair in pairs if pair[0] != pair[1]] == [("e5e6", "e3e4")]


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_encodings(read, encoding):
    (game,) = read(SIMPLIFIED.replace("\n", "\r\n").encode(encoding))
    assert (game.end.history, game.result, game.comments) == (MOVES, 1, {1: "中炮"})
    assert (game.players, game.ratings) == (("许银川", "吕钦"), (2600, None))


def test_joined_files_keep_their_own_encodings(read):
    games = read(
        TRADITIONAL.encode("big5") + SIMPLIFIED.encode("gbk") + TRADITIONAL.encode() + TRADITIONAL.encode("gbk")
    )
    assert [game.end.history for game in games] == [MOVES] * 4
    assert [game.players[0] for game in games] == ["許成功", "许银川", "許成功", "許成功"]
    assert games[0].comments == {1: "也因程序"}


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("胡荣华", "gbk"), ("甲寅(9段)", "gbk"), ("許銀川", "big5"), ("趙國榮", "big5"), ("Jürgen Müller", "cp1252")],
)
def test_names_are_decoded_where_the_moves_give_no_clue(read, name, encoding):
    assert read(f'[Red "{name}"]\n1. h2e2 *'.encode(encoding))[0].players[0] == name


@pytest.mark.parametrize(
    "text",
    [
        "1. H2-E2 H9-G7 2. H0-G2",
        "1.C2.5 H8+7 2.H2+3 *",
        "1. h3e3 h10g8 2. h1g3",
        "１．炮二平五　马８进７\n２．马二进三",
        "1、炮二平五马8进7 2、马二进三",
        "A title\n\n1. h2e2 (1. b2e2) h9g7 2. h0g2 *\n=====\nMade by some program",
        "My openings\nh2e2, h9g7, h0g2\n",
        "炮二平五 马8进7 马二进三",
        "position startpos moves h2e2 h9g7 h0g2",
        '{"moves": ["h2e2", "h9g7", "h0g2"]}',
    ],
)
def test_layouts(read, text):
    assert [game.end.history for game in read(text)] == [MOVES]


def test_later_moves_settle_an_ambiguous_one(read):
    settled, open_ = read(f'[FEN "{TWO_ROOKS}"]\n1. R8=5 K4+1 2. R8-4 *\n[FEN "{TWO_ROOKS}"]\n1. R8=5 K4+1 *')
    assert settled.end.history == ["b2e2", "d9d8", "b5b1"]
    assert "b2e2 or b5e5" in open_.reason


def test_faulty_games_are_skipped_with_their_place(read):
    items = read(f'[Red "A"]\n1. h2e2\nh9h5 *\n[FEN "9/9"]\n*\n[Variant "Crazyhouse"]\n1. e4 *\n{SIMPLIFIED}')
    assert [(item.game, item.line) for item in items[:3]] == [(1, 3), (2, 4), (3, 6)]
    assert "h9h5" in items[0].reason and "Crazyhouse" in items[2].reason
    assert (items[3].number, items[3].end.history) == (4, MOVES)


def test_lines_of_positions_and_problems(read):
    bare, played, problem, wrong = read(
        f"{TWO_ROOKS}\n{TWO_ROOKS} - - 0 1 moves b2b3\n双车|{TWO_ROOKS}|b5d5\nx|{TWO_ROOKS}|a0a1".encode("gbk"), "a.txt"
    )
    assert bare.end == problem.end == position("xiangqi", TWO_ROOKS) and played.end.history == ["b2b3"]
    assert (problem.best, problem.tags["Event"], wrong.line) == (("b5d5",), "双车", 4)


def test_json_puzzles_survive_a_bad_entry_and_a_cut(read):
    text = json.dumps([{"FEN": TWO_ROOKS, "title": "Mate"}, {"fen": 3}, {"fen": TWO_ROOKS}, {"fen": "cut"}], indent=1)
    items = read(text[:-8], "puzzles.json")
    assert [(type(item), item.line) for item in items] == [(Record, 2), (Skipped, 6), (Record, 9), (Skipped, 12)]
    assert items[0].tags == {"Title": "Mate"}


def test_a_damaged_archive_keeps_its_first_games(read):
    *games, last = read(gzip.compress((SIMPLIFIED * 5).encode())[:-6])
    assert len(games) == 5 and "damaged" in last.reason


def test_what_is_written_reads_back(read, tmp_path):
    end = position("xiangqi", "3k5/9/9/9/1R7/9/9/1R7/9/4K4 b - - 7 30", "d9d8 b2b3")
    game = Record(end, -1, ('许 "A" \\', "B]"), (2500, 2400), {"Event": "杯"}, {0: "开始", 2: "end"})
    write_records(end.rules, [game, *read(f"x|{TWO_ROOKS}|b5d5")], tmp_path / "out.pgn")
    again, problem = read((tmp_path / "out.pgn").read_bytes())
    assert (again.end.text, again.end.history, again.tags["Event"]) == (end.text, end.history, "杯")
    assert (again.result, again.players, again.ratings, again.comments) == (
        -1,
        game.players,
        game.ratings,
        game.comments,
    )
    assert problem.best == ("b5d5",)
