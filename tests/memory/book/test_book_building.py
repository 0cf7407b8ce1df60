import collections
import json
import sqlite3

import pytest
from book_support import built, check_graph, games_file, rows, shown, start, teach
from support import CONNECT_FOUR, KALAH, PIG, position, random_line

import plyforge as pf
from plyforge.memory.book import building

LINES = [("e4 e5 Nf3 Nc6", 1), ("e4 c5", -1), ("e4 e5 Nc3", 0), ("Nf3 e5 e4 Nc6", 1), "d4"]


def test_moves_are_counted_and_transpositions_merge(tmp_path):
    book = built(tmp_path, "chess", LINES)
    first = shown(book, "chess")
    assert [(m.move, m.weight, m.score, m.share) for m in first.values()][0] == ("e2e4", 3, 0.5, 0.6)
    assert first["d2d4"].score is None
    (reply,) = shown(book, "chess", "e4 e5 Nf3").values()
    assert (reply.move, reply.games, reply.score) == ("b8c6", 2, 0)


@pytest.mark.parametrize("game", ["checkers", "othello", "xiangqi", "backgammon", CONNECT_FOUR, KALAH, PIG])
def test_counts_equal_a_plain_count_in_any_game_and_batch(tmp_path, monkeypatch, game):
    monkeypatch.setattr(building, "BATCH", 7)
    ends = [random_line(game, seed % 15, 12)[-1] for seed in range(20)]
    pf.write_records(game, map(pf.Record, ends), tmp_path / "games.jsonl")
    report = pf.book_build(game, tmp_path / "games.jsonl", out=tmp_path / "b.book", plies=8)
    plain = collections.Counter()
    for end in ends:
        plain.update({(p.parent, p.parent.name_of(p.last_code)) for p in end.line()[1:9] if p.parent.turn < 2})
    assert report.moves == len(plain)
    for (before, move), games in list(plain.items())[::5]:
        assert {m.move: m.games for m in pf.book_show(before, report.book)}[move] == games
    pf.book_export(game, report.book, tmp_path / "lines.jsonl")
    assert pf.book_build(game, tmp_path / "lines.jsonl", out=tmp_path / "again.book").moves == report.moves


def test_limits(tmp_path):
    assert not shown(built(tmp_path, "chess", LINES, plies=1), "chess", "e4")
    assert list(shown(built(tmp_path, "chess", LINES, min_games=2), "chess")) == ["e2e4"]
    black = built(tmp_path, "chess", LINES, side="Black")
    assert not shown(black, "chess") and set(shown(black, "chess", "e4")) == {"e7e5", "c7c5"}
    assert pf.book_export("chess", black, tmp_path / "lines.pgn").changes >= 3
    record = pf.Record(position("chess", moves="e4 e5"), 1, ("Tal, M", "Other"), (2700, 2000))
    pf.write_records("chess", [record], tmp_path / "rated.pgn")
    for limit in ({"min_rating": 2500}, {"name": "tal"}):
        assert pf.book_build("chess", tmp_path / "rated.pgn", out=tmp_path / "r.book", **limit).moves == 1
    for limit, words in ({"min_rating": 2800}, "ease the limits"), ({"plies": 0}, "plies"), ({"side": "red"}, "white"):
        with pytest.raises(pf.PlyforgeError, match=words):
            pf.book_build("chess", tmp_path / "rated.pgn", out=tmp_path / "r.book", **limit)
    assert list(shown(tmp_path / "r.book", "chess")) == ["e2e4"]
    assert not list(tmp_path.glob(".*"))


def test_merging_adds_counts_and_keeps_learning(tmp_path):
    one = built(tmp_path, "chess", LINES, "one.book")
    two = built(tmp_path, "chess", ["e4 e6", "c4"], "two.book")
    teach(one, "buro", "chess", "e4 e5 Nf3 Nc6", 1)
    teach(two, "buro", "chess", "Nf3 e5 e4 Nc6 Bb5", -1)
    teach(two, "crafty", "chess", "c4 e5", -1)
    pf.book_build("chess", one, two, out=one)
    moves = shown(one, "chess")
    assert moves["e2e4"].weight == 4 and moves["c2c4"].banned and "game 3" in moves["c2c4"].reasons[0]
    assert len(check_graph(one)) == 7


