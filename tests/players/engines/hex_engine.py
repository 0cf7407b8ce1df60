"""A Hex engine that speaks GTP, with rules of its own: hex_engine.py LOG [resign] [two-numbers].

It wins at once if it can, and otherwise moves at random. LOG gets all that it is told, and who has won on its board.
"""

import random
import sys

log, *habits = sys.argv[1:]
generator = random.Random(0)
stones = {}  # by letter's index and number's index
size = 0


def note(text):
    with open(log, "a") as file:
        print(text, file=file)


def has_won(colour, stones):
    parents = {}

    def root(item):
        while item in parents:
            item = parents[item]
        return item

    def unite(one, other):
        if root(one) != root(other):
            parents[root(one)] = root(other)

    own = {cell for cell in stones if stones[cell] == colour}
    for x, y in own:
        for other in own & {(x + 1, y), (x, y + 1), (x - 1, y + 1)}:
            unite((x, y), other)
        progress = y if colour == "black" else x
        if progress in (0, size - 1):
            unite((x, y), progress)
    return root(0) == root(size - 1)


def place(colour, cell):
    assert cell not in stones and max(cell) < size
    stones[cell] = colour
    if has_won(colour, stones):
        note(f"winner {colour}")


def generate(colour):
    empty = [(x, y) for x in range(size) for y in range(size) if (x, y) not in stones]
    winning = (cell for cell in empty if has_won(colour, stones | {cell: colour}))
    x, y = next(winning, generator.choice(empty))
    place(colour, (x, y))
    return f"{chr(ord('a') + x)}{y + 1}"


note("started")
for line in sys.stdin:
    note(line.strip())
    match line.split():
        case ["quit"]:
            break
        case ["boardsize", *numbers] if len(numbers) == 1 + ("two-numbers" in habits):
            size = int(numbers[0])
            answer = "="
        case ["clear_board" | "protocol_version"]:
            stones.clear()
            answer = "="
        case ["play", colour, vertex]:
            place(colour, (ord(vertex[0]) - ord("a"), int(vertex[1:]) - 1))
            answer = "="
        case ["genmove", colour]:
            answer = "= resign" if "resign" in habits else f"= {generate(colour)}"
        case _:
            answer = "? unknown command"
    print(answer, end="\n\n", flush=True)
