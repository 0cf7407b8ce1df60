"""Evaluators: what a position is worth, without search."""

from __future__ import annotations

import functools
import os
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.evaluation.advice import ADVICE_FILE, read_advice
from plyforge.evaluation.builtin import UNLEARNED
from plyforge.evaluation.evaluator import Evaluator
from plyforge.evaluation.model import Model
from plyforge.evaluation.model_file import MODEL_FILE, models_game, read_model
from plyforge.game import hooks
from plyforge.game.rules import Rules

__all__ = ["Evaluator", "Model", "load_model", "shipped_file"]

SHIPPED = Path(__file__).parent / "shipped"


def shipped_file(rules: Rules) -> Path | None:
    """The model that comes with a built-in game."""
    path = SHIPPED / f"{models_game(rules).name}.safetensors"
    return path if rules.game.__module__.startswith("plyforge.") and path.is_file() else None


@functools.lru_cache(maxsize=8)
def _read(rules: Rules, path: Path, _stamp: tuple[int, ...], advice_stamp: tuple[int, ...]) -> Model:
    model = read_model(rules, path)
    if advice_stamp:
        model.advice = read_advice(model, path.with_name(ADVICE_FILE))
    return model


def _stamp(file: Path) -> tuple[int, ...]:
    status = file.stat()
    return status.st_mtime_ns, status.st_size, status.st_ino


def load_model(rules: Rules, source: Any = None) -> Model:
    """Load `builtin`, `material`, `zero`, `shipped`, a model file or a run. The default is `builtin`, else `zero`."""
    if isinstance(source, Model):
        return source
    if source is None:
        source = "builtin" if rules.has(hooks.EVALUATE) else "zero"
    name = os.fspath(source)
    if kind := UNLEARNED.get(name.lower()):
        return kind(rules)
    path = shipped_file(rules) if name.lower() == "shipped" else Path(name).expanduser()
    if path is None:
        raise PlyforgeError(f"No model ships for {rules.name}. Run `plyforge train`, and give its folder as eval.")
    file = path / MODEL_FILE if path.is_dir() else path
    if not file.is_file():
        raise PlyforgeError(
            f"There is no model at {file}. eval takes builtin, material, zero, shipped, "
            "or a model file or run folder from `plyforge train`."
        )
    file = file.resolve()
    advice = file.with_name(ADVICE_FILE)
    is_advised = file.name == MODEL_FILE and advice.is_file()
    return _read(rules, file, _stamp(file), _stamp(advice) if is_advised else ())
