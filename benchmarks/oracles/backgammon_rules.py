"""Compare the legal plays of random backgammon positions with GNU Backgammon's.

python benchmarks/oracles/backgammon_rules.py [--positions 10000] [--seed 0] [--gnubg PATH]
"""

from __future__ import annotations

import argparse
import json
import os
import random
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from pathlib import Path

from plyforge import CHANCE, MoveError, Position
from plyforge.game.facts import random_game
from plyforge.game.game import blank, pack
from plyforge.games import load_rules
from plyforge.games.backgammon.position_id import set_position
from plyforge.games.backgammon.rules import Backgammon

# This runs in GNU Backgammon's own Python. A hint without a limit lists every legal play.
LISTER = """
import json
for command in ("set player 0 human", "set player 1 human", "set automatic roll off", "set display off",
                "set evaluation chequerplay evaluation plies 0", "set cube use off", "new game", "set turn 1"):
    gnubg.command(command)
answers = []
for board, dice in json.load(open("questions.json")):
    gnubg.command("set board " + board)
    gnubg.command("set dice %s %s" % tuple(dice))
    answers.append([play["move"] for play in (gnubg.hint(5000) or {}).get("hint", [])])
json.dump(answers, open("answers.json", "w"))
"""
FROM_EACH_GAME = 10


def scattered(generator: random.Random) -> Position:
    """Checkers dropped at random, often near home, which gives blocks and bear-offs that play seldom reaches."""
    rules = load_rules("backgammon")
    while True:
        sides: list[dict[int, int]] = [{}, {}]
        for side in range(2):
            places = [
                p for p in range(1, generator.choice([3, 6, 7, 9, 25, 25]) + 1) if 25 - p not in sides[0] or p == 25
            ]
            places = generator.sample(places, min(len(places), generator.randint(1, 12))) or [25]
            sides[side] = Counter(generator.choices(places, k=generator.choice([1, 2, 3, 8, 15, 15])))
        low, high = sorted(generator.choices(range(1, 7), k=2))
        game = blank(Backgammon)
        try:
            set_position(game, sides, generator.randrange(2), 10 * high + low)
        except ValueError:
            continue
        return Position(rules, pack(game))


def sample(count: int, seed: int) -> list[Position]:
    """Positions after the roll: half are scattered, and half come from random games."""
    rules = load_rules("backgammon")
    generator = random.Random(seed)
    found = [scattered(generator) for _ in range(count // 2)]
    while len(found) < count:
        states = [state for state, _ in random_game(rules, generator) if rules.turn_of(state) != CHANCE]
        found += (Position(rules, state) for state in generator.sample(states, FROM_EACH_GAME))
    return found[:count]


def gnubg_plays(gnubg: str, positions: list[Position]) -> list[list[str]]:
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "questions.json").write_text(json.dumps([at.text.split()[:2] for at in positions]))
        Path(folder, "lister.py").write_text(LISTER)
        subprocess.run(
            [gnubg, "-t", "-q", "-r", "-p", "lister.py"],
            cwd=folder,
            env=os.environ | {"HOME": folder, "LC_ALL": "C"},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.DEVNULL,
            timeout=60 + len(positions) / 10,
            check=True,
        )
        return [plays or ["pass"] for plays in json.loads(Path(folder, "answers.json").read_text())]


def disagreements(positions: list[Position], answers: list[list[str]]) -> list[str]:
    """The positions where their plays and ours do not pair off one to one."""
    found = []
    for at, theirs in zip(positions, answers, strict=True):
        try:
            if sorted(map(at.code_of, theirs)) != sorted(at.codes):
                found.append(f"{at.text}: ours {at.moves}, theirs {theirs}")
        except MoveError as error:
            found.append(str(error))
    return found


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--positions", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--gnubg", default=shutil.which("gnubg") or shutil.which("gnubg", path="/usr/games"))
    options = parser.parse_args()
    if not options.gnubg:
        parser.error("GNU Backgammon is not installed. Install gnubg, or give --gnubg.")
    positions = sample(options.positions, options.seed)
    answers = gnubg_plays(options.gnubg, positions)
    wrong = disagreements(positions, answers)
    alike = sum(len(set(at.moves) & set(theirs)) for at, theirs in zip(positions, answers, strict=True))
    print(*wrong[:20], sep="\n")
    print(f"{len(positions)} positions, {len(wrong)} disagree; {sum(map(len, answers))} plays, {alike} named alike")
    return int(bool(wrong))


if __name__ == "__main__":
    sys.exit(main())
