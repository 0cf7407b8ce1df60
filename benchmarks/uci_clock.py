"""Play `plyforge uci` against itself on a fast clock, with python-chess as the referee, and count what goes wrong."""

import argparse
import collections
import contextlib
import itertools
import sys
import time

import chess
import chess.engine
from common import PLYFORGE

from plyforge.arena.openings import generated
from plyforge.games import load_rules
from plyforge.players.engines.child import command_words

SECONDS_TO_START = 300
FAULTS = ("illegal moves", "losses on time", "crashes")


def play(engines, board: chess.Board, number: int, arguments: argparse.Namespace) -> tuple[str, float]:
    """How the game ended, and the least time that was ever left. The clock runs for all of the client's call."""
    clocks = dict.fromkeys(chess.COLORS, arguments.clock)
    increment = arguments.increment
    least = arguments.clock
    while not (board.is_game_over() or board.is_repetition() or board.is_fifty_moves()):
        limit = chess.engine.Limit(
            white_clock=clocks[chess.WHITE], black_clock=clocks[chess.BLACK], white_inc=increment, black_inc=increment
        )
        began = time.perf_counter()
        try:
            move = engines[board.turn].play(board, limit, game=number, ponder=arguments.ponder).move
        except chess.engine.EngineTerminatedError:
            return "crashes", least
        except chess.engine.EngineError:
            move = None
        clocks[board.turn] -= time.perf_counter() - began
        if (least := min(least, clocks[board.turn])) < 0:
            return "losses on time", least
        if not move or not board.is_legal(move):
            return "illegal moves", least
        clocks[board.turn] += increment
        board.push(move)
    return "finished", least


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=200)
    parser.add_argument("--player", default="best")
    parser.add_argument("--cmd", help="another engine instead, to show what the machine's own delays cost")
    parser.add_argument("--clock", type=float, default=2.0, help="seconds a side")
    parser.add_argument("--increment", type=float, default=0.02, help="seconds a move")
    parser.add_argument("--ponder", action="store_true", help="needs a core for each side")
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()

    endings = collections.Counter()
    least = arguments.clock
    plies = 0
    with contextlib.ExitStack() as stack:
        command = command_words(arguments.cmd) if arguments.cmd else [*PLYFORGE, "uci", "--player", arguments.player]
        engines = []
        for _ in chess.COLORS:
            engines.append(stack.enter_context(chess.engine.SimpleEngine.popen_uci(command, timeout=SECONDS_TO_START)))
            engines[-1].ping()
        openings = itertools.islice(generated(load_rules("chess"), arguments.seed), arguments.games)
        for number, opening in enumerate(openings, 1):
            board = chess.Board()
            for move in opening.history:
                board.push_uci(move)
            ending, left = play(engines, board, number, arguments)
            endings[ending] += 1
            least = min(least, left)
            plies = plies + board.ply() - opening.ply
            print(f"Game {number}: {ending}, {board.ply()} plies, {left:.3f} s at the least", file=sys.stderr)
            if ending == "crashes":
                break
    counts = ", ".join(f"{endings[fault]} {fault}" for fault in FAULTS)
    print(f"{endings.total()} games, {plies} moves: {counts}; the least time left was {least:.3f} s")
    return int(any(endings[fault] for fault in FAULTS))


if __name__ == "__main__":
    sys.exit(main())
