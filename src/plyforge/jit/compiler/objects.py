"""How objects lie in memory, and how a value is converted to the wider type of the place where it is put."""

from __future__ import annotations

from collections.abc import Hashable, Mapping

from plyforge.jit.compiler import arena
from plyforge.jit.compiler.emitter import Emitter
from plyforge.jit.compiler.types import (
    BOOL,
    FLOAT,
    INT,
    ITEM,
    NEVER,
    WIDE,
    ZERO,
    Buffer,
    Bundle,
    Number,
    Object,
    Static,
    Type,
    Union,
    Value,
    integer,
    static,
)
from plyforge.jit.compiler.unit import Reason, Unreachable
from plyforge.jit.runtime.support import STAND_INS

FROZEN = "is constant"  # a field of the objects whose shape has both constants and new objects


def flag_of(name: str) -> str:
    """The field that says whether an attribute of a user's object has been set."""
    return f"has {name}"


def has_flags(cls: type) -> bool:
    return cls not in STAND_INS


def struct_of(kind: Object) -> str:
    return "{" + ", ".join(field.llvm for field in kind.shape.root.fields.values()) + "}"


def _field_address(out: Emitter, owner: Value, name: str) -> str:
    index = list(owner.type.shape.root.fields).index(name)
    return out.emit(f"getelementptr inbounds {struct_of(owner.type)}, ptr {owner.ir}, i32 0, i32 {index}")


def new_object(out: Emitter, site: Hashable, cls: type, fields: Mapping[str, Value]) -> Value:
    inference = out.unit.inference
    kind = inference.object_at(site, cls)
    if not kind.shape.root.has_new_objects:
        kind.shape.root.has_new_objects = inference.changed = True
    if kind.shape.root.has_constants:
        inference.widen(kind.shape, FROZEN, BOOL)
    made = Value(kind, arena.allocate(out, struct_of(kind)))
    if kind.shape.root.fields.keys() != fields.keys():
        arena.clear(out, made.ir, struct_of(kind))
    for name, value in fields.items():
        set_field(out, made, name, value, keeps_nothing_alive=True)
    return made


def get_field(out: Emitter, owner: Value, name: str) -> Value:
    kind = owner.type.shape.root.fields.get(name, NEVER)
    return _load(out, kind, _field_address(out, owner, name) if kind != NEVER else "", f"field {name}")


def set_field(out: Emitter, owner: Value, name: str, value: Value, keeps_nothing_alive: bool = False) -> None:
    """The arena need not hear of a store into an object that is new, or that already reaches the value."""
    kind = out.unit.inference.widen(owner.type.shape, name, value.type)
    out.store(convert(out, value, kind), _field_address(out, owner, name), f"field {name}")
    if kind.in_arena and not keeps_nothing_alive:
        arena.note_written(out, owner.ir)


def item_type(buffer: Value) -> Type:
    kind: Type = buffer.type.shape.root.fields.get(ITEM, NEVER)
    return kind


def new_buffer(out: Emitter, site: Hashable, count: Value) -> Value:
    kind = out.unit.inference.object_at(site, Buffer)
    return Value(kind, arena.allocate(out, kind.shape.root.fields.get(ITEM, NEVER).llvm, count.ir))


def item_address(out: Emitter, buffer: Value, index: Value) -> str:
    return out.emit(f"getelementptr inbounds {item_type(buffer).llvm}, ptr {buffer.ir}, {index}")


def get_item(out: Emitter, buffer: Value, index: Value) -> Value:
    kind = item_type(buffer)
    return _load(out, kind, item_address(out, buffer, index), f"item {kind.llvm}")


def set_item(out: Emitter, buffer: Value, index: Value, value: Value) -> None:
    kind = out.unit.inference.widen(buffer.type.shape, ITEM, value.type)
    converted = convert(out, value, kind)
    address = item_address(out, buffer, index)
    out.store(converted, address, f"item {kind.llvm}")
    if kind.in_arena:
        arena.note_written(out, address)


