"""The game as a GTP controller sees it: a board on which either colour may be told to move."""

from __future__ import annotations

import contextlib

from plyforge.errors import MoveError, PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.players.engines.gtp_dialects import PASS, Dialect, Hex, dialect_of
from plyforge.players.engines.uci_text import code_of_word, word_of


class OwnNames(Dialect):
    """For a game that the protocol does not know. Its vertices are the names of its moves."""

    size = 0

    def vertex(self, position: Position, code: int) -> str:
        return word_of(position.name_of(code))

    def code_of(self, position: Position, vertex: str) -> int | None:
        with contextlib.suppress(MoveError):
            return code_of_word(position, vertex)
        return None


class Board:
    def __init__(self, rules: Rules) -> None:
        if rules.players != 2 or rules.facts.has_chance:
            raise PlyforgeError(f"GTP is for two players without chance, which {rules.name} is not. Use ugi.")
        self.rules = rules
        self.dialect: Dialect
        try:
            self.dialect = dialect_of(rules, needs_komi=False)
        except PlyforgeError:
            self.dialect = OwnNames()
        self.position = Position(rules)
        self.earlier: list[Position] = []  # before each command that can be undone

    def clear(self, start: Position | None = None) -> None:
        self.position = start or Position(self.rules)
        self.earlier = []

    def copy_game(self, other: Board) -> None:
        """From a variant that has the same moves."""
        line = [Position(self.rules)]
        for after in other.position.line()[1:]:
            line.append(line[-1].play(after.last_code))
        self.position = line[-1]
        self.earlier = [line[position.ply] for position in other.earlier]

    def code_of(self, position: Position, vertex: str) -> int | None:
        return self.dialect.code_of(position, vertex if isinstance(self.dialect, OwnNames) else vertex.lower())

    def with_turn_of(self, side: int) -> Position | None:
        """The other colour passes if it must give way, as for a handicap, or in Othello when it has no move."""
        position = self.position
        if position.turn != side and (code := self.code_of(position, PASS)) is not None:
            position = position.play(code)
        return position if position.turn == side else None

    def reach(self, position: Position) -> None:
        self.earlier.append(self.position)
        self.position = position

    def play(self, side: int, vertex: str) -> bool:
        """Whether the move was legal. Passes may go on after the end."""
        position = self.with_turn_of(side) or self.position
        if not position.codes and vertex.lower() == PASS:
            self.reach(position)
        elif position.turn == side and (code := self.code_of(position, vertex)) is not None:
            self.reach(position.play(code))
        else:
            return False
        return True

    def answer_at_the_end(self) -> str:
        return "resign" if isinstance(self.dialect, Hex) else PASS

    def score(self) -> str | None:
        """A game that passes can end is scored as it stands."""
        position = self.position
        for _ in range(2):
            if not position.over and (code := self.code_of(position, PASS)) is not None:
                position = position.play(code)
        if not (result := position.result):
            return None if result is None else "0"
        margin = f"{abs(result):g}" if self.rules.facts.max_result != 1 else ""
        return f"{'B' if result > 0 else 'W'}+{margin}"
