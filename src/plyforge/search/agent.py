"""What every kind of player offers, whether it searches, guesses or asks another program."""

from __future__ import annotations

import functools
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any, ClassVar

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import MOST_PLAYERS
from plyforge.jit.limits import Control, Limits
from plyforge.settings import Declaration, Range

ALL_MOVES = 1 << 30
ANY_NUMBER = range(1, MOST_PLAYERS + 1)  # of players


@dataclass(frozen=True)
class Request:
    """What to find out about a position. The first limit that is reached ends the search."""

    depth: int | None = None
    nodes: int | None = None
    time: float | None = None
    aim: float | None = None  # with a clock, about how many seconds to spend; `time` is then the most
    lines: int = 1  # how many of the best moves get a true value
    among: tuple[int, ...] = ()  # the only moves to consider
    always_search: bool = False  # even if there is only one move
    report: Callable[[Analysis], None] | None = None  # hears of each finished iteration
    control: Control | None = None
    book_first: bool = False  # a book may answer in spite of `always_search`
    lenient: bool = False  # an outside engine that does not keep to `among` forfeits nothing
    until: Callable[[int], bool] | None = None  # is asked after each depth whether that is enough

    def leaves_no_choice(self, position: Position) -> bool:
        """Whether there is only one move, and no call to search it."""
        return len(self.among or position.codes) == 1 and self.lines == 1 and not self.always_search


def why_stopped(limits: Limits) -> str:
    """Which limit has ended a search."""
    if limits.nodes >= limits.max_nodes:
        return "node limit"
    return "time limit" if limits.late else "stopped"


@dataclass(frozen=True)
class Line:
    """A move with the play expected to follow it. Values are for the side to move at its start."""

    codes: tuple[int, ...]
    value: float | None = None  # in the game's units
    exact: bool = False  # the first line of an analysis is exact only if no other move can be better
    estimate: float | None = None  # in the evaluator's units; None if `value` is a result, or is not ours
    plies_to_result: int | None = None  # of a forced win or loss
    chance: Callable[[], float] | None = field(default=None, repr=False, compare=False)

    @property
    def win_chance(self) -> float | None:
        """The expected score, a draw counting half."""
        return self.chance() if self.chance else None

    def names(self, position: Position) -> list[str]:
        names = []
        for code in self.codes:
            if code not in position.codes:  # a hash collision, or an outside engine's slip
                break
            names.append(position.name_of(code))
            position = position.play(code)
        return names


@dataclass(frozen=True)
class Analysis:
    """A player's answer about one position."""

    position: Position
    lines: tuple[Line, ...]  # the best first
    depth: int = 0
    nodes: int = 0
    seconds: float = 0.0
    reason: str = ""  # why the search ended, or where the move came from
    cube: dict[str, Any] | None = field(default=None, compare=False)  # from `analyse`, at a cube decision in backgammon

    @property
    def code(self) -> int:
        return self.lines[0].codes[0]

    @property
    def move(self) -> str:
        return self.position.name_of(self.code)

    @property
    def value(self) -> float | None:
        """The value for the side to move, in the game's units. It is None from a player that has no opinion."""
        return self.lines[0].value

    @property
    def exact(self) -> bool:
        """Whether `value` is the result with best play, proven to the end of the game."""
        return self.lines[0].exact

    @property
    def win_chance(self) -> float | None:
        return self.lines[0].win_chance

    @functools.cached_property
    def pv(self) -> list[str]:
        return self.lines[0].names(self.position)

    @property
    def values(self) -> dict[str, float | None]:
        """The value of each move, for as many moves as were asked for."""
        return {self.position.name_of(line.codes[0]): line.value for line in self.lines}

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        names = "move", "value", "exact", "depth", "nodes", "seconds", "pv", "win_chance", "reason"
        found = {"position": self.position.text} | {name: getattr(self, name) for name in names}
        return found | ({"cube": self.cube} if self.cube else {})

    def __str__(self) -> str:
        value = "" if self.value is None else f" ({self.value:+.4g}{', exact' if self.exact else ''})"
        return f"{self.move}{value}, depth {self.depth}, {self.nodes:,} nodes: {' '.join(self.pv)}"


class Agent:
    """A player at work on one game at a time, in one thread.

    It is made as `Kind(rules, model, **options)`, or without `model` if `evaluates` is false.
    """

    options: ClassVar[Mapping[str, Declaration]] = {}  # its own keys; one that ends in a dot takes any ending
    evaluates: ClassVar[bool] = True
    handles_chance: ClassVar[bool] = True
    players: ClassVar[range] = range(2, 3)  # the numbers of players that it can serve

    @staticmethod
    def default_eval(rules: Rules) -> str | None:
        """The evaluator for a player that names none; None stands for `builtin`, else `zero`."""
        return None

    @staticmethod
    def tunable(rules: Rules) -> dict[str, Range]:
        """The settings that `tune` takes unless it is told others."""
        return {}

    def think(self, position: Position, request: Request) -> Analysis:
        """Choose a move. The position is a decision in a game that is not over."""
        raise NotImplementedError

    def warm_up(self) -> None:
        """Compile whatever `think` will need, off the clock."""

    def new_game(self, seed: int) -> None:
        """Forget the last game, so that the next depends on nothing but the seed."""

    def game_over(self, end: Position, side: int, result: Any, analyses: list[Analysis]) -> None:
        """Learn from a game played as `side`. The result is player 0's; the analyses are this agent's own."""

    def last_lessons(self) -> list[str]:
        """What `game_over` has just learned, in sentences."""
        return []

    def close(self) -> None:
        """Release child processes and files."""

    def __enter__(self) -> Any:
        return self

    def __exit__(self, *_error: object) -> None:
        self.close()


class Wrapper(Agent):
    """An agent that passes everything on to another. A subclass changes what it likes."""

    def __init__(self, inner: Agent) -> None:
        self.inner = inner

    def think(self, position: Position, request: Request) -> Analysis:
        return self.inner.think(position, request)

    def warm_up(self) -> None:
        self.inner.warm_up()

    def new_game(self, seed: int) -> None:
        self.inner.new_game(seed)

    def game_over(self, end: Position, side: int, result: float, analyses: list[Analysis]) -> None:
        self.inner.game_over(end, side, result, analyses)

    def last_lessons(self) -> list[str]:
        return self.inner.last_lessons()

    def close(self) -> None:
        self.inner.close()


class ForfeitError(PlyforgeError):
    """A player hung, died, raised or moved illegally. In a match it loses that game and plays on."""
