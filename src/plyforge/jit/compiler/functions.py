"""Compiles a function for the types of its arguments, or writes its body out in its caller."""

from __future__ import annotations

import functools
from collections.abc import Callable, Hashable, Mapping

from plyforge.jit.compiler import arena
from plyforge.jit.compiler.arena import Region
from plyforge.jit.compiler.emitter import Block
from plyforge.jit.compiler.translator import Binding, Key, Translator
from plyforge.jit.compiler.types import BOOL, INT, NEVER, ZERO, Generator, Static, Type, Unstarted, Value, static
from plyforge.jit.compiler.unit import (
    EXHAUSTED,
    PLACE_SHIFT,
    Definition,
    Place,
    Reason,
    Refusal,
    Specialisation,
    Unit,
    Unreachable,
)

DEEPEST_NESTING = 2
DEEPEST_RUNTIME_NESTING = 24  # a runtime function meets itself once for each level of a nested container
MOST_ATTEMPTS = 60
MOST_SPECIALISATIONS = 5000
MOST_COPIED_YIELDS = 12  # each gets a copy of the loop's body
LONGEST_TYPE = 4000  # characters of LLVM
NEVER_SETTLES = "the types of the values here never settle: something is nested more deeply each time round"


def is_exact(tr: Translator, definition: Definition) -> bool:
    return tr.scope.exact if definition.is_runtime else not definition.is_kernel


def _families(parameters: Mapping[str, Type]) -> list[set[Hashable]]:
    return [{each.family for each in getattr(kind, "members", [kind])} for kind in parameters.values()]


def specialise(tr: Translator, definition: Definition, values: Mapping[str, Value]) -> Specialisation:
    unit = tr.unit
    exact = is_exact(tr, definition)
    parameters = {name: value.type for name, value in values.items()}
    callers = [each for each in unit.under_way if each.definition is definition]
    alike = [each for each in callers if _families(each.parameters) == _families(parameters)]
    if len(alike) >= (DEEPEST_RUNTIME_NESTING if definition.is_runtime else DEEPEST_NESTING):
        known = alike[-1].parameters  # each level may bring new types, as in `walk(path + [step])`
        parameters = {name: unit.inference.join(known[name], kind, exact) for name, kind in parameters.items()}
    is_too_much = len(callers) > MOST_ATTEMPTS or len(unit.specialisations) > MOST_SPECIALISATIONS
    if is_too_much or any(len(kind.llvm) > LONGEST_TYPE for kind in parameters.values()):
        raise Refusal(NEVER_SETTLES)
    key = definition, exact, *parameters.values()
    if key not in unit.specialisations:
        readable = "".join(letter for letter in definition.name if letter.isascii() and letter.isalnum())
        name = f"{readable or 'f'}.{len(unit.specialisations)}"
        unit.specialisations[key] = Specialisation(definition, exact, parameters, name)
    callee = unit.specialisations[key]
    if callee in unit.under_way:
        for each in unit.under_way[unit.under_way.index(callee) :]:
            unit.inference.changed |= not each.is_recursive
            each.is_recursive = True
    elif callee.last_round != unit.rounds:
        _compile(unit, callee)
    if callee.refusal:
        raise callee.refusal
    return callee


def _compile(unit: Unit, function: Specialisation) -> None:
    definition = function.definition
    function.last_round = unit.rounds
    function.symbol = function.name
    function.refusal = None
    place = Place(definition.file, None if definition.is_runtime else definition.node)
    unit.under_way.append(function)
    try:
        for _ in range(MOST_ATTEMPTS):
            tr = Translator(unit, place)
            result = (_write_generator if definition.variables.yields else _write_function)(tr, function)
            if tr.is_settled:
                break
            unit.round.had_retries = True
        else:
            tr.refusals.append((place, Refusal(NEVER_SETTLES)))
    finally:
        unit.under_way.pop()

    # What a container gains by growing is no garbage, and a function that returns a number has tidied up itself.
    keeps_memory = result.in_arena or bool(definition.variables.yields)
    leaves_garbage = function.leaves_garbage or (tr.garbage > 0 and keeps_memory and not definition.marks.get("seldom"))
    summary = result, function.can_fail or bool(tr.faults), function.allocates or tr.allocates, leaves_garbage
    before = function.result, function.can_fail, function.allocates, function.leaves_garbage
    unit.inference.changed |= function.is_recursive and summary != before
    function.result, function.can_fail, function.allocates, function.leaves_garbage = summary
    if definition.is_runtime and tr.refusals:
        function.refusal = tr.refusals[0][1]
    else:
        unit.round.refusals += tr.refusals
    _finish(tr, function)


