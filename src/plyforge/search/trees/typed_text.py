"""Reads a game tree from text.

max(min(3 12 8) min(2 4 6))       or, with turns alternating,  [[3, 12, 8], [2, 4, 6]]
max(safe=2 risk=chance(1/3: 9, 2/3: -1))
max(min~4±2(3 5) min~1(0 9))      a static estimate, and its standard error
"""

from __future__ import annotations

import math
import re
from dataclasses import dataclass, field

from plyforge.errors import PositionError
from plyforge.game.turns import CHANCE_OF_TWO

MOST_CHARACTERS = 20_000
MOST_NODES = 255
MOST_PLIES = 40
MOST_VALUE = 10_000
NAME_BYTES = 16
TURNS = {"max": 0, "min": 1, "chance": CHANCE_OF_TWO}
CLOSERS = {"(": ")", "[": "]"}
EXAMPLE = "max(min(3 12 8) chance(1/4: 2, 3/4: 6))"
NUMBER = r"[-+]?(?:[0-9]+\.?[0-9]*|\.[0-9]+)"


@dataclass
class TypedNode:
    turn: int
    value: float = 0.0  # MAX's result at a leaf, else the static estimate
    spread: float | None = None
    name: str = ""
    probability: float | None = None
    children: list[TypedNode] = field(default_factory=list)


class _Reader:
    def __init__(self, text: str) -> None:
        self.text = text.replace("\u2212", "-")
        self.at = 0
        self.count = 0

    def fault(self, problem: str) -> PositionError:
        rest = self.text[self.at :].strip()
        where = f"at {rest[:20]!r}" if rest else "at its end"
        return PositionError(f"Cannot read the tree {where}: {problem}. Write it like {EXAMPLE}.")

    def take(self, pattern: str) -> re.Match[str] | None:
        found = re.compile(rf"[\s\ufeff]*(?:{pattern})", re.IGNORECASE).match(self.text, self.at)
        self.at = found.end() if found else self.at
        return found

    def number(self, what: str) -> float:
        if not (found := self.take(rf"({NUMBER})(?![\w.])")):
            raise self.fault(f"{what} should come here")
        if abs(value := float(found[1])) > MOST_VALUE:
            raise self.fault(f"numbers lie within ±{MOST_VALUE:,}")
        return value

    def probability(self) -> float | None:
        if not (found := self.take(rf"({NUMBER})\s*(?:/\s*([0-9]+)|(%))?\s*:")):
            return None
        whole = 100.0 if found[3] else float(found[2] or 1)
        if not (0 < whole < math.inf and 0 <= float(found[1]) <= whole):
            raise self.fault("a probability lies from 0 to 1")
        return float(found[1]) / whole

    def node(self, usual_turn: int, ply: int) -> TypedNode:
        self.count += 1
        if self.count > MOST_NODES or ply > MOST_PLIES:
            raise self.fault(f"a typed tree has at most {MOST_NODES} nodes and {MOST_PLIES} plies")
        node = TypedNode(usual_turn, probability=self.probability())
        if named := self.take(r"(\w+)\s*="):
            node.name = named[1]
            if len(node.name.encode()) > NAME_BYTES:
                raise self.fault(f"a name has at most {NAME_BYTES} bytes")
        if word := self.take(r"(?a:(max|min|chance))\b"):
            node.turn = TURNS[word[1].lower()]
        estimate = self.number("an estimate") if self.take("~") else None
        if estimate is not None and self.take(r"±|\+/?-"):
            node.spread = abs(self.number("a standard error"))
        if opened := self.take(r"([(\[])"):
            self.branch(node, CLOSERS[opened[1]], usual_turn if node.turn == CHANCE_OF_TWO else 1 - node.turn, ply)
            shares = [1 / len(node.children) if c.probability is None else c.probability for c in node.children]
            mean = sum(share * child.value for share, child in zip(shares, node.children, strict=True))
            node.value = mean if estimate is None else estimate
        elif word or estimate is not None:
            raise self.fault("an opening bracket should come here")
        else:
            node.value = self.number("a number, a bracket, max, min or chance")
        return node

    def branch(self, node: TypedNode, closer: str, usual_turn: int, ply: int) -> None:
        while not node.children or not self.take(re.escape(closer)):
            if node.children and self.take(r"$|(?=[)\]])"):
                raise self.fault(f"a closing {closer} should come here")
            node.children.append(self.node(usual_turn, ply + 1))
            self.take("[,;]")
        names = [child.name for child in node.children if child.name]
        if len(set(names)) < len(names):
            raise self.fault("two moves before this have the same name")
        stated = [child.probability for child in node.children if child.probability is not None]
        if stated and node.turn != CHANCE_OF_TWO:
            raise self.fault("only the outcomes of a chance node have probabilities")
        if node.turn == CHANCE_OF_TWO:
            unstated = len(node.children) - len(stated)
            left = 1 - sum(stated)
            if left < -0.011 or (left > 0.011 and not unstated):  # 0.33 three times will do
                raise self.fault(f"the probabilities before this add up to {sum(stated):g}, not 1")
            shares = [max(left, 0) / unstated if c.probability is None else c.probability for c in node.children]
            for child, share in zip(node.children, shares, strict=True):
                child.probability = share / sum(shares)


def read_tree(text: str) -> TypedNode:
    reader = _Reader(text)
    if len(text) > MOST_CHARACTERS:
        raise reader.fault(f"it is longer than {MOST_CHARACTERS:,} characters")
    root = reader.node(0, 0)
    if not reader.take("$"):
        raise reader.fault("the tree has already ended")
    if root.turn or not root.children or root.probability is not None:
        reader.at = 0
        raise reader.fault("the root must be a choice of MAX's")
    return root
