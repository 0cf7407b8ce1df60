"""A network's inputs from a game's terms. Each term is a thermometer: a bit for each cut that it has passed."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from plyforge.errors import PlyforgeError
from plyforge.evaluation.quantising import natural_cuts
from plyforge.evaluation.terms import Terms, terms_of
from plyforge.game.rules import Rules, State
from plyforge.game.turns import CHANCE
from plyforge.jit import Float32s, Ints, Struct, Words, entry, inline
from plyforge.jit.primitives import scratch, view

LEVELS = 12
FEW_TERMS = 128
MOST_TERMS = 8192
FEW_WORDS = FEW_TERMS // 2
MOST_WORDS = MOST_TERMS // 2


def describe_term_inputs(rules: Rules) -> dict[str, Any]:
    """The usual value and the cuts of each term that varies in random games."""
    terms = terms_of(rules)
    described = {}
    for name, column in zip(terms.names, terms.sample.T, strict=True):
        if cuts := natural_cuts(column, LEVELS):
            described[name] = {"usual": float(np.median(column)), "cuts": cuts}
    if not described or terms.count > MOST_TERMS:
        raise PlyforgeError(f"inputs=terms needs 1 to {MOST_TERMS:,} terms that vary in play. Use inputs=board.")
    return {"terms": described}


class TermWriter(Struct):
    """Bits are set on the side of a cut away from the usual value, so few are set. Threads may share it."""

    write: Callable[[TermWriter, State, Words], int]  # one of the entries below; it returns the network's head
    terms: Terms
    count: int
    sources: Ints
    signs: Float32s
    cuts: Float32s

    def __init__(self, rules: Rules, described: dict[str, Any]) -> None:
        self.terms = terms = terms_of(rules)
        if (lost := set(described) - set(terms.names)) or terms.count > MOST_TERMS:
            raise ValueError(f"the game's terms have changed: {', '.join(sorted(lost))}")
        bits = [
            (terms.names.index(name), 1 if cut > each["usual"] else -1, cut)
            for name, each in sorted(described.items())
            for cut in each["cuts"]
        ]
        sources, signs, cuts = zip(*bits, strict=True)
        self.count = len(bits)
        self.sources = np.array(sources, np.int64)
        self.signs = np.array(signs, np.float32)
        self.cuts = np.array(cuts, np.float32)
        self.write = self.write_few if terms.count <= FEW_TERMS else self.write_many  # type: ignore[assignment]

    @inline
    def fill(self, state: State, values: Float32s, out: Words) -> int:
        self.terms.write(state, values)
        for first in range(0, self.count, 64):
            word = 0
            for bit in range(first, min(first + 64, self.count)):
                word |= ((values[self.sources[bit]] - self.cuts[bit]) * self.signs[bit] > 0) << bit - first
            out[first >> 6] = word
        return int(state.turn == CHANCE)

    @entry
    def write_few(self, state: State, out: Words) -> int:
        return self.fill(state, view(Float32s, scratch(FEW_WORDS)), out)

    @entry
    def write_many(self, state: State, out: Words) -> int:
        return self.fill(state, view(Float32s, scratch(MOST_WORDS)), out)
