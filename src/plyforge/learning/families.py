"""Fitting in which inputs of one kind, such as a rook on each square, learn together.

An input's weights are its own plus its family's, as with the factorised features of NNUE trainers. What is seldom
seen then looks like the rest of its family, rather than like nothing. The model keeps only the sums.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.network import Network
from plyforge.jit import Ints, entry, inline
from plyforge.jit.primitives import clamp, lanes, store
from plyforge.learning.fitting import TILE, NetworkFitter


class FamilyFitter(NetworkFitter):
    """The families' rows follow the layers. Between steps, an input's row holds the sum."""

    own_at: Ints  # for each input that has a family
    family_at: Ints
    members: int

    def __init__(self, network: Network, decay: float, *seed: object) -> None:
        families = network.encoder.families()
        super().__init__(network, decay, *seed, extra=(families.max() + 1) * network.hidden + TILE)
        members, first = np.flatnonzero(families >= 0), self.ends[-1] + -self.ends[-1] % TILE
        self.members, self.own_at = len(members), members * self.hidden
        self.family_at = first + families[members] * self.hidden

    @entry
    def step(self, rate: float, samples: int) -> None:
        for index in range(self.members):
            self.part(self.own_at[index], self.family_at[index])
        super().step(rate, samples)
        for index in range(self.members):
            self.join(self.own_at[index], self.family_at[index])

    @inline
    def part(self, own: int, family: int) -> None:
        parameters, gradient = self.parameters, self.gradient
        for at in range(0, self.hidden, TILE):
            store(gradient[family + at :], lanes(gradient[family + at :], TILE) + lanes(gradient[own + at :], TILE))
            store(parameters[own + at :], lanes(parameters[own + at :], TILE) - lanes(parameters[family + at :], TILE))

    @inline
    def join(self, own: int, family: int) -> None:
        parameters = self.parameters
        for at in range(0, self.hidden, TILE):
            both = lanes(parameters[own + at :], TILE) + lanes(parameters[family + at :], TILE)
            store(parameters[own + at :], clamp(both, -self.limit, self.limit))
