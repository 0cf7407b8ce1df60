"""A position as SVG, for a page and a notebook alike, and the clicks that make a move on it."""

from __future__ import annotations

from plyforge.drawing.picture import Picture, Step
from plyforge.game import board_pictures, hooks, number_pictures, uncompiled
from plyforge.game.board_fields import floor_row, grids_of, pawns_of, pits_of
from plyforge.game.game import Game
from plyforge.game.layout import PLAIN, Layout
from plyforge.game.turns import players_of


def _draw_default(game: Game, picture: Picture, layout: Layout) -> None:
    """Its `cells` as boards, or else its pits, its text or its numbers."""
    cls = type(game)
    if floor_row(cls) is not None:
        board_pictures.draw_drops(game, picture, grids_of(cls)[0])
    elif (pawns := pawns_of(cls)) and pawns.has_corners:
        board_pictures.draw_walls(game, picture, pawns)
    elif grids_of(cls):
        board_pictures.draw_boards(game, picture, layout)
    elif pits := pits_of(cls):
        number_pictures.draw_pits(game, picture, pits)
    elif hooks.BOARD_TEXT.of(cls):
        number_pictures.draw_text(str(uncompiled.call(game, hooks.BOARD_TEXT)), picture)
    else:
        number_pictures.draw_numbers(game, picture)


def picture_of(game: Game, flipped: bool = False, taken: tuple[Step, ...] = (), layout: Layout = PLAIN) -> Picture:
    """By the game's `board_picture`, else from its fields. `taken` is the part of a move that has been played."""
    picture = Picture(flipped, taken, carries=not hooks.NEXT_STEPS.of(type(game)))
    picture.colours = number_pictures.colours_of(type(game))[: max(players_of(type(game)), 2)]
    if hooks.BOARD_PICTURE.of(type(game)):
        uncompiled.call(game, hooks.BOARD_PICTURE, picture)
    else:
        _draw_default(game, picture, layout)
    return picture