def _load(out: Emitter, kind: Type, address: str, alias_class: str) -> Value:
    if kind == NEVER:  # nothing has been stored, as far as inference has come
        out.abort(out.fault_code(Reason(None, "this reads an item that was never stored")))
        raise Unreachable
    return out.load(kind, address, alias_class)


def convert(out: Emitter, value: Value, target: Type) -> Value:
    """The same value, as a type that was joined from its own."""
    source = value.type
    if source == target:
        return value
    if source == NEVER:
        return Value(target, ZERO)
    if isinstance(target, Union):
        return _to_union(out, value, target)
    if isinstance(source, Union):  # a kernel's join has made one number of several
        tag = out.emit(f"extractvalue {value}, 0")
        result = convert(out, out.member(value, 0), target)
        for index in range(1, len(source.members)):
            chosen = out.emit(f"icmp eq i8 {tag}, {index}")
            result = out.select(chosen, convert(out, out.member(value, index), target), result)
        return result
    if isinstance(source, Number) and isinstance(target, Number):
        return convert_number(out, value, target)
    if isinstance(source, Bundle) and isinstance(target, Bundle):
        parts = [convert(out, part, kind) for part, kind in zip(out.parts(value), target.items, strict=True)]
        return out.pack(parts, target.label, type(target))
    if isinstance(source, Bundle) and isinstance(target, Object):
        value = tuple_in_memory(out, value, target.shape)
        out.unit.inference.merge(target.shape, value.type.shape)
    return static(target.value) if isinstance(target, Static) else Value(target, value.ir, value.known)


def convert_number(out: Emitter, value: Value, target: Number) -> Value:
    """Between integers this keeps the low bits."""
    source = value.type
    if source.llvm == target.llvm:
        return Value(target, value.ir)
    if target.kind == "float":
        if source == WIDE:
            return _wide_to_float(out, value)
        return out.compute(target, f"{'sitofp' if source.kind == 'int' else 'uitofp'} {value} to double")
    if source == WIDE:
        return out.compute(target, f"trunc {value} to {target.llvm}")
    return out.compute(target, f"{'sext' if source.kind == 'int' else 'zext'} {value} to {target.llvm}")


def _wide_to_float(out: Emitter, value: Value) -> Value:
    """In two halves, since LLVM would call a helper that not every system has."""
    size = Value(WIDE, out.external("llvm.abs.i128", "i128", value, "i1 false"))
    low = out.emit(f"uitofp {convert_number(out, size, INT)} to double")
    upper = convert_number(out, out.compute(WIDE, f"lshr {size}, 64"), INT)
    high = out.emit(f"fmul double {out.emit(f'uitofp {upper} to double')}, 0x43F0000000000000")  # 2**64
    total = out.compute(FLOAT, f"fadd double {high}, {low}")
    return out.select(out.emit(f"icmp slt {value}, 0"), out.compute(FLOAT, f"fneg {total}"), total)


def _place_in(target: Union, kind: Type) -> int:
    families = [member.family for member in target.members]
    if kind.family in families:
        return families.index(kind.family)
    return next(index for index, member in enumerate(target.members) if isinstance(member, type(kind)))  # a kernel's


def _to_union(out: Emitter, value: Value, target: Union) -> Value:
    def tagged(member: Value) -> Value:
        index = _place_in(target, member.type)
        converted = convert(out, member, target.members[index])
        with_tag = out.emit(f"insertvalue {target.llvm} {ZERO}, i8 {index}, 0")
        return out.compute(target, f"insertvalue {target.llvm} {with_tag}, {converted}, {index + 1}")

    if not isinstance(value.type, Union):
        return tagged(value)
    tag = out.emit(f"extractvalue {value}, 0")
    result = tagged(out.member(value, 0))
    for index in range(1, len(value.type.members)):
        result = out.select(out.emit(f"icmp eq i8 {tag}, {index}"), tagged(out.member(value, index)), result)
    return result


def tuple_in_memory(out: Emitter, fixed: Value, site: Hashable) -> Value:
    length = integer(len(fixed.type.items))
    items = new_buffer(out, site, length)
    for index, part in enumerate(out.parts(fixed)):
        set_item(out, items, integer(index), part)
    return new_object(out, site, tuple, {"_items": items, "_length": length})
