"""The board as a picture, with White at the bottom. A spot is a square's name.

Each piece is a few outlines in a square of 100, laid one over another, and some lines drawn on top.
"""

from __future__ import annotations

from plyforge.drawing.picture import Picture
from plyforge.drawing.squares import squares

FILES = "abcdefgh"
RANKS = "87654321"
INKS = {"white": ("#fdfaf2", "#2b2622", "#2b2622"), "black": ("#38332f", "#14110f", "#d9d0c1")}  # body, edge, lines


def _ball(x: float, y: float, radius: float) -> str:
    return f"M{x - radius} {y}a{radius} {radius} 0 1 0 {2 * radius} 0a{radius} {radius} 0 1 0 {-2 * radius} 0"


def _collar(y: float, width: float) -> str:
    return f"M{50 - width / 2} {y}h{width}a3.5 3.5 0 0 1 0 7h{-width}a3.5 3.5 0 0 1 0-7z"


def _base(width: float) -> str:
    return f"M{50 - width / 2} 88v-5a7 7 0 0 1 7-7h{width - 14}a7 7 0 0 1 7 7v5z"


# By FEN letter: the name, the outlines and the lines.
PIECES = {
    "p": ("pawn", ("M34 76c7-7 10-15 10-25h12c0 10 3 18 10 25z", _ball(50, 33, 12), _collar(44, 22), _base(46)), ""),
    "r": (
        "rook",
        ("M32 76l4-36h28l4 36z", "M28 17h10v8h7v-8h10v8h7v-8h10v16l-8 7H36l-8-7z", _base(54)),
        "M38 40h24M35 76h30",
    ),
    "n": (
        "knight",
        (
            "M31 76c0-12 9-17 15-24 2-2 3-5 2-8-4 4-9 4-13 8-2 3-5 5-8 3-4-1-8-4-7-9 4-7 8-12 11-18 2-4 6-6 10-7"
            "l2-10 8 9c17 2 25 22 21 56z",
            _base(54),
        ),
        f"{_ball(38, 32, 1.2)}M56 28c8 6 10 22 9 40M35 76h30",
    ),
    "b": (
        "bishop",
        (
            "M35 76c5-4 7-8 7-13h16c0 5 2 9 7 13z",
            "M50 19c10 8 17 17 17 26 0 6-4 10-8 13H41c-4-3-8-7-8-13 0-9 7-18 17-26z",
            _ball(50, 15, 4.5),
            _collar(57, 24),
            _base(52),
        ),
        "M56 33l-8 12M37 76h26",
    ),
    "q": (
        "queen",
        (
            "M31 76L16 33l18 19-2-30 12 27 6-32 6 32 12-27-2 30 18-19-15 43z",
            *(_ball(x, y, 4.5) for x, y in ((15, 30), (32, 20), (50, 15), (68, 20), (85, 30))),
            _base(56),
        ),
        "M34 67q16-5 32 0M35 76h30",
    ),
    "k": (
        "king",
        (
            "M47 7h6v6h6v6h-6v10h-6V19h-6v-6h6z",
            "M50 54c-7-9-10-15-9-20 2-10 16-10 18 0 1 5-2 11-9 20z",
            "M31 76C29 65 16 60 16 48c0-15 24-18 34 3 10-21 34-18 34-3 0 12-13 17-15 28z",
            _base(56),
        ),
        "M50 52v11M34 67q16-5 32 0M35 76h30",
    ),
}


def draw(picture: Picture, placement: str, in_check: str = "") -> None:
    """`placement` is a FEN's first field, and `in_check` the letter of a king that is."""
    picture.facing = True
    picture.colours = (INKS["white"][0], INKS["black"][0])
    letters = "".join("." * int(sign) if sign.isdigit() else sign for sign in placement.replace("/", ""))
    for row, column, x, y in squares(picture, "#33424f", ("#e9e6d8", "#7f9bb0"), FILES, RANKS):
        name = FILES[column] + RANKS[row]
        letter = letters[8 * row + column]
        picture.spot(name, x, y)
        if letter == in_check:
            picture.shape("circle", cx=x, cy=y, r=48, fill="#e5392b", opacity=0.7)
        if letter != ".":
            side = "white" if letter.isupper() else "black"
            (kind, outlines, lines) = PIECES[letter.lower()]
            (body, edge, ink) = INKS[side]
            centred = "translate(-50 -50)"
            with picture.piece(name, f"{side} {kind}"):
                for outline in outlines:
                    picture.shape("path", d=outline, fill=body, stroke=edge, stroke_width=3, transform=centred)
                if lines:
                    picture.shape("path", d=lines, fill="none", stroke=ink, stroke_width=2.5, transform=centred)
