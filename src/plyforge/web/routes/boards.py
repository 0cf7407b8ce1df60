"""A position as a picture, with the gestures that can be made on it."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from plyforge.errors import MoveError
from plyforge.game import hooks
from plyforge.game.commentary import status_of
from plyforge.game.pictures import picture_of
from plyforge.game.position import Position
from plyforge.game.steps import Steps, gestures, offer, steps_of
from plyforge.game.turns import CHANCE
from plyforge.games.positions import turn_of
from plyforge.geometry.layouts import layout_of
from plyforge.web.lines import Line, labels_of, line_of
from plyforge.web.players import ShortText
from plyforge.web.site import CurrentSite

MOST_STEPS = 64
MOST_PREVIEWS = 8
RECENT_PLIES = 6

router = APIRouter()


class Board(Line):
    flipped: bool = False
    interactive: bool = False
    taken: Annotated[list[tuple[ShortText | None, ShortText]], Field(max_length=MOST_STEPS)] = []


class TypedMove(Line):
    move: ShortText


def _last_steps(shown: Position) -> Steps:
    """Of the last decision, whatever chance has done since."""
    while shown.parent and shown.parent.turn == CHANCE:
        shown = shown.parent
    return steps_of(shown.parent, shown.last_code) if shown.parent else ()


def _button(shown: Position, code: int, has_preview: bool) -> dict[str, Any]:
    preview = picture_of(shown.play(code).game, layout=layout_of(shown.rules)).svg() if has_preview else None
    return {"move": shown.name_of(code), "label": labels_of(shown, [code])[0], "picture": preview}


def _choices(shown: Position, taken: Steps) -> dict[str, Any]:
    """`buttons` are the moves that are complete. Where the same steps make a few, each shows what it leads to."""
    complete, following = offer(shown, taken)
    if taken and not complete and not following:
        raise MoveError(f"No legal move in {shown.text} begins with those steps. Start the move again.")
    previews = bool(taken) and 1 < len(complete) <= MOST_PREVIEWS
    return {
        "moves": shown.moves,
        "probabilities": shown.probabilities if shown.turn == CHANCE and not shown.over else None,
        "gestures": [{"from": ends[0], "to": ends[1], "steps": run} for ends, run in gestures(shown, taken).items()],
        "buttons": [_button(shown, code, previews) for code in complete],
        "example": labels_of(shown, shown.codes[:1])[0] if shown.rules.has(hooks.MOVE_NAME) and shown.codes else None,
    }


@router.post("/board")
def board(site: CurrentSite, asked: Board) -> dict[str, Any]:
    shown = site.games.position(asked)
    taken = tuple(asked.taken) if asked.interactive else ()
    choices = _choices(shown, taken) if asked.interactive else {"moves": [], "gestures": [], "buttons": []}
    recent = shown.line()[-RECENT_PLIES - 1 :]
    return choices | {
        "picture": picture_of(shown.game, asked.flipped, taken, layout_of(shown.rules)).svg(),
        "text": shown.text,
        "turn": turn_of(shown),
        "result": shown.result,
        "status": status_of(shown),
        "labels": labels_of(recent[0], [each.last_code for each in recent[1:]]),
        "last": _last_steps(shown),
    }


@router.post("/move")
def move(site: CurrentSite, asked: TypedMove) -> dict[str, Any]:
    """Our name for a move in any spelling, and the line that it makes."""
    shown = site.games.position(asked)
    code = shown.code_of(asked.move)
    return {"name": shown.name_of(code), "line": line_of(shown.play(code))}
