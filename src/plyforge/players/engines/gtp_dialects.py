"""What the Go Text Protocol says differently in each game, and which game a class's rules are.

Go and Hex are classes that users write, so they are known by how they behave in a few trial games, and not by name.
"""

from __future__ import annotations

import math
import numbers
import string
import sys
from collections.abc import Iterator
from typing import ClassVar

from plyforge.errors import PlyforgeError
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.players.engines.outside import legal_code
from plyforge.players.engines.stone_board import Point, StoneBoard

PASS = "pass"


class Dialect:
    game: ClassVar[str]  # as `set_game` names it
    example: ClassVar[str]
    set_up: ClassVar[str | None] = None  # the command that takes a position's text
    cleanup: ClassVar[str | None] = None  # a `genmove` that does not pass while dead stones remain
    paces_itself: ClassVar[bool] = True  # no clock is sent unasked, since GNU Go raises its level to fill one
    resigning_forfeits: ClassVar[bool] = False
    on_refusal: ClassVar[str | None] = None  # what to do about a refused move; with None, it is the engine's failure
    size: int

    def size_commands(self) -> list[str]:
        """Ways to give the board's size, of which the engine must accept one."""
        return [f"boardsize {self.size}"]

    def trial_commands(self) -> list[str]:
        """Commands that an engine for another game would refuse."""
        return []

    def settings(self) -> list[str]:
        """Commands that follow `clear_board`."""
        return []

    def time_command(self, seconds: int) -> str:
        """For so many seconds a move: no main time, and a period for each stone."""
        return f"time_settings 0 {seconds} 1"

    def vertex(self, position: Position, code: int) -> str:
        """The engine's name for a move, in lower case."""
        raise NotImplementedError

    def code_of(self, position: Position, vertex: str) -> int | None:
        """The legal move that the engine means, if there is one."""
        return next((code for code in position.codes if self.vertex(position, code) == vertex), None)


class Othello(Dialect):
    game = "Othello"
    example = "gtp:cmd=gtp-rhino -l 3"
    set_up = "grhino-setup_board"
    paces_itself = False
    resigning_forfeits = True  # the result is a count of discs, which an unfinished game does not have
    size = 8

    def time_command(self, seconds: int) -> str:
        """Where there are periods, Edax takes the main time as that of each move, and would have none."""
        return f"time_settings {seconds} {seconds} 1"

    def vertex(self, position: Position, code: int) -> str:
        return position.name_of(code).lower()

    def code_of(self, position: Position, vertex: str) -> int | None:
        return legal_code(position, vertex)  # the game reads several spellings of a pass


class StoneDialect(Dialect):
    """A game whose moves are named by the point that they fill."""

    letters: ClassVar[str]

    def __init__(self, board: StoneBoard) -> None:
        if board.size > len(self.letters):
            raise PlyforgeError(
                f"GTP has names for {len(self.letters)} columns in {self.game}, and this board has {board.size}. "
                "Use a smaller board, or choose another player."
            )
        self.board = board
        self.size = board.size

    def vertex(self, position: Position, code: int) -> str:
        known = self.board.point_of[position.turn]
        if code not in known:
            raise PlyforgeError(
                f"GTP has no name for the move {position.name_of(code)} in {position.text}. "
                "Give each point, and the pass, the same integer throughout a game."
            )
        point = known[code]
        return PASS if point is None else self.name_of(*point)

    def name_of(self, row: int, column: int) -> str:
        raise NotImplementedError


class Go(StoneDialect):
    game = "Go"
    example = "gtp:cmd=gnugo --mode gtp"
    letters = string.ascii_lowercase.replace("i", "")
    cleanup = "kgs-genmove_cleanup"
    on_refusal = "Start the engine with the game's rules for suicide and ko, as in gnugo --allow-all-suicide."

    def __init__(self, board: StoneBoard, komi: float | None) -> None:
        super().__init__(board)
        if komi is None:
            komi = _komi_in_play(board)
        self.komi = _declared_komi(board.start.rules) if komi is None else komi
        if not math.isfinite(self.komi):
            raise PlyforgeError(f"komi must be a number of points, not {self.komi}. Write, for example, komi=7.5.")

    @staticmethod
    def is_played_on(board: StoneBoard) -> bool:
        """Whether a stone in the corner can be captured, and play then goes on with a pass."""
        position = board.after([(0, 1), (0, 0), (1, 0), None])
        return position is not None and not position.over and board.is_empty(position, (0, 0))

    def settings(self) -> list[str]:
        return [f"komi {self.komi:g}"]

    def name_of(self, row: int, column: int) -> str:
        return f"{self.letters[column]}{self.size - row}"


