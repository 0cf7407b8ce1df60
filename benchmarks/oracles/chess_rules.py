"""Compares Plyforge's chess with python-chess on the positions of random games.

python benchmarks/oracles/chess_rules.py --positions 10000 --seed 0
"""

from __future__ import annotations

import argparse
import itertools
import random
from collections.abc import Iterator
from typing import Any

import chess

from plyforge import Position
from plyforge.games import load_rules

LONGEST_GAME = 300  # plies; longer ones would crowd out the openings
SPECIAL_SHARE = 0.3  # how often a castling, an en passant capture or a promotion is preferred
UNDO_SHARE = 0.1  # how often a player takes back the last move, so that positions repeat


def _choose(board: chess.Board, generator: random.Random) -> chess.Move:
    moves = list(board.legal_moves)
    special = [move for move in moves if move.promotion or board.is_castling(move) or board.is_en_passant(move)]
    if special and generator.random() < SPECIAL_SHARE:
        return generator.choice(special)
    if len(board.move_stack) > 1 and generator.random() < UNDO_SHARE:
        last = board.move_stack[-2]
        if (back := chess.Move(last.to_square, last.from_square)) in moves:
            return back
    return generator.choice(moves)


def paired_positions(seed: int) -> Iterator[tuple[Position, chess.Board]]:
    """Each position both ways, without end. The board changes when the next pair is drawn."""
    generator = random.Random(seed)
    rules = load_rules("chess")
    while True:
        position = Position(rules)
        board = chess.Board()
        yield position, board
        while _result(board) is None and board.ply() < LONGEST_GAME:
            move = _choose(board, generator)
            position = position.after(move.uci())
            board.push(move)
            yield position, board


def _result(board: chess.Board) -> int | None:
    if board.is_checkmate():
        return -1 if board.turn == chess.WHITE else 1
    bare = board.is_insufficient_material()
    return 0 if bare or board.is_stalemate() or board.is_fifty_moves() or board.is_repetition() else None


def ours(position: Position) -> dict[str, Any]:
    return {
        "moves": sorted(map(position.name_of, position.codes)),
        "result": position.result,
        "fen": position.text,
        "fen read back": Position.parse(position.rules, position.text).text,
        "check": bool(position.rules.must_respond(position.state)),
    }


def theirs(board: chess.Board) -> dict[str, Any]:
    return {
        "moves": sorted(move.uci() for move in board.legal_moves),
        "result": _result(board),
        "fen": board.fen(),
        "fen read back": board.fen(),
        "check": board.is_check(),
    }


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    differences = endings = 0
    for position, board in itertools.islice(paired_positions(arguments.seed), arguments.positions):
        endings += position.over
        if ours(position) != theirs(board):
            differences += 1
            print(f"Plyforge:     {ours(position)}\npython-chess: {theirs(board)}")
    print(f"{arguments.positions} positions, {endings} of them final: {differences} differ")
    return int(differences > 0)


if __name__ == "__main__":
    raise SystemExit(main())
