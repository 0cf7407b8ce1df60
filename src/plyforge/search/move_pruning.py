"""The moves that principal variation search leaves out, in a game that has opted into pruning."""

from __future__ import annotations

from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.jit import Ints, Struct, inline
from plyforge.search.ordering import KILLER_RANK, is_quiet
from plyforge.search.path import Path
from plyforge.search.scores import INFINITY
from plyforge.search.tuning import Tuning

FUTILITY_DEPTH = 8
BAD_HISTORY_DEPTH = 4
EXCHANGE_DEPTH = 8
PROMISING_RANK = 4000
CHECK_EXCHANGE = 2.0  # the pawns that a check may lose, for each ply


class MovePruning(Struct):
    rules: Rules
    path: Path
    tuning: Tuning
    weighs_exchanges: bool

    def __init__(self, rules: Rules, path: Path, tuning: Tuning) -> None:
        super().__init__(rules=rules, path=path, tuning=tuning, weighs_exchanges=rules.has(hooks.EXCHANGE_VALUE))

    @inline
    def forces_a_reply(self, ply: int, move: int) -> bool:
        self.rules.make(self.path.state(ply), move, self.path.state(ply + 1))
        return self.rules.must_respond(self.path.state(ply + 1))

    @inline
    def quiet_limit(self, depth: int, improving: bool) -> int:
        """The place in the order from which quiet moves are dropped."""
        return int((3 + depth * depth * self.tuning.late_moves) * (1.0 if improving else 0.5))

    def drop_quiet_moves(self, ply: int, moves: Ints, ranks: Ints, index: int, count: int) -> int:
        """Of the moves from `index` on, keep only sacrifices and promising checks. Return the new count."""
        kept = index
        for late in range(index, count):
            move = moves[late]
            rank = ranks[late]
            moves[kept] = move
            ranks[kept] = rank
            kept += not is_quiet(rank) or (rank > PROMISING_RANK and self.forces_a_reply(ply, move))
        return kept

    def is_hopeless(self, ply: int, move: int, rank: int, depth: int, reduced: int, shortfall: float) -> bool:
        """The move would be searched to the depth `reduced`, and the estimate lies `shortfall` below alpha."""
        tuning = self.tuning
        most_lost = tuning.tactical_exchange * depth
        if is_quiet(rank):
            futile = reduced <= FUTILITY_DEPTH and tuning.futility_base + tuning.futility * reduced <= shortfall
            has_bad_history = depth <= BAD_HISTORY_DEPTH and rank < -tuning.bad_history * depth
            if not futile and not has_bad_history:
                most_lost = tuning.quiet_exchange * reduced * reduced
            elif rank > PROMISING_RANK and self.forces_a_reply(ply, move):
                most_lost = CHECK_EXCHANGE * depth
            else:
                return True
        if not self.weighs_exchanges or depth > EXCHANGE_DEPTH or rank >= KILLER_RANK:
            return False
        if self.rules.exchange(self.path.state(ply), move) >= -most_lost:
            return False
        return not is_quiet(rank) or rank <= PROMISING_RANK or not self.forces_a_reply(ply, move)

    @inline
    def noisy_ceiling(self, ply: int, move: int, estimate: float, alpha: float) -> float:
        """In quiescence search, the most that a move is taken to be worth. `estimate` is infinite under a threat."""
        if not self.weighs_exchanges:
            return INFINITY
        won = self.rules.exchange(self.path.state(ply), move)
        if won < 0:
            return -INFINITY
        ceiling = estimate + float(int(self.tuning.noisy_base + self.tuning.noisy_pawn * won))
        return INFINITY if ceiling > alpha or self.forces_a_reply(ply, move) else ceiling
