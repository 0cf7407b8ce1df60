"""A geometry as `check` tells it: in a few figures, and in sentences."""

from __future__ import annotations

from dataclasses import dataclass

from plyforge.geometry.boards import MOST_CELLS
from plyforge.geometry.description import Board, Geometry

GROUPS = {
    "liberties": "Groups of stones live by their liberties.",
    "edges": "Groups of stones win by the edges that they join.",
}


def _counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'s' * (count != 1)}"


@dataclass(frozen=True)
class BoardSummary:
    fields: tuple[str, ...]
    cells: int  # in use
    rows: int

    @classmethod
    def of(cls, board: Board) -> BoardSummary:
        fields = dict.fromkeys(layer.field for plane in board.planes for layer in plane.layers)
        return cls(tuple(fields), len(board.cells), len({row for row, _ in board.places}))

    def __str__(self) -> str:
        names = " and ".join(f"`{field}`" for field in self.fields)
        return f"{names}, with {_counted(self.cells, 'cell')} in use in {_counted(self.rows, 'row')}"


@dataclass(frozen=True)
class GeometrySummary:
    boards: tuple[BoardSummary, ...]
    neighbours: int  # of a cell in the middle of the first board
    symmetries: int  # the board as it stands is one
    colours_exchange: bool
    marks: dict[str, str]  # for each field that names a place: "cell", "row" or "column"
    groups: str  # "liberties", "edges" or ""
    territory: bool
    touched: tuple[int, ...]  # the numbers of cells that moves change every time

    @classmethod
    def of(cls, geometry: Geometry) -> GeometrySummary:
        has_rows = any(row for board in geometry.boards[:1] for row, _ in board.places)
        return cls(
            boards=tuple(map(BoardSummary.of, geometry.boards)),
            neighbours=len(geometry.neighbours) if has_rows else 2 * bool(geometry.boards),
            symmetries=len(geometry.symmetries),
            colours_exchange=geometry.exchange is not None,
            marks={number.field: number.names for number in geometry.numbers if number.names},
            groups=geometry.groups,
            territory=geometry.territory,
            touched=tuple(sorted({len(touch.cells) for touch in geometry.touches})),
        )

    def _symmetry_sentence(self) -> str:
        turns = f"{self.symmetries} symmetries" if self.symmetries > 1 else "no symmetry"
        colours = "can" if self.colours_exchange else "cannot"
        return f"A cell has {self.neighbours} neighbours. The rules have {turns}, and the sides {colours} be exchanged."

    def _touch_sentence(self) -> str:
        if not any(self.touched):
            return "What a move touches depends on the position, and is found by making it."
        *fewer, most = self.touched
        if not fewer and most == 1:
            return "A move always touches the same cell."
        counts = f"{', '.join(map(str, fewer))} or {most} cells" if fewer else f"{most} cells"
        return f"A move always touches the same {counts}."

    def __str__(self) -> str:
        if not self.boards:
            return "No field looks like a board, so a model can only learn from each number apart."
        boards = f"{'Boards' if len(self.boards) > 1 else 'Board'} found: {'; '.join(map(str, self.boards))}."
        if sum(board.cells for board in self.boards) > MOST_CELLS:
            return f"{boards} That is more than the {MOST_CELLS:,} that the model local takes."
        details = [self._touch_sentence()]
        details += [f"`{field}` names a {place}." for field, place in self.marks.items()]
        if self.groups:
            details.append(GROUPS[self.groups])
        if self.territory:
            details.append("It matters which side is nearer to the empty cells.")
        return "\n".join([boards, self._symmetry_sentence(), " ".join(details)])
