"""Every reader, on its sample as people save it, at length, and past the limits."""

import bz2
import gzip
import tracemalloc
from collections import Counter, deque

import pytest
from support import ROOT, random_line

import plyforge as pf
from plyforge import PlyforgeError
from plyforge.games import BUILT_IN, load_rules
from plyforge.games.record_files import read_records, record_suffix, write_records
from plyforge.records.archives import zstd
from plyforge.records.record import Record, Skipped
from plyforge.records.source import LONGEST_LINE
from plyforge.records.tagged import DEEPEST_VARIATION, LONGEST_GAME

SAMPLES = {f"{path.parent.name}/{path.name}": path for path in sorted(ROOT.glob("tests/games/samples/*/*"))}
TEXTS = [name for name in SAMPLES if not name.endswith(".wtb")]
CHANGES = {
    "BOM": lambda text: text.encode("utf-8-sig"),
    "UTF-16": lambda text: text.encode("utf-16"),
    "UTF-16 without a mark": lambda text: text.encode("utf-16-be"),
    "an older encoding": lambda text: text.encode("gbk" if "炮" in text else "cp1252"),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
    "zstd": lambda text: zstd.compress(text.encode()),
    "bzip2": lambda text: bz2.compress(text.encode()),
    "blank lines": lambda text: ("\n" * 300 + text.replace("\n", "\n \n\n")).encode(),
    "indents": lambda text: "".join(f"  {line} \t\n" for line in text.splitlines()).encode(),
    "no last line break": lambda text: text.rstrip().encode(),
    "a title": lambda text: f"Games of the club (winter), 2024\n\n{text}".encode(),
    "an underlined title": lambda text: f"My games\n========\nSaved on 2024-03-01\n{text}".encode(),
    "a code fence": lambda text: f"```text\n{text}```\n".encode(),
    "colour codes": lambda text: "".join(f"\x1b[1;32m{line}\x1b[0m\n" for line in text.splitlines()).encode(),
    "a comment": lambda text: f"# From the club's archive\n{text}".encode(),
}


def read(name, content, folder):
    game, file = name.split("/")
    (folder / file).write_bytes(content)
    return read_records(load_rules(game), folder / file)


def essence(items):
    return [
        (item.end.text, item.end.history, item.result, [name.lower() for name in item.players], item.best)
        if isinstance(item, Record)
        else item
        for item in items
    ]


def clean(name):
    games = list(read_records(load_rules(name.split("/")[0]), SAMPLES[name]))
    assert len(games) > 1 and all(isinstance(game, Record) for game in games)
    return games


@pytest.mark.parametrize("change", CHANGES)
@pytest.mark.parametrize("name", TEXTS)
def test_a_file_saved_another_way_gives_the_same_games(name, change, tmp_path):
    content = CHANGES[change](SAMPLES[name].read_text("utf-8"))
    assert essence(read(name, content, tmp_path)) == essence(clean(name))


@pytest.mark.parametrize("case", [str.upper, str.lower])
@pytest.mark.parametrize("name", [name for name in TEXTS if not name.endswith(("positions.txt", ".csv", ".jsonl"))])
def test_letter_case_changes_nothing_or_is_refused(name, case, tmp_path):
    """Case carries meaning in a FEN of chess or xiangqi, in a GNU position ID and in JSON."""
    found = essence(read(name, case(SAMPLES[name].read_text("utf-8")).encode(), tmp_path))
    for item, wanted in zip(found, essence(clean(name)), strict=True):
        assert item == wanted or (name.startswith(("chess", "xiangqi")) and "Cannot read the" in item.reason)


@pytest.mark.parametrize("suffix", ["", ".gz", ".zst", ".jsonl"])
@pytest.mark.parametrize("name", SAMPLES)
def test_what_is_written_reads_back(name, suffix, tmp_path):
    games = clean(name)
    rules = games[0].end.rules
    path = tmp_path / f"copy{record_suffix(rules)}{suffix}"
    write_records(rules, games, path)
    for old, new in zip(games, read_records(rules, path), strict=True):
        assert (new.end.text, new.end.history, new.result) == (old.end.text, old.end.history, old.result)
        assert (new.players, new.ratings, new.comments) == (old.players, old.ratings, old.comments)


@pytest.mark.parametrize("game", BUILT_IN)
def test_no_tag_makes_a_written_game_unreadable(game, tmp_path):
    rules = load_rules(game)
    path = tmp_path / "copy"
    record = Record(random_line(game, 0, 4)[-1], tags={"": "empty", "N" * 20_000: "x", "Long": '"' * 20_000})
    write_records(rules, [record], path)
    assert essence(read_records(rules, path))[0][:2] == essence([record])[0][:2]


@pytest.mark.parametrize("name", [name for name in TEXTS if name != "checkers/ballots.json"])
def test_joined_files_that_are_cut_short_keep_their_games(name, tmp_path):
    """A `.mat` game has no closing sign, so the damage costs the last one."""
    items = read(name, gzip.compress(SAMPLES[name].read_bytes() * 120)[:-8], tmp_path)
    assert Counter(map(type, items)) == {Record: 120 * len(clean(name)) - name.endswith(".mat"), Skipped: 1}


