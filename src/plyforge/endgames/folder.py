"""A folder of tables has a file for each material. It is built from the fewest pieces up, so it can always go on."""

from __future__ import annotations

import contextlib
import dataclasses
import functools
import itertools
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from plyforge.endgames.builder import Builder
from plyforge.endgames.lookup import NO_POSITION, Endgames
from plyforge.endgames.materials import Material, materials_of
from plyforge.endgames.pieces import PIECES
from plyforge.errors import PlyforgeError
from plyforge.game.rules import Rules
from plyforge.games import GameLike, load_rules
from plyforge.jit.limits import Control, Progress
from plyforge.parallel import Job, start_workers, worker_count
from plyforge.storage.files import FilePath
from plyforge.storage.folder import RECIPE_FILE, RESULT_FILE, claimed, read_recipe, write_json
from plyforge.storage.labels import check_label, damaged
from plyforge.storage.tensors import read_tensors, write_tensors

FORMAT = 1
LEAST_PIECES = 2
MOST_WORKERS = 4  # unless more are asked for, since each needs memory of its own


@dataclasses.dataclass(frozen=True)
class EndgameTables:
    """What `tables` has built."""

    folder: Path
    counts: dict[int, int]  # of the positions, by the number of pieces
    longest: dict[str, int]  # by material, the greatest distance in plies of a win for the side to move
    bytes: int
    seconds: float

    @property
    def positions(self) -> int:
        return sum(self.counts.values())

    def as_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        sizes = {"positions": self.positions, "bytes": self.bytes, "seconds": self.seconds}
        counts = [self.counts.get(pieces, 0) for pieces in range(max(self.counts) + 1)]
        return {"folder": str(self.folder), **sizes, "counts": counts, "longest": self.longest}

    def __str__(self) -> str:
        lines = [f"{pieces} pieces: {count:,} positions" for pieces, count in self.counts.items() if pieces > 1]
        built = f"{self.positions:,} positions in {self.bytes / 1e6:,.1f} MB, after {self.seconds:.1f} s."
        return "\n".join([*lines, f"{built} Add tables={self.folder} to a player."])


def _file_of(folder: Path, material: Material) -> Path:
    return folder / f"{material.name}.safetensors"


def _read_material(tables: Endgames, material: Material, folder: Path) -> None:
    path = _file_of(folder, material)
    tensors, metadata = read_tensors(path, tables.rules, "endgame table", FORMAT)
    values = tensors.get("values")
    if values is None or metadata.get("material") != material.name or values.shape != (material.size,):
        raise damaged(path, "endgame table", f"it does not hold {material.name}")
    tables.values_of(material)[:] = values


@dataclasses.dataclass
class _Building(Job[Material, Material]):
    tables: Endgames
    folder: Path

    def worker(self, resources: contextlib.ExitStack, control: Control) -> Callable[[Material], Material]:
        return functools.partial(self.build, control=control)

    def build(self, material: Material, control: Control) -> Material:
        path = _file_of(self.folder, material)
        if path.exists():
            _read_material(self.tables, material, self.folder)
            return material
        builder = Builder(self.tables, material)
        with builder.limits.running(control=control):
            builder.build()
        if not builder.limits.stopped:
            label = {"format": FORMAT, **self.tables.rules.label, "material": material.name}
            write_tensors(path, {"values": self.tables.values_of(material)}, label, {})
        return material


def _has_tables(rules: Rules) -> bool:
    return rules.name in PIECES and rules.game.__module__.startswith("plyforge.")


def tables(
    game: GameLike, pieces: int, out: FilePath, *, workers: int | None = None, progress: Progress | None = None
) -> EndgameTables:
    """Build the endgame tables of checkers or chess in the folder `out`. The same call goes on, and may add pieces."""
    rules = load_rules(game)
    if not _has_tables(rules):
        raise PlyforgeError(f"There are endgame tables for checkers and chess. For {rules.name}, use solve with --out.")
    most = PIECES[rules.name].most
    if not isinstance(pieces, int) or not LEAST_PIECES <= pieces <= most:
        raise PlyforgeError(f"Tables of {rules.name} have from {LEAST_PIECES} to {most} pieces, not {pieces!r}.")
    began = time.perf_counter()
    folder = Path(out).expanduser()
    workers = worker_count(workers) if workers is not None else min(worker_count(None), MOST_WORKERS)
    endgames = Endgames(rules, pieces)
    files = [_file_of(folder, material) for material in endgames.materials]
    counts: dict[int, int] = {}
    longest = {}
    done = 0
    with claimed(folder, "tables", rules.label, [RESULT_FILE, *(file.name for file in files)]):
        with start_workers(_Building(endgames, folder), workers) as pool:
            for _, stage in itertools.groupby(endgames.materials, lambda material: material.stage):
                for material in pool.ordered(sorted(stage, key=lambda each: -each.size)):
                    values = endgames.values_of(material)
                    count = int(np.count_nonzero(values != NO_POSITION)) // (1 + (material.strong == material.weak))
                    counts[material.pieces] = counts.get(material.pieces, 0) + count
                    longest[material.name] = max(int(values.max()), 0)
                    done += material.size
                    if progress:
                        progress(done / len(endgames.values), material.name)
        size = sum(file.stat().st_size for file in files)
        built = EndgameTables(folder, counts, longest, size, round(time.perf_counter() - began, 3))
        write_json(folder / RESULT_FILE, built.as_dict())
    return built


def read_endgames(rules: Rules, folder: Path) -> Endgames:
    """Up to the greatest number of pieces whose files are all there."""
    recipe = read_recipe(folder) if (folder / RECIPE_FILE).is_file() else {}
    if recipe.get("job") != "tables":
        raise PlyforgeError(f"{folder} holds no endgame tables. Build them with `plyforge tables`.")
    check_label({"game": None, "game_version": None} | recipe, rules, folder, FORMAT)
    if not _has_tables(rules):
        raise PlyforgeError(f"{folder} belongs to the built-in {rules.name}. For your own game, use solve with --out.")
    game = PIECES[rules.name]
    missing = (each.pieces for each in materials_of(game, game.most) if not _file_of(folder, each).exists())
    pieces = next(missing, game.most + 1) - 1
    if pieces < LEAST_PIECES:
        raise PlyforgeError(f"The tables in {folder} are not finished. Repeat `plyforge tables` to go on.")
    endgames = Endgames(rules, pieces)
    for material in endgames.materials:
        _read_material(endgames, material, folder)
    return endgames
