"""What a game draws on: a board, pieces above it, and named spots to click."""

from __future__ import annotations

import contextlib
import re
from collections.abc import Iterator
from html import escape
from typing import NamedTuple, TypeAlias

from plyforge.errors import GameError

Step: TypeAlias = tuple[str | None, str]
"""One gesture: from a spot to another, or, without a source, a click on one."""

SQUARE = 100
SHOWN_SIZE = 380  # pixels of the longer side, where nothing else sets a size
BLACK = "#2e2a28"
WHITE = "#f8f3e8"
_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Spot(NamedTuple):
    x: float  # of its centre
    y: float
    width: float
    height: float
    label: str


class Piece(NamedTuple):
    spot: str
    kind: str
    at: tuple[float, float] | None
    shapes: str


def _safe(value: object) -> str:
    return f"{value:.5g}" if isinstance(value, float) else escape(_NOT_XML.sub("\ufffd", str(value)))


def _element(tag: str, content: str = "", /, **attributes: object) -> str:
    written = "".join(f' {name.replace("_", "-")}="{_safe(value)}"' for name, value in attributes.items())
    return f"<{tag}{written}>{content}</{tag}>" if content else f"<{tag}{written}/>"


class Picture:
    """Lengths are in any unit; text and marks suit squares of about 100. docs/game-class.md has an example."""

    def __init__(self, flipped: bool = False, taken: tuple[Step, ...] = (), carries: bool = True) -> None:
        self.flipped = flipped
        self.taken = taken
        self.width = self.height = 8.0 * SQUARE
        self.colours: tuple[str, ...] = (BLACK, WHITE)  # of the players' pieces
        self.sides: tuple[str, ...] = ()  # what to call the players, if `player_names` do not suit the picture
        self.facing = False  # whether the players sit opposite, so that player 1 wants it flipped
        self.spots: dict[str, Spot] = {}
        self._board: list[str] = []
        self._pieces: list[Piece] = []
        self._target = self._board
        self._carried: dict[str, str] = {}  # where the pieces of a part-played move have got to
        for source, target in taken if carries else ():
            if source is not None:
                self._carried[next((first for first, at in self._carried.items() if at == source), source)] = target

    def shape(self, tag: str, /, **attributes: object) -> None:
        """Add an SVG element. `stroke_width` stands for `stroke-width`."""
        self._target.append(_element(tag, **attributes))

    def text(self, x: float, y: float, words: object, size: float = 24, **attributes: object) -> None:
        """Words, centred on a point."""
        style = {"font_size": size, "text_anchor": "middle", "fill": BLACK} | attributes
        self._target.append(_element("text", _safe(words), x=x, y=y + 0.35 * size, **style))

    def spot(
        self, name: str, x: float, y: float, width: float = SQUARE, height: float = SQUARE, label: str | None = None
    ) -> None:
        """A place to click, by its centre. A screen reader says its `label`, or its name."""
        self.spots[name] = Spot(x, y, width, height, label or name)

    @contextlib.contextmanager
    def piece(self, spot: str, kind: str, at: tuple[float, float] | None = None) -> Iterator[None]:
        """Within the block, draw one piece around (0, 0). It stands in the middle of its spot, or `at` a point."""
        self._target = []
        try:
            yield
            if spot in self._carried:
                self._pieces.append(Piece(self._carried[spot], kind, None, "".join(self._target)))
            elif at or spot not in self._carried.values():  # or else it is being captured
                self._pieces.append(Piece(spot, kind, at, "".join(self._target)))
        finally:
            self._target = self._board

    def disc(self, colour: str, radius: float = 40, **attributes: object) -> None:
        """A plain round piece, with its shadow."""
        self.shape("circle", cy=radius / 12, r=radius + 1, fill="#000", opacity=0.28)
        self.shape("circle", r=radius, fill=colour, stroke="#000", stroke_opacity=0.4, stroke_width=1.5, **attributes)

    def ring(self, radius: float) -> None:
        """A groove turned into a disc, which shows on any colour."""
        self.shape("circle", r=radius, fill="none", stroke="#000", stroke_opacity=0.2, stroke_width=2.5)
        self.shape("circle", r=radius - 2.5, fill="none", stroke="#fff", stroke_opacity=0.2, stroke_width=2.5)

    def frame(self, width: float, height: float, colour: str) -> None:
        """Set the size, and fill it."""
        self.width, self.height = width, height
        self.shape("rect", width=width, height=height, rx=16, fill=colour)

    def _piece_element(self, piece: Piece) -> str:
        if piece.spot not in self.spots:
            raise GameError(f"board_picture puts a piece on {piece.spot!r}, which is no spot. Add it with `spot`.")
        x, y = piece.at or self.spots[piece.spot][:2]
        return _element(
            "g", piece.shapes, transform=f"translate({x:g} {y:g})", data_at=piece.spot, data_kind=piece.kind
        )

    def _spot_element(self, name: str, spot: Spot) -> str:
        kinds = [piece.kind for piece in self._pieces if piece.spot == name]
        held = [kind if kinds.count(kind) == 1 else f"{kinds.count(kind)} × {kind}" for kind in dict.fromkeys(kinds)]
        box = {"x": spot.x - spot.width / 2, "y": spot.y - spot.height / 2, "width": spot.width, "height": spot.height}
        return _element("rect", **box, data_spot=name, aria_label=", ".join([spot.label, *held]))

    def svg(self) -> str:
        scale = SHOWN_SIZE / max(self.width, self.height)
        spots = "".join(self._spot_element(name, spot) for name, spot in self.spots.items())
        return _element(
            "svg",
            _element("g", "".join(self._board), data_layer="board")
            + _element("g", "".join(map(self._piece_element, self._pieces)), data_layer="pieces")
            + _element("g", spots, data_layer="spots", fill="none"),
            xmlns="http://www.w3.org/2000/svg",
            viewBox=f"0 0 {self.width:g} {self.height:g}",
            width=round(self.width * scale),
            height=round(self.height * scale),
            font_family="system-ui, sans-serif",
            stroke_linejoin="round",
            stroke_linecap="round",
        )
