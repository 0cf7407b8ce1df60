"""Moves as gestures on a picture. A move is a few steps; one that has none needs a button."""

from __future__ import annotations

import functools
import re
from collections.abc import Iterator
from typing import Any, NamedTuple

import numpy as np

from plyforge.drawing.picture import Step
from plyforge.game import hooks, uncompiled
from plyforge.game.board_fields import cell_values, grids_of, pawn_spot, pawns_of, pits_of, spot_names
from plyforge.game.game import Game, fields_of
from plyforge.game.move_codes import move_of
from plyforge.game.pictures import picture_of
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE

Steps = tuple[Step, ...]
LONGEST_SHORTCUT = 12
WORD = re.compile(r"up|[a-z]{3,}", re.IGNORECASE)  # a move with such a name, as "left", is clearest as a button
MOST_KINDS = 32  # of piece; cells with more hold counts, such as seeds, and a move takes them up


class Offer(NamedTuple):
    """What may follow the steps taken so far."""

    moves: tuple[int, ...]  # that are complete
    steps: Steps


def _on_largest_board(game: type[Game], cells: list[int]) -> list[int]:
    ends = np.cumsum([0, *(fields_of(game)[grid.field].count for grid in grids_of(game))])
    largest = np.diff(ends).argmax()
    return [at for at in cells if ends[largest] <= at < ends[largest + 1]]


def _picked(position: Position, code: int) -> Steps:
    """A move that changes no cell may pick a piece up. It is then the piece's place, which a number comes to hold."""
    game = position.rules.game
    shape = fields_of(game)[grids_of(game)[0].field].shape
    move = move_of(game, code)
    places = list(np.ndindex(shape))
    at = places.index(move) if move in places else move
    if at not in range(len(places)) or not cell_values(position.game)[at]:
        return ()
    after = position.play(code).game
    numbers = (name for name, field in fields_of(game).items() if not field.kinds and name != "turn")
    held = {value for name in numbers for value in np.ravel(getattr(after, name)).tolist()}
    is_held = at in held or set(places[at]) <= held
    return ((None, spot_names(game)[at]),) if is_held and after.turn == position.turn else ()


def _by_cells(position: Position, code: int) -> Steps:
    """From the cells that a move changes: a piece goes somewhere, or appears, or both."""
    game = position.rules.game
    before = cell_values(position.game)
    after = cell_values(position.play(code).game)
    names = spot_names(game)
    changed = np.flatnonzero(before != after).tolist()
    placed = [at for at in changed if not before[at]]
    emptied = [at for at in changed if not after[at]]
    if not changed:
        return _picked(position, code)
    if len(changed) == 1:
        return ((None, names[changed[0]]),)
    if len(changed) == len(placed) and len(main := _on_largest_board(game, placed)) == 1:  # the rest follows from it
        return ((None, names[main[0]]),)
    kinds = max(fields_of(game)[grid.field].kinds or 0 for grid in grids_of(game))
    if kinds > MOST_KINDS:
        return ((None, names[emptied[0]]),) if len(emptied) == 1 else ()
    journeys = [(old, new) for old in changed for new in changed if before[old] and before[old] == after[new]]
    if not journeys and kinds > 3 and len(changed) == 2 and len(emptied) == 1:  # it arrives as another kind
        journeys = [(emptied[0], sum(changed) - emptied[0])]
    if len(journeys) > 1:  # it turns the pieces that it lands beside
        journeys = [(old, new) for old, new in journeys if old in emptied and new in placed]
    if len(journeys) == 1:
        (source, target) = journeys[0]
        others = [at for at in changed if after[at] and at != journeys[0][1]]
        return ((names[source], names[target]), *((None, names[at]) for at in others if at in (*placed, source)))
    return tuple((None, names[at]) for at in placed) if len(placed) <= 2 else ()


def _guessed(position: Position, code: int) -> Steps:
    game = position.rules.game
    if pits_of(game):
        return ((None, f"{position.turn},{move_of(game, code)}"),)
    if not grids_of(game) or WORD.fullmatch(position.name_of(code)):
        return ()
    if pawns := pawns_of(game):
        source, target = (pawn_spot(each.game, pawns, position.turn) for each in (position, position.play(code)))
        if source != target:
            return ((source, target), *(step for step in _by_cells(position, code) if step[1] not in (source, target)))
    return _by_cells(position, code)


def steps_of(position: Position, code: int) -> Steps:
    """By the game's `move_steps`, or by a guess on the default picture."""
    rules = position.rules
    if position.turn == CHANCE:
        return ()
    if rules.has(hooks.MOVE_STEPS):
        steps: Any = uncompiled.call(position.game, hooks.MOVE_STEPS, code)
        return tuple((None, step) if isinstance(step, str) else (step[0], step[1]) for step in steps or ())
    return () if rules.has(hooks.BOARD_PICTURE) else _guessed(position, code)


@functools.lru_cache(maxsize=32)
def _all_steps(position: Position) -> dict[int, Steps]:
    return {code: steps_of(position, code) for code in position.codes}


def offer(position: Position, taken: Steps = ()) -> Offer:
    """Both parts are empty if no legal move begins so."""
    if position.over:
        return Offer((), ())
    if position.turn != CHANCE and position.rules.has(hooks.NEXT_STEPS):
        legal = position.codes_by_move()
        moves, following = uncompiled.call(position.game, hooks.NEXT_STEPS, taken, tuple(legal))
        return Offer(tuple(legal.get(move, move) for move in moves), tuple(following))
    rests = {code: steps[len(taken) :] for code, steps in _all_steps(position).items() if steps[: len(taken)] == taken}
    return Offer(
        tuple(code for code, rest in rests.items() if not rest),
        tuple(dict.fromkeys(rest[0] for rest in rests.values() if rest)),
    )


def _runs(position: Position, taken: Steps, run: Steps) -> Iterator[Steps]:
    """The ways in which the piece that made `run` can go on."""
    for step in offer(position, taken + run).steps if len(run) < LONGEST_SHORTCUT else ():
        if step[0] == run[-1][1]:
            yield (*run, step)
            yield from _runs(position, taken, (*run, step))


def gestures(position: Position, taken: Steps = ()) -> dict[Step, Steps]:
    """The steps that each gesture stands for. A piece may skip to a later stop if the route makes no difference."""
    single = offer(position, taken).steps
    routes: dict[Step, list[Steps]] = {}
    for first in single:
        for run in _runs(position, taken, (first,)) if first[0] else ():
            routes.setdefault((first[0], run[-1][1]), []).append(run)
    found: dict[Step, Steps] = {step: (step,) for step in single}
    shortcuts = {
        ends: runs[0]
        for ends, runs in routes.items()
        if ends[0] != ends[1]
        and (len(runs) == 1 or len({picture_of(position.game, taken=taken + run).svg() for run in runs}) == 1)
    }
    return shortcuts | found