def test_building_loses_nothing(tmp_path):
    book = built(tmp_path, "chess", LINES)
    games = tmp_path / "games.jsonl"
    teach(book, "crafty", "chess", "d4 d5", -1)
    (notes := tmp_path / "notes.txt").write_text("precious")
    for out, words in ((book, "has learned"), (games, "also being read"), (notes, "in the way")):
        before = out.read_bytes()
        with pytest.raises(pf.PlyforgeError, match=words):
            pf.book_build("chess", games, out=out)
        assert out.read_bytes() == before
    for out in (book, built(tmp_path, "chess", LINES, "other.pgn")):
        with pytest.raises(pf.PlyforgeError, match="book"):
            pf.book_export("chess", book, out)
    assert shown(pf.book_export("chess", book, tmp_path / "copy.book").book, "chess") == shown(book, "chess")
    pf.book_build("chess", games, out=book, force=True)
    assert not shown(book, "chess")["d2d4"].banned


def test_unfit_files_are_refused_before_play_and_left_alone(tmp_path):
    good = built(tmp_path, "othello", ["f5 d6"])
    contents = {"text": b"1. e4 e5", "short": good.read_bytes()[:9000], "newer": good.read_bytes()}
    for name, content in {**contents, "locked": good.read_bytes(), "foreign.bin": bytes(16)}.items():
        (tmp_path / name).write_bytes(content)
    (tmp_path / "locked").chmod(0o444)
    for name, change in ("newer", "UPDATE about SET value = 2 WHERE name = 'format'"), ("other", "CREATE TABLE t (x)"):
        with sqlite3.connect(tmp_path / name) as connection:
            connection.execute(change)
    built(tmp_path, "checkers", ["11-15"], "checkers")
    faults = {"text": "no Plyforge book", "short": "damaged", "newer": "Upgrade", "other": "another kind"}
    for name, words in {**faults, "locked": "read-only", "checkers": "belongs to", "foreign.bin": "for chess"}.items():
        before = (tmp_path / name).read_bytes()
        with pytest.raises(pf.PlyforgeError, match=words):
            pf.player("random", book=tmp_path / name, learn="romi").start(position("othello").rules)
        assert (tmp_path / name).read_bytes() == before
    assert list(shown(tmp_path / "locked", "othello")) == ["f5"]
    for settings, words in ({}, "no book at"), ({"learn": "krafty"}, "Did you mean crafty"):
        with pytest.raises(pf.PlyforgeError, match=words):
            pf.analyse("othello", pf.player("random", book=tmp_path / "missing", **settings))
    assert not (tmp_path / "missing").exists()


def test_positions_keep_their_keys_in_every_release(tmp_path):
    assert rows(built(tmp_path, "checkers", ["11-15"]), "SELECT * FROM moves") == [
        (-2807994097291255334, "11-15", 1, 0, 0)
    ]


def test_the_commands(tmp_path):
    def run(*arguments):
        out, errors = (process := start("book", *arguments, "--json")).communicate()
        return json.loads(out) if process.returncode == 0 else (process.returncode, errors)

    book = tmp_path / "o.book"
    games = games_file(tmp_path, "othello", [("f5 d6", 1), ("f5 f6", -1)])
    assert run("build", "othello", games, "--out", book)["moves"] == 3
    assert run("learn", "othello", book, games)["games"] == 2
    moves = run("show", "othello", book, "--moves", "f5")["moves"]
    assert [(m["move"], m["weight"], m["games"], m["banned"]) for m in moves] == [
        ("f6", 1, 2, False),
        ("d6", 1, 2, True),
    ]
    assert moves[1]["learn"] == -300 and "number 1 of games.jsonl" in moves[1]["reasons"][0]
    assert run("reset", "othello", book)["games"] == 2
    code, errors = run("export", "othello", book, "--out", tmp_path / "o.bin")
    assert code == 2 and "for chess" in errors
