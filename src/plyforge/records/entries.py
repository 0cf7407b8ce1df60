"""Files with an entry on each line, of which some turn out to be one game that was wrapped over several lines."""

from __future__ import annotations

import contextlib
import dataclasses
import itertools
import logging
from collections.abc import Callable, Iterable, Iterator
from typing import TypeAlias

from plyforge.records.record import Record, Skipped
from plyforge.records.source import COMMENT_SIGNS, DamagedFileError

Entry: TypeAlias = tuple[int, str]  # a line's number and text

TRIED_LINES = 40
LONGEST_WRAPPED = 4000  # characters of a game

log = logging.getLogger("plyforge")


@dataclasses.dataclass(frozen=True)
class Notation:
    """How to read one line."""

    parse: Callable[[str], Record]  # or ValueError
    is_title: Callable[[str], bool]  # of a line that it cannot parse
    comment_signs: tuple[str, ...] = COMMENT_SIGNS
    mover_of: Callable[[str], int | None] = lambda _line: None  # where the spelling shows whose the first move is

    def alone(self, line: str) -> Record | None:
        with contextlib.suppress(ValueError):
            return None if self.mover_of(line) else self.parse(line)
        return None

    def continued(self, game: Record | None, text: str, line: str) -> Record | None:
        """The game of `text` with the line's moves after it."""
        if not game or not game.end.ply or len(text) > LONGEST_WRAPPED or line.startswith("{"):
            return None
        with contextlib.suppress(ValueError):
            longer = self.parse(f"{text} {line}")
            if longer.end.ply > game.end.ply and self.mover_of(line) in (None, game.end.turn):
                return longer
        return None


def _unwrapped(entries: Iterable[Entry], notation: Notation) -> Iterator[Entry]:
    """A line joins the one before if it goes on with that game, unless it begins one after a wider gap than usual."""
    held: Entry | None = None
    game = None
    last = 0
    least_gap = None
    try:
        for number, line in entries:
            gap = number - last
            last = number
            begins = least_gap is not None and gap > least_gap and notation.alone(line)
            if held and not begins and (longer := notation.continued(game, held[1], line)):
                held = held[0], f"{held[1]} {line}"
                game = longer
                least_gap = min(gap, least_gap or gap)
                continue
            yield from [held] if held else []
            held = number, line
            game = notation.alone(line)
    except DamagedFileError:
        yield from [held] if held else []
        raise
    yield from [held] if held else []


def _is_wrapped(head: list[Entry], notation: Notation, file: str) -> bool:
    """Whether most of the faults among the first lines go away once lines are joined."""
    head = list(itertools.dropwhile(lambda entry: not notation.alone(entry[1]), head))
    faults = sum(not notation.alone(line) for _, line in head)
    joined = _unwrapped(head, notation)
    if faults:
        return 2 * sum(not notation.alone(line) for _, line in joined) < faults
    if len(head) > 2 and notation.mover_of(head[1][1]) is None and next(joined)[1].endswith(f" {head[-1][1]}"):
        log.warning("%s: each line is read as a game. If they are all one game, put them on one line.", file)
    return False


def _entries(lines: Iterable[Entry], notation: Notation, file: str) -> Iterator[Entry]:
    stripped = ((number, line.strip()) for number, line in lines)
    entries = (entry for entry in stripped if entry[1] and not entry[1].startswith(notation.comment_signs))
    head: list[Entry] = []
    damage = None
    try:
        for entry in itertools.islice(entries, TRIED_LINES):
            head.append(entry)
    except DamagedFileError as error:
        damage = error
    everything = itertools.chain(head, entries)
    yield from _unwrapped(everything, notation) if _is_wrapped(head, notation, file) else everything
    if damage:
        raise damage


def numbered_records(lines: Iterable[Entry], file: str, notation: Notation) -> Iterator[Record | Skipped]:
    """Titles above the first game are passed over."""
    count = 0
    title = None
    for number, line in _entries(lines, notation, file):
        item: Record | Skipped
        try:
            item = dataclasses.replace(notation.parse(line), file=file, number=count + 1, line=number)
        except ValueError as error:
            item = Skipped(file, count + 1, number, str(error))
            if not count and not line.startswith("{") and notation.is_title(line):
                title = title or item
                continue
        count += 1
        yield item
    if title and not count:
        yield title