def _results_by_lead(board: StoneBoard, player: int) -> Iterator[tuple[int, float]]:
    """Black's lead in area, and the result, of games in which one player adds stones while the other passes.

    The stones grow from opposite corners and the empty points touch both, so the lead in area is that in stones.
    """
    points = board.points[::-1] if player else board.points
    position = board.after([board.points[0], board.points[-1]])
    for added, point in enumerate(points[1 : -board.size]):
        end = board.after([None, None], position) if position else None
        if position is None or end is None or end.codes:
            return
        yield -added if player else added, end.result or 0
        position = board.after([point] if position.turn == player else [None, point], position)


def _komi_in_play(board: StoneBoard) -> float | None:
    """The lead in area at which Black's losses turn into wins. Rules that count territory have none."""
    results = dict(_results_by_lead(board, 0)) | dict(_results_by_lead(board, 1))
    losses = [lead for lead, result in results.items() if result < 0]
    draws = [lead for lead, result in results.items() if result == 0]
    wins = [lead for lead, result in results.items() if result > 0]
    if not losses or not wins or len(draws) > 1 or min(wins) - max(losses) != 1 + len(draws):
        return None
    return (max(losses) + min(wins)) / 2


def _declared_komi(rules: Rules) -> float:
    for cls in rules.game.__mro__:
        for home in (cls, sys.modules.get(cls.__module__)):
            komi = vars(home).get("KOMI") if home else None
            if isinstance(komi, numbers.Real):
                return float(komi)
    raise PlyforgeError(
        f"Cannot tell the komi of {rules.name}: its results do not show one, and it has no constant KOMI. "
        "Give the player the key komi, as in gtp:cmd=gnugo --mode gtp,komi=7.5."
    )


class Hex(StoneDialect):
    """To an engine, Black moves first and joins row 1 to the last row, and b1 touches a2."""

    game = "Hex"
    example = "gtp:cmd=mohex"
    letters = string.ascii_lowercase
    on_refusal = "Check that the command starts a Hex engine."

    def __init__(self, board: StoneBoard, transposed: bool, mirrored: bool) -> None:
        super().__init__(board)
        self.transposed = transposed
        self.mirrored = mirrored
        reply = board.after(board.points[:1])
        if reply and len(reply.codes) != len(board.points) - 1:
            raise PlyforgeError(
                f"{board.start.rules.name} has a move that fills no cell, such as a swap, and a GTP engine cannot be "
                "told of it. Use rules without that move, or choose another player."
            )

    @staticmethod
    def orientation(board: StoneBoard) -> tuple[bool, bool] | None:
        """Whether the field is transposed and mirrored, from the straight chains that win for the first player.

        In Hex, those are either the columns or the rows, and one of the two diagonals.
        """
        line = range(board.size)
        column = _wins(board, [(at, 1) for at in line])
        row = _wins(board, [(1, at) for at in line])
        falling = _wins(board, [(at, at) for at in line])
        rising = _wins(board, [(at, board.size - 1 - at) for at in line])
        return (row, falling) if column != row and falling != rising else None

    def size_commands(self) -> list[str]:
        return [*super().size_commands(), f"boardsize {self.size} {self.size}"]

    def trial_commands(self) -> list[str]:
        return ["clear_board", "play black i1"] if "i" in self.letters[: self.size] else []  # Go has no column I

    def name_of(self, row: int, column: int) -> str:
        if self.transposed:
            row, column = column, row
        if self.mirrored:
            column = self.size - 1 - column
        return f"{self.letters[column]}{row + 1}"


def _wins(board: StoneBoard, chain: list[Point]) -> bool:
    """Whether the first player wins with the last stone of a chain. The other has too few stones to join any sides."""
    elsewhere = [point for point in board.points if point not in chain]
    turns = [point for pair in zip(chain, elsewhere, strict=False) for point in pair]
    end = board.after(turns[:-1])
    return end is not None and (end.result or 0) > 0


def dialect_of(rules: Rules, komi: float | None = None, needs_komi: bool = True) -> Dialect:
    board = StoneBoard.of(rules)
    dialect: Dialect
    if rules.name == "othello":
        dialect = Othello()
    elif board and Go.is_played_on(board):
        return Go(board, komi if needs_komi else 0.0)
    elif board and (orientation := Hex.orientation(board)):
        dialect = Hex(board, *orientation)
    else:
        raise PlyforgeError(
            f"A GTP engine plays othello, Go or Hex, not {rules.name}. Choose another player. Go and Hex need a square "
            "field of `cells` that starts empty; Go must allow a pass at any time, and Hex must end when a chain wins."
        )
    if komi is not None:
        raise PlyforgeError(f"{dialect.game} has no komi. Leave out the key komi.")
    return dialect
