"""What the tests of books share."""

import contextlib
import functools
import sqlite3
import subprocess
import sys
import time

from support import position

import plyforge as pf
from plyforge.memory.book.book import Book
from plyforge.memory.book.judge import Judge
from plyforge.memory.book.learning import learn
from plyforge.memory.book.lesson import Experience
from plyforge.search.scores import CENTIPAWNS

COMMAND = [sys.executable, "-c", "from plyforge.cli import main; main()"]


def games_file(folder, game, lines, name="games.jsonl"):
    """Each line is moves, or moves and a result."""
    pairs = [(line, None) if isinstance(line, str) else line for line in lines]
    pf.write_records(game, [pf.Record(position(game, moves=moves), result) for moves, result in pairs], folder / name)
    return folder / name


def built(folder, game, lines, name="test.book", **limits):
    return pf.book_build(game, games_file(folder, game, lines), out=folder / name, **limits).book


def shown(book, game, moves=""):
    return {move.move: move for move in pf.book_show(position(game, moves=moves), book)}


def teach(book, rule, game, moves, result, side=0, scores=None):
    """`scores` are the centipawns of the side's last moves, one each."""
    end = position(game, moves=moves)
    analyses = None
    if scores:
        own = [after for after in end.line()[1:] if after.parent.turn == side]
        chances = [functools.partial(lambda cp: 1 / (1 + 2.718281828459045 ** (-cp / CENTIPAWNS)), cp) for cp in scores]
        chances = [None] * (len(own) - len(scores)) + chances
        analyses = [
            pf.Analysis(a.parent, (pf.Line((a.last_code,), chance=c),)) for a, c in zip(own, chances, strict=True)
        ]
    with Book(end.rules, book, writable=True) as opened:
        judge = Judge(end.rules, request=pf.player("alphabeta:depth=2").start(end.rules).request)
        return learn(opened, rule, Experience(end, result, (side,), "a test", analyses), judge)


def rows(book, query):
    with contextlib.closing(sqlite3.connect(book, timeout=60)) as connection:
        return connection.execute(query).fetchall()


def check_graph(book):
    """Every inner edge has its child's value, and no cycle exists. Gives the nodes."""
    nodes = {}
    for key, *edge in rows(book, "SELECT position, turn, probability, value, child FROM graph"):
        nodes.setdefault(key, []).append(edge)

    @functools.cache
    def value(key):
        values = [stored if child is None else value(child) for _, _, stored, child in nodes[key]]
        assert all(abs(found - edge[2]) < 1e-9 for found, edge in zip(values, nodes[key], strict=True))
        if (turn := nodes[key][0][0]) == 2:  # as the file stores chance
            return sum(found * edge[1] for found, edge in zip(values, nodes[key], strict=True))
        return (max, min)[turn](values)

    assert all(-1e-9 <= value(key) <= 1 + 1e-9 for key in nodes)
    return nodes


def start(*arguments, **options):
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    return subprocess.Popen([*COMMAND, *map(str, arguments)], **pipes, **options)


def wait_until(book, query, least, process):
    """Until the query's count reaches `least`."""
    while process.poll() is None:
        with contextlib.suppress(sqlite3.OperationalError, IndexError):
            if book.exists() and int(rows(book, query)[0][0]) >= least:
                return
        time.sleep(0.01)
    raise AssertionError(process.communicate())
