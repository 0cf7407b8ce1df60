"""Any game in words: its rules, what a move does, and why it has ended."""

from __future__ import annotations

import inspect
import sys
from typing import Any

import numpy as np

from plyforge.game import hooks, uncompiled
from plyforge.game.game import Game, fields_of
from plyforge.game.move_codes import move_of
from plyforge.game.number_pictures import spoken
from plyforge.game.position import Position
from plyforge.game.turns import CHANCE
from plyforge.jit.digest import is_ours

MOST_EFFECTS = 4


def rules_text(game: type[Game]) -> str:
    """The docstrings of the class and of its file, or else those of the class that it extends."""
    for each in game.__mro__[: game.__mro__.index(Game)]:
        is_own_file = not is_ours(each.__module__) and each.__module__ != "__main__"
        of_file = getattr(sys.modules.get(each.__module__), "__doc__", None) if is_own_file else None
        texts = [inspect.cleandoc(text or "") for text in (vars(each).get("__doc__"), of_file)]
        if texts := [text for text in texts if text]:
            return "\n\n".join(texts)
    return ""


def _ending_by_history(end: Position) -> str:
    rules = end.rules
    if end.ply >= rules.max_plies:
        return f"The game has reached its limit of {rules.max_plies:,} plies."
    state: Any = end.state
    if rules.has_drawn and rules.drawn(state):
        return ""
    return f"The same position has come {rules.repetitions} times: a repetition."


def status_of(position: Position) -> str:
    """Why the game is over, or what the mover faces, in the game's own words if it has any."""
    rules = position.rules
    if position.over and position.codes and (reason := _ending_by_history(position)):
        return reason
    if rules.has(hooks.STATUS_TEXT) and (words := uncompiled.call(position.game, hooks.STATUS_TEXT)):
        return str(words)
    if not position.over:
        return ""
    deciding = hooks.DRAWN if position.codes else hooks.RESULT
    cause = "a rule draws the game" if position.codes else "the rules allow no further move"
    how = " ".join((deciding.of(rules.game).__doc__ or "").split())
    if (before := position.parent) is None:
        return f"Here {cause}. {how}".strip()
    mover = "chance gives" if before.turn == CHANCE else f"{rules.player_names[before.turn]} plays"
    effect = f" ({effect})" if (effect := effect_of(position)) else ""
    return f"After {mover} {before.name_of(position.last_code)}{effect}, {cause}. {how}".strip()


def effect_of(after: Position) -> str:
    """What the last move did to the numbers that are no board. Cleared ones count only if nothing else does."""
    assert after.parent is not None
    names = after.rules.player_names
    set_items = []
    cleared = []
    for name, field in fields_of(after.rules.game).items():
        if name == "turn" or field.kinds or field.is_bitboard:
            continue
        old, new = (np.asarray(getattr(each.game, name)) for each in (after.parent, after))
        places = [tuple(place) for place in np.argwhere(old != new).tolist()]
        if places and not new.any():
            cleared.append(f"{spoken(name)} cleared")
        elif len(places) > 2 and new.ndim == 1 and new.size <= 2 * MOST_EFFECTS:
            set_items.append(f"{spoken(name)} {' '.join(map(str, new.tolist()))}")
        else:
            for place in places:
                is_owned = len(names) > 1 and field.shape[:1] == (len(names),)
                words = [f"{names[place[0]]}’s", spoken(name), *place[1:]] if is_owned else [spoken(name), *place]
                set_items.append(f"{' '.join(map(str, words))} → {new[place]}")
    effects = set_items or cleared
    return ", ".join(effects[:MOST_EFFECTS] + ["…"] * (len(effects) > MOST_EFFECTS))


def constant_names(position: Position) -> dict[int, str]:
    """By code, if every legal move is one of the constants that `moves` mentions, such as ROLL and STOP."""
    game = position.rules.game
    method = hooks.MOVES.of(game)
    if position.turn == CHANCE or not inspect.isfunction(method) or len(position.codes) < 2:
        return {}
    constants = {name: method.__globals__.get(name) for name in method.__code__.co_names if name.isupper()}
    found = {}
    for code in position.codes:
        fitting = [name for name, value in constants.items() if type(value) is int and value == move_of(game, code)]
        if len(fitting) != 1:
            return {}
        found[code] = spoken(fitting[0]).lower()
    return found
