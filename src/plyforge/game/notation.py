"""The position text and board picture of a game that has none of its own."""

from __future__ import annotations

from typing import Any

import numpy as np

from plyforge.game.fields import Field
from plyforge.game.game import Game, fields_of
from plyforge.game.turns import CHANCE

SYMBOLS = ".XO"


def _is_compact(field: Field) -> bool:
    return field.kinds is not None and field.kinds <= 10


def _field_text(field: Field, value: Any) -> str:
    rows = np.array(value, field.dtype).reshape(-1, field.shape[-1] if field.shape else 1).tolist()
    name = hex if field.is_bitboard else str
    return "/".join(("" if _is_compact(field) else ",").join(map(name, row)) for row in rows)


def position_text(game: Game) -> str:
    """Every field by name: `turn=0 board=000/010/000 scores=3,-1`."""
    parts = {name: _field_text(field, getattr(game, name)) for name, field in fields_of(type(game)).items()}
    parts["turn"] = "chance" if game.turn == CHANCE else str(game.turn)
    return " ".join(f"{name}={text}" for name, text in parts.items())


def parse_position(game: Game, text: str) -> None:
    """Fill in a blank game. A field that the text leaves out stays zero."""
    fields = fields_of(type(game))
    for part in text.split():
        name, _, content = part.partition("=")
        if name not in fields or not content:
            raise ValueError(f"{part!r} is not name=value for one of the fields {', '.join(fields)}")
        field = fields[name]
        if name == "turn" and content.lower() == "chance":
            game.turn = CHANCE
            continue
        items = list(content.replace("/", "")) if _is_compact(field) else content.replace("/", ",").split(",")
        if len(items) != field.count:
            raise ValueError(f"{name} needs {field.count} values, not {len(items)}")
        values = [int(item, 16 if "x" in item.lower() else 10) for item in items]
        setattr(game, name, np.array(values, object).reshape(field.shape) if field.shape else values[0])


def board_text(game: Game) -> str:
    """Boards as grids, with row 0 on top; then the other fields."""
    lines = []
    for name, field in fields_of(type(game)).items():
        value = getattr(game, name)
        if field.kinds and len(field.shape) > 1:
            symbols = SYMBOLS if field.kinds <= len(SYMBOLS) else [".", *map(str, range(1, field.kinds))]
            width = len(symbols[-1])
            rows = np.asarray(value).reshape(-1, field.shape[-1])
            lines += [" ".join(symbols[cell].rjust(width) for cell in row) for row in rows]
        elif name != "turn":
            lines.append(f"{name}: {_field_text(field, value).replace(',', ' ')}")
    return "\n".join(lines)
