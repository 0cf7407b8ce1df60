"""Finds the encoding of Chinese records, a game at a time, since files from many sources get joined.

Big5 text decodes as GB18030 without an error, so success proves nothing: the moves decide. And the second byte
of a character may look like a brace, a bracket or a backslash, so decoding comes before any splitting.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from plyforge.games.records.source import DamagedFileError, read_lines
from plyforge.games.records.tagged import TAG_LINE
from plyforge.games.xiangqi.notation import CHINESE_MOVE

Lines = list[tuple[int, str]]

# For each, the character set that it extends, and the codes there of punctuation and of the everyday characters.
COMMON_CODES = {
    "gb18030": ("gb2312", b"\xa1", b"\xa4", b"\xb0", b"\xd8"),
    "big5hkscs": ("big5", b"\xa1", b"\xa3", b"\xa4", b"\xc7"),
}
ENCODINGS = (*COMMON_CODES, "utf-8", "cp1252")
LONGEST_BLOCK = 200_000  # characters
_RAW_BYTE = re.compile("[\udc80-\udcff]")


def _blocks(lines: Iterable[tuple[int, str]]) -> Iterator[Lines]:
    """Runs of lines, cut where the tags of a game begin."""
    block: Lines = []
    length, in_tags = 0, False
    try:
        for number, line in lines:
            is_tag = bool(TAG_LINE.match(line))
            if block and ((is_tag and not in_tags) or length > LONGEST_BLOCK):
                yield block
                block, length = [], 0
            block.append((number, line))
            length += len(line) + 1
            in_tags = is_tag or (in_tags and not line.strip())
    except DamagedFileError:
        yield block
        raise
    yield block


def _plausibility(text: str, encoding: str) -> int:
    """Everyday Chinese characters less rare ones."""
    if encoding not in COMMON_CODES:
        return -text.count("\ufffd")
    base, *bounds = COMMON_CODES[encoding]
    codes = (character.encode(base, "ignore") for character in text if not character.isascii())
    return sum(1 if bounds[0] <= code < bounds[1] or bounds[2] <= code < bounds[3] else -1 for code in codes)


def _best_encoding(raw: bytes, previous: str) -> str:
    texts = {encoding: raw.decode(encoding, "replace") for encoding in (previous, *ENCODINGS)}
    moves = {encoding: len(CHINESE_MOVE.findall(text)) for encoding, text in texts.items()}
    leaders = [encoding for encoding in texts if moves[encoding] == max(moves.values())]
    return leaders[0] if len(leaders) == 1 else max(leaders, key=lambda name: _plausibility(texts[name], name))


def decoded_lines(path: Path) -> Iterator[tuple[int, str]]:
    encoding = ENCODINGS[0]
    for block in _blocks(read_lines(path, keep_bytes=True)):
        if not any(_RAW_BYTE.search(line) for _, line in block):
            yield from block
            continue
        raws = [(number, line.encode(errors="surrogateescape")) for number, line in block]
        encoding = _best_encoding(b"\n".join(raw for _, raw in raws), encoding)
        for number, raw in raws:
            yield number, raw.decode(encoding, "replace")
