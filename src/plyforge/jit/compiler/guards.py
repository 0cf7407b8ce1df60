"""What keeps a checked program from crashing or hanging, beyond Numba's tests of array indices.

Each guard only fails the call. The message comes later, from running the same code as Python.
"""

from __future__ import annotations

from typing import Any

from llvmlite import ir as llvm
from numba.core import cgutils, ir
from numba.core.analysis import compute_cfg_from_blocks
from numba.cpython.listobj import ListInstance

from plyforge.jit.compiler.integers import raise_if
from plyforge.jit.compiler.types import WORD

MOST_ROUNDS = 100_000_000  # of the `while` loops in one call of one function
DEEPEST_CALL = 3000


def while_loops(blocks: dict[int, Any]) -> list[Any]:
    """The first block of each loop that no iterator bounds."""
    headers = (blocks[label] for label in compute_cfg_from_blocks(blocks).loops())
    return [block for block in headers if not any(isinstance(e, ir.Expr) for e in block.find_exprs("iternext"))]


def count_round(context: Any, builder: Any, counter: Any) -> None:
    rounds = builder.add(builder.load(counter), WORD(1))
    builder.store(rounds, counter)
    raise_if(context, builder, builder.icmp_signed(">", rounds, WORD(MOST_ROUNDS)))


def check_list_index(context: Any, builder: Any, kind: Any, items: Any, index: Any) -> None:
    size = ListInstance(context, builder, kind, items).size
    raise_if(context, builder, builder.icmp_unsigned(">=", builder.add(index, size), builder.add(size, size)))


# A function's second argument points to a slot that it fills if it raises. Until then the slot is free, and our
# callers put the depth of the call there; Numba's own leave a zero.


def depth_of_call(context: Any, builder: Any) -> Any:
    """To be read on entry."""
    depth = builder.ptrtoint(builder.load(builder.function.args[1]), WORD)
    raise_if(context, builder, builder.icmp_unsigned(">", depth, WORD(DEEPEST_CALL)))
    return depth


class _Deeper:
    """A builder whose call tells the callee its depth."""

    def __init__(self, builder: llvm.IRBuilder, callee: Any, depth: Any) -> None:
        self.builder, self.callee, self.depth = builder, callee, depth

    def __getattr__(self, name: str) -> Any:
        return getattr(self.builder, name)

    def call(self, function: Any, arguments: Any, **options: Any) -> Any:
        if function is self.callee:
            slot = arguments[1]
            self.builder.store(self.builder.inttoptr(self.builder.add(self.depth, WORD(1)), slot.type.pointee), slot)
        return self.builder.call(function, arguments, **options)


def call_symbol(context: Any, builder: Any, symbol: str, signature: Any, values: Any, depth: Any = None) -> Any:
    """Call a function of the same program. Gives Numba's status, and the result."""
    kind = context.call_conv.get_function_type(signature.return_type, signature.args)
    function = cgutils.get_or_insert_function(builder.module, kind, symbol)
    caller = builder if depth is None else _Deeper(builder, function, depth)
    return context.call_conv.call_function(caller, function, signature.return_type, signature.args, values)
