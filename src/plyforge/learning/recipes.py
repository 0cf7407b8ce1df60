"""From a request to a recipe. A run keeps the defaults that it began with, so a release may change them."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError, unknown
from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.learning.learner import AUTOMATIC, Budget, Recipe, learner_class
from plyforge.settings import ANY_TEXT, checked
from plyforge.storage.folder import RECIPE_FILE, read_recipe


def _earlier(rules: Rules, folder: Path, method: str) -> dict[str, Any]:
    """The recipe of the run that is to go on, if there is one."""
    stored = read_recipe(folder) if (folder / RECIPE_FILE).is_file() else {}
    is_same = {"job": "train", "method": method, **rules.label}.items() <= stored.items()
    return stored if is_same and isinstance(stored.get("chosen", []), list) else {}


def recipe_for(
    rules: Rules,
    folder: Path,
    method: str,
    model: str | None,
    seed: int,
    sources: tuple[Path, ...],
    changes: Mapping[str, Any],
    budget: Budget,
) -> Recipe:
    kind = learner_class(method)
    if not kind.models_for(rules):
        rules.require_two(f"The method {method}", "Use selfplay.")
    if simpler := hooks.JUDGED_AS.of(rules.game):
        name = hooks.GAME_NAME.of(simpler) or simpler.__name__
        raise PlyforgeError(f"{rules.name} plays by the networks of {name}. Train {name}, and give that run as eval.")
    earlier = _earlier(rules, folder, method)
    first_defaults = {key: value for key, value in earlier.items() if key not in earlier.get("chosen", ())}
    usual_model = first_defaults.get("model") or kind.model_for(rules, budget, () if model else changes)
    model = str(model or usual_model).lower()
    if model not in kind.models_for(rules):
        if model == AUTOMATIC and AUTOMATIC in kind.models:  # there is only one to choose
            return recipe_for(rules, folder, method, None, seed, sources, changes, budget)
        if model in kind.models:
            rules.require_two(f"The model {model}", f"Use {usual_model}.")
        raise unknown(f"model for the method {method}:", model, kind.models_for(rules))
    if sources and not kind.takes_records:
        raise PlyforgeError(f"The method {method} reads no games from files. Leave them out, or use book, fit or rote.")

    defaults = kind.defaults(rules, model)
    if earlier:
        first_defaults = {**kind.former_settings, **first_defaults}
    kept = {key: first_defaults[key] for key in defaults if key in first_defaults}
    settings = dict(defaults)
    for key, value in {**kept, **changes}.items():
        if key not in settings:
            raise unknown(f"setting of {method}:", key, settings)
        settings[key] = checked(key, value, ANY_TEXT if defaults[key] == "" else type(defaults[key]))

    if earlier:
        chosen = earlier.get("chosen", [])
    else:
        chosen = [key for key in sorted(changes) if settings[key] != defaults[key]]
        if model != usual_model:
            chosen.append("model")
    return Recipe(method, model, seed, sources, settings, tuple(chosen))
