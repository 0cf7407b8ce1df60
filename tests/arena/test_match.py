import collections
import json

import pytest
from command_support import (
    NIM,
    RACE,
    TIC_TAC_TOE,
    contents,
    disk_of,
    interrupt,
    posix_only,
    run_fresh,
    started,
    wait_until,
)
from support import CONNECT_FOUR, PIG

import plyforge as pf
from plyforge.arena.match import recorded_games
from plyforge.arena.referee import Dice

PLAYERS = "mcts:nodes=20", "alphabeta:depth=2"


def match(games=12, players=PLAYERS, game=CONNECT_FOUR, **options):
    return pf.match(game, *players, games, **{"workers": 1} | options)


def lines(folder):
    return [game.codes for game in recorded_games(folder)]


class Bot:
    def __init__(self, answer):
        self.choose = answer


FIRST = Bot(lambda position: position.moves[0])


def test_openings_are_paired_and_varied(tmp_path):
    result = match(20, ("alphabeta:depth=2", "alphabeta:depth=3"), out=tmp_path)
    openings = [tuple(game.codes[: game.opening_plies]) for game in recorded_games(tmp_path)]
    assert openings[::2] == openings[1::2] and len(set(openings)) == 10
    assert result.wins + result.draws + result.losses == 20 and result.distinct_games >= 10
    records = list(pf.read_records(CONNECT_FOUR, tmp_path / "games.jsonl"))
    assert [record.players for record in records[:2]] == [result.players, result.players[::-1]]
    assert [record.end.result * (-1) ** at for at, record in enumerate(records)] == list(result.points)


def test_workers_change_nothing_and_the_seed_does(tmp_path):
    for name, options in {"one": {}, "three": {"workers": 3}, "other": {"seed": 1}}.items():
        assert match(players=("random", "random"), openings="none", out=tmp_path / name, **options).distinct_games == 12
    assert lines(tmp_path / "one") == lines(tmp_path / "three") != lines(tmp_path / "other")


def test_repeated_games_are_reported():
    result = match(players=(FIRST, FIRST), openings="none")
    assert result.distinct_games == 1 and "most games were repeats" in str(result)


def test_a_game_with_few_openings_repeats_them():
    assert match(60, ("random", "random"), NIM).games == 60


def test_openings_from_a_file_or_a_list(tmp_path):
    (file := tmp_path / "openings.txt").write_text("0 1\n\n6, 6, 6\n")
    match(4, openings=file, out=tmp_path / "match")
    found = sorted(game.codes[: game.opening_plies] for game in recorded_games(tmp_path / "match"))
    assert found == [[0, 1], [0, 1], [6, 6, 6], [6, 6, 6]]
    one_from_the_end = (pf.position(NIM, "left=1") for _ in range(1))
    assert match(2, game=NIM, openings=one_from_the_end).points == (1, -1)
    for wrong in ([], [pf.position(NIM, "left=0")], [pf.position(CONNECT_FOUR)], 3):
        with pytest.raises(pf.PlyforgeError, match="openings must be"):
            match(game=NIM, openings=wrong)


@pytest.mark.parametrize("game", [PIG, RACE])
def test_duplicate_dice_cancel_the_luck(game):
    bold = Bot(lambda position: position.moves[len(position.history) % 3 > 0])
    result = match(20, (bold, bold), game)
    assert result.pentanomial == (0, 0, 10, 0, 0) and result.distinct_games > 5


def test_dice_follow_their_probabilities():
    gamble = pf.position(RACE).after(1)
    dice = Dice(0)
    counts = collections.Counter(dice.roll(gamble).last_code for _ in range(3000))
    assert [counts[outcome] / 3000 for outcome in (0, 1, 3)] == pytest.approx([0.5, 0.1, 0.4], abs=0.03)


@pytest.mark.parametrize("answer", [lambda _: "nonsense", lambda _: None, lambda _: 1 / 0, lambda _: exit(1)])
def test_a_faulty_bot_forfeits_and_the_match_goes_on(answer, caplog):
    result = match(4, ("random", Bot(answer)))
    assert (result.wins, result.forfeits) == (4, (0, 4))
    assert "forfeits game 1" in caplog.text


