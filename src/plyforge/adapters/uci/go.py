"""The `go` command."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from plyforge.adapters.clock import SHORTEST, budget
from plyforge.players.engines.uci_text import UCI, Protocol
from plyforge.search.agent import Request

NUMBERS = ("movestogo", "depth", "nodes", "mate", "movetime")
FLAGS = ("ponder", "infinite")
PLIES_TO_SEE_A_MATE = 4  # for each of its moves: twice its length, as pruning searches see it late


@dataclass
class Go:
    protocol: Protocol = UCI
    numbers: dict[str, int] = field(default_factory=dict)
    flags: set[str] = field(default_factory=set)
    searchmoves: list[str] = field(default_factory=list)

    @classmethod
    def read(cls, words: list[str], protocol: Protocol = UCI) -> Go:
        """Unknown words are skipped, as the protocol asks."""
        go = cls(protocol)
        numbers = (*NUMBERS, *(seat + ending for seat in protocol.seats for ending in ("time", "inc")))
        key = ""
        for word in words:
            if word in (*numbers, *FLAGS, "searchmoves"):
                key = word
                if word in FLAGS:
                    go.flags.add(word)
            elif key == "searchmoves":
                go.searchmoves.append(word)
            elif key in numbers and (number := re.fullmatch(r"([-+]?[0-9]{1,18})(\.[0-9]*)?", word)):
                go.numbers.setdefault(key, max(int(number[1]), 0))
        return go

    def limits(self, own: Request, own_time: float | None, side: int, overhead: float, late: float) -> Request:
        """The player's own limits hold, unless `go` names another. `late` seconds are gone already."""
        numbers = self.numbers
        colour = self.protocol.seats[side]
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