def _returned(function: Specialisation) -> str:
    return f"{{i64, {function.result.llvm}}}"


def _write_function(tr: Translator, function: Specialisation) -> Type:
    guards_depth = function.is_recursive and tr.unit.checked
    if guards_depth:
        arena.change_depth(tr, 1)
    region = Region(tr)
    values = {name: _parameter(kind, f"%p{index}") for index, (name, kind) in enumerate(function.parameters.items())}
    with tr.scope_of(function.definition, function.exact, function) as scope:
        tr.scope = scope
        scope.returned.attempt(functools.partial(_run_body, tr, values))
    tr.scope = scope
    try:
        result = scope.returned.close(at_least=function.result)
    except Unreachable:
        return function.result
    if result.type.in_arena:
        region.leave()
    else:
        region.release()
    if guards_depth:
        arena.change_depth(tr, -1)
    tr.result = result, tr.block
    tr.do("br label %exit")
    kind: Type = result.type
    return kind


def _parameter(kind: Type, name: str) -> Value:
    return static(kind.value) if isinstance(kind, Static) else Value(kind, name)


def _run_body(tr: Translator, values: Mapping[str, Value]) -> None:
    tr.begin_body(values)
    tr.execute(tr.scope.definition.variables.body)


def _frame_field(tr: Translator, frame_type: str, frame: str, index: int) -> str:
    return tr.emit(f"getelementptr inbounds {frame_type}, ptr {frame}, i32 0, i32 {index}")


def _write_generator(tr: Translator, function: Specialisation) -> Type:
    """The function that resumes it. The frame starts with where to go on, and then the arguments."""
    tr.frame = ["i32", *(kind.llvm for kind in function.parameters.values())]
    yielded = function.result
    returned = _returned(function)
    guards_depth = function.is_recursive and tr.unit.checked
    resumptions: list[Block] = []

    def leave(state: int, result: str) -> None:
        tr.do(f"store i32 {state}, ptr %frame")
        if guards_depth:
            arena.change_depth(tr, -1)
        tr.do(f"ret {returned} {result}")

    def suspend(value: Value) -> None:
        nonlocal yielded
        yielded = tr.unit.inference.join(yielded, value.type, function.exact)
        for region in tr.regions:
            region.is_possible = False
        leave(len(resumptions), tr.emit(f"insertvalue {returned} {ZERO}, {tr.convert(value, yielded)}, 1"))
        tr.block = tr.new_block()
        resumptions.append(tr.block)

    if guards_depth:
        arena.change_depth(tr, 1)
    dispatch = tr.block
    tr.block = tr.new_block()
    resumptions.append(tr.block)
    parameters = enumerate(function.parameters.items(), 1)
    values = {name: tr.load(kind, _frame_field(tr, "FRAME", "%frame", index)) for index, (name, kind) in parameters}
    with tr.scope_of(function.definition, function.exact, function) as scope:
        scope.on_yield = suspend
        scope.returned.attempt(functools.partial(_run_body, tr, values))
    finished = tr.new_block()
    for tr.block, *_ in scope.returned.arrivals:
        tr.jump(finished)
    tr.block = finished
    leave(-1, f"{{i64 {EXHAUSTED}, {function.result.llvm} {ZERO}}}")
    tr.block = dispatch
    if tr.allocates:
        arena.note_written(tr, "%frame")
    targets = " ".join(f"i32 {state}, label %{block.label}" for state, block in enumerate(resumptions))
    tr.do(f"switch i32 {tr.emit('load i32, ptr %frame')}, label %{finished.label} [{targets}]")
    if yielded != function.result:  # the instructions above were written for the narrower type
        tr.unit.inference.changed |= function.is_recursive
        tr.is_settled = False
        function.result = yielded
    return yielded


