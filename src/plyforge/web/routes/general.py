"""What is on offer, and how a job stands."""

from typing import Any

from fastapi import APIRouter

from plyforge.evaluation.model_file import MODEL_FILE
from plyforge.learning.learner import METHODS, learner_class
from plyforge.memory.book.learning import RULES
from plyforge.players.levels import TOP_LEVEL
from plyforge.web import limits
from plyforge.web.folder import BOOKS, MEMORIES, RECORDS
from plyforge.web.players import RequestBody, ShortText, kinds
from plyforge.web.site import CurrentSite

router = APIRouter()


class Named(RequestBody):
    game: ShortText


@router.get("/about")
def about(site: CurrentSite) -> dict[str, Any]:
    return {
        "games": site.games.summaries,
        "kinds": kinds(),
        "levels": TOP_LEVEL,
        "rules": list(RULES),
        "limits": {name.lower(): value for name, value in vars(limits).items() if name.isupper()},
    }


@router.get("/status")
def status(site: CurrentSite) -> dict[str, int]:
    return {"games": len(site.tables), "searches": site.jobs.running}


@router.post("/game")
def game(site: CurrentSite, asked: Named) -> dict[str, Any]:
    """The choices for one game. This is where it is first compiled."""

    def work(_job: object) -> dict[str, Any]:
        rules = site.games.rules(asked.game)
        folder = site.folder
        runs = [name for name, recipe in folder.runs().items() if recipe.get("game") == rules.name]
        others = tuple(f"{each['name']}." for each in site.games.summaries if each["name"] != rules.name)
        methods = {name: learner_class(name) for name in METHODS}
        return site.games.details(asked.game) | {
            "runs": [name for name in runs if (folder.path(name) / MODEL_FILE).is_file()],
            "books": [name for name in folder.files(BOOKS) if not name.startswith(others)],
            "memories": [name for name in folder.files(MEMORIES) if not name.startswith(others)],
            "records": folder.files(RECORDS),
            "methods": {
                name: {"models": kind.models, "model": kind.default_model(rules), "records": kind.takes_records}
                for name, kind in methods.items()
            },
        }

    return site.jobs.run(work)


@router.get("/jobs/{name}")
def job(site: CurrentSite, name: str) -> dict[str, Any]:
    return site.jobs.report(site.jobs.find(name))


@router.delete("/jobs/{name}")
def stop_job(site: CurrentSite, name: str) -> dict[str, Any]:
    site.jobs.stop(name)
    return {}
