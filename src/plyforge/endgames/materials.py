"""The materials, such as king and queen against king, and how the positions of each are numbered.

A group is one side's pieces of one kind. A position's number has a digit for each group, the rank of its set of squares
among all such sets, and last a bit that says whether the weaker side moves. Men and pawns give the highest digits. So
the positions that differ only by moves that can be taken back lie together, in a slice, and lead only to later slices.
"""

from __future__ import annotations

import dataclasses
import functools
import itertools
import math
from typing import NamedTuple, TypeAlias

import numpy as np

from plyforge.endgames.pieces import Kind, Pieces

Counts: TypeAlias = tuple[int, ...]  # of one side's pieces, by kind

UPSIDE_DOWN = 56  # from one side's squares to the other's, on a board that has symmetries


@functools.cache
def sets_of(squares: range, count: int) -> np.ndarray:
    """Every set of so many squares, as bits, in rising order."""
    sets = (sum(1 << square for square in chosen) for chosen in itertools.combinations(squares, count))
    return np.sort(np.fromiter(sets, np.uint64))


class Group(NamedTuple):
    side: int  # 0 for the stronger
    number: int  # of its kind
    kind: Kind
    pieces: int


class Leading(NamedTuple):
    """The first group is turned so that its set is the greatest, which spares the rest of its sets."""

    sets: np.ndarray  # those that are left
    digits: np.ndarray  # for each of all sets, the place among those of its greatest image
    turns: np.ndarray  # for each of all sets, a bit for each symmetry that gives that image


@dataclasses.dataclass(frozen=True)
class Material:
    game: Pieces
    strong: Counts
    weak: Counts

    @property
    def name(self) -> str:
        sides = (zip(self.game.kinds, counts, strict=True) for counts in (self.strong, self.weak))
        return "v".join("".join(kind.letter * count for kind, count in side) for side in sides)

    @property
    def pieces(self) -> int:
        return sum(self.strong + self.weak)

    @functools.cached_property
    def groups(self) -> list[Group]:
        groups = [
            Group(side, number, kind, counts[number])
            for side, counts in enumerate((self.strong, self.weak))
            for number, kind in enumerate(self.game.kinds)
        ]
        return sorted((group for group in groups if group.pieces), key=lambda group: group.kind.reach > 0)

    @property
    def stage(self) -> tuple[int, int]:
        """A capture or a promotion leads to an earlier one."""
        return self.pieces, sum(group.pieces for group in self.groups if not group.kind.reach)

    @property
    def is_turned(self) -> bool:
        return len(self.game.symmetries) > 1

    @functools.cached_property
    def leading(self) -> Leading:
        first = self.groups[0]
        sets = sets_of(first.kind.squares, first.pieces)
        images = np.zeros((len(self.game.symmetries) if first.kind.reach else 2, len(sets)), np.uint64)
        for image, squares in zip(images, square_images(self.game)[:, first.side], strict=False):
            for square in first.kind.squares:
                image |= (sets >> square & 1) << int(squares[square])
        greatest = images.max(axis=0)
        turns = (images == greatest).T @ (1 << np.arange(len(images)))
        left = np.unique(greatest)
        return Leading(left, np.searchsorted(left, greatest), turns)

    def sets(self, place: int) -> np.ndarray:
        """Of one group, by their digits."""
        group = self.groups[place]
        return self.leading.sets if self.is_turned and place == 0 else sets_of(group.kind.squares, group.pieces)

    @functools.cached_property
    def radixes(self) -> list[int]:
        radixes = [math.comb(len(group.kind.squares), group.pieces) for group in self.groups]
        return [len(self.leading.sets), *radixes[1:]] if self.is_turned else radixes

    @property
    def size(self) -> int:
        return 2 * math.prod(self.radixes)

    @property
    def slice_size(self) -> int:
        return 2 * math.prod(radix for radix, group in zip(self.radixes, self.groups, strict=True) if group.kind.reach)

    @property
    def most_edges(self) -> int:
        """Within a slice. Each side moves in half of its positions."""
        return self.slice_size // 2 * sum(group.pieces * group.kind.reach for group in self.groups)


def square_images(game: Pieces) -> np.ndarray:
    """By symmetry, side and square."""
    views = (0, UPSIDE_DOWN)
    return np.array([[[turn(at ^ view) ^ view for at in range(64)] for view in views] for turn in game.symmetries])


def sides_of(game: Pieces, most: int) -> list[Counts]:
    """All that one side can have, the weakest first."""
    choices = ((1,) if kind.is_single else range(most + 1) for kind in game.kinds)
    sides = (counts for counts in itertools.product(*choices) if sum(counts) <= most)
    return sorted(sides, key=lambda counts: (sum(counts), counts))


def materials_of(game: Pieces, most: int) -> list[Material]:
    """Each after all that it can lead to."""
    pairs = itertools.combinations_with_replacement(sides_of(game, most), 2)
    materials = (Material(game, strong, weak) for weak, strong in pairs)
    return sorted((each for each in materials if 0 < each.pieces <= most), key=lambda each: each.stage)
