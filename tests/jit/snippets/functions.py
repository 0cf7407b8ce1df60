import copy
import dataclasses
import enum
import functools
import itertools
import operator
from typing import NamedTuple

import plyforge as pf

SIZE = 3
double = lambda n: 2 * n  # noqa: E731
RULES = [lambda n: n + 1, lambda n: n * n, abs]


class Point(NamedTuple):
    row: int
    column: int = 0

    def plus(self, other):
        return Point(self.row + other.row, self.column + other.column)


class Piece(enum.IntEnum):
    NONE = 0
    MAN = 1
    KING = 2

    @property
    def steps(self):
        return self.value * 2


class Way(enum.Enum):
    UP = (-1, 0)
    RIGHT = (0, 1)


@dataclasses.dataclass(frozen=True, order=True)
class Card:
    cost: int
    worth: float = 1.5


@dataclasses.dataclass
class Bag:
    items: list = dataclasses.field(default_factory=list)


DECK = [Card(3), Card(1, 2), Card(2, 0.5)]


class Groups:
    merges = 0

    def __init__(self, count):
        self.parent = list(range(count))

    def find(self, item):
        if self.parent[item] != item:
            self.parent[item] = self.find(self.parent[item])
        return self.parent[item]

    def join(self, a, b):
        self.parent[self.find(a)] = self.find(b)
        self.merges += 1


def all_equal(*values):
    return min(values) == max(values)


def area(rows, columns=2, *, border=0):
    return rows * columns + border


@functools.cache
def fibonacci(n):
    return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)


def paths(left, path=()):
    if not left:
        yield path
    for step in (1, 2):
        if step <= left:
            yield from paths(left - step, (*path, step))


def is_even(n):
    return n == 0 or is_odd(n - 1)


def is_odd(n):
    return n != 0 and is_even(n - 1)


def case_arguments(g):
    spread = all_equal(*g.board[0]), all_equal(g.k, 1, 1), area(*divmod(g.k, 3)), area(*g.scores[:2]), max(*g.row)
    return spread, area(g.k, border=1), area(columns=g.a, rows=2), double(g.k), RULES[g.k % 3](g.a)


def case_recursion(g):
    return fibonacci(g.k), list(paths(g.k % 5)), is_even(g.k)


def case_inner_functions(g):
    seen = set()
    count = 0

    def flood(r, c):
        nonlocal count
        if (r, c) not in seen and g.board[r, c] == g.board[0, 0]:
            seen.add((r, c))
            count += 1
            for near in g.neighbours(r, c):
                flood(*near)

    def scaled(n, by=g.k):
        return n * by

    flood(0, 0)
    return seen, count, scaled(2), list(map(scaled, g.row))


def case_closures_bind_late(g):
    functions = [lambda: index for index in range(3)]  # noqa: B023
    offset = 1
    shifted = (cell + offset for cell in g.row)
    offset = g.k
    return [function() for function in functions], list(shifted)


