"""The names of rolls and plays, and the board as text."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise

from plyforge.errors import AmbiguousMoveError
from plyforge.games.backgammon.board import BAR, OFF, PASS, STEP_BITS, BackgammonState, ends_of

PLACE_NAMES = {BAR: "bar", OFF: "off"}
PLACES = {"bar": BAR, "b": BAR, "off": OFF, "o": OFF} | {str(place): place for place in range(BAR + 1)}
NO_PLAY = re.compile(r"\(?(pass|(cannot|can't|cant|no) (move|play))\)?\.?", re.IGNORECASE)
_ROUTE = re.compile(r"((?:\d\d?|bar|b)(?:[/-](?:\d\d?|off|o)\*?)+)(?:\(([1-4])\))?\*?")
STACK_SHOWN = 5


def parse_roll(text: str) -> int:
    if not (dice := re.fullmatch(r"([1-6])\s*[-,]?\s*([1-6]):?", text.strip())):
        raise ValueError("a roll is two dice from 1 to 6, such as 31")
    return int(max(dice.groups()) + min(dice.groups()))


def steps_of(play: int) -> list[tuple[int, int]]:
    """The source and target of each die, in an order in which they can be played."""
    return [ends_of(play >> shift) for shift in range(0, play.bit_length(), STEP_BITS)]


def enemy_points(game: BackgammonState) -> dict[int, int]:
    """The opponent's checkers, by the mover's number for their point."""
    row = game.checkers.tolist()[1 - game.on_roll]
    return {BAR - point: row[point] for point in range(1, BAR) if row[point]}


def play_name(game: BackgammonState, play: int) -> str:
    if play == PASS:
        return "pass"
    blots = set(enemy_points(game))  # a play lands on no other point of the opponent's
    routes: list[list[int]] = []
    for source, target in sorted(steps_of(play), reverse=True):
        route = next((route for route in routes if route[-1] == source), None)
        if route is None:
            routes.append([source, target])
        elif source in blots:
            route.append(target)
        else:
            route[-1] = target
    words = []
    for (source, *stops), times in Counter(map(tuple, routes)).items():
        names = [f"{PLACE_NAMES.get(place, place)}{'*' * (place in blots)}" for place in (source, *stops)]
        blots -= set(stops)
        words.append("/".join(names) + (f"({times})" if times > 1 else ""))
    return " ".join(words)


def written_steps(text: str) -> list[tuple[int, int]]:
    """Each leg of a play as it is spelled, which may take several dice."""
    tight = re.sub(r" (?=[/*(-])|(?<=[/(-]) ", "", " ".join(text.lower().replace(",", " ").split()))
    steps = []
    for word in tight.split() or [""]:
        route = _ROUTE.fullmatch(word.rstrip("!?."))
        places = [PLACES.get(name.rstrip("*"), -1) for name in re.split("[/-]", route[1])] if route else []
        if not route or min(places) < 0:
            raise ValueError("a play is written like 8/5 6/5, bar/22* or 2/off(4)")
        if any(source <= target for source, target in pairwise(places)):
            raise ValueError("points count from the mover's side, so checkers move from 24 down to 1")
        steps += list(pairwise(places)) * int(route[2] or 1)
    return steps


def _displacement(steps: Iterable[tuple[int, int]]) -> int:
    """A number that two plays share if they leave the mover's checkers on the same places."""
    return sum((1 << 16 * target) - (1 << 16 * source) for source, target in steps)


def parse_play(game: BackgammonState, text: str, legal: Sequence[int]) -> int:
    """A checker hits where it is said to land. On the way it hits only if it must, or if a spare `*` says so."""
    if NO_PLAY.fullmatch(" ".join(text.split())):
        if PASS not in legal:
            raise ValueError("a roll must be played if it can be")
        return PASS
    written = written_steps(text)
    enemies = enemy_points(game)
    hit = {target for _, target in written if target in enemies}
    if blocked := [point for point in hit if enemies[point] > 1]:
        raise ValueError(f"the opponent holds the {blocked[0]} point")
    wanted = _displacement(written)
    hits = {}
    for play in legal:
        steps = steps_of(play)
        if _displacement(steps) == wanted and hit <= (landed := {to for _, to in steps if to in enemies}):
            hits[play] = len(landed)
    if not hits:
        raise ValueError("")
    fitting = [play for play in hits if hits[play] >= text.count("*") > len(hit)] or list(hits)
    fewest = min(hits[play] for play in fitting)
    fitting = [play for play in fitting if hits[play] == fewest]
    if len(fitting) > 1:
        names = " or ".join(play_name(game, play) for play in fitting)
        raise AmbiguousMoveError(f"{text!r} hits on the way by either route. Write {names}.", fitting)
    return fitting[0]


def board_text(game: BackgammonState) -> str:
    """Player 0 is X and player 1 is O. The points have the numbers that the player on roll uses."""
    rows = game.checkers.tolist()
    side = game.on_roll

    def cell(point: int, height: int) -> str:
        owner, count = (side, rows[side][point]) if rows[side][point] else (1 - side, rows[1 - side][BAR - point])
        if height == STACK_SHOWN - 1 and count > STACK_SHOWN:
            return str(count)
        return "XO"[owner] if count > height else " " if height else "."

    def line(cells: Iterable[object]) -> str:
        text = "".join(f"{item:>3}" for item in cells)
        return f"{text[:18]} |{text[18:]}".rstrip()

    def half(points: range) -> list[str]:
        return [line(points), *(line(cell(point, height) for point in points) for height in range(STACK_SHOWN))]

    lines = [*half(range(13, BAR)), "", *reversed(half(range(12, 0, -1)))]
    for player, row in enumerate(rows):
        status = ""
        if player == side and all(game.pips):
            status = f", to play {game.roll}" if game.roll else ", on roll"
        lines.append(f"{'XO'[player]}: {game.pips[player]} pips, {row[BAR]} on the bar, {row[OFF]} off{status}")
    return "\n".join(lines)
