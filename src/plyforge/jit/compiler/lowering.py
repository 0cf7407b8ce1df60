"""LLVM instructions for the constructs that `typing` adds to Numba."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from llvmlite import ir as llvm
from numba import types
from numba.core import cgutils, imputils, ir
from numba.core.errors import TypingError
from numba.core.lowering import Lower

from plyforge.jit import kinds
from plyforge.jit.compiler import guards
from plyforge.jit.compiler.freezing import freeze
from plyforge.jit.compiler.integers import binary_signature, lower_binary, raise_if
from plyforge.jit.compiler.intrinsics import RULES, make_array
from plyforge.jit.compiler.standins import standin_for
from plyforge.jit.compiler.types import (
    ADDRESS,
    WORD,
    Callee,
    KindName,
    Pointer,
    Record,
    c_function,
    from_c,
    number_type,
    to_c,
    type_of,
    widened,
)
from plyforge.jit.compiler.typing import bind, operation_of


class _Held(NamedTuple):
    """An argument that is no variable."""

    value: Any
    kind: Any


def _fill(target: Any, values: Any) -> None:
    target[...] = values


class Lowering(Lower):
    symbol_of: Callable[[Any, tuple[Any, ...]], str]

    def pre_lower(self) -> None:
        super().pre_lower()
        self.depth, self.while_loops = None, []
        if self.context.enable_boundscheck:
            self.depth = guards.depth_of_call(self.context, self.builder)
            self.while_loops = guards.while_loops(self.blocks)
            self.rounds = cgutils.alloca_once(self.builder, WORD)

    def pre_block(self, block: Any) -> None:
        super().pre_block(block)
        if any(block is header for header in self.while_loops):
            guards.count_round(self.context, self.builder, self.rounds)

    def value(self, variable: Any, kind: Any) -> Any:
        return self.cast(self.loadvar(variable.name), self.typeof(variable.name), kind)

    def cast(self, value: Any, source: Any, target: Any) -> Any:
        if isinstance(source, Record) and isinstance(target, Record) and issubclass(source.cls, target.cls):
            return value
        return self.context.cast(self.builder, value, source, target)

    def lower_assign(self, kind: Any, instruction: Any) -> Any:
        source = instruction.value
        if isinstance(kind, Callee | KindName) and isinstance(source, ir.Global | ir.FreeVar | ir.Const):
            return ADDRESS(None)
        if isinstance(kind, Record) and self.generator_info and instruction.target.name in self.held_copies():
            raise TypingError("a copy of the game does not last past a `yield`. Finish with it first, or return a list")
        if isinstance(kind, Record) and isinstance(source, ir.Var):
            return self.value(source, kind)
        return super().lower_assign(kind, instruction)

    def held_copies(self) -> set[str]:
        """The variables of a generator that hold a new record across a `yield`."""
        definitions = ((name, self.func_ir._definitions[name]) for name in self.generator_info.state_vars)
        return {name for name, sources in definitions if any(getattr(each, "op", "") == "call" for each in sources)}

    def lower_print(self, _instruction: Any) -> None:
        """A search would print millions of lines, so `print` works only when the class runs as Python."""

    def lower_inst(self, instruction: Any) -> Any:
        if isinstance(instruction, ir.Return) and isinstance(self.fndesc.restype, types.Number | types.Boolean):
            if not self.generator_info:  # `return 0` has a literal type, which callers do not see
                value = self.value(instruction.value, self.fndesc.restype)
                value = self.context.get_return_value(self.builder, self.fndesc.restype, value)
                return self.call_conv.return_value(self.builder, value)
        if isinstance(instruction, ir.SetAttr) and isinstance(self.typeof(instruction.target.name), Record):
            return self.set_field(instruction)
        if isinstance(instruction, ir.SetItem | ir.StaticSetItem):
            target = self.typeof(instruction.target.name)
            index = instruction.index if isinstance(instruction, ir.SetItem) else instruction.index_var
            self.check_list_index(instruction.target, index)
            operands = [instruction.target, index, instruction.value]
            if index and (standin := standin_for(operator.setitem, self.kinds_of(operands))):
                return self.call_standin(standin, operands, instruction, types.none)
            if isinstance(target, Pointer):
                address = self.item_address(instruction.target, self.value(index, types.int64))
                return self.store(address, target.item, instruction.value)
            if isinstance(target, types.Array) and isinstance(target.dtype, types.Integer):
                self.check_fits(instruction.value, (target.dtype.minval, target.dtype.maxval))
        return super().lower_inst(instruction)

    def lower_expr(self, kind: Any, expression: Any) -> Any:
        if expression.op in ("getattr", "getitem", "static_getitem"):
            owner = self.typeof(expression.value.name)
            if isinstance(owner, Record):
                return self.get_member(owner, expression, kind)
            if isinstance(owner, Pointer):
                return self.get_item(owner, expression, kind)
        operation, operands = self.operation_in(expression)
        if operation is operator.getitem:
            self.check_list_index(*operands)
        if standin := standin_for(operation, self.kinds_of(operands)):
            return self.call_standin(standin, operands, expression, kind)
        return super().lower_expr(kind, expression)

    def operation_in(self, expression: Any) -> tuple[Any, list[Any]]:
        if expression.op == "unary":
            return expression.fn, [expression.value]
        if expression.op == "binop":
            return expression.fn, [expression.lhs, expression.rhs]
        if expression.op in ("getitem", "static_getitem"):
            if index := expression.index if expression.op == "getitem" else expression.index_var:
                return operator.getitem, [expression.value, index]
        return None, []

    def kinds_of(self, variables: Any) -> list[Any]:
        return [self.typeof(variable.name) for variable in variables]

    def check_list_index(self, items: Any, index: Any) -> None:
        kind = self.typeof(items.name)
        if self.depth and isinstance(kind, types.List) and index and isinstance(self.typeof(index.name), types.Integer):
            at = self.value(index, types.int64)
            guards.check_list_index(self.context, self.builder, kind, self.loadvar(items.name), at)

    def lower_binop(self, kind: Any, expression: Any, operation: Any) -> Any:
        operands = expression.lhs, expression.rhs
        if binary_signature(operation, *self.kinds_of(operands)) is None:
            return super().lower_binop(kind, expression, operation)
        return self.own_operation(operation, operands, kind)

    def own_operation(self, operation: Any, operands: Any, kind: Any) -> Any:
        signature = binary_signature(operation, *self.kinds_of(operands))
        values = map(self.value, operands, signature.args)
        result = lower_binary(self.context, self.builder, operation, signature, *values)
        return self.cast(result, signature.return_type, kind)

    # Memory

    def load(self, address: Any, stored: Any, wanted: Any) -> Any:
        address = self.builder.bitcast(address, self.context.get_data_type(stored).as_pointer())
        return self.cast(self.context.unpack_value(self.builder, stored, address), stored, wanted)

    def store(self, address: Any, stored: Any, variable: Any) -> None:
        address = self.builder.bitcast(address, self.context.get_data_type(stored).as_pointer())
        self.context.pack_value(self.builder, stored, self.value(variable, stored), address)

    def check_fits(self, variable: Any, limits: tuple[int, int] | None) -> None:
        if limits and limits[1] < 1 << 32 and isinstance(self.typeof(variable.name), types.Integer | types.Optional):
            above_low = self.builder.sub(self.value(variable, types.int64), WORD(limits[0]))
            outside = self.builder.icmp_unsigned(">", above_low, WORD(limits[1] - limits[0]))
            raise_if(self.context, self.builder, outside)

    def field(self, owner: Any, name: str) -> tuple[Any, kinds.Kind]:
        offset, kind = self.typeof(owner.name).layout.fields[name]
        return self.builder.gep(self.loadvar(owner.name), [WORD(offset)], inbounds=True), kind

    def block(self, address: Any, field: kinds.Block) -> Any:
        return make_array(self.context, self.builder, type_of(field), address, [WORD(n) for n in field.shape])

    def set_field(self, instruction: Any) -> None:
        address, field = self.field(instruction.target, instruction.attr)
        value = instruction.value
        if isinstance(field, kinds.Block):
            signature = types.none(type_of(field), self.typeof(value.name))
            values = self.block(address, field), self.loadvar(value.name)
            self.context.compile_internal(self.builder, _fill, signature, values)
        elif isinstance(field, kinds.Scalar):
            self.check_fits(value, field.limits)
            self.store(address, number_type(field.dtype), value)
        else:
            self.store(address, type_of(field), value)

    def get_member(self, owner: Record, expression: Any, wanted: Any) -> Any:
        if expression.attr in owner.layout.fields:
            address, field = self.field(expression.value, expression.attr)
            if isinstance(field, kinds.Block):
                return self.cast(self.block(address, field), type_of(field), wanted)
            stored = number_type(field.dtype) if isinstance(field, kinds.Scalar) else type_of(field)
            return self.load(address, stored, wanted)
        record, member = self.loadvar(expression.value.name), owner.member(expression.attr)
        if isinstance(wanted, Callee):
            return record
        if isinstance(member, property):
            return self.call_function(member.fget, wanted(Record(owner.cls)), [record])
        return self.context.get_constant_generic(self.builder, wanted, freeze(member))

    def item_address(self, pointer: Any, index: Any) -> Any:
        item = self.typeof(pointer.name).item
        element = llvm.ArrayType(llvm.IntType(8), item.layout.size) if isinstance(item, Record) else None
        first = self.builder.bitcast(
            self.loadvar(pointer.name), (element or self.context.get_data_type(item)).as_pointer()
        )
        return self.builder.bitcast(self.builder.gep(first, [index], inbounds=True), ADDRESS)

    def get_item(self, pointer: Pointer, expression: Any, wanted: Any) -> Any:
        index = expression.index if expression.op == "getitem" else expression.index_var
        if isinstance(self.typeof(index.name), types.SliceType):
            return self.item_address(expression.value, self.builder.extract_value(self.loadvar(index.name), 0))
        address = self.item_address(expression.value, self.value(index, types.int64))
        return address if isinstance(pointer.item, Record) else self.load(address, pointer.item, wanted)

    # Calls

    def call_function(self, function: Any, signature: Any, values: list[Any]) -> Any:
        symbol = self.symbol_of(function, signature.args)
        status, result = guards.call_symbol(self.context, self.builder, symbol, signature, values, self.depth)
        with cgutils.if_unlikely(self.builder, status.is_error):
            self.call_conv.return_status_propagate(self.builder, status)
        return imputils.fix_returning_optional(self.context, self.builder, signature, status, result)

    def call_standin(self, standin: Any, operands: list[Any], step: Any, kind: Any) -> Any:
        signature = self.fndesc.calltypes[step]
        result = self.call_function(standin, signature, list(map(self.value, operands, signature.args)))
        return self.cast(result, signature.return_type, kind)

    def lower_call(self, kind: Any, expression: Any) -> Any:
        callee = self.typeof(expression.func.name)
        given = self.kinds_of([*expression.args, *dict(expression.kws).values()])
        given += list(self.typeof(expression.vararg.name)) if expression.vararg else []
        if standin := standin_for(operation_of(callee), given, len(expression.kws)):
            callee = Callee(standin)
        if not isinstance(callee, Callee):
            if len(given) == 2 and binary_signature(operation_of(callee), *given):  # such as operator.xor
                return self.own_operation(operation_of(callee), expression.args, kind)
            return super().lower_call(kind, expression)
        function, signature = callee.function, self.fndesc.calltypes[expression]
        if isinstance(function, kinds.Function):
            values = [to_c(self.builder, value) for value in map(self.value, expression.args, signature.args)]
            address = self.builder.bitcast(self.loadvar(expression.func.name), c_function(function).as_pointer())
            result = self.builder.call(address, values)
            result = from_c(self.builder, result, signature.return_type) if function.result else None
        elif function in RULES:
            generate = RULES[function](*given)[1]
            result = generate(self.context, self.builder, *map(self.value, expression.args, signature.args))
        else:
            result = self.call_function(function, signature, self.arguments(callee, expression, signature))
        return self.context.get_dummy_value() if result is None else self.cast(result, signature.return_type, kind)

    def arguments(self, callee: Callee, expression: Any, signature: Any) -> list[Any]:
        given = [_Held(self.loadvar(expression.func.name), callee.receiver)] if callee.receiver else []
        given += expression.args
        if starred := expression.vararg:
            items = cgutils.unpack_tuple(self.builder, self.loadvar(starred.name), len(self.typeof(starred.name)))
            given += map(_Held, items, self.typeof(starred.name))
        sources = bind(callee.function, given, expression.kws, freeze)
        values = []
        for source, kind in zip(sources, signature.args, strict=True):
            if isinstance(source, _Held):
                values.append(self.cast(*source, kind))
            elif isinstance(source, ir.Var):
                values.append(self.value(source, kind))
            else:
                values.append(self.context.get_constant_generic(self.builder, widened(kind), source))
        return values
