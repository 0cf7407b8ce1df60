"""The positions that `solve` has proven something about, in the order of their keys."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.game.position import Position
from plyforge.game.rules import Rules, State
from plyforge.jit import Floats, Int32s, Ints, entry
from plyforge.search.path import GOES_ON
from plyforge.solving.keys import keys_of
from plyforge.solving.tables import Bounds, Tables

ABSENT = -1
NO_DISTANCE = -1


class Solved(Tables):
    keys: Ints
    lows: Floats  # bounds on player 0's result
    highs: Floats
    plies: Int32s  # which the game must still be allowed to last, or NO_DISTANCE
    count: int
    key_words: int  # of a state; fewer than all if its counters are left out

    def __init__(self, rules: Rules, key_words: int, tensors: Tensors) -> None:
        super().__init__(rules=rules, key_words=key_words, count=len(tensors["keys"]), look_up=self.result_of)
        self.keys = tensors["keys"].astype(np.int64, copy=False)
        self.lows = tensors["lows"].astype(np.float64, copy=False)
        self.highs = tensors.get("highs", self.lows).astype(np.float64, copy=False)
        self.plies = tensors.get("plies", np.full(self.count, NO_DISTANCE, np.int32)).astype(np.int32, copy=False)
        if not len(self.lows) == len(self.highs) == len(self.plies) == self.count or not 0 < key_words <= rules.words:
            raise ValueError("its parts do not fit together")

    @classmethod
    def empty(cls, rules: Rules) -> Solved:
        return cls(rules, rules.words, {"keys": np.zeros(0, np.int64), "lows": np.zeros(0)})

    def tensors(self) -> Tensors:
        highs = {} if self.highs is self.lows else {"highs": self.highs}
        plies = {"plies": self.plies} if self.knows_distances else {}
        return {"keys": self.keys, "lows": self.lows, **highs, **plies}

    @property
    def knows_distances(self) -> bool:
        return self.count > 0 and bool(self.plies[0] != NO_DISTANCE)

    @property
    def heeds_counters(self) -> bool:
        rules = self.rules
        return self.key_words == rules.words or not rules.has_drawn

    @entry
    def place_of(self, state: State) -> int:
        key, _ = keys_of(state, self.key_words)
        first = 0
        end = self.count
        while first < end:
            middle = (first + end) // 2
            if self.keys[middle] < key:
                first = middle + 1
            else:
                end = middle
        return first if first < self.count and self.keys[first] == key else ABSENT

    @entry
    def result_of(self, state: State, plies_allowed: int) -> float:
        place = self.place_of(state)
        if place == ABSENT or self.lows[place] != self.highs[place] or self.plies[place] > plies_allowed:
            return GOES_ON
        return float(self.lows[place])

    def bounds(self, position: Position) -> Bounds:
        place = self.place_of(position.state)  # type: ignore[arg-type]
        if place == ABSENT or self.plies[place] > position.rules.max_plies - position.ply:
            return Bounds()
        plies = None if self.plies[place] == NO_DISTANCE else int(self.plies[place])
        return Bounds(float(self.lows[place]), float(self.highs[place]), plies)
