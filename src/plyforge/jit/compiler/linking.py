"""From a program's functions to one optimised object file with C entry points."""

from __future__ import annotations

import warnings
from typing import Any

import llvmlite.binding as llvm
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.core.codegen import JITCodeLibrary
from numba.core.compiler_lock import global_compiler_lock
from numba.core.errors import NumbaWarning
from numba.core.registry import cpu_target

from plyforge.core.source import fault_in
from plyforge.jit import kinds
from plyforge.jit.compiler.guards import call_symbol
from plyforge.jit.compiler.intrinsics import copy_bytes
from plyforge.jit.compiler.pipeline import Unit, WrongGuess
from plyforge.jit.compiler.types import ADDRESS, WORD, c_function, from_c, to_c, type_of
from plyforge.jit.program import (
    ARGUMENT,
    COUNTER,
    ENTRY,
    EVIDENCE,
    FAULT_SYMBOL,
    SERIAL,
    Entries,
    target_machine,
)

INLINING_THRESHOLD = 600
MOST_GUESSES = 20

# Numba's own reference counting is atomic and never inlined. Ours vanishes for the arrays that own no
# memory, which is all of a game's fields and tables; and no list is ever shared between threads.
REFERENCE_COUNTING = """
declare void @NRT_MemInfo_call_dtor(ptr)
define void @NRT_incref(ptr %m) alwaysinline {
  %none = icmp eq ptr %m, null
  br i1 %none, label %done, label %count
count:
  %old = load i64, ptr %m
  %new = add i64 %old, 1
  store i64 %new, ptr %m
  br label %done
done:
  ret void
}
define void @NRT_decref(ptr %m) alwaysinline {
  %none = icmp eq ptr %m, null
  br i1 %none, label %done, label %count
count:
  %old = load i64, ptr %m
  %new = sub i64 %old, 1
  store i64 %new, ptr %m
  %last = icmp eq i64 %new, 0
  br i1 %last, label %free, label %done
free:
  call void @NRT_MemInfo_call_dtor(ptr %m)
  br label %done
done:
  ret void
}
"""


class _Library(JITCodeLibrary):
    """Collects modules without optimising or running them."""

    def add_llvm_module(self, module: Any) -> None:
        self._final_module.link_in(module)

    def add_linking_library(self, library: Any) -> None:
        if library is not self and library not in self._linking_libraries:
            super().add_linking_library(library)

    def whole_module(self) -> Any:
        module = self._final_module
        module.link_in(llvm.parse_assembly(REFERENCE_COUNTING))
        for library in self._linking_libraries:
            module.link_in(library._get_module_for_linking(), preserve=True)
        return module


def start_runtime() -> None:
    """Make Numba's allocator and helpers known to the loader."""
    with global_compiler_lock:
        cpu_target.target_context.refresh()


def _record_fault(builder: Any, record: Any, number: int, arguments: Any, evidence_size: int) -> None:
    def word(index: int) -> Any:
        return builder.gep(record, [WORD(0), WORD(index)])

    counter = builder.inttoptr(builder.load(word(COUNTER)), WORD.as_pointer())
    builder.store(builder.add(builder.atomic_rmw("add", counter, WORD(1), "monotonic"), WORD(1)), word(SERIAL))
    with builder.if_then(builder.icmp_signed("<=", builder.load(word(ENTRY)), WORD(0))):
        builder.store(WORD(number), word(ENTRY))
        if len(arguments) > 1 and arguments[1].type == WORD:
            builder.store(arguments[1], word(ARGUMENT))
        if evidence_size:
            copy_bytes(builder, builder.bitcast(word(EVIDENCE), ADDRESS), arguments[0], evidence_size)


def _entry_points(unit: Unit, entries: Entries, evidence_size: int) -> Any:
    context = cpu_target.target_context
    module = unit.library.create_ir_module("entries")
    record = ir.GlobalVariable(module, ir.ArrayType(WORD, EVIDENCE + evidence_size // 8), FAULT_SYMBOL)
    record.initializer = record.value_type(None)
    for number, (key, (function, signature)) in enumerate(entries.items(), 1):
        arguments = tuple(map(type_of, signature.arguments))
        returned, wanted = unit.result_of(function, arguments), type_of(signature.result)
        present = returned.type if isinstance(returned, types.Optional) else returned
        if isinstance(signature.result, kinds.Scalar) and not isinstance(present, types.Number | types.Boolean):
            raise fault_in(function, f"{function.__name__} must return a number on every path.")
        wrapper = ir.Function(module, c_function(signature), f"entry_{key}")
        builder = ir.IRBuilder(wrapper.append_basic_block())
        values = [from_c(builder, value, kind) for value, kind in zip(wrapper.args, arguments, strict=True)]
        status, result = call_symbol(
            context, builder, unit.symbol_of(function, arguments), returned(*arguments), values
        )
        failed = status.is_error
        if (
            present is not returned and signature.result and wanted != types.boolean
        ):  # a test may answer None, which reads as 0
            failed = builder.or_(failed, status.is_none)
        if unit.flags.boundscheck and isinstance(present, types.Float):
            failed = builder.or_(failed, builder.fcmp_unordered("uno", result, result))
        with cgutils.if_unlikely(builder, failed):
            _record_fault(builder, record, number, wrapper.args, evidence_size)
            builder.ret(wrapper.return_value.type(None)) if signature.result else builder.ret_void()
        if signature.result:
            builder.ret(to_c(builder, context.cast(builder, result, present, wanted)))
        else:
            builder.ret_void()
    return module


def optimised_module(entries: Entries, checked: bool, evidence_size: int) -> Any:
    guesses: dict[Any, Any] = {}
    with global_compiler_lock, warnings.catch_warnings():
        warnings.simplefilter("ignore", NumbaWarning)
        start_runtime()
        for _ in range(MOST_GUESSES):
            library = _Library(cpu_target.target_context.codegen(), "program")
            try:
                with cpu_target.target_context.push_code_library(library):
                    library.add_ir_module(_entry_points(Unit(library, checked, guesses), entries, evidence_size))
                break
            except WrongGuess:
                continue
        else:
            raise fault_in(next(iter(guesses))[0], "the type of this recursive function's result never settles.")
        module = library.whole_module()
        for value in (*module.functions, *module.global_variables):
            if not value.is_declaration and not value.name.startswith(("entry_", FAULT_SYMBOL)):
                value.linkage = "internal"
        options = llvm.create_pipeline_tuning_options(speed_level=3)
        options.loop_vectorization = options.slp_vectorization = True
        options.inlining_threshold = INLINING_THRESHOLD
        # The first round inlines and proves that nothing raises; only then can the second tidy up the calls.
        for _ in range(2):
            builder = llvm.create_pass_builder(target_machine(), options)
            builder.getModulePassManager().run(module, builder)
        return module


def compile_entries(entries: Entries, checked: bool, evidence_size: int) -> tuple[list[str], bytes]:
    """The symbols that the code imports, and its object file."""
    with global_compiler_lock:
        module = optimised_module(entries, checked, evidence_size)
        values = (*module.functions, *module.global_variables)
        imports = [value.name for value in values if value.is_declaration and not value.name.startswith("llvm.")]
        return imports, target_machine().emit_object(module)


def assembly_of(entries: Entries) -> str:
    """What the processor runs, for reading."""
    return str(target_machine().emit_assembly(optimised_module(entries, False, 0)))
