"""Runs experiments, each in a folder of its own that resumes."""

from __future__ import annotations

import itertools
import logging
import math
import tempfile
from collections.abc import Callable, Iterable
from importlib import import_module
from pathlib import Path

from plyforge.errors import PlyforgeError, unknown
from plyforge.experiments import EXPERIMENTS
from plyforge.experiments.lab import STEPS_FILE, Lab
from plyforge.experiments.report import FORMAT, Report, Reproduction
from plyforge.games import load_rules
from plyforge.games.record_files import read_records
from plyforge.jit.limits import Progress
from plyforge.parallel import worker_count
from plyforge.records.record import Record
from plyforge.storage.files import FilePath, digest_of_file, paths_of, write_atomically
from plyforge.storage.folder import claimed, write_json

REPORT_FILE = "report.md"
CLAIMS_FILE = "claims.json"
GAMES_TRIED = 20
QUICK_NOTE = "A quick run: its budgets are too small to settle a claim about learning or strength."

log = logging.getLogger("plyforge")


def _holds_games(game: str, path: Path) -> bool:
    first = itertools.islice(read_records(load_rules(game), path), GAMES_TRIED)
    return any(isinstance(record, Record) and record.end.ply for record in first)


def _sources(names: list[str], files: dict[Path, str]) -> dict[str, tuple[Path, ...]]:
    """Each experiment gets the files that hold games of its game."""
    games = sorted({EXPERIMENTS[name].records for name in names} - {""})
    by_game = {game: tuple(path for path in files if _holds_games(game, path)) for game in games}
    for path in files:
        if not games:
            log.warning("%s reads no games, so %s is not used.", names[0], path)
        elif not any(path in paths for paths in by_game.values()):
            wanted = " or ".join(games)
            raise PlyforgeError(f"{path} holds no games of {wanted}. `plyforge records {games[0]} {path}` says why.")
    return {name: by_game.get(EXPERIMENTS[name].records, ()) for name in names}


def reproduce(
    name: str | None = None,
    out: FilePath | None = None,
    *,
    quick: bool = False,
    records: FilePath | Iterable[FilePath] = (),
    seed: int = 0,
    workers: int | None = None,
    minutes: float | None = None,
    progress: Progress | None = None,
    finished: Callable[[Report], None] | None = None,
) -> Reproduction:
    """Run a published experiment, or all of them, and set each claim beside our measurement.

    An experiment writes to `out`/NAME, or to `out`/NAME-quick; the same call resumes it. `records` are files of
    master games. Without a name, an experiment that lacks them is left out. `finished` hears of each report.
    With `minutes`, each run of knightcap and td-gammon learns for so long, rather than for its usual games.
    """
    if minutes is not None and not 0 < minutes < math.inf:
        raise PlyforgeError(f"minutes must be more than 0, not {minutes}.")
    if name is not None and (name := name.strip().lower().replace("_", "-")) not in EXPERIMENTS:
        raise unknown("experiment", name, EXPERIMENTS)
    workers = worker_count(workers)
    files = {path: digest_of_file(path) for path in paths_of(records)}
    root = Path(tempfile.mkdtemp(prefix="plyforge-experiments-") if out is None else out).expanduser()
    reports = []
    left_out = {}
    for each, sources in _sources([name] if name else list(EXPERIMENTS), files).items():
        experiment = EXPERIMENTS[each]
        if experiment.needs_records and not sources:
            left_out[each] = f"{each} needs master games of {experiment.records}. Give a file of them with --from."
            if name:
                raise PlyforgeError(left_out[each])
            continue
        report = Report(each, experiment.title, root / (f"{each}-quick" if quick else each), quick)
        recipe = {"experiment": each, "quick": quick, "seed": seed, "from": [files[path] for path in sources]}
        with claimed(report.folder, "reproduce", recipe, (STEPS_FILE, REPORT_FILE, CLAIMS_FILE)):
            lab = Lab(report, sources, seed, workers, progress or (lambda _share, _words: None))
            lab.minutes = minutes
            import_module(f"plyforge.experiments.{experiment.module}").run(lab)
            if quick:
                lab.note(QUICK_NOTE)
            write_atomically(report.folder / REPORT_FILE, report.markdown().encode())
            write_json(report.folder / CLAIMS_FILE, {"format": FORMAT, **report.as_dict(), "folder": "."})
        reports.append(report)
        if finished:
            finished(report)
    return Reproduction(tuple(reports), left_out)
