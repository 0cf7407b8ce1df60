"""Feeds mangled records, positions and moves to every parser. The tests run a few cases of each.

python benchmarks/fuzz.py --minutes 10 [--seed 0] [--only checkers/games.pdn]

A parser may refuse its input with a PlyforgeError. Whatever it accepts must be playable, and read back once written.
"""

from __future__ import annotations

import argparse
import contextlib
import faulthandler
import functools
import gzip
import itertools
import random
import re
import tempfile
import time
import traceback
from collections import Counter
from collections.abc import Callable
from pathlib import Path

from plyforge import PlyforgeError, Position
from plyforge.game.facts import random_game
from plyforge.game.rules import Rules
from plyforge.games import BUILT_IN, load_rules
from plyforge.games.record_files import read_records, record_suffix, write_records
from plyforge.records.record import Record

ROOT = Path(__file__).parent.parent
SAMPLES = ROOT / "tests" / "games" / "samples"
GAMES = {name: name for name in BUILT_IN} | {name: ROOT / "examples" / f"{name}.py" for name in ("kalah", "pig")}
SIGNS = [
    *(sign.encode() for sign in "{}[]()\"'\\|/;:,.-+=*x?!#%$ \t\r\n\0²٣１ßİ炮前\u2028\ufeff"),
    *(b"\xff", b"\xa4", b"\xff\xfe", b"0", b"-1", b"99", b"1e999", b"NaN", b"null", b"9" * 30, b"9" * 5000, b"\\ud800"),
]
SLOWEST_CASE = 2.0  # seconds of CPU
HUNG_CASE = 120  # seconds by the clock, which a cold compile must fit in
PLIES_PLAYED = 6

Case = Callable[[random.Random, Path], bool]  # tells whether the input was accepted


def mangled(content: bytes, generator: random.Random) -> bytes:
    for _ in range(generator.choice([1, 1, 2, 3, 6])):
        start, other = (generator.randint(0, len(content)) for _ in range(2))
        end = start + generator.choice([0, 1, 1, 2, 5, 20])
        match generator.randrange(8):
            case 0:
                piece = b""
            case 1:
                piece = content[other : other + generator.choice([1, 1, 4, 40])]
            case 2:
                piece = content[start:end] * generator.choice([2, 3, 300])
            case 3:
                piece = content[start:end].swapcase()
            case 4:
                piece, end = generator.choice([(generator.randbytes(1), end), (b"", len(content))])
            case 5:
                start, end = generator.choice([word.span() for word in re.finditer(rb"\w+|$", content)])
                piece = generator.choice(SIGNS + re.findall(rb"\w+", content))
            case _:
                piece = generator.choice(SIGNS)
        content = content[:start] + piece + content[end:]
    return content


def _mangled_text(text: str, generator: random.Random) -> str:
    return mangled(text.encode(), generator).decode(errors="surrogateescape")  # as a command's arguments arrive


def _games(rules: Rules, path: Path) -> list[Record]:
    return [item for item in read_records(rules, path) if isinstance(item, Record)]


def record_case(sample: Path, generator: random.Random, folder: Path) -> bool:
    rules = load_rules(sample.parent.name)
    content = sample.read_bytes()
    path = folder / sample.name
    if generator.random() < 0.2:
        content = content.decode(errors="replace").encode(generator.choice(["utf-16", "gbk", "cp1252"]), "replace")
    content = mangled(content, generator)
    path.write_bytes(mangled(gzip.compress(content, mtime=0), generator) if generator.random() < 0.05 else content)
    try:
        games = _games(rules, path)
    except PlyforgeError:
        return False
    copy = folder / f"copy{generator.choice([record_suffix(rules), '.jsonl'])}"
    write_records(rules, games, copy)
    assert [game.end for game in _games(rules, copy)] == [game.end for game in games], "the copy differs"
    return bool(games)


@functools.cache
def _positions(game: str) -> list[Position]:
    rules = load_rules(GAMES[game])
    generator = random.Random(0)
    return [Position(rules, state) for _ in range(4) for state, _ in random_game(rules, generator)]


def position_case(game: str, generator: random.Random, folder: Path) -> bool:
    source = generator.choice(_positions(game))
    try:
        position = Position.parse(source.rules, _mangled_text(source.text, generator))
    except PlyforgeError:
        return False
    assert Position.parse(source.rules, position.text) == position, "its own text gives another position"
    # A user's game does not say which values of its fields make sense, so it may object to them in play.
    with contextlib.suppress(*[] if game in BUILT_IN else [PlyforgeError]):
        for _ in range(PLIES_PLAYED):
            if str(position) and position.over:
                break
            code = generator.choice(position.codes)
            assert position.code_of(position.name_of(code)) == code, "a move's name gives another move"
            position = position.play(code)
    return True


def move_case(game: str, generator: random.Random, folder: Path) -> bool:
    position = generator.choice(_positions(game))
    name = position.name_of(generator.choice(position.codes)) if position.codes else "pass"
    try:
        code = position.code_of(_mangled_text(name, generator))
    except PlyforgeError:
        return False
    assert code in position.codes, "the move is not legal"
    return True


TARGETS: dict[str, Case] = {
    **{f"{path.parent.name}/{path.name}": functools.partial(record_case, path) for path in sorted(SAMPLES.glob("*/*"))},
    **{f"{game}/position": functools.partial(position_case, game) for game in GAMES},
    **{f"{game}/move": functools.partial(move_case, game) for game in GAMES},
}


def run_case(target: str, seed: int, folder: Path) -> bool:
    return TARGETS[target](random.Random(f"{target} {seed}"), folder)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--minutes", type=float, default=10, help="0 runs one case of each parser")
    parser.add_argument("--seed", type=int, default=0, help="of the first case; each later one adds 1")
    parser.add_argument("--only", choices=TARGETS, metavar="TARGET", help=f"one of: {', '.join(TARGETS)}")
    options = parser.parse_args()
    for game in GAMES:
        _positions(game)  # compiles
    counts: Counter[str] = Counter()
    deadline = time.monotonic() + 60 * options.minutes
    with tempfile.TemporaryDirectory() as folder:
        for seed in itertools.count(options.seed):
            for target in [options.only] if options.only else TARGETS:
                faulthandler.dump_traceback_later(HUNG_CASE, exit=True)
                began = time.process_time()
                try:
                    outcome = "accepted" if run_case(target, seed, Path(folder)) else "refused"
                    assert time.process_time() - began < SLOWEST_CASE, "the case is slow"
                except Exception:
                    outcome = "failed"
                    print(f"--only {target} --seed {seed} --minutes 0\n{traceback.format_exc(-3)}", flush=True)
                counts[outcome] += 1
            if time.monotonic() >= deadline:
                break
    faulthandler.cancel_dump_traceback_later()
    print(f"{counts.total()} cases:", ", ".join(f"{counts[key]} {key}" for key in ("accepted", "refused", "failed")))
    return int(counts["failed"] > 0)


if __name__ == "__main__":
    raise SystemExit(main())
