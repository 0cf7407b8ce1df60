"""Follows the game that the other program is playing. The protocol never says that one has ended, or how."""

from __future__ import annotations

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.players.engines.uci_text import code_of_word
from plyforge.players.seat import Seat
from plyforge.search.agent import Analysis

CLEAR_CHANCE = 0.9  # a game that stops with this chance of winning, or of losing, was resigned or adjudicated


def _continues(later: Position, earlier: Position) -> bool:
    return later.ply >= earlier.ply and later.line()[earlier.ply] is earlier


class GameTracker:
    def __init__(self, rules: Rules) -> None:
        self.rules = rules
        self.position: Position | None = Position(rules)  # None after a faulty command
        # The last `position` command: where it started, its moves, and the positions that they lead through.
        self._start = "startpos", 0
        self._names: list[str] = []
        self._line = [Position(rules)]
        self._analyses: list[Analysis] = []
        self._reached: Position | None = None  # the last position known to be of the game of those analyses

    def read(self, words: list[str], first_rank: int) -> None:
        """Obey a `position` command. It repeats the whole game, so only what is new is played."""
        self.position = None
        at = words.index("moves") if "moves" in words else len(words)
        start = " ".join(words[:at])
        names = words[at + 1 :]
        if start != "startpos" and not start.startswith("fen "):
            raise PlyforgeError("Write `position startpos` or `position fen FEN`, and then any `moves`.")
        if (start, first_rank) != self._start:
            first = Position.parse(self.rules, start.removeprefix("fen "))
            self._start = start, first_rank
            self._names = []
            self._line = [self._known(first)]
        shared = 0
        while shared < min(len(names), len(self._names)) and names[shared] == self._names[shared]:
            shared += 1
        del self._names[shared:]
        del self._line[shared + 1 :]
        for name in names[shared:]:
            self._line.append(self._line[-1].play(code_of_word(self._line[-1], name, first_rank)))
            self._names.append(name)
        self.position = self._line[-1]

    def _known(self, position: Position) -> Position:
        """Some programs send each position as a bare FEN. One that the game leads to keeps its history."""
        if self._analyses:
            last = self._analyses[-1]
            moved = last.position.play(last.code)
            for candidate in (moved, *map(moved.play, moved.codes)):
                if candidate.state == position.state:
                    return candidate
        return position

    def has_left_the_game(self) -> bool:
        return bool(self._analyses and self.position and not _continues(self.position, self._analyses[-1].position))

    def confirm(self, position: Position | None) -> None:
        """Note that the game has reached this position. One that is pondered on is only a guess."""
        if self._analyses and position and _continues(position, self._analyses[-1].position):
            self._reached = position

    def played(self, analysis: Analysis) -> None:
        self._analyses = [earlier for earlier in self._analyses if earlier.position is not analysis.position]
        self._analyses.append(analysis)
        self._reached = analysis.position.play(analysis.code)

    def finish(self, seat: Seat) -> bool:
        """Let the player learn from the game, if its result is known or clear, and say whether it was."""
        analyses = self._analyses
        end = self._reached
        self._analyses = []
        self._reached = None
        if not analyses or end is None:
            return False
        result = end.result if end.over or self.rules.players != 2 else _likely_result(analyses[-1])
        if result is None:
            return False
        line = end.line()
        made = [each for each in analyses if each.position.ply < end.ply]
        made = [each for each in made if line[each.position.ply + 1].last_code == each.code]
        for side in range(self.rules.players):
            if own := [each for each in made if each.position.turn == side]:
                seat.game_over(end, side, result, own)
        return True


def _likely_result(last: Analysis) -> float | None:
    """For player 0."""
    sign = 1 if last.position.turn == 0 else -1
    chance = last.win_chance
    if last.exact and last.value is not None:
        return sign * last.value
    if chance is None or 1 - CLEAR_CHANCE < chance < CLEAR_CHANCE:
        return None
    return sign if chance > 0.5 else -sign
