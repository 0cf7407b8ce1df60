"""Models on disk: safetensors, with the game, the format's version and the recipe in the metadata."""

from __future__ import annotations

import json
from importlib import import_module
from pathlib import Path

from plyforge.core.rules import Rules
from plyforge.core.stored import damaged, read_tensors, write_tensors
from plyforge.evaluation.model import Model

FORMAT = 1
MODEL_FILE = "model.safetensors"

# A model's kind, and its module and class in this package.
KINDS = {
    "network": "network:Network",
    "polynomial": "polynomial:Polynomial",
    "material": "polynomial:MaterialPolynomial",
    "signature": "signature:Signature",
    "rote": "remembered:Remembered",
    "blend": "blend:Blend",
    "patterns": "patterns:Patterns",
    "td-gammon": "td_gammon:TDGammonNetwork",
}


def model_class(kind: str) -> type[Model]:
    module, _, name = KINDS[kind].partition(":")
    found: type[Model] = getattr(import_module(f"plyforge.evaluation.{module}"), name)
    return found


def write_model(model: Model, path: Path) -> None:
    label = {"format": FORMAT, "kind": model.kind, **model.rules.label}
    write_tensors(path, model.tensors(), label, {"settings": model.settings(), "recipe": model.recipe})


def read_model(rules: Rules, path: Path) -> Model:
    tensors, metadata = read_tensors(path, rules, "model", FORMAT)
    try:
        model = model_class(metadata["kind"]).restore(rules, tensors, json.loads(metadata["settings"]))
        model.recipe = json.loads(metadata["recipe"])
    except KeyError as error:
        raise damaged(path, "model", f"{error} is missing or unknown") from None
    except (ValueError, TypeError) as error:
        raise damaged(path, f"model for today's {rules.name}", error) from None
    return model
