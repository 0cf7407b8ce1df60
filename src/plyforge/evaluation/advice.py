"""How `best` should play with a run's model, as the run's closing matches found.

It lies beside the model and not in it, because those matches go by the clock, while a model must depend on its recipe
alone. It names the model by its fingerprint, so it lapses when the run learns more.
"""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any

from plyforge.evaluation.model import Model
from plyforge.storage.folder import write_json
from plyforge.storage.labels import check_format, damaged

FORMAT = 1
ADVICE_FILE = "search.json"
SEARCHES = ("minimax", "puct", "mcts")


def write_advice(model: Model, folder: Path) -> None:
    write_json(folder / ADVICE_FILE, {"format": FORMAT, "model": model.fingerprint, **model.advice})


def read_advice(model: Model, path: Path) -> dict[str, Any]:
    try:
        stored = json.loads(path.read_bytes())
        check_format(stored["format"], path, FORMAT)
        if stored["search"] not in SEARCHES:
            raise ValueError(f"its search is none of {', '.join(SEARCHES)}")
        advice = {"search": stored["search"]} | ({"probcut": float(stored["probcut"])} if "probcut" in stored else {})
        return advice if stored["model"] == model.fingerprint else {}
    except (OSError, ValueError, KeyError, TypeError, RecursionError) as error:
        raise damaged(path, "choice of search", error) from None
