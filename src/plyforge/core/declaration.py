"""What can be found wrong with a game's class before any of it runs."""

from __future__ import annotations

import inspect
from numbers import Integral, Real

from plyforge.core import fields
from plyforge.core.audit import class_fault
from plyforge.core.game import Game, fields_of, hook
from plyforge.core.source import fault_in
from plyforge.jit.kinds import layout_of

LARGEST_STATE = 1 << 16  # bytes; a search copies it for every move
FIELD_MAKERS = (fields.cells, fields.number, fields.numbers, fields.bitboard, fields.bitboards)

# The methods that Plyforge calls, by what they take after `self`.
PARAMETERS = {
    "": "moves result setup drawn evaluate material_balance next_mover noisy_moves must_respond null_move plies_to_end "
    "legal_move_count has_legal_move position_key position_text board_text",
    "move": "play move_priority exchange_value move_name",
    "outcome": "probability",
    "out": "write_moves write_noisy_moves write_terms write_material write_inputs",
    "index": "apply_symmetry",
    "text": "parse_position",
    "text, legal": "parse_move",
    "cycle, length": "repeated",
}
WHOLE_SETTINGS = {"max_plies": (1, 100_000), "max_moves": (1, 1_000_000), "repetitions": (0, 1000)}


def _check_methods(game: type[Game]) -> None:
    for parameters, names in PARAMETERS.items():
        for name in names.split():
            usage = f"`def {name}(self{', ' * bool(parameters)}{parameters})`"
            required = name in ("play", "result") or (name == "moves" and not hook(game, "write_moves"))
            if not inspect.isfunction(method := hook(game, name)):
                if required or method:
                    raise class_fault(game, f"{game.__name__} has no plain method {name}. Add {usage}.")
                continue
            try:
                inspect.signature(method).bind(None, *parameters.split())
            except TypeError:
                way_out = "" if required else " Plyforge calls it, so give a helper another name."
                raise fault_in(method, f"Write this as {usage}.{way_out}") from None
    if game.__init__ is not Game.__init__:
        raise fault_in(game.__init__, "A game has no __init__. Declare fields, and arrange them in `setup`.")


def _check_fields(game: type[Game]) -> None:
    if game.turn is not Game.turn:
        raise class_fault(game, "Every game already has `turn`. Remove it from the class; `setup` may set it.")
    for name, value in vars(game).items():
        if any(value is maker for maker in FIELD_MAKERS):
            raise class_fault(game, f"`{name} = {value.__name__}` makes no field. Call it: `{value.__name__}(...)`.")
    for name, field in fields_of(game).items():
        if field.name != name:
            raise class_fault(game, f"`{name}` and `{field.name}` are one field. Declare each on a line of its own.")
    if (size := layout_of(game).size) > LARGEST_STATE:
        raise class_fault(game, f"The fields take {size:,} bytes, and may take {LARGEST_STATE:,}. Make them smaller.")


def _check_settings(game: type[Game]) -> None:
    def require(name: str, is_right: bool, wanted: str) -> None:
        if not is_right:
            value = getattr(game, name)
            found = "a field" if isinstance(value, fields.Field) else repr(value)
            raise class_fault(game, f"`{name}` is a setting of every game, and must be {wanted}, not {found}.")

    for name, (least, most) in WHOLE_SETTINGS.items():
        value = 0 if name == "repetitions" and game.repetitions is None else getattr(game, name)
        require(name, isinstance(value, Integral) and least <= int(value) <= most, f"from {least} to {most:,}")
    require("repetitions", game.repetitions != 1, "0, or at least 2")
    size = game.max_result
    require("max_result", size is None or (isinstance(size, Real) and 0 < size < float("inf")), "more than 0")
    require("version", isinstance(game.version, int | float | str), "a number or text")
    require("game_name", isinstance(vars(game).get("game_name", ""), str), "text")
    names = getattr(game, "player_names", ("", ""))
    is_pair = isinstance(names, tuple | list) and [type(name) for name in names] == [str, str]
    require("player_names", is_pair, "two names")


def check_class(game: type[Game]) -> None:
    _check_fields(game)
    _check_methods(game)
    _check_settings(game)
