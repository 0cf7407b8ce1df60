import gzip
import os
import re
import subprocess
from itertools import islice, pairwise

import pytest
from backgammon_support import placed
from support import data, engine, position, random_line

from plyforge import PlyforgeError
from plyforge.games import load_rules
from plyforge.games.backgammon.mat_format import board_letters
from plyforge.games.record_files import read_records, write_records
from plyforge.records.record import Record

MATCH = """\
; [Site "Kitchen"]

 5 point match

 Game 1
 Ann Lee,1650 : 0                Bo : 0
  1)                             65: 24/13
  2) 31: 8/5 6/5                 22: 13/11(2) 6/4(2)
  3)  Doubles => 2                Takes
  4) 21: 13/11 24/23             43: ????
      Wins 4 points

 Game 2
 Ann Lee,1650 : 4                Bo : 0
  1) 42: 8/4 6/4                  Doubles => 2
  2)  Drops                       Wins 1 point
"""


@pytest.fixture
def read(tmp_path):
    def read_text(text, name="games.mat", encoding="utf-8"):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode(encoding))
        return list(read_records(load_rules("backgammon"), tmp_path / name))

    return read_text


def gist(records):
    return [(r.end.line()[0].text, r.end.history, r.result, r.players, r.tags.get("Cube")) for r in records]


def game_from(start, *rows):
    return "\n".join([" Game 1", " A : 0      B : 0", f"; Set Pos={board_letters(start)}/0", *rows, ""])


def test_a_match_keeps_its_seats_cube_and_results(read):
    first, second = read(MATCH)
    assert first.end.line()[0].text == "4HPwATDgc/ABMA - 1"
    assert first.end.history == ["65", "24/13", "31", "8/5 6/5", "22", "13/11(2) 6/4(2)", "21", "24/23 13/11", "43"]
    assert (first.result, first.players, first.ratings) == (2, ("Ann Lee", "Bo"), (1650, None))
    assert first.tags["Cube"] == "6: Doubles => 2, Takes"
    assert (second.result, second.number, second.line, second.tags["Site"]) == (-1, 2, 13, "Kitchen")


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-8-sig"),
        (lambda text: text.replace("\n", "\n\n"), "utf-16"),
        (lambda text: "Club night\n\n" + text + "\nThe end\n", "utf-8"),
        (lambda text: re.sub(" +", " ", text), "utf-8"),
        (lambda text: re.sub(" {3,}", "\t", text), "utf-8"),
        (lambda text: text.replace("Game", "GAME").replace("Wins", "wins"), "utf-8"),
        (lambda text: text.replace("????\n      Wins 4 points", "\n" + " " * 34 + "Losses 4 point"), "utf-8"),
    ],
)
def test_files_as_people_save_them(read, change, encoding):
    assert gist(read(change(MATCH), "match.txt", encoding)) == gist(read(MATCH))


def test_joined_files_keep_their_own_headers(read):
    records = read(MATCH.rstrip() + MATCH.replace("Kitchen", "Porch"))
    assert [record.tags["Site"] for record in records] == ["Kitchen", "Kitchen", "Porch", "Porch"]


def test_a_forced_move_that_is_left_out_is_supplied(read):
    (record,) = read(game_from(placed({2: 4}, {19: 15}), "  1) 22:"))
    assert (record.end.history, record.result) == (["22", "2/off(4)"], 2)


def test_the_turns_of_a_player_who_is_closed_out_may_be_left_out(read):
    start = placed(dict.fromkeys(range(1, 7), 2) | {20: 1}, {25: 1})
    (record,) = read(game_from(start, "  1) 21: 20/17", "  2) 21: 17/14"))
    assert record.end.history[1::2] == ["20/17", "pass", "17/14"]


def test_a_game_may_open_with_a_double(read):
    (record,) = read(" Game 1\n A : 0   B : 0\n  1) 66: 24/18(2) 13/7(2)\n")
    assert (record.end.line()[0].text, record.end.ply) == ("4HPwATDgc/ABMA 66 0", 1)


def test_beavers_count_towards_the_stake(read):
    (record, _) = read(MATCH.replace("Takes", "Beavers => 4"))
    assert record.result == 1


