"""Starting, watching, stopping and resuming runs."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from plyforge.errors import PlyforgeError
from plyforge.learning.learner import learner_class
from plyforge.web import limits
from plyforge.web.folder import RECORDS
from plyforge.web.players import RequestBody, ShortText
from plyforge.web.site import CurrentSite

router = APIRouter()


class Budget(RequestBody):
    minutes: Annotated[float, Field(gt=0, le=limits.TRAINING_MINUTES)]  # from the run's beginning
    records: ShortText | None = None


class NewRun(Budget):
    name: ShortText
    game: ShortText
    method: ShortText = "selfplay"
    model: ShortText | None = None


def _budget(site: CurrentSite, asked: Budget) -> dict[str, Any]:
    return {"minutes": asked.minutes, "records": [site.folder.path(asked.records, RECORDS)] if asked.records else []}


@router.get("/runs")
def runs(site: CurrentSite) -> list[dict[str, Any]]:
    return site.trainer.runs()


@router.post("/runs")
def start(site: CurrentSite, asked: NewRun) -> dict[str, Any]:
    if site.folder.path(asked.name).exists():
        raise PlyforgeError(f"{asked.name} exists already. Resume it, or choose another name.")
    learner_class(asked.method)
    rules = site.games.rules(asked.game)
    site.trainer.start(asked.name, rules, method=asked.method, model=asked.model, **_budget(site, asked))
    return {}


@router.post("/runs/{name}/resume")
def resume(site: CurrentSite, name: str, asked: Budget) -> dict[str, Any]:
    """With the recipe in its folder, so a run from the command line can go on here."""
    if not (stored := site.folder.runs().get(name)):
        raise limits.GoneError(f"There is no run named {name[:80]!r}. Start one.")
    rules = site.games.rules(stored["game"])
    method = stored["method"]
    model = stored["model"]
    defaults = learner_class(method).defaults(rules, model)
    settings = {key: stored[key] for key in defaults if stored.get(key, defaults[key]) != defaults[key]}
    if any(isinstance(value, str) and Path(value).expanduser().exists() for key, value in settings.items()):
        raise PlyforgeError(f"A setting of {name} names a file. Resume it with `plyforge train`.")
    recipe = {"method": method, "model": model, "seed": stored["seed"], "settings": settings}
    site.trainer.start(name, rules, **recipe, **_budget(site, asked))
    return {}


@router.post("/runs/{name}/stop")
def stop(site: CurrentSite, name: str) -> dict[str, Any]:
    site.trainer.stop(name)
    return {}
