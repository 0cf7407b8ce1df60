"""From Python functions to unoptimised LLVM: Numba's passes, with ours among them."""

from __future__ import annotations

import itertools
from collections import Counter
from dataclasses import dataclass
from typing import Any

from numba import types
from numba.core import compiler, funcdesc, interpreter, ir, typed_passes, untyped_passes
from numba.core.compiler_machinery import FunctionPass, LoweringPass, register_pass
from numba.core.errors import TypingError
from numba.core.registry import cpu_target

from plyforge.core.errors import GameError
from plyforge.jit.compiler import standins
from plyforge.jit.compiler.diagnosis import UNKNOWN_ITEMS, explain
from plyforge.jit.compiler.freezing import freeze_constants
from plyforge.jit.compiler.lowering import Lowering
from plyforge.jit.compiler.sugar import desugar
from plyforge.jit.compiler.typing import Typing

Instance = tuple[Any, tuple[Any, ...]]  # a function and its argument types
ANNOTATED = {"float": types.float64, "bool": types.boolean, "None": types.none}
EMPTY_ITEMS = ("", "0", "(0, 0)")  # tried in turn as the items of an empty list or set of unknown type


class WrongGuess(Exception):
    """A recursive function returns another type than its callers were told."""


@dataclass
class Compiled:
    symbol: str
    result: Any = None  # None while its types are being inferred


class Unit:
    """The functions of one program. `guesses` holds the result types assumed for recursive calls."""

    def __init__(self, library: Any, checked: bool, guesses: dict[Instance, Any]) -> None:
        self.library, self.guesses = library, guesses
        self.compiled: dict[Instance, Compiled] = {}
        self.symbols = itertools.count()
        self.flags = compiler.Flags()
        self.flags.nrt = True
        self.flags.boundscheck = checked
        self.flags.error_model = "python" if checked else "numpy"

    def symbol_of(self, function: Any, arguments: tuple[Any, ...]) -> str:
        return self.compiled[function, arguments].symbol

    def result_of(self, function: Any, arguments: tuple[Any, ...]) -> Any:
        """Compile the function for these types, unless that is done or under way."""
        instance = function, arguments
        if instance not in self.compiled:
            self.compile(instance)
        if (result := self.compiled[instance].result) is not None:
            return result
        annotation = function.__annotations__.get("return", int)
        first_guess = ANNOTATED.get(getattr(annotation, "__name__", str(annotation)), types.int64)
        return self.guesses.setdefault(instance, first_guess)

    def compile(self, instance: Instance) -> None:
        (function, arguments), errors = instance, list[Exception]()
        symbol = f"f{next(self.symbols)}_{function.__name__.encode('punycode').decode()}"
        for empty_item in EMPTY_ITEMS:
            self.compiled[instance] = Compiled(symbol)
            contexts = cpu_target.typing_context, cpu_target.target_context
            pipeline = _Pipeline(*contexts, self.library, arguments, None, self.flags.copy(), {})
            pipeline.state.unit, pipeline.state.instance = self, instance
            try:
                pipeline.compile_extra(desugar(function, empty_item))
                return
            except (WrongGuess, MemoryError):
                raise
            except Exception as error:  # Numba fails in many ways, and each is about this function
                del self.compiled[instance]
                errors.append(error)
                if isinstance(errors[0], GameError) or not UNKNOWN_ITEMS.search(str(errors[0])):
                    break
        if isinstance(errors[0], GameError):
            raise errors[0]
        if function.__module__ == standins.__name__:  # the fault is the caller's
            given = " and ".join(map(str, arguments))
            raise TypingError(f"this operation does not take {given} in compiled code") from errors[0]
        raise explain(errors[0], function) from errors[0]


class _Pass:
    def __init__(self) -> None:
        FunctionPass.__init__(self)


class _Interpreter(interpreter.Interpreter):
    def _remove_unused_temporaries(self) -> None:
        """Numba takes a stored temporary for dead, but after `:=` it is read again."""
        body = self.current_block.body
        mentions = Counter(variable.name for step in body for variable in step.list_vars())
        copied = [step.value for step in body if isinstance(step, ir.Assign) and isinstance(step.value, ir.Var)]
        if not any(variable.is_temp and mentions[variable.name] > 2 for variable in copied):
            super()._remove_unused_temporaries()


@register_pass(mutates_CFG=True, analysis_only=False)
class _Translate(_Pass, FunctionPass):
    _name = "plyforge_translate"

    def run_pass(self, state: Any) -> bool:
        state.func_ir = _Interpreter(state.func_id).interpret(state.bc)
        return True


@register_pass(mutates_CFG=False, analysis_only=False)
class _FreezeConstants(_Pass, FunctionPass):
    _name = "plyforge_freeze_constants"

    def run_pass(self, state: Any) -> bool:
        freeze_constants(state.func_ir)
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Infer(_Pass, FunctionPass):
    _name = "plyforge_infer"

    def run_pass(self, state: Any) -> bool:
        unit = state.unit
        typing = Typing(state.typingctx, unit.result_of)
        inferred = typed_passes.type_inference_stage(typing, state.targetctx, state.func_ir, state.args, None)
        state.typemap, result, state.calltypes, _ = inferred
        if isinstance(result, types.IntegerLiteral | types.BooleanLiteral):
            result = result.literal_type
        state.return_type = unit.compiled[state.instance].result = result
        if unit.guesses.get(state.instance, state.return_type) != state.return_type:
            unit.guesses[state.instance] = state.return_type
            raise WrongGuess
        return True


@register_pass(mutates_CFG=True, analysis_only=False)
class _Emit(_Pass, LoweringPass):
    _name = "plyforge_emit"

    def run_pass(self, state: Any) -> bool:
        unit, context = state.unit, state.targetctx.subtarget(allow_dynamic_globals=False)
        unit.compiled[state.instance].result = state.return_type  # a generator's has changed since it was inferred
        description = funcdesc.PythonFunctionDescriptor.from_specialized_function(
            state.func_ir,
            state.typemap,
            state.return_type,
            state.calltypes,
            mangler=context.mangler,
            inline=vars(state.instance[0]).get("always_inline", False),
            noalias=False,
            abi_tags=(),
        )
        description.mangled_name = unit.symbol_of(*state.instance)
        with context.push_code_library(unit.library):
            lowering = Lowering(context, unit.library, description, state.func_ir, metadata=state.metadata)
            lowering.symbol_of = unit.symbol_of
            lowering.lower()
        state.cr = description
        return True


class _Pipeline(compiler.CompilerBase):
    def define_pipelines(self) -> list[Any]:
        passes = compiler.DefaultPassBuilder.define_untyped_pipeline(self.state)
        passes.passes[0] = _Translate, "analyzing bytecode"
        passes.add_pass_after(_FreezeConstants, untyped_passes.InlineClosureLikes)
        for step in (_Infer, typed_passes.PreLowerStripPhis, typed_passes.IRLegalization, _Emit):
            passes.add_pass(step)
        passes.finalize()
        return [passes]
