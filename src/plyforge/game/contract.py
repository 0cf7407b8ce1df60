"""The terms in which `hooks` describes what a game's class may offer, and the trial that holds a class to it."""

from __future__ import annotations

import dataclasses
import heapq
import random
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple, TypeAlias

from plyforge.game.turns import CHANCE, players_of, turn_of

CYCLE_SEARCH = 1500  # positions


@dataclasses.dataclass(frozen=True, eq=False)
class Setting:
    """A value that a game's class may state."""

    name: str
    default: Any
    meaning: str
    is_valid: Callable[[Any], bool] = lambda _value: True
    wanted: str = ""  # what `is_valid` asks for, in words
    inherited: bool = True

    def of(self, game: type) -> Any:
        return getattr(game, self.name, self.default) if self.inherited else vars(game).get(self.name, self.default)

    def is_stated(self, game: type) -> bool:
        return hasattr(game, self.name) if self.inherited else self.name in vars(game)


class Buffer(NamedTuple):
    """An array that a hook fills. It comes last among the parameters, as `out`."""

    kind: Any  # such as Float32s
    length: Callable[[type], int]
    zeroed: bool = False  # before each call


class Answer(NamedTuple):
    """All that one call of a hook gave."""

    value: Any = None  # what it returned; moves are a list
    out: list[Any] | None = None
    state: bytes | None = None  # afterwards, if the hook is one that changes it


Answers: TypeAlias = dict[tuple[Any, ...], Answer]  # by the arguments of the call


def never(_trial: Trial) -> Iterable[tuple[Any, ...]]:
    return ()


@dataclasses.dataclass(frozen=True, eq=False)
class Hook:
    """A method that Plyforge calls if a game's class has it."""

    name: str
    parameters: str  # after `self`, as a user writes them
    returns: Any  # int, float, bool, None, or list for moves
    meaning: str
    default: Callable[..., Any] | None = None  # stands in for it; without one, `meaning` says what happens
    required: bool = False
    compiled: bool = True
    changes_state: bool = False
    buffer: Buffer | None = None
    needs: Setting | None = None  # without which it is never called
    replaced_by: Hook | None = None  # a quicker form, which searches prefer
    entry: str | None = None  # of `Rules`, which reaches it; a hook without one is compiled apart, on first need
    entry_for_all: str | None = None  # with three or more players, the one that takes a number for each of them
    calls: Callable[[Trial], Iterable[tuple[Any, ...]]] = never  # the arguments to try in a position
    check: Callable[[Trial, Answers], str | None] = lambda _trial, _answers: None  # says what is wrong
    on_first_use: bool = False  # whether a new game's quick check tries it too
    verified_on_loading: bool = True  # whether a wrong signature keeps the game from loading, or only from passing

    def of(self, game: type) -> Any:
        """The class's own method, or None."""
        method = getattr(game, self.name, None)
        return method if callable(method) else None

    def or_default(self, game: type) -> Any:
        return self.of(game) or self.default

    def in_use(self, game: type) -> Hook:
        """This hook, or its quicker form if the class has that."""
        return self.replaced_by if self.replaced_by and self.replaced_by.of(game) else self

    def is_called(self, game: type) -> bool:
        return bool(self.of(game)) and (self.needs is None or self.needs.of(game) != self.needs.default)

    def is_for_all(self, game: type) -> bool:
        """Whether it gives a number for each player."""
        return bool(self.entry_for_all) and players_of(game) > 2

    @property
    def takes_move(self) -> bool:
        return self.parameters in ("move", "outcome")

    @property
    def usage(self) -> str:
        return f"def {self.name}({', '.join(filter(None, ('self', self.parameters)))})"


class Cycle(tuple[bytes, ...]):
    """The states from one occurrence of a position to a later one, both included."""


@dataclasses.dataclass
class Trial:
    """One position of a random game, in which hooks are tried."""

    game: type
    rules: Any  # Rules
    state: bytes
    moves: list[int]
    sample: list[int]  # of the moves, for what is too slow to try on all
    generator: random.Random = dataclasses.field(default_factory=lambda: random.Random(0))
    at_leisure: bool = True  # whether there is time here for the slow checks
    memory: dict[Any, Any] = dataclasses.field(default_factory=dict)  # what checks keep from earlier positions
    position: Any = None  # Position, whose parent is the position before
    picture: Any = None  # draws the position, given the steps of a part-played move

    @property
    def at_chance(self) -> bool:
        return bool(self.moves) and turn_of(self.state, players_of(self.game)) == CHANCE

    @property
    def at_decision(self) -> bool:
        return bool(self.moves) and not self.at_chance

    def children(self, state: bytes) -> list[bytes]:
        return [self.rules.child(state, move) for move in self.rules.legal(state)]

    def identity(self, state: bytes) -> bytes:
        return state[: self.rules.identity_size]

    def cycles(self) -> Iterator[Cycle]:
        """Lines that lead back to this position. Random play finds too few, so it follows the states most like it."""
        home = self.identity(self.state)
        bits = int.from_bytes(home)
        waiting: list[tuple[int, tuple[bytes, ...]]] = [(0, (self.state,))]
        seen = {home}
        while waiting and len(seen) < CYCLE_SEARCH:
            _, line = heapq.heappop(waiting)
            for child in dict.fromkeys(self.children(line[-1])):
                identity = self.identity(child)
                if identity == home:
                    yield Cycle((*line, child))
                elif identity not in seen:
                    seen.add(identity)
                    distance = (bits ^ int.from_bytes(identity)).bit_count()
                    heapq.heappush(waiting, (distance + len(line), (*line, child)))
