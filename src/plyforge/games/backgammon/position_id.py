"""Positions as text: GNU Backgammon's position ID, the dice, and the player on roll. Match IDs and XGIDs
are read too.

An ID is 80 bits in Base64, lowest first. For the side not on roll and then the side on roll, each place from the
one point to the bar has a 1 for each checker, and then a 0.
"""

from __future__ import annotations

import base64
import dataclasses
import re

from plyforge.game.turns import CHANCE
from plyforge.games.backgammon.board import BAR, CHECKERS, HOME_EDGE, BackgammonState, arrange
from plyforge.games.backgammon.notation import parse_roll

ID_BYTES = 10
POSITION = re.compile(
    r"(?i:(?:position|gnubg|gnu\s+backgammon)\s*(?:position\s*)?id\s*:?\s*)?(?P<board>[A-Za-z0-9+/]{14})(?:==)?"
    r"(?:(?:\s*:\s*|\s+(?i:match\s*id\s*:?\s*)?)(?P<match>[A-Za-z0-9+/]{12}))?"
    r"(?:[\s,;]+(?P<dice>-|\d[-,]?\d))?(?:[\s,;]+(?P<player>[01]))?"
)
XGID = re.compile(
    r"(?i:xgid\s*[=:]?\s*)?(?P<board>[-a-pA-P]{26}):(?P<cube>\d\d?):(?P<owner>-?1|0):(?P<turn>-?1):(?P<dice>\d\d|[DBR])"
    r":(?P<first>\d{1,5}):(?P<second>\d{1,5}):(?P<rules>[0-3]):(?P<length>\d{1,5})(?::\d\d?)?"
)
# A match ID's fields and their bits, lowest first.
MATCH_FIELDS = {"doublings": 4, "owner": 2, "on_roll": 1, "crawford": 1, "stage": 3, "decider": 1, "doubled": 1}
MATCH_FIELDS |= {"resigned": 2, "die": 3, "other_die": 3, "length": 15, "first": 15, "second": 15, "no_jacoby": 1}
NO_OWNER = 3
PLAYING, BORNE_OFF, RESIGNED, DROPPED = range(1, 5)


@dataclasses.dataclass
class Written:
    """All that a position's text says. The players have GNU Backgammon's numbers, so an XGID's capitals are 1."""

    sides: list[dict[int, int]] = dataclasses.field(default_factory=list)  # each player's counts by place
    on_roll: int = 0
    roll: int = 0
    is_rolling: bool = False  # the text says that the dice come next
    doublings: int = 0
    owner: int | None = None
    doubled: bool = False
    beavered: bool = False
    length: int | None = None  # of the match; 0 for money
    score: tuple[int, int] = (0, 0)
    crawford: bool = False
    jacoby: bool | None = None
    stage: int = PLAYING


def position_id(game: BackgammonState) -> str:
    rows = game.checkers.tolist()
    bits = "".join("1" * count + "0" for side in (1 - game.on_roll, game.on_roll) for count in rows[side][1 : BAR + 1])
    return base64.b64encode(int(bits[::-1], 2).to_bytes(ID_BYTES, "little")).decode().rstrip("=")


def position_text(game: BackgammonState) -> str:
    return f"{position_id(game)} {game.roll or '-'} {game.on_roll}"


def _number(encoded: str) -> int:
    return int.from_bytes(base64.b64decode(encoded + "=" * (-len(encoded) % 4)), "little")


def set_position(game: BackgammonState, sides: list[dict[int, int]], on_roll: int, roll: int) -> None:
    """Fill a blank game from the counts by place of players 0 and 1, if a game could hold them."""
    if (most := max(sum(counts.values()) for counts in sides)) > CHECKERS:
        raise ValueError(f"a side has {most} checkers, and may have {CHECKERS}")
    if not most:
        raise ValueError("neither side has a checker left")
    if any(sides[0].get(point) and sides[1].get(BAR - point) for point in range(1, BAR)):
        raise ValueError("both sides have checkers on one point")
    if all(side.get(BAR) and all(side.get(point, 0) > 1 for point in range(1, HOME_EDGE + 1)) for side in sides):
        raise ValueError("both sides are on the bar against closed boards, so neither can ever move")
    for side, counts in enumerate(sides):
        arrange(game, side, counts)
    game.on_roll = on_roll
    game.roll = roll
    game.turn = on_roll if roll else CHANCE


