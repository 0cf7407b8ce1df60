"""What a book knows of a move, and how that decides which move is played."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any

# Crafty's two thresholds on `learn`.
BAD = -80
PREFERRED = 100
WIDTH = 5  # Crafty draws one of so many best moves
EVALUATION_WEIGHT = 0.1  # in Crafty's ranking, beside 1 for frequency and 1 for `learn`
LEAST_RANK = 0.01  # so that the last of the five has a chance
HALVING = 10  # under `romi` and `lower`, so much less `learn` halves a move's chance
TIE = 1e-9


@dataclass
class BookMove:
    """One move of one position. Scores and values are the mover's, from 0 to 1."""

    move: str
    code: int = field(repr=False)
    weight: int = 0  # its games on record, as learning has changed that
    games: int = 0  # on record, and learned from
    learn: float = 0  # centipawns
    banned: bool = False
    value: float | None = None  # negamaxed, once `buro` or growing has reached the position
    share: float = 0.0  # the chance that a player with this book plays it
    reasons: list[str] = field(default_factory=list)  # why it is banned, then its latest changes
    decided: int = field(default=0, repr=False)  # the games whose result is known
    points: int = field(default=0, repr=False)  # in those: 2 for a win, 1 for a draw
    played: int = field(default=0, repr=False)  # the games learned from
    played_points: int = field(default=0, repr=False)
    given_weight: int = field(default=0, repr=False)  # before any learning
    kind: str = field(default="", repr=False)  # of its edge in the graph
    is_guess: bool = field(default=False, repr=False)  # only a quick search after some game speaks for it

    @property
    def score(self) -> float | None:
        return self.points / self.decided / 2 if self.decided else None

    @property
    def playable(self) -> bool:
        return self.weight > 0 and not self.banned

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = ("move", "weight", "games", "learn", "banned", "score", "value", "share", "reasons")
        return {name: getattr(self, name) for name in names}


Evaluate = Callable[[BookMove], float]
Odds = dict[str, float]


def _by_weight(moves: Sequence[BookMove]) -> Odds:
    return {move.move: move.weight for move in moves if move.playable}


def _by_learned_weight(moves: Sequence[BookMove]) -> Odds:
    most = max((move.learn for move in moves if move.playable), default=0)
    return {move.move: move.weight * 2 ** ((move.learn - most) / HALVING) for move in moves if move.playable}


def _by_value(moves: Sequence[BookMove]) -> Odds:
    values = [(move, move.value) for move in moves if move.value is not None and not move.banned]
    best = max((value for _, value in values), default=0)
    return {move.move: max(move.weight, 1) for move, value in values if value >= best - TIE}


def _spread(values: Sequence[float]) -> list[float]:
    least = min(values)
    span = max(values) - min(values)
    return [(value - least) / span if span else 0.0 for value in values]


def _by_rank(moves: Sequence[BookMove], evaluate: Evaluate | None) -> Odds:
    """Preferred moves shut out the others, and a bad move is played only if all are bad."""
    playable = [move for move in moves if move.playable]
    preferred = [move for move in playable if move.learn >= PREFERRED]
    chosen = preferred or [move for move in playable if move.learn > BAD] or playable
    if len(chosen) < 2:
        return _by_weight(chosen)
    most = max(move.weight for move in chosen)
    learned = _spread([move.learn for move in chosen])
    evaluated = _spread([evaluate(move) if evaluate else 0 for move in chosen])
    ranks = {
        move.move: max(move.weight / most + learn + EVALUATION_WEIGHT * evaluation, LEAST_RANK)
        for move, learn, evaluation in zip(chosen, learned, evaluated, strict=True)
    }
    return dict(sorted(ranks.items(), key=lambda item: -item[1])[:WIDTH])


def is_winning_line(move: BookMove) -> bool:
    return move.playable and move.played_points > move.played


def _by_record(moves: Sequence[BookMove]) -> Odds:
    """The copied move that has scored best, if above 50%. Otherwise the book as it was given, with the bonuses."""
    if winning := [move for move in moves if is_winning_line(move)]:
        return {max(winning, key=lambda move: (move.played_points + 1) / (move.played + 1)).move: 1}
    return _by_learned_weight([move for move in moves if move.given_weight])


def set_shares(moves: Sequence[BookMove], rule: str, evaluate: Evaluate | None = None) -> None:
    """They add up to 1, or are all 0 where the player must search."""
    if rule == "crafty":
        odds = _by_rank(moves, evaluate)
    elif rule == "romi":
        odds = _by_record(moves)
    elif rule == "lower":
        odds = _by_learned_weight(moves)
    else:
        odds = (_by_value(moves) if rule == "buro" else {}) or _by_weight(moves)
    odds = odds or _by_value(moves)
    total = sum(odds.values())
    for move in moves:
        move.share = odds[move.move] / total if move.move in odds else 0.0
