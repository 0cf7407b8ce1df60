"""The pictures of a report: the first moves on the board, and games to step through."""

from __future__ import annotations

import re
from typing import Any

import numpy as np

from plyforge.drawing.picture import BLACK, WHITE, Picture
from plyforge.game.pictures import picture_of
from plyforge.game.position import Position
from plyforge.game.steps import steps_of
from plyforge.game.turns import CHANCE
from plyforge.study.games import StudyGame
from plyforge.study.measures import Measures

MOST_FRAMES = 250  # of one game
MOST_DRAWN_MOVES = 400
ALONG = 0.62  # where the mark of a piece's move lies, on its way
RADIUS = 42


def written_value(measures: Measures, value: float) -> str:
    if measures.players == 1:
        return f"{value:,.4g}" if abs(value) < 1000 else f"{value:,.0f}"
    if not measures.first_moves_are_proven:
        return f"{value:.0%}"
    return f"{value:+g}" if measures.rules.facts.graded else ("draw", "win", "loss")[int(np.sign(value))]


def _colour(measures: Measures, value: float) -> tuple[str, str]:
    """Of a mark and of its text: blue for a good move, and red for a bad one."""
    from matplotlib import colormaps, colors

    values = list(measures.first_moves.values())
    if measures.players == 1:
        share = float(np.interp(value, [min(values), max(values)], [0.1, 0.9]))
    elif measures.first_moves_are_proven:
        share = 0.5 + 0.4 * value / (max(map(abs, values)) or 1)
    else:
        share = float(np.interp(value, [0, measures.par, 1], [0, 0.5, 1]))
    return colors.to_hex(colormaps["RdBu"](share)), WHITE if abs(share - 0.5) > 0.28 else BLACK


def _mark(picture: Picture, step: tuple[str | None, str], text: str, colours: tuple[str, str]) -> None:
    source, target = step
    x, y = picture.spots[target][:2]
    radius = RADIUS * min(picture.spots[target].width, picture.spots[target].height, 100) / 100
    tail = None
    if source in picture.spots:
        start = picture.spots[source]
        x, y = start.x + ALONG * (x - start.x), start.y + ALONG * (y - start.y)
        tail = {"x1": start.x - x, "y1": start.y - y, "x2": 0, "y2": 0}
        radius *= 0.65
    with picture.piece(target, text, (x, y)):
        if tail:
            picture.shape("line", **tail, stroke=colours[0], stroke_width=7)
        picture.shape("circle", r=radius, fill=colours[0], stroke=BLACK, stroke_opacity=0.4)
        picture.text(0, 0, text, radius * 2.4 / max(len(text), 3.2), fill=colours[1], font_weight=600)


def first_moves_picture(measures: Measures) -> str | None:
    """Moves that begin with the same gesture share a mark, which shows the best of them."""
    start = Position(measures.rules).after(*measures.survey.first_moves["after"])
    picture = picture_of(start.game)
    codes = {start.name_of(code): code for code in start.codes}
    marks: dict[tuple[str | None, str], float] = {}
    for name, value in list(measures.first_moves.items())[:MOST_DRAWN_MOVES]:
        steps = steps_of(start, codes[name])
        if steps and steps[0][1] in picture.spots:
            marks.setdefault(steps[0], value)
    for step, value in reversed(marks.items()):
        _mark(picture, step, written_value(measures, value), _colour(measures, value))
    return picture.svg() if marks else None


class Frames:
    """Pictures of positions share most of their parts, so the page holds each part once."""

    def __init__(self) -> None:
        self.parts: dict[str, int] = {}

    def of_position(self, position: Position) -> list[int]:
        parts = re.split(r"(?=<g )", picture_of(position.game).svg())
        return [self.parts.setdefault(part, len(self.parts)) for part in parts]

    def of_game(self, measures: Measures, game: StudyGame) -> list[dict[str, Any]]:
        names = measures.rules.player_names
        line = game.end(measures.rules).line()
        hopes = dict(measures.hopes(game))
        frames = []
        for ply in np.unique(np.linspace(0, game.plies, min(len(line), MOST_FRAMES)).round().astype(int)).tolist():
            caption = "The start."
            if before := line[ply].parent:
                mover = "Chance" if before.turn == CHANCE else names[before.turn]
                caption = f"Ply {ply} of {game.plies}. {mover}: {before.name_of(line[ply].last_code)}."
            if ply in hopes:
                caption += f" {names[0]} expects {hopes[ply][0]:.0%}."
            frames.append({"caption": caption, "parts": self.of_position(line[ply])})
        return frames
