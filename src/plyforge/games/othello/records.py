"""Othello files: GGF, WTHOR, transcripts and OBF, told apart by their content."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.games.othello import ggf, transcript, wthor
from plyforge.records.archives import Source, suffix_of
from plyforge.records.plain import read_each_line, read_rows
from plyforge.records.record import Record, Skipped
from plyforge.records.source import read_lines, with_head
from plyforge.records.tables import header_in
from plyforge.records.tagged import TAG_LINE

SUFFIX = ".ggf"

_GGF_OPENING = re.compile(r"[\s\d]*+\(\s?;")
_SECOND_MOVE = re.compile(r"\s*2\.\s*[a-h][1-8](\s+[a-h][1-8])?\s*$", re.IGNORECASE)

write = ggf.write


def read(rules: Rules, source: Source) -> Iterator[Record | Skipped]:
    if wthor.is_wthor(source):
        return wthor.read(rules, source)
    head, lines = with_head(read_lines(source))
    if any(map(_GGF_OPENING.match, head)):
        return ggf.read(rules, lines, source.name)
    if header := header_in(head):
        return read_rows(rules, lines, header, source.name, transcript.from_moves)
    if any(map(TAG_LINE.match, head)) or any(map(_SECOND_MOVE.match, head)):
        return transcript.read_tagged(rules, lines, source.name)
    return read_each_line(rules, lines, source.name, transcript.from_line)


def writer(path: Path) -> Callable[[Record], str]:
    suffix = suffix_of(path)
    if suffix == wthor.SUFFIX:
        raise PlyforgeError(f"WTHOR files are only read. Write {path.stem}{SUFFIX}, or .txt for transcripts.")
    return {".txt": transcript.write, ".obf": transcript.write_scores}.get(suffix, ggf.write)
