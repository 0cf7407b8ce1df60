import random

import pytest
from draughts import Board
from support import position, published_perft, random_line

from plyforge import MoveError, PositionError
from plyforge.game.perft import perft


def at(text=None, moves=""):
    return position("checkers", text, moves)


def scattered(generator):
    """Many kings among many men give the long jumps that play seldom reaches."""
    squares = generator.sample(range(1, 33), generator.randint(2, 20))
    white, black = (",".join(f"{generator.choice(['', 'K'])}{s}" for s in squares[side::2]) for side in range(2))
    return at(f"{generator.choice('BW')}:W{white}:B{black}")


def test_published_perft():
    rows = [row for row in published_perft("checkers") if row[1] <= 10]
    assert len(rows) == 10 and [(text, depth, perft(at(text), depth).leaves) for text, depth, _ in rows] == rows


def test_pydraughts_agrees():
    generator = random.Random(0)
    played = random_line("checkers", 0, 80)[2::2]
    for each in played + [scattered(generator) for _ in range(80)]:
        board = Board("english", each.text)
        theirs = {"-".join(map(str, move.steps_move)): move for move in board.legal_moves()}
        assert sorted(name.replace("x", "-") for name in map(each.name_of, each.codes)) == sorted(theirs), each.text
        assert perft(each, 1).leaves == len(theirs)
        if theirs:
            name = generator.choice(sorted(theirs))
            board.push(theirs[name])
            assert at(board.fen) == each.after(name)


def test_crowning_ends_the_move():
    start = at("B:W26,27:B22")
    assert start.moves == ["22x31"] and start.after("22x31").text == "W:W27:BK31"


def test_a_jump_is_finished_and_any_may_be_chosen():
    start = at("B:W14,16,23:B9,11")
    assert sorted(start.moves) == ["11x20", "9x18x27"]
    for name in ("9x18", "9-13"):
        with pytest.raises(MoveError, match="a jump must be made, and finished"):
            start.after(name)


def test_a_king_jumps_in_a_circle():
    start = at("B:W14,15,22,23:BK10")
    assert sorted(start.moves) == ["10x17x26x19x10", "10x19x26x17x10"]
    assert {start.after(name).text for name in start.moves} == {"W:W:BK10"}


def test_an_ambiguous_short_form_names_its_meanings():
    with pytest.raises(MoveError, match="2x9x18 or 2x11x18"):
        at("B:W6,7,14,15:B2", "2x18")


@pytest.mark.parametrize(("text", "result"), [("B:W18:B", -1), ("W:W:B18", 1), ("B:W32:B28", -1), ("W::.", 1)])
def test_a_side_that_cannot_move_has_lost(text, result):
    assert at(text).result == result


def test_a_third_repetition_draws():
    shuttle = "1-5 32-28 5-1 28-32 "
    assert [at("B:WK32:BK1", shuttle * times).result for times in (1, 2)] == [None, 0]


def test_forty_moves_each_without_a_capture_or_a_mans_move_draw():
    each = at("B:WK32:BK1,4")
    tours = ([1, 5, 9, 6], [32, 27, 31, 26, 30, 25, 22, 18, 23, 19, 24, 28])
    for ply in range(79):
        tour = tours[ply % 2]
        step = ply // 2
        each = each.after(f"{tour[step % len(tour)]}-{tour[(step + 1) % len(tour)]}")
    assert (each.game.idle_plies, each.game.drawn()) == (79, False)
    last = each.after("26-30")
    assert last.game.drawn() and last.after("4-8").game.idle_plies == 0


@pytest.mark.parametrize("name", ["9-13", "09-13", "9x13", "9 - 13", "9–13"])
def test_move_spellings(name):
    assert at().after(name).history == ["9-13"]


@pytest.mark.parametrize(
    "text", ["B:B1-12:W21-32", 'b:w21-32:b1-12."', '[FEN "R:W21-32:R1-12"]', "B:W21-32:B1-12:H0:F1"]
)
def test_position_spellings(text):
    assert at(text).text == "B:W21-32:B1-12"


@pytest.mark.parametrize(
    ("text", "reason"),
    [("B:W33:B1", "no square"), ("B:W5:B5", "listed twice"), ("W21:B1", "side to move"), ("B:21:B1", "W or B")],
)
def test_impossible_positions_are_refused(text, reason):
    with pytest.raises(PositionError, match=reason):
        at(text)
