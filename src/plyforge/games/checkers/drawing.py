"""The board as a picture, with Black at the bottom. A spot is a square's number."""

from __future__ import annotations

from plyforge.drawing.picture import BLACK, WHITE, Picture
from plyforge.drawing.squares import squares
from plyforge.games.checkers.board import BIT_OF

CROWN = "M-17 13L-22-10L-9-1L0-18L9-1L22-10L17 13Z"


def draw(picture: Picture, black: int, white: int, kings: int) -> None:
    picture.facing = True
    places = {}
    for row, column, x, y in squares(picture, "#4a3122", ("#efdcb8", "#a06f48")):
        if (row + column) % 2:
            number = 32 - 4 * row - column // 2
            places[str(number)] = x, y
            picture.spot(str(number), x, y)
            picture.text(x - 46, y - 39, number, 16, fill="#f6e7cb", text_anchor="start", opacity=0.85)
    hops = [(places[source], places[target]) for source, target in picture.taken if source]
    jumped = {((x + to_x) / 2, (y + to_y) / 2) for (x, y), (to_x, to_y) in hops}
    for name, place in places.items():
        bit = 1 << BIT_OF[int(name)]
        if bit & (black | white):
            side, colour = ("black", BLACK) if bit & black else ("white", WHITE)
            with picture.piece(name, f"{side} {'king' if bit & kings else 'man'}"):
                if place in jumped:
                    picture.shape("circle", r=37, fill=colour, opacity=0.35)
                    continue
                picture.disc(colour, 37)
                picture.ring(30)
                if bit & kings:
                    picture.shape("path", d=CROWN, fill="#eab63e", stroke="#8a5f10", stroke_width=2)
                else:
                    picture.ring(18)
