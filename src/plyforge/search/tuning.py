"""The numbers that shape principal variation search. A player changes one with `tuning.NAME=VALUE`.

Margins are in the search's units, which are about centipawns. Depths and reductions are in plies.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, NamedTuple

from plyforge.errors import unknown
from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.jit import Struct
from plyforge.settings import Range, between, checked

PREFIX = "tuning."


class Number(NamedTuple):
    pruning: float  # the default for a game that has opted into pruning, by giving `null_move`
    cautious: float | None  # for any other game; None if it plays no part there
    low: float  # the range that `tune` tries
    high: float


# Most of the first column lies halfway between values that are usual in chess engines and those that `plyforge tune`
# finds in chess at 4,000 nodes a move, since the tuned ones gain only in searches that short.
NUMBERS = {
    "aspiration": Number(16, 20, 4, 40),
    "correction": Number(24, 0, 0, 60),
    "fading": Number(0.7, 0.7, 0, 1),
    "blending": Number(1, None, 0, 2),
    # Move ordering
    "history_bonus": Number(270, 150, 50, 500),
    "history_malus": Number(240, 150, 50, 500),
    "history_surprise": Number(15, 0, 0, 50),
    "history_refuter": Number(100, None, 0, 300),
    "history_scout": Number(150, None, 0, 400),
    # Pruning of positions
    "reverse_futility": Number(48, None, 15, 100),
    "razoring": Number(200, None, 40, 400),
    "null_move": Number(4.1, None, 2, 6),
    "null_move_units": Number(110, None, 40, 250),
    "winning_capture": Number(110, None, 50, 250),
    # Pruning of moves
    "late_moves": Number(1.2, None, 0.4, 1.8),
    "futility_base": Number(46, None, 10, 160),
    "futility": Number(38, None, 15, 120),
    "bad_history": Number(3800, None, 1000, 8000),
    "quiet_exchange": Number(0.3, None, 0.05, 0.7),
    "tactical_exchange": Number(0.86, None, 0.3, 1.6),
    "noisy_base": Number(61, None, 0, 160),
    "noisy_pawn": Number(93, None, 30, 200),
    # Extensions
    "singular": Number(0.58, None, 0.1, 2),
    "very_singular": Number(6.9, None, 0, 40),
    "surprising": Number(12, None, 0, 60),
    "deeper": Number(17, 25, 5, 80),
    "shallower": Number(4, None, 0, 20),
    "hindsight": Number(45, None, 0, 150),
    # Late-move reductions
    "reduction_base": Number(0.69, 0.5, 0, 1.6),
    "reduction": Number(0.46, 0.3, 0.15, 0.7),
    "reduction_cut": Number(1.6, 0, 0, 2.5),
    "reduction_worsening": Number(1, 0, 0, 1.5),
    "reduction_main_line": Number(0.9, 1, 0, 2),
    "reduction_tactical": Number(1.2, 100, 0, 2.5),
    "reduction_history": Number(1.1, 0, 0, 2.5),
    "reduction_after_tactical": Number(0.8, None, 0, 2),
    "reduction_corrected": Number(1, None, 0, 3),
    "reduction_refuted": Number(0.68, 0, 0, 1.5),
}
# A game that orders its own moves can have its late ones reduced more. That gains in Othello and checkers.
WELL_ORDERED = {"reduction_base": 0.6, "reduction": 0.45}


class Tuning(Struct):
    aspiration: float  # half the first window's width
    correction: float  # the most that one table of the correction history adds to an estimate
    fading: float  # the share of an estimate that is gone when a draw rule's count has run out
    blending: float  # a cut-off's score counts once for each ply, and beta so many times

    history_bonus: float  # for each ply of depth, to the best move
    history_malus: float  # and from the moves that were tried before it
    history_surprise: float  # for each unit by which a quiet move changes the static estimate
    history_refuter: float  # for each ply, to a move after which all replies fail unexpectedly
    history_scout: float  # for each ply, to a reduced move that holds up when it is searched again

    reverse_futility: float  # for each ply
    razoring: float  # for each squared ply, since it hides any quiet mate
    null_move: float  # the least reduction
    null_move_units: float  # above beta, for each further ply
    winning_capture: float  # how far above beta a capture must be in a shallow search; 0 for never

    late_moves: float  # scales the number of quiet moves that are searched
    futility_base: float
    futility: float  # for each ply
    bad_history: float  # for each ply
    quiet_exchange: float  # the pawns that a quiet move may lose, for each squared ply
    tactical_exchange: float  # those that a tactical move may lose, for each ply
    noisy_base: float  # the most that a noisy move is taken to gain in quiescence search...
    noisy_pawn: float  # ...and for each pawn that it wins

    singular: float  # for each ply: how far all other moves must fall short of the table's
    very_singular: float  # how much farther, for a second ply of extension
    deeper: float  # a reduced move that beats the best by so much is searched again a ply deeper
    shallower: float  # and one that beats it by less than this, a ply less deep
    surprising: float  # the table's cut-off is extended if the estimate lies so far below alpha; 0 for never
    hindsight: float  # a reduced move that loses so much by the estimate is reduced a ply more; 0 for no such changes

    reduction_base: float
    reduction: float  # times the logarithms of the depth and of the move's place
    reduction_cut: float  # more where a cut-off is expected
    reduction_worsening: float  # more if the estimate has not risen
    reduction_main_line: float  # less on the main line, and again less wherever it has once been
    reduction_tactical: float  # less for a tactical move
    reduction_history: float  # less for each 10,000 of history
    reduction_refuted: float  # more once several moves have been refuted
    reduction_after_tactical: float  # more if the table's move is tactical
    reduction_corrected: float  # less where the estimate has needed a large correction


def defaults_for(rules: Rules) -> dict[str, float]:
    """The numbers that play a part."""
    prunes = rules.has(hooks.NULL_MOVE)
    found = {name: number.pruning if prunes else number.cautious for name, number in NUMBERS.items()}
    if not prunes and rules.has(hooks.MOVE_PRIORITY):
        found |= WELL_ORDERED
    if not rules.has(hooks.DRAW_NEARNESS):
        del found["fading"]
    return {name: value for name, value in found.items() if value is not None}


def ranges_for(rules: Rules) -> dict[str, Range]:
    """By a player's key. A default outside its range switches the device off, and stays so."""
    starts = defaults_for(rules)
    ranges = {PREFIX + name: Range(start, NUMBERS[name].low, NUMBERS[name].high) for name, start in starts.items()}
    return {key: span for key, span in ranges.items() if span.low <= span.start <= span.high}


def tuning_of(rules: Rules, changes: Mapping[str, Any]) -> Tuning:
    """`changes` are a player's keys, with their prefix."""
    values = defaults_for(rules)
    for key, value in changes.items():
        name = key.removeprefix(PREFIX).lower()
        if name not in NUMBERS:
            raise unknown("key of pvs", key, (PREFIX + each for each in NUMBERS))
        least = 1 if name in ("aspiration", "null_move_units") else 0
        values[name] = checked(key, value, between(float, least, 1e6))
    return Tuning(**values)
