"""A game's learning, as one transaction."""

from __future__ import annotations

import datetime
import logging
from pathlib import Path

from plyforge.errors import unknown
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.memory.book.book import Book
from plyforge.memory.book.buro import Buro
from plyforge.memory.book.crafty import Crafty
from plyforge.memory.book.judge import Judge
from plyforge.memory.book.lesson import Experience, Lesson, Rule
from plyforge.memory.book.mchess import MChess
from plyforge.memory.book.results import Lower, Romi

RULES: dict[str, type[Rule]] = {"crafty": Crafty, "mchess": MChess, "lower": Lower, "romi": Romi, "buro": Buro}
DEFAULT_RULE = "crafty"

log = logging.getLogger("plyforge")


def rule_name(text: str) -> str:
    if (name := text.strip().lower()) not in RULES:
        raise unknown("learning rule", text, RULES)
    return name


def open_to_learn(rules: Rules, path: Path, rule: str) -> Book:
    is_futile = not RULES[rule_name(rule)].adds_moves and not path.exists()
    book = Book(rules, path, writable=True)
    if is_futile:
        log.warning("%s is a new, empty book, and %s adds no moves. `plyforge book build` fills one.", path, rule)
    return book


def learn(book: Book, rule: str, experience: Experience, judge: Judge) -> int | None:
    """Gives how many moves it changed, or None if the book has learned from this very game before."""
    database = book.database

    def is_known() -> bool:
        return bool(database.one("SELECT 1 FROM games WHERE digest = ?", experience.digest))

    if is_known():
        return None
    lesson = Lesson(book, experience, judge)
    method = RULES[rule](lesson)
    version = database.one("PRAGMA data_version")
    lesson.read()
    method.prepare()
    start = experience.end.line()[0]
    with database.transaction():
        if database.one("PRAGMA data_version") != version:  # another learner came between
            if is_known():
                return None
            lesson.read()
        database.run(
            "INSERT INTO games VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)",
            datetime.datetime.now(datetime.UTC).isoformat(timespec="seconds"),
            rule,
            experience.source.encode(errors="replace").decode(),
            experience.result,
            "" if start == Position(book.rules) else start.text,
            *(", ".join(step.name for step in lesson.steps), experience.digest),
        )
        lesson.game = database.one("SELECT last_insert_rowid()")
        method.apply()
        for step in lesson.decisions():
            if step.entry or (step.key, step.name) in lesson.changed:
                lesson.count(step)
        database.set_note("rule", rule)
    return len(lesson.changed)
