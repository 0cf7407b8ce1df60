"""The layout that PGN and PDN share: `[Tag "value"]` pairs, then moves with comments and variations."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Container, Iterable, Iterator
from dataclasses import dataclass, field

from plyforge.records.results import DECIMAL_PAIR, stated_result, unread_result
from plyforge.records.source import is_prose

LONGEST_GAME = 2_000_000  # characters of tags, moves and comments
DEEPEST_VARIATION = 200

_TAG = re.compile(r'\[\s*([A-Za-z0-9_+#=:-]+)\s*"((?:[^"\\]|\\.)*+)"\s*\]|\[\s*([A-Za-z0-9_]+)\s*"(.*?)"\s*\]')
_TOKEN = r"\d++\s*+[.…]+|[{}()\[;]|[^\s{}()\[;]+"
_MARKUP = re.compile(r"[{}()\[;]")
_NUMBER = re.compile(r"\d+[.…]+")
_DECIMAL_PAIR = re.compile(DECIMAL_PAIR)
_EVENT_LINE = re.compile(r'\s*\[Event\s+"', re.IGNORECASE)
TAG_LINE = re.compile(r'\s*\[\s*\w+\s*"')
# A remark on a move or a position, which has neither letters nor a figurine. Two dashes are a null move or a pass.
_GLYPH = re.compile(r"\$\d+|[^\w♔-♟@]++(?<!^--)|e\.p\.|[Δ∆]")
_REMARK_WORDS = ("N", "TN", "D", "RR")  # a novelty, a diagram, an editor's note
_BARE_NUMBER = re.compile(r"[1-9][0-9]{0,2}")


@dataclass
class Tagged:
    """One game, cut into pieces that nobody has checked yet. Variations are dropped."""

    line: int
    tags: dict[str, str] = field(default_factory=dict)
    moves: list[tuple[str, int]] = field(default_factory=list)  # with their lines; no numbers, no ! or ?
    comments: dict[int, str] = field(default_factory=dict)
    result: str = ""  # as it follows the moves
    fault: str = ""
    size: int = 0
    has_variations: bool = False

    @property
    def stated_result(self) -> int | None:
        """By the tag, or else by what follows the moves."""
        by_tag = stated_result(self.tag("Result"))
        return stated_result(self.result) if by_tag is None else by_tag

    def dropped(self, result: float | None) -> tuple[str, ...]:
        """For the record that is made of it."""
        return ("variations",) * self.has_variations + unread_result(self.tag("Result"), result)

    def tag(self, name: str) -> str:
        """A tag's value, whatever the letter case of its name; empty if there is none."""
        return next((value for key, value in self.tags.items() if key.lower() == name.lower()), "")

    def rating(self, side: str) -> int | None:
        """From a tag such as `WhiteElo` or `WhiteRating`."""
        return rating_in(self.tag(f"{side}Elo") or self.tag(f"{side}Rating"))


def rating_in(text: str) -> int | None:
    found = re.fullmatch(r"\s*(\d{1,5}(?:\.\d*)?)\s*", text)
    return (round(float(found[1])) or None) if found else None


