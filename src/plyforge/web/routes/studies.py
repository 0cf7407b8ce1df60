"""Starting a designer's study, and reading its report."""

from typing import Annotated, Any

from fastapi import APIRouter
from fastapi.responses import FileResponse
from pydantic import Field

from plyforge.game.options import Typed
from plyforge.study.study import MOST_VARIANTS, REPORT_FILE
from plyforge.web import limits
from plyforge.web.players import RequestBody, ShortText
from plyforge.web.runs import described
from plyforge.web.site import CurrentSite

# A report is one file with its script inside, so it runs apart from the app, and can reach nothing.
REPORT_POLICY = (
    "sandbox allow-scripts; default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'; img-src data:"
)

router = APIRouter()


class NewStudy(RequestBody):
    name: ShortText
    game: ShortText
    minutes: Annotated[float, Field(gt=0, le=limits.TRAINING_MINUTES)]
    vary: dict[ShortText, Annotated[list[ShortText], Field(max_length=MOST_VARIANTS)]] = {}


@router.get("/studies")
def studies(site: CurrentSite) -> list[dict[str, Any]]:
    return described(site.trainer, "study")


@router.post("/studies")
def start(site: CurrentSite, asked: NewStudy) -> dict[str, Any]:
    """The same request goes on with a study that was stopped."""
    vary = {option: list(map(Typed, values)) for option, values in asked.vary.items()}
    site.trainer.start("study", asked.name, site.games.rules(asked.game), minutes=asked.minutes, vary=vary)
    return {}


@router.get("/studies/{name:path}/report")
def report(site: CurrentSite, name: str) -> FileResponse:
    if not (path := site.folder.path(name) / REPORT_FILE).is_file():
        raise limits.GoneError(f"{name} has no report yet. Let the study finish.")
    return FileResponse(path, media_type="text/html", headers={"Content-Security-Policy": REPORT_POLICY})
