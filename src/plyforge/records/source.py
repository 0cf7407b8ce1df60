"""Files as people save them: compressed or not, in any usual encoding, with any line ending."""

from __future__ import annotations

import contextlib
import gzip
import io
import itertools
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import IO, TypeAlias, cast

from plyforge.errors import PlyforgeError
from plyforge.storage.text import HEAD_BYTES, decode, wide_encoding

Lines: TypeAlias = Iterator[tuple[int, str]]

LONGEST_LINE = 4_000_000  # characters
HEAD_LINES = 200  # that are not blank; they settle a file's format
READ_ERRORS = (OSError, EOFError, zlib.error, UnicodeError)
ARCHIVES = {
    b"PK\x03\x04": "zip",
    b"7z\xbc\xaf": "7z",
    b"\x28\xb5\x2f\xfd": "zstd",
    b"\xfd7zX": "xz",
    b"BZh9": "bzip2",
}
COMMENT_SIGNS = ("#", "%", "//")
_RAW_BYTE = re.compile("[\udc80-\udcff]")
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


def _as_text(file: IO[bytes]) -> io.TextIOWrapper:
    """Bytes that are not UTF-8 come through as surrogates, since files of several encodings get joined."""
    head = cast(io.BufferedReader, file).peek(HEAD_BYTES)[:HEAD_BYTES]
    wide = wide_encoding(head)
    characters = head.decode(wide or "latin-1", "replace")
    if sum(ord(each) < 8 for each in characters.rstrip("\0")) > len(characters) // 8:
        raise DamagedFileError("this is a binary file, such as a book or a model; give a file of games or positions", 1)
    return io.TextIOWrapper(file, wide or "utf-8", "replace" if wide else "surrogateescape")


def undecoded(text: str) -> bytes | None:
    """The file's own bytes for text that was not UTF-8, else None."""
    return text.encode(errors="surrogateescape") if _RAW_BYTE.search(text) else None


def read_lines(path: Path, keep_bytes: bool = False) -> Lines:
    """Numbered lines without their endings, one at a time.

    A line that is not Unicode is taken as Western text, unless `keep_bytes` leaves it for `undecoded`.
    A terminal's colour codes and Markdown's code fences are dropped.
    """
    number = 0
    with open_bytes(path) as file:
        try:
            text = _as_text(file)
            while line := text.readline(LONGEST_LINE + 1):
                number += 1
                if len(line) > LONGEST_LINE:
                    raise DamagedFileError(f"the line is over {LONGEST_LINE:,} characters long; split it", number)
                if not line.isascii():  # files that were joined have a byte-order mark at each seam
                    line = line.replace("\ufeff", "")
                    if not keep_bytes:
                        line = decode(raw) if (raw := undecoded(line)) else line
                        line = line.replace("\xa0", " ")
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
