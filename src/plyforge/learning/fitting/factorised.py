"""Feature factorisation, as in NNUE trainers: inputs of one kind, such as a rook on each square, learn together.

An input's weights are its own plus those of a shared feature, which the settings call its family. An input that is
seldom seen then looks like the others of its kind, rather than like nothing. The model keeps only the sums.

With buckets there is one more level. An input shares a feature with itself in the other buckets, and that feature
belongs to the family.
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

    own_at: Ints  # for each row that has a shared feature; that feature's own entry, if any, comes later
    shared_at: Ints
    members: int

    def __init__(self, network: Network, decay: float, *seed: object) -> None:
        families = network.encoder.factors()
        buckets = network.encoder.buckets
        hidden = network.hidden
        family_count = families.max() + 1
        common_count = len(families) if buckets > 1 else 0
        super().__init__(network, decay, *seed, extra=(family_count + common_count) * hidden + TILE)
        first = self.ends[-1] + -self.ends[-1] % TILE
        members = np.flatnonzero(families >= 0)
        self.own_at = members * hidden
        self.shared_at = first + families[members] * hidden
        if buckets > 1:
            common_at = first + (family_count + np.arange(common_count)) * hidden
            self.own_at = np.concatenate([np.arange(buckets * common_count) * hidden, common_at[members]])
            self.shared_at = np.concatenate([np.tile(common_at, buckets), self.shared_at])
            # What the buckets agree on is held in common, or weight decay would wear it away in the rare ones.
            common = network.tensors()["weights"].reshape(buckets, -1).mean(axis=0)
            self.parameters[common_at[0] : common_at[0] + common.size] = common
        self.members = len(self.own_at)

    @entry
    def step(self, rate: float, samples: int) -> None:
        for index in range(self.members):
            self.separate(self.own_at[index], self.shared_at[index])
        super().step(rate, samples)
        for index in range(self.members - 1, -1, -1):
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
