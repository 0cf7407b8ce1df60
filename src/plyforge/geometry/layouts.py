"""How a game that draws no picture is best laid out, as random play shows it."""

from __future__ import annotations

import dataclasses
import functools
import graphlib
import itertools
import random
from collections.abc import Iterable

import numpy as np

from plyforge.game import hooks
from plyforge.game.board_fields import cell_values, grids_of, pawns_of, spot_names
from plyforge.game.board_pictures import HEXAGON_ROWS
from plyforge.game.game import fields_of
from plyforge.game.layout import Layout, Point
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.steps import steps_of
from plyforge.games.positions import after_random_moves
from plyforge.geometry.description import FALLING, ORTHOGONAL, RISING, Board
from plyforge.geometry.finding import geometry_of

SAMPLED_GAMES = 8
SAMPLED_PLIES = 60  # of each
MOST_POINTS = 64  # of a board whose lines are looked for
GAP = 0.25  # between the parts of a board, in squares
LINE_LENGTH = 1.25

Line = tuple[int, int]


def _decisions(rules: Rules) -> list[Position]:
    generator = random.Random(0)
    found: list[Position] = []
    for _ in range(SAMPLED_GAMES):
        end = after_random_moves(rules, SAMPLED_PLIES, generator)
        found += (each for each in end.line() if each.is_decision)
    return found


def _roller(rules: Rules) -> str:
    """A number that names the mover at every decision."""
    if not rules.facts.has_chance or rules.players == 1:
        return ""
    games = [each.game for each in _decisions(rules)]
    numbers = (name for name, field in fields_of(rules.game).items() if not field.shape and name != "turn")
    return next((name for name in numbers if all(getattr(game, name) == game.turn for game in games)), "")


def _lines(rules: Rules) -> list[Line]:
    """The pairs of cells between which a piece that can move at all can always move, if the other is empty."""
    numbers = {name: at for at, name in enumerate(spot_names(rules.game))}
    taken: set[Line] = set()
    barred: set[Line] = set()
    for position in _decisions(rules):
        steps = (step for code in position.codes for step in steps_of(position, code)[:1])
        journeys = {(numbers[source], numbers[target]) for source, target in steps if source}
        empty = np.flatnonzero(cell_values(position.game) == 0).tolist()
        taken |= journeys
        barred |= set(itertools.product({source for source, _ in journeys}, empty)) - journeys
    return sorted({(min(line), max(line)) for line in taken - barred if line[::-1] not in barred})


def _ranks(count: int, level: Iterable[Line], rising: Iterable[Line]) -> list[int]:
    """A coordinate for each cell: the same at both ends of a `level` line, and greater at the end of a `rising` one."""
    groups = list(range(count))
    for first, second in level:
        groups = [groups[first] if group == groups[second] else group for group in groups]
    earlier: dict[int, set[int]] = {group: set() for group in groups}
    for first, second in rising:
        earlier[groups[second]].add(groups[first])
    ranks: dict[int, int] = {}
    for group in graphlib.TopologicalSorter(earlier).static_order():
        ranks[group] = max((ranks[each] + 1 for each in earlier[group]), default=0)
    return [ranks[group] for group in groups]


def _on_lines(count: int, lines: list[Line]) -> tuple[Point, ...]:
    """If points are numbered in reading order, a line to the next number runs across, and any other runs down."""
    across = [line for line in lines if line[1] == line[0] + 1]
    down = [line for line in lines if line not in across]
    try:
        places = list(zip(_ranks(count, down, across), _ranks(count, across, down), strict=True))
    except graphlib.CycleError:
        return ()
    return tuple((LINE_LENGTH * x, LINE_LENGTH * y) for x, y in places) if len(set(places)) == count else ()


def _closed_up(coordinates: Iterable[int]) -> dict[int, float]:
    """The parts of a board are found far apart, and drawn with a small gap."""
    used = sorted(set(coordinates))
    steps = [1 if later == earlier + 1 else 1 + GAP for earlier, later in itertools.pairwise(used)]
    return dict(zip(used, itertools.accumulate(steps, initial=0.0), strict=True))


def _places(board: Board, slant: float) -> tuple[Point, ...]:
    rows, columns = (_closed_up(each) for each in zip(*board.places, strict=True))
    places = [(columns[x] + slant * rows[y], rows[y] * (HEXAGON_ROWS if slant else 1)) for y, x in board.places]
    left = min(x for x, _ in places)
    return tuple((x - left, y) for x, y in places)


@functools.lru_cache(maxsize=16)
def layout_of(rules: Rules) -> Layout:
    roller = "" if rules.has(hooks.NEXT_MOVER) else _roller(rules)
    grids = grids_of(rules.game)
    if not grids or rules.has(hooks.BOARD_PICTURE) or pawns_of(rules.game):
        return Layout(roller=roller)
    name = max((grid.field for grid in grids), key=lambda each: fields_of(rules.game)[each].count)
    field = fields_of(rules.game)[name]
    geometry = geometry_of(rules)
    board = next((each for each in geometry.boards if each.planes[0].layers[0].field == name), None)
    if board is None or len(field.shape) > 2:
        return Layout(roller=roller)

    if len({row for row, _ in board.places}) == 1:
        lines = _lines(rules) if len(grids) == 1 and field.count <= MOST_POINTS else []
        places = _on_lines(field.count, lines)
        return Layout(name, places, lines=tuple(lines), roller=roller) if places else Layout(roller=roller)
    slant = {ORTHOGONAL + RISING: 0.5, ORTHOGONAL + FALLING: -0.5}.get(geometry.neighbours, 0)
    if len(board.cells) == field.count:
        return Layout(name, _places(board, slant), bool(slant), roller=roller)
    if slant and board.size == field.count and board.width:  # a hexagon within a square array
        whole = tuple(divmod(at, board.width) for at in range(board.size))
        return Layout(name, _places(dataclasses.replace(board, places=whole), slant), True, roller=roller)
    return Layout(roller=roller)
