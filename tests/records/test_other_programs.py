"""Files as other programs write them, and ours as other programs read them."""

import re
import struct
import zipfile

import pytest
from command_support import objects, run
from support import ROOT, position, random_line

import plyforge as pf
from plyforge.games import record_files
from plyforge.records import archives, source
from plyforge.records.archives import zstd
from plyforge.records.results import stated_result

SAMPLES = ROOT / "tests" / "games" / "samples"
KINGS = "4k3/8/8/8/8/8/8/3QK3 w - -"
LADDER = "7k/8/8/8/8/8/R7/1R2K3 w - -"  # mate in two
SICILIAN = "e2e4 c7c5 g1f3 b8c6 f1b5"
PAWN_OPENING = "g3g4 h7g7 h2e2"
GAME = '[White "{}"]\n[Result "{}"]\n\n{}\n\n'


@pytest.fixture
def read(tmp_path):
    def items(game, content, name="file.txt", **options):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return list(pf.read_records(game, tmp_path / name, **options))

    return items


def lines_of(records):
    return [" ".join(record.end.history) for record in records]


def test_zstd_in_many_frames_after_one_to_skip(read):
    frames = [zstd.compress(GAME.format(name, "*", "1. e4 *").encode()) for name in ("Ann", "Bo")]
    content = b"".join(struct.pack("<III", 0x184D2A50, 4, len(frame)) + frame for frame in frames)
    assert [record.players[0] for record in read("chess", content)] == ["Ann", "Bo"]
    assert "cut short" in read("chess", content[:-5])[-1].reason


