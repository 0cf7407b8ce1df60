"""The files that a path holds: itself, perhaps compressed, or the members of a zip archive. All are streamed."""

from __future__ import annotations

import bz2
import contextlib
import dataclasses
import functools
import gzip
import io
import lzma
import sys
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from pathlib import Path, PurePath, PurePosixPath
from typing import IO, Any, TypeAlias

from plyforge.errors import PlyforgeError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

Opener: TypeAlias = Callable[[], AbstractContextManager[IO[bytes]]]

MOST_MEMBERS = 100_000
WINDOW_BITS = 27  # 128 MB, which is what zstd itself allows unasked
READ_ERRORS = (OSError, EOFError, UnicodeError, zlib.error, lzma.LZMAError, zstd.ZstdError, zipfile.BadZipFile)
COMPRESSORS: dict[str, Callable[[IO[bytes]], Any]] = {
    ".gz": lambda file: gzip.GzipFile("", "wb", fileobj=file, mtime=0),
    ".zst": lambda file: zstd.ZstdFile(file, "wb"),
    ".bz2": lambda file: bz2.BZ2File(file, "wb"),
}
ZIP_STARTS = (b"PK\x03\x04", b"PK\x05\x06")
UNREAD = {b"7z\xbc\xaf": "7z", b"\xfd7zX": "xz", b"Rar!": "RAR", **dict.fromkeys(ZIP_STARTS, "zip")}
CLUTTER = ("__macosx", ".ds_store", "thumbs.db", "desktop.ini")  # what systems put into archives unasked


def suffix_of(path: PurePath | Source) -> str:
    """`.pdn` for both `games.PDN` and `games.pdn.gz`."""
    name = PurePath(str(path).lower())
    return (name.with_suffix("") if name.suffix in COMPRESSORS else name).suffix


def _is_zstd(magic: bytes) -> bool:
    """It may begin with a frame that is to be skipped, as Lichess's do."""
    return magic == b"\x28\xb5\x2f\xfd" or (magic[1:] == b"\x2a\x4d\x18" and magic[0] >> 4 == 5)


@dataclasses.dataclass
class Source:
    """One file to read. Its text is its name for messages, which for a member begins with the archive's path."""

    name: str
    opener: Opener
    neighbours: Callable[[], Iterator[Source]]  # in its folder or its archive
    encoding: str | None = None  # as the user has named it
    is_rereadable: bool = True  # a pipe is not
    idle_characters: int = 0  # that have been read since the last game

    @classmethod
    def of(cls, path: Path, encoding: str | None = None) -> Source:
        def neighbours() -> Iterator[Source]:
            return map(cls.of, sorted(path.parent.iterdir()))

        return cls(str(path), functools.partial(_open, path), neighbours, encoding, path.is_file())

    def __str__(self) -> str:
        return self.name

    @contextlib.contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        """The content, unpacked if it is compressed, whatever its name."""
        with self.opener() as file:
            buffered: Any = file
            magic = buffered.peek(4)[:4]
            if magic in UNREAD:
                raise PlyforgeError(
                    f"{self} is a {UNREAD[magic]} archive. Unpack it first. "
                    "Files in gzip, zstd or bzip2, and a zip archive of files, are read as they are."
                )
            if _is_zstd(magic):
                buffered = zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: WINDOW_BITS})
            elif magic[:2] == b"\x1f\x8b":
                buffered = gzip.GzipFile(fileobj=file)
            elif magic[:3] == b"BZh" and magic[3:].isdigit():
                buffered = bz2.BZ2File(file)
            yield buffered


def _open(path: Path) -> IO[bytes]:
    try:
        return path.open("rb")
    except OSError as error:
        raise PlyforgeError(f"Cannot read {path}: {error.strerror}. Give the path of a file.") from None


def _open_member(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> IO[bytes]:
    try:
        stream: Any = archive.open(member)
    except (RuntimeError, *READ_ERRORS) as error:  # a password, or a kind of compression that Python lacks
        cause = "it needs a password" if member.flag_bits & 1 else error
        raise PlyforgeError(f"Cannot unpack {member.filename} ({cause}). Unpack the archive first.") from None
    return io.BufferedReader(stream)


def _is_clutter(member: zipfile.ZipInfo) -> bool:
    parts = PurePosixPath(member.filename.lower()).parts
    return member.filename.endswith("/") or any(part in CLUTTER or part.startswith("._") for part in parts)


def _is_zip(path: Path) -> bool:
    if not path.is_file():
        return False
    with _open(path) as file:
        return file.read(4) in ZIP_STARTS


def sources_in(path: Path, encoding: str | None = None) -> Iterator[Source]:
    """In the archive's order. Each must be read before the next is asked for."""
    if not _is_zip(path):
        yield Source.of(path, encoding)
        return
    try:
        archive = zipfile.ZipFile(path)
    except (NotImplementedError, ValueError, *READ_ERRORS) as error:
        raise PlyforgeError(
            f"{path} is a zip archive that is damaged or cut short ({error}). Fetch it again."
        ) from None

    def members() -> Iterator[Source]:
        for member in archive.infolist():
            if not _is_clutter(member):
                opener = functools.partial(_open_member, archive, member)
                yield Source(f"{path}/{member.filename}", opener, members, encoding)

    with archive:
        if len(archive.infolist()) > MOST_MEMBERS:
            raise PlyforgeError(f"{path} has over {MOST_MEMBERS:,} members. Join its files, or split the archive.")
        yield from members()
