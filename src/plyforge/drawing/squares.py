"""A board of eight by eight squares, with letters and numbers round it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from plyforge.drawing.picture import SQUARE, Picture

SIDE = 8
EDGE = 30


def squares(
    picture: Picture, frame: str, colours: tuple[str, str], files: Sequence[str] = "", ranks: Sequence[str] = ""
) -> Iterator[tuple[int, int, float, float]]:
    """Draw the board, and give each square's row and column, from the top left before any flip, and its centre."""
    size = SIDE * SQUARE + 2 * EDGE
    picture.frame(size, size, frame)
    picture.shape("rect", x=EDGE, y=EDGE, width=SIDE * SQUARE, height=SIDE * SQUARE, fill=colours[0])
    centres = [EDGE + SQUARE * (index + 0.5) for index in range(SIDE)][:: -1 if picture.flipped else 1]
    for centre, file, rank in zip(centres, files, ranks, strict=False):
        picture.text(centre, size - EDGE / 2 - 1, file, 20, fill="#fff", opacity=0.75)
        picture.text(EDGE / 2, centre, rank, 20, fill="#fff", opacity=0.75)
    for row, y in enumerate(centres):
        for column, x in enumerate(centres):
            if (row + column) % 2:
                picture.shape("rect", x=x - SQUARE / 2, y=y - SQUARE / 2, width=SQUARE, height=SQUARE, fill=colours[1])
            yield row, column, x, y
