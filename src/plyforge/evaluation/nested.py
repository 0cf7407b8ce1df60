"""One model stored within another."""

from __future__ import annotations

from typing import Any

from plyforge.evaluation.builtin import UNLEARNED
from plyforge.evaluation.model import Model, Tensors
from plyforge.evaluation.model_file import model_class
from plyforge.game.rules import Rules

PREFIX = "inner."


def inner_tensors(inner: Model) -> Tensors:
    return {PREFIX + name: tensor for name, tensor in inner.tensors().items()}


def inner_settings(inner: Model) -> dict[str, Any]:
    return {"kind": inner.kind, "learned": type(inner) not in UNLEARNED.values(), "settings": inner.settings()}


def restore_inner(rules: Rules, tensors: Tensors, settings: dict[str, Any]) -> Model:
    kind = model_class(settings["kind"]) if settings["learned"] else UNLEARNED[settings["kind"]]
    own = {name.removeprefix(PREFIX): tensor for name, tensor in tensors.items() if name.startswith(PREFIX)}
    return kind.restore(rules, own, settings["settings"])
