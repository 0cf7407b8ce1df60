"""Once a win or loss is proven, no estimate matters: a plain proof search looks for a larger or shorter one.

So a winner takes the shortest way that it can afford to find, and a loser the longest.
"""

from __future__ import annotations

from plyforge.search.scores import DECISIVE, INFINITY, result_score
from plyforge.search.selective.growth import ALL, CLOSED, NOWHERE, SOLVED, GrowingTree


class ProvingTree(GrowingTree):
    proof_nodes: int  # at least so many may go into a proof; or as many as the search took before
    proof_end: int
    proof_is_whole: bool  # the last failure to find one shows that there is none
    horizon_was_met: bool

    def perfect(self) -> None:
        """Better the root's proven result for its winner, whoever that is."""
        root = self.nodes[0]
        self.proof_end = self.limits.nodes + max(self.limits.nodes, self.proof_nodes)
        while self.seek(0, 1 if root.value > 0 else -1, abs(root.value)):
            pass
        root.flags |= SOLVED if self.proof_is_whole else 0

    def loses_sooner(self) -> bool:
        """Whether the one move that is not yet lost turns out to lose worse than another."""
        root = self.nodes[0]
        best = self.best_child(root, NOWHERE)
        second = self.nodes[self.best_child(root, best)].value
        self.proof_end = self.limits.nodes + max(self.limits.nodes, self.proof_nodes)
        return second <= -DECISIVE and self.seek(best, -1, -second)

    def seek(self, index: int, winner: int, score: float) -> bool:
        """Look ever deeper below a node for a win that beats `score`."""
        horizon, self.horizon_was_met = 1, True
        while self.horizon_was_met and self.limits.nodes < self.proof_end and not (self.limits.stopped or self.full):
            self.proof_is_whole, self.horizon_was_met = True, False
            if self.can_better(index, winner, score, horizon):
                return True
            horizon += 1 + horizon // 4
        self.proof_is_whole &= not self.horizon_was_met
        return False

    def can_better(self, index: int, winner: int, score: float, horizon: int) -> bool:
        node = self.nodes[index]
        if winner * node.value > score:
            return True
        if node.count == 0 and node.flags & CLOSED:
            self.proof_is_whole &= node.flags & SOLVED == SOLVED
            return False
        if self.greatest < INFINITY and result_score(self.greatest, node.ply + 1) <= score:
            return False
        if node.ply >= horizon:
            self.horizon_was_met = True
            return False
        if node.count < node.moves and (self.limits.nodes >= self.proof_end or not self.expand(index, ALL)):
            self.proof_is_whole = False
            return False
        best, is_winners = self.best_child(node, NOWHERE), node.sign == winner
        for step in range(node.count):
            child = best if step == 0 else node.first + step - (node.first + step <= best)
            if self.can_better(child, winner, score, horizon) == is_winners:
                return is_winners
        return not is_winners
