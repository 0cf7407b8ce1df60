"""The options that the engine offers."""

from __future__ import annotations

import re
from dataclasses import dataclass

from plyforge.errors import PlyforgeError, unknown
from plyforge.players.kinds import agent_class
from plyforge.players.player import Player, player
from plyforge.search.table import DEFAULT_MEGABYTES

PLAYER_KEYS = {"Hash": "hash", "Threads": "threads"}
OTHERS = {"Ponder": "check default false", "Clear Hash": "button"}
# lichess-bot sets these by default, and will not start an engine that does not declare them.
IGNORED = {"SyzygyPath": "string default <empty>", "UCI_ShowWDL": "check default false"}


@dataclass
class Spin:
    value: int
    least: int
    most: int

    def __str__(self) -> str:
        return f"spin default {self.value} min {self.least} max {self.most}"


class Options:
    def __init__(self, game: str, who: Player) -> None:
        """`game` is what UCI plays, and nothing for UGI."""
        self.player = who
        self.spins = {
            "Hash": Spin(max(round(who.settings.get("hash", DEFAULT_MEGABYTES)), 1), 1, 1 << 16),
            "Threads": Spin(who.settings.get("threads", 1), 1, 256),
            "MultiPV": Spin(1, 1, 256),
            "Move Overhead": Spin(30, 0, 10_000),
        }
        if game == "xiangqi":
            self.spins["First Rank"] = Spin(0, 0, 1)
        self.kinds = self.spins | OTHERS | (IGNORED if game == "chess" else {})
        self.declarations = [f"option name {name} type {kind}" for name, kind in self.kinds.items()]

    def __getitem__(self, name: str) -> int:
        return self.spins[name].value if name in self.spins else 0

    def set(self, words: list[str]) -> str:
        """Obey `name NAME [value VALUE]`, and give the name. A number out of range is taken as the nearest within."""
        written, _, value = " ".join(words).removeprefix("name ").partition(" value ")
        names = {name.lower(): name for name in self.kinds}
        if not (name := names.get(written.lower())):
            raise unknown("option", written, names.values())
        if name in IGNORED and value.lower() not in ("", "<empty>", "false"):
            raise PlyforgeError(f"{name} has no effect in this engine.")
        if spin := self.spins.get(name):
            if not re.fullmatch(r"[-+]?[0-9]{1,18}", value):
                raise PlyforgeError(f"{name} must be a whole number from {spin.least} to {spin.most}, not {value!r}.")
            before = spin.value
            spin.value = min(max(int(value), spin.least), spin.most)
            if (key := PLAYER_KEYS.get(name)) and spin.value != before:
                if key not in agent_class(self.player.kind).options:
                    raise PlyforgeError(f"{name} has no effect, as {self.player.kind} has no key {key}.")
                self.player = player(self.player, **{key: spin.value})
        return name
