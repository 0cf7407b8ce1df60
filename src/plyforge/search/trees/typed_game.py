"""One compiled game that plays any typed tree: the tree lies in the state, beside the number of the current node."""

from __future__ import annotations

import copy
import dataclasses
import functools
import math
from collections.abc import Iterator
from typing import NamedTuple

from plyforge.evaluation import Model
from plyforge.evaluation.builtin import HandWritten
from plyforge.game.facts import Facts
from plyforge.game.fields import bitboards, number, numbers
from plyforge.game.game import Game, blank, pack
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.game.turns import CHANCE_OF_TWO
from plyforge.jit.primitives import signed
from plyforge.search.trees.typed_text import MOST_NODES, MOST_PLIES, NAME_BYTES, TURNS, TypedNode, read_tree

VALUE_UNIT = 1e9
PROBABILITY_UNIT = 2.0**60
NAME_WORDS = NAME_BYTES // 8


class TypedGame(Game):
    """A move is the number of the node that it leads to. A node's children are numbered in a row."""

    node = number()
    first = numbers(MOST_NODES, hashed=False)
    count = numbers(MOST_NODES, hashed=False)
    turns = numbers(MOST_NODES, hashed=False)
    values = bitboards(MOST_NODES, hashed=False)
    shares = bitboards(MOST_NODES, hashed=False)
    names = bitboards(MOST_NODES * NAME_WORDS, hashed=False)

    game_name = "tree"
    player_names = ("MAX", "MIN")
    max_moves = MOST_NODES
    evaluation_scale = 174.0  # searches that round to centipawns then keep whole numbers as they are
    runtime_checks = False

    def moves(self) -> Iterator[int]:
        yield from range(self.first[self.node], self.first[self.node] + self.count[self.node])

    def play(self, move: int) -> None:
        self.node = move
        self.turn = self.turns[move]

    def result(self) -> float:
        return signed(self.values[self.node]) / VALUE_UNIT

    def probability(self, outcome: int) -> float:
        return signed(self.shares[outcome]) / PROBABILITY_UNIT

    def evaluate(self) -> float:
        return -self.result() if self.turn == 1 else self.result()

    def next_mover(self) -> int:
        return 0

    def error_bucket(self) -> int:
        return int(self.node)

    def move_name(self, move: int) -> str:
        words = self.names[move * NAME_WORDS : (move + 1) * NAME_WORDS]
        return b"".join(word.to_bytes(8, "little") for word in words).rstrip(b"\0").decode()

    def position_text(self) -> str:
        return self._text(self.node)

    def board_text(self) -> str:
        return self.position_text()

    def _text(self, node: int) -> str:
        value = f"{signed(self.values[node]) / VALUE_UNIT:.6f}".rstrip("0").rstrip(".")
        parts = []
        for child in range(self.first[node], self.first[node] + self.count[node]):
            share = f"{self.probability(child):.6f}: " if self.turns[node] == CHANCE_OF_TWO else ""
            parts.append(f"{share}{self.move_name(child)}={self._text(child)}")
        return f"{list(TURNS)[self.turns[node]]}~{value}({', '.join(parts)})" if parts else value


@dataclasses.dataclass(frozen=True)
class TypedFacts(Facts):
    stated_errors: tuple[float, ...] = ()  # of each node's estimate, by `error_bucket`

    @property
    def linear(self) -> bool:
        return True


class Typed(NamedTuple):
    """Make a search of it as `Kind(position.rules, model)`."""

    position: Position
    model: Model


@functools.cache
def _compiled() -> Rules:
    return Rules(TypedGame)


def _rules_for(state: bytes, facts: Facts) -> Rules:
    """The same machine code, with this tree's start and facts."""
    shared = _compiled()
    rules = Rules.over(copy.copy(shared.memory))
    vars(rules).update({name: value for name, value in vars(shared).items() if name not in ("memory", "address")})
    rules.start = state
    rules.facts = facts
    rules.result_bound = facts.max_result  # of the whole tree, so it is no sample
    return rules


def _numbered(root: TypedNode) -> list[TypedNode]:
    """List the nodes breadth first. A move without a name gets its parent's and its place: a, b, then a1, then a1a."""
    nodes = [root]
    plies = [0]
    for node, ply in zip(nodes, plies, strict=False):
        taken = {child.name for child in node.children}
        for place, child in enumerate(node.children):
            if not child.name:
                mark = chr(ord("a") + place) if ply % 2 == 0 and len(node.children) <= 26 else str(place + 1)
                name = node.name + mark if ply and len(node.name.encode()) <= 6 else mark
                spares = (f"{name}_{serial}" for serial in range(MOST_NODES))
                child.name = name if name not in taken else next(spare for spare in spares if spare not in taken)
        nodes += node.children
        plies += [ply + 1] * len(node.children)
    return nodes


def _one_ply_error(node: TypedNode) -> float:
    values = [child.value for child in node.children]
    if node.turn == CHANCE_OF_TWO:
        return sum((child.probability or 0) * child.value for child in node.children) - node.value
    return (min(values) if node.turn else max(values)) - node.value


def typed(text: str) -> Typed:
    """The root of a typed tree, and the model that gives its estimates. Nothing is compiled for it.

    Leaves and estimates share one scale, as in textbooks. Raises PositionError for text that is no tree.
    """
    nodes = _numbered(read_tree(text))
    game = blank(TypedGame)
    first = 1
    for index, node in enumerate(nodes):
        game.first[index] = first
        game.count[index] = len(node.children)
        game.turns[index] = node.turn
        game.values[index] = round(node.value * VALUE_UNIT)
        game.shares[index] = round((node.probability or 0) * PROBABILITY_UNIT)
        name = node.name.encode()
        for word in range(NAME_WORDS):
            game.names[index * NAME_WORDS + word] = int.from_bytes(name[8 * word : 8 * word + 8], "little")
        first += len(node.children)

    inner = [node for node in nodes if node.children]
    usual_error = math.sqrt(sum(_one_ply_error(node) ** 2 for node in inner) / len(inner)) or 1.0
    largest = max(abs(round(node.value * VALUE_UNIT)) for node in nodes) / VALUE_UNIT or 1.0
    facts = TypedFacts(
        has_chance=any(node.turn == CHANCE_OF_TWO for node in inner),
        max_result=largest,
        typical_result=largest,
        typical_plies=MOST_PLIES,
        typical_moves=(len(nodes) - 1) / len(inner),
        ends=True,
        cycles=False,
        ranges={},
        stated_errors=tuple(usual_error if node.spread is None else node.spread for node in nodes),
    )
    rules = _rules_for(pack(game), facts)
    return Typed(Position(rules), HandWritten(rules))
