"""What is found from the rules alone, set against what we know of each game."""

import pytest
from support import CONNECT_FOUR, DESIGNED, GO, HEX, PIG

import plyforge as pf
from plyforge.games import load_rules
from plyforge.geometry.description import Geometry
from plyforge.geometry.finding import geometry_of
from plyforge.geometry.summary import GeometrySummary


class Triangle(pf.Game):
    """Three in a line, on a triangle of hexagons that is kept in a square."""

    board = pf.cells(6, 6, kinds=3)
    winner = pf.number(high=2)

    def moves(self):
        if not self.winner:
            yield from (
                6 * row + column for row in range(6) for column in range(6 - row) if not self.board[row, column]
            )

    def has(self, row, column, stone):
        return 0 <= row < 6 and 0 <= column < 6 and self.board[row, column] == stone

    def play(self, move):
        row, column = divmod(move, 6)
        self.board[row, column] = stone = self.turn + 1
        for down, right in ((0, 1), (1, 0), (1, -1)):
            for first in range(-2, 1):
                if all(self.has(row + far * down, column + far * right, stone) for far in range(first, first + 3)):
                    self.winner = stone
        self.turn = 1 - self.turn

    def result(self):
        return (0, 1, -1)[self.winner]


class Cornered(Triangle):
    """One corner of the triangle wins at once, which leaves one mirror."""

    def result(self):
        return (0, 1, -1)[self.board[0, 0] or self.winner]


def summary(game):
    return GeometrySummary.of(geometry_of(load_rules(game)))


@pytest.mark.parametrize(
    ("game", "cells", "neighbours", "symmetries", "groups"),
    [
        (CONNECT_FOUR, [42], 8, 2, ""),
        (HEX, [81], 6, 2, "edges"),
        (GO, [81], 4, 8, "liberties"),
        ("othello", [64], 8, 4, ""),  # a quarter turn changes its start
        (DESIGNED["amazons"], [100], 8, 8, ""),
        (DESIGNED["ultimate"], [81, 9], 8, 8, ""),
        (Triangle, [21], 6, 6, ""),
    ],
)
def test_cells_neighbours_symmetries_and_groups(game, cells, neighbours, symmetries, groups):
    found = summary(game)
    assert [board.cells for board in found.boards] == cells
    assert (found.neighbours, found.symmetries, found.groups) == (neighbours, symmetries, groups)
    assert found.colours_exchange


def test_a_symmetry_that_only_the_result_breaks_is_left_out():
    assert summary(Cornered).symmetries == 2


def test_numbers_that_name_a_place():
    assert summary(GO).marks == {"ko": "cell"}
    assert set(summary(DESIGNED["amazons"]).marks.values()) == {"cell"}
    assert not summary(HEX).marks


def test_room_matters_in_amazons_and_not_in_hex():
    assert summary(DESIGNED["amazons"]).territory and not summary(HEX).territory


def test_a_move_touches_its_cell_and_a_pass_none():
    touches = {touch.move: touch for touch in geometry_of(load_rules(GO)).touches if touch.side == 0}
    assert all((touches[point].cells, touches[point].roles) == ((point,), (1,)) for point in range(81))
    assert touches[81].cells == ()


def test_a_geometry_is_stored_whole():
    geometry = geometry_of(load_rules(GO))
    assert Geometry.from_json(geometry.as_json()) == geometry


def test_check_tells_what_was_found():
    told = str(pf.check(GO, seconds=0.05))
    assert "`board`, with 81 cells in use in 9 rows" in told
    assert "4 neighbours" in told and "8 symmetries" in told and "`ko` names a cell" in told
    assert "No field looks like a board" in str(pf.check(PIG, seconds=0.05))


def test_a_large_komi_does_not_hide_the_exchange_of_colours():
    assert geometry_of(load_rules(f"{GO}:size=7")).exchange
