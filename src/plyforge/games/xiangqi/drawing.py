"""The board as a picture, with Red at the bottom. A spot is a point's name.

The characters are drawn stroke by stroke in a square of 100, so they need no Chinese font.
"""

from __future__ import annotations

from collections.abc import Sequence

from plyforge.drawing.picture import SQUARE, Picture
from plyforge.games.xiangqi.fen import square_name
from plyforge.games.xiangqi.tables import CANNON, FILES, GENERAL, GUARD, KNIGHT, MINISTER, PAWN, RANKS, ROOK, SIDE

EDGE = 80
LINE = "#7a5228"
COLOURS = ("#bf2a1d", "#23211f")
STROKES = {
    "車": "M12 17H88M22 33H78V65H22ZM22 49H78M6 81H94M50 3V99",
    "馬": "M82 8H24V60H88Q88 92 80 95H70M24 25H77M24 42H77M52 8V60M17 73L9 93M32 74L34 91M48 73L52 88M63 71L69 82",
    "炮": "M24 6V48Q23 76 6 94M9 28L7 50M39 26L34 40M25 62L37 80M59 4Q54 22 46 33M55 20H91Q91 58 86 64H82"
    "M53 41H72V61H53M53 41V86Q53 94 61 94H86Q94 94 95 81",
    "兵": "M76 6Q50 15 27 16V66M27 37H85M65 37V66M5 66H95M38 78Q28 90 12 96M62 78Q76 86 88 96",
    "卒": "M48 2L52 15M11 18H89M33 29Q28 46 12 58M30 40L42 52M69 29Q65 44 56 53M67 40L88 57M5 73H95M50 61V99",
    "士": "M6 40H94M50 6V88M17 88H83",
    "仕": "M29 4Q20 32 4 50M19 32V98M34 42H97M65 6V89M39 89H92",
    "相": "M4 28H43M25 4V98M25 30Q18 56 3 72M27 44L42 62M55 12H91V94H55ZM55 39H91M55 66H91",
    "象": "M38 2Q28 17 10 27M33 11H66L56 26M20 26H83V45H20ZM52 26L47 45M44 46Q30 57 10 62M40 51Q64 72 54 94L42 97"
    "M48 62Q32 74 10 78M54 75Q34 89 7 94M86 54L66 65M61 56Q72 82 95 91",
    "帥": "M26 3L20 17M10 18H39V45H10M10 18V90M10 61H40V88H10M55 78V27H93V72Q93 78 86 78M74 3V99",
    "將": "M11 10V40H31M31 3V98M3 59H31M15 59Q15 82 5 94M64 3Q56 19 43 27M61 13H90Q76 42 44 52M52 31L58 39M66 23L72 30"
    "M42 64H97M81 49V91Q81 97 68 96M53 75L60 85",
}
# The name, then Red's character and Black's.
PIECES = {
    ROOK: ("chariot", "車車"),
    KNIGHT: ("horse", "馬馬"),
    CANNON: ("cannon", "炮炮"),
    MINISTER: ("elephant", "相象"),
    GUARD: ("guard", "仕士"),
    PAWN: ("soldier", "兵卒"),
    GENERAL: ("general", "帥將"),
}


def _draw_lines(picture: Picture) -> None:
    width = (FILES - 1) * SQUARE
    height = (RANKS - 1) * SQUARE
    bank = 4 * SQUARE
    picture.frame(width + 2 * EDGE, height + 2 * EDGE, "#e9c88c")
    picture.shape("rect", x=EDGE, y=EDGE + bank, width=width, height=SQUARE, fill="#d8cf9f")
    lines = [f"M0 {rank * SQUARE}h{width}" for rank in range(RANKS)]
    lines += [f"M{file * SQUARE} 0v{bank}m0 {SQUARE}v{bank}" for file in range(FILES)]
    lines += [f"M300 {top}l200 200m0-200l-200 200" for top in (0, 700)]
    inside = {"fill": "none", "transform": f"translate({EDGE} {EDGE})"}
    picture.shape("path", d="".join(lines), stroke=LINE, stroke_width=2.5, **inside)
    picture.shape("rect", width=width, height=height, stroke=LINE, stroke_width=5, **inside)
    waves = "".join(f"M{x} {y}q15-12 30 0t30 0t30 0t30 0" for x in (130, 550) for y in (440, 462))
    picture.shape("path", d=waves, stroke="#7f9a86", stroke_width=3, **inside)


def draw(picture: Picture, board: Sequence[int], in_check: int | None = None) -> None:
    """`in_check` is the square of a general that is."""
    picture.facing = True
    picture.colours = COLOURS
    _draw_lines(picture)
    for square, piece in enumerate(board):
        name = square_name(square)
        (rank, file) = divmod(square, FILES)
        x = EDGE + SQUARE * (FILES - 1 - file if picture.flipped else file)
        y = EDGE + SQUARE * (rank if picture.flipped else RANKS - 1 - rank)
        picture.spot(name, x, y)
        if not rank:
            picture.text(x, picture.height - 18, name[0], 22, fill=LINE)
        if not file:
            picture.text(17, y, name[1], 22, fill=LINE)
        if square == in_check:
            picture.shape("circle", cx=x, cy=y, r=56, fill="#e5392b", opacity=0.7)
        if piece:
            side = piece // SIDE
            (kind, characters) = PIECES[piece % SIDE]
            with picture.piece(name, f"{('red', 'black')[side]} {kind}"):
                ink = {"fill": "none", "stroke": COLOURS[side]}
                picture.disc("#fcf1d8", 45)
                picture.shape("circle", r=38.5, stroke_width=2, **ink)
                centred = "translate(-24.5 -25) scale(.49)"
                picture.shape("path", d=STROKES[characters[side]], stroke_width=8.5, transform=centred, **ink)
