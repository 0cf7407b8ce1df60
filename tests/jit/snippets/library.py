import contextlib
import copy
import dataclasses
import enum
import functools
import operator
import statistics
import struct
from collections import OrderedDict, namedtuple
from fractions import Fraction
from itertools import tee, zip_longest
from types import SimpleNamespace

import numpy as np

Move = namedtuple("Move", "source target")
ODDS = {2: Fraction(1, 36), 7: Fraction(1, 6)}
LAYOUT = b"rnbqkbnr."


class Rights(enum.IntFlag):
    SHORT = 1
    LONG = 2


@dataclasses.dataclass
class Unit:
    attack: int
    armour: int = 1

    @functools.cached_property
    def first_attack(self):
        return self.attack

    def __str__(self):
        return f"{self.attack}/{self.armour}"


class Effect:
    def apply(self, number):
        return number + 1


class Doubling(Effect):
    def apply(self, number):
        return 2 * super().apply(number)


class Raised:
    def __init__(self, game):
        self.game = game

    def __enter__(self):
        self.game.a += 1
        return self.game.a

    def __exit__(self, *_error):
        self.game.a -= 1


@contextlib.contextmanager
def other_turn(game):
    game.turn = 1 - game.turn
    try:
        yield
    finally:
        game.turn = 1 - game.turn


def at_least_zero(function):
    @functools.wraps(function)
    def wrapper(*arguments, **keywords):
        return max(0, function(*arguments, **keywords))

    return wrapper


@at_least_zero
def damage(attack, armour=0):
    return attack - armour


def total(**parts):
    return sum(parts.values()), list(parts)


def case_keywords(g):
    return damage(g.a, armour=2), total(a=g.a, b=0.5), dict(k=g.k), functools.partial(damage, armour=g.k)(5)  # noqa: C408


def case_finally(g):
    for index in range(4):
        try:
            g.scores[index] = 0
            if index == g.k:
                return g.scores.tolist()
            if index == g.k - 4:
                break
            g.b = 12 // g.row[index]
        finally:
            g.scores[index] += 1


def case_with(g):
    cells = list(g.row)
    with contextlib.suppress(ValueError):
        cells.remove(1)
    with other_turn(g), Raised(g) as raised:
        return g.mover, raised, cells


def case_replacing(g):
    unit = Unit(g.a)
    first = unit.first_attack
    unit.attack += 1
    changed = dataclasses.replace(unit, armour=g.k)
    return Move(g.k, 2)._replace(target=g.turn), dataclasses.astuple(changed), str(unit), first, unit.first_attack


def case_methods_of_several_classes(g):
    class Halving(Effect):
        def apply(self, number):
            return number // 2

    number = g.k
    for effect in [(Effect(), Doubling(), Halving())[cell] for cell in g.board[0]]:
        number = effect.apply(number)
    return number, SimpleNamespace(hp=number).hp, [getattr(g, name) for name in ("a", "k")]


def case_flags(g):
    rights = Rights(g.k & 3) & ~Rights.LONG | Rights(g.turn * 2)
    return Rights.SHORT in rights, bool(rights), int(rights), [right.name for right in rights]


def case_fractions(g):
    chance = ODDS.get(g.k, 0) + Fraction(g.k, 6) ** 2 - Fraction(1, 3) * g.turn
    return float(chance), chance.denominator, chance < 0.5, chance == 0, len({chance, Fraction(1, 3), 0})


def case_complex_squares(g):
    grid = {complex(r, c): g.board[r, c] for r in range(3) for c in range(3)}
    step = (1 + 1j) + 1j * complex(0, g.turn)
    return grid[step], step.real, abs(step), [z.imag for z in set(grid)]


def case_bytes(g):
    seen = bytearray(9)
    seen[g.k] = 200
    return LAYOUT[g.k], seen.find(200), len({np.rot90(g.board, turns).tobytes() for turns in range(4)})


def case_an_iterator_used_twice(g):
    return list(zip(*[iter(g.row)] * 2, strict=True)), list(zip_longest(g.row, range(g.k), "ab", fillvalue=-1))


def case_keys_that_are_made(g):
    units = [Unit(cell % 3, index) for index, cell in enumerate(g.row)]
    ranked = sorted(units, key=operator.attrgetter("attack", "armour"))
    return [unit.armour for unit in ranked], sorted(g.row, key=functools.cmp_to_key(lambda a, b: a % 5 - b % 5))


def case_an_inner_cache(g):
    @functools.cache
    def ways(left):
        return 1 if left < 2 else ways(left - 1) + ways(left - 2)

    recent = OrderedDict(enumerate(g.row))
    recent.move_to_end(0)
    return ways(60 + g.k), recent.popitem(last=False)


def case_integers_against_floats(g):
    return g.bits == float(g.bits), g.bits < float(g.bits), 2**53 + g.k > 2.0**53, g.a <= g.b / 2


def case_answers_whose_type_varies(g):
    counts = np.zeros(3, int)
    np.add.at(counts, g.board[0], 1)
    return statistics.mean(g.row.tolist()), counts, np.iinfo(np.int16).max


class Shield(Effect):
    def apply(self, number):
        return max(super().apply(number), 0)


class Both(Doubling, Shield):
    pass


class Unequal:
    def __eq__(self, other):
        return False

    def __index__(self):
        return 1


def case_several_bases(g):
    return (Both() if g.turn else Doubling()).apply(g.a)


def case_containers_try_identity_first(g):
    item = Unequal()
    return item == item, item in [item], g.row[item], (2**62 + 513 + g.k) / (2**53 + 1)


def case_deep_copies_of_objects(g):
    army = SimpleNamespace(units=[Unit(g.a)], last=Move([g.k], 0))
    other = copy.deepcopy(army)
    other.units[0].attack += 1
    other.last.source.append(1)
    first, second = tee(g.row)
    return army.units[0].attack, other.units[0].attack, army.last, other.last, next(first), list(second), list(first)


def case_named_and_packed(g):
    return Move(g.a, g.k)._asdict(), list(struct.pack("<h", g.a))
