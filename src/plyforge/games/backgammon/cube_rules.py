"""Backgammon with the doubling cube: one game for money, or a whole match under the Crawford rule.

For money the result is the points won, and in a match it is 1 or -1. Beavers and automatic doubles are not played, and
the cube stops at 64. In a match either player may open a game: the opening roll is X's die and then O's.
"""

from __future__ import annotations

import functools
import re
from collections.abc import Mapping, Sequence
from typing import Any, ClassVar

from plyforge.drawing.picture import Picture, Step
from plyforge.game.options import Choice, OptionError, refuse_unknown
from plyforge.game.turns import CHANCE
from plyforge.games.backgammon import cube_drawing, cubeful, evaluation, match_id, notation
from plyforge.games.backgammon.board import OFF, OPENING, arrange, move_checkers
from plyforge.games.backgammon.cube_state import CENTRED, MOST_POINTS, CubeState
from plyforge.games.backgammon.cubeful import Prospects
from plyforge.games.backgammon.match_equity import LONGEST_MATCH, SIDE, WORTHS, worth
from plyforge.games.backgammon.rules import MIXED_ROLLS, OPTIONS, ROLLS, Backgammon
from plyforge.jit import Floats, Ints

ROLL, DOUBLE, TAKE, DROP = range(1, 5)
CUBE_NAMES = {ROLL: "roll", DOUBLE: "double", TAKE: "take", DROP: "drop"}
OTHER_NAMES = {"no double": ROLL, "no redouble": ROLL, "redouble": DOUBLE, "accept": TAKE, "pass": DROP, "reject": DROP}
PLIES_A_POINT = 2000  # far more than even random play takes
CUBE_RULES = "Before you roll you may double the stake. The other side then drops, or takes and owns the cube."
TYPICAL_WIN = 1.4  # times the cube
USUAL_GAMMONS = 0.25  # of wins, where only a cubeless estimate is known


