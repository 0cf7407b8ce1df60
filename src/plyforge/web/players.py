"""The players that a page may choose: our own searches, with numbers and names, never a command or a path."""

from __future__ import annotations

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field, StrictBool

from plyforge.errors import PlyforgeError, unknown
from plyforge.players.kinds import KINDS, agent_class
from plyforge.players.levels import TOP_LEVEL
from plyforge.players.player import Player, player
from plyforge.web import limits
from plyforge.web.folder import BOOKS, MEMORIES, RunsFolder

EVALUATORS = ("builtin", "material", "zero", "shipped")
ShortText = Annotated[str, Field(max_length=200)]


class RequestBody(BaseModel):
    """What a page sends, as Pydantic checks it. An unknown key is refused."""

    model_config = ConfigDict(extra="forbid", allow_inf_nan=False)


def kinds() -> dict[str, dict[str, Any]]:
    """A new kind of player is offered only if it lives among the searches."""
    found = {}
    for kind, home in KINDS.homes.items():
        if kind in ("best", "random") or home.startswith("search."):
            agent = agent_class(kind)
            found[kind] = {
                "chance": agent.handles_chance,
                "players": list(agent.players),
                "evaluates": agent.evaluates,
                "switches": [name for name, wanted in agent.options.items() if wanted is bool],
                "cost": "cost" in agent.options,
            }
    return found


class Choice(RequestBody):
    kind: ShortText = "best"
    level: Annotated[int, Field(ge=1, le=TOP_LEVEL)] | None = None
    time: Annotated[float, Field(gt=0, le=limits.SECONDS)] | None = None
    depth: Annotated[int, Field(ge=1, le=limits.DEPTH)] | None = None
    nodes: Annotated[int, Field(ge=1, le=limits.NODES)] | None = None
    cost: Annotated[float, Field(ge=0, le=1000)] | None = None
    switches: Annotated[dict[ShortText, StrictBool], Field(max_length=10)] = {}
    eval: ShortText | None = None
    run: ShortText | None = None
    book: ShortText | None = None
    learn: ShortText | None = None
    memory: ShortText | None = None

    def player(self, folder: RunsFolder) -> Player:
        if self.kind not in (offered := kinds()):
            raise unknown("kind of player", self.kind, offered)
        for name in self.switches.keys() - offered[self.kind]["switches"]:
            raise unknown(f"switch of {self.kind}", name, offered[self.kind]["switches"])
        if self.eval and self.eval not in EVALUATORS:
            raise unknown("evaluator", self.eval, EVALUATORS)
        if self.eval and self.run:
            raise PlyforgeError("A player has one evaluator. Give either eval or run.")
        settings = self.model_dump(exclude={"kind", "switches", "run"}, exclude_none=True)
        if self.run:
            settings["eval"] = folder.path(self.run)
        for key, suffixes in (("book", BOOKS), ("memory", MEMORIES)):
            if key in settings:
                settings[key] = folder.path(settings[key], suffixes)
        if "hash" in agent_class(self.kind).options:
            settings["hash"] = limits.MEGABYTES
        return player(self.kind, **settings, **self.switches)

    @property
    def title(self) -> str:
        """For the page and the record of a game, so without the paths of this machine."""
        usual = "Plyforge" if self.kind == "best" else self.kind
        return (self.run or usual) + (f", level {self.level}" if self.level else "")
