"""A book as a Polyglot file, or as the lines that it plays."""

from __future__ import annotations

import heapq
import itertools
from collections.abc import Iterator
from pathlib import Path

from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.memory.book import polyglot
from plyforge.memory.book.book import Book
from plyforge.memory.book.entries import set_shares
from plyforge.memory.book.polyglot import MOST, Dialect, Entry
from plyforge.storage.files import replacing

SHARE_SCALE = 10_000  # a position's weights add up to this where a rule goes by more than weight
LONGEST_GAP = 3  # plies that the book has no move for: a roll, a reply and a roll


def _own_entries(book: Book, dialect: Dialect) -> Iterator[tuple[int, list[Entry]]]:
    """For each position with moves on record or learning, in the order of keys: all its entries."""
    database = book.database
    rule = book.rule
    database.run("CREATE TEMP TABLE keyed (key, fen)")
    fens = (fen for (fen,) in database.stream("SELECT fen FROM fens"))
    database.run_many("INSERT INTO keyed VALUES (?, ?)", ((dialect.key(fen) - polyglot.SIGN, fen) for fen in fens))
    for stored, fen in database.stream("SELECT key, min(fen) FROM keyed GROUP BY key ORDER BY key"):
        moves = book.lookup(Position.parse(book.rules, fen), fen)
        key = stored + polyglot.SIGN
        set_shares(moves, rule)
        by_share = any(move.learn or move.kind for move in moves)
        given = dict(database.run("SELECT move, learn FROM polyglot WHERE key = ?", stored))
        entries = []
        for move in moves:
            code = dialect.move_code(fen, move.move)
            weight = max(round(move.share * SHARE_SCALE), move.share > 0) if by_share else move.weight * move.playable
            learn = polyglot.with_games(given.get(code, 0), move.played, move.played_points)
            entries.append(Entry(key, code, weight, learn))
        yield key, sorted(entries, key=lambda entry: -entry.weight)


def write_polyglot(book: Book, path: Path) -> int:
    """Entries that came from a Polyglot file, and that nothing has touched, keep every byte. Gives the count."""
    dialect = polyglot.needed_dialect(book.rules, path)
    count = 0
    with replacing(path) as file, book.database.transaction(writing=False):
        given = ((key, list(group)) for key, group in itertools.groupby(book.polyglot_entries(), lambda e: e.key))
        merged = heapq.merge(_own_entries(book, dialect), given, key=lambda group: group[0])
        for _, groups in itertools.groupby(merged, lambda group: group[0]):
            entries = next(groups)[1]  # our own come first, and include the given ones
            most = max([MOST, *(entry.weight for entry in entries)])
            for key, move, weight, learn in entries:
                file.write(polyglot.ENTRY.pack(key, move, max(weight * MOST // most, weight > 0), learn))
            count += len(entries)
    book.database.run("DROP TABLE keyed")
    return count


def lines(book: Book) -> Iterator[Position]:
    """The ends of lines from the start that hold each playable move once. A line stops where it joins another."""
    rule = book.rule
    seen: set[bytes] = set()

    def children(position: Position) -> list[Position]:
        moves = book.lookup(position)
        set_shares(moves, rule)
        return [position.play(move.code) for move in moves if move.playable or move.share]

    def beyond(position: Position, replies: int) -> Iterator[Position]:
        """Where the book takes up again, after chance outcomes and so many moves of a side that it does not play."""
        if position.turn == CHANCE or replies:
            for child in map(position.play, position.codes):
                if children(child):
                    yield child
                elif not child.over and child.ply - origin < LONGEST_GAP:
                    yield from beyond(child, replies - (position.turn != CHANCE))

    replies = int(bool(book.database.note("one_sided")))
    origin = 0
    waiting = [Position(book.rules)]
    while waiting:
        position = waiting.pop()
        state = position.state[: book.rules.identity_size]
        origin = position.ply
        following = [] if state in seen or position.over else children(position) or list(beyond(position, replies))
        seen.add(state)
        waiting += reversed(following)
        if not following and position.ply:
            yield position