class CubeBackgammon(CubeState):
    judged_as = Backgammon
    rules_of_play: ClassVar[tuple[int, bool]]  # the match's length, and the Jacoby rule

    def setup(self) -> None:
        for side in range(2):
            arrange(self, side, OPENING)
        self.length, self.jacoby = self.rules_of_play
        self.cube = 1
        self.owner = CENTRED
        self.turn = CHANCE

    def write_moves(self, out: Ints) -> int:
        if self.is_about_cube():
            out[0], out[1] = (TAKE, DROP) if self.is_doubled() else (ROLL, DOUBLE)
            return 2
        count = super().write_moves(out)
        if not count or not self.is_contested_opening():
            return count
        for index in range(MIXED_ROLLS):
            out[count + index] = ROLLS[index] % 10 * 10 + ROLLS[index] // 10
        return count + MIXED_ROLLS

    def is_contested_opening(self) -> bool:
        return self.length != 0 and self.turn == CHANCE and self.is_opening()

    def probability(self, roll: int) -> float:
        return super().probability(roll) / (2 if self.is_contested_opening() else 1)

    def play(self, move: int) -> None:
        if self.turn == CHANCE:
            first, second = divmod(move, 10)
            self.on_roll ^= first < second
            self.roll = 10 * max(first, second) + min(first, second)
            self.turn = self.on_roll
        elif self.roll:
            self.play_checkers(move)
        elif move == DOUBLE:
            self.turn = 1 - self.on_roll
        elif move == DROP:
            self.end_game(self.on_roll, self.cube)
        else:
            if move == TAKE:
                self.cube *= 2
                self.owner = self.turn
            self.turn = CHANCE

    def play_checkers(self, play: int) -> None:
        move_checkers(self, play)
        self.roll = 0
        self.on_roll = 1 - self.on_roll
        if self.pips[1 - self.on_roll]:
            self.begin_turn()
        else:
            self.end_by_bearing_off()

    def result(self) -> int:
        lead = int(self.score[0] - self.score[1])
        return (1 if lead > 0 else -1) if self.length else lead

    # Knowledge

    def value_of(self, prospects: Prospects) -> float:
        """For the player to move, or at a chance node for the one on roll."""
        side = self.on_roll
        needs = self.needs(side)
        if self.is_contested_opening():
            is_after_crawford = min(needs) == 1 and not self.is_crawford
            return float(WORTHS[(is_after_crawford * SIDE + needs[0]) * SIDE + needs[1]])
        efficiency = cubeful.efficiency_of(self)
        doubled = 0.0
        if self.is_about_cube():
            taken = cubeful.taken_equity(WORTHS, needs, self.cube, prospects, efficiency)
            doubled = min(taken, worth(WORTHS, needs, self.cube))
            if self.is_doubled():
                return -doubled
        access = self.has_access(side), self.has_access(1 - side)
        rolled = cubeful.equity(WORTHS, needs, self.cube, access, self.counts_gammons(), prospects, efficiency)
        return max(rolled, doubled) if self.is_about_cube() else rolled

    def value_from_chances(self, chances: Floats) -> float:
        can_win_more = not self.checkers[1 - self.on_roll, OFF]
        can_lose_more = not self.checkers[self.on_roll, OFF]
        prospects = cubeful.prospects_of(
            chances[2],
            chances[3] * can_win_more,
            chances[4] * can_win_more,
            (1 - chances[1]) * can_lose_more,
            (1 - chances[0]) * can_lose_more,
        )
        return self.value_of(prospects)

    def value_from_points(self, points: float) -> float:
        """From a cubeless estimate, with the usual share of gammons wherever one is still possible."""
        won = 0.0 if self.checkers[1 - self.on_roll, OFF] else USUAL_GAMMONS
        lost = 0.0 if self.checkers[self.on_roll, OFF] else USUAL_GAMMONS
        chance = (points + 1 + lost) / (2 + won + lost)
        return self.value_of((min(max(chance, 0.0), 1.0), won, 0.0, lost, 0.0))

    def evaluate(self) -> float:
        return self.value_from_points(evaluation.evaluate(self))

    def material_balance(self) -> float:
        return self.value_from_points(super().material_balance())

    def typical_stake(self) -> float:
        needs = self.needs(self.on_roll)
        return TYPICAL_WIN * (worth(WORTHS, needs, self.cube) - worth(WORTHS, needs, -self.cube)) / 2

    def depth_from_here(self, depth: int) -> int:
        """The cube takes no depth, and the table knows more of the next game than a search could find."""
        return 0 if self.is_contested_opening() else depth + self.is_about_cube()

    def move_priority(self, move: int) -> int:
        return super().move_priority(move) if self.roll else 0

    # Notation

    def move_name(self, move: int) -> str:
        return CUBE_NAMES[move] if self.is_about_cube() else super().move_name(move)

    def parse_move(self, text: str, legal: Sequence[int]) -> int:
        if self.is_about_cube():
            known = {name: move for move, name in CUBE_NAMES.items()} | OTHER_NAMES
            word = " ".join(text.lower().split())
            if (move := known.get(word) or known.get(word[:-1]) or known.get(word.removesuffix("es"), 0)) not in legal:
                raise ValueError("the cube comes first")
            return move
        move = super().parse_move(text, legal)
        first, second = map(int, re.findall(r"\d", text)) if self.is_contested_opening() else (0, 0)
        return 10 * first + second or move

    def position_text(self) -> str:
        return match_id.position_text(self)

    def parse_position(self, text: str) -> None:
        match_id.parse_position(self, text, *self.rules_of_play)

    def xgid(self) -> str:
        return match_id.xgid(self)

    def board_text(self) -> str:
        return f"{notation.board_text(self)}\n{cube_drawing.caption(self)}\n{self.xgid()}"

    def status_text(self) -> str:
        if self.has_legal_move():
            return f"The cube is offered at {2 * self.cube}." if self.is_doubled() else ""
        last_game = "The double was dropped." if self.pips[0] and self.pips[1] else super().status_text()
        if self.length:
            return f"{last_game} The match ends {max(self.score)} to {min(self.score)}."
        return f"{last_game} The cube stands at {self.cube}."

    def __stake__(self) -> int:
        return 1 if self.length else int(self.cube)

    def board_picture(self, picture: Picture) -> None:
        cube_drawing.draw(self, picture)

    def move_steps(self, move: int) -> list[Step]:
        return super().move_steps(move) if self.roll else []

    def next_steps(self, taken: Sequence[Step], legal: Sequence[int]) -> tuple[list[int], list[Step]]:
        return super().next_steps(taken, legal) if self.roll else ([] if taken else list(legal), [])


@functools.cache
def _variant(length: int, jacoby: bool) -> type[Backgammon]:
    choice = Choice({"cube": True, "match": length, "jacoby": jacoby})
    for name, default in OPTIONS.items():
        choice.declare(name, default)
    members = {
        "__module__": __name__,
        "__doc__": f"{f'A match to {length}' if length else 'Backgammon for money'}. {CUBE_RULES}",
        "__options__": choice.declared,
        "__remake__": (_variant, (length, jacoby)),
        "game_name": Backgammon.game_name,
        "runtime_checks": False,
        "rules_of_play": (length, jacoby),
        "max_result": 1 if length else MOST_POINTS,
        "max_plies": PLIES_A_POINT * (length + 2),
    }
    return type(CubeBackgammon.__name__, (CubeBackgammon,), members)


def variant(given: Mapping[str, Any]) -> type[Backgammon]:
    """A match has the cube whatever `cube` says, and so has a game under the Jacoby rule."""
    choice = Choice(given)
    cube, length, jacoby = (choice.declare(name, default) for name, default in OPTIONS.items())
    refuse_unknown(Backgammon.game_name, given, choice.declared)
    if length not in range(LONGEST_MATCH + 1):
        raise OptionError(f"The option match must be from 1 to {LONGEST_MATCH} points, or 0 for none, not {length}.")
    if length and jacoby:
        raise OptionError("The Jacoby rule is for money games alone. Leave out either jacoby or match.")
    return _variant(length, jacoby) if cube or length or jacoby else Backgammon