def fault_block(tr: Translator) -> str:
    """Begin the block to which all faults go, and give their code."""
    tr.block = Block("fault")
    tr.blocks.append(tr.block)
    return tr.emit("phi i64 " + ", ".join(f"[{code}, %{block.label}]" for code, block in tr.faults))


def _finish(tr: Translator, function: Specialisation) -> None:
    returned = _returned(function)
    ways = [("0", tr.result[0].ir, tr.result[1])] if tr.result else []
    if tr.faults:
        code = fault_block(tr)
        if function.is_recursive and tr.unit.checked:
            arena.change_depth(tr, -1)
        ways.append((code, "poison", tr.block))
        tr.do("br label %exit")
    if ways:  # with one `ret`, LLVM can see in a caller which way was taken
        tr.block = Block("exit")
        tr.blocks.append(tr.block)
        code = tr.emit("phi i64 " + ", ".join(f"[{code}, %{block.label}]" for code, _, block in ways))
        value = tr.emit(f"phi {function.result.llvm} " + ", ".join(f"[{ir}, %{block.label}]" for _, ir, block in ways))
        with_code = tr.emit(f"insertvalue {returned} poison, i64 {code}, 0")
        tr.do(f"ret {returned} {tr.emit(f'insertvalue {returned} {with_code}, {function.result.llvm} {value}, 1')}")
    body = tr.text()
    if tr.frame is None:
        parameters = [f"{kind.llvm} %p{index}" for index, kind in enumerate(function.parameters.values())]
    else:
        parameters = ["ptr %frame"]
        tr.unit.round.frames[function.name] = f"%frame.{function.name} = type {{{', '.join(tr.frame)}}}"
        body = body.replace("FRAME", f"%frame.{function.name}")
    marks = function.definition.marks
    inlining = "alwaysinline" if marks.get("always_inline") else "noinline" if marks.get("seldom") else ""
    text = f"{returned} @SELF({', '.join(['ptr %arena', *parameters])}) nounwind {inlining} {{\n{body}\n}}"
    # Lists that are made in different places have different types, but mostly the same code.
    unique = f"{text} ; {function.name}" if function.is_recursive else text
    function.symbol = tr.unit.round.functions.setdefault(unique, function.name)


def _invoke(tr: Translator, callee: Specialisation, operands: list[str]) -> tuple[str, Value]:
    """The code that the call returns, and the pair that holds its result too."""
    tr.allocates |= callee.allocates
    tr.garbage += callee.leaves_garbage
    pair = tr.emit(f"call {_returned(callee)} @{callee.symbol}({', '.join(['ptr %arena', *operands])})")
    code = tr.emit(f"extractvalue {_returned(callee)} {pair}, 0")
    return code, _parameter(callee.result, tr.emit(f"extractvalue {_returned(callee)} {pair}, 1"))


def _pass_on_fault(tr: Translator, callee: Specialisation, code: str, most_harmless: int) -> None:
    """A runtime function's fault has no place yet, and gets that of its caller."""
    tr.block, going_on = tr.fork(tr.emit(f"icmp ugt i64 {code}, {most_harmless}"), rarely=True)
    if (callee.definition.is_runtime or callee.is_recursive) and (place := tr.place_code()):
        has_place = tr.emit(f"icmp uge i64 {code}, {1 << PLACE_SHIFT}")
        code = tr.select(has_place, Value(INT, code), tr.compute(INT, f"or i64 {code}, {place}")).ir
    tr.propagate(code)
    tr.block = going_on


def _never_returns(tr: Translator) -> Unreachable:
    tr.abort(tr.fault_code(Reason(None, "this never returns")))
    return Unreachable()


