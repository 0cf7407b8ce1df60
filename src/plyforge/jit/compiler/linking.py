"""From a program's entries to one optimised object file."""

from __future__ import annotations

import contextlib
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import llvmlite.binding as llvm

from plyforge.errors import GameError, NeedsPythonError
from plyforge.jit import foreign_calls
from plyforge.jit.compiler import arena, exceptions, functions
from plyforge.jit.compiler.constants import Constants
from plyforge.jit.compiler.emitter import FIRST_ALIAS_NODE
from plyforge.jit.compiler.entries import fault_record, write_entry
from plyforge.jit.compiler.inference import Inference
from plyforge.jit.compiler.unit import PLACE_SHIFT, Gap, Place, Refusal, Unit, number_in
from plyforge.jit.kinds import Entries
from plyforge.jit.machine import target_machine
from plyforge.source_lines import fault_at

INLINING_THRESHOLD = 600
MOST_ROUNDS = 100
RECURSION_LIMIT = 20_000  # the translator takes a dozen of Python's calls for each level of the user's syntax
WAY_OUT = "Rewrite the line, or set `compiled = False` in the game's class to run it as Python, which is slower."


@dataclass
class Translation:
    """A program as LLVM text."""

    text: str
    unit: Unit

    def fault(self, code: int) -> tuple[GameError, bool]:
        """What a fault's code stands for, and whether that is a limit of compiled code."""
        place, number = divmod(code, 1 << PLACE_SHIFT)
        reason = list(self.unit.reasons)[number]
        text = f"{reason.error.__name__}: {reason.text}".rstrip(": ") if reason.error else reason.text
        return _at(list(self.unit.places)[place - 1], f"{text}."), reason.error is None


def _at(place: Place, message: str) -> GameError:
    return fault_at(place.file, place.node.lineno, message)


@contextlib.contextmanager
def _room_to_recurse() -> Iterator[None]:
    usual = sys.getrecursionlimit()
    sys.setrecursionlimit(max(usual, RECURSION_LIMIT))
    try:
        yield
    finally:
        sys.setrecursionlimit(usual)


@contextlib.contextmanager
def _own_faults_placed(unit: Unit) -> Iterator[None]:
    """Even a fault of the compiler's own should leave the user with a line and a way out."""
    try:
        yield
    except (AssertionError, AttributeError, LookupError, RuntimeError, StopIteration, TypeError, ValueError) as error:
        if not unit.latest_place.node:
            raise
        raise _at(unit.latest_place, f"the compiler fails on this, or on what it calls. {WAY_OUT}") from error


def translate(entries: Entries, checked: bool, evidence_size: int, renumbered: bool = False) -> Translation:
    """Translate the whole program again and again, until no type widens any more."""
    inference = Inference()
    unit = Unit(checked, inference, Constants(inference, renumbered))
    with _room_to_recurse(), _own_faults_placed(unit):
        for _ in range(MOST_ROUNDS):
            unit.begin_round()
            listed = enumerate(entries.items(), 1)
            texts = [write_entry(unit, key, number, *entry, evidence_size) for number, (key, entry) in listed]
            if not inference.changed:
                texts += unit.constants.definitions()
            if not inference.changed and not (unit.round.refusals and unit.round.had_retries):
                break
        else:
            first = next(iter(unit.specialisations.values())).definition
            unit.round.refusals.append((Place(first.file, first.node), Refusal(functions.NEVER_SETTLES)))
    for place, refusal in unit.round.refusals:
        if isinstance(refusal, Gap):
            raise NeedsPythonError(f"{place.file}:{place.node.lineno}: {refusal}.")
    for place, refusal in unit.round.refusals:
        raise _at(place, f"{refusal}. {WAY_OUT}") from refusal
    return Translation(_module_text(unit, texts, evidence_size), unit)


def _module_text(unit: Unit, texts: list[str], evidence_size: int) -> str:
    number_in(unit.alias_classes, arena.ALIAS_CLASS)
    metadata = ['!0 = !{!"branch_weights", i32 1, i32 2000}', '!1 = !{!"memory"}']
    for name, index in unit.alias_classes.items():
        node = FIRST_ALIAS_NODE + 2 * index
        metadata.append(f"!{node} = !{{!{node + 1}, !{node + 1}, i64 0}}")
        metadata.append(f'!{node + 1} = !{{!"{index}", !1, i64 0}}')
        if name == arena.ALIAS_CLASS:
            texts.insert(0, arena.DEFINITIONS.replace(" TAG", f", !tbaa !{node}"))
    compiled = unit.round.functions.items()
    parts = [
        f'target datalayout = "{target_machine().target_data}"',
        f'target triple = "{llvm.get_process_triple()}"',
        *unit.round.frames.values(),
        fault_record(evidence_size),
        f"@{foreign_calls.SYMBOL} = global ptr null",
        *(arena.DECLARATIONS | unit.round.declarations).values(),
        *texts,
        *(f"define internal {text.replace('@SELF', f'@{symbol}')}" for text, symbol in compiled),
        *exceptions.handler_tests(unit),
        *metadata,
    ]
    return "\n".join(parts)


def optimised(translation: Translation) -> Any:
    with _own_faults_placed(translation.unit):
        module = llvm.parse_assembly(translation.text)
        module.verify()
    options = llvm.create_pipeline_tuning_options(speed_level=3)
    options.loop_vectorization = True
    options.slp_vectorization = True
    options.inlining_threshold = INLINING_THRESHOLD
    builder = llvm.create_pass_builder(target_machine(), options)
    builder.getModulePassManager().run(module, builder)
    return module


def object_file(translation: Translation) -> bytes:
    return bytes(target_machine().emit_object(optimised(translation)))


def assembly_of(entries: Entries, checked: bool = False) -> str:
    """What the processor runs, for reading."""
    return str(target_machine().emit_assembly(optimised(translate(entries, checked, 0))))
