"""What a search calls to value a position. An evaluator applies a model, and belongs to one thread."""

from __future__ import annotations

from collections.abc import Callable

from plyforge.game.rules import Rules, State
from plyforge.jit import Float32s, Floats, Ints, Struct, inline


class Evaluator(Struct):
    """A subclass sets `compute` to one of its entries.

    It may keep what it worked out for the last position, and update that. Since it finds the changes itself,
    searches need not tell it about moves, and best-first searches gain as much as depth-first ones.
    """

    compute: Callable[[Evaluator, State], float]
    rules: Rules
    at_chance: bool  # whether it can judge a chance node; if not, searches look past the dice

    # A model with a policy also gives each of so many moves a logit. The state must be the one that was last valued.
    has_policy: bool
    write_logits: Callable[[Evaluator, State, Ints, int, Float32s], None]

    # With three or more players it gives the worth of each, from -1 to 1, and `compute` gives the viewer's.
    # A network of chances gives instead, for each result but the best, twice player 0's chance of more, less 1.
    compute_all: Callable[[Evaluator, State, Floats], None]

    @inline
    def write_worths(self, state: State, out: Floats) -> None:
        """The value in the form of `Rules.write_worths`."""
        rules = self.rules
        if rules.players > 2:
            self.compute_all(self, state, out)
        else:
            out[0] = self.value(state) * rules.worth_sign(rules.viewer(state) if rules.is_chance(state) else state.turn)

    @inline
    def value(self, state: State) -> float:
        """The value of an unfinished position, for `rules.viewer(state)`."""
        return self.compute(self, state)
