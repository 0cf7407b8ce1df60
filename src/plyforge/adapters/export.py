"""What a match, a tournament or a run holds, as a table for other tools: CSV, or NumPy's .npz."""

from __future__ import annotations

import codecs
import csv
import json
import re
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any, BinaryIO, TypeAlias

import numpy as np

from plyforge.arena.match import names_in, recorded_games
from plyforge.arena.result import MatchGame
from plyforge.arena.tournament import match_folders
from plyforge.errors import PlyforgeError, unknown
from plyforge.game.game import field_columns
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games import GameLike, load_rules
from plyforge.learning.run import CHECKPOINT_FILE, CHECKPOINT_FORMAT, read_metrics
from plyforge.records.record import Record
from plyforge.storage.files import FilePath, replacing
from plyforge.storage.folder import FORMAT, RECIPE_FILE, RESULT_FILE, read_recipe
from plyforge.storage.labels import check_label, damaged
from plyforge.storage.outputs import check_output, head_of
from plyforge.storage.tensors import read_tensors

Row: TypeAlias = dict[str, Any]
Arrays: TypeAlias = dict[str, np.ndarray]

FORMULA_STARTS = tuple("=+-@\t\r\n'")  # with the apostrophe itself, so that one can always be taken off


def _rows_by_seat(game: MatchGame, records: list[Record]) -> Iterator[tuple[Row, Position]]:
    for record in records:
        results = record.result if isinstance(record.result, tuple) else (record.result,)
        row: Row = {"game": game.number + 1}
        row |= {f"player_{seat}": name for seat, name in enumerate(record.players)}
        row |= {f"result_{seat}": result for seat, result in enumerate(results)}
        row |= {"plies": record.end.ply, "opening_plies": game.opening_plies, "reason": game.reason}
        yield row | {"start": record.end.line()[0].text}, record.end


