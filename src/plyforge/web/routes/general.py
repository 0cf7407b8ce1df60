"""What is on offer, and how a job stands."""

import contextlib
from typing import Any

from fastapi import APIRouter

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model_file import MODEL_FILE
from plyforge.game import hooks
from plyforge.game.rules import Rules
from plyforge.games import load_rules
from plyforge.learning.learner import METHODS, Learner, learner_class
from plyforge.memory.book.learning import RULES
from plyforge.players.levels import TOP_LEVEL
from plyforge.web import limits
from plyforge.web.folder import BOOKS, MEMORIES, RECORDS
from plyforge.web.players import RequestBody, ShortText, kinds
from plyforge.web.runs import recipes_in
from plyforge.web.sheets import Browser, Place, Sheet
from plyforge.web.site import CurrentSite

router = APIRouter()


class Named(RequestBody):
    game: ShortText


def _sheet_of(site: CurrentSite, place: Place) -> Sheet | None:
    with contextlib.suppress(PlyforgeError):  # the Play view reports it
        return kept.sheet if (kept := site.shelf.get(place)) else None
    return None


@router.get("/about")
def about(site: CurrentSite, browser: Browser | None = None) -> dict[str, Any]:
    sheets = {name: _sheet_of(site, Place(browser=browser, game=name)) for name in site.games.names} if browser else {}
    return {
        "games": site.games.summaries,
        "kinds": kinds(),
        "levels": TOP_LEVEL,
        "rules": list(RULES),
        "adding_rules": [name for name, rule in RULES.items() if rule.adds_moves],
        "in_play": [name for name, sheet in sheets.items() if sheet and sheet.is_under_way],
        "limits": {name.lower(): value for name, value in vars(limits).items() if name.isupper()},
    }


def _method(kind: type[Learner], rules: Rules) -> dict[str, Any]:
    models = kind.models_for(rules)
    usual = kind.default_model(rules)
    records = {"records": kind.takes_records, "needs_records": kind.needs_records}
    return {"models": models, "model": usual if usual in models else models[0], **records}


@router.get("/status")
def status(site: CurrentSite) -> dict[str, int]:
    return {"games": len(site.tables), "searches": site.jobs.running}


@router.post("/pulse")
def pulse(site: CurrentSite, asked: Place) -> dict[str, str | None]:
    """What a page must not miss: an edit to the game's file, and a move in another tab."""
    sheet = _sheet_of(site, asked)
    return {"edition": site.games.edition(asked.game), "version": sheet.version if sheet else None}


@router.post("/game")
def game(site: CurrentSite, asked: Named) -> dict[str, Any]:
    """The choices for one game. This is where it is first compiled."""

    def work(_job: object) -> dict[str, Any]:
        rules = site.games.rules(asked.game)
        folder = site.folder
        simpler = hooks.JUDGED_AS.of(rules.game)
        learned_as = load_rules(simpler).name if simpler else rules.name
        runs = [name for name, recipe in recipes_in(folder, "train").items() if recipe.get("game") == learned_as]
        others = tuple(f"{name}." for name in site.games.names if name != rules.name)
        methods = {name: learner_class(name) for name in METHODS}
        return site.games.details(asked.game) | {
            "runs": [name for name in runs if (folder.path(name) / MODEL_FILE).is_file()],
            "books": [name for name in folder.files(BOOKS) if not name.startswith(others)],
            "memories": [name for name in folder.files(MEMORIES) if not name.startswith(others)],
            "records": folder.files(RECORDS),
            "learned_as": learned_as,
            "methods": {name: _method(kind, rules) for name, kind in methods.items() if kind.models_for(rules)},
        }

    return site.jobs.run(work)


@router.get("/jobs/{name}")
def job(site: CurrentSite, name: str) -> dict[str, Any]:
    return site.jobs.report(site.jobs.find(name))


@router.delete("/jobs/{name}")
def stop_job(site: CurrentSite, name: str) -> dict[str, Any]:
    site.jobs.stop(name)
    return {}
