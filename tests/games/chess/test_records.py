import gzip
import io

import chess
import chess.pgn
import pytest
from support import data, position, random_line

from plyforge.games import load_rules
from plyforge.games.record_files import read_records, write_records
from plyforge.records.record import Record, Skipped

GAME = """[Event "Café"]
[White "Ann"]
[Black "Bo"]
[WhiteElo "1800"]
[BlackElo "?"]
[Result "0-1"]

{Unwise} 1. f3 e5 (1... d5 2. -- e5) 2. g4?? $4 {Too late} Qh4# 0-1
"""
MOVES = ["f2f3", "e7e5", "g2g4", "d8h4"]
FEN = "6k1/5ppp/8/8/8/8/8/R3K3 w Q -"
SUITE = f'{FEN} bm Ra8# O-O-O; am Ra2; id "mate; \\"easy\\""; hmvc 4; fmvn 30; ce 900;\n'


def read(path):
    return list(read_records(load_rules("chess"), path))


@pytest.fixture
def read_text(tmp_path):
    def save_and_read(content, name="games.pgn"):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return read(tmp_path / name)

    return save_and_read


@pytest.fixture
def written(tmp_path):
    def write(records, name):
        write_records(load_rules("chess"), records, tmp_path / name)
        return (tmp_path / name).read_text(encoding="utf-8")

    return write


@pytest.mark.parametrize(
    "content",
    [
        GAME,
        "\ufeff" + GAME,
        GAME.encode("latin-1"),
        GAME.replace("\n", "\r\n").encode("utf-16"),
        GAME.replace("[Black ", "\n[Black "),
        GAME.replace("\n\n", "\n\n\n"),
        "My games\n\n" + GAME,
    ],
)
@pytest.mark.parametrize("name", ["games.pgn", "games.txt"])
def test_layouts_of_one_game(read_text, content, name):
    [game] = read_text(content, name)
    assert (game.end.history, game.result, game.players, game.ratings) == (MOVES, -1, ("Ann", "Bo"), (1800, None))
    assert (len(game.tags), game.tags["Event"], game.comments) == (6, "Café", {0: "Unwise", 3: "Too late"})


def test_games_without_a_gap_or_without_moves(read_text):
    games = read_text('[White "A"]\n\n1. e4 *\n[White "B"]\n\n{forfeit} 0-1\n\n[White "C"]\n1. d4 ½-½')
    assert [(g.players[0], g.end.ply, g.result) for g in games] == [("A", 1, None), ("B", 0, -1), ("C", 1, 0)]


@pytest.mark.parametrize(
    ("faulty", "line", "reason"),
    [
        ('[Event "x"]\n\n1. e4 e5\n2. Ke3 *', 12, "'Ke3' is not a legal move"),
        ('[Variant "Crazyhouse"]\n\n1. e4 *', 9, "Crazyhouse"),
        ('[Variant "Chess960"]\n\n1. e4 *', 9, "Chess960"),
        ('[FEN "8/8/8/8/8/8/8/8 w"]\n\n*', 9, "one king"),
        ('[Event "x"]\n\n1. e4 {open', 9, "never closed"),
    ],
)
def test_a_faulty_game_is_skipped_in_its_place(read_text, faulty, line, reason):
    first, skipped, last = read_text(f"{GAME}{faulty}\n{GAME}")
    assert (first.end.history, last.end.history, last.number) == (MOVES, MOVES, 3)
    assert (skipped.file[-9:], skipped.game, skipped.line) == ("games.pgn", 2, line)
    assert reason in skipped.reason


def test_a_game_is_kept_up_to_a_null_move(read_text):
    (game,) = read_text('[Event "x"]\n\n1. e4 {best} -- 2. d4 {late} 1-0')
    assert (game.end.history, game.result) == (["e2e4"], 1)
    assert game.comments == {1: "best The record goes on with a null move: -- d4"}


def test_an_opening_book_is_not_taken_for_games():
    (item,) = read_records(load_rules("chess"), data("chess/gm2001.bin"))
    assert "binary" in item.reason


def test_a_file_cut_short_keeps_its_first_games(read_text):
    *games, last = read_text(gzip.compress(GAME.encode() * 500)[:-8], "games.pgn.gz")
    assert len(games) > 400 and "cut short" in last.reason


def test_epd_operations(read_text):
    [entry] = read_text(f"Mates in one\n\n{SUITE}", "suite.epd")
    assert (entry.end.text, entry.best, entry.avoid) == (f"{FEN} 4 30", ("a1a8", "e1c1"), ("a1a2",))
    assert (entry.tags, entry.number, entry.line) == ({"id": 'mate; "easy"', "ce": "900"}, 1, 3)


