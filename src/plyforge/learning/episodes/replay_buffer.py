"""The examples that a fitter draws from."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.jit import aligned_zeros


class ReplayBuffer:
    """Named columns with a row for each example. Once it is full, a new example replaces the oldest."""

    def __init__(self, capacity: int, like: Tensors) -> None:
        """The columns have the names, types and widths of those in `like`."""
        self.capacity = capacity
        self.added = 0  # in all
        # Compiled code may read a little past a state, so there is a spare row.
        self._columns = {
            name: aligned_zeros((capacity + 1, *column.shape[1:]), column.dtype) for name, column in like.items()
        }

    def __len__(self) -> int:
        return min(self.added, self.capacity)

    def __getitem__(self, name: str) -> np.ndarray:
        """The filled rows of a column, without a copy."""
        return self._columns[name][: len(self)]

    def add(self, examples: Tensors) -> None:
        count = len(examples["states"])
        rows = np.arange(self.added, self.added + count)[-self.capacity :] % self.capacity
        for name, column in self._columns.items():
            column[rows] = examples[name][-self.capacity :]
        self.added += count

    def tensors(self) -> Tensors:
        return {name: self[name] for name in self._columns}

    def drawn(self, count: int, seed: int) -> Tensors:
        """A copy of so many random examples, or of all if there are no more."""
        rows = np.sort(np.random.default_rng(seed).choice(len(self), min(count, len(self)), replace=False))
        return {name: column[rows] for name, column in self._columns.items()}

    def restore(self, tensors: Tensors, added: int) -> None:
        self.added = added
        for name in self._columns:
            self[name][:] = tensors[name]