@pytest.mark.parametrize("name", ["checkers/games.pdn", "othello/games.ggf", "xiangqi/games.pgn", "chess/games.pgn"])
def test_ten_times_the_games_take_no_more_memory(name, tmp_path):
    def peak(copies):
        items = read(name, SAMPLES[name].read_bytes() * copies, tmp_path)
        tracemalloc.start()
        try:
            deque(items, 0)
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    clean(name)
    assert peak(400) < peak(40) + 300_000  # keeping the games would take ten times that


@pytest.mark.parametrize("game", BUILT_IN)
def test_an_endless_line_is_refused(game, tmp_path):
    (item,) = read(f"{game}/games.txt", gzip.compress(b"1" * (LONGEST_LINE + 1), 1), tmp_path)
    assert f"{LONGEST_LINE:,} characters" in item.reason


@pytest.mark.parametrize(
    ("name", "opening", "line", "closing"),
    [
        ("checkers/games.pdn", '[Event "long"]\n{', "words ", "} *"),
        ("chess/games.pgn", '[Event "long"]\n{', "words ", "} *"),
        ("xiangqi/games.pgn", '[Event "long"]\n{', "words ", "} *"),
        ("othello/games.ggf", "(;GM[Othello]C[", "words ", "];)"),
        ("backgammon/match.sgf", "(;GM[6]EV[", "words ", "];W[31fehe])"),
        ("backgammon/match.mat", "Game 1\n", "; words", ""),
    ],
)
def test_an_endless_game_is_skipped_alone(name, opening, line, closing, tmp_path):
    text = opening + (line * 200 + "\n") * (LONGEST_GAME // 1000) + closing + "\n"
    first, *others = read(name, text.encode() + SAMPLES[name].read_bytes(), tmp_path)
    assert f"{LONGEST_GAME:,} characters" in first.reason and essence(others) == essence(clean(name))


@pytest.mark.parametrize("name", ["checkers/games.pdn", "chess/games.pgn", "xiangqi/games.pgn", "backgammon/match.sgf"])
def test_deep_variations_are_skipped_alone(name, tmp_path):
    nest = "(" * (DEEPEST_VARIATION + 1) + ")" * (DEEPEST_VARIATION + 1)
    text = f"(;GM[6]{nest})\n" if name.endswith("sgf") else f'[Event "deep"]\n{nest} *\n'
    first, *others = read(name, text.encode() + SAMPLES[name].read_bytes(), tmp_path)
    assert "nested" in first.reason and essence(others) == essence(clean(name))


@pytest.mark.parametrize("game", BUILT_IN)
def test_archives_and_missing_files_are_refused_by_name(game, tmp_path):
    with pytest.raises(PlyforgeError, match="7z archive"):
        list(read(f"{game}/games.7z", b"7z\xbc\xaf...", tmp_path))
    with pytest.raises(PlyforgeError, match="zip archive that is damaged"):
        list(read(f"{game}/games.zip", b"PK\x03\x04...", tmp_path))
    with pytest.raises(PlyforgeError, match="Cannot read .*absent"):
        list(read_records(load_rules(game), tmp_path / "absent"))


@pytest.mark.parametrize("game", BUILT_IN)
def test_an_empty_file_says_so(game, tmp_path):
    (item,) = read(f"{game}/games.txt", b"\n", tmp_path)
    assert "holds no games" in item.reason


def test_our_own_format_may_be_one_list(tmp_path):
    name = "checkers/format-1.jsonl"
    *games, faulty = read(name, b"[\n" + SAMPLES[name].read_bytes().replace(b"\n", b",\n") + b"7]", tmp_path)
    assert essence(games) == essence(clean(name)) and (faulty.game, faulty.line) == (3, 4)


def test_the_first_version_of_our_own_format_reads():
    game, problem = clean("checkers/format-1.jsonl")
    assert (game.end.history, game.result, game.players) == (["11-15", "22-18", "15x22"], 1, ("Zoë", "René"))
    assert (game.ratings, game.tags, game.comments) == ((1900, None), {"Event": "Café open"}, {2: "an exchange"})
    assert (problem.best, problem.avoid, problem.scores) == (("9x18x27",), ("11x20",), {"9x18x27": 0, "11x20": -1})


@pytest.mark.parametrize(
    ("line", "reason"),
    [
        ('{"format": 2, "moves": []}', "upgrade"),
        ('{"game": "chess", "moves": []}', "a game of chess"),
        ('{"moves": "11-15"}', "`moves` must be a list"),
        ('{"moves": ' + "[" * 100_000, "no whole JSON object"),
    ],
    ids=range(4),
)
def test_faults_in_our_own_format_are_named(line, reason, tmp_path):
    (item,) = read("checkers/games.jsonl", line.encode(), tmp_path)
    assert reason in item.reason


@pytest.mark.parametrize("game", BUILT_IN)
def test_our_own_format_is_known_under_any_name(game, tmp_path):
    rules = load_rules(game)
    end = random_line(game, 0, 4)[-1]
    write_records(rules, [Record(end, 1, ("Ann", "Bo"))], file := tmp_path / "games.jsonl")
    (record,) = read_records(rules, file.rename(tmp_path / "games.json"))
    assert (record.end.history, record.players) == (end.history, ("Ann", "Bo"))


def test_the_package_of_records_does_not_hide_the_function():
    assert pf.records("checkers", SAMPLES["checkers/games.pdn"]).games == len(clean("checkers/games.pdn"))
