"""The fields of a game's state, and how they behave when the class runs as Python."""

from __future__ import annotations

import math
import operator
from typing import Any

import numpy as np

from plyforge.game.turns import CHANCE, CHANCE_OF_TWO, MOST_PLAYERS, TWO, chance_of, players_of
from plyforge.jit.kinds import Block, Scalar
from plyforge.jit.primitives import ALL_BITS, PythonArray

INT16 = (-32768, 32767)
WHOLE_NUMBERS = ("int16", "int32", "int64")  # a field takes the first that holds its range


class FieldArray(PythonArray):
    """An array field in Python. It refuses what would not fit in the compiled state."""

    field: Field | None = None

    def __array_finalize__(self, source: Any) -> None:
        self.field = getattr(source, "field", None) if self.base is not None else None

    def __setitem__(self, index: Any, value: Any) -> None:
        if self.field is not None:
            value = self.field.admit(value) if np.ndim(value) == 0 else self.field.admit_all(value)
        super().__setitem__(index, value)


class Field:
    """One field. Make it with `cells`, `numbers`, `number`, `bitboard` or `bitboards`."""

    def __init__(
        self,
        dtype: str,
        shape: tuple[int, ...],
        limits: tuple[int, int],
        *,
        hashed: bool = True,
        kinds: int | None = None,
        declared: bool = True,
    ) -> None:
        if not all(isinstance(length, int | np.integer) and length > 0 for length in shape):
            raise ValueError(f"a field's lengths must be positive whole numbers, not {shape}")
        self.dtype = dtype
        self.shape = tuple(map(int, shape))
        self.limits = limits
        self.hashed = hashed
        self.kinds = kinds
        self.declared = declared  # whether `limits` is the range in play, or only what the field can hold
        self.count = math.prod(self.shape)
        self.width = np.dtype(dtype).itemsize

    def __set_name__(self, _owner: type, name: str) -> None:
        self.name = name

    @property
    def is_bitboard(self) -> bool:
        return self.dtype == "uint64"

    @property
    def kind(self) -> Block | Scalar:
        return Block(self.dtype, self.shape, self.limits) if self.shape else Scalar(self.dtype, self.limits)

    def admit(self, value: Any) -> int:
        try:
            whole = int(value) if isinstance(value, np.bool_) else operator.index(value)
        except TypeError:
            raise TypeError(f"{self.name} holds whole numbers, not {value!r}") from None
        if self.is_bitboard:
            return whole & ALL_BITS
        low, high = self.limits
        if not low <= whole <= high:
            remedy = "Raise its `kinds`" if self.kinds else "Keep it in range, or declare a wider one with `high`"
            raise OverflowError(f"{whole} does not fit in {self.name}, which holds {low} to {high}. {remedy}")
        return int(whole)

    def admit_all(self, values: Any) -> Any:
        items = np.array(values, object)
        admitted = [self.admit(item) for item in items.ravel()]
        return np.array(admitted, "uint64" if self.is_bitboard else "int64").reshape(items.shape)

    def read(self, state: bytes, offset: int) -> Any:
        if not self.shape:
            return int.from_bytes(state[offset : offset + self.width], "little", signed=not self.is_bitboard)
        stored = np.frombuffer(state, self.dtype, self.count, offset).reshape(self.shape)
        array = stored.astype("uint64" if self.is_bitboard else "int64").view(FieldArray)
        array.field = self
        return array

    def write(self, value: Any) -> bytes:
        if not self.shape:
            return int(value).to_bytes(self.width, "little", signed=not self.is_bitboard)
        plain = value.view(np.ndarray)
        self.admit(plain.min()), self.admit(plain.max())  # `board += 1` passes by __setitem__
        return bytes(plain.astype(self.dtype).tobytes())

    # A game made from a stored state decodes each field when it is first read.

    def __get__(self, game: Any, owner: type) -> Any:
        if game is None:
            return self
        values = game.__dict__
        if self.name not in values:
            values[self.name] = self.read(values["__state__"], game.__layout__().fields[self.name][0])
        value = values[self.name]
        if type(value) is int and value == CHANCE_OF_TWO and players_of(owner) <= 2:
            return TWO  # any number may keep a turn
        return value

    def __set__(self, game: Any, value: Any) -> None:
        if value is CHANCE:
            value = chance_of(players_of(type(game)))
        if self.shape:
            self.__get__(game, type(game))[...] = value
        else:
            game.__dict__[self.name] = self.admit(value)


class Turn(Field):
    """The field `turn` of a game for so many players."""

    name = "turn"

    def __init__(self, players: int) -> None:
        super().__init__("int16", (), (0, int(chance_of(players))))

    def __get__(self, game: Any, owner: type) -> Any:
        turn = super().__get__(game, owner)
        return CHANCE if turn == MOST_PLAYERS else turn

    def __set__(self, game: Any, value: Any) -> None:
        players = players_of(type(game))
        turn = chance_of(players) if value is CHANCE else _ANY_NUMBER.admit(value)
        if not (0 <= turn < players or turn == chance_of(players)):
            seats = "0" if players == 1 else "0, 1" if players == 2 else f"0 to {players - 1}"
            more = " For more players, set `players` in the class" * (turn >= players)
            raise OverflowError(f"{turn} does not fit in turn. Use {seats} or plyforge.CHANCE.{more}".rstrip("."))
        game.__dict__["turn"] = int(turn)


_ANY_NUMBER = Field("int64", (), (-ALL_BITS, ALL_BITS))
_ANY_NUMBER.name = "turn"


def cells(*shape: int, kinds: int, hashed: bool = True) -> Any:
    """A board whose cells hold 0 to `kinds - 1`. Learners read it, and the web page draws it."""
    if not shape or not 1 <= kinds <= INT16[1]:
        raise ValueError("cells needs a shape and from 1 to 32767 kinds, as in cells(6, 7, kinds=3)")
    return Field("int8" if kinds <= 128 else "int16", shape, (0, kinds - 1), hashed=hashed, kinds=kinds)


def _integers(shape: tuple[int, ...], low: int | None, high: int | None, hashed: bool) -> Field:
    limits = (INT16[0] if high is None else 0) if low is None else low, INT16[1] if high is None else high
    for dtype in WHOLE_NUMBERS:
        if np.iinfo(dtype).min <= limits[0] <= 0 <= limits[1] <= np.iinfo(dtype).max:
            return Field(dtype, shape, (int(limits[0]), int(limits[1])), hashed=hashed, declared=high is not None)
    raise ValueError("a number's range must hold 0, where it starts, and lie within 64 bits")


def numbers(*shape: int, low: int | None = None, high: int | None = None, hashed: bool = True) -> Any:
    """Integers of 16 bits, or more if `high` or `low` need it. Those declare a range that is otherwise sampled."""
    if not shape:
        raise ValueError("numbers needs a length, as in numbers(7); number() is a single one")
    return _integers(shape, low, high, hashed)


def number(*, low: int | None = None, high: int | None = None, hashed: bool = True) -> Any:
    """One integer, as in `numbers`. With `hashed=False` it is no part of a position's identity."""
    return _integers((), low, high, hashed)


def bitboard(*, hashed: bool = True) -> Any:
    """64 bits, read as a number from 0 to 2**64 - 1. Bits beyond those fall off when it is stored."""
    return Field("uint64", (), (0, ALL_BITS), hashed=hashed)


def bitboards(*shape: int, hashed: bool = True) -> Any:
    """An array of bitboards."""
    if not shape:
        raise ValueError("bitboards needs a length, as in bitboards(2); bitboard() is a single one")
    return Field("uint64", shape, (0, ALL_BITS), hashed=hashed)
