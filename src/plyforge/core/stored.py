"""What every stored file shares: a label that names its format's version and its game."""

from __future__ import annotations

import hashlib
import json
from pathlib import Path
from typing import Any

import safetensors.numpy
from numpy.typing import NDArray

from plyforge.core.errors import PlyforgeError
from plyforge.core.rules import Rules
from plyforge.core.storage import write_atomically


def check_format(version: int | str, path: Path, newest: int) -> None:
    if int(version) > newest:
        raise PlyforgeError(
            f"{path} has format {version}, from a newer Plyforge; this one reads up to {newest}. Upgrade Plyforge."
        )


def check_label(label: dict[str, Any], rules: Rules, path: Path, newest_format: int) -> None:
    """Refuse a file from a later release, another game or another version of this game."""
    check_format(label["format"], path, newest_format)
    if label["game"] != rules.name:
        raise PlyforgeError(f"{path} belongs to {label['game']}, not {rules.name}. Give one made for {rules.name}.")
    if label["game_version"] != rules.label["game_version"]:
        raise PlyforgeError(
            f"{path} belongs to version {label['game_version']} of {rules.name}, which is now at version "
            f"{rules.game.version}. Make it again, or go back to those rules."
        )


def damaged(path: Path, what: str, cause: object) -> PlyforgeError:
    return PlyforgeError(f"{path} is damaged, or is no Plyforge {what} ({cause}). Restore it, or make it again.")


def _checksum(tensors: dict[str, NDArray[Any]]) -> str:
    digest = hashlib.sha256()
    for name in sorted(tensors):
        digest.update(tensors[name].tobytes())
    return digest.hexdigest()


def write_tensors(path: Path, tensors: dict[str, NDArray[Any]], label: dict[str, Any], notes: dict[str, Any]) -> None:
    """A safetensors file. Its metadata holds `label` as text, each of `notes` as JSON, and a checksum."""
    tensors = {name: tensor if tensor.flags.c_contiguous else tensor.copy() for name, tensor in tensors.items()}
    metadata = {name: str(value) for name, value in label.items()} | {"sha256": _checksum(tensors)}
    metadata |= {name: json.dumps(value) for name, value in notes.items()}
    content = safetensors.numpy.save(tensors, metadata)
    # The library orders the metadata by chance; sorted, equal models are equal files.
    size = int.from_bytes(content[:8], "little")
    header = json.dumps(json.loads(content[8 : 8 + size]), sort_keys=True, separators=(",", ":")).encode()
    header += b" " * (-len(header) % 8)
    write_atomically(path, len(header).to_bytes(8, "little") + header + content[8 + size :])


def read_tensors(
    path: Path, rules: Rules, what: str, newest_format: int
) -> tuple[dict[str, NDArray[Any]], dict[str, str]]:
    try:
        with safetensors.safe_open(path, "numpy") as file:
            metadata = file.metadata() or {}
            check_label(metadata, rules, path, newest_format)
            tensors = {name: file.get_tensor(name) for name in file.keys()}
        if metadata["sha256"] != _checksum(tensors):
            raise ValueError("its checksum is wrong")
    except KeyError as error:
        raise damaged(path, what, f"it has no {error}") from None
    except (safetensors.SafetensorError, OSError, ValueError, TypeError) as error:
        raise damaged(path, what, error) from None
    return tensors, metadata
