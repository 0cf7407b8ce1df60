"""Runs inside GNU Backgammon's own Python, and answers a question a line. Every evaluation is cubeless.

play PLIES ID DIE DIE    the chances after the best play, then its steps
judge PLIES ID...        the chances of the side that has just played, in each position
"""

import json
import sys
from typing import Any

gnubg: Any = sys.modules.get("gnubg")  # ours can import this file too, for MARK
MARK = "plyforge "
BAR = 25
SET_UP = (
    "set player 0 human",
    "set player 1 human",
    "set automatic roll off",
    "set display off",
    "set cube use off",
    "set jacoby off",
    "new game",
)


def answer(value: Any) -> None:
    print(f"\n{MARK}{json.dumps(value)}", flush=True)


def after(board: Any, steps: list[tuple[int, int]]) -> Any:
    """A board lists the side on roll second."""
    other, own = map(list, board)
    for source, target in steps:
        own[source - 1] -= 1
        if target:
            own[target - 1] += 1
            other[BAR - 1] += other[BAR - 1 - target]
            other[BAR - 1 - target] = 0
    return tuple(own), tuple(other)


def chances(board: Any, cube: Any, context: Any) -> tuple[float, float]:
    """The equity and the chance to win of the side that is not on roll."""
    outputs = gnubg.evaluate(board, cube, context)
    return -outputs[5], 1 - outputs[0]


def main() -> None:
    for command in SET_UP:
        gnubg.command(command)
    cube = gnubg.cubeinfo()
    answer("ready")
    while (words := sys.stdin.readline().split()) and words != ["quit"]:
        question, plies, *rest = words
        context = gnubg.evalcontext(0, int(plies), 1, int(plies != "0"), 0.0)  # cubeless, no noise, usual pruning
        if question == "play":
            board = gnubg.positionfromid(rest[0])
            places = gnubg.findbestmove(board, cube, context, (int(rest[1]), int(rest[2])))
            steps = [(places[at], max(places[at + 1], 0)) for at in range(0, len(places) - 1, 2) if places[at] > 0]
            answer([*chances(after(board, steps), cube, context), steps])
        else:
            answer([chances(gnubg.positionfromid(text), cube, context) for text in rest])


if __name__ == "__main__" and gnubg:
    main()
