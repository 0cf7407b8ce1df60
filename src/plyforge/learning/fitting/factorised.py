"""Feature factorisation, as in NNUE trainers: inputs of one kind, such as a rook on each square, learn together.

An input's weights are its own plus those of a shared feature, which the settings call its family. An input that is
seldom seen then looks like the others of its kind, rather than like nothing. The model keeps only the sums.
"""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.network import Network
from plyforge.jit import Ints, entry, inline
from plyforge.jit.primitives import clamp, lanes, store
from plyforge.learning.fitting.fitter import TILE
from plyforge.learning.fitting.network import NetworkFitter


class FactorisedFitter(NetworkFitter):
    """The shared features' rows follow the layers. Between steps, an input's row holds the sum."""

    own_at: Ints  # for each input that has a shared feature
    shared_at: Ints
    members: int

    def __init__(self, network: Network, decay: float, *seed: object) -> None:
        features = network.encoder.factors()
        super().__init__(network, decay, *seed, extra=(features.max() + 1) * network.hidden + TILE)
        members = np.flatnonzero(features >= 0)
        first = self.ends[-1] + -self.ends[-1] % TILE
        self.members = len(members)
        self.own_at = members * self.hidden
        self.shared_at = first + features[members] * self.hidden

    @entry
    def step(self, rate: float, samples: int) -> None:
        for index in range(self.members):
            self.separate(self.own_at[index], self.shared_at[index])
        super().step(rate, samples)
        for index in range(self.members):
            self.combine(self.own_at[index], self.shared_at[index])

    @inline
    def separate(self, own: int, shared: int) -> None:
        """Pass the input's gradient on to the shared feature, and leave the input with its own weights alone."""
        parameters = self.parameters
        gradient = self.gradient
        for at in range(0, self.hidden, TILE):
            store(gradient[shared + at :], lanes(gradient[shared + at :], TILE) + lanes(gradient[own + at :], TILE))
            store(parameters[own + at :], lanes(parameters[own + at :], TILE) - lanes(parameters[shared + at :], TILE))

    @inline
    def combine(self, own: int, shared: int) -> None:
        parameters = self.parameters
        for at in range(0, self.hidden, TILE):
            both = lanes(parameters[own + at :], TILE) + lanes(parameters[shared + at :], TILE)
            store(parameters[own + at :], clamp(both, -self.limit, self.limit))
