"""A tree while it is recorded, with the steps by which it comes about."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any, TypeAlias

from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.search.agent import Analysis

FORMAT = 1
Fields: TypeAlias = dict[str, Any]
Ending: TypeAlias = dict[int, Fields]  # the changes that the last step makes, by node


def tidy(value: float | None) -> float | None:
    """A number for JSON, which has no infinity."""
    if value is None or not math.isfinite(value):
        return None
    short = float(f"{round(value, 12):.6g}")
    return int(short) if short.is_integer() else short


class Tree:
    """`nodes` holds the end state, parents first. Applying each step's changes in turn leads to it.

    Values are the root player's, in the game's units.
    """

    def __init__(self, position: Position, search: str, most_nodes: int) -> None:
        self.search = search
        self.most_nodes = most_nodes
        self.nodes: list[Fields] = []
        self.steps: list[Fields] = []
        self.positions: list[Position] = []  # beside `nodes`, like `children`
        self.children: list[dict[int, int]] = []  # by move
        self.outcome: Fields = {}
        self.truncated = False
        self._add(position, None)

    def _add(self, position: Position, parent: int | None) -> int:
        root = self.positions[0] if self.positions else position
        kind = "chance" if position.turn == CHANCE else "max" if position.turn == root.turn else "min"
        node: Fields = {"id": len(self.nodes), "parent": parent, "move": None, "ply": position.ply - root.ply}
        node |= {"kind": "end" if position.over else kind, "state": "unseen"}
        if parent is not None:
            before = self.positions[parent]
            code = position.last_code
            node["move"] = before.name_of(code)
            self.children[parent][code] = node["id"]
            if before.turn == CHANCE:
                node["probability"] = tidy(before.probabilities[before.codes.index(code)])
        if position.result is not None:
            node["result"] = tidy(position.result * (1 - 2 * root.turn))
        self.nodes.append(node)
        self.positions.append(position)
        self.children.append({})
        return len(self.nodes) - 1

    @property
    def room(self) -> int:
        return self.most_nodes - len(self.nodes)

    def child(self, parent: int, code: int) -> int | None:
        """The node after a move, listed now if it is new; None if there is no room for it."""
        if code in self.children[parent]:
            return self.children[parent][code]
        if self.room <= 0 or code not in self.positions[parent].codes:
            self.truncated = True
            return None
        return self._add(self.positions[parent].play(code), parent)

    def line(self, codes: tuple[int, ...]) -> list[int]:
        """The nodes along some moves from the root, as far as there is room."""
        nodes = [0]
        for code in codes:
            if (node := self.child(nodes[-1], code)) is None:
                break
            nodes.append(node)
        return nodes[1:]

    def below(self, node: int) -> list[int]:
        """A node and all that is listed under it."""
        found = [node]
        for member in found:
            found.extend(self.children[member].values())
        return found

    def label(self, node: int) -> str:
        return str(self.nodes[node]["move"]) if node else "the root"

    def step(self, action: str, node: int, text: str, changes: dict[int, Fields]) -> None:
        """Note a step, with those of the changes that change something. A field set to None is removed."""
        kept = []
        for index, fields in changes.items():
            new = {name: value for name, value in fields.items() if self.nodes[index].get(name) != value}
            self.nodes[index] |= new
            for name in [name for name, value in new.items() if value is None]:
                del self.nodes[index][name]
            kept += [{"id": index, **new}] if new else []
        self.steps.append({"action": action, "node": node, "text": text, "changes": kept})

    def conclude(self, analysis: Analysis, changes: Ending) -> None:
        """The last step: mark the expected line, and say why the search stopped."""
        for node in self.line(analysis.lines[0].codes):
            changes.setdefault(node, {})["best"] = True
            if self.nodes[node]["state"] in ("unseen", "pruned"):
                changes[node].setdefault("state", "done")
        changes.setdefault(0, {}).update(state="done", best=True, value=tidy(analysis.value))
        reason = analysis.reason or "it does not say why"
        text = f"Stop ({reason}) and play {analysis.move}."
        if changes[0].get("cost") is not None:
            text += " The best next step would gain {gain:.3g}, against a cost of {cost:.3g}.".format(**changes[0])
        self.step("stop", 0, text, changes)
        self.outcome = {"move": analysis.move, "value": tidy(analysis.value), "exact": analysis.exact}
        self.outcome |= {"pv": analysis.pv, "depth": analysis.depth, "searched": analysis.nodes, "reason": reason}

    def as_dict(self) -> Fields:
        root = self.positions[0]
        about = {"format": FORMAT, "game": root.rules.name, "position": root.text, "search": self.search}
        about |= {"player": root.rules.player_names[root.turn], **self.outcome, "truncated": self.truncated}
        return about | {"nodes": self.nodes, "steps": self.steps}


Units: TypeAlias = Callable[[float], float | None]  # from a search's scores to the game's units