def test_a_file_that_stops_anywhere_keeps_its_part(read):
    whole = read(MATCH)[0].end.history
    for end in range(MATCH.index("65:") + 3, MATCH.index("Wins")):
        (record,) = read(MATCH[:end])
        assert record.end.history == whole[: record.end.ply] and record.result is None, MATCH[:end]


@pytest.mark.parametrize(
    ("old", "new", "line", "reason"),
    [
        ("8/5 6/5", "8/5 6/4", 8, "not a legal move"),
        ("8/5 6/5", "       ", 8, "several ways"),
        ("31: 8/5 6/5", "           ", 8, "two turns in a row"),
        ("31: 8/5", "3x: 8/5", 8, "is no roll"),
        ("Takes", "Drops", 10, "after the end"),
        ("8/5 6/5", "Illegal play (0;1)", 8, "illegal"),
    ],
)
def test_a_faulty_game_is_skipped_alone(read, old, new, line, reason):
    skipped, kept = read(MATCH.replace(old, new))
    assert (skipped.game, skipped.line, kept.number) == (1, line, 2)
    assert reason in skipped.reason


@pytest.mark.parametrize("variant", ["NackGammon", "HyperGammon (3)"])
def test_variants_are_refused_by_name(read, variant):
    assert [variant in item.reason for item in read(f'; [Variation "{variant}"]\n{MATCH}')] == [True, True]


def test_other_formats_are_refused_by_name(read):
    with pytest.raises(PlyforgeError, match="eXtreme Gammon.*Export"):
        read("binary", "match.XG")


@pytest.mark.parametrize(("name", "count"), [("charlot-7p", 4), ("galaxy-1486073", 2)])
def test_public_sgf_files_hold_the_games_of_their_mat_files(name, count):
    sgf, mat = (
        [
            (game.end.history, game.result, game.players, game.tags["Score"])
            for game in read_records(load_rules("backgammon"), data(f"backgammon/{name}.{suffix}"))
        ]
        for suffix in ("sgf", "mat")
    )
    assert len(sgf) == count and sgf == mat


def test_sgf_keeps_main_lines_and_skips_faulty_games(read):
    branched, go, illegal, placed_, cut = read(
        "My match (final)\n(;FF[4]GM[6]PW[Ann \\] Lee]RE[B+1R]C[a (long\nremark];B[65aggl]A[0][x]\n"
        "(;W[31fehe])(;W[31xufe]))\n(;FF[4]GM[1];B[dd])\n(;FF[4]GM[6]\n;W[31xa])\n"
        "(;FF[4]GM[6];AE[a:y]AW[a][a][y]AB[x];PL[B];DI[21])\n(;FF[4]GM[6];W[31fehe];B[65ag"
    )
    assert (branched.end.history, branched.result) == (["65", "24/13", "31", "8/5 6/5"], -1)
    assert branched.players == ("Ann ] Lee", "")
    assert "another game" in go.reason and (illegal.game, illegal.line) == (3, 7)
    assert placed_.end == placed({1: 1}, {24: 2, 25: 1}, 21, on_roll=1)
    assert cut.end.history == ["31", "8/5 6/5"]


def test_lists_of_position_ids(read):
    text = (
        "My positions\n4HPwATDgc/ABMA 31 1 # a note\n4HPwATDgc/ABM\nPosition ID: 4HPwATDgc/ABMA\nMatch ID: MIEFAAAAAAAA"
    )
    first, skipped, last = read(text, "positions.txt")
    assert (first.end.text, last.end.text) == ("4HPwATDgc/ABMA 31 1", "4HPwATDgc/ABMA 31 0")
    assert (skipped.game, skipped.line) == (2, 3)


@pytest.mark.parametrize("delimiter", "\t,;")
def test_tables_of_best_plays(read, delimiter):
    text = "Dice|Position ID|best\n13.0|4HPwATDgc/ABMA|6/5 8/5\n21|4HPwATDgc/ABMA|6/5 8/5\n|4HPwATDgc/ABMA"
    record, skipped, bare = read(text.replace("|", delimiter), "suite.csv")
    assert "no dice" in bare.reason
    assert (record.end.text, record.best, skipped.line) == ("4HPwATDgc/ABMA 31 0", ("8/5 6/5",), 3)


