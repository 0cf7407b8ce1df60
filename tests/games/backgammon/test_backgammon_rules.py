import random

import pytest
from backgammon_support import oracle, placed, sides_of
from support import engine, position, random_line

from plyforge import CHANCE, MoveError, PositionError
from plyforge.errors import AmbiguousMoveError
from plyforge.game.uncompiled import moves_of
from plyforge.games.backgammon.notation import steps_of


def plain_steps(own, other, die):
    rearmost = max((place for place in range(1, 26) if own[place]), default=0)
    for source in range(1, 26):
        target = source - die
        if not own[source] or (own[25] and source != 25):
            continue
        if other[25 - target] > 1 if target > 0 else rearmost > 6 or (target < 0 and source != rearmost):
            continue
        mine = list(own)
        theirs = list(other)
        mine[source] -= 1
        mine[max(target, 0)] += 1
        if target > 0 and theirs[25 - target]:
            theirs[25 - target], theirs[25] = 0, theirs[25] + 1
        yield tuple(mine), tuple(theirs)


def plain_plays(at):
    """Try every order of steps, and keep what uses the most dice, then the most pips."""
    high, low = divmod(at.game.roll, 10)
    reached = {0: {sides_of(at)}}
    for dice in [[high] * 4] if high == low else [[high, low], [low, high]]:
        boards = reached[0]
        for used, die in enumerate(dice, 1):
            if boards := {after for board in boards for after in plain_steps(*board, die)}:
                reached.setdefault(sum(dice[:used]), set()).update(boards)
    return reached[max(reached)]


def test_there_is_one_play_for_each_position_that_brute_force_reaches():
    for at in oracle.sample(1500, seed=1):
        assert sorted(sides_of(at.play(code))[::-1] for code in at.codes) == sorted(plain_plays(at)), at.text


def test_plays_and_their_names_agree_with_gnubg():
    positions = oracle.sample(120, seed=2)
    answers = oracle.gnubg_plays(engine("gnubg"), positions)
    assert oracle.disagreements(positions, answers) == []
    assert [sorted(at.moves) for at in positions] == [sorted(names) for names in answers]


def test_odd_positions_run_uncompiled_and_read_back():
    for at in oracle.sample(200, seed=3):
        assert tuple(moves_of(at.rules.game, at.state)) == at.codes
        after = at.play(at.codes[-1])
        assert position("backgammon", after.text) == after


def test_the_busiest_position_fits_the_buffer():
    at = placed(dict.fromkeys([24, 22, 20, 18, 16, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5], 1), {1: 2}, 11)
    assert len(at.codes) == len(plain_plays(at)) > 2000


def test_the_larger_die_is_played_if_only_one_can_be():
    assert placed({15: 1, 7: 1, 2: 8, 1: 5}, {24: 3, 17: 1, 12: 6, 10: 3, 5: 2}, 53).moves == ["7/2"]


def test_both_dice_are_played_if_they_can_be():
    at = placed({6: 1, 3: 5, 2: 7}, {24: 3, 23: 6, 22: 3, 9: 1, 1: 2}, 53)
    assert at.moves == at.after("6/3 3/off").history == ["6/off"]


def test_doubles_are_one_turn():
    assert placed({2: 4}, {24: 1}, 22).moves == ["2/off(4)"]


def test_a_closed_board_leaves_a_pass():
    at = placed({25: 1, 6: 2}, dict.fromkeys(range(19, 25), 2), 65)
    assert at.moves == ["pass"]
    assert at.after("Cannot Move").text.endswith(" - 1")


@pytest.mark.parametrize("winner", [0, 1])
@pytest.mark.parametrize(
    ("loser", "points"), [({20: 14}, 1), ({20: 15}, 2), ({20: 14, 7: 1}, 2), ({20: 14, 6: 1}, 3), ({20: 14, 25: 1}, 3)]
)
def test_gammons(loser, points, winner):
    assert placed({1: 1}, loser, 21, winner).after("1/off").result == (-points if winner else points)


