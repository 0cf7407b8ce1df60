"""GNU Backgammon's SGF, turned into the actions of a `.mat` game. Analysis, comments and variations are dropped.

White is player 0. The letters `a` to `x` are its points 1 to 24, and so Black's 24 to 1; `y` is the bar, `z` is off.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterator

from plyforge.games.backgammon.board import BAR, CHECKERS, OFF
from plyforge.games.backgammon.mat_format import MATCH_LENGTH, SCORE
from plyforge.games.backgammon.mat_layout import Action, GameText
from plyforge.records.source import Lines
from plyforge.records.tagged import DEEPEST_VARIATION, LONGEST_GAME

OPENING = re.compile(r"\s*\(\s*(;\s*([A-Za-z]+\s*\[|$)|$)")
BACKGAMMON = "6"
_TOKEN = re.compile(r"[()\[]|[A-Za-z]+")
_VALUE = re.compile(r"((?:[^\]\\]|\\.?)*+)(\]?)")
_TURN = re.compile(r"([1-6][1-6])((?:[a-y][a-xz]){0,4})")
_RESULT = re.compile(r"([WB])\+(\d*)", re.IGNORECASE)
_COLOURS = ("W", "B")
_TAGS = {"EV": "Event", "PC": "Site", "DT": "Date", "RO": "Round"}
_KEPT = {*_COLOURS, *_TAGS, "GM", "MI", "RU", "RE", "PW", "PB", "AE", "AW", "AB", "PL", "DI"}
_LOST = {"C": "comments", "A": "analysis", "DA": "analysis", "variation": "variations"}

Property = tuple[str, list[str], int]  # its name, the lines of one value, and where that begins


def _trees(lines: Lines) -> Iterator[tuple[GameText, list[Property]]]:
    """Each game's properties along its main line, which ends at the first closing parenthesis."""
    game = GameText(0, {})
    name = ""
    depth = 0
    size = 0
    on_main_line = False
    properties: list[Property] = []
    value: list[str] | None = None  # while a bracket is open
    for number, line in lines:
        if depth and line.startswith("(;FF["):  # the game before was cut short
            yield game, properties
            depth = 0
            value = None
        at = 0
        while at < len(line):
            if value is not None and (part := _VALUE.match(line, at)):
                if properties and value is properties[-1][1] and (size := size + len(part[0]) + 1) <= LONGEST_GAME:
                    value.append(re.sub(r"\\(.)", r"\1", part[1]))
                at = part.end()
                value = None if part[2] else value
                continue
            if not (token := _TOKEN.search(line, at)):
                break
            at = token.end()
            if token[0] == "(" and not depth:
                if OPENING.match(line, token.start()):
                    game = GameText(number, {})
                    properties = []
                    depth = 1
                    size = 0
                    on_main_line = True
            elif not depth:
                continue
            elif token[0] == "(":
                if (depth := depth + 1) > DEEPEST_VARIATION:
                    game.fail(number, f"variations are nested over {DEEPEST_VARIATION} deep")
            elif token[0] == ")":
                depth -= 1
                on_main_line = False
                if not depth:
                    yield game, properties
            elif token[0] != "[":
                name = token[0].upper()
            elif size > LONGEST_GAME:
                game.fail(number, f"the game is over {LONGEST_GAME:,} characters long")
                value = []
            else:
                value = []
                if on_main_line and name in _KEPT:
                    properties.append((name, value, number))
                elif lost := _LOST.get(name if on_main_line else "variation"):
                    game.dropped = tuple(dict.fromkeys([*game.dropped, lost]))
    if depth:
        yield game, properties[:-1] if value is not None and properties and value is properties[-1][1] else properties


def _place(letter: str, side: int) -> int:
    point = ord(letter) - ord("a") + 1
    return BAR if letter == "y" else OFF if letter == "z" else BAR - point if side else point


def _add_turn(game: GameText, side: int, value: str, line: int) -> None:
    def add(kind: str, word: str, rest: str = "") -> None:
        game.actions.append(Action(kind, word, rest, side, line, alone=False))

    if turn := _TURN.fullmatch(value):
        places = [_place(letter, side) for letter in turn[2]]
        add("roll", turn[1], " ".join(f"{source}/{to}" for source, to in zip(places[::2], places[1::2], strict=True)))
    elif value == "double":
        is_answer = game.actions and game.actions[-1].word in ("Doubles", "Beavers")
        add("cube", "Beavers" if is_answer else "Doubles")
    elif value in ("take", "drop"):
        add("cube", f"{value.title()}s")
    else:
        game.fail(line, f"{value[:40]!r} is no roll with its play, nor double, take or drop")


def _board(game: GameText, values: dict[str, list[str]]) -> str:
    """In the letters of `mat_format.board_letters`."""
    letters = ["-"] * (BAR + 1)
    for side, (colour, one) in enumerate(zip(_COLOURS, "Aa", strict=True)):
        for letter, count in Counter(map(str.lower, values.get(f"A{colour}", ()))).items():
            if not re.fullmatch("[a-y]", letter) or count > CHECKERS:
                game.fail(game.line, f"A{colour} must list up to {CHECKERS} checkers, each as a letter from a to y")
                continue
            place = BAR - _place(letter, side) if side else _place(letter, side)
            if letters[place] != "-":
                game.fail(game.line, "both sides have checkers on one point")
            letters[place] = chr(ord(one) + count - 1)
    return "".join(letters)


def _fill(game: GameText, properties: list[Property]) -> GameText:
    values: dict[str, list[str]] = {}
    for name, parts, line in properties:
        value = " ".join(parts).strip()
        if name in _COLOURS:
            _add_turn(game, _COLOURS.index(name), value.lower(), line)
            values.pop("DI", None)
        elif name in ("AE", "AW", "AB") and game.actions:
            game.fail(line, "the board is set anew in the middle of the game")
        else:
            values.setdefault(name, []).append(value)
    last = {name: found[-1] for name, found in values.items()}
    if last.get("GM", BACKGAMMON) != BACKGAMMON:
        game.fault = game.line, f"GM[{last['GM'][:20]}] is another game; backgammon is GM[{BACKGAMMON}]"
    match = dict(item.partition(":")[::2] for item in values.get("MI", ()))
    game.players = last.get("PW", ""), last.get("PB", "")
    game.tags = {tag: last[name] for name, tag in _TAGS.items() if name in last}
    game.tags |= {MATCH_LENGTH: match.get("length", "0"), SCORE: f"{match.get('ws', 0)}-{match.get('bs', 0)}"}
    if variant := re.search(r"nackgammon|hypergammon", last.get("RU", ""), re.IGNORECASE):
        game.tags["Variation"] = variant[0]
    if last.keys() & {"AW", "AB"}:
        game.board = _board(game, values)
    game.opener = int(last.get("PL", "W").upper() == "B")
    if "DI" in last:  # dice that were rolled and not played
        side = 1 - game.actions[-1].side if game.actions else game.opener
        game.actions.append(Action("roll", last["DI"], "?", side, game.line, alone=False))
    if won := _RESULT.match(last.get("RE", "")):
        game.actions.append(Action("wins", "Wins", won[2], _COLOURS.index(won[1].upper()), game.line, alone=False))
    return game


def split_games(lines: Lines) -> Iterator[GameText]:
    return (_fill(game, properties) for game, properties in _trees(lines))
