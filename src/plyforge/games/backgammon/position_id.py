"""Positions as text: GNU Backgammon's position ID, the dice, and the player on roll.

An ID is 80 bits in Base64, lowest first. For the side not on roll and then the side on roll, each place from the
one point to the bar has a 1 for each checker, and then a 0.
"""

from __future__ import annotations

import base64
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
# Where a match ID keeps the player on roll and the dice.
ON_ROLL_BIT = 6
DICE_BITS = (15, 18)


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


def parse_position(game: BackgammonState, text: str) -> None:
    if not (parts := POSITION.fullmatch(text.strip())):
        raise ValueError("give a GNU position ID of 14 characters, the dice or -, and the player on roll, 0 or 1")
    on_roll = 0
    roll = 0
    if parts["match"]:
        match = _number(parts["match"])
        on_roll = match >> ON_ROLL_BIT & 1
        dice = [match >> bit & 7 for bit in DICE_BITS]
        roll = parse_roll(f"{dice[0]}{dice[1]}") if any(dice) else 0
    if parts["dice"]:
        roll = 0 if parts["dice"] == "-" else parse_roll(parts["dice"])
    on_roll = int(parts["player"] or on_roll)
    runs = f"{_number(parts['board']):0{8 * ID_BYTES}b}"[::-1].split("0")
    if len(runs) <= 2 * BAR or any(runs[2 * BAR :]):
        raise ValueError("the ID holds more checkers than the board has room for")
    waiting, rolling = ({place + 1: len(runs[first + place]) for place in range(BAR)} for first in (0, BAR))
    set_position(game, [waiting, rolling] if on_roll else [rolling, waiting], on_roll, roll)