def test_only_the_opening_roll_is_never_a_double():
    start = position("backgammon")
    assert (start.text, start.turn) == ("4HPwATDgc/ABMA - 0", CHANCE)
    assert start.probabilities == pytest.approx([1 / 15] * 15)
    with pytest.raises(MoveError, match="never a double"):
        start.after("66")
    later = start.after("31", "8/5 6/5")
    chances = dict(zip(later.moves, later.probabilities, strict=True))
    assert (len(chances), chances["66"], chances["65"]) == (21, 1 / 36, 2 / 36)


@pytest.mark.parametrize(
    ("moves", "name"),
    [
        ("13, 6/5 8/5", "8/5 6/5"),
        ("3-1, 8-5  6 / 5!", "8/5 6/5"),
        ("65, 24/18 18/13", "24/13"),
        ("65, 24/18/13", "24/13"),
        ("21, 24/23 13/11, 41, 6/2 2/1", "6/2*/1*"),
        ("21, 24/23 13/11, 41, 6/1", "6/1*"),
        ("21, 24/23 13/11, 41, 6/1, 33, 25/22 13/10 (2) 8/5", "bar/22 13/10(2) 8/5"),
        ("21, 24/23 13/11, 41, 6/1, 33, BAR/22 13/7 8/5", "bar/22 13/7 8/5"),
    ],
)
def test_spellings(moves, name):
    assert position("backgammon", moves=moves).history[-1] == name


def test_any_order_of_single_steps_is_read():
    generator = random.Random(4)
    for at in oracle.sample(200, seed=4):
        code = generator.choice(at.codes)
        words = [f"{source}/{target}" for source, target in steps_of(code)]
        generator.shuffle(words)
        assert at.code_of(" ".join(words) or "pass") == code


def test_a_joined_step_hits_on_the_way_only_if_it_must_or_says_so():
    free = placed({13: 1}, {7: 1}, 65)
    assert [free.after(text).history[0] for text in ("13/2", "13/7/2", "13/2*")] == ["13/2", "13/7*/2", "13/7*/2"]
    assert placed({13: 1}, {7: 1, 8: 2}, 65).after("13/2").history == ["13/7*/2"]
    with pytest.raises(AmbiguousMoveError, match=r"13/7\*/2 or 13/8\*/2"):
        placed({13: 1}, {7: 1, 8: 1}, 65).after("13/2")


@pytest.mark.parametrize("text", ["24/19 19/13", "24/18", "13/24", "pass", "", "26/20 13/8", "24/13(2)", "24/13 x"])
def test_wrong_plays_are_refused(text):
    with pytest.raises(MoveError, match="Legal: "):
        position("backgammon", moves="65").after(text)


@pytest.mark.parametrize(
    ("text", "read"),
    [
        ("4HPwATDgc/ABMA", "- 0"),
        ("4HPwATDgc/ABMA 13", "31 0"),
        ("4HPwATDgc/ABMA  3-1  1", "31 1"),
        ("Position ID: 4HPwATDgc/ABMA - 1", "- 1"),
        ("4HPwATDgc/ABMA:cAkAAAAAAAAA", "- 1"),
        ("4HPwATDgc/ABMA:MIEFAAAAAAAA", "31 0"),
    ],
)
def test_position_spellings(text, read):
    assert position("backgammon", text).text == f"4HPwATDgc/ABMA {read}"


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("4HPwATDgc/ABM", "14 characters"),
        ("4HPwATDgc/ABMA 71", "from 1 to 6"),
        ("4HPwATDgc/ABMA 31 2", "0 or 1"),
        ("//////////////", "more checkers"),
        ("//8AAAAAAAAAAA", "16 checkers"),
        ("AAAAAAAAAAAAAA", "neither side"),
        ("AQAAAAAAAgAAAA", "one point"),
    ],
)
def test_impossible_positions_are_refused(text, reason):
    with pytest.raises(PositionError, match=reason):
        position("backgammon", text)


def test_pip_counts_follow_the_checkers():
    for at in random_line("backgammon", 5):
        game = at.game
        assert game.pips.tolist() == [sum(p * n for p, n in enumerate(row)) for row in game.checkers.tolist()]
