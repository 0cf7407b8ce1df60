"""The transposition table: what earlier searches of a position found."""

from __future__ import annotations

from plyforge.core.errors import PlyforgeError
from plyforge.jit import Struct, Vector, f32, i8, i16, inline
from plyforge.jit.primitives import prefetch
from plyforge.search.agent import Request

LOWER, UPPER = 1, 2  # which bounds a score is; an exact one is both
EXACT = LOWER | UPPER
PROVEN_DEPTH = 127
DEFAULT_MEGABYTES = 64
SLOT_BYTES = 32
PAGE_SLOTS = 128
MOST_MEGABYTES = 65_536
FASTEST_RATE = 8e6  # stores a second, to size the table for a short search


class Slot(Struct):
    check: int  # key ^ salt ^ move: a slot that two threads wrote at once matches no position
    move: int
    score: float  # a decisive one counts its plies from this position
    estimate: f32
    age: i16
    depth: i8
    bound: i8


class Table(Struct):
    """Two slots to a cache line: one keeps the deeper search, the other the later."""

    slots: Vector[Slot]
    mask: int
    salt: int
    age: int

    def __init__(self, megabytes: float = DEFAULT_MEGABYTES) -> None:
        if megabytes > MOST_MEGABYTES:
            raise PlyforgeError(f"hash is in megabytes, and may be at most {MOST_MEGABYTES}, not {megabytes:g}.")
        self.most = max(int(megabytes * 2**20) // SLOT_BYTES, 2)
        self.salt = 1
        self._resize(2)

    def _resize(self, slots: int) -> None:
        self.slots = Vector(Slot, slots)
        self.slots.memory[::PAGE_SLOTS] = 0  # the first touch of a page is slow, so it must not fall in a search
        self.mask = slots - 2

    def fit(self, request: Request) -> None:
        """Grow to suit the search, since a small table stays in the processor's cache."""
        limits = (
            request.nodes,
            request.time and request.time * FASTEST_RATE,
            request.depth and 8 ** min(request.depth, 20),
        )
        wanted = min([self.most, *(max(4 * limit, 1 << 14) for limit in limits if limit)])
        if (slots := 1 << int(wanted).bit_length() - 1) > len(self.slots):
            self._resize(slots)

    def clear(self) -> None:
        self.slots.memory[:], self.salt, self.age = 0, 1, 0

    @inline
    def next_search(self) -> None:
        self.age = self.age + 1 & 0x7FFF

    @inline
    def forget(self) -> None:
        """Make every slot a stranger, which is quicker than clearing them."""
        self.salt = (self.salt * 48271 + 1) % ((1 << 47) - 115)
        self.next_search()

    @inline
    def expect(self, key: int) -> None:
        prefetch(self.slots[key & self.mask])

    @inline
    def find(self, key: int) -> Slot:
        """The position's slot if it has one; see `holds`."""
        first = self.slots[key & self.mask]
        return first if first.check ^ first.move == key ^ self.salt else self.slots[(key & self.mask) + 1]

    @inline
    def holds(self, slot: Slot, key: int, move: int) -> bool:
        """`move` is the slot's, read once."""
        return slot.check ^ move == key ^ self.salt

    @inline
    def store(self, key: int, move: int, score: float, estimate: float, depth: int, bound: int) -> None:
        slot = self.slots[key & self.mask]
        if slot.age == self.age and slot.depth > depth + (3 if self.holds(slot, key, slot.move) else 0):
            slot = self.slots[(key & self.mask) + 1]
        slot.check, slot.move, slot.score, slot.estimate = key ^ self.salt ^ move, move, score, estimate
        slot.age, slot.depth, slot.bound = self.age, depth, bound
