"""`study`: surveys each variant in its share of the time, and writes the report."""

from __future__ import annotations

import dataclasses
import itertools
import math
import tempfile
from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import Any

from plyforge.errors import PlyforgeError
from plyforge.game.game import Game
from plyforge.game.options import values_of
from plyforge.game.position import Position
from plyforge.game.rules import Rules
from plyforge.games import GameLike, load_rules
from plyforge.games import game as class_of
from plyforge.jit.limits import Control, Progress
from plyforge.parallel import worker_count
from plyforge.solving.keys import fingerprint_of
from plyforge.storage.files import FilePath, write_atomically
from plyforge.storage.folder import RECIPE_FILE, claimed, read_recipe, write_json
from plyforge.study.findings import comparison_of, findings_of, label_of
from plyforge.study.games import TOP
from plyforge.study.measures import Measures
from plyforge.study.report import page_of
from plyforge.study.survey import Surveyor

FORMAT = 1
REPORT_FILE = "report.html"
STUDY_FILE = "study.json"
MOST_VARIANTS = 64


@dataclasses.dataclass(frozen=True)
class Study:
    """What `study` found."""

    report: Path
    findings: tuple[str, ...]  # of the variants beside one another
    variants: tuple[dict[str, Any], ...]  # as `--json` prints them

    def __str__(self) -> str:
        parts = ["\n".join(self.findings)] if self.findings else []
        for variant in self.variants:
            parts.append("\n".join([variant["label"], *(f"  {sentence}" for sentence in variant["findings"])]))
        return "\n\n".join([*parts, f"The report is {self.report}"])


def _figures(measures: Measures, label: str, report: Path) -> dict[str, Any]:
    scores = measures.seat_scores()
    survey = measures.survey
    return {
        "label": label,
        "options": values_of(measures.rules.game),
        "games": len(measures.games),
        "seat_scores": [score.mean for score in scores],
        "seat_scores_low": [score.low for score in scores],
        "seat_scores_high": [score.high for score in scores],
        "draws": measures.draws.mean,
        "plies": measures.plies,
        "branching": measures.branching,
        "skill": [step.mean for step in measures.ladder],
        "skill_low": [step.low for step in measures.ladder],
        "skill_high": [step.high for step in measures.ladder],
        "nodes": measures.nodes,
        "seat_scores_by_skill": [[score.mean for score in measures.seat_scores(rung)] for rung in range(TOP + 1)],
        "luck": measures.luck.mean if measures.luck else 0.0,
        "lead_changes": measures.lead_changes.mean if measures.lead_changes else None,
        "decided_after": measures.decided_after,
        "first_moves": measures.first_moves,
        "unused_moves": measures.unused_moves,
        "solved": survey.solution.get("result"),
        "findings": findings_of(measures),
        "report": str(report),
    }


def _variants(game: Any, vary: Mapping[str, Iterable[Any]]) -> list[Rules]:
    """Every combination of the values. All are compiled first, so that a mistake shows at once."""
    values = {
        name: list(each) if isinstance(each, Iterable) and not isinstance(each, str) else []
        for name, each in vary.items()
    }
    if empty := [name for name, each in values.items() if not each]:
        raise PlyforgeError(f"vary needs a list of values for the option {empty[0]}, as in {{'size': [5, 7]}}.")
    if (count := math.prod(map(len, values.values()))) > MOST_VARIANTS:
        raise PlyforgeError(f"Those values make {count} variants. Study at most {MOST_VARIANTS} at a time.")
    choices = (dict(zip(values, chosen, strict=True)) for chosen in itertools.product(*values.values()))
    variants = {rules.name: rules for rules in (load_rules(class_of(game, **options)) for options in choices)}
    for rules in variants.values():
        if Position(rules).over:
            raise PlyforgeError(f"{rules.name} is over at its start, so there is nothing to study. Check its `moves`.")
    return list(variants.values())


def _check_same_rules(folder: Path, recipe: dict[str, Any]) -> None:
    """A designer changes the rules between studies, and seldom their `version`."""
    stored = read_recipe(folder) if (folder / RECIPE_FILE).is_file() else {}
    if stored.get("variants") == recipe["variants"] and stored.get("rules") != recipe["rules"]:
        raise PlyforgeError(f"The rules have changed since the study in {folder} was begun. Choose a new folder.")


def study(
    game: GameLike | Callable[..., type[Game]],
    out: FilePath | None = None,
    *,
    minutes: float = 5,
    vary: Mapping[str, Iterable[Any]] | None = None,
    seed: int = 0,
    workers: int | None = None,
    cluster: Any = None,
    progress: Progress | None = None,
    control: Control | None = None,
) -> Study:
    """Learn the game and report on it, in the folder `out` or in a new temporary one. The same call resumes.

    `vary` gives values for some options, and each combination is a variant. `minutes` is for all of them together.
    """
    if not 0 < minutes < math.inf:
        raise PlyforgeError(f"minutes must be more than 0, not {minutes}.")
    worker_count(workers)
    varied = list(vary or {})
    variants = _variants(game, vary or {})
    folder = Path(tempfile.mkdtemp(prefix="plyforge-study-") if out is None else out).expanduser()
    recipe: dict[str, Any] = {"variants": [rules.label for rules in variants], "minutes": minutes, "seed": seed}
    recipe["rules"] = [fingerprint_of(rules) for rules in variants]
    _check_same_rules(folder, recipe)
    subfolders = [f"variant-{number + 1}" for number in range(len(variants))]
    report = folder / REPORT_FILE

    def measured(number: int) -> Measures:
        rules = variants[number]

        def tell(share: float, words: str) -> None:
            if progress:
                progress((number + share) / len(variants), f"{rules.name}, {words}")

        seconds = 60 * minutes / len(variants)
        place = folder / subfolders[number]
        return Measures(Surveyor(rules, place, seconds, seed, workers, cluster, tell, control or Control()).survey())

    with claimed(folder, "study", recipe, (REPORT_FILE, STUDY_FILE, *subfolders)):
        measures = [measured(number) for number in range(len(variants))]
        comparison = tuple(comparison_of(measures, varied))
        figures = tuple(_figures(each, label_of(each, varied), report) for each in measures)
        write_atomically(report, page_of(measures, varied, comparison).encode(errors="replace"))
        write_json(folder / STUDY_FILE, {"format": FORMAT, "findings": comparison, "variants": figures})
    return Study(report, comparison, figures)
