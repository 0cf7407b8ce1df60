"""The layout that PGN and PDN share: `[Tag "value"]` pairs, then moves with comments and variations."""

from __future__ import annotations

import re
import textwrap
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field

LONGEST_GAME = 2_000_000  # characters of tags, moves and comments
DEEPEST_VARIATION = 200

_TAG = re.compile(r'\[\s*([A-Za-z0-9_+#=:-]+)\s*"((?:[^"\\]|\\.)*+)"\s*\]|\[\s*([A-Za-z0-9_]+)\s*"(.*?)"\s*\]')
_TOKEN = re.compile(r"\s*(\d+\s*\.+(?!\d+\.?\d*\s*\])|[{()\[;]|[^\s{}()\[;]+|\})")
_TAG_LINE = re.compile(r'\s*\[Event\s+"', re.IGNORECASE)
_GLYPH = re.compile(r"\$\d+|[!?.…]+|[+=/∞±-]{1,3}(?<!--)|e\.p\.")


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

    def tag(self, name: str) -> str:
        """A tag's value, whatever the letter case of its name; empty if there is none."""
        return next((value for key, value in self.tags.items() if key.lower() == name.lower()), "")

    def comment(self, text: str) -> None:
        if not self.fault and (text := text.strip()):
            self.comments[len(self.moves)] = f"{self.comments.get(len(self.moves), '')} {text}".strip()


class _Splitter:
    def __init__(self, results: Collection[str]) -> None:
        self.results = results
        self.game: Tagged | None = None
        self.done: list[Tagged] = []
        self.depth = 0
        self.in_comment = self.numbered = False
        self.names: set[str] = set()

    def current(self, line: int) -> Tagged:
        if self.game is None:
            self.game, self.numbered, self.names = Tagged(line), False, set()
        return self.game

    def finish(self) -> None:
        if (game := self.game) is not None:
            if self.in_comment or self.depth:
                game.fault = game.fault or f"a {'comment' if self.in_comment else 'variation'} is never closed"
            self.done.append(game)
        self.game, self.depth, self.in_comment = None, 0, False

    def tag(self, name: str, value: str, line: int) -> None:
        game = self.game
        if game and not game.tags and not self.numbered and not game.fault:
            self.game = None  # words with neither tags nor move numbers are a title
        elif game and (game.moves or self.numbered or (name.lower() in self.names and name.lower() in _ONCE)):
            self.finish()
        game = self.current(line)
        if not game.fault:
            game.tags[name] = value
            self.names.add(name.lower())

    def word(self, word: str, line: int) -> None:
        if word in self.results:
            if self.game:
                self.game.result = word
            self.finish()
            return
        game = self.current(line)
        if word[0].isdigit() and word.endswith("."):
            self.numbered = True
        elif not game.fault and not _GLYPH.fullmatch(word):
            game.moves.append((word.partition("$")[0].rstrip("!?").lstrip(".") or word, line))

    def feed(self, number: int, line: str) -> None:
        if (self.in_comment or self.depth) and _TAG_LINE.match(line):
            self.finish()
        at = 0 if self.in_comment or not line.startswith("%") else len(line)
        while at < len(line):
            before = at
            if self.in_comment:
                end = line.find("}", at)
                self.in_comment, end = end < 0, len(line) if end < 0 else end
                if self.game and not self.depth:
                    self.game.comment(line[at:end])
                at = end + 1
            elif token := _TOKEN.match(line, at):
                at = self.token(token, line, number)
            else:
                break
            if game := self.game:
                game.size += at - before
                if game.size > LONGEST_GAME:
                    game.fault = game.fault or f"the game is over {LONGEST_GAME:,} characters long"

    def token(self, token: re.Match[str], line: str, number: int) -> int:
        text = token[1]
        if text == "{":
            self.in_comment = True
        elif text == ";":
            return len(line)
        elif text == "(":
            self.depth += 1
            if self.depth > DEEPEST_VARIATION:
                self.current(number).fault = f"variations are nested over {DEEPEST_VARIATION} deep"
        elif text == ")":
            self.depth = max(self.depth - 1, 0)
        elif self.depth or text == "}":
            pass
        elif text == "[" and (tag := _TAG.match(line, token.start(1), token.start(1) + _LONGEST_TAG)):
            value = re.sub(r'\\(["\\])', r"\1", tag[2]) if tag[1] else tag[4]
            self.tag(tag[1] or tag[3], value, number)
            return tag.end()
        elif text == "[":
            self.current(number).fault = 'a tag is not written as [Name "value"]'
            return len(line)
        else:
            self.word(text, number)
        return token.end()


_LONGEST_TAG = 10_000
_ONCE = {"event", "fen", "game", "white", "black", "red"}  # a second one begins the next game


def split_games(lines: Iterable[tuple[int, str]], results: Collection[str]) -> Iterator[Tagged]:
    """The games of a file, one at a time. `results` are the words that end one, such as `1-0` and `*`."""
    splitter = _Splitter(results)
    for number, line in lines:
        splitter.feed(number, line)
        yield from splitter.done
        splitter.done.clear()
    splitter.finish()
    yield from splitter.done


def _one_line(text: str) -> str:
    return " ".join("".join(c if c.isprintable() else " " for c in text).split())


def comment_text(text: str) -> str:
    """A comment in braces that its own text cannot close."""
    return "{" + _one_line(text).replace("{", "(").replace("}", ")") + "}"


def format_game(tags: dict[str, str], words: Iterable[str]) -> str:
    """Tags, then the words of the moves, numbers and result included, in lines of 80."""
    lines = []
    for name, value in tags.items():
        escaped = _one_line(value).replace("\\", "\\\\").replace('"', '\\"')
        lines.append(f'[{re.sub(r"[^A-Za-z0-9_]", "_", name)} "{escaped}"]')
    body = textwrap.wrap(" ".join(words), 80, break_long_words=False, break_on_hyphens=False)
    # A comment's word at the start of a line must not look like an escape or a tag.
    body = [re.sub(r"^\[(?=Event)", "(", f" {line}" if line[0] == "%" else line, flags=re.I) for line in body]
    return "\n".join([*lines, "", *body, "", ""])
