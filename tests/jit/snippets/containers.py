import bisect
import copy
import heapq
import operator
from collections import Counter, defaultdict, deque

WORTH = {"pawn": 1, "knight": 3}
NEAR = {(r, c): [(r + 1, c), (r, c + 1)][: (r + c) % 3] for r in range(3) for c in range(3)}
RAGGED = [(1,), (2, 3), (), (4, 5, 6)]
CORNERS = {0, 2, 6, 8, 64, 16, -1}
KEYS = frozenset({(0, 1), (2, 2), (1, 0)})
TALLY = Counter("hello")
LONG = tuple(range(0, 90, 3))
OPEN = slice(1, 4)


def case_list_methods(g):
    items = list(g.row)
    items.insert(g.k - 4, 7)
    items.remove(g.row[2])
    items.reverse()
    items += [1, 2]
    items.extend(items)
    del items[g.k]
    return items.pop(), items.pop(0), items.pop(-2), items.index(7), items.count(1), items, 2 * items[:2] + [3]


def case_slices(g):
    items = list(range(8))
    items[1:3] = [g.a] * g.k
    items[::3] = items[::-3]
    del items[1 : g.k : 2]
    return (
        items,
        items[g.a :],
        items[: g.b],
        items[g.k :: -2],
        LONG[g.k : g.k + 3],
        list(range(9)[g.k :: 2]),
        g.row[OPEN],
    )


def case_aliasing(g):
    rows = [[0] * 2] * 2
    rows[0][1] = g.k
    shallow = copy.copy(rows)
    deep = copy.deepcopy(rows)
    shallow[0][0] = 1
    deep[1][1] = -1
    return rows, deep, shallow is rows, shallow[1] is rows[0]


def case_a_list_grows_while_it_is_walked(g):
    queue = [g.k]
    for item in queue:
        if item:
            queue.append(item // 2)
    return queue


def case_tuples(g):
    row = tuple(g.board[0])
    path = ()
    for cell in row:
        path += (cell,)
    ordered = (g.a, g.b) < (g.b, g.a), row <= (1, 1), [g.k, 1] > [4]
    return row == (0, 0, 0), path, ordered, RAGGED[g.k % 4], tuple(2 * x for x in row), (1, 2.5, None)[g.k % 3]


def case_unpacking(g):
    first, *middle, last = g.row
    (a, b), c = (g.a, g.b), [g.k]
    x, y, z = g.board[1]
    head, *tail = 1, 2, g.k
    return first, middle, last, a, b, c, x, y, z, head, tail, [*middle, 0, *range(g.k)], (*c, *c)


def case_sets_keep_pythons_order(g):
    numbers = {score * 7 for score in g.scores} | set(g.row)
    points = {(cell, index) for index, cell in enumerate(g.row)}
    points.discard((g.row[0], 0))
    points.update((g.k, n) for n in range(g.k * 3))
    return numbers, points, numbers.pop(), list({40, 8, 16, 3}), [n + g.k for n in {9, 1, 17}], set(CORNERS), CORNERS


def case_set_algebra(g):
    a = set(g.row)
    b = {n * 3 for n in range(g.k)}
    c = a.copy()
    c -= b
    c ^= {1, g.a}
    return a & b, a - b, a ^ b, c, a.union(b, [5]), a.intersection(range(3)), a.difference([1]), KEYS | {(g.k, 1)}


def case_comparing_sets(g):
    colours = {g.board[0, c] for c in range(3)}
    order = colours <= {0, 1}, colours > {1}, colours.issubset([0, 1]), colours.isdisjoint((2,))
    return colours == {g.mover}, order, (g.k, 1) in KEYS, frozenset(colours) in {frozenset({1, 2}), frozenset()}


def case_dictionaries(g):
    tally = {}
    for cell in g.row:
        tally[cell] = tally.get(cell, 0) + 1
    groups = {}
    for index, cell in enumerate(g.board.flat):
        groups.setdefault(int(cell), []).append(index)
    del tally[g.row[0]]
    best = max(groups, key=lambda mark: len(groups[mark]))
    return tally, list(tally.values()), sorted(groups.items()), best, groups.pop(2, None), groups.get(7), len(groups)


def case_large_dictionary(g):
    squares = {n * g.k: n / 2 for n in range(60)}
    for n in range(0, 60, 2):
        squares.pop(n, None)
    merged = {**squares, -1: 0} | dict.fromkeys(g.row, 1)
    return merged, dict(zip(g.scores, g.row, strict=False)), squares.keys() & set(g.row), merged == squares


def case_constant_dictionaries(g):
    name = "knight" if g.turn else "pawn"
    return (
        WORTH[name],
        WORTH.get("rook", 5),
        NEAR[divmod(g.k, 3)],
        [w for _, w in WORTH.items()],
        TALLY["l"],
        TALLY[name],
    )


def case_counter(g):
    counts = Counter(g.board[r, c] for r in range(3) for c in range(3))
    counts[7] += g.k
    other = Counter(g.row)
    return counts.most_common(2), counts[9], sorted(counts.values()), counts - other, counts + other, counts.total()


def case_defaultdict(g):
    lists = defaultdict(list)
    sums = defaultdict(int)
    far = defaultdict(lambda: 99)
    sets = defaultdict(set)
    for index, cell in enumerate(g.row):
        lists[cell % 3].append(index)
        sums[cell % 2] += cell
        sets[index % 2].add(cell)
    return lists, sums, far[g.k], far, sets


def case_deque(g):
    queue = deque(g.row)
    queue.appendleft(queue.pop())
    queue.rotate(g.k - 4)
    recent = deque(maxlen=2)
    recent.extend(g.scores)
    return queue.popleft(), list(queue), queue[-1], list(recent)


def case_sorting(g):
    pairs = [(cell % 3, index) for index, cell in enumerate(g.row)]
    many = [n * g.a % 17 for n in range(70)]
    many.sort(key=lambda n: n % 5, reverse=True)
    return sorted(pairs, key=operator.itemgetter(0)), sorted(pairs, reverse=True), many, sorted(set(many))


def case_bisect_and_heaps(g):
    ordered = sorted(g.row)
    bisect.insort(ordered, g.k)
    heap = [(score, index) for index, score in enumerate(g.scores)]
    heapq.heapify(heap)
    heapq.heappush(heap, (g.a, 9))
    return ordered, bisect.bisect(LONG, g.k * 7), bisect.bisect_left(ordered, 2), heapq.heappop(heap), heap


def case_a_range_or_a_list(g):
    columns = range(3) if g.turn else [1]
    nothing = [] if g.k else ()
    return sum(columns), len(columns), list(columns), 1 in columns, len(nothing), columns[-1]


def case_none_in_a_list(g):
    owners = [None] * 3
    owners[g.k % 3] = g.turn
    return owners, owners.count(None), [o for o in owners if o is not None], g.first(2), g.first(1) or -1


def case_strings(g):
    line = "".join(".XO"[cell] for cell in g.board[0])
    label = f"{line}-{g.a}"
    tests = "XX" in line, line.count("O"), line == line[::-1], label.startswith(".."), line < "O"
    return label, tests, int(str(g.a)), [int(digit) for digit in str(abs(g.b))], chr(97 + g.k), ord(line[0])


def case_strings_that_python_handles(g):
    return f"{g.a:05d}", str(g.k / 4), ("a,b" * g.k).split(","), ("ab" * g.k).upper(), "%d" % g.k  # noqa: UP031


def case_faults(g):
    return [1, 2][g.k - 5], {1: 2, 0: 0}[g.turn * g.k], max(range(g.k - 3))
