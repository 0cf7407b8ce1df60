"""The user's cache of things that can be made again."""

import contextlib
import hashlib
import os
from pathlib import Path

from platformdirs import user_cache_path

from plyforge.errors import PlyforgeError
from plyforge.storage.files import write_atomically

CHECKSUM_BYTES = 16


def cache_folder() -> Path:
    return Path(os.environ.get("PLYFORGE_CACHE") or user_cache_path("plyforge"))


def _checksum(content: bytes) -> bytes:
    return hashlib.blake2b(content, digest_size=CHECKSUM_BYTES).digest()


def read_cache(name: str) -> bytes | None:
    """The entry's content, or None if it is missing or damaged."""
    try:
        stored = (cache_folder() / name).read_bytes()
    except OSError:
        return None
    content = stored[CHECKSUM_BYTES:]
    return content if stored[:CHECKSUM_BYTES] == _checksum(content) else None


def write_cache(name: str, content: bytes) -> None:
    """Keep an entry if possible. Without a writable cache everything works, but starts slowly."""
    with contextlib.suppress(PlyforgeError):
        write_atomically(cache_folder() / name, _checksum(content) + content)
