"""What the engine says of a search."""

from __future__ import annotations

from collections.abc import Iterator

from plyforge.players.engines.uci_text import shift_ranks
from plyforge.search.agent import Analysis, Line
from plyforge.search.scores import centipawns

MOST_CENTIPAWNS = 20_000


def moves_to_mate(line: Line) -> int | None:
    """Negative for the side that is mated."""
    if not line.value or line.plies_to_result is None:
        return None
    moves = max((line.plies_to_result + 1) // 2, 1)
    return moves if line.value > 0 else -moves


def _score(line: Line) -> str:
    if line.value is None:
        return ""
    if mate := moves_to_mate(line):
        return f" score mate {mate}"
    score = line.value * (MOST_CENTIPAWNS if line.exact else 100)
    if line.estimate is not None and line.win_chance is not None:  # a network's value is not in pawns
        score = centipawns(line.win_chance)
    return f" score cp {round(min(max(score, -MOST_CENTIPAWNS), MOST_CENTIPAWNS))}"


def info_lines(analysis: Analysis, first_rank: int) -> Iterator[str]:
    speed = round(analysis.nodes / analysis.seconds) if analysis.seconds else 0
    effort = f"nodes {analysis.nodes} nps {speed} time {round(analysis.seconds * 1e3)}"
    for rank, line in enumerate(analysis.lines, 1):
        pv = shift_ranks(" ".join(line.names(analysis.position)), first_rank)
        yield f"info depth {analysis.depth} multipv {rank}{_score(line)} {effort} pv {pv}"


def best_move(analysis: Analysis, first_rank: int) -> str:
    return "bestmove " + shift_ranks(" ponder ".join(analysis.pv[:2]), first_rank)