def test_a_bot_sees_the_whole_history():
    seen = []
    match(2, (Bot(lambda position: seen.append(position) or position.moves[0]), "random"))
    assert seen and all(pf.position(CONNECT_FOUR).after(*each.history).text == each.text for each in seen)


def test_sprt_stops_at_a_whole_pair_either_way(tmp_path):
    players = "alphabeta:depth=9", "random"
    better = match(2000, players, TIC_TAC_TOE, sprt=(0, 50), out=tmp_path)
    worse = match(2000, players[::-1], TIC_TAC_TOE, sprt=(0, 50))
    assert (better.sprt["verdict"], worse.sprt["verdict"]) == ("H1", "H0")
    assert better.games % 2 == 0 and better.games < 200
    assert match(2, players, TIC_TAC_TOE, sprt=(0, 50)).sprt["verdict"] == "inconclusive"
    match(better.games + 4, players, TIC_TAC_TOE, out=tmp_path)
    assert match(2000, players, TIC_TAC_TOE, sprt=(0, 50), out=tmp_path) == better


def test_a_resumed_match_is_the_same_match(tmp_path):
    whole = tmp_path / "whole"
    parts = tmp_path / "parts"
    expected = match(out=whole)
    match(5, out=parts)
    with (parts / "journal.jsonl").open("ab") as journal:
        journal.write(b'{"number": 5, "sta')  # as a kill leaves it
    assert match(out=parts).points == expected.points and lines(parts) == lines(whole)
    assert match(4, out=parts).points == expected.points[:4] and lines(parts) == lines(whole)


def replace(name, old, new):
    return lambda folder: (folder / name).write_text((folder / name).read_text().replace(old, new, 1))


@pytest.mark.parametrize(
    ("harm", "options", "words"),
    [
        (None, {"seed": 1}, "its seed is 0, not 1"),
        (None, {"players": PLAYERS[::-1]}, "its players"),
        (None, {"openings": "none"}, "its openings"),
        (None, {"game": NIM}, "its game"),
        (replace("recipe.json", '"format": 1', '"format": 2'), {}, "newer Plyforge"),
        (replace("recipe.json", "{", ""), {}, "damaged"),
        (replace("journal.jsonl", '"number": 2', '"number": 3'), {}, "line 3 fails its checksum"),
        (lambda folder: (folder / "journal.jsonl").unlink(), {}, "0 of the 4 games"),
        (lambda folder: (folder / "recipe.json").unlink(), {}, "cannot be resumed"),
    ],
)
def test_a_folder_that_does_not_fit_is_left_alone(harm, options, words, tmp_path):
    match(4, out=tmp_path)
    if harm:
        harm(tmp_path)
    before = contents(tmp_path)
    with pytest.raises(pf.PlyforgeError, match=words):
        match(out=tmp_path, **options)
    assert contents(tmp_path) == before


def test_a_mistyped_player_does_not_claim_the_folder(tmp_path):
    with pytest.raises(pf.PlyforgeError, match="Cannot read"):
        match(players=("python:path=nowhere.py", "random"), out=tmp_path)
    assert match(2, out=tmp_path).games == 2


@posix_only
def test_a_second_process_a_kill_ctrl_c_and_a_full_disk(tmp_path):
    folder = tmp_path / "match"
    command = "match", CONNECT_FOUR, *PLAYERS, "--games", 10**6, "--workers", 2, "--out", folder
    match(2, out=folder)
    ended = run_fresh(*command, prelude=disk_of(2000))
    assert ended.code == 2 and "Free some space" in ended.err

    recorded = len(lines(folder))
    with started(*command) as process:
        wait_until(process, lambda: len(lines(folder)) > recorded)
        with pytest.raises(pf.PlyforgeError, match="Another process is using"):
            match(out=folder)
        recorded = len(lines(folder))
    assert len(lines(folder)) >= recorded

    recorded = len(lines(folder))
    with started(*command) as process:
        wait_until(process, lambda: len(lines(folder)) > recorded)
        ended = interrupt(process)
    assert (ended.code, ended.err.strip()) == (130, "Stopped. The same command goes on from here.")
    games = json.loads((folder / "result.json").read_text())["games"]
    match(games, out=tmp_path / "undisturbed")
    assert lines(folder)[:games] == lines(tmp_path / "undisturbed")
