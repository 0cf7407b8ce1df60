"""What can be found wrong with a game's class before any of it runs."""

from __future__ import annotations

import difflib
import inspect
from collections.abc import Iterable, Iterator

from plyforge.game import fields
from plyforge.game.contract import Hook, never
from plyforge.game.game import Game, fields_of
from plyforge.game.hooks import HOOKS, PLAYER_NAMES, REPEATED, SETTINGS
from plyforge.game.turns import players_of
from plyforge.jit.digest import Snapshot, is_ours
from plyforge.jit.kinds import layout_of
from plyforge.source_lines import fault_in, fault_of_class

LARGEST_STATE = 1 << 16  # bytes; a search copies it for every move
FIELD_MAKERS = (fields.cells, fields.number, fields.numbers, fields.bitboard, fields.bitboards)
LIKENESS = 0.82  # by difflib's measure: about one slip in six letters


def _near_misses(game: type[Game]) -> Iterator[tuple[str, str]]:
    """Members whose names are nearly a hook's or a setting's, each with that name."""
    for base in game.__mro__[:-1]:
        for name, member in {} if is_ours(base.__module__) else vars(base).items():
            if name in HOOKS or name in SETTINGS or name.startswith("_") or isinstance(member, fields.Field):
                continue
            reserved: Iterable[str] = HOOKS if inspect.isfunction(member) else SETTINGS
            lacking = [each for each in reserved if each not in vars(base)]
            for meant in difflib.get_close_matches(name.lower(), lacking, 1, LIKENESS):
                yield name, meant


def misspellings(game: type[Game]) -> list[tuple[str, str]]:
    """The near misses that nothing in the class uses, and so are no helpers of its own."""
    if not (suspects := list(_near_misses(game))):
        return []
    members = [member for base in game.__mro__[:-1] if not is_ours(base.__module__) for member in vars(base).values()]
    methods = [member for member in members if callable(member) or hasattr(member, "__get__")]
    used = Snapshot(*methods).names
    return [(name, meant) for name, meant in suspects if name not in used]


def warnings_about(game: type[Game]) -> list[str]:
    """What the class states to no effect. It may be meant, so it is not refused."""
    warnings = []
    for name, meant in misspellings(game):
        message = f"Nothing uses `{name}`. Did you mean `{meant}`?"
        member = getattr(game, name)
        warnings.append(fault_in(member, message) if inspect.isfunction(member) else fault_of_class(game, message))
    for hook in HOOKS.values():
        if hook.needs and hook.of(game) and not hook.needs.is_stated(game):
            message = f"`{hook.name}` is never called, since the class has no `{hook.needs.name}`."
            warnings.append(fault_in(hook.of(game), message))
    return [str(warning).splitlines()[0] for warning in warnings]


def _check_method(game: type[Game], hook: Hook) -> None:
    method = hook.of(game)
    required = hook.required and hook.in_use(game) is hook
    if not inspect.isfunction(method):
        if required or method:
            slips = [f" Did you mean it by `{name}`?" for name, meant in misspellings(game) if meant == hook.name]
            message = f"{game.__name__} has no plain method {hook.name}.{''.join(slips[:1])} Add `{hook.usage}`."
            raise fault_of_class(game, message)
        return
    try:
        inspect.signature(method).bind(None, *hook.parameters.split())
    except TypeError:
        way_out = "" if required else " Plyforge calls it, so give a helper another name."
        raise fault_in(method, f"Write this as `{hook.usage}`.{way_out}") from None


def check_methods(game: type[Game], strictly: bool = False) -> None:
    """Only `check` is strict. A game can be played though a hook that few commands want is a helper of its own."""
    for hook in HOOKS.values():
        if hook.verified_on_loading or (strictly and hook.calls is not never):
            _check_method(game, hook)
    if game.__init__ is not Game.__init__:
        raise fault_in(game.__init__, "A game has no __init__. Declare fields, and arrange them in `setup`.")


def _check_fields(game: type[Game]) -> None:
    if game.turn is not Game.turn:
        raise fault_of_class(game, "Every game already has `turn`. Remove it from the class; `setup` may set it.")
    for name, value in vars(game).items():
        if any(value is maker for maker in FIELD_MAKERS):
            raise fault_of_class(game, f"`{name} = {value.__name__}` makes no field. Call it: `{value.__name__}(...)`.")
    for name, field in fields_of(game).items():
        if field.name != name:
            raise fault_of_class(game, f"`{name}` and `{field.name}` are one field. Declare each on a line of its own.")
    if (size := layout_of(game).size) > LARGEST_STATE:
        message = f"The fields take {size:,} bytes, and may take {LARGEST_STATE:,}. Make them smaller."
        raise fault_of_class(game, message)


def _check_settings(game: type[Game]) -> None:
    for setting in SETTINGS.values():
        if not setting.is_valid(value := setting.of(game)):
            found = "a field" if isinstance(value, fields.Field) else repr(value)
            message = f"`{setting.name}` is a setting of every game, and must be {setting.wanted}, not {found}."
            raise fault_of_class(game, message)


def _check_players(game: type[Game]) -> None:
    players = players_of(game)
    names = PLAYER_NAMES.of(game)
    if PLAYER_NAMES.is_stated(game) and len(names) != players:
        raise fault_of_class(game, f"`player_names` must hold {players} names, one for each player, not {names!r}.")
    if players != 2 and REPEATED.of(game):
        raise fault_in(REPEATED.of(game), "`repeated` serves only two players. Remove it, or give it another name.")


def check_class(game: type[Game]) -> None:
    _check_settings(game)
    _check_fields(game)
    check_methods(game)
    _check_players(game)
