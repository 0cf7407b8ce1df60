"""A position, with the moves that led to it."""

from __future__ import annotations

import hashlib
import re
from collections.abc import Iterator
from typing import Any, TypeAlias

from plyforge.errors import MoveError, PositionError
from plyforge.game import hooks, uncompiled
from plyforge.game.game import blank, pack
from plyforge.game.move_codes import move_of
from plyforge.game.pictures import picture_of
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE

MoveLike: TypeAlias = str | int | tuple[int, ...]  # a name, or a tuple as the class yields it

MOVES_SHOWN = 40
_UCI_POSITION = re.compile(
    r"(?:position\s++)?(?:start(?:pos)?|fen:?\s++(?P<text>.+?))(?:\smoves\b(?P<moves>.*))?", re.IGNORECASE | re.DOTALL
)
_UNKNOWN: Any = object()


class Position:
    """An immutable position. Two are equal if their hashed fields are, however they were reached.

    Moves go by their names. Code that wants speed can use the game's integers: `codes` and `play`.
    """

    __slots__ = ("_codes", "_parent", "_result", "_rules", "_state", "_last", "_ply")

    def __init__(self, rules: Rules, state: bytes | None = None, parent: Position | None = None, last: int = -1):
        self._rules = rules
        self._parent = parent
        self._last = last
        self._state: Any = rules.start if state is None else state
        self._ply: int = 0 if parent is None else parent._ply + 1
        self._codes: tuple[int, ...] | None = None
        self._result: Any = _UNKNOWN

    @classmethod
    def parse(cls, rules: Rules, text: str) -> Position:
        text = text.strip("\ufeff \t\r\n").removeprefix("'")  # a CSV file guards text with one
        if command := _UCI_POSITION.fullmatch(text):
            start = cls._from_text(rules, command["text"].strip(' "')) if command["text"] else cls(rules)
            return start.after_text(command["moves"] or "")
        return cls._from_text(rules, text)

    @classmethod
    def _from_text(cls, rules: Rules, text: str) -> Position:
        game = blank(rules.game)
        try:
            if not text:
                raise ValueError("it is empty")
            hooks.PARSE_POSITION.or_default(rules.game)(game, text)
            return cls(rules, pack(game))
        except (ValueError, OverflowError, LookupError, TypeError) as error:
            raise PositionError(
                f"Cannot read the {rules.name} position {text[:200]!r}: {str(error).rstrip('.')}. "
                f"The start is written {cls(rules).text!r}."
            ) from None

    # What it is

    @property
    def rules(self) -> Rules:
        return self._rules

    @property
    def state(self) -> bytes:
        return self._state

    @property
    def game(self) -> Any:
        """A new uncompiled instance of the game's class, to read the fields from."""
        return self._rules.instance(self._state)

    @property
    def text(self) -> str:
        return str(uncompiled.call(self.game, hooks.POSITION_TEXT))

    @property
    def turn(self) -> int:
        """A player, counted from 0, or CHANCE."""
        return self._rules.turn_of(self._state)

    @property
    def identity(self) -> int:
        """A signed 64-bit key that is the same in every release: a hash of the text, without counters."""
        size = self._rules.identity_size
        bare = Position(self._rules, self._state[:size].ljust(len(self._state), b"\0"))
        return int.from_bytes(hashlib.blake2b(bare.text.encode(), digest_size=8).digest(), "little", signed=True)

    # How it came about

    @property
    def parent(self) -> Position | None:
        return self._parent

    @property
    def ply(self) -> int:
        """How many moves and chance outcomes its history holds."""
        return self._ply

    @property
    def last_code(self) -> int:
        """The move that led here, or -1."""
        return self._last

    def line(self) -> list[Position]:
        """Every position from the first to this one."""
        return list(self._backwards())[::-1]

    def _backwards(self) -> Iterator[Position]:
        position: Position | None = self
        while position is not None:
            yield position
            position = position._parent

    @property
    def history(self) -> list[str]:
        """The names of the moves that led here."""
        line = self.line()
        return [before.name_of(after._last) for before, after in zip(line, line[1:], strict=False)]

    # How it ends

    @property
    def result(self) -> Any:
        """For player 0, or with three or more players a tuple of a number for each. None while the game goes on."""
        if self._result is _UNKNOWN:
            numbers = [int(number) if number.is_integer() else number for number in self._final_numbers()]
            self._result = tuple(numbers) if len(numbers) > 1 else numbers[0] if numbers else None
        return self._result

    def _final_numbers(self) -> list[float]:
        rules = self._rules
        if not self.codes:
            return rules.final_numbers(self._state)
        if (result := self._result_by_history()) is None:
            return []
        if rules.players == 1:  # alone there is no draw, and the score stands
            return rules.final_numbers(self._state)
        return [result] * (rules.players if rules.players > 2 else 1)

    def _result_by_history(self) -> float | None:
        rules = self._rules
        if self._ply >= rules.max_plies or (rules.has_drawn and rules.drawn(self._state)):
            return 0.0
        if rules.repetitions:
            identity = self._state[: rules.identity_size]
            same = [earlier for earlier in self._backwards() if earlier._state.startswith(identity)]
            if len(same) >= rules.repetitions:
                first = same[rules.repetitions - 1]._ply
                cycle: Any = b"".join(position._state for position in self.line()[first:]) + bytes(64)
                return rules.repeated(self._state, cycle, self._ply - first)
        return None

    @property
    def over(self) -> bool:
        return self.result is not None

    @property
    def is_decision(self) -> bool:
        """Whether a player is to move."""
        return self.turn != CHANCE and not self.over

    # Where it leads

    @property
    def codes(self) -> tuple[int, ...]:
        """The legal moves as integers. Draw rules play no part: records often go on past them."""
        if self._codes is None:
            self._codes = tuple(self._rules.legal(self._state))
        return self._codes

    @property
    def moves(self) -> list[str]:
        """The names of the legal moves, or at a chance node of the outcomes; none if the game is over."""
        return [] if self.over else [self.name_of(code) for code in self.codes]

    @property
    def probabilities(self) -> list[float]:
        """At a chance node, one for each of `codes`; elsewhere none."""
        return self._rules.probabilities(self._state, list(self.codes)) if self.turn == CHANCE else []

    def name_of(self, code: int) -> str:
        return str(uncompiled.call(self.game, hooks.MOVE_NAME, code))

    def codes_by_move(self) -> dict[Any, int]:
        """The legal moves as the class has them, integers or tuples, each with its code."""
        return {move_of(self._rules.game, code): code for code in self.codes}

    def move_of(self, name: MoveLike) -> Any:
        """The legal move with this name as the class yields it, which is what its `play` takes."""
        return move_of(self._rules.game, self.code_of(name))

    def code_of(self, name: MoveLike) -> int:
        """The legal move with this name, in any spelling that the game reads."""
        legal_moves = self.codes_by_move()
        if isinstance(name, tuple) and name in legal_moves:
            return legal_moves[name]
        text = str(name).strip()
        reason = ""
        if self._rules.has(hooks.PARSE_MOVE) and self.codes:
            try:
                if (move := self.game.parse_move(text, tuple(legal_moves))) in tuple(legal_moves):
                    return legal_moves[move]
            except MoveError:
                raise
            except (ValueError, LookupError) as error:
                reason = f" ({str(error).rstrip('.')})" if str(error) else ""
        else:
            names = {self.name_of(code): code for code in self.codes}
            folded = [code for known, code in names.items() if known.casefold() == text.casefold()]
            if text in names or len(folded) == 1:
                return names[text] if text in names else folded[0]
        legal = [self.name_of(code) for code in self.codes[:MOVES_SHOWN]] + ["..."] * (len(self.codes) > MOVES_SHOWN)
        way_out = f"Legal: {', '.join(legal)}." if legal else "The game is over."
        raise MoveError(f"{text[:80]!r} is not a legal move in {self.text}{reason}. {way_out}")

    def play(self, code: int) -> Position:
        """The position after one of `codes`."""
        if code not in self.codes:
            raise MoveError(f"The integer {code} is no legal move in {self.text}. Choose one of its `codes`.")
        return Position(self._rules, self._rules.child(self._state, code), self, code)

    def after(self, *names: MoveLike) -> Position:
        """The position after these moves."""
        position = self
        for name in names:
            position = position.play(position.code_of(name))
        return position

    def after_text(self, moves: str) -> Position:
        """The position after moves that are separated by commas or, if the game's names hold none, by spaces."""
        separator = "[,\n]" if hooks.SPACES_IN_MOVES.of(self._rules.game) else r"[,\s]"
        return self.after(*(name for name in re.split(separator, moves) if name.strip()))

    # As a Python object

    def __eq__(self, other: object) -> bool:
        size = self._rules.identity_size
        return isinstance(other, Position) and self._rules is other._rules and self._state[:size] == other._state[:size]

    def __hash__(self) -> int:
        return hash(self._state[: self._rules.identity_size])

    def __deepcopy__(self, _memo: Any) -> Position:
        return self

    def __reduce__(self) -> tuple[Any, ...]:
        line = self.line()
        return _replay, (self._rules, line[0]._state, [position._last for position in line[1:]])

    def __repr__(self) -> str:
        return f"<{self._rules.name} position {self.text!r}>"

    def _repr_svg_(self) -> str:
        return picture_of(self.game).svg()

    def __str__(self) -> str:
        return str(uncompiled.call(self.game, hooks.BOARD_TEXT))


def _replay(rules: Rules, start: bytes, codes: list[int]) -> Position:
    position = Position(rules, start)
    for code in codes:
        position = position.play(code)
    return position
