"""How types widen. A variable's or a container's type is the join of all that is ever put into it."""

from __future__ import annotations

import dataclasses
from collections.abc import Hashable

from plyforge.jit.compiler.types import (
    BITS,
    BOOL,
    FLOAT,
    INT,
    NEVER,
    WIDE,
    Array,
    Bundle,
    Number,
    Object,
    Record,
    Shape,
    Type,
    Union,
)

MACHINE_NUMBERS = (BOOL, INT, BITS, WIDE, FLOAT)  # in a kernel, each takes in those before it


class Inference:
    """The shapes of one program. They only widen, so translating it again and again comes to rest."""

    def __init__(self) -> None:
        self.shapes: dict[Hashable, Shape] = {}
        self.changed = False  # whether code that has been written relies on a shape that has since widened

    def object_at(self, site: Hashable, cls: type) -> Object:
        """The type of the objects that are made at one place. All strings are alike, wherever they are made."""
        key = cls if cls is str else (site, cls)
        return Object(cls, self.shapes.setdefault(key, Shape()))

    def widen(self, shape: Shape, name: str, kind: Type) -> Type:
        """Let a field hold `kind` too, and give its type."""
        before = shape.root.fields.get(name)
        joined = self.join(before or NEVER, kind)
        if shape.root.fields.get(name) != before:  # joining has merged this very shape with another
            return self.widen(shape, name, joined)
        if joined != before:
            shape.root.fields[name] = joined
            self.changed = True
        return joined

    def merge(self, first: Shape, second: Shape) -> None:
        kept = first.root
        merged = second.root
        if kept is merged:
            return
        self.changed = True
        merged.merged_into = kept
        kept.has_constants |= merged.has_constants
        kept.has_new_objects |= merged.has_new_objects
        for name, kind in merged.fields.items():
            self.widen(kept, name, kind)

    def join(self, first: Type, second: Type, exact: bool = True) -> Type:
        """A type that holds both. It is `first` itself if that will do.

        An `exact` join keeps an integer apart from a float or a truth value, as Python does.
        """
        if first == second or second == NEVER:
            return first
        if first == NEVER:
            return second
        members = list(first.members if isinstance(first, Union) else [first])
        for kind in second.members if isinstance(second, Union) else [second]:
            for index, member in enumerate(members):
                if joined := self._join_relatives(member, kind, exact):
                    members[index] = joined
                    break
            else:
                members.append(kind)
        return members[0] if len(members) == 1 else Union(tuple(members))

    def _join_relatives(self, first: Type, second: Type, exact: bool) -> Type | None:
        if first == second:
            return first
        if not exact and first in MACHINE_NUMBERS and second in MACHINE_NUMBERS:
            return max(first, second, key=MACHINE_NUMBERS.index)
        if not exact and isinstance(first, Record) and isinstance(second, Record):
            bases = [each for each in (first, second) if issubclass(first.cls, each.cls)]
            return next((each for each in bases if issubclass(second.cls, each.cls)), None)
        if first.family != second.family:
            return None
        if isinstance(first, Number):
            return WIDE
        if isinstance(first, Array):
            return dataclasses.replace(first, is_dense=False)
        if isinstance(first, Object) and isinstance(second, Object):
            self.merge(first.shape, second.shape)
            return first
        if isinstance(first, Bundle) and isinstance(second, Bundle):
            if len(first.items) != len(second.items):
                return self.object_at((first, second), tuple)
            items = (self.join(a, b, exact) for a, b in zip(first.items, second.items, strict=True))
            return type(first)(tuple(items), first.label)
        return first if isinstance(first, Object) else second  # a tuple of any length takes in one of fixed length
