"""The class that a game's rules extend."""

from __future__ import annotations

import functools
from collections.abc import Iterable, Sequence
from typing import TYPE_CHECKING, Any, ClassVar, Self, TypeVar

import numpy as np

from plyforge.game.fields import Field, Turn
from plyforge.game.turns import players_of
from plyforge.jit.kinds import Layout, layout_of

G = TypeVar("G", bound="Game")


class Game:
    """A game's rules. Declare its fields, and write `moves`, `play` and `result`.

        class Nim(Game):
            taken = number()

            def moves(self):
                for count in (1, 2, 3):
                    if self.taken + count <= 21:
                        yield count

            def play(self, count):
                self.taken += count
                self.turn = 1 - self.turn

            def result(self):
                return -1 if self.turn == 0 else 1

    Fields start at zero, and an optional `setup` arranges the start. docs/game-class.md lists the other
    optional methods. An instance runs as plain Python; searches run a compiled copy of the class.
    """

    turn: Any = Turn(2)

    version: ClassVar[int | str] = 1
    """Change it when the rules or fields change, so that old models and books are refused."""
    repetitions: ClassVar[int | None] = None
    """The occurrence of a position that ends the game: 3 by default, or never (0) in a game of chance."""
    max_plies: ClassVar[int] = 2000
    """A game that lasts this long is drawn."""
    max_result: ClassVar[float | None] = None
    """The greatest size of `result`; sampled from random games if not declared."""
    max_moves: ClassVar[int] = 16384
    """The most moves that a position may have."""

    def __init__(self) -> None:
        vars(self)["__state__"] = bytes(layout_of(type(self)).size)
        if callable(self.setup):  # a game may have a field of that name
            self.setup()

    def setup(self) -> None:
        """Arrange the start. It is not compiled, so any Python will do."""

    if TYPE_CHECKING:

        def moves(self) -> Iterable[Any]:
            """Yield the legal moves, or at a chance node the outcomes. A finished game has none."""

        def play(self, move: Any, /) -> None:
            """Make the move in place, and set `turn`."""

        def result(self) -> Any:
            """Of a finished game, for player 0: positive if won, 0 if drawn, negative if lost.

            With `players = 1` it is the score. With three or more it is a number for each, and the greatest wins.
            """

    def __setattr__(self, name: str, value: Any) -> None:
        if name not in fields_of(type(self)):
            raise AttributeError(f"{name!r} is not a field. Declare it in the class, as in `{name} = number()`")
        super().__setattr__(name, value)

    def __copy__(self) -> Self:
        return unpack(type(self), pack(self))

    def __pack__(self) -> bytes:
        return pack(self)

    @classmethod
    def __unpack__(cls, state: bytes) -> Self:
        return unpack(cls, state)

    def __deepcopy__(self, _memo: Any) -> Self:
        return self.__copy__()

    def __repr__(self) -> str:
        values = {name: getattr(self, name) for name in fields_of(type(self))}
        shown = (f"{name}={value.tolist() if hasattr(value, 'tolist') else value}" for name, value in values.items())
        return f"{type(self).__name__}({', '.join(shown)})"

    @classmethod
    @functools.cache
    def __layout__(cls) -> Layout:
        """`turn` first, then the rest of the position's identity, then the fields that are not hashed."""
        placed = {}
        end = 0
        for hashed in (True, False):
            chosen = [field for field in fields_of(cls).values() if field.hashed == hashed]
            for field in sorted(chosen, key=lambda field: (2, 1, 4, 8).index(field.width)):
                end += -end % field.width
                placed[field.name] = end, field.kind
                end += field.width * field.count
            end += -end % 8
        return Layout(dict(placed), end)


def fields_of(game: type) -> dict[str, Field]:
    """The fields in the order of their declaration, after `turn`."""
    return _fields_of(game)


@functools.cache
def _fields_of(game: type) -> dict[str, Field]:
    found = {name: value for base in reversed(game.__mro__) for name, value in vars(base).items()}
    found["turn"] = Turn(players_of(game))
    return {name: value for name, value in found.items() if isinstance(value, Field)}


def identity_size(game: type[Game]) -> int:
    """How many of a state's first bytes say which position it is."""
    layout = layout_of(game)
    unhashed = (layout.fields[name][0] for name, field in fields_of(game).items() if not field.hashed)
    return min(unhashed, default=layout.size)


def field_columns(game: type[Game], states: bytes) -> dict[str, Any]:
    """Each field of states that lie end to end, as an array with a row for each state."""
    layout = layout_of(game)
    table = np.frombuffer(states, np.uint8).reshape(-1, layout.size)
    columns = {}
    for name, field in fields_of(game).items():
        offset = layout.fields[name][0]
        values = table[:, offset : offset + field.count * field.width].copy().view(field.dtype)
        columns[name] = values.reshape(len(table), *field.shape)
    return columns


def game_score(result: float) -> float:
    """1 for a win, a half for a draw and 0 for a loss, by whatever margin."""
    return (1 + (result > 0) - (result < 0)) / 2


def first_place_shares(results: Sequence[float]) -> list[float]:
    """For three or more players. Those who tie for the greatest result split the win."""
    firsts = [result == max(results) for result in results]
    return [is_first / sum(firsts) for is_first in firsts]


def pack(game: Game) -> bytes:
    """The state as compiled code sees it."""
    values = vars(game)
    layout = layout_of(type(game))
    state = bytearray(values["__state__"])
    for name, field in fields_of(type(game)).items():
        if name in values:
            content = field.write(values[name])
            offset = layout.fields[name][0]
            state[offset : offset + len(content)] = content
    return bytes(state)


def unpack(cls: type[G], state: bytes) -> G:
    game = object.__new__(cls)
    game.__dict__["__state__"] = state
    return game


def blank(cls: type[G]) -> G:
    """An instance with every field at zero, and `setup` not run."""
    return unpack(cls, bytes(layout_of(cls).size))
