"""The page of a study, which needs no other file."""

from __future__ import annotations

import base64
import hashlib
import inspect
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup

from plyforge.game.options import listed, values_of
from plyforge.study.boards import Frames, first_moves_picture, written_value
from plyforge.study.findings import amount, findings_of, label_of, percent
from plyforge.study.games import StudyGame
from plyforge.study.measures import DECIDED, LEAST_LUCK_OF_TRAINING, LUCK_OF_TRAINING, Measures
from plyforge.study.plots import comparison_plot, plots_of

HERE = Path(__file__).parent
LISTED_MOVES = 12


def _rules_text(game: type) -> str:
    return inspect.cleandoc(vars(game).get("__doc__") or getattr(sys.modules.get(game.__module__), "__doc__", "") or "")


def _title_of(measures: Measures, game: StudyGame) -> str:
    winner = measures.winner(game)
    if measures.players == 1:
        return f"A result of {game.results[0]:,g}"
    if winner is None:
        return "A draw" if measures.players == 2 else "A tie for first place"
    return f"{measures.rules.player_names[winner]} wins"


def _section(measures: Measures, label: str, frames: Frames) -> dict[str, Any]:
    picture = first_moves_picture(measures)
    moves = [(move, written_value(measures, value)) for move, value in measures.first_moves.items()]
    scores = measures.seat_scores()
    return {
        "label": label,
        "options": listed(values_of(measures.rules.game)).replace(",", ", "),
        "measures": measures,
        "findings": findings_of(measures),
        "scores": [
            (name, amount(score) if measures.players == 1 else percent(score))
            for name, score in zip(measures.rules.player_names, scores, strict=True)
        ],
        "skill": percent(measures.ladder[-1]),
        "plots": plots_of(measures),
        "picture": Markup(picture) if picture else None,  # `Picture` has escaped the game's text
        "first_moves": moves[:LISTED_MOVES],
        "other_moves": moves[LISTED_MOVES:],
        "games": [
            {"title": _title_of(measures, game), "frames": frames.of_game(measures, game)}
            for game in measures.typical_games()
        ],
    }


def page_of(variants: Sequence[Measures], varied: Sequence[str], comparison: Sequence[str]) -> str:
    rules = variants[0].rules
    labels = [label_of(measures, varied) for measures in variants]
    frames = Frames()
    sections = [_section(measures, label, frames) for measures, label in zip(variants, labels, strict=True)]
    script = (HERE / "report.js").read_text(encoding="utf-8")
    environment = jinja2.Environment(loader=jinja2.FileSystemLoader(HERE), autoescape=True, trim_blocks=True)
    return environment.get_template("report.html").render(
        name=rules.name if len(variants) == 1 else rules.name.partition(":")[0],
        rules_text=_rules_text(rules.game),
        comparison=comparison,
        comparison_plot=comparison_plot(variants, labels) if len(variants) > 1 else None,
        sections=sections,
        parts=list(frames.parts),
        script=Markup(script),
        script_digest=base64.b64encode(hashlib.sha256(script.encode()).digest()).decode(),
        decided=f"{DECIDED:.0%}",
        allowance=f"{100 * LUCK_OF_TRAINING:.0f}",
        least_allowance=f"{100 * LEAST_LUCK_OF_TRAINING:.0f}",
    )
