"""The cube, match play, and their notation and files."""

import re
import subprocess

import numpy as np
import pytest
from command_support import objects
from support import data, engine, position, random_line

import plyforge as pf
from plyforge.games.backgammon import cubeful
from plyforge.games.backgammon.match_equity import FOR_MONEY, SIDE, WORTHS, worth

MONEY, JACOBY, TO_FIVE = (f"backgammon:{option}" for option in ("cube=true", "jacoby=true", "match=5"))
OPENING = "-b----E-C---eE---c-e----B-"
GAMMON = "-A-----------------o------"  # O, in capitals, bears off its last checker before X has any off
EVEN = 0.5, 0.0, 0.0, 0.0, 0.0


def xgid(board=OPENING, cube=0, owner=0, dice="00", score=(0, 0), rule=0, length=0):
    """O is on roll. The score is O's and then X's."""
    return f"XGID={board}:{cube}:{owner}:1:{dice}:{score[0]}:{score[1]}:{rule}:{length}:10"


def test_plain_backgammon_has_no_cube():
    assert not any("double" in at.moves for at in random_line("backgammon", 0))


def test_a_double_is_taken_or_dropped():
    start = position(MONEY, moves="31, 8/5 6/5")
    assert (start.turn, start.moves) == (1, ["roll", "double"])
    doubled = start.after("double")
    assert (doubled.turn, doubled.moves, doubled.after("drop").result) == (0, ["take", "drop"], -1)
    taken = doubled.after("take", "21", "13/11 6/5")
    assert (taken.game.cube, taken.moves) == (2, ["roll", "double"])
    assert taken.after("roll", "21", "13/11 6/5").turn == pf.CHANCE  # the doubler no longer has the cube
    assert taken.after("redouble", "pass").result == 2


@pytest.mark.parametrize(
    ("game", "text", "result"),
    [
        (MONEY, xgid(GAMMON, dice="21"), -2),
        (MONEY, xgid(GAMMON, cube=2, owner=1, dice="21"), -8),
        (JACOBY, xgid(GAMMON, dice="21", rule=1), -1),
        (JACOBY, xgid(GAMMON, cube=1, owner=-1, dice="21", rule=1), -4),
        (TO_FIVE, xgid(GAMMON, dice="21", score=(3, 0), length=5), -1),
    ],
)
def test_what_a_gammon_is_worth(game, text, result):
    assert position(game, text).after("1/off").result == result


def test_the_crawford_game_alone_has_no_doubles():
    crawford = position(TO_FIVE, xgid(score=(3, 0), length=5)).after("double", "drop")
    assert crawford.game.score.tolist() == [0, 4] and crawford.game.is_crawford
    assert crawford.after("31", "8/5 6/5").turn == pf.CHANCE
    later = position(TO_FIVE, xgid(GAMMON, dice="21", score=(0, 4), rule=1, length=5)).after("1/off")
    assert later.game.score.tolist() == [4, 2] and not later.game.is_crawford
    assert later.after("31", "8/5 6/5").moves == ["roll", "double"]


def test_either_player_may_open_a_game_of_a_match():
    start = position(TO_FIVE)
    assert (start.after("31").turn, start.after("13").turn, len(start.moves)) == (0, 1, 30)


def test_the_published_match_id():
    read = position("backgammon:match=9", f"{OPENING}:1:-1:1:52:4:2:0:9:10")
    assert read.text == "4HPwATDgc/ABMA:QYkqASAAIAAE"
    assert position("backgammon:match=9", "4HPwATDgc/ABMA QYkqASAAIAAA") == read


def test_gnubg_reads_our_xgids_as_our_ids():
    line = [at for at in random_line(TO_FIVE, 3) if at.is_decision and not at.game.is_doubled()][:40]
    commands = "".join(f"set xgid {at.game.xgid()}\nno\n" for at in line if at.game.on_roll)
    shown = subprocess.run([engine("gnubg"), "-t", "-q", "-r"], input=commands, capture_output=True, text=True).stdout
    ids = {":".join(pair) for pair in re.findall(r"Position ID: (\S+)\s.*?Match ID\s*: (\S+)", shown)}
    ours = {at.text for at in line if at.game.on_roll}
    assert len(ours) > 5 and ours <= ids
    assert all(position(TO_FIVE, at.game.xgid()) == at for at in line)


@pytest.mark.parametrize(
    ("game", "text", "message"),
    [
        (MONEY, xgid(length=7), "backgammon:match=7"),
        (TO_FIVE, xgid(), "backgammon:cube=true"),
        (TO_FIVE, xgid(score=(5, 0), length=5), "already won"),
        (TO_FIVE, xgid(rule=1, length=5), "Crawford"),
        (MONEY, xgid(cube=1, owner=-1, dice="D"), "may not double"),
        (MONEY, xgid(dice="B"), "beavers"),
        ("backgammon:match=99", None, "from 1 to 25"),
        ("backgammon:match=5,jacoby=true", None, "money games alone"),
    ],
)
def test_what_cannot_be_is_refused(game, text, message):
    with pytest.raises(pf.PlyforgeError, match=message):
        position(game, text)


