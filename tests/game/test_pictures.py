import re
from xml.etree import ElementTree

import pytest
from support import CONNECT_FOUR, KALAH, PIG, ROOT, position, random_line, random_positions

import plyforge as pf
from plyforge.game.pictures import picture_of
from plyforge.game.steps import gestures, offer, steps_of
from plyforge.games import BUILT_IN


def pieces(svg):
    found = ElementTree.fromstring(svg).iterfind(".//*[@data-kind]")
    return sorted((piece.get("data-at"), piece.get("data-kind")) for piece in found)


def reachable(start, taken=()):
    """Every move that some clicks make. No click may lead nowhere."""
    moves, steps = offer(start, taken)
    assert moves or steps
    assert {spot for step in steps for spot in step if spot} <= picture_of(start.game, taken=taken).spots.keys()
    return set(moves).union(*(reachable(start, (*taken, step)) for step in steps))


@pytest.mark.parametrize("game", [*BUILT_IN, CONNECT_FOUR, KALAH, PIG])
def test_clicks_reach_exactly_the_legal_moves(game):
    for start in [each for each in random_positions(game, 12, plies=300) if len(each.codes) < 40]:
        assert reachable(start) == set(start.codes)
        for code in start.codes:
            assert code in offer(start, steps_of(start, code)).moves
        assert pieces(start._repr_svg_()) == pieces(picture_of(start.game, flipped=True).svg())


def test_bearing_off_by_clicks_agrees_with_the_rules():
    for seed in range(3):
        for start in [each for each in random_line("backgammon", seed, 2000)[-40:-1] if each.turn != pf.CHANCE]:
            if len(start.codes) < 12:
                assert reachable(start) == set(start.codes)


def test_the_dice_may_be_played_in_either_order_or_at_once():
    start = position("backgammon", "4HPwATDgc/ABMA 31 0")
    assert {("8", "5"), ("6", "5"), ("24", "20")} <= gestures(start).keys()
    assert ("13", "12") not in gestures(start)
    assert ("13", "10") not in gestures(start, (("8", "5"),))


def test_pieces_stand_where_the_notation_says():
    assert pieces(position("checkers", "B:WK32:B1")._repr_svg_()) == [("1", "black man"), ("32", "white king")]
    assert ("e4", "white pawn") in pieces(position("chess", moves="e4")._repr_svg_())
    assert ("e2", "red cannon") in pieces(position("xiangqi", moves="h2e2")._repr_svg_())
    assert ("e5", "black disc") in pieces(position("othello", moves="f5")._repr_svg_())


class Pawns(pf.Game):
    board = pf.cells(9, kinds=3)

    def setup(self):
        self.board[:] = [2, 2, 2, 0, 0, 0, 1, 1, 1]

    def moves(self):
        for at in range(3, 9):
            if self.board[at] == self.turn + 1 and not self.board[at - 3]:
                yield at

    def play(self, at):
        self.board[at - 3] = self.board[at]
        self.board[at] = 0
        self.turn = 1 - self.turn

    def result(self):
        return 0


class Upwards(pf.Game):
    board = pf.cells(3, 4, kinds=3)

    def moves(self):
        for column in range(4):
            if not self.board[2, column]:
                yield column

    def play(self, column):
        row = 0
        while self.board[row, column]:
            row += 1
        self.board[row, column] = self.turn + 1
        self.turn = 1 - self.turn

    def result(self):
        return 0


def test_the_clicks_of_a_users_game_are_guessed_from_its_cells():
    assert steps_of(position(Pawns), 7) == (("7", "4"),)
    assert steps_of(position(CONNECT_FOUR), 2) == ((None, "column 2"),)


def test_pieces_fall_downwards_whichever_row_is_the_floor():
    picture = picture_of(position(Upwards, moves="1").game)
    assert float(re.search(r"translate\(\S+ (\S+)\)", picture.svg())[1]) > picture.height / 2


@pytest.mark.parametrize(
    "fields",
    [
        {"cube": pf.cells(4, 4, 4, kinds=3)},
        {"row": pf.cells(37, kinds=200), "grid": pf.cells(2, 3, kinds=2), "score": pf.number()},
        {"bits": pf.bitboards(2), "many": pf.numbers(40)},
        {"board_text": lambda self: "<b> & \x00"},
        {},
    ],
)
def test_any_fields_make_a_picture(fields):
    game = type("Odd", (pf.Game,), {"moves": lambda self: [], **fields})
    picture = picture_of(game())
    assert not ElementTree.fromstring(picture.svg()).findall(".//{*}b")
    assert len(picture.spots) == sum(field.count for field in fields.values() if getattr(field, "kinds", None))
    assert all(0 < spot.x < picture.width and 0 < spot.y < picture.height for spot in picture.spots.values())


def test_the_manuals_own_picture():
    manual = (ROOT / "docs" / "game-class.md").read_text()
    names = {"Kalah": position(KALAH).rules.game}
    exec(re.search(r"\n(class DrawnKalah.*?)```", manual, re.DOTALL)[1], names)
    start = position(names["DrawnKalah"])
    assert reachable(start) == set(start.codes) and len(gestures(start)) == 6