class _Splitter:
    """Is fed a file a line at a time, and collects the games that have ended in `done`."""

    def __init__(self, results: Container[str], spaced_word: str) -> None:
        self.results = results
        self.tokens = re.compile(rf"\s*+({'|'.join(filter(None, (DECIMAL_PAIR, spaced_word, _TOKEN)))})")
        self.remarks: dict[int, list[str]] = {}
        self.opened = 0  # the line of the last comment or variation
        self.game: Tagged | None = None
        self.done: list[Tagged] = []
        self.depth = 0
        self.in_comment = False
        self.numbered = False  # whether the game has had a move number
        self.last_number = 0
        self.names: set[str] = set()

    def current(self, line: int) -> Tagged:
        if self.game is None:
            self.game = Tagged(line)
            self.numbered = False
            self.last_number = 0
            self.names = set()
            self.remarks = {}
        return self.game

    def finish(self) -> None:
        if self.in_comment or self.depth:
            unclosed = f"the {'comment' if self.in_comment else 'variation'} on line {self.opened} is never closed"
            self.refuse(unclosed, self.opened)
        if (game := self.game) is not None:
            game.comments = {ply: " ".join(parts) for ply, parts in self.remarks.items()}
            self.done.append(game)
        self.game = None
        self.depth = 0
        self.in_comment = False

    def refuse(self, reason: str, line: int) -> None:
        game = self.current(line)
        game.fault = game.fault or reason

    def is_title(self) -> bool:
        game = self.game
        if not game or game.tags or game.fault or self.numbered:
            return False
        return is_prose(" ".join(word for word, _ in game.moves[:20]))

    def tag(self, name: str, value: str, line: int) -> None:
        game = self.game
        if game and not game.tags and not self.numbered and not game.fault:
            self.game = None  # words with neither tags nor move numbers are a title
        elif game and (game.moves or self.numbered or (name.lower() in self.names and name.lower() in _ONCE)):
            self.finish()
        game = self.current(line)
        if game.size <= LONGEST_GAME:
            game.tags[name] = value
            self.names.add(name.lower())

    def word(self, word: str, line: int) -> None:
        if not word.isalnum():
            word = "".join(word.split())
        if word in self.results or (len(word) == 7 and _DECIMAL_PAIR.fullmatch(word)):
            if self.game:
                self.game.result = word
            self.finish()
            return
        game = self.game or self.current(line)
        if word[-1] in ".…" and _NUMBER.fullmatch(word):
            self.move_number(game, word, line)
        elif word.isdigit() and self.is_next_number(word):
            self.move_number(game, f"{word}.", line)
        elif word in _REMARK_WORDS and game.moves:
            pass
        elif game.size <= LONGEST_GAME and (word[0].isdigit() or not _GLYPH.fullmatch(word)):
            game.moves.append((word.partition("$")[0].rstrip("!?,").strip(".…") or word, line))

    def is_next_number(self, word: str) -> bool:
        """The full stop may be left out, but in draughts a number could also be a move that has lost its dash."""
        if not _BARE_NUMBER.fullmatch(word) or self.is_title():
            return word == "1"
        return not self.last_number or int(word) in (1, self.last_number, self.last_number + 1)

    def move_number(self, game: Tagged, word: str, line: int) -> None:
        if word == "1." and game.moves and game.moves[-1][1] < line:
            if self.is_title():
                self.game = None
            elif self.numbered and len(game.moves) > 1:  # a list of games with neither tags nor results
                self.finish()
            self.current(line)
        self.numbered = self.numbered or not self.is_title()  # a title may end in a year and a full stop
        self.last_number = int(word.rstrip(".…")[:9])

    def feed(self, number: int, line: str) -> None:
        if (_EVENT_LINE if self.in_comment else TAG_LINE).match(line) and (self.in_comment or self.depth):
            self.finish()
        if not self.in_comment:
            if line.startswith("%") or (line.startswith("#") and not self.game):
                return
            if not self.depth and len(line) < _LONGEST_TAG and not _MARKUP.search(line):
                for word in self.tokens.findall(line.rstrip()):
                    self.word(word, number)
                self.grow(len(line), number)
                return
        at = 0
        while at < len(line):
            before = at
            if self.in_comment:
                end = line.find("}", at)
                self.in_comment = end < 0
                end = len(line) if end < 0 else end
                if self.game and not self.game.fault and not self.depth and (text := line[at:end].strip()):
                    self.remarks.setdefault(len(self.game.moves), []).append(text)
                at = end + 1
            elif token := self.tokens.match(line, at):
                at = self.token(token, line, number)
            else:
                break
            self.grow(at - before, number)

    def grow(self, characters: int, line: int) -> None:
        if game := self.game:
            game.size += characters
            if game.size > LONGEST_GAME:
                self.refuse(f"the game is over {LONGEST_GAME:,} characters long", line)

    def token(self, token: re.Match[str], line: str, number: int) -> int:
        text = token[1]
        if text == "{":
            self.in_comment = True
            self.opened = number
        elif text == ";":
            return len(line)
        elif text == "(":
            self.opened = self.opened if self.depth else number
            self.depth += 1
            if self.depth > DEEPEST_VARIATION:
                self.refuse(f"variations are nested over {DEEPEST_VARIATION} deep", number)
        elif text == ")":
            self.depth = max(self.depth - 1, 0)
        elif self.depth or text == "}":
            if self.depth and self.game and any(map(str.isdigit, text)):
                self.game.has_variations = True
        elif text == "[" and (tag := _TAG.match(line, token.start(1), token.start(1) + _LONGEST_TAG)):
            value = re.sub(r'\\(["\\])', r"\1", tag[2]) if tag[1] else tag[4]
            self.tag(tag[1] or tag[3], value, number)
            return tag.end()
        elif text == "[":
            if self.game and self.game.moves and not line[: token.start(1)].strip():
                self.finish()  # the game before has no result, but is sound
            self.refuse(f'a tag on line {number} is not written as [Name "value"]', number)
            return len(line)
        else:
            self.word(text, number)
        return token.end()


_LONGEST_TAG = 10_000
_LONGEST_WRITTEN_VALUE = 4_800  # so that a tag fits even if every character is escaped
_ONCE = {"event", "fen", "game", "white", "black", "red"}  # a second one begins the next game


def split_games(lines: Iterable[tuple[int, str]], results: Container[str], spaced_word: str = "") -> Iterator[Tagged]:
    """The games of a file, one at a time. `results` are the words that end one, such as `1-0` and `*`.

    What matches the pattern `spaced_word`, which has no groups, is one word, and loses its spaces.
    """
    splitter = _Splitter(results, spaced_word)
    for number, line in lines:
        splitter.feed(number, line)
        yield from splitter.done
        splitter.done.clear()
    splitter.finish()
    yield from splitter.done


def one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def comment_text(text: str) -> str:
    """A comment in braces that its own text cannot close."""
    return "{" + one_line(text).replace("{", "(").replace("}", ")") + "}"


def format_game(tags: dict[str, str], words: Iterable[str]) -> str:
    """Tags, then the words of the moves, numbers and result included, in lines of 80."""
    lines = []
    for name, value in tags.items():
        escaped = one_line(value)[:_LONGEST_WRITTEN_VALUE].replace("\\", "\\\\").replace('"', '\\"')
        lines.append(f'[{re.sub(r"[^A-Za-z0-9_]", "_", name[:255]) or "_"} "{escaped}"]')
    body = textwrap.wrap(" ".join(words), 80, break_long_words=False, break_on_hyphens=False)
    # A comment's word at the start of a line must not look like an escape or a tag.
    body = [re.sub(r"^\[(?=Event)", "(", f" {line}" if line[0] == "%" else line, flags=re.I) for line in body]
    return "\n".join([*lines, "", *body, "", ""])