def test_the_public_suite_reads():
    records = list(islice(read_records(load_rules("backgammon"), data("backgammon/best-moves-4ply.tsv.gz")), 500))
    assert [len(record.best) for record in records] == [1] * 500


def public_matches():
    return [list(read_records(load_rules("backgammon"), path)) for path in sorted(data("backgammon").rglob("*.mat"))]


def test_public_matches_read_and_their_winners_fit_the_scores():
    matches = public_matches()
    assert (len(matches), sum(isinstance(game, Record) for match in matches for game in match)) == (26, 69)
    for before, after in (pair for match in matches for pair in pairwise(match)):
        scores = [int(score) for score in before.tags["Score"].split("-")]
        scores[before.result < 0] += int(before.tags["Points"])
        assert after.tags["Score"] == f"{scores[0]}-{scores[1]}"


def awkward_records():
    """Players who swap seats, games that start late or stop early, and text that could pass for moves."""
    text = 'Game 2  (a) 31: 8/5; "x"\n 1) Wins 3 points: é' * 30
    records = []
    for seed, (first, last) in enumerate([(0, None), (0, None), (2, None), (4, None), (5, None), (7, None), (0, 9)]):
        line = random_line("backgammon", seed, 2000)
        end = position("backgammon", line[first].text).after(*line[-1].history[first:last])
        players = ("Ann", "alphabeta:depth=2,eval=x") if seed % 2 else ("alphabeta:depth=2,eval=x", "Ann")
        records.append(Record(end, end.result or -2, players, tags={"Round": str(seed)} if seed % 3 == 0 else {}))
    return [*records, Record(records[0].end, records[0].result, (text, ""), tags={"Note": text}, comments={3: text})]


def test_what_is_written_reads_back(tmp_path):
    rules = load_rules("backgammon")
    alone = position("backgammon", "4HPwATDgc/ABMA 31 1")
    records = [*awkward_records(), Record(alone, best=("8/5 6/5",)), Record(alone.after("24/20"), 0)]
    records += [Record(position("backgammon", "4HPwATDgc/ABMA - 1")), *sum(public_matches()[::4], [])]
    write_records(rules, records, tmp_path / "out.mat")
    again = list(read_records(rules, tmp_path / "out.mat"))
    assert gist(again) == gist(records)
    for old, new in zip(records, again, strict=True):
        assert old.tags.items() <= new.tags.items() and old.tags.get("Round") == new.tags.get("Round")
        assert (old.comments, old.best) == (new.comments, new.best)


def test_gnubg_reads_what_is_written(tmp_path, read):
    rules = load_rules("backgammon")
    records = [*awkward_records(), *sum(public_matches()[::4], [])]
    write_records(rules, records, tmp_path / "ours.mat")
    said = subprocess.run(
        [engine("gnubg"), "-t", "-q", "-r"],
        input="import mat ours.mat\nexport match mat theirs.mat\nsave match theirs.sgf\n",
        cwd=tmp_path,
        env=os.environ | {"HOME": str(tmp_path), "LC_ALL": "C"},
        capture_output=True,
        text=True,
        timeout=60,
    )
    assert not re.search("Invalid|Unrecognised|garbage", said.stdout + said.stderr)
    # It cannot export a board that was set, but its own format shows that it played those games to their end.
    winners = re.findall(r"RE\[([WB])", (tmp_path / "theirs.sgf").read_text())
    assert winners == ["WB"[record.result < 0] for record in records]
    for old, new in zip(records, read_records(rules, tmp_path / "theirs.sgf"), strict=True):
        assert old.end in new.end.line()
    exported = (tmp_path / "theirs.mat").read_text().split(" Game ")[1:]
    for old, text in zip(records, exported, strict=True):
        if old.end.line()[0].text.startswith("4HPwATDgc/ABMA -"):
            (new,) = read(f" Game {text}")
            assert (new.result, new.tags.get("Cube")) == (old.result, old.tags.get("Cube"))
            assert new.end.history[: old.end.ply] == old.end.history


def test_a_cut_archive_keeps_its_first_games(read):
    items = read(gzip.compress((MATCH * 40).encode())[:-12], "games.mat.gz")
    assert isinstance(items[0], Record) and "cut short" in items[-1].reason
