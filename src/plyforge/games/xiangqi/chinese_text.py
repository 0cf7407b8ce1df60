"""The lines of a xiangqi file, decoded a game at a time, since files from many sources get joined.

The second byte of a character may look like a brace, a bracket or a backslash, so decoding comes before any splitting.
"""

from __future__ import annotations

from collections.abc import Iterator

from plyforge.games.xiangqi.notation import CHINESE_MOVE
from plyforge.records.archives import Source
from plyforge.records.source import DamagedFileError, Lines, read_lines, undecoded
from plyforge.records.tagged import TAG_LINE
from plyforge.storage.text import decode

ENCODINGS = ("gb18030", "big5hkscs", "utf_8", "cp1252")
# The standard that each Chinese encoding extends, and the first bytes there of punctuation and everyday characters.
EVERYDAY = {
    "gb18030": ("gb2312", {0xA1, 0xA2, 0xA3, *range(0xB0, 0xD8)}),
    "big5hkscs": ("big5", {0xA1, 0xA2, *range(0xA4, 0xC7)}),
}
LONGEST_BLOCK = 200_000  # characters


def _blocks(lines: Lines) -> Iterator[list[tuple[int, str]]]:
    """Runs of lines, cut where the tags of a game begin."""
    block: list[tuple[int, str]] = []
    length = 0
    in_tags = False
    try:
        for number, line in lines:
            is_tag = bool(TAG_LINE.match(line))
            if block and ((is_tag and not in_tags) or length > LONGEST_BLOCK):
                yield block
                block = []
                length = 0
            block.append((number, line))
            length += len(line) + 1
            in_tags = is_tag or (in_tags and not line.strip())
    except DamagedFileError:
        yield block
        raise
    yield block


def _likeness(content: bytes, encoding: str) -> tuple[int, int]:
    """How much the bytes read like a record: the moves in Chinese, then everyday characters less rare ones."""
    text = content.decode(encoding, "replace")
    moves = len(CHINESE_MOVE.findall(text))
    if encoding not in EVERYDAY:
        return moves, -text.count("\ufffd")
    standard, first_bytes = EVERYDAY[encoding]
    codes = (character.encode(standard, "replace") for character in text if not character.isascii())
    return moves, sum(1 if code[0] in first_bytes else -1 for code in codes)


def _likely_encodings(content: bytes) -> list[str]:
    """Big5 decodes as GB18030 without an error, and a player's name is too little for a general detector."""
    likeness = {encoding: _likeness(content, encoding) for encoding in ENCODINGS}
    return [encoding for encoding in ENCODINGS if likeness[encoding] == max(likeness.values())]


def decoded_lines(source: Source) -> Lines:
    for block in _blocks(read_lines(source, keep_bytes=True)):
        if content := undecoded("\n".join(line for _, line in block)):
            lines = decode(content, _likely_encodings(content)).split("\n")
            yield from zip((number for number, _ in block), lines, strict=False)
        else:
            yield from block
