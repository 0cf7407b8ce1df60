"""Every search gives the answers that are pinned in signatures.txt: the same move, value, line and node count.

A change that is not meant to alter a search must leave that file alone. After one that is, write it again with
`PYTHONPATH=tests python tests/search/test_signatures.py`. Only evaluators that are written by hand are used here,
since a network's sums depend on the processor's vector instructions.
"""

import tempfile
import zlib
from pathlib import Path

import pytest
from support import CONNECT_FOUR, KALAH, PIG, ROOT, random_line

import plyforge as pf
from plyforge.players.kinds import KINDS
from plyforge.search.agent import ALL_MOVES, Request

PINNED = Path(__file__).with_name("signatures.txt")
EXAMPLES = {"connect_four": CONNECT_FOUR, "kalah": KALAH, "pig": PIG}
EXAMPLES |= {"rolit": ROOT / "examples" / "rolit.py", "2048": ROOT / "examples" / "twenty_forty_eight.py"}

# A scene is a game, the seed of a random game of it, and the ply at which the search takes over.
SCENES = {
    "chess": ("chess", 1, 6),  # null moves, exchanges and quiescence
    "xiangqi": ("xiangqi", 1, 12),
    "checkers": ("checkers", 1, 10),  # quiescence and ProbCut
    "checkers-end": ("checkers", 2, -14),  # repetitions and forced wins
    "othello": ("othello", 1, 12),
    "othello-end": ("othello", 1, -15),  # the endgame solver
    "othello-last": ("othello", 2, -8),
    "backgammon": ("backgammon", 1, 9),
    "backgammon-end": ("backgammon", 2, -11),
    "connect_four": ("connect_four", 1, 6),  # no evaluator
    "kalah": ("kalah", 1, 6),  # extra turns, and wins of many sizes
    "kalah-end": ("kalah", 2, -9),
    "pig": ("pig", 1, 9),
    "rolit": ("rolit", 1, -8),
    "2048": ("2048", 1, -12),
}

# Each player, with the scenes that it searches. A star asks for the value of every move.
PLAYERS = {
    "minimax:depth=2": "chess",
    "minimax:depth=3": "checkers kalah",
    "minimax:depth=4,quiescence=false": "checkers othello-last*",
    "alphabeta:nodes=20000": "chess xiangqi checkers checkers-end othello othello-last* connect_four kalah-end",
    "alphabeta:depth=4,table=false": "chess checkers* kalah",
    "alphabeta:depth=4,table=false,ordering=false,quiescence=false": "checkers othello",
    "pvs:nodes=60000": "chess chess* xiangqi checkers checkers-end othello connect_four kalah-end",
    "pvs:nodes=2000000": "othello-end othello-last*",
    "pvs:nodes=15000": "othello-end",
    "pvs:nodes=20000,probcut=0": "othello",
    "expectiminimax:depth=2": "backgammon backgammon-end* pig",
    "star1:depth=2": "backgammon checkers",
    "star1:nodes=20000": "backgammon-end pig",
    "star2:nodes=40000": "backgammon backgammon-end backgammon-end* pig",
    "mcts:nodes=500": "checkers othello connect_four kalah* pig",
    "puct:nodes=500": "checkers othello-last* pig",
    "maxn:depth=3": "checkers pig rolit",
    "paranoid:depth=3": "rolit",
    "expectimax:depth=2": "2048",
    "best:nodes=20000,eval=builtin": "chess backgammon backgammon-end*",
    "best:nodes=3000": "connect_four kalah kalah-end pig",
    "best:level=3,eval=builtin": "othello backgammon",
    "alphabeta:depth=5,memory=FILE": "checkers othello",
    "pvs:nodes=5000,memory=FILE": "checkers",
    "mgss:nodes=3000": "othello othello-last checkers backgammon",
    "mgss2:nodes=3000": "othello othello-last checkers",
    "mgss-sets:nodes=3000": "othello checkers backgammon",
    "bstar:nodes=3000": "othello checkers checkers-end",
    "bstar:nodes=3000,probe=2": "othello",
    "pbstar:nodes=3000": "othello checkers",
    "rivest:nodes=3000": "othello othello-last* checkers backgammon",
    "conspiracy:nodes=3000": "othello checkers checkers-end",
}
CASES = [(player, scene) for player, scenes in PLAYERS.items() for scene in scenes.split()]
TURNS = 3  # one seat plays on, so that what it keeps between moves counts too


def has_a_choice(position):
    return position.is_decision and len(position.codes) > 1


def start_of(scene):
    game, seed, ply = SCENES[scene]
    line = random_line(EXAMPLES.get(game, game), seed)
    return next(position for position in line[ply:] if not position.over and has_a_choice(position))


def rounded(value):
    """The last bits of a sum depend on whether the processor fuses multiplication and addition."""
    return f"{round(value, 9):z.5g}"


def summary(analysis):
    lines = zlib.crc32(repr([(line.codes, rounded(line.value), line.exact) for line in analysis.lines]).encode())
    value = f"{rounded(analysis.value)}{' exact' * analysis.exact}"
    return f"{analysis.move} = {value}, depth {analysis.depth}, {analysis.nodes} nodes, lines {lines:08x}"


def signature(player, scene, folder):
    position = start_of(scene.rstrip("*"))
    described = pf.player(player.replace("FILE", str(folder / "rote.memory")))
    limits = {key: described.settings[key] for key in ("depth", "nodes") if key in described.settings}
    request = Request(lines=ALL_MOVES if scene.endswith("*") else 1, always_search=True, **limits)
    answers = []
    with described.start(position.rules) as seat:
        while len(answers) < TURNS and not position.over:
            analysis = seat.think(position, request)
            answers.append(summary(analysis))
            position = position.play(analysis.code)
            while not position.over and not position.is_decision:
                position = position.play(position.codes[-1])
    return " | ".join(answers)


def pinned():
    rows = (line.split("\t") for line in PINNED.read_text(encoding="utf-8").splitlines())
    return {(player, scene): answers for player, scene, answers in rows}


@pytest.mark.parametrize(("player", "scene"), CASES)
def test_a_search_keeps_its_signature(player, scene, tmp_path):
    assert signature(player, scene, tmp_path) == pinned()[player, scene]


def test_every_search_has_a_signature():
    not_searches = {"random", "uci", "ugi", "gtp", "gnubg", "python"}
    assert {player.partition(":")[0] for player in PLAYERS} == set(KINDS) - not_searches


if __name__ == "__main__":
    rows = []
    for player, scene in CASES:
        with tempfile.TemporaryDirectory() as folder:
            rows.append(f"{player}\t{scene}\t{signature(player, scene, Path(folder))}\n")
    PINNED.write_text("".join(rows), encoding="utf-8")
