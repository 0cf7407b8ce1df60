"""The transposition table: what earlier searches of a position found."""

from __future__ import annotations

from plyforge.errors import PlyforgeError
from plyforge.jit import Struct, Vector, f32, i8, i16, inline
from plyforge.jit.primitives import prefetch
from plyforge.search.agent import Request
from plyforge.search.proofs import ESTIMATED, PATH_DEPENDENT, PROVEN
from plyforge.search.scores import DECISIVE, moved_away

# Which bounds on the true value a score is. An exact score is both.
NO_BOUND = 0
LOWER = 1
UPPER = 2
EXACT = LOWER | UPPER
WAS_ON_MAIN_LINE = 4  # a further bit beside them, for a search that wants it

PROVEN_DEPTH = 127  # stands for the depth of a score that holds at every depth
DEFAULT_MEGABYTES = 64
MOST_MEGABYTES = 65_536
SLOT_BYTES = 32
PAGE_SLOTS = 128
FEWEST_SLOTS = 1 << 14
FASTEST_RATE = 8e6  # stores a second, to size the table for a short search
REFRESH_MARGIN = 3  # a position's own slot gives way to a search that is up to so many plies shallower


@inline
def bound_of(score: float, alpha: float, beta: float) -> int:
    """What a fail-soft search in this window has shown of the true value."""
    return LOWER if score >= beta else EXACT if score > alpha else UPPER


@inline
def flags_at(depth: int) -> int:
    """What a stored score of this depth rests on."""
    return PROVEN if depth == PROVEN_DEPTH else ESTIMATED


class Slot(Struct):
    check: int  # key ^ salt ^ move, so a slot that two threads wrote at once matches no position
    move: int
    score: float  # a decisive one counts its plies from this position
    estimate: f32
    age: i16
    depth: i8
    bound: i8


class Table(Struct):
    """Two slots share a cache line. The first keeps the deeper search, and the second the later one."""

    slots: Vector[Slot]
    mask: int
    salt: int
    age: int

    def __init__(self, megabytes: float = DEFAULT_MEGABYTES) -> None:
        if megabytes > MOST_MEGABYTES:
            raise PlyforgeError(f"hash is in megabytes, and may be at most {MOST_MEGABYTES}, not {megabytes:g}.")
        self.most_slots = max(int(megabytes * 2**20) // SLOT_BYTES, 2)
        self.salt = 1
        self._resize(2)

    def _resize(self, slots: int) -> None:
        self.slots = Vector(Slot, slots)
        self.slots.memory[::PAGE_SLOTS] = 0  # the first touch of a page is slow, so it must not fall in a search
        self.mask = slots - 2

    def fit(self, request: Request) -> None:
        """Grow only as far as the search needs, since a small table stays in the processor's cache."""
        expected_stores = (
            request.nodes,
            request.time and request.time * FASTEST_RATE,
            request.depth and 8 ** min(request.depth, 20),
        )
        wanted = min([self.most_slots, *(max(4 * stores, FEWEST_SLOTS) for stores in expected_stores if stores)])
        slots = 1 << int(wanted).bit_length() - 1
        if slots > len(self.slots):
            self._resize(slots)

    def clear(self) -> None:
        self.slots.memory[:] = 0
        self.salt = 1
        self.age = 0

    @inline
    def next_search(self) -> None:
        self.age = self.age + 1 & 0x7FFF

    @inline
    def forget(self) -> None:
        """Change the salt, so that no slot matches its position. That is quicker than clearing them."""
        self.salt = (self.salt * 48271 + 1) % ((1 << 47) - 115)
        self.next_search()

    @inline
    def prefetch(self, key: int) -> None:
        prefetch(self.slots[key & self.mask])

    @inline
    def find(self, key: int) -> Slot:
        """The position's slot, if it has one. `holds` tells whether it does."""
        first = self.slots[key & self.mask]
        return first if self.holds(first, key, first.move) else self.slots[(key & self.mask) + 1]

    @inline
    def holds(self, slot: Slot, key: int, move: int) -> bool:
        """`move` is the slot's. The caller reads it only once, since another thread may change it."""
        return slot.check ^ move == key ^ self.salt

    @inline
    def store(self, key: int, move: int, score: float, estimate: float, depth: int, bound: int) -> None:
        slot = self.slots[key & self.mask]
        if slot.age == self.age and slot.depth > depth + (REFRESH_MARGIN if self.holds(slot, key, slot.move) else 0):
            slot = self.slots[(key & self.mask) + 1]
        slot.check = key ^ self.salt ^ move
        slot.move = move
        slot.score = score
        slot.estimate = estimate
        slot.age = self.age
        slot.depth = depth
        slot.bound = bound

    @inline
    def remember(
        self, key: int, ply: int, move: int, score: float, estimate: float, depth: int, bound: int, flags: int
    ) -> None:
        """Store what a search found at this ply. What holds on one path only is never kept as proven."""
        if flags & PATH_DEPENDENT and abs(score) >= DECISIVE:
            bound = NO_BOUND
        self.store(key, move, moved_away(score, -ply), estimate, PROVEN_DEPTH if flags == PROVEN else depth, bound)
