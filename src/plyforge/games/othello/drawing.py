"""The board as a picture, with a1 at the top left. A spot is a square's name."""

from __future__ import annotations

from plyforge.drawing.picture import SQUARE, WHITE, Picture
from plyforge.drawing.squares import EDGE, SIDE, squares
from plyforge.games.othello.board import NAMES

BLACK = "#1d1f21"
LINE = "#17553a"


def draw(picture: Picture, black: int, white: int) -> None:
    for row, column, x, y in squares(picture, "#1f2b26", ("#2f8f5f", "#2d8a5b"), "abcdefgh", "12345678"):
        square = SIDE * row + column
        picture.spot(NAMES[square], x, y)
        if (black | white) >> square & 1:
            kind, colour = ("black disc", BLACK) if black >> square & 1 else ("white disc", WHITE)
            with picture.piece(NAMES[square], kind):
                picture.disc(colour, 41)
                picture.shape(
                    "path", d="M-29-12A31 31 0 0 1-8-30", fill="none", stroke="#fff", stroke_width=4, opacity=0.2
                )
    lines = (f"M{EDGE} {at}h{SIDE * SQUARE}M{at} {EDGE}v{SIDE * SQUARE}" for at in range(EDGE, 900, SQUARE))
    picture.shape("path", d="".join(lines), stroke=LINE, stroke_width=2.5)
    for across in (2, 6):
        for down in (2, 6):
            picture.shape("circle", cx=EDGE + across * SQUARE, cy=EDGE + down * SQUARE, r=7, fill=LINE)
    count = f"Black {black.bit_count()}  ·  White {white.bit_count()}"
    picture.text(picture.width / 2, EDGE / 2, count, 20, fill="#fff", opacity=0.85)
