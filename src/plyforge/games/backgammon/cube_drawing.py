"""The cube and the score, in words and on the board's picture."""

from __future__ import annotations

from plyforge.drawing.picture import BLACK, Picture
from plyforge.games.backgammon import drawing
from plyforge.games.backgammon.cube_state import CENTRED, CubeState
from plyforge.games.backgammon.drawing import BAR_X, EDGE, HALF, HEIGHT, INK, NAMES, POINT

CUBE = 64
CAPTION = 44


def _standing(game: CubeState) -> str:
    if not game.length:
        return "For money, with the Jacoby rule" if game.jacoby else "For money"
    crawford = ", Crawford game" if game.is_crawford else ""
    return f"{NAMES[0]} {game.score[0]}, {NAMES[1]} {game.score[1]} in a match to {game.length}{crawford}"


def caption(game: CubeState) -> str:
    if game.is_doubled():
        return f"{_standing(game)}. {NAMES[game.on_roll]} doubles to {2 * game.cube}."
    if game.is_crawford or game.length == 1:
        return f"{_standing(game)}."
    place = "in the centre" if game.owner == CENTRED else f"with {NAMES[game.owner]}"
    return f"{_standing(game)}. The cube is at {game.cube}, {place}."


def draw(game: CubeState, picture: Picture) -> None:
    """The cube stands on the bar, at its owner's end. One that is on offer lies where the taker's dice would."""
    drawing.draw(game, picture, CAPTION)
    picture.text(picture.width / 2, HEIGHT + CAPTION / 2 - 6, caption(game), 24, fill=INK)
    if game.is_crawford or game.length == 1:
        return
    near = int(picture.flipped)
    x = BAR_X
    y = HEIGHT / 2
    if game.is_doubled():
        x += (HALF + POINT) / 2 * (1 if game.turn == near else -1)
    elif game.owner != CENTRED:
        y = HEIGHT - EDGE - CUBE / 2 if game.owner == near else EDGE + CUBE / 2
    value = game.cube * (2 if game.is_doubled() else 1)
    picture.shape("rect", x=x - CUBE / 2, y=y - CUBE / 2, width=CUBE, height=CUBE, rx=10, fill=INK, data_cube=value)
    picture.text(x, y, value, 38, fill=BLACK, font_weight=600)
