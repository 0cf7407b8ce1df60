"""A position as SVG, for a page and a notebook alike, and the clicks that make a move on it."""

from __future__ import annotations

from plyforge.drawing.picture import Picture, Step
from plyforge.game import default_picture, hooks, uncompiled
from plyforge.game.game import Game


def picture_of(game: Game, flipped: bool = False, taken: tuple[Step, ...] = ()) -> Picture:
    """By the game's `board_picture`, else from its fields. `taken` is the part of a move that has been played."""
    picture = Picture(flipped, taken, carries=not hooks.NEXT_STEPS.of(type(game)))
    if hooks.BOARD_PICTURE.of(type(game)):
        uncompiled.call(game, hooks.BOARD_PICTURE, picture)
    else:
        default_picture.draw(game, picture)
    return picture
