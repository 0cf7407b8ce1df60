"""Which cells the pattern tables read: the game's `pattern_shapes`, or short lines and blocks all over its board.

The board is the game's largest `cells` field, numbered row by row. Without one it is the bitboards: cell n is bit n of
them all, and each combination of those bits that occurs in random games is a kind of cell.
"""

from __future__ import annotations

import functools
import itertools
import math
from typing import Any, TypeAlias

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.terms import sample_states
from plyforge.game import hooks
from plyforge.game.game import fields_of
from plyforge.game.rules import Rules
from plyforge.jit.kinds import layout_of
from plyforge.source_lines import fault_of_class

MOST_BITBOARDS = 16
MOST_ENTRIES = 1 << 25  # in all stages together
DEFAULT_ENTRIES = 4096  # of one table
LONGEST_LINE = 4
DIRECTIONS = ((0, 1), (1, 0), (1, 1), (1, -1))
BLOCKS = (((2, 3), (3, 2)), ((2, 2),))  # the first group that is small enough is used
FEW_KINDS = 3  # with more, patterns are too rare to teach what one piece is worth, so single cells get tables too

Shape: TypeAlias = list[list[int]]  # the placements that share a table; each is a list of cells


def _cells_field(rules: Rules) -> str | None:
    fields = [field for field in fields_of(rules.game).values() if field.hashed and field.kinds and field.width == 1]
    return max(fields, key=lambda field: field.count).name if fields else None


def _bitboard_fields(rules: Rules) -> list[str]:
    return [name for name, field in fields_of(rules.game).items() if field.hashed and field.is_bitboard]


def has_board(rules: Rules) -> bool:
    return bool(_cells_field(rules)) or any(rules.facts.ranges[name][1] for name in _bitboard_fields(rules))


def bitboard_words(rules: Rules, names: list[str]) -> list[int]:
    """Where in a state the fields' bitboards lie."""
    places = layout_of(rules.game).fields
    fields = fields_of(rules.game)
    return [places[name][0] // 8 + index for name in names for index in range(fields[name].count)][:MOST_BITBOARDS]


def _row_length(used: list[int]) -> int:
    """The length of a bitboard's rows: the period of its unused bits, or the side of a square, or else 8."""
    gaps = sorted(set(range(used[-1])) - set(used))
    if gaps and gaps[0] and gaps == list(range(gaps[0], used[-1], gaps[0] + 1)):
        return gaps[0] + 1
    side = math.isqrt(used[-1] + 1)
    return side if side * side == used[-1] + 1 else 8


def _default_shapes(used: list[int], width: int, kinds: int) -> list[Shape]:
    inside = {divmod(cell, width) for cell in used}
    most = max(int(math.log(DEFAULT_ENTRIES + 0.5, max(kinds, 2))), 2) if kinds < 8 else 2
    length = min(most, LONGEST_LINE, max(width, used[-1] // width + 1))
    figures = [[(down * step, right * step) for step in range(length)] for down, right in DIRECTIONS]
    blocks = next((group for group in BLOCKS if math.prod(group[0]) <= most), ())
    figures += [list(itertools.product(range(rows), range(columns))) for rows, columns in blocks]
    placed = (
        [(row + down, column + right) for down, right in figure] for figure in figures for row, column in sorted(inside)
    )
    shapes = [[[row * width + column for row, column in cells]] for cells in placed if inside.issuperset(cells)]
    singles = [[cell] for cell in used]
    return [*shapes, singles, *([single] for single in singles if kinds > FEW_KINDS or not shapes)]


def _declared_shapes(rules: Rules, cells: int) -> list[Shape]:
    try:
        shapes = [[[int(cell) for cell in place] for place in shape] for shape in hooks.PATTERN_SHAPES.of(rules.game)]
        check_shapes(shapes, cells)
    except (TypeError, ValueError):
        raise fault_of_class(
            rules.game,
            "`pattern_shapes` must be a list of shapes, a shape a list of equally long placements, "
            f"and a placement a list of different cells from 0 to {cells - 1}.",
        ) from None
    return shapes


def check_shapes(shapes: list[Shape], cells: int) -> None:
    for shape in shapes or [[]]:
        whole = all(0 < len(set(place)) == len(place) == len(shape[0]) for place in shape)
        if not (shape and whole and all(0 <= cell < cells for place in shape for cell in place)):
            raise ValueError("its patterns do not fit the board")


@functools.lru_cache(maxsize=16)
def describe_patterns(rules: Rules) -> dict[str, Any]:
    """What a model stores about its patterns, so that it does not depend on later defaults or samples."""
    if not has_board(rules):
        raise PlyforgeError(
            f"Patterns need a board of `cells` or bitboards, which {rules.name} lacks. Use network or polynomial."
        )
    game = rules.game
    board = dict[str, Any]()
    if name := _cells_field(rules):
        field = fields_of(game)[name]
        board |= {"field": name, "cells": field.count, "kinds": field.kinds}
        used = list(range(field.count))
        width = field.shape[-1]
    else:
        names = _bitboard_fields(rules)
        boards = sample_states(rules, 20_000)[:, bitboard_words(rules, names)]
        bits = np.unpackbits(np.ascontiguousarray(boards).view(np.uint8), bitorder="little").reshape(
            len(boards), -1, 64
        )
        codes = sum(bits[:, index].astype(np.uint16) << index for index in range(boards.shape[1]))
        seen = np.union1d(codes, [0])[:128].tolist()
        board |= {"bitboards": names, "codes": seen, "cells": 64, "kinds": len(seen)}
        used = [cell for cell in range(64) if any(rules.facts.ranges[name][1] >> cell & 1 for name in names)]
        width = _row_length(used)
    if hooks.PATTERN_SHAPES.is_stated(game):
        shapes = _declared_shapes(rules, board["cells"])
    else:
        width = hooks.PATTERN_WIDTH.of(game) if hooks.PATTERN_WIDTH.is_stated(game) else width
        shapes = _default_shapes(used, max(width, 1), board["kinds"])
    staged = rules.has(hooks.PATTERN_STAGE)
    stages = max(hooks.PATTERN_STAGES.of(game), 1) if staged else 2
    if (entries := stages * sum(board["kinds"] ** len(shape[0]) for shape in shapes)) > MOST_ENTRIES:
        raise fault_of_class(game, f"The patterns need {entries:,} entries. Declare shorter or fewer `pattern_shapes`.")
    return {**board, "shapes": shapes, "staged": staged, "stages": stages}
