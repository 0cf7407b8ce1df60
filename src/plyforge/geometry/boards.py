"""Which fields are boards, which of their cells are in use, and how a flat array might be laid out in rows."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from plyforge.game.fields import Field
from plyforge.game.game import field_columns, fields_of
from plyforge.game.rules import Rules
from plyforge.game.turns import chance_of
from plyforge.geometry.description import Board, Layer, Number, Plane, Step
from plyforge.geometry.sample import Sample

LEAST_CELLS = 9
LEAST_FLAT_NUMBERS = 16  # a shorter row of `numbers` holds scores or counts, rather than a board
MOST_CELLS = 4000  # of all boards
MOST_KINDS = 24
FEW_KINDS = 8  # so few declared kinds all count, whether the sample met them or not
MOST_CONTENTS = 1 << 16  # that a plane's layers could hold together
SHARED_KINDS = 2  # the kinds that layers may add by overlapping, as a bitboard of kings does
NEARLY_ALL = 0.9  # if so many cells were seen in use, the others are just hard to reach
MARGIN = 1.25  # good play takes a number further than random games do
WIDE_MARGIN = 2
BLOCK_GAP = 4  # between small boards, so that no pattern spans two
LOOKED_AT = 6000  # positions


class _Seen(NamedTuple):
    """A layer with its values, a row for each position."""

    layer: Layer
    values: np.ndarray


def _is_board(field: Field, column: np.ndarray) -> bool:
    if field.is_bitboard:
        return True
    values = np.unique(column).tolist()
    if values[-1] - min(values[0], 0) >= MOST_CONTENTS:
        return False
    if field.kinds:
        return field.count >= LEAST_CELLS
    if len(field.shape) > 1:
        return sorted(field.shape)[-2] >= 3 and len(values) <= MOST_KINDS
    is_square = math.isqrt(field.count) ** 2 == field.count
    return field.count >= LEAST_FLAT_NUMBERS and len(values) <= (MOST_KINDS if is_square else FEW_KINDS)


def _layers(name: str, field: Field, column: np.ndarray) -> tuple[tuple[int, int], list[_Seen]]:
    """The size and the width of a field's board, and its layers."""
    values = column.reshape(len(column), -1)
    if field.is_bitboard:
        bits = np.unpackbits(values.view(np.uint8), axis=1, bitorder="little")
        firsts = range(0, 64 * field.count, 64)
        return (64, 0), [_Seen(Layer(name, first, 1, 0, 1), bits[:, first : first + 64]) for first in firsts]
    low = min(int(values.min()), 0)
    high = field.kinds - 1 if field.kinds and field.kinds <= FEW_KINDS else int(values.max())
    shape = field.shape
    size = field.count
    width = shape[1] if len(shape) == 2 and min(shape) > 2 else 0
    starts = [0]
    stride = 1
    if len(shape) > 1 and not width and shape[0] < min(shape[1:]):  # a layer for each player, say
        size //= shape[0]
        width = shape[2] if len(shape) == 3 else 0
        starts = list(range(0, field.count, size))
    elif len(shape) == 3 and shape[2] < min(shape[:2]):
        stride = shape[2]
        size //= stride
        width = shape[1]
        starts = list(range(stride))
    layers = [_Seen(Layer(name, first, stride, low, high), values[:, first::stride][:, :size]) for first in starts]
    return (size, width), layers


def _cells_in_use(layers: list[_Seen]) -> np.ndarray:
    """A cell that never changes is off the board if it holds nothing, or a kind that marks the border."""
    changes = np.any([(seen.values != seen.values[0]).any(axis=0) for seen in layers], axis=0)
    is_empty = np.all([seen.values[0] == 0 for seen in layers], axis=0)
    is_border = np.any([~np.isin(seen.values[0], seen.values[:, changes]) for seen in layers], axis=0)
    if changes.mean() > NEARLY_ALL:
        is_empty[:] = False
    return np.flatnonzero(changes | ~(is_empty | is_border))


def _contents(layers: list[_Seen]) -> list[tuple[int, ...]]:
    """What cells were seen to hold, the empty cell first."""
    spans = [seen.layer.high - seen.layer.low + 1 for seen in layers]
    joint = np.ravel_multi_index([seen.values.astype(np.int64) - seen.layer.low for seen in layers], spans)
    met = np.transpose(np.unravel_index(np.unique(joint), spans)) + [seen.layer.low for seen in layers]
    empty = (0,) * len(layers)
    return [empty, *sorted({tuple(values) for values in met.tolist()} - {empty}, key=lambda values: values[::-1])]


