"""Starting, watching, stopping and resuming runs."""

from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from plyforge.errors import PlyforgeError
from plyforge.learning.learner import learner_class
from plyforge.storage.files import digest_of_file
from plyforge.web import limits
from plyforge.web.folder import RECORDS
from plyforge.web.players import RequestBody, ShortText
from plyforge.web.runs import described, recipes_in
from plyforge.web.site import CurrentSite

router = APIRouter()


class Budget(RequestBody):
    minutes: Annotated[float, Field(gt=0, le=limits.TRAINING_MINUTES)]  # from the run's beginning
    records: ShortText | None = None  # a run that goes on finds its own


class NewRun(Budget):
    name: ShortText
    game: ShortText
    method: ShortText = "selfplay"
    model: ShortText | None = None


def _records(site: CurrentSite, name: str | None) -> list[Path]:
    return [site.folder.path(name, RECORDS)] if name else []


def _records_of(site: CurrentSite, name: str, digests: list[str]) -> list[Path]:
    """A recipe knows its files by their content."""
    paths = (site.folder.path(each) for each in site.folder.files(RECORDS) if digests)
    by_digest = {digest_of_file(path): path for path in paths}
    if not by_digest.keys() >= set(digests):
        raise PlyforgeError(f"The games that {name} learned from are not in the runs folder. Copy their file there.")
    return [by_digest[digest] for digest in digests]


@router.get("/runs")
def runs(site: CurrentSite) -> list[dict[str, Any]]:
    return described(site.trainer, "train")


@router.post("/runs")
def start(site: CurrentSite, asked: NewRun) -> dict[str, Any]:
    if site.folder.path(asked.name).exists():
        raise PlyforgeError(f"{asked.name} exists already. Resume it, or choose another name.")
    if learner_class(asked.method).needs_records and not asked.records:
        raise PlyforgeError(f"{asked.method} learns from games. Put a file of them in the runs folder, and choose it.")
    rules = site.games.rules(asked.game)
    recipe = {"method": asked.method, "model": asked.model, "records": _records(site, asked.records)}
    site.trainer.start("train", asked.name, rules, minutes=asked.minutes, **recipe)
    return {}


@router.post("/runs/{name:path}/resume")
def resume(site: CurrentSite, name: str, asked: Budget) -> dict[str, Any]:
    """With the recipe in its folder, so a run from the command line can go on here."""
    if not (stored := recipes_in(site.folder, "train").get(name)):
        raise limits.GoneError(f"There is no run named {name[:80]!r}. Start one.")
    rules = site.games.rules(stored["game"])
    method = stored["method"]
    model = stored["model"]
    defaults = learner_class(method).defaults(rules, model)
    settings = {key: stored[key] for key in defaults if stored.get(key, defaults[key]) != defaults[key]}
    if any(isinstance(value, str) and Path(value).expanduser().exists() for key, value in settings.items()):
        raise PlyforgeError(f"A setting of {name} names a file. Resume it with `plyforge train`.")
    records = _records_of(site, name, stored.get("from", []))
    recipe = {"method": method, "model": model, "seed": stored["seed"], "settings": settings, "records": records}
    site.trainer.start("train", name, rules, minutes=asked.minutes, **recipe)
    return {}


@router.post("/runs/{name:path}/stop")
def stop(site: CurrentSite, name: str) -> dict[str, Any]:
    """A run, or a study."""
    site.trainer.stop(name)
    return {}