def call(tr: Translator, definition: Definition, values: Mapping[str, Value]) -> Value:
    """`values` are its arguments and what it has captured, by name."""
    if definition.variables.yields:
        return tr.pack(list(values.values()), (definition, is_exact(tr, definition), tuple(values)), Unstarted)
    if definition.marks.get("expanded"):
        return _expand(tr, definition, is_exact(tr, definition), values)
    callee = specialise(tr, definition, values)
    operands = [str(tr.convert(value, callee.parameters[name])) for name, value in values.items()]
    code, result = _invoke(tr, callee, operands)
    if callee.can_fail:
        _pass_on_fault(tr, callee, code, 0)
    if callee.result == NEVER:
        raise _never_returns(tr)
    return result


def _expand(
    tr: Translator,
    definition: Definition,
    exact: bool,
    values: Mapping[str, Value],
    on_yield: Callable[[Value], None] | None = None,
) -> Value:
    if len(tr.open_scopes) > MOST_ATTEMPTS:
        raise Refusal(NEVER_SETTLES)
    with tr.scope_of(definition, exact, (tr.site_key, definition)) as scope:
        scope.on_yield = on_yield
        scope.returned.attempt(functools.partial(_run_body, tr, values))
    return scope.returned.close()


def start(tr: Translator, unstarted: Value) -> Value:
    """Give a generator a frame."""
    definition, _, names = unstarted.type.label
    values = dict(zip(names, tr.parts(unstarted), strict=True))
    callee = specialise(tr, definition, values)
    frame_type = f"%frame.{callee.name}"
    frame = arena.allocate(tr, frame_type)
    tr.do(f"store i32 0, ptr {frame}")
    for index, (name, value) in enumerate(values.items(), 1):
        tr.store(tr.convert(value, callee.parameters[name]), _frame_field(tr, frame_type, frame, index))
    return Value(Generator(callee), frame)


def resume(tr: Translator, generator: Value, if_exhausted: Callable[[], None]) -> Value:
    """The next item. `if_exhausted` must not let control go on."""
    callee = generator.type.specialisation
    if callee.last_round != tr.unit.rounds:  # met here before the line that makes it
        _compile(tr.unit, callee)
    code, item = _invoke(tr, callee, [str(generator)])
    if callee.can_fail:
        _pass_on_fault(tr, callee, code, EXHAUSTED)
    tr.branch(tr.compute(BOOL, f"icmp eq i64 {code}, {EXHAUSTED}"), if_exhausted)
    if callee.result == NEVER:
        raise _never_returns(tr)
    return item


def can_take_in(tr: Translator, unstarted: Value) -> bool:
    definition = unstarted.type.label[0]
    if definition.is_runtime:
        return True
    around = [scope.definition for scope in tr.open_scopes] + [each.definition for each in tr.unit.under_way]
    copies = definition.variables.yields
    for scope in tr.open_scopes:
        copies *= scope.definition.variables.yields if scope.on_yield and not scope.definition.is_runtime else 1
    return definition not in around and copies <= MOST_COPIED_YIELDS


def take_in(tr: Translator, unstarted: Value, on_item: Callable[[Value], None]) -> None:
    """Write a generator's body here, with `on_item` in place of each `yield`. It then needs no frame."""
    definition, exact, names = unstarted.type.label
    consumer = tr.scope
    handlers = tr.handlers

    def on_yield(value: Value) -> None:
        own_handlers = tr.handlers
        own_place = tr.place
        tr.handlers = handlers
        try:
            with tr.within(consumer):
                on_item(value)
            tr.place = own_place
        finally:
            tr.handlers = own_handlers

    _expand(tr, definition, exact, dict(zip(names, tr.parts(unstarted), strict=True)), on_yield)


def assigned_since(tr: Translator, count: int) -> list[Binding]:
    """The variables that are alive and have been assigned since there were `count` assignments."""
    keys: set[Key] = set(tr.assignments[count:])
    return [binding for key, binding in tr.variables.items() if key in keys]
