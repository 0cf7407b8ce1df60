"""Random typed trees, and plain Python views of a best-first search's tree to check it against."""

import random
from dataclasses import dataclass, field

import numpy as np

from plyforge.players.player import player
from plyforge.search.agent import Request
from plyforge.search.selective.nodes import CLOSED
from plyforge.search.trees import typed

SEVEN = ("mgss", "mgss2", "mgss-sets", "bstar", "pbstar", "rivest", "conspiracy")


def random_tree(seed, depth=4, dice=0.0, honest=False):
    """Text. Turns fall at random. With `honest`, every true value lies within one stated error of its estimate."""
    generator = random.Random(seed)

    def node(left, word=None):
        if left == 0 or (left < depth - 1 and generator.random() < 0.1):
            value = round(generator.gauss(0, 3), 4)
            return str(value), value
        word = word or ("chance" if generator.random() < dice else generator.choice(["max", "min", "min"]))
        texts, values = zip(*(node(left - 1) for _ in range(generator.choice([2, 3] if left == depth else [1, 2, 3]))))  # noqa: B905
        if word == "chance":
            weights = [generator.randint(1, 4) for _ in texts]
            texts = [f"{weight}/{sum(weights)}: {text}" for weight, text in zip(weights, texts, strict=True)]
            value = np.average(values, weights=weights)
        else:
            value = max(values) if word == "max" else min(values)
        error = round(generator.uniform(1, 3), 2)
        estimate = value + generator.uniform(-0.99, 0.99) * error if honest else generator.gauss(value / 2, 1)
        return f"{word}~{estimate:.4f}±{error}({', '.join(texts)})", value

    return node(depth, "max")[0]


def true_value(position):
    """For player 0."""
    if position.over:
        return position.result
    values = [true_value(position.play(code)) for code in position.codes]
    return np.dot(position.probabilities, values) if position.turn == 2 else (max, min)[position.turn](values)


@dataclass
class Seen:
    index: int
    move: int
    value: float
    sign: int
    moves: int
    probability: float
    closed: bool
    mean: float
    deviation: float
    children: list = field(default_factory=list)

    def walk(self):
        yield self
        for child in self.children:
            yield from child.walk()

    def leaves(self):
        return [node for node in self.walk() if not node.children]

    def open_leaves(self):
        return [] if self.closed else [leaf for child in self.children for leaf in child.open_leaves()] or [self]

    def backed_up(self, changed):
        """Its value if some leaves had other values, which may be arrays."""
        if not self.children:
            return changed.get(self.index, self.value)
        values = np.broadcast_arrays(*(child.backed_up(changed) for child in self.children))
        if self.sign == 0:
            return sum(child.probability * value for child, value in zip(self.children, values, strict=True))
        return self.sign * np.max(self.sign * np.array(values), axis=0)


def snapshot(agent, index=0):
    node = agent.nodes[index]
    bucket = agent.tree.errors.buckets[node.bucket]
    children = [snapshot(agent, child) for child in range(node.first, node.first + node.count)]
    mean = node.value + node.view * bucket.mean
    closed = bool(node.flags & CLOSED)
    return Seen(
        index, node.move, node.value, node.sign, node.moves, node.probability, closed, mean, bucket.deviation, children
    )


def agent_for(spec, position):
    return player(spec, hash=1).start(position.rules).agent


def steps(spec, text, each=None, nodes=10_000):
    """Search a typed tree. Gives (the tree before, the node chosen, its worth) for each step, and the analysis.

    `each(agent, tree)` sees the search between steps.
    """
    position, _ = typed(text)
    agent = agent_for(spec, position)
    trees = []
    chosen = []

    def watch():
        trees.append(snapshot(agent))
        chosen.append((agent.chosen, agent.worth))
        if each:
            each(agent, trees[-1])
        return True

    agent.watcher = watch
    analysis = agent.think(position, Request(nodes=nodes))
    return [(tree, *choice) for tree, choice in zip(trees, chosen[1:], strict=False)], analysis
