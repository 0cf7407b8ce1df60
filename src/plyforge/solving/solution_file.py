"""The file of `solve --out`: what is proven, and what the method needs to go on."""

from __future__ import annotations

import dataclasses
import json
from pathlib import Path

from plyforge.errors import PlyforgeError
from plyforge.evaluation.model import Tensors
from plyforge.game.rules import Rules
from plyforge.solving.keys import fingerprint_of
from plyforge.solving.method import Method
from plyforge.solving.solved import Solved
from plyforge.storage.labels import damaged
from plyforge.storage.tensors import read_tensors, write_tensors

FORMAT = 1
WORK = "work."


@dataclasses.dataclass
class SolutionFile:
    solved: Solved
    work: Tensors
    method: str
    root: str  # the position that the method began from, as text
    seconds: float
    earlier_positions: int  # of the methods that gave up


def write_solution(path: Path, method: Method, seconds: float, earlier_positions: int) -> None:
    solved, work = method.state()
    tensors = solved.tensors() | {WORK + name: tensor for name, tensor in work.items()}
    notes = {"method": method.name, "root": method.problem.position.text, "seconds": round(seconds, 3)}
    notes |= {"earlier_positions": earlier_positions, "key_words": solved.key_words}
    notes["fingerprint"] = fingerprint_of(method.rules)
    write_tensors(path, tensors, {"format": FORMAT, **method.rules.label}, {"solution": notes})


def read_solution(rules: Rules, path: Path) -> SolutionFile:
    tensors, metadata = read_tensors(path, rules, "table of solved positions", FORMAT)
    if "solution" not in metadata:
        raise PlyforgeError(f"{path} is no table of solved positions. Name a file that `plyforge solve --out` wrote.")
    try:
        notes = json.loads(metadata["solution"])
        if notes["fingerprint"] != fingerprint_of(rules):
            raise PlyforgeError(
                f"{rules.name} no longer plays as it did when {path} was made, so its results may be wrong. "
                "Solve the game again into a new file, or go back to those rules."
            )
        work = {name.removeprefix(WORK): tensors.pop(name) for name in list(tensors) if name.startswith(WORK)}
        solved = Solved(rules, notes["key_words"], tensors)
        return SolutionFile(solved, work, notes["method"], notes["root"], notes["seconds"], notes["earlier_positions"])
    except (ValueError, KeyError, TypeError) as error:
        raise damaged(path, "table of solved positions", error) from None
