"""The lines of a file as people save it: in any usual encoding, with any line ending."""

from __future__ import annotations

import codecs
import contextlib
import contextvars
import io
import itertools
import logging
import re
from collections.abc import Iterator
from typing import IO, TypeAlias, cast

from plyforge.errors import PlyforgeError
from plyforge.records.archives import READ_ERRORS, WINDOW_BITS, Source
from plyforge.storage.text import HEAD_BYTES, best_encoding, wide_encoding

Lines: TypeAlias = Iterator[tuple[int, str]]

LONGEST_LINE = 4_000_000  # characters
HEAD_LINES = 200  # that are not blank; they settle a file's format
MOST_IDLE = 8_000_000  # characters without a game, so that a small archive of endless padding is soon refused
LEAST_LINE = 16  # what a shorter line counts as, among those
LIKELY_ENCODINGS = ("cp1252", "cp1251", "koi8_r", "latin_1")
COMMENT_SIGNS = ("#", "%", "//")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_PROSE_WORD = re.compile(r"[(\"']?[^\W\d_]{2,20}(?:['’-][^\W\d_]+)*[)\"'.,:!]*")

named_encoding = contextvars.ContextVar[str | None]("named_encoding", default=None)  # by a command's --encoding
log = logging.getLogger("plyforge")


class DamagedFileError(PlyforgeError):
    """The rest of a file cannot be read. What came before `line` is sound."""

    def __init__(self, reason: str, line: int) -> None:
        super().__init__(reason)
        self.line = line


def damaged(error: Exception, line: int) -> DamagedFileError:
    """What to raise for one of READ_ERRORS."""
    if "too much memory" in str(error):
        window = f"{1 << WINDOW_BITS - 20} MB"
        return DamagedFileError(f"its zstd window is over {window}; unpack it first, with zstd -d --long=31", line)
    return DamagedFileError(f"the file is damaged or cut short ({error}); fetch it again", line)


def is_prose(text: str) -> bool:
    """Whether a line that is no game looks like a title, rather than like a game with a fault."""
    words = text.split(maxsplit=20)[:20]
    plain = sum(bool(_PROSE_WORD.fullmatch(word)) for word in words)
    return plain > 0 and 2 * plain >= len(words)


def is_heading(line: str) -> bool:
    """A title, a line drawn under one, or a comment."""
    return line.lstrip().startswith(COMMENT_SIGNS) or not any(map(str.isalnum, line)) or is_prose(line)


def checked_encoding(name: str | None) -> str | None:
    try:
        b"\0\0\0\0".decode(name or "utf-8", "replace")
        return name and codecs.lookup(name).name
    except (LookupError, ValueError):
        raise PlyforgeError(f"There is no encoding {name!r}. Give one such as utf-8, cp1251 or gbk.") from None


@contextlib.contextmanager
def reading_as(encoding: str | None) -> Iterator[None]:
    """Within the block, files of games are taken to have this encoding."""
    token = named_encoding.set(checked_encoding(encoding))
    try:
        yield
    finally:
        named_encoding.reset(token)


def _as_text(file: IO[bytes], encoding: str | None) -> io.TextIOWrapper:
    """Bytes that do not fit come through as surrogates, since files of several encodings get joined."""
    head = cast(io.BufferedReader, file).peek(HEAD_BYTES)[:HEAD_BYTES]
    wide = encoding if encoding and encoding.startswith(("utf-16-", "utf-32-")) else wide_encoding(head)
    characters = head.decode(wide or "latin-1", "replace")
    if head[257:262] == b"ustar":
        raise DamagedFileError("this is a tar archive; unpack it first", 1)
    if sum(ord(each) < 8 for each in characters.rstrip("\0")) > len(characters) // 8:
        raise DamagedFileError("this is a binary file, such as a book or a model; give a file of games or positions", 1)
    return io.TextIOWrapper(file, wide or encoding or "utf-8", "replace" if wide else "surrogateescape")


def undecoded(text: str) -> bytes | None:
    """The file's own bytes for text that was not UTF-8, else None."""
    return text.encode(errors="surrogateescape") if _RAW_BYTE.search(text) else None


class _Guesses:
    """The encodings of a file's lines that are not UTF-8. Each is reported once, and the last is tried first."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.likely = list(LIKELY_ENCODINGS)
        self.reported: set[str] = set()

    def decoded(self, content: bytes, number: int) -> str:
        encoding = best_encoding(content, self.likely) or self.likely[0]
        if encoding != LIKELY_ENCODINGS[-1]:
            self.likely.sort(key=encoding.__ne__)
        if encoding not in self.reported:
            self.reported.add(encoding)
            wording = "%s:%d: this is not UTF-8, and is read as %s. If names look wrong, give --encoding."
            log.warning(wording, self.source, number, encoding)
        return content.decode(encoding, "replace")


def read_lines(source: Source, keep_bytes: bool = False) -> Lines:
    """Numbered lines without their endings, one at a time.

    The encoding of a line that is not Unicode is guessed, unless `keep_bytes` leaves it for `undecoded`.
    A terminal's colour codes and Markdown's code fences are dropped.
    """
    number = 0
    guesses = _Guesses(source)
    try:
        with source.open() as file:
            text = _as_text(file, source.encoding)
            while line := text.readline(LONGEST_LINE + 1):
                number += 1
                source.idle_characters += max(len(line), LEAST_LINE)
                if len(line) > LONGEST_LINE:
                    raise DamagedFileError(f"the line is over {LONGEST_LINE:,} characters long; split it", number)
                if source.idle_characters > MOST_IDLE:
                    raise DamagedFileError(f"no game has ended in {MOST_IDLE:,} characters; split the file", number)
                if not line.isascii():  # files that were joined have a byte-order mark at each seam
                    line = line.replace("\ufeff", "")
                    if (raw := undecoded(line)) and source.encoding:
                        raise DamagedFileError(f"this line is not {source.encoding}; give another --encoding", number)
                    if not keep_bytes:
                        line = (guesses.decoded(raw, number) if raw else line).replace("\xa0", " ")
                if "\x1b" in line:
                    line = _COLOUR_CODE.sub("", line)
                yield number, "" if line.startswith("```") else line.rstrip("\n\x1a\0")
    except READ_ERRORS as error:
        raise damaged(error, number + 1) from None


def with_head(lines: Lines) -> tuple[list[str], Lines]:
    """The first lines that are not blank, to tell the format by, and the lines again, less blanks among those."""
    head: list[tuple[int, str]] = []
    damage = None
    try:
        for line in itertools.islice((line for line in lines if line[1].strip()), HEAD_LINES):
            head.append(line)
    except DamagedFileError as error:
        damage = error

    def again() -> Lines:
        yield from head
        if damage:
            raise damage
        yield from lines

    return [text for _, text in head], again()