def board_letters(game: BackgammonState, side: int = 0) -> str:
    """eXtreme Gammon's board, by one side's places: `A` is one of its checkers, `b` two of the opponent's."""
    own = game.checkers[side].tolist()
    other = game.checkers[1 - side].tolist()
    counts = ((own[place] * (place > 0), other[BAR - place] * (place < BAR)) for place in range(BAR + 1))
    return "".join(chr(64 + upper) if upper else chr(96 + lower) if lower else "-" for upper, lower in counts)


def sides_of(letters: str) -> list[dict[int, int]]:
    """The counts by place of the capitals' side, and then of the other."""
    if not re.fullmatch("[-a-p][-a-pA-P]{24}[-A-P]", letters):
        raise ValueError("a board is 26 letters and dashes, with the bar of the small letters first")
    own = {place: ord(letter) - 64 for place, letter in enumerate(letters) if letter.isupper()}
    other = {BAR - place: ord(letter) - 96 for place, letter in enumerate(letters) if letter.islower()}
    return [own, other]


def _from_xgid(parts: re.Match[str]) -> Written:
    length = int(parts["length"])
    has_rule = bool(int(parts["rules"]) & 1)
    dice = parts["dice"]
    return Written(
        sides_of(parts["board"])[::-1],
        on_roll=int(parts["turn"] == "1"),
        roll=parse_roll(dice) if dice.isdigit() and int(dice) else 0,
        doublings=int(parts["cube"]),
        owner={"1": 1, "-1": 0}.get(parts["owner"]),
        doubled=dice == "D",
        beavered=dice in "BR",
        length=length,
        score=(int(parts["second"]), int(parts["first"])),
        crawford=has_rule and length > 0,
        jacoby=has_rule and not length,
    )


def _from_match_id(text: str) -> Written:
    bits = _number(text)
    fields = {}
    for name, width in MATCH_FIELDS.items():
        bits, fields[name] = divmod(bits, 1 << width)
    return Written(
        on_roll=fields["on_roll"],
        roll=parse_roll(f"{fields['die']}{fields['other_die']}") if fields["die"] or fields["other_die"] else 0,
        doublings=fields["doublings"],
        owner=fields["owner"] if fields["owner"] < 2 else None,
        doubled=bool(fields["doubled"]),
        length=fields["length"],
        score=(fields["first"], fields["second"]),
        crawford=bool(fields["crawford"]),
        jacoby=not fields["no_jacoby"] and not fields["length"],
        stage=fields["stage"],
    )


def read_position(text: str) -> Written:
    if parts := XGID.fullmatch(text.strip()):
        return _from_xgid(parts)
    if not (parts := POSITION.fullmatch(text.strip())):
        raise ValueError(
            "give a GNU position ID of 14 characters, the dice or -, and the player on roll, 0 or 1; "
            "or that ID with a match ID; or a whole XGID"
        )
    written = _from_match_id(parts["match"]) if parts["match"] else Written()
    if parts["dice"]:
        written.roll = 0 if parts["dice"] == "-" else parse_roll(parts["dice"])
        written.is_rolling = bool(parts["match"]) and not written.roll
    written.on_roll = int(parts["player"] or written.on_roll)
    runs = f"{_number(parts['board']):0{8 * ID_BYTES}b}"[::-1].split("0")
    if len(runs) <= 2 * BAR or any(runs[2 * BAR :]):
        raise ValueError("the ID holds more checkers than the board has room for")
    waiting, rolling = ({place + 1: len(runs[first + place]) for place in range(BAR)} for first in (0, BAR))
    written.sides = [waiting, rolling] if written.on_roll else [rolling, waiting]
    return written


def parse_position(game: BackgammonState, text: str) -> None:
    written = read_position(text)
    set_position(game, written.sides, written.on_roll, written.roll)