@pytest.mark.parametrize(("efficiency", "take_point"), [(0.0, 0.25), (1.0, 0.2)])
def test_take_points_without_gammons_are_janowskis(efficiency, take_point):
    doubler = (1 - take_point, *EVEN[1:])
    assert cubeful.taken_equity(WORTHS, FOR_MONEY, 1, doubler, efficiency) == pytest.approx(1)


def test_owning_the_cube_is_worth_having():
    owned, centred, given = (
        cubeful.equity(WORTHS, FOR_MONEY, 1, access, True, EVEN, 0.68)
        for access in ((True, False), (True, True), (False, True))
    )
    assert (owned, centred, given) == pytest.approx((0.17, 0, -0.17))


def test_the_match_equity_table_is_ordered_and_near_the_published_one():
    chances = (1 + np.asarray(WORTHS).reshape(2, SIDE, SIDE)[0, 1:, 1:]) / 2
    assert np.allclose(chances + chances.T, 1) and (np.diff(chances, axis=1) >= 0).all()
    assert worth(WORTHS, (2, 5), 2) == 1
    text = data("backgammon/met-kazaross-xg2.xml").read_text(encoding="latin-1")
    published = np.array(re.findall(r"<me>\s*([\d.]+)", text)[: chances.size], float).reshape(chances.shape)
    assert abs(chances - published).max() < 0.02


@pytest.mark.parametrize(
    ("board", "action"),
    [(OPENING, "no double, take"), ("-EEE------------------eee-", None), ("-AA--------------ccc-cc---", "drop")],
)
def test_analyse_gives_the_three_equities(board, action):
    (found,) = objects("analyse", MONEY, "--position", xgid(board), "--player", "best:depth=1")
    cube = found["cube"]
    assert cube["drop"] == 1 and (action or "") in cube["action"]
    assert (found["move"] == "double") == (min(cube["take"], 1) > cube["no_double"])
    assert found["value"] == pytest.approx(max(cube["no_double"], min(cube["take"], 1)), abs=1e-6)


@pytest.mark.parametrize("name", ["galaxy-1486073.mat", "galaxy-1486073.sgf"])
def test_a_match_file_is_one_record_with_its_cube(name):
    (record,) = pf.read_records("backgammon:match=3", data(f"backgammon/{name}"))
    assert (record.result, record.end.game.score.tolist()) == (1, [3, 0]) and "double" in record.end.history


def test_a_match_of_another_length_is_reported():
    with pytest.raises(pf.PlyforgeError, match="backgammon:match=3"):
        pf.records(TO_FIVE, data("backgammon/galaxy-1486073.mat"))


@pytest.mark.parametrize("game", [MONEY, JACOBY, TO_FIVE])
@pytest.mark.parametrize("plies", [7, 2000])
def test_cube_actions_survive_a_mat_file(game, plies, tmp_path):
    ends = [random_line(game, seed, plies)[-1] for seed in range(3)]
    ends = [next(at for at in end.line()[::-1] if at.over or at.game.roll) for end in ends]
    pf.write_records(game, [pf.Record(end, end.result) for end in ends], tmp_path / "games.mat")
    read = list(pf.read_records(game, tmp_path / "games.mat"))
    assert [(each.end.history, each.result) for each in read] == [(end.history, end.result) for end in ends]


@pytest.mark.parametrize("game", [JACOBY, "backgammon:match=3"])
def test_gnubg_plays_with_the_cube(game):
    engine("gnubg")
    result = pf.match(game, "gnubg:plies=0", "best:depth=1", 6, workers=1)
    assert result.forfeits == (0, 0)
    with pf.player("gnubg:plies=0").start(position(MONEY).rules) as seat:
        won = position(MONEY, xgid("-AA---------------------n-"))
        assert (seat.think(won).move, seat.think(won.after("double")).move) == ("double", "drop")
        lost = position(MONEY, xgid("-N---------------------aa-"))
        assert (seat.think(lost).move, seat.think(lost.after("double")).move) == ("roll", "take")


def test_gnubg_is_told_whose_score_is_whose():
    engine("gnubg")
    with pf.player("gnubg:plies=0").start(position(TO_FIVE).rules) as seat:
        trailer_on_roll = position(TO_FIVE, "4HPwATDgc/ABMA:cAmgAEAACAAE")  # after the Crawford game
        leader_on_roll = position(TO_FIVE, "4PPCATCwZ/ABMA:MAGgAEAAEAAE")
        assert seat.think(trailer_on_roll).move == "double"
        assert seat.think(leader_on_roll).move == "roll"
        assert seat.think(trailer_on_roll.after("double")).move == "drop"  # the free drop


def test_the_cube_is_played_by_the_cubeless_network(tmp_path):
    with pytest.raises(pf.PlyforgeError, match="Train backgammon"):
        pf.train(MONEY, tmp_path / "run", games=10)
