"""The nodes of a best-first tree, and the notes that a search keeps beside them."""

from __future__ import annotations

from plyforge.jit import Struct, i8, i16, i32, inline

# A node's flags.
AT_LEAST = 1  # its value is a proven lower bound
AT_MOST = 2  # its value is a proven upper bound
SOLVED = AT_LEAST | AT_MOST
CLOSED = 4  # nothing at or below it is worth expanding
KEPT = 8  # it is in the subtree that is being kept for the next move

NOWHERE = -1  # stands for no node
FAR_LEADER = (1 << 15) - 1  # stands for a best child whose place does not fit in `leader`


class Node(Struct):
    move: int
    value: float  # for the root's player
    probability: float  # below a chance node
    parent: i32
    first: i32  # its children lie side by side, after their parent
    count: i32  # of the children that have been made
    moves: i32
    note: i32  # the place of its note, once it is expanded
    bucket: i16  # of its estimate's error
    leader: i16  # the best child's place among the children
    ply: i16
    depth: i16  # in decisions
    sign: i8  # 1 if the root's player moves, -1 if the other does, and 0 at a chance node
    view: i8  # the same for the player whose side the evaluator takes
    flags: i8


@inline
def is_solved(node: Node) -> bool:
    return node.flags & SOLVED == SOLVED


class NoteKeeper(Struct):
    """Whatever grows a tree hears of each change through these methods, and so keeps its own notes up to date."""

    @inline
    def start_note(self, node: Node) -> None:
        """A leaf is about to get its first child. Its moves are in place, and its value is still static."""

    @inline
    def revalue(self, node: Node) -> None:
        """A node has just been given its minimax value, which this may overrule."""

    @inline
    def revise(self, node: Node) -> bool:
        """Update an expanded node's note, after its value. Return False if its parent's note cannot be affected."""
        return False
