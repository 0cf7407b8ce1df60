"""Models on disk: safetensors, with the game, the format's version and the recipe in the metadata."""

from __future__ import annotations

import json
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model import Model
from plyforge.game import hooks
from plyforge.game.loading import compile_game
from plyforge.game.rules import Rules
from plyforge.resolver import Registry
from plyforge.storage.labels import damaged
from plyforge.storage.tensors import read_tensors, write_tensors

FORMAT = 1
MODEL_FILE = "model.safetensors"

# A model's kind, and its module and class in this package.
_HOMES = {
    "network": "network:Network",
    "local": "local.model:LocalNetwork",
    "polynomial": "polynomial:Polynomial",
    "material": "polynomial:MaterialPolynomial",
    "signature": "signature:Signature",
    "rote": "remembered:Remembered",
    "blend": "blend:Blend",
    "patterns": "patterns:Patterns",
    "tuples": "tuples:Tuples",
    "td-gammon": "td_gammon:TDGammonNetwork",
}
KINDS = Registry[Model]("kind of model", "plyforge.evaluation", _HOMES)


def model_class(kind: str) -> type[Model]:
    """A file names the kind, so one that is unknown is damage: a KeyError, as for any other entry."""
    if kind not in KINDS:
        raise KeyError(kind)
    return KINDS.resolve(kind)


def write_model(model: Model, path: Path) -> None:
    label = {"format": FORMAT, "kind": model.kind, **model.rules.label}
    write_tensors(path, model.tensors(), label, {"settings": model.settings(), "recipe": model.recipe})


def models_game(rules: Rules) -> Rules:
    """The game that its models learned on."""
    simpler = hooks.JUDGED_AS.of(rules.game)
    return compile_game(simpler) if simpler else rules


def read_model(rules: Rules, path: Path) -> Model:
    learned_on = models_game(rules)
    tensors, metadata = read_tensors(path, learned_on, "model", FORMAT)
    try:
        if learned_on is not rules and "results" not in json.loads(metadata["settings"]):
            raise PlyforgeError(
                f"{path} gives one value for a position, and {rules.name} needs the chance of each result. "
                f"Train {learned_on.name} again, with the default settings."
            )
        model = model_class(metadata["kind"]).restore(rules, tensors, json.loads(metadata["settings"]))
        model.recipe = json.loads(metadata["recipe"])
    except KeyError as error:
        raise damaged(path, "model", f"{error} is missing or unknown") from None
    except PlyforgeError:
        raise
    except (ValueError, TypeError) as error:
        raise damaged(path, f"model for today's {rules.name}", error) from None
    return model
