"""The stored samples in tests/formats: how each was made, and what is read from it.

`python tests/format_support.py` makes this release's folder there. Make one whenever a format changes. An earlier
release's folder is never made again, and never edited.
"""

import contextlib
import hashlib
import json
import shutil
from pathlib import Path

from family_support import Rerolls
from support import random_line, short_runs

import plyforge as pf
from plyforge.web.sheets import Kept, Lesson, Place, Sheet, Shelf

FORMATS = Path(__file__).parent / "formats"
NOUGHTS = str(FORMATS / "noughts.py")
BUILT_IN = ("checkers", "othello", "chess", "xiangqi", "backgammon")
GAMES = {"noughts": NOUGHTS} | {name: name for name in BUILT_IN}
ON_RECORD = {"records": "match/games.jsonl"}
RUNS = {
    "selfplay": {"model": "network", "settings": {"ring": 300}},
    "td": {"model": "patterns", "settings": {"ring": 300}},
    "tdleaf": {"model": "polynomial", "settings": {"ring": 300}},
    "treestrap": {"model": "material", "settings": {"ring": 300}},
    "samuel": {},
    "rote": {},
    "book": {"model": "signature", "settings": {"shape": "3x3", "tables": 2, "phases": 2}, **ON_RECORD},
    "fit": {"model": "network", "settings": {"inputs": "terms", "batch": 8}, **ON_RECORD},
    "td-gammon": {"game": "backgammon", "settings": {"hidden": 40}},
}
LATER_MODELS = {"local": (NOUGHTS, "4"), "tuples": (Rerolls, "3")}
TUNED = {"exploration": (0.2, 3)}
IN_PLAY = {"browser": "sample", "game": "checkers"}
RUN_GAMES, MATCH_GAMES = 30, 40
ENTRANTS = "random", "alphabeta:depth=1,eval=builtin", "alphabeta:depth=2,eval=runs/selfplay"


def train(method, games=RUN_GAMES):
    with short_runs():
        return pf.train(**{"game": NOUGHTS} | RUNS[method], out=f"runs/{method}", method=method, games=games, workers=1)


def match(games=MATCH_GAMES):
    return pf.match(NOUGHTS, "random", "alphabeta:depth=2,eval=builtin", games, out="match", workers=1)


def built_in_match(game, games=1):
    return pf.match(game, "random", "star1:depth=1", games, openings="none", out=f"matches/{game}", workers=1)


def tournament(games=4):
    return pf.tournament(NOUGHTS, ENTRANTS, games, out="tournament", workers=1)


def values(game, **settings):
    """What a model or a memory makes of each move."""
    start = pf.position(game, moves={"backgammon": "31", NOUGHTS: "4"}.get(game, ""))
    searcher = pf.player("star1" if game == "backgammon" else "minimax", depth=1, **settings)
    return pf.analyse(start, searcher, all_moves=True).values


def run_values(method):
    return values(RUNS[method].get("game", NOUGHTS), eval=f"runs/{method}")


def later_values(kind):
    game, moves = LATER_MODELS[kind]
    searcher = pf.player("best", depth=1, search="minimax", eval=f"models/{kind}")
    return pf.analyse(pf.position(game, moves=moves), searcher, all_moves=True).values


def games_in(game, file):
    return [
        [record.end.line()[0].text, ", ".join(record.end.history), record.result, list(record.players)]
        for record in pf.read_records(game, file)
    ]


def book_moves(name):
    return [move.as_dict() for move in pf.book_show(GAMES[name], f"{name}.book")]


def keys(name, moves):
    """Books store the identity, journals the moves' integers, and checkpoints and rote memories the state."""
    line = pf.position(GAMES[name], moves=moves).line()
    states = hashlib.sha256(b"".join(position.state for position in line)).hexdigest()[:16]
    found = {"start": line[0].identity, "identity": line[-1].identity, "states": states}
    return {"moves": moves, "codes": " ".join(str(position.last_code) for position in line[1:]), **found}


def without_times(result):
    return json.loads(json.dumps({key: value for key, value in result.as_dict().items() if "seconds" not in key}))


def tune(games=8):
    return pf.tune(NOUGHTS, "mcts:nodes=10", TUNED, games=games, out="tuning", workers=1)


def study():
    return pf.study(NOUGHTS, "study", minutes=0.001, workers=1)


def make_later_formats(known):
    """Those that came with 0.2.0. Its models and tables need no remaking, so each release passes them on."""
    for name in ("models", "tables"):
        shutil.copytree(max(FORMATS.glob(f"*/{name}")), name)
    known["models"] = {kind: later_values(kind) for kind in LATER_MODELS}
    known["tuning"] = tune().settings
    known["study"] = study().variants[0]["findings"]
    sheet = Sheet(game="checkers", moves=["11-15", "22-18"], side=1, resigned=True, comments={1: "Old Faithful"})
    Shelf(Path()).put(Place(**IN_PLAY), Kept(sheet=sheet, lesson=Lesson(sentences=["Nothing."])))


def make():
    known = {"match": without_times(match())}
    known["runs"] = {name: {"gain": without_times(train(name).gain), "values": run_values(name)} for name in RUNS}
    known["ratings"] = [vars(each) for each in tournament().ratings]
    known["keys"] = {name: keys(name, ", ".join(random_line(game, 0, 12)[-1].history)) for name, game in GAMES.items()}
    known["games"] = {"noughts": games_in(NOUGHTS, "match/games.jsonl")[:2]}
    for game in BUILT_IN:
        built_in_match(game)
        known["games"][game] = games_in(game, *Path("matches", game).glob("games.*"))

    for name, file in (("noughts", "match/games.jsonl"), ("chess", "matches/chess/games.pgn")):
        pf.book_build(GAMES[name], file, out=f"{name}.book", plies=6)
        pf.book_learn(GAMES[name], f"{name}.book", file, rule="lower")
    pf.book_grow(NOUGHTS, "noughts.book", "alphabeta:depth=2", positions=5, workers=1)
    known["books"] = {name: book_moves(name) for name in ("noughts", "chess")}

    for move in pf.position("checkers").moves:
        pf.analyse(pf.position("checkers", moves=move), "alphabeta:depth=4,memory=checkers.rote")
    known["memory"] = values("checkers", memory=shutil.copy("checkers.rote", "scratch.rote"))
    pf.search_tree(pf.typed_tree("[[3, 12], [2, 4]]"), "alphabeta:depth=2,ordering=false").save("tree.json")

    make_later_formats(known)

    Path("known.json").write_text(json.dumps(known, indent=1) + "\n", encoding="utf-8")
    for pattern in ("scratch.rote", ".lock", "*.png", "report.html"):
        for path in Path().rglob(pattern):
            path.unlink()


if __name__ == "__main__":
    (FORMATS / pf.__version__).mkdir()
    with contextlib.chdir(FORMATS / pf.__version__):
        make()
