"""The record of a game in play. The server keeps one for each browser and game, so it outlives tabs and restarts."""

from __future__ import annotations

import json
import logging
import urllib.parse
from pathlib import Path
from typing import Annotated

from pydantic import Field

from plyforge.errors import PlyforgeError
from plyforge.game.turns import MOST_PLAYERS
from plyforge.jit.digest import digest_of
from plyforge.storage.folder import write_json
from plyforge.storage.labels import check_format
from plyforge.web.lines import Line
from plyforge.web.players import Choice, RequestBody, ShortText

FORMAT = 1
FOLDER = ".playing"
Browser = Annotated[str, Field(pattern="^[a-z0-9]{1,32}$")]  # a name that all its tabs share

log = logging.getLogger("plyforge")


class RecordedLine(Line):
    """A line with all that a record says of it."""

    players: Annotated[tuple[str, ...], Field(max_length=MOST_PLAYERS)] = ()
    result: int | float | tuple[int | float, ...] | None = None
    ratings: tuple[int | None, ...] = ()
    tags: dict[str, str] = {}
    comments: dict[int, str] = {}


class Sheet(RecordedLine):
    """`players` and `result` are those of a finished game that was loaded."""

    player: Choice = Choice()
    side: Annotated[int, Field(ge=0, lt=MOST_PLAYERS)] = 0
    seed: int | None = None
    first_ply: Annotated[int, Field(ge=0)] | None = None
    resigned: bool = False
    over: bool = False  # the server notes it

    @property
    def is_under_way(self) -> bool:
        return len(self.moves) > 1 and not self.over

    @property
    def version(self) -> str:
        return digest_of(self.model_dump_json())[:16]


class Lesson(RequestBody):
    """What the opponent learned when the game ended."""

    sentences: list[str] = []
    book_digest: str = ""  # of its book just afterwards


class Kept(RequestBody):
    sheet: Sheet
    lesson: Lesson | None = None


class Place(RequestBody):
    """Where a game in play is kept."""

    browser: Browser
    game: ShortText

    @property
    def stem(self) -> str:
        return f"{self.browser}-{urllib.parse.quote(self.game, safe='')[:200]}"


class Shelf:
    """A file for each place, in a hidden folder among the runs."""

    def __init__(self, runs: Path) -> None:
        self._folder = runs / FOLDER
        self._unsaved: dict[str, Kept] = {}

    def path(self, place: Place, suffix: str = ".json") -> Path:
        return self._folder / f"{place.stem}{suffix}"

    def get(self, place: Place) -> Kept | None:
        path = self.path(place)
        if place.stem in self._unsaved or not path.exists():
            return self._unsaved.get(place.stem)
        try:
            stored = json.loads(path.read_bytes())
            check_format(stored.pop("format"), path, FORMAT)
            return Kept.model_validate(stored)
        except PlyforgeError:
            raise
        except (ValueError, LookupError, TypeError, AttributeError):
            raise PlyforgeError(f"The game in play, in {FOLDER}/{path.name}, is damaged. Start a new game.") from None

    def put(self, place: Place, kept: Kept) -> None:
        """A game goes on even where nothing can be written."""
        try:
            self._folder.mkdir(parents=True, exist_ok=True)
            write_json(self.path(place), {"format": FORMAT, **kept.model_dump(mode="json")})
            self._unsaved.pop(place.stem, None)
        except (OSError, PlyforgeError) as error:
            if place.stem not in self._unsaved:
                log.warning("The game of %s will not outlive the server. %s", place.game, error)
            self._unsaved[place.stem] = kept