def test_a_zip_is_read_member_by_member(tmp_path, monkeypatch):
    with zipfile.ZipFile(path := tmp_path / "event.zip", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("b/second.pgn", GAME.format("Ann", "*", "1. e4 *"))
        archive.writestr("__MACOSX/b/._second.pgn", b"\0\5\26\7")
        archive.writestr("inner.zip", b"PK\3\4")
        archive.writestr("a.epd.zst", zstd.compress(KINGS.encode()))
    game, inner, suite = pf.read_records("chess", path)
    assert (game.file, suite.end) == (f"{path}/b/second.pgn", position("chess", KINGS)) and "Unpack" in inner.reason
    monkeypatch.setattr(archives, "MOST_MEMBERS", 3)
    with pytest.raises(pf.PlyforgeError, match="over 3 members"):
        pf.records("chess", path)


def test_limits_end_the_reading(read, monkeypatch):
    monkeypatch.setattr(source, "MOST_IDLE", 10_000)
    monkeypatch.setattr(record_files, "MOST_FAULTS", 50)
    assert "no game has ended" in read("chess", zstd.compress(b"\n" * 100_000_000))[-1].reason
    assert "50 faulty games" in read("chess", zstd.compress(b"e2e5\n" * 10_000_000))[-1].reason
    vast_window = b"\x28\xb5\x2f\xfd\x00" + bytes([20 << 3]) + b"\x01\x00\x00"
    assert "zstd -d --long" in read("chess", vast_window)[-1].reason


@pytest.mark.parametrize(
    ("name", "encoding"),
    [("Смирнова, Ольга", "cp1251"), ("Смирнова, Ольга", "koi8_r"), ("Sämisch, Friedrich", "cp1252")],
)
def test_an_encoding_is_guessed_aloud(name, encoding, read, caplog):
    assert read("chess", GAME.format(name, "*", "1. e4 *").encode(encoding))[0].players[0] == name
    assert encoding in caplog.text and "--encoding" in caplog.text


def test_an_encoding_can_be_named(read, tmp_path):
    content = GAME.format("Łasica, Przemysław", "*", "1. e4 *").encode("cp1250")
    assert "not utf-8" in read("chess", content, encoding="UTF8")[0].reason
    objects("records", "chess", tmp_path / "file.txt", "--encoding", "windows-1250", "--out", tmp_path / "out.pgn")
    assert "Łasica, Przemysław" in (tmp_path / "out.pgn").read_text("utf-8")
    assert "no encoding 'klingon'" in run("records", "chess", tmp_path / "file.txt", "--encoding", "klingon").err


@pytest.mark.parametrize(
    "moves",
    [
        "1 e4 c5 2 Nf3 Nc6 3 Bb5",
        "1. e4⩲ c5 ∞ 2. Nf3+/= Nc6 N 3. ⌓Bb5N +-",
        "1. e4 c5 2. Sf3 Sc6 3. Lb5",
        "1. e4 c5 2. Cf3 Cc6 3. Fb5",
        "1. e4 c5 2. Кf3 Кс6 3. Сb5",
    ],
)
def test_moves_as_books_print_them(moves, read):
    assert lines_of(read("chess", GAME.format("Ann", "1-0", f"{moves} 1-0"))) == [SICILIAN]


def test_a_fault_is_named_in_the_games_own_language(read):
    assert "h5" in read("chess", GAME.format("Ann", "*", "1. Sf3 Sc6 2. Sh5 *"))[0].reason


@pytest.mark.parametrize(
    ("text", "result"),
    {
        "1.0": 1,
        "0.5-0.5": 0,
        "0,0 - 1,0": -1,
        "+/-": 1,
        "½:½": 0,
        "0-2": -1,
        "1F-0F": 1,
        "0": None,
        "0-0": None,
    }.items(),
)
def test_results_as_people_write_them(text, result, read):
    assert stated_result(text) == result
    assert read("chess", GAME.format("Ann", text, "1. e4"))[0].result == result
    assert read("checkers", GAME.format("Ann", text, "1. 9-13"))[0].result == result


def test_a_decimal_result_ends_a_game(read):
    assert [each.result for each in read("checkers", "1. 9-13 0.0-1.0\n1. 11-15 0.5-0.5\n")] == [-1, 0]


def test_a_double_forfeit_is_no_castling(read):
    opening = "1. g3 g6 2. Bg2 Bg7 3. Nf3 Nf6"
    text = "".join(GAME.format("Ann", "0-0", moves) for moves in ("0-0", f"{opening} 0-0", f"{opening} 4. 0-0 0-0"))
    assert [(each.end.ply, each.result) for each in read("chess", text)] == [(0, None), (6, None), (7, None)]


def test_what_is_dropped_is_counted(tmp_path):
    text = GAME.format("Ann", "White won", "1. e4 (1. d4) *") + GAME.format("Bo", "*", "1. d4 (1. c4) *")
    (path := tmp_path / "games.pgn").write_text(text)
    (found,) = objects("records", "chess", path)
    assert [(each["what"][:10], each["games"]) for each in found["dropped"]] == [("variations", 2), ("the result", 1)]


@pytest.mark.parametrize(
    ("fen", "rights"),
    [
        ("rkrnnqbb/pppppppp/8/8/8/8/PPPPPPPP/RKRNNQBB w KQkq -", None),
        ("qrnbkrbn/pppppppp/8/8/8/8/PPPPPPPP/QRNBKRBN w KQkq -", None),
        ("bbn2rk1/pppppppp/8/8/8/8/PPPPPPPP/BBNRK1R1 w KQ -", None),
        ("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R4RK1 w KQkq -", "kq"),
        ("r3k2r/pppppppp/8/8/8/8/PPPPPPPP/R3K1R1 w KQkq -", "Qkq"),
        ("4k3/8/8/8/8/8/8/R4K1R w KQ -", "-"),
    ],
)
def test_chess960_is_refused_and_stale_rights_are_reported(fen, rights, read):
    for text in (fen, f'[FEN "{fen}"]\n*'):
        (item,) = read("chess", text)
        assert (item.end.text.split()[2], len(item.dropped)) == (rights, 1) if rights else "Chess960" in item.reason


@pytest.mark.parametrize(
    ("label", "result"),
    {
        "0 9 [1.0]": 1,
        "[0.5]": 0,
        "0 9 [0]": -1,
        "0 9 | -31 | 0.0": -1,
        "1-0": 1,
        'c9 "0.5";': 0,
        "0 9; 37": None,
    }.items(),
)
def test_labelled_positions(label, result, read):
    (record,) = read("chess", f"{KINGS} {label}")
    assert record.result == result and (result is not None or record.dropped)


@pytest.mark.parametrize("answers", ['"Qe2+" "Qh5+"', "Qe2 + Qh5 + !", '"Qe2+ Qh5+"'])
def test_answers_in_quotes_and_with_signs_apart(answers, read):
    assert read("chess", f'{KINGS} bm {answers}; id "x";')[0].best == ("d1e2", "d1h5")


@pytest.mark.parametrize(
    ("operation", "depth", "correct"), [("dm 2", 4, True), ("bm #2", 4, True), ("dm 2", 1, False), ("dm 1", 4, False)]
)
def test_a_count_of_moves_to_mate_is_a_test(operation, depth, correct, tmp_path):
    (path := tmp_path / "mates.epd").write_text(f"{LADDER} {operation};")
    (review,) = pf.analyse_file("chess", path, f"alphabeta:depth={depth}")
    assert review.findings[0].correct is correct


@pytest.mark.parametrize("header", ["PuzzleId,FEN,Moves,Rating\n", ""])
def test_a_puzzle_begins_after_its_first_move(header, read):
    (puzzle,) = read("chess", f"{header}ab123,7k/R7/8/8/8/8/8/1R2K3 b - - 0 1,h8g8 b1b8,612\n")
    assert (puzzle.end.text.split()[:2], puzzle.best) == (["6k1/R7/8/8/8/8/8/1R2K3", "w"], ("b1b8",))
    assert puzzle.tags["rating"] == "612"


def test_a_position_beside_moves_may_be_their_end(read):
    end = position("chess", moves="e4 c5")
    (line,) = read("chess", f"name\tpgn\tuci\tepd\nSicilian\t1. e4 c5\te2e4 c7c5\t{end.text[:-4]}\n")
    assert (line.end.history, line.tags["name"]) == (end.history, "Sicilian")


def test_a_cell_may_span_lines_but_not_swallow_rows(read):
    table = 'position_id,dice,note,best\n4HPwATDgc/ABMA,61,"One\ntwo",13/7 8/7\n4HPwATDgc/ABMA,42,"open,8/4 6/4\n'
    first, second = read("backgammon", table)
    assert (first.best, first.tags["note"]) == (("13/7 8/7",), "One\ntwo") and "quotes" in second.reason


def test_our_own_table_of_games_reads_back(tmp_path):
    pf.match("othello", "random", "mcts:nodes=2", 4, out=tmp_path)
    pf.export("othello", tmp_path, tmp_path / "games.csv")
    table, games = (
        [(r.end, r.result, r.players) for r in pf.read_records("othello", tmp_path / name)]
        for name in ("games.csv", "games.ggf")
    )
    assert table == games


@pytest.mark.parametrize("prefix", ["fen", "position fen", "FEN:"])
@pytest.mark.parametrize("game", ["chess", "xiangqi"])
def test_a_position_as_engines_are_told_it(game, prefix):
    at = random_line(game, 0, 5)[-1]
    assert (
        position(game, f"{prefix} {at.text}")
        == at
        == position(game, f"{prefix} {at.parent.text} moves {at.history[-1]}")
    )


def test_the_formats_of_xiangqi(read):
    wxf, _ = pf.read_records("xiangqi", SAMPLES / "xiangqi" / "games.wxf")
    web, ending = pf.read_records("xiangqi", SAMPLES / "xiangqi" / "games.ubb")
    assert lines_of([wxf, web, ending]) == [f"{PAWN_OPENING} c9e7", PAWN_OPENING, "d9d8 a0a8"]
    assert (wxf.players, wxf.ratings, wxf.result) == (web.players, (1410, 1385), web.result)
    for moves in ("1. g4 Chg7 2. Che2 Ece7 3. Cxe6+", "1. g5 Chg8 2. Che3 Ece8 3. Cxe7+"):
        assert lines_of(read("xiangqi", f'[Event "?"]\n{moves} *')) == [f"{PAWN_OPENING} c9e7 e2e6"]


@pytest.mark.parametrize(
    ("game", "text", "games"),
    [
        ("xiangqi", "兵三进一\n炮８平７\n炮二平五\n", [PAWN_OPENING]),
        ("xiangqi", "P3+1\nc8.7\nC2.5\n", [PAWN_OPENING]),
        ("xiangqi", "兵三进一\n炮二平五\n", ["g3g4", "h2e2"]),
        ("othello", "f5d6\nc3d3\nc4\n\nd3c5\nf6\n", ["f5 d6 c3 d3 c4", "d3 c5 f6"]),
        ("othello", "f5d6c3\nd3c5\n", ["f5 d6 c3", "d3 c5"]),
        ("chess", "e4 c5\nNf3 Nc6\nBb5\n", [SICILIAN]),
    ],
)
def test_a_game_over_several_lines(game, text, games, read):
    assert lines_of(read(game, text)) == games


def test_lines_that_read_both_ways_get_a_warning(read, caplog):
    assert len(read("xiangqi", "P3+1\nC8=7\nC2=5\n")) == 3 and "put them on one line" in caplog.text


def test_the_formats_of_edax(read):
    at = position("othello", moves="f5 d6")
    assert read("othello", f"{at.text};C3D3")[0].end == at.after("c3", "d3")
    assert read("othello", '[FEN "8/8/3P4/3Pppp1/8/8/8/8 b - - 0 1"]\n*')[0].end.text.startswith("-" * 35 + "OXXX----O")


def test_the_boards_that_backgammon_programs_print(read):
    board = " +13-14-15-16-17-18------19-20-21-22-23-24-+     O: Ann\n | X   |   | O  |\nv|  |BAR|  |  (Cube: 1)\n"
    ids = " GNU Backgammon  Position ID: 4HPwATDgc/ABMA\n Match ID   : cIkFAAAAAAAA\n"
    found = read("backgammon", f"{ids}{board}XGID=-b----E-C---eE---c-e----B-:1:1:-1:00:2:3:0:7:10\n{board}")
    assert [each.end.text for each in found] == ["4HPwATDgc/ABMA 31 1", "4HPwATDgc/ABMA - 0"]


def written(game, record, path):
    pf.write_records(game, [record], path)
    (again,) = pf.read_records(game, path)
    assert (again.end.history, again.players) == (record.end.history, record.players)
    return path.read_text("utf-8"), again


def test_ggf_has_only_what_edax_takes(tmp_path):
    tags = {"Event": "A [club]", "Round": "2", "Annotator": "Cy"}
    text, again = written(
        "othello", pf.Record(random_line("othello", 0)[-1], 2, ("a]b", "c\\"), tags=tags), tmp_path / "a.ggf"
    )
    assert re.fullmatch(r"\(;([A-Z]{1,2}\[[^\]]*\])+;\)\n", text) and again.tags.items() >= tags.items()


def test_xiangqi_is_written_as_elephanteye_reads_it(tmp_path):
    record = pf.Record(position("xiangqi", moves=PAWN_OPENING), comments={1: "good :)"})
    text, _ = written("xiangqi", record, tmp_path / "a.pgn")
    assert '[Format "ICCS"]' in text and text.endswith("\n1. G3-G4 {good :）} H7-G7 2. H2-E2 *\n\n")


def test_pdn_keeps_to_the_grammar_of_version_3(tmp_path):
    move = r"(\d+\.(\.\.)?\s)?[1-9]\d?(-[1-9]\d?|(x[1-9]\d?)+)\s"
    for seed in range(20):
        end = random_line("checkers", seed)[-1]
        text, _ = written("checkers", pf.Record(end, end.result, tags={"note": "x"}), tmp_path / "a.pdn")
        assert re.fullmatch(rf'(\[[A-Z]\w* "[^"]*"\]\n)+\n({move})+\*\n\n', text)
    double = position("checkers", "B:W14,23:B9", "9x18x27")
    assert " 9x27 " in written("checkers", pf.Record(double), tmp_path / "a.pdn")[0]
