"""What every stored file shares: a label that names its format's version and its game."""

from __future__ import annotations

from pathlib import Path
from typing import Any, Protocol

from plyforge.errors import PlyforgeError


class Labelled(Protocol):
    """What storage needs to know of a game's rules."""

    name: str

    @property
    def label(self) -> dict[str, str]: ...


def check_format(version: int | str, path: Path, newest: int) -> None:
    if int(version) > newest:
        raise PlyforgeError(
            f"{path} has format {version}, from a newer Plyforge; this one reads up to {newest}. Upgrade Plyforge."
        )


def check_label(label: dict[str, Any], rules: Labelled, path: Path, newest_format: int) -> None:
    """Refuse a file from a later release, another game or another version of this game."""
    check_format(label["format"], path, newest_format)
    if label["game"] != rules.name:
        raise PlyforgeError(f"{path} belongs to {label['game']}, not {rules.name}. Give one made for {rules.name}.")
    if label["game_version"] != rules.label["game_version"]:
        raise PlyforgeError(
            f"{path} belongs to version {label['game_version']} of {rules.name}, which is now at version "
            f"{rules.label['game_version']}. Make it again, or go back to those rules."
        )


def damaged(path: Path, what: str, cause: object) -> PlyforgeError:
    return PlyforgeError(f"{path} is damaged, or is no Plyforge {what} ({cause}). Restore it, or make it again.")
