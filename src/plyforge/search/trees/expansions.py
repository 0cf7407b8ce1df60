"""Records a best-first search, one expansion at a time, until the picture is full."""

from __future__ import annotations

from plyforge.game.position import Position
from plyforge.search.agent import Analysis, Request
from plyforge.search.scores import line_of
from plyforge.search.selective.best_first import BestFirst
from plyforge.search.selective.nodes import NOWHERE
from plyforge.search.trees.drawing import number
from plyforge.search.trees.tree import Ending, Fields, Tree, tidy


class _Recorder:
    def __init__(self, agent: BestFirst, tree: Tree) -> None:
        self.agent = agent
        self.tree = tree
        self.array = agent.nodes.array
        self.listed = {0: 0}  # from the search's nodes to the picture's

    def children(self, index: int) -> range:
        first = int(self.array["first"][index])
        return range(first, first + int(self.array["count"][index]))

    def fields(self, index: int) -> Fields:
        scores = self.agent.describe(index).items()
        fields: Fields = {name: tidy(line_of(self.agent.model, (), score, False).value) for name, score in scores}
        is_open = not self.array["count"][index] and self.tree.nodes[self.listed[index]]["kind"] != "end"
        return fields | {"state": "open" if is_open else "done"}

    def list_below(self, top: int) -> list[int]:
        """List what fits of a node's descendants; all of a node's children or none, but for the root's."""
        found = [top]
        for index in found:
            moves = {child: int(self.array["move"][child]) for child in self.children(index)}
            new = [move for move in moves.values() if move not in self.tree.children[self.listed[index]]]
            if index and len(new) > self.tree.room:
                self.tree.truncated = True
                continue
            for child, move in moves.items():
                if (node := self.tree.child(self.listed[index], move)) is not None:
                    self.listed[child] = node
                    found.append(child)
        return found

    def __call__(self) -> bool:
        """Note the last expansion, and say whether there is room for more."""
        agent = self.agent
        tree = self.tree
        index = self.agent.chosen
        touched = self.list_below(index)
        if len(touched) == 1:
            return False
        while (parent := int(self.array["parent"][index])) != NOWHERE:
            touched.append(index := parent)
        changes = {self.listed[member]: self.fields(member) for member in touched}
        node = self.listed[agent.chosen]
        why = ""
        changes[node]["order"] = len(tree.steps) + 1
        if node and agent.worth_name:
            changes[node][agent.worth_name] = worth = tidy(agent.shown_worth())
            why = f" ({agent.worth_name} {number(worth)})"
        before = tree.nodes[node].get("value")
        moved = f"is {number(changes[node]['value'])}" if before is None else f"goes from {number(before)} to "
        moved += "" if before is None else number(changes[node]["value"])
        tree.step("expand", node, f"Expand {tree.label(node)}{why}: its value {moved}.", changes)
        return not tree.truncated

    def at_the_end(self) -> Ending:
        if not self.tree.truncated:
            self.list_below(0)
        changes = {node: self.fields(index) for index, node in self.listed.items()}
        for index, node in self.listed.items():
            if unlisted := [child for child in self.children(index) if child not in self.listed]:
                changes[node]["hidden"] = self.agent.count_nodes(unlisted[0], len(unlisted))
        changes[0] |= {name: tidy(figure) for name, figure in self.agent.last_choice().items()}
        return changes


def record_best_first(agent: BestFirst, position: Position, request: Request, tree: Tree) -> tuple[Analysis, Ending]:
    agent.watcher = recorder = _Recorder(agent, tree)
    try:
        analysis = type(agent).think(agent, position, request)
    finally:
        agent.watcher = None
    return analysis, recorder.at_the_end() if tree.steps else {}
