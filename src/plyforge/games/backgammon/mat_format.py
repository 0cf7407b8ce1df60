"""What the reader and the writer of Jellyfish `.mat` files share.

The format has no place for a game's own tags or comments. We keep them in notes, comment lines in parentheses,
which GNU Backgammon passes over in silence as long as they hold none of the signs that it splits lines at.
"""

from __future__ import annotations

import json
import re
from collections.abc import Iterator

from plyforge.game.game import blank, pack
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games.backgammon import position_id
from plyforge.games.backgammon.rules import Backgammon

FORMAT_TAG = "Plyforge"
FORMAT = 1
# The tags in which a `Record` keeps what a cubeless game does not play.
CUBE = "Cube"
POINTS = "Points"
SCORE = "Score"
MATCH_LENGTH = "MatchLength"
JACOBY = "Jacoby"
CUBE_ACTION = r"(?:(?:re)?doubles?|beavers?|raccoons?)(?: *=> *\d{1,9})?|takes?|accepts?|drops?|pass(?:es)?|rejects?"
REFUSALS = ("drop", "pass", "reject")
NOTE_PIECE = 48  # characters; even escaped, they fit in the 1,023 bytes of a line that GNU Backgammon reads

CubeActions = dict[int, list[str]]  # by the plies before them; the player on roll acts first, then each in turn


def cube_tag(actions: CubeActions) -> str:
    return "; ".join(f"{ply}: {', '.join(words)}" for ply, words in actions.items())


def cube_actions(tag: str) -> CubeActions:
    groups = re.findall(r"(\d{1,9}):([^;]*)", tag)
    return {int(ply): re.findall(CUBE_ACTION, words, re.IGNORECASE) for ply, words in groups}


def cube_value(actions: CubeActions) -> int:
    """The stake at the end. A double that is refused, or not answered, does not count."""
    value = 1
    for words in actions.values():
        for word, answer in zip(words, words[1:], strict=False):
            if word.lower().startswith(("double", "redouble", "beaver", "raccoon")):
                value *= 1 if answer.lower().startswith(REFUSALS) else 2
        if words and words[-1].lower().startswith(("beaver", "raccoon")):
            value *= 2  # these are taken without a word
    return value


def note_lines(kind: str, name: str, value: str | None) -> Iterator[str]:
    """A long value takes several notes. None says that a tag of the header does not apply."""
    pieces = [value[at : at + NOTE_PIECE] for at in range(0, len(value), NOTE_PIECE)] if value else [value]
    for piece in pieces:
        text = json.dumps([kind, name, piece])
        yield "; (" + re.sub(r"[:)]|(?<= ) |(?<=Game) ", lambda sign: f"\\u{ord(sign[0]):04x}", text) + ")"


def parse_note(comment: str) -> tuple[str, str, str | None] | None:
    if not (comment.startswith('(["') and comment.endswith("])")):
        return None
    try:
        match json.loads(comment[1:-1]):
            case [str(kind), str(name), str() | None as value]:
                return kind, name, value
    except (ValueError, RecursionError):
        pass
    return None


def board_letters(position: Position) -> str:
    return position_id.board_letters(position.game)


def from_board_letters(rules: Rules, letters: str, on_roll: int) -> Position:
    if not re.fullmatch("[-a-o][-a-oA-O]{24}[-A-O]", letters):
        raise ValueError("`Set Pos` needs a board of 26 letters and dashes")
    game = blank(Backgammon)
    position_id.set_position(game, position_id.sides_of(letters), on_roll, 0)
    return Position(rules, pack(game))
