"""The default picture of fields that are no boards: captions, tables, pits, or the game's own text."""

from __future__ import annotations

from typing import Any

import numpy as np

from plyforge.drawing.picture import BLACK, SQUARE, WHITE, Picture
from plyforge.game import hooks
from plyforge.game.board_fields import LONGEST_ROW, Pits
from plyforge.game.game import Game, fields_of
from plyforge.game.turns import players_of

EDGE = 36
CAPTION = 44
LETTER = 14  # the width of one in a label
WOOD = "#6b4a32"
TILE = "#e6c692"
INK = "#f3e3c8"
PALETTE = (BLACK, WHITE, "#c8402f", "#2f6fc1", "#2f8f5b", "#8452b5", "#c96f12", "#137f8a")
NAMED_COLOURS = dict(zip(("black", "white", "red", "blue", "green", "purple", "orange"), PALETTE, strict=False))
NAMED_COLOURS["yellow"] = "#f7c933"


def colours_of(game: type[Game]) -> tuple[str, ...]:
    """Of the kinds of cell from 1 on, which are first the players'. A player named after a colour has that one."""
    named = [NAMED_COLOURS.get(name.lower()) for name in hooks.player_names(game)]
    spare = iter([colour for colour in PALETTE if colour not in named])
    return (*(colour or next(spare) for colour in named), *spare)


def spoken(name: str) -> str:
    return name.replace("_", " ").strip()


def _owners(game: Game, name: str) -> tuple[str, ...]:
    """The players' names, if the field has an item or a row for each."""
    cls = type(game)
    field = fields_of(cls)[name]
    is_by_player = players_of(cls) > 1 and field.shape[:1] == (players_of(cls),) and not field.is_bitboard
    return hooks.player_names(cls) if is_by_player else ()


def captions(game: Game, drawn: str = "") -> list[str]:
    """A line for each of the scores, dice and the like. Longer arrays beside a board mostly follow from it."""
    most = max(players_of(type(game)), 4)
    lines = []
    single = []
    for name, field in fields_of(type(game)).items():
        if name in ("turn", drawn) or field.count > most or field.kinds or field.is_bitboard:
            continue
        values = np.ravel(getattr(game, name)).tolist()
        if len(owners := _owners(game, name)) == len(values):
            lines.append(f"{spoken(name)}: " + ", ".join(map("{} has {}".format, owners, values)))
        elif any(values):
            single.append(f"{spoken(name)}: {' '.join(map(str, values))}")
    return [*lines, "  ·  ".join(single)]


def draw_captions(lines: list[str], picture: Picture) -> None:
    """At the foot of the picture, in the room that `CAPTION` for each has left."""
    for row, line in enumerate(lines):
        y = picture.height - EDGE / 2 - CAPTION * (len(lines) - row - 0.5)
        size = min(26, 1.9 * (picture.width - EDGE) / max(len(line), 1))
        picture.text(picture.width / 2, y, line, size, fill=INK)


def _draw_count(picture: Picture, x: float, y: float, value: int) -> None:
    size = 42 if -99 < value < 999 else 24
    picture.text(x, y, value, size, font_weight=600, opacity=1 if value else 0.35)


def draw_pits(game: Game, picture: Picture, pits: Pits) -> None:
    """As a ring that runs anticlockwise, with each player's row on that player's side."""
    counts = np.asarray(getattr(game, pits.field)).tolist()
    stores = len(counts[0]) - pits.playable
    columns = pits.playable + 2 * stores
    lines = [line for line in captions(game, pits.field) if line]
    middle = EDGE / 2 + 2 * CAPTION + SQUARE
    picture.facing = True
    picture.frame(columns * SQUARE + EDGE, 2 * middle + CAPTION * len(lines), WOOD)
    for side, owner in enumerate(_owners(game, pits.field)):
        outwards = 1 if side == picture.flipped else -1
        y = middle + outwards * SQUARE / 2
        label = f"{owner}: {spoken(pits.field)}"
        picture.text(picture.width / 2, y + outwards * (SQUARE / 2 + 1.5 * CAPTION), label, 26, fill=INK)
        for pit, count in enumerate(counts[side]):
            x = picture.width / 2 + outwards * SQUARE * (pit + 0.5 - pits.playable / 2)
            rounding = 46 if pit < pits.playable else 16
            picture.shape("rect", x=x - 46, y=y - 46, width=92, height=92, rx=rounding, fill=TILE)
            picture.spot(f"{side},{pit}", x, y, label=f"{owner}, {pit}, holding {count}")
            picture.text(x, y + outwards * (SQUARE + CAPTION) / 2, pit, 20, fill=INK)
            _draw_count(picture, x, y, count)
            with picture.piece(f"{side},{pit}", "pit", (x, y - 33)):  # so that a page's marks keep off the number
                pass
    draw_captions(lines, picture)