def _games(rules: Rules, folder: Path) -> Iterator[tuple[Row, Position]]:
    for each in match_folders(folder) or [folder]:
        names = names_in(each) if (each / RECIPE_FILE).exists() else ("", "")
        for game in recorded_games(each):
            if rules.players != 2:
                yield from _rows_by_seat(game, game.records(rules, names))
                continue
            order = -1 if game.number % 2 else 1
            row: Row = {"game": game.number + 1, "pair": game.number // 2 + 1}
            row |= dict(zip(("player_0", "player_1"), names[::order], strict=True))
            row |= {"result": game.points * order + 0, "plies": len(game.codes), "opening_plies": game.opening_plies}
            for name in ("nodes", "seconds"):
                row |= {f"{name}_{side}": value for side, value in enumerate(getattr(game, name)[::order])}
            row |= {"forfeit": -1 if game.forfeit is None else game.forfeit ^ game.number % 2, "reason": game.reason}
            end = game.end(rules)
            yield row | {"start": end.line()[0].text}, end


def _game_rows(rules: Rules, folder: Path) -> Iterator[Row]:
    return (row | {"moves": ", ".join(end.history)} for row, end in _games(rules, folder))


def _game_arrays(rules: Rules, folder: Path) -> Arrays:
    """The moves of all games lie end to end in `codes`, and `plies` says where to cut them."""
    rows = []
    codes: list[int] = []
    for row, end in _games(rules, folder):
        rows.append(row)
        codes += (position.last_code for position in end.line()[1:])
    return _columns(rows) | {"codes": np.array(codes, np.int64)} if rows else {}


def _result(folder: Path, key: str) -> Any:
    try:
        return json.loads((folder / RESULT_FILE).read_bytes())[key]
    except FileNotFoundError:
        raise PlyforgeError(f"The tournament in {folder} is not over. Finish it, or export its games.") from None
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(folder / RESULT_FILE, "result", error) from None


def _match_rows(_rules: Rules, folder: Path) -> Iterator[Row]:
    for result in _result(folder, "matches"):
        numbers = {name: value for name, value in result.items() if isinstance(value, int | float)}
        yield {"a": result["players"][0], "b": result["players"][1], **numbers}


def _curve_rows(_rules: Rules, folder: Path) -> Iterator[Row]:
    rows = read_metrics(folder)
    blank = {name: "" if isinstance(value, str) else None for row in rows for name, value in row.items()}
    return (blank | row for row in rows)


def _positions(rules: Rules, folder: Path) -> tuple[np.ndarray, np.ndarray]:
    if not (folder / CHECKPOINT_FILE).exists():
        raise PlyforgeError(f"The run in {folder} has saved nothing yet. Let it learn for half a minute.")
    tensors, _ = read_tensors(folder / CHECKPOINT_FILE, rules, "checkpoint", CHECKPOINT_FORMAT)
    if not {"states", "targets"} <= tensors.keys():
        raise PlyforgeError(f"The run in {folder} keeps no positions. Train with selfplay, or export its curve.")
    if tensors["states"].shape[1:] != (rules.words,):
        raise PlyforgeError(f"The fields of {rules.name} have changed since the run in {folder}. Go back to those.")
    return tensors["states"], tensors["targets"]


def _position_rows(rules: Rules, folder: Path) -> Iterator[Row]:
    for state, target in zip(*_positions(rules, folder), strict=True):
        position = Position(rules, state.tobytes())
        yield {"position": position.text, "side": rules.viewer(position.state), "target": round(float(target), 6)}  # type: ignore[arg-type]


def _position_arrays(rules: Rules, folder: Path) -> Arrays:
    states, targets = _positions(rules, folder)
    fields = {f"field_{name}": values for name, values in field_columns(rules.game, states.tobytes()).items()}
    sides = np.array([rules.viewer(state.tobytes()) for state in states], np.int8)
    return {"target": targets, "side": sides, **fields}


def _columns(rows: list[Row]) -> Arrays:
    names = rows[0] if rows else ()
    return {name: np.array([np.nan if row[name] is None else row[name] for row in rows]) for name in names}


def _write_csv(rows: Iterable[Row], file: BinaryIO) -> int:
    """Text is quoted, and text that a spreadsheet would run as a formula gets an apostrophe first."""
    writer = csv.writer(codecs.getwriter("utf-8")(file, "replace"), quoting=csv.QUOTE_NONNUMERIC)
    count = 0
    for count, row in enumerate(rows, 1):
        if count == 1:
            writer.writerow(row)
        writer.writerow(
            f"'{cell}" if isinstance(cell, str) and cell.lstrip(" ").startswith(FORMULA_STARTS) else cell
            for cell in row.values()
        )
    return count


def _is_exported(path: Path) -> bool:
    head = head_of(path).removeprefix(codecs.BOM_UTF8)
    if path.suffix.lower() == ".npz":
        return head.startswith(b"PK") and b".npy" in head
    return bool(re.match(rb'"?(game"?,"?p|player"?,"?elo|a"?,"?b|position"?,"?side|games"?,"?seconds)', head))


def _write_arrays(arrays: Any, file: BinaryIO) -> int:
    np.savez_compressed(file, **arrays)
    return len(next(iter(arrays.values()), ()))


TABLES = {"match": ("games",), "tournament": ("games", "ratings", "matches"), "train": ("positions", "curve")}
ROWS: dict[str, Callable[[Rules, Path], Iterable[Row]]] = {
    "games": _game_rows,
    "ratings": lambda _rules, folder: _result(folder, "ratings"),
    "matches": _match_rows,
    "positions": _position_rows,
    "curve": _curve_rows,
}
ARRAYS = {"games": _game_arrays, "positions": _position_arrays}


def export(game: GameLike, folder: FilePath, out: FilePath, table: str | None = None) -> int:
    """Write a table of the folder to a .csv or .npz file, and give the number of its rows.

    A match has `games`; a tournament also has `ratings` and `matches`; a run has `positions` and `curve`.
    The first of each is the default. The folder may be in use.
    """
    source = Path(folder).expanduser()
    target = Path(out).expanduser()
    if target.suffix.lower() not in (".csv", ".npz"):
        raise PlyforgeError(f"Cannot tell the format of {target}. End its name in .csv or .npz.")
    recipe = read_recipe(source) if (source / RECIPE_FILE).is_file() else {}
    if not (tables := TABLES.get(str(recipe.get("job")))):
        raise PlyforgeError(f"{source} holds no match, tournament or run. Give the folder that was their --out.")
    rules = load_rules(game)
    table = (table or tables[0]).lower()
    check_label({"game": None, "game_version": None} | recipe, rules, source, FORMAT)
    if table not in tables:
        raise unknown(f"table of {source}:", table, tables)
    check_output(target, "exported tables", _is_exported)
    with replacing(target) as file:
        if target.suffix.lower() == ".csv":
            count = _write_csv(ROWS[table](rules, source), file)
        else:
            arrays = ARRAYS[table](rules, source) if table in ARRAYS else _columns(list(ROWS[table](rules, source)))
            count = _write_arrays(arrays, file)
        if not count:
            raise PlyforgeError(f"{source} holds no {table} yet. Let it run for longer.")
    return count
