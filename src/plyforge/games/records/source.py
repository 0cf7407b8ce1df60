"""Files as people save them: compressed or not, in any usual encoding, with any line ending."""

from __future__ import annotations

import codecs
import contextlib
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypeAlias, cast

from plyforge.core.errors import PlyforgeError

Lines: TypeAlias = Iterator[tuple[int, str]]

LONGEST_LINE = 4_000_000  # characters
HEAD_LINES = 200  # that are not blank; they settle a file's format
READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError)
MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
ARCHIVES = {
    b"PK\x03\x04": "zip",
    b"7z\xbc\xaf": "7z",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\xfd7zX": "xz",
    b"BZh9": "bzip2",
}
COMMENT_SIGNS = ("#", "%", "//")
_COLOUR_CODE = re.compile(r"\x1b\[[\d;]{0,20}m")
_PROSE_WORD = re.compile(r"[(\"']?[^\W\d_]{2,20}(?:['’-][^\W\d_]+)*[)\"'.,:!]*")


class DamagedFileError(PlyforgeError):
    """The rest of a file cannot be read. What came before `line` is sound."""

    def __init__(self, reason: str, line: int) -> None:
        super().__init__(reason)
        self.line = line


def damaged(error: Exception, line: int) -> DamagedFileError:
    """What to raise for one of READ_ERRORS."""
    return DamagedFileError(f"the file is damaged or cut short ({error}); fetch it again", line)


def is_prose(text: str) -> bool:
    """Whether a line that is no game looks like a title, rather than like a game with a fault."""
    words = text.split(maxsplit=20)[:20]
    plain = sum(bool(_PROSE_WORD.fullmatch(word)) for word in words)
    return plain > 0 and 2 * plain >= len(words)


def is_heading(line: str) -> bool:
    """A title, a line drawn under one, or a comment."""
    return line.lstrip().startswith(COMMENT_SIGNS) or not any(map(str.isalnum, line)) or is_prose(line)


def suffix_of(path: Path) -> str:
    """`.pdn` for both `games.PDN` and `games.pdn.gz`."""
    return Path(path.name.lower().removesuffix(".gz")).suffix


@contextlib.contextmanager
def open_bytes(path: Path) -> Iterator[IO[bytes]]:
    """The file's content, unzipped if it is gzip, whatever its name."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise PlyforgeError(f"Cannot read {path}: {error.strerror}. Give the path of a file.") from None
    with file:
        magic = file.peek(4)[:4]
        if magic in ARCHIVES:
            raise PlyforgeError(f"{path} is a {ARCHIVES[magic]} archive. Unpack it first; gzip is read as it is.")
        yield cast(IO[bytes], gzip.GzipFile(fileobj=file)) if magic[:2] == b"\x1f\x8b" else file


def _encoding(head: bytes) -> str:
    for mark, encoding in MARKS:
        if head.startswith(mark):
            return encoding
    even, odd = head[::2].count(0), head[1::2].count(0)
    if max(even, odd) > len(head) // 8 and min(even, odd) <= max(even, odd) // 8:
        return "utf-16-be" if even > odd else "utf-16-le"
    if sum(byte < 8 for byte in head.rstrip(b"\0")) > len(head) // 8:
        raise DamagedFileError("this is a binary file, such as a book or a model; give a file of games or positions", 1)
    return "utf-8"


def _as_western(line: str) -> str:
    try:
        line.encode()
    except UnicodeEncodeError:
        raw = line.encode(errors="surrogateescape")
        try:
            return raw.decode("cp1252")
        except UnicodeDecodeError:
            return raw.decode("latin-1")
    return line


def read_lines(path: Path, keep_bytes: bool = False) -> Lines:
    """Numbered lines without their endings, one at a time.

    A line that is not Unicode is taken as Windows-1252. With `keep_bytes` its odd bytes stay as surrogates
    instead, so that `line.encode(errors="surrogateescape")` gives them back. A terminal's colour codes and
    Markdown's code fences are dropped.
    """
    number = 0
    with open_bytes(path) as file:
        try:
            encoding = _encoding(cast(io.BufferedReader, file).peek(512)[:512])
            text = io.TextIOWrapper(file, encoding, "surrogateescape" if encoding == "utf-8" else "replace")
            while line := text.readline(LONGEST_LINE + 1):
                number += 1
                if len(line) > LONGEST_LINE:
                    raise DamagedFileError(f"the line is over {LONGEST_LINE:,} characters long; split it", number)
                if not line.isascii():  # files that were joined have a byte-order mark at each seam
                    line = line.replace("\ufeff", "")
                    line = line if keep_bytes else _as_western(line).replace("\xa0", " ")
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