def draw_text(text: str, picture: Picture) -> None:
    lines = text.splitlines() or [""]
    size = 32
    picture.frame(max(0.61 * size * max(map(len, lines)), 300) + 2 * EDGE, 1.3 * size * len(lines) + 2 * EDGE, WOOD)
    for row, line in enumerate(lines):
        y = EDGE + 1.3 * size * (row + 0.5)
        kept = line.replace(" ", "\xa0")
        picture.text(EDGE, y, kept, size, fill=INK, font_family="monospace", text_anchor="start")


def _tables(game: Game) -> dict[str, Any]:
    """Each field as rows of numbers; a bitboard has eight rows, from its lowest bit."""
    tables = {}
    for name, field in fields_of(type(game)).items():
        values = np.array(getattr(game, name), field.dtype).ravel()
        if field.is_bitboard:
            tables[name] = np.unpackbits(values.view(np.uint8), bitorder="little").reshape(-1, 8).tolist()
        elif name != "turn":
            columns = min(field.shape[-1], LONGEST_ROW) if field.shape else 1
            columns = 1 if len(_owners(game, name)) == field.count else columns
            tables[name] = [values[first : first + columns].tolist() for first in range(0, field.count, columns)]
    return tables


def _draw_table(game: Game, picture: Picture, name: str, rows: list[list[int]], left: float, top: float) -> None:
    has_bits = fields_of(type(game))[name].is_bitboard
    picture.text(left + 6, top - CAPTION / 2 - 4, spoken(name), 24, fill=INK, text_anchor="start")
    for row, values in enumerate(rows):
        for column, value in enumerate(values):
            x, y = left + SQUARE * (column + 0.5), top + SQUARE * (row + 0.5)
            picture.shape("rect", x=x - 46, y=y - 46, width=92, height=92, rx=26, fill=TILE)
            if not has_bits:
                _draw_count(picture, x, y, value)
            elif value:
                picture.shape("circle", cx=x, cy=y, r=32, fill=BLACK)
    for column in range(len(rows[0]) if len(rows[0]) > 1 else 0):
        picture.text(left + SQUARE * (column + 0.5), top + len(rows) * SQUARE + 16, column, 24, fill=INK)
    for row, owner in enumerate(_row_labels(game, name, rows)):
        picture.text(
            left + SQUARE * len(rows[0]) + 6, top + SQUARE * (row + 0.5), owner, 24, fill=INK, text_anchor="start"
        )


def _row_labels(game: Game, name: str, rows: list[list[int]]) -> tuple[str, ...]:
    owners = _owners(game, name)
    return owners if len(owners) == len(rows) else ()


def draw_numbers(game: Game, picture: Picture) -> None:
    tables = _tables(game)
    placed = []
    room = max([6, *(len(rows[0]) for rows in tables.values())]) * SQUARE
    left = 0.0
    top = float(EDGE)
    right = 0.0
    bottom = float(EDGE)
    for name, rows in tables.items():
        labels = LETTER * max(map(len, _row_labels(game, name, rows)), default=0)
        width = max(len(rows[0]) * SQUARE + labels, LETTER * len(name))
        if left and left + width > room:
            left = 0
            top = bottom
        placed.append((name, rows, EDGE + left, top + CAPTION))
        right = max(right, left + width)
        bottom = max(bottom, top + CAPTION + len(rows) * SQUARE + EDGE)
        left += width + EDGE
    picture.frame(right + 2 * EDGE, bottom + EDGE / 2, WOOD)
    for table in placed:
        _draw_table(game, picture, *table)
