"""Writes the LLVM text of one function."""

from __future__ import annotations

import itertools
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any

from plyforge.jit.compiler.types import PARTS, UNKNOWN, ZERO, Bundle, Partly, Static, Tuple, Type, Value, static
from plyforge.jit.compiler.unit import PLACE_SHIFT, Place, Reason, Unit, number_in

RARELY = ", !prof !0"  # `linking` defines it
FIRST_ALIAS_NODE = 2


@dataclass(eq=False)
class Block:
    label: str
    lines: list[Any] = field(default_factory=list)


class Emitter:
    """Variables live in slots, which LLVM turns into registers. A generator's slots lie in its frame instead."""

    def __init__(self, unit: Unit, place: Place) -> None:
        self.unit = unit
        self.place = place  # in the user's code
        self.numbers = itertools.count()
        self.blocks: list[Block] = []
        self.entry = self.block = self.new_block()
        self.preamble: list[str] = []
        self.slots: dict[Hashable, str] = {}
        self.frame: list[str] | None = None  # the types of its fields
        self.faults: list[tuple[str, Block]] = []  # the code of each, and where it comes from
        self.result: tuple[Value, Block] | None = None  # and where that comes from
        self.allocates = False
        self.garbage = 0  # counts the allocations that a region around them could give back

    # Instructions

    def new_name(self) -> str:
        return f"%v{next(self.numbers)}"

    def emit(self, instruction: str) -> str:
        """Write an instruction, and give the name of its result."""
        name = self.new_name()
        self.block.lines.append(f"{name} = {instruction}")
        return name

    def compute(self, kind: Type, instruction: str) -> Value:
        return Value(kind, self.emit(instruction))

    def do(self, instruction: Any) -> None:
        self.block.lines.append(instruction)

    def external(self, name: str, result: str, *operands: Any) -> str:
        """Call a function of LLVM's or of the C library. Each operand is a type and a value."""
        parameters = ", ".join(str(operand).rpartition(" ")[0] for operand in operands)
        self.unit.round.declarations[name] = f"declare {result} @{name}({parameters})"
        call = f"call {result} @{name}({', '.join(map(str, operands))})"
        if result != "void":
            return self.emit(call)
        self.do(call)
        return ZERO

    def select(self, test: str, chosen: Value, otherwise: Value) -> Value:
        return self.compute(chosen.type, f"select i1 {test}, {chosen}, {otherwise}")

    # Blocks

    def new_block(self) -> Block:
        block = Block(f"b{len(self.blocks)}")
        self.blocks.append(block)
        return block

    def jump(self, target: Block) -> None:
        self.do(f"br label %{target.label}")

    def fork(self, test: str, rarely: bool = False) -> tuple[Block, Block]:
        """End this block with a branch, and give the blocks for true and for false."""
        if_true = self.new_block()
        if_false = self.new_block()
        self.do(f"br i1 {test}, label %{if_true.label}, label %{if_false.label}{RARELY * rarely}")
        return if_true, if_false

    def text(self) -> str:
        lines = [f"{self.entry.label}:", *self.preamble, *self.entry.lines]
        for block in self.blocks[1:]:
            lines.append(f"{block.label}:")
            lines += block.lines or ["unreachable"]
        return "\n".join(map(str, lines))

    # Memory

    def slot(self, key: Hashable, llvm: str) -> str:
        if (key, llvm) not in self.slots:
            name = self.slots[key, llvm] = self.new_name()
            if self.frame is None:
                self.preamble.append(f"{name} = alloca {llvm}")
            else:
                self.preamble.append(f"{name} = getelementptr inbounds FRAME, ptr %frame, i32 0, i32 {len(self.frame)}")
                self.frame.append(llvm)
        return self.slots[key, llvm]

    def alias_tag(self, alias_class: str | None) -> str:
        """Tells LLVM that memory of different classes never overlaps, such as a list's length and a game's board."""
        if alias_class is None:
            return ""
        return f", !tbaa !{FIRST_ALIAS_NODE + 2 * number_in(self.unit.alias_classes, alias_class)}"

    def load(self, kind: Type, address: str, alias_class: str | None = None) -> Value:
        if isinstance(kind, Static):
            return static(kind.value)
        return self.compute(kind, f"load {kind.llvm}, ptr {address}{self.alias_tag(alias_class)}")

    def store(self, value: Value, address: str, alias_class: str | None = None) -> None:
        if not isinstance(value.type, Static):
            self.do(f"store {value}, ptr {address}{self.alias_tag(alias_class)}")

    # Bundles

    def pack(self, values: Sequence[Value], label: Any = tuple, bundle: type[Bundle] = Tuple) -> Value:
        kind = bundle(tuple(value.type for value in values), label)
        packed = ZERO
        for index, value in enumerate(values):
            if not isinstance(value.type, Static):
                packed = self.emit(f"insertvalue {kind.llvm} {packed}, {value}, {index}")
        known = tuple(value.known for value in values)
        is_constant = label is tuple and all(value.is_known for value in values)
        return Value(kind, packed, known if is_constant else Partly(known))

    def part(self, bundle: Value, index: int) -> Value:
        kind = bundle.type.items[index]
        if isinstance(kind, Static):
            return static(kind.value)
        return Value(kind, self.emit(f"extractvalue {bundle}, {index}"), known_parts(bundle)[index])

    def parts(self, bundle: Value) -> list[Value]:
        return [self.part(bundle, index) for index in range(len(bundle.type.items))]

    def member(self, union: Value, index: int) -> Value:
        kind = union.type.members[index]
        if isinstance(kind, Static):
            return static(kind.value)
        return self.compute(kind, f"extractvalue {union}, {index + 1}")

    # Faults

    def place_code(self) -> int:
        return (number_in(self.unit.places, self.place) + 1) << PLACE_SHIFT if self.place.node else 0

    def fault_code(self, reason: Reason) -> str:
        return str(self.place_code() | number_in(self.unit.reasons, reason))

    def abort(self, code: str) -> None:
        """End this block by leaving the function with a fault."""
        self.faults.append((code, self.block))
        self.do("br label %fault")

    def abort_if(self, test: str, text: str) -> None:
        """Stop at a limit of compiled code. No `except` catches that."""
        self.block, going_on = self.fork(test, rarely=True)
        self.abort(self.fault_code(Reason(None, text)))
        self.block = going_on


def known_parts(bundle: Value) -> Sequence[Any]:
    known = bundle.known
    if isinstance(known, Partly):
        return known.items
    if type(known) in PARTS:
        return [getattr(known, name) for name in PARTS[type(known)]]
    return known if isinstance(known, tuple) else [UNKNOWN] * len(bundle.type.items)
