import struct
import weakref

import chess
import chess.polyglot
import pytest
from book_support import built, shown, teach
from support import data, position, random_line

import plyforge as pf
from plyforge.games.chess import polyglot
from plyforge.memory.book.book import Book
from plyforge.memory.book.polyglot import with_games

PINNED = "k3r3/3p4/8/4P3/8/8/8/4K1N1 b - - 0 1"


def board_of(end):
    board = chess.Board(end.line()[0].text)
    for name in end.history:
        board.push_uci(name)
    return board


def theirs(file, end):
    with chess.polyglot.open_reader(file) as reader:
        return {entry.move.uci(): entry.weight for entry in reader.find_all(board_of(end))}


def test_keys():
    published = {"": 0x463B96181691FC9C, "e4": 0x823C9B50FD114196, "e4 d5 e5 f5": 0x22A48B5A8E47FF78}
    for moves, key in published.items():
        assert polyglot.key(polyglot.fen(position("chess", moves=moves))) == key
    lines = [each for seed in range(6) for each in random_line("chess", seed, 60)]
    for each in [position("chess", PINNED, "d5"), *lines]:
        assert polyglot.key(polyglot.fen(each)) == chess.polyglot.zobrist_hash(board_of(each))


def test_only_a_king_castles():
    for fen, name in ("4k3/8/8/8/8/8/8/4K2R w K -", "e1g1"), ("k7/8/8/8/8/8/K7/4R3 w - -", "e1h1"):
        assert polyglot.move_name(fen, 0x0107) == name and polyglot.move_code(fen, name) == 0x0107


def test_a_real_book_gives_what_python_chess_reads(tmp_path):
    file = data("chess/gm2001.bin")
    start = position("chess")
    imported = pf.book_build("chess", file, out=tmp_path / "gm.book").book
    with Book(start.rules, file) as direct, Book(start.rules, imported) as copy:
        waiting = [start]
        seen = set()
        while len(seen) < 400:
            if (each := waiting.pop()) not in seen:
                seen.add(each)
                moves = theirs(file, each)
                for book in (direct, copy):
                    assert {move.move: move.weight for move in book.lookup(each) if move.weight} == moves
                waiting += map(each.after, moves)
    assert pf.analyse("chess", pf.player("random", book=file)).move in theirs(file, start)


@pytest.mark.parametrize("name", ["gm2001", "lasker-trap"])
def test_every_byte_is_kept(tmp_path, name):
    file = data(f"chess/{name}.bin")
    out = tmp_path / "out.bin"
    book = pf.book_build("chess", file, out=tmp_path / "b.book").book
    teach(book, "romi", "chess", "d4 d5 c4", -1)
    pf.book_export("chess", book, out)
    assert out.read_bytes() != file.read_bytes()
    pf.book_reset("chess", book)
    for source in (book, file):
        pf.book_export("chess", source, out)
        assert out.read_bytes() == file.read_bytes()


def test_headers_learn_fields_and_repeats_are_kept(tmp_path):
    key = 0x463B96181691FC9C
    entries = [(0, 0x4050, 0x4740, 7), (key, 0x031C, 1, 5 << 16 | 6), (key, 0x02DB, 0, 9), (key, 0x031C, 4, 0)]
    (file := tmp_path / "odd.bin").write_bytes(b"".join(struct.pack(">QHHI", *entry) for entry in entries))
    pf.book_build("chess", file, out=tmp_path / "again.bin")
    assert (tmp_path / "again.bin").read_bytes() == file.read_bytes()
    assert [(m.move, m.weight, m.games) for m in shown(file, "chess").values()] == [("e2e4", 5, 5), ("d2d4", 0, 0)]
    assert shown(pf.book_build("chess", file, file, out=tmp_path / "twice.book").book, "chess")["e2e4"].weight == 10
    assert with_games(0xFFFF0001, 0xFFFF, 1) == 0xFFFF0001


def test_python_chess_reads_what_we_export(tmp_path):
    castles = "e4 e5 Nf3 Nf6 Bc4 Bc5 O-O O-O"
    promotes = "a4 b5 axb5 a6 bxa6 Bb7 axb7 Nc6 bxa8=N"
    ends = [position("chess", moves=castles), position("chess", moves=promotes), position("chess", PINNED, "d5 Nf3")]
    pf.write_records("chess", map(pf.Record, ends), tmp_path / "games.pgn")
    book = pf.book_build("chess", tmp_path / "games.pgn", out=tmp_path / "b.book").book
    pf.book_export("chess", book, out := tmp_path / "b.bin")
    for after in (each for end in ends for each in end.line()[1:]):
        assert theirs(out, after.parent)[after.history[-1]] == 1
    teach(book, "crafty", "chess", promotes, -1)
    pf.book_export("chess", book, out)
    assert list(theirs(out, position("chess"))) == ["e2e4"]


def test_a_closed_book_no_longer_maps_its_file(tmp_path):
    file = tmp_path / "b.bin"
    pf.book_export("chess", built(tmp_path, "chess", ["e4"]), file)
    with Book(position("chess").rules, file) as book:
        mapping = weakref.ref(book.foreign._entries.base)
        assert mapping() is not None
    assert mapping() is None
    pf.book_build("chess", file, out=file)  # Windows refuses this while the file is mapped
    assert list(theirs(file, position("chess"))) == ["e2e4"]


def test_large_weights_are_scaled(tmp_path):
    with Book(position("chess").rules, book := built(tmp_path, "chess", ["e4", "d4"]), writable=True) as opened:
        opened.database.run("UPDATE moves SET games = 200000 WHERE move = 'e2e4'")
    pf.book_export("chess", book, tmp_path / "b.bin")
    assert theirs(tmp_path / "b.bin", position("chess")) == {"e2e4": 65535, "d2d4": 1}


def test_unfit_files(tmp_path):
    for content, words in (
        (bytes(17), "whole number"),
        (b"\x01" + bytes(31), "order"),
        (b"some text " * 8, "no Polyglot"),
    ):
        (tmp_path / "bad.bin").write_bytes(content)
        with pytest.raises(pf.PlyforgeError, match=words):
            shown(tmp_path / "bad.bin", "chess")
    with pytest.raises(pf.PlyforgeError, match="book build chess"):
        pf.analyse("chess", pf.player("random", book=tmp_path / "bad.bin", learn="crafty"))
