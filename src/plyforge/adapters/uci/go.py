"""The `go` command, and how much of the clock a move may take."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from plyforge.search.agent import Request

NUMBERS = ("wtime", "btime", "winc", "binc", "movestogo", "depth", "nodes", "mate", "movetime")
FLAGS = ("ponder", "infinite")

MOVES_LEFT = 24  # what a game is taken to last from any position, if the clock must do for all of it
MOVES_IN_RESERVE = 20  # the overhead of so many moves is never planned with
INCREMENT_SHARE = 0.7  # less than all, so that a low clock recovers
STRETCH = 3.5  # a search may take so many times its aim
CLOCK_SHARE = 0.3  # the most for one move
LAST_MOVE_SHARE = 0.8  # the most for the last move before a time control
SHORTEST = 0.001
PLIES_TO_SEE_A_MATE = 4  # for each of its moves: twice its length, as pruning searches see it late


def budget(clock: float, increment: float, moves_to_go: int | None, overhead: float) -> tuple[float, float]:
    """The seconds to aim at, and the most to take. The increment comes after the move, so it is not spent yet."""
    moves = min(moves_to_go or MOVES_LEFT, MOVES_LEFT)
    spare = max(clock - overhead * min(moves, MOVES_IN_RESERVE), 0)
    aim = spare / moves + INCREMENT_SHARE * increment
    share = max(CLOCK_SHARE, LAST_MOVE_SHARE / moves)
    most = max(min(STRETCH * aim, share * (clock - overhead)), SHORTEST)
    return min(max(aim, SHORTEST), most), most


@dataclass
class Go:
    numbers: dict[str, int] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    searchmoves: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, words: list[str]) -> Go:
        """Unknown words are skipped, as the protocol asks."""
        go = cls()
        key = ""
        for word in words:
            if word in (*NUMBERS, *FLAGS, "searchmoves"):
                key = word
                if word in FLAGS:
                    go.flags.add(word)
            elif key == "searchmoves":
                go.searchmoves.append(word)
            elif key in NUMBERS and (number := re.fullmatch(r"([-+]?[0-9]{1,18})(\.[0-9]*)?", word)):
                go.numbers.setdefault(key, max(int(number[1]), 0))
        return go

    def limits(self, own: Request, own_time: float | None, side: int, overhead: float, late: float) -> Request:
        """The player's own limits hold, unless `go` names another. `late` seconds are gone already."""
        numbers = self.numbers
        colour = "wb"[side]
        depth = numbers.get("depth") or PLIES_TO_SEE_A_MATE * numbers.get("mate", 0) or own.depth
        nodes = numbers.get("nodes") or own.nodes
        if "infinite" in self.flags:
            return Request(depth, nodes)
        aim = None
        seconds = None
        if "movetime" in numbers:
            wanted = numbers["movetime"] / 1e3
            seconds = max(wanted - min(overhead, wanted / 10) - late, SHORTEST)
        if (clock := numbers.get(f"{colour}time")) is not None:
            increment = numbers.get(f"{colour}inc", 0) / 1e3
            aim, most = budget(clock / 1e3 - late, increment, numbers.get("movestogo"), overhead)
            if seconds:  # `movetime` holds, as far as the clock allows
                aim = None
                seconds = min(seconds, most)
            else:
                seconds = min(most, own_time or most)
        elif not seconds and not any(numbers.get(key) for key in ("depth", "nodes", "mate")):
            seconds = own.time
        if aim and seconds:
            aim = min(aim, seconds)
        return Request(depth, nodes, seconds, aim)
