"""Ranges, which are three numbers and take no memory."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np

from plyforge.jit.runtime.hashing import range_key
from plyforge.jit.runtime.sequences import Sequence, length_of_range, position, slice_bounds
from plyforge.jit.runtime.support import (
    ABSENT,
    StandIn,
    as_index,
    bundle,
    expanded,
    implements,
    stands_in_for,
)


@implements(range)
@expanded
def _range(start: Any, stop: Any = ABSENT, step: Any = 1) -> Any:
    if stop is ABSENT:
        return bundle(range, 0, as_index(start), 1)
    if step == 0:
        raise ValueError("the step of a range must not be zero")
    return bundle(range, as_index(start), as_index(stop), as_index(step))


@stands_in_for(range)
class Range(StandIn):
    def __iter__(self: Any) -> Iterator[int]:
        index = self.start
        stop = self.stop
        step = self.step
        while index < stop if step > 0 else index > stop:
            yield index
            index += step

    @expanded
    def __len__(self: Any) -> int:
        return length_of_range(self.start, self.stop, self.step)

    @expanded
    def __reversed__(self: Any) -> Iterator[int]:
        backwards = bundle(range, self.start + (len(self) - 1) * self.step, self.start - self.step, -self.step)
        return Range.__iter__(backwards)

    @expanded
    def __contains__(self: Any, item: Any) -> Any:
        if not isinstance(item, (int, float, np.number)):
            return False
        inside = self.start <= item < self.stop if self.step > 0 else self.stop < item <= self.start
        return inside and (item - self.start) % self.step == 0

    def __getitem__(self: Any, index: Any) -> Any:
        if not isinstance(index, slice):
            return self.start + position(index, len(self)) * self.step
        first, step, count = slice_bounds(index, len(self))
        start = self.start + first * self.step
        return range(start, start + count * step * self.step, step * self.step)

    def __eq__(self: Any, other: Any) -> Any:
        return range_key(self) == range_key(other) if isinstance(other, range) else NotImplemented

    def __hash__(self: Any) -> int:
        return hash(range_key(self))

    index = Sequence.index
    count = Sequence.count
