"""Once a win or loss is proven, no estimate matters: a plain proof search looks for a larger or shorter one.

So a winner takes the shortest way that it can afford to find, and a loser the longest.
"""

from __future__ import annotations

from plyforge.jit import Struct
from plyforge.jit.limits import UNLIMITED
from plyforge.search.scores import DECISIVE, INFINITY, result_score
from plyforge.search.selective.growth import ALL, GrowingTree
from plyforge.search.selective.nodes import CLOSED, NOWHERE, SOLVED, NoteKeeper, is_solved


class ProofSearch(Struct):
    tree: GrowingTree
    result_bound: float
    budget: int  # a proof may take so many nodes, or as many as the search took before it
    end: int  # the count of nodes at which the present proof is given up
    is_whole: bool  # the last failure to find a better win shows that there is none
    horizon_was_met: bool

    def __init__(self, tree: GrowingTree) -> None:
        super().__init__(tree=tree, result_bound=tree.rules.result_bound, budget=UNLIMITED)

    def start(self) -> None:
        spent = self.tree.limits.nodes
        self.end = spent + max(spent, self.budget)

    def improve_root(self, keeper: NoteKeeper) -> None:
        """Better the root's forced result for its winner, whoever that is."""
        root = self.tree.nodes[0]
        self.start()
        while self.seek(keeper, 0, 1 if root.value > 0 else -1, abs(root.value)):
            pass
        root.flags |= SOLVED if self.is_whole else 0

    def loses_sooner(self, keeper: NoteKeeper) -> bool:
        """Whether the one move that is not yet lost turns out to lose worse than another."""
        tree = self.tree
        root = tree.nodes[0]
        best = tree.best_child(root, NOWHERE)
        second = tree.nodes[tree.best_child(root, best)].value
        self.start()
        return second <= -DECISIVE and self.seek(keeper, best, -1, -second)

    def seek(self, keeper: NoteKeeper, index: int, winner: int, score: float) -> bool:
        """Look ever deeper below a node for a win that beats `score`."""
        limits = self.tree.limits
        horizon = 1
        self.horizon_was_met = True
        while self.horizon_was_met and limits.nodes < self.end and not (limits.stopped or self.tree.full):
            self.is_whole = True
            self.horizon_was_met = False
            if self.can_better(keeper, index, winner, score, horizon):
                return True
            horizon += 1 + horizon // 4
        self.is_whole &= not self.horizon_was_met
        return False

    def can_better(self, keeper: NoteKeeper, index: int, winner: int, score: float, horizon: int) -> bool:
        # 1. The node may answer the question as it stands.
        tree = self.tree
        node = tree.nodes[index]
        if winner * node.value > score:
            return True
        if node.count == 0 and node.flags & CLOSED:
            self.is_whole &= is_solved(node)
            return False
        if self.result_bound < INFINITY and result_score(self.result_bound, node.ply + 1) <= score:
            return False
        if node.ply >= horizon:
            self.horizon_was_met = True
            return False

        # 2. Give it all its children.
        if node.count < node.moves and (tree.limits.nodes >= self.end or not tree.expand(keeper, index, ALL)):
            self.is_whole = False
            return False

        # 3. The winner needs one child, and the loser must fail with all. The best child goes first.
        best = tree.best_child(node, NOWHERE)
        winner_moves = node.sign == winner
        for step in range(node.count):
            child = best if step == 0 else node.first + step - (node.first + step <= best)
            if self.can_better(keeper, child, winner, score, horizon) == winner_moves:
                return winner_moves
        return not winner_moves
