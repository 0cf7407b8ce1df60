"""The table of a proof search. It keeps the bounds that took the most work, and grows until it has its full size."""

from __future__ import annotations

import numpy as np

from plyforge.evaluation.model import Tensors
from plyforge.jit import Struct, Vector, entry, f32, i8, i16, inline
from plyforge.jit.primitives import copy_record, highest_bit, multiply_high, prefetch, signed, unsigned
from plyforge.search.table import EXACT, NO_BOUND

WAYS = 4  # slots that share a cache line
SLOT_BYTES = 16
GROWTH = 4
FEWEST_SLOTS = 1 << 16
CHUNK = 1 << 20  # slots that NumPy looks at in one step
COLUMNS = ("key", "value", "check", "work", "bound")


class Proof(Struct):
    key: int
    value: f32  # a bound on player 0's result
    check: i16
    work: i8  # the logarithm of the nodes that it took
    bound: i8


class ProofTable(Struct):
    slots: Vector[Proof]
    buckets: int
    stores: int  # since it last grew
    most_stores: int  # before it should grow again

    def __init__(self, most_bytes: float) -> None:
        # While it grows for the last time, the smaller table still exists.
        self.sizes = [max(int(most_bytes / (1 + 1 / GROWTH)) // SLOT_BYTES, FEWEST_SLOTS)]
        while self.sizes[-1] >= GROWTH * FEWEST_SLOTS:
            self.sizes.append(self.sizes[-1] // GROWTH)
        self.slots = Vector(Proof, 0)
        self.grow()

    @property
    def is_crowded(self) -> bool:
        return self.stores >= self.most_stores

    def grow(self) -> None:
        old = self.slots
        self.buckets = self.sizes.pop() // WAYS
        self.slots = Vector(Proof, self.buckets * WAYS)
        self.stores = 0
        self.most_stores = len(self.slots) // 2 if self.sizes else 1 << 62
        self.take_all(old, len(old))

    def tensors(self, most: int) -> Tensors:
        """The proofs that took the most work, in the order of their keys."""
        chunks = [self.slots.array[first : first + CHUNK] for first in range(0, len(self.slots), CHUNK)]
        counts = sum(np.bincount(chunk["work"], minlength=64) for chunk in chunks)
        least_work = max(int(np.count_nonzero(np.cumsum(np.asarray(counts)[::-1]) > most)), 1)
        kept = np.concatenate([chunk[chunk["work"] >= least_work] for chunk in chunks])
        order = np.argsort(kept["key"])
        return {name: kept[name][order] for name in COLUMNS}

    def restore(self, tensors: Tensors) -> None:
        proofs = Vector(Proof, len(tensors["key"]))
        for name in COLUMNS:
            proofs.array[name] = tensors[name]
        while self.sizes and len(self.slots) < 2 * len(proofs):
            self.grow()
        self.take_all(proofs, len(proofs))

    @entry
    def take_all(self, proofs: Vector[Proof], count: int) -> None:
        for index in range(count):
            proof = proofs[index]
            if proof.bound != NO_BOUND:
                copy_record(self.slot_for(proof.key, proof.check), proof)

    @inline
    def first_slot(self, key: int) -> int:
        return signed(multiply_high(unsigned(key), self.buckets)) * WAYS

    @inline
    def prefetch(self, key: int) -> None:
        prefetch(self.slots[self.first_slot(key)])

    @inline
    def slot_for(self, key: int, check: int) -> Proof:
        """The position's own slot, or else the one that took the least work."""
        first = self.first_slot(key)
        least = first
        for index in range(first, first + WAYS):
            if self.slots[index].key == key and self.slots[index].check == check:
                return self.slots[index]
            if self.slots[index].work < self.slots[least].work:
                least = index
        return self.slots[least]

    @inline
    def store(self, key: int, check: int, value: float, bound: int, nodes: int) -> None:
        slot = self.slot_for(key, check)
        work = highest_bit(nodes | 1) + 1
        if slot.key == key and slot.check == check:
            work = max(work, slot.work)
            if slot.value == value and slot.bound | bound == EXACT:
                bound = EXACT
        slot.key = key
        slot.check = check
        slot.value = value
        slot.work = work
        slot.bound = bound
        self.stores += 1
