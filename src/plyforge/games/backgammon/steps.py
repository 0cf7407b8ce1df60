"""A play, a die at a time and in any order, as a person makes it on the picture.

A spot is a point by player 0's number for it, or `bar` or `off` and the player, as in `bar 1`.
"""

from __future__ import annotations

import functools
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from plyforge.drawing.picture import Step
from plyforge.games.backgammon.board import BAR, HOME_EDGE, OFF, BackgammonState
from plyforge.games.backgammon.notation import PLACE_NAMES, steps_of


def spot_name(side: int, place: int) -> str:
    return f"{PLACE_NAMES[place]} {side}" if place in PLACE_NAMES else str(BAR - place if side else place)


class Part(NamedTuple):
    """A turn that is partly played."""

    side: int
    own: tuple[int, ...]
    other: tuple[int, ...]
    dice: tuple[int, ...]  # still to play

    def moved(self, source: int, target: int, dice: tuple[int, ...] = ()) -> Part:
        own = list(self.own)
        other = list(self.other)
        own[source] -= 1
        own[target] += 1
        if target != OFF and other[BAR - target]:
            other[BAR - target] = 0
            other[BAR] += 1
        return Part(self.side, tuple(own), tuple(other), dice)

    def following(self) -> Iterator[tuple[Step, Part]]:
        """What one die can do, whatever becomes of the others."""
        places = [place for place in range(BAR, OFF, -1) if self.own[place]]
        for die in sorted(set(self.dice)):
            at = self.dice.index(die)
            for source in places[:1] if self.own[BAR] else places:
                bears_off = places[0] <= HOME_EDGE and source in (die, places[0])
                if self.other[BAR - source + die] < 2 if source > die else bears_off:
                    target = max(source - die, OFF)
                    step = spot_name(self.side, source), spot_name(self.side, target)
                    yield step, self.moved(source, target, self.dice[:at] + self.dice[at + 1 :])


def dice_of(roll: int) -> tuple[int, ...]:
    return divmod(roll, 10) * (1 if roll % 11 else 2) if roll else ()


def part_played(game: BackgammonState, taken: Sequence[Step] = ()) -> Part | None:
    """None if the steps cannot be played."""
    rows = game.checkers.tolist()
    side = game.on_roll
    part: Part | None = Part(side, tuple(rows[side]), tuple(rows[1 - side]), dice_of(game.roll))
    for step in taken:
        part = part and next((after for each, after in part.following() if each == step), None)
    return part


@functools.lru_cache(maxsize=16)
def _plays_by_end(start: Part, legal: tuple[int, ...]) -> dict[Part, int]:
    ends = {}
    for play in legal:
        part = start._replace(dice=())
        for source, target in steps_of(play):
            part = part.moved(source, target)
        ends[part] = play
    return ends


def next_steps(game: BackgammonState, taken: Sequence[Step], legal: Sequence[int]) -> tuple[list[int], list[Step]]:
    """The play that is complete, or else the steps after which a legal play can still be completed."""
    plays = _plays_by_end(part_played(game), tuple(legal))
    part = part_played(game, taken)

    @functools.cache
    def can_finish(part: Part) -> bool:
        following = [after for _, after in part.following()]
        return any(map(can_finish, following)) if following else part._replace(dice=()) in plays

    if part is None or not can_finish(part):
        return [], []
    steps = list(dict.fromkeys(step for step, after in part.following() if can_finish(after)))
    return [] if steps else [plays[part._replace(dice=())]], steps