@pytest.mark.parametrize(
    ("line", "fen", "moves"),
    [
        (f"{FEN} 4 30", f"{FEN} 4 30", ""),
        (f"{FEN} 0 1 ;D1 16 ;D2 100", FEN, ""),
        (f"id one\nepd {FEN}\nperft 1 16", FEN, ""),
        (f'"{FEN}"', FEN, ""),
        (f"position fen {FEN} 0 1 moves a1a2", FEN, "a1a2"),
        ("position startpos moves e2e4 e7e5", None, "e4 e5"),
        ("1. e4 e5 2. Nf3", None, "e4 e5 Nf3"),
        ("e2e4, c7c5", None, "e4 c5"),
    ],
)
def test_each_line_is_an_entry(read_text, line, fen, moves):
    entries = read_text(f"# openings\n{line}\n\n{line}\n", "openings.txt")
    assert [entry.end.text for entry in entries] == [position("chess", fen, moves).text] * 2


@pytest.mark.parametrize(
    "line", [f"{FEN} bm Rh8;", FEN.replace("5ppp", "5pp"), FEN.replace("Q", "Z"), FEN[:-1] + "e5 0 1", "e4 e4"]
)
def test_a_faulty_line_is_skipped(read_text, line):
    assert [type(entry) for entry in read_text(f"{line}\n{SUITE}", "suite.epd")] == [Skipped, Record]


def test_python_chess_reads_our_pgn(written, read_text):
    ends = [random_line("chess", 3)[-1], position("chess", "4k3/8/8/8/8/8/p7/4K3 b - - 0 9", "a1=Q+ Ke2")]
    records = [Record(end, -1, ("Ann\n[x]", "Bo"), (None, 2000), {"result": "1-0"}, {1: "a } b"}) for end in ends]
    text = written(records, "out.pgn")
    stream = io.StringIO(text)
    for end, again in zip(ends, read_text(text), strict=True):
        game = chess.pgn.read_game(stream)
        assert (game.errors, game.end().board().fen()) == ([], end.text)
        assert [game.headers[name] for name in ("White", "BlackElo", "Result")] == ["Ann [x]", "2000", "0-1"]
        assert "{a ) b}" in " ".join(text.split())
        assert (again.end.history, again.comments, again.ratings) == (end.history, {1: "a ) b"}, (None, 2000))


def test_python_chess_reads_our_epd(written, read_text):
    [entry] = read_text(SUITE, "suite.epd")
    board, operations = chess.Board.from_epd(written([entry], "out.epd"))
    assert (board.fen(), operations["id"], operations["ce"]) == (entry.end.text, entry.tags["id"], 900)
    assert {move.uci() for move in operations["bm"]} == set(entry.best)
    assert written([entry], "out.fen") == f"{FEN} 4 30\n"


@pytest.mark.parametrize("name", ["games.pgn", "suite.epd"])
def test_answers_survive_conversion(written, read_text, name):
    [again] = read_text(written(read_text(SUITE, "suite.epd"), name), name)
    assert (set(again.best), again.avoid) == ({"a1a8", "e1c1"}, ("a1a2",))


@pytest.mark.parametrize(
    ("name", "records", "skipped"),
    [
        ("perft-standard.epd", 128, 0),
        ("perft-tricky.txt", 19, 0),
        ("sts.epd", 1500, 0),
        ("pgn/chess-com-export.pgn", 23, 6),
        ("pgn/lichess-clocks-crazyhouse.pgn", 0, 1),
        ("pgn/utf8-bom.pgn", 2, 0),
        ("pgn/z0.pgn", 1, 0),
        ("pgn/anastasian-lewis.pgn", 1, 0),
    ],
)
def test_public_files(name, records, skipped):
    kinds = [type(item) for item in read(data(f"chess/{name}"))]
    assert (kinds.count(Record), kinds.count(Skipped)) == (records, skipped)


@pytest.mark.parametrize("name", ["lichess-study", "lichess-export", "kasparov-deep-blue-1997", "uci-moves"])
def test_public_games_agree_with_python_chess(name):
    path = data(f"chess/pgn/{name}.pgn")
    with path.open(encoding="utf-8") as file:
        games = list(iter(lambda: chess.pgn.read_game(file), None))
    assert [record.end.text for record in read(path)] == [game.end().board().fen() for game in games]


def test_public_answers_agree_with_python_chess():
    path = data("chess/wac.epd")
    answers = [chess.Board.from_epd(line)[1]["bm"] for line in path.read_text().splitlines()]
    assert [record.best for record in read(path)] == [tuple(move.uci() for move in moves) for moves in answers]
