"""What the engine says of a search."""

from __future__ import annotations

from collections.abc import Iterator

from plyforge.game.turns import CHANCE
from plyforge.players.engines.uci_text import word_of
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
    if line.value is None:  # some match runners warn of a move without a score
        return " score cp 0"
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
        pv = " ".join(word_of(name, first_rank) for name in line.names(analysis.position))
        yield f"info depth {analysis.depth} multipv {rank}{_score(line)} {effort} pv {pv}"


def best_move(analysis: Analysis, first_rank: int) -> str:
    """The move to ponder on is left out where it is not the opponent's."""
    before = analysis.position
    is_answered = before.play(analysis.code).turn not in (before.turn, CHANCE)
    return "bestmove " + " ponder ".join(word_of(name, first_rank) for name in analysis.pv[: 1 + is_answered])