def case_generators_are_lazy(g):
    calls = []

    def noted(n):
        calls.append(n)
        return n > 1

    cells = (cell for cell in g.row)
    first = next(cells)
    found = any(noted(cell) for cell in cells)
    unique = []
    unique.extend(cell for cell in g.row if cell not in unique)
    return first, found, calls, list(cells), list(cells), unique, next((12 // c for c in (g.k + 1, 0)), None)


def case_a_generator_sees_changes(g):
    for index in (index for index in range(5) if g.row[index]):
        g.row[index + 1] = 0
    return g.row


def case_keys(g):
    best = max(range(6), key=lambda index: g.row[index])
    nearest = min(g.neighbours(1, 1), key=lambda point: (g.board[point], -point[1]))
    return best, nearest, min(g.a, g.b, key=abs), max((c for c in g.row if c > 50), default=None), max(g.a, 2, g.k)


def case_iterators(g):
    columns = list(zip(*g.board, strict=False))
    pairs = list(zip(g.row, g.neighbours(1, 1), range(9), strict=False))
    numbered = list(enumerate(reversed(g.scores), 1))
    return columns, pairs, numbered, list(filter(None, g.row)), list(map(operator.add, g.row, g.scores))


def case_itertools(g):
    chained = list(itertools.chain(g.row, [g.a], range(2))), list(itertools.chain.from_iterable(g.board))
    runs = [(mark, len(list(run))) for mark, run in itertools.groupby(g.board.ravel())]
    taken = list(itertools.islice(itertools.count(g.k), 1, 6, 2)), list(itertools.takewhile(bool, g.row))
    return chained, runs, taken, list(itertools.accumulate(g.row)), list(itertools.pairwise(g.scores))


def case_combinatorics(g):
    fixed = list(itertools.product(range(2), g.scores[:2])), list(itertools.combinations(g.scores, 2))
    free = list(itertools.product((0, 1), repeat=g.k % 4)), list(itertools.combinations(range(4), g.k))
    return fixed, free, list(itertools.permutations(g.board[0])), list(itertools.combinations_with_replacement("ab", 2))


def case_functools(g):
    add_k = functools.partial(operator.add, g.k)
    return functools.reduce(lambda a, b: a * 3 + b, g.row), functools.reduce(operator.or_, g.masks, 0), add_k(1)


def case_loops(g):
    for cell in g.row:
        if cell > 10:
            break
    else:
        cell = -1
    left = g.k
    while (half := left // 2) > 1:
        left = half
    if any((hit := score) > 5 for score in g.scores):
        left += hit
    return cell, left, half


def case_maybe_unbound(g):
    for index in range(g.k):
        last = index
    return last


def case_a_variable_changes_its_type(g):
    value = g.k
    value = [value, value]
    value = sum(value) / 4
    best = None
    for index, score in enumerate(g.scores):
        if index == 0 or score > best[0]:
            best = score, index
    return value, best


def case_match(g):
    match g.k, tuple(g.board[0]):
        case 0 | 1, _:
            return "small"
        case n, (0, *others) if n > 4:
            return others
        case Piece.KING, (first, _, _):
            return first
    match Point(g.a, g.turn):
        case Point(row, column=1):
            return row


def case_exceptions(g):
    try:
        place = list(g.row).index(g.k)
        share = 10 // place
    except ValueError:
        return -1
    except (KeyError, ArithmeticError):
        share = 0
    else:
        share += 1
    assert share != 3
    return share


def case_named_tuples(g):
    point = Point(g.k % 3).plus(Point(column=1, row=0))
    row, column = point
    return g.board[point], point.row, row + column, point == (0, 1), point in {Point(1, 1)}, sorted([point, Point(1)])


def case_enumerations(g):
    piece = Piece(g.board[0, 0])
    g.board[1, 1] = Piece.KING
    ways = [way.value for way in Way if way is not Way.UP or g.turn]
    return piece.steps, piece is Piece.MAN, piece + 1, piece.name, ways, {Way.UP: 1}.get(list(Way)[g.turn]), len(Way)


def case_dataclasses(g):
    card = Card(g.k)
    bag = Bag()
    bag.items.append(card.cost)
    return DECK[g.k % 3].worth, card in DECK, min(DECK).cost, card < DECK[0], len({card, Card(3)}), bag.items


def case_objects(g):
    groups = Groups(6)
    for index, cell in enumerate(g.row):
        if cell % 2:
            groups.join(index, cell % 6)
    return [groups.find(index) for index in range(6)], groups.merges


def case_copies_of_the_game(g):
    copies = []
    for times in (1, 2, 3):
        other = copy.copy(g)
        other.k = g.k * times % 9
        copies.append(other)
    twin = pf.duplicate(g)
    twin.scores[0] = g.k
    ahead = sum(g.scores[side] > 0 for side in range(2))
    return [other.k for other in copies], twin.scores[0] + ahead, copy.deepcopy(g).bits


def case_scratch(g):
    rows = [pf.scratch(SIZE * SIZE) for _ in range(2)]
    rows[0][g.k] = 1
    large = pf.scratch(2_000_000)
    large[-1] = g.a
    return rows, len(pf.scratch(g.k)), large[1_999_999]


def case_types(g):
    from math import sqrt

    value = g.k if g.turn else [g.k]
    return isinstance(value, int), isinstance(value, list | tuple), type(value) is list, getattr(g, "k"), sqrt(4)  # noqa: B009
