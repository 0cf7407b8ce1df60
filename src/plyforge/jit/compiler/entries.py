"""The functions by which Python and other programs enter a program. Each owns an arena, and records any fault."""

from __future__ import annotations

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np

from plyforge.jit import kinds
from plyforge.jit.compiler import arena, calls, functions
from plyforge.jit.compiler.translator import Junction, Translator
from plyforge.jit.compiler.types import Value
from plyforge.jit.compiler.unit import Place, Reason, Refusal, Unit, Unreachable
from plyforge.jit.digest import plain_function
from plyforge.jit.faults import ARGUMENT, CODE, COUNTER, ENTRY, EVIDENCE, FAULT_SYMBOL, SERIAL


def fault_record(evidence_size: int) -> str:
    return f"@{FAULT_SYMBOL} = global [{EVIDENCE + evidence_size // 8} x i64] zeroinitializer"


def _word(tr: Translator, index: int) -> str:
    return tr.emit(f"getelementptr i64, ptr @{FAULT_SYMBOL}, i64 {index}")


def _record_fault(tr: Translator, code: str, number: int, signature: kinds.Function, evidence_size: int) -> None:
    counter = tr.emit(f"load ptr, ptr {_word(tr, COUNTER)}")
    serial = tr.emit(f"add i64 {tr.emit(f'atomicrmw add ptr {counter}, i64 1 monotonic')}, 1")
    tr.do(f"store i64 {serial}, ptr {_word(tr, SERIAL)}")
    is_first = tr.emit(f"icmp sle i64 {tr.emit(f'load i64, ptr {_word(tr, ENTRY)}')}, 0")
    tr.block, done = tr.fork(is_first)
    tr.do(f"store i64 {number}, ptr {_word(tr, ENTRY)}")
    tr.do(f"store i64 {code}, ptr {_word(tr, CODE)}")
    if [calls.c_type(kind) for kind in signature.arguments[1:2]] == ["i64"]:
        tr.do(f"store i64 %p1, ptr {_word(tr, ARGUMENT)}")
    if evidence_size:
        arena.copy(tr, _word(tr, EVIDENCE), "%p0", evidence_size)
    tr.jump(done)
    tr.block = done


def _result_for_c(tr: Translator, result: Value, kind: kinds.Kind, name: str) -> str:
    if not isinstance(kind, kinds.Scalar) or kind.dtype == "bool":
        return calls.to_c(tr, result, kind)

    def check(each: Value) -> Value:
        if not issubclass(each.type.python, Real | np.generic):
            raise Refusal(f"{name} must return a number on every path")
        return each

    operand = calls.to_c(tr, tr.by_cases(result, check), kind)
    if tr.unit.checked and calls.c_type(kind) == "double":
        tr.fail_if(tr.emit(f"fcmp uno {operand}, 0.0"), Reason(ValueError, f"{name} must return a finite number"))
    return operand


def write_entry(
    unit: Unit, key: str, number: int, function: Callable[..., Any], signature: kinds.Function, evidence_size: int
) -> str:
    python_function = plain_function(function)
    assert python_function, f"{function} is no function"
    definition = unit.definition_of(python_function)
    tr = Translator(unit, Place(definition.file, definition.node))
    returned = calls.c_type(signature.result)

    def body() -> None:
        values = [calls.from_c(tr, f"%p{index}", kind) for index, kind in enumerate(signature.arguments)]
        result = tr.apply(python_function, *values)
        operand = _result_for_c(tr, result, signature.result, definition.name) if signature.result else "void"
        tr.do("call void @arena_close(ptr %arena)")
        tr.do(f"ret {operand}")
        raise Unreachable

    tr.preamble.append("%arena = alloca %Arena")
    with tr.scope_of(definition, not definition.is_kernel, key):
        Junction(tr).attempt(body)
    unit.round.refusals += tr.refusals
    if tr.faults:
        _record_fault(tr, functions.fault_block(tr), number, signature, evidence_size)
        tr.do("call void @arena_close(ptr %arena)")
        tr.do("ret void" if returned == "void" else f"ret {returned} zeroinitializer")
    unit.round.allocates |= tr.allocates
    tr.preamble.append(f"%chunk = alloca [{arena.FIRST_CHUNK * tr.allocates} x i8], align 16")
    tr.preamble.append("call void @arena_open(ptr %arena, ptr %chunk)")
    parameters = ", ".join(f"{calls.c_type(kind)} %p{index}" for index, kind in enumerate(signature.arguments))
    return f'define {returned} @"entry_{key}"({parameters}) nounwind {{\n{tr.text()}\n}}'
