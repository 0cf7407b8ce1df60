"""An opponent learns as soon as a game ends. If Undo then takes the ending back, so does its book."""

from __future__ import annotations

import contextlib
import hashlib
import sqlite3
from pathlib import Path

from plyforge.arena.session import Session
from plyforge.web.sheets import Lesson


def _copy(source: Path, target: Path) -> None:
    """SQLite's own way, which is safe while others have either open."""
    with contextlib.closing(sqlite3.connect(source)) as old, contextlib.closing(sqlite3.connect(target)) as new:
        old.backup(new)


def _digest(book: Path) -> str:
    with book.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


class UndoableSession(Session):
    book: Path | None = None  # that learns
    spare: Path | None = None  # holds it as it was before the lesson; without one, a lesson stands
    lesson: Lesson | None = None

    def learn(self) -> None:
        if self.book and self.spare:
            self.spare.parent.mkdir(parents=True, exist_ok=True)
            self.spare.unlink(missing_ok=True)
            _copy(self.book, self.spare)
        super().learn()
        digest = _digest(self.book) if self.book else ""
        self.lesson = Lesson(sentences=self.seat.mover.last_lessons(), book_digest=digest)

    def undo(self) -> None:
        super().undo()
        if self.lesson and self.book:
            if not self.spare or not self.spare.exists() or _digest(self.book) != self.lesson.book_digest:
                # Others may have taught the book since, and their lessons must not be lost.
                self.lesson = Lesson(sentences=["The book has learned from this game as it first ended."])
                return
            _copy(self.spare, self.book)
        self.lesson = None
        self.has_learned = False