def _belong_together(layers: list[_Seen]) -> bool:
    """Whether the layers seldom fill the same cell, so that one plane holds them with few kinds."""
    if math.prod(seen.layer.high - seen.layer.low + 1 for seen in layers) > MOST_CONTENTS:
        return False
    apart = 1 + sum(len(_contents([seen])) - 1 for seen in layers)
    return len(_contents(layers)) <= min(apart + SHARED_KINDS, MOST_KINDS)


def _plane(layers: list[_Seen], is_whole: bool) -> Plane:
    contents = _contents(layers)
    first = layers[0].layer
    if is_whole and len(layers) == 1 and first.low == 0 and first.high < FEW_KINDS:
        contents = [(kind,) for kind in range(first.high + 1)]
    if len(contents) > MOST_KINDS:  # counts, such as seeds: the small ones are told apart best
        ranks = np.unique(np.geomspace(1, len(contents), MOST_KINDS).round().astype(int) - 1)
        contents = [contents[rank] for rank in ranks]
    return Plane(tuple(seen.layer for seen in layers), tuple(contents))


def _board(size: int, width: int, layers: list[_Seen]) -> Board | None:
    layers = [seen for seen in layers if (seen.values != seen.values[0]).any()]
    if not layers:
        return None
    cells = _cells_in_use(layers)
    planes: list[list[_Seen]] = []
    for layer, values in layers:
        seen = _Seen(layer, values[:, cells])
        if planes and _belong_together([*planes[-1], seen]):
            planes[-1].append(seen)
        else:
            planes.append([seen])
    board = Board(tuple(_plane(plane, len(cells) == size) for plane in planes), size, width, tuple(cells.tolist()), ())
    return next(layouts(board))


def _widths(board: Board) -> list[int]:
    """The lengths of row that a flat array might have, the likeliest first."""
    size = board.cells[-1] + 1
    if board.size == 64 and size < 64:  # a bitboard's rows may have spare bits
        widths = [width for width in range(3, 12) if size > 2 * width]
    else:
        widths = [width for width in range(3, board.size // 3 + 1) if board.size % width == 0]
    widths.sort(key=lambda width: abs(math.log(width * width / size) - 0.01))
    is_square = math.isqrt(board.size) ** 2 == board.size
    return [*widths, board.size] if is_square or board.size >= 30 else [board.size, *widths]


def _in_blocks(cell: int, side: int) -> Step:
    """The place of a cell on a board of small boards, which is counted by board, then by cell."""
    block, within = divmod(cell, side * side)
    spacing = side + BLOCK_GAP
    return block // side * spacing + within // side, block % side * spacing + within % side


def layouts(board: Board) -> Iterator[Board]:
    """The ways to place the board's cells, the likeliest first."""
    for width in [board.width] if board.width else _widths(board):
        yield dataclasses.replace(board, places=tuple(divmod(cell, width) for cell in board.cells))
    side = round(board.size**0.25)
    if side > 2 and side**4 == board.size:
        yield dataclasses.replace(board, places=tuple(_in_blocks(cell, side) for cell in board.cells))


def find_boards(rules: Rules, sample: Sample) -> tuple[tuple[Board, ...], tuple[Number, ...]]:
    """Each field that says which position it is becomes part of a board, or else numbers."""
    states = sample.states
    if len(sample.children):
        states = np.concatenate([states, sample.children])
    columns = field_columns(rules.game, states[:: 1 + len(states) // LOOKED_AT].tobytes())
    by_shape: dict[tuple[int, int], list[_Seen]] = {}
    numbers = [Number("turn", 0, 0, int(chance_of(rules.players)))]
    for name, field in fields_of(rules.game).items():
        if name == "turn" or not field.hashed:
            continue
        low, high = rules.facts.ranges[name]
        if field.width > 2 and not field.is_bitboard:  # such a range is declared for safety, and says little
            low, high = min(int(columns[name].min()), 0), int(columns[name].max()) * WIDE_MARGIN
        if _is_board(field, columns[name]):
            shape, layers = _layers(name, field, columns[name])
            by_shape.setdefault(shape, []).extend(layers)
        else:
            margin = 1 if field.declared or high - low < FEW_KINDS else MARGIN
            low = max(int(low * margin), field.limits[0])
            high = min(int(high * margin), field.limits[1])
            numbers += [Number(name, item, low, high) for item in range(field.count)]
    boards = [board for shape, layers in by_shape.items() if (board := _board(*shape, layers))]
    boards.sort(key=lambda board: -len(board.cells))
    return tuple(boards), tuple(numbers)
