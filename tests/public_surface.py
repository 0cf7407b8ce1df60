"""What programs may rely on, as lines of `name: words`. public_surface.txt pins it.

`python tests/public_surface.py` records additions there. It refuses to record a removal.
"""

import contextlib
import dataclasses
import inspect
import re
import shlex
import sys
import tempfile
from pathlib import Path
from unittest import mock

import typer
from command_support import objects, run
from format_support import NOUGHTS
from pydantic import BaseModel
from support import ROOT, short_runs

import plyforge as pf
from plyforge.cli.common import app
from plyforge.experiments.verdicts import counted
from plyforge.games import load_rules
from plyforge.learning.learner import METHODS, learner_class
from plyforge.memory.book.learning import RULES
from plyforge.players.kinds import KINDS, agent_class
from plyforge.players.player import COMMON
from plyforge.web.app import ROUTERS

PINNED = Path(__file__).with_suffix(".txt")
API, COMMANDS, GAME_CLASS = (
    (ROOT / "docs" / f"{name}.md").read_text(encoding="utf-8") for name in ("api", "commands", "game-class")
)
BY_NAME = (
    "options",
    "marks",
    "values",
    "terms",
    "longest",
    "first_moves",
    "settings",
    "start",
)  # JSON objects whose keys are a game's own names
NESTED = ("gain", "baseline", "matches")  # those that are a match's result
EXAMPLES = """\
games
check GAME --seconds 0.05
show GAME
perft GAME 2
bench GAME
match GAME random alphabeta:depth=1 --games 4 --sprt 0,10 --out match
tournament GAME random alphabeta:depth=1 --games 2
tune GAME mcts:nodes=2 --vary exploration=0.5,2 --games 2
export GAME match --out games.csv
train GAME --method samuel --games 2 --out run
analyse GAME --player alphabeta:depth=1,eval=run,memory=my.rote --all-moves
analyse GAME --player alphabeta:depth=1 --file games.jsonl
analyse backgammon:cube=true --moves '31, 8/5 6/5' --player best:depth=1
solve GAME --all-moves
tables checkers --pieces 2 --out tables
study GAME --minutes 0.002 --out study
play GAME --player random
serve --no-browser --port 0
records GAME games.jsonl
agree GAME games.jsonl --player random
memory GAME my.rote --eval run
book build GAME games.jsonl --out my.book
book learn GAME my.book games.jsonl
book grow GAME my.book --player alphabeta:depth=1 --positions 1
book show GAME my.book
book export GAME my.book --out lines.jsonl
book reset GAME my.book
reproduce
reproduce alpha-beta --quick --out results"""


def parameters(function):
    plain = [each.replace(annotation=each.empty) for each in inspect.signature(function).parameters.values()]
    text = str(inspect.Signature([each for each in plain if each.name != "self"]))
    return [word.replace(" ", "") for word in re.split(r", (?![^(]*\))", text[1:-1].replace("'", '"')) if word]


def listed_attributes():
    """By class, as docs/api.md lists them."""
    rows = re.findall(r"^\| `([A-Z]\w+)` \| (`.*`) \|$", API, re.MULTILINE)
    table = re.search(r"^\| `Position` \|.*?\n\n", API, re.MULTILINE | re.DOTALL)[0].splitlines()[2:-1]
    rows.append(("Position", " ".join(row.split("|")[1] for row in table)))
    return {name: re.findall(r"`(\w+)", text) for name, text in rows}


def library():
    found = {"plyforge": pf.__all__}
    for name in pf.__all__:
        if inspect.isfunction(value := getattr(pf, name)):
            found[f"{name}()"] = parameters(value)
        elif isinstance(value, type) and issubclass(value, Exception):
            found[f"{name} extends"] = [base.__name__ for base in value.__mro__[1:-3]] or ["Exception"]
    made = {"Control": pf.Control(), "SearchTree": pf.SearchTree(dict.fromkeys(["move", "value", "nodes", "steps"]))}
    for name, listed in listed_attributes().items():
        cls = getattr(pf, name)
        fields = [each.name for each in dataclasses.fields(cls)] if dataclasses.is_dataclass(cls) else []
        found[name] = [each for each in listed if each in fields or hasattr(made.get(name, cls), each)]
        methods = (each for each in listed if inspect.isfunction(getattr(cls, each, None)))
        found |= {f"{name}.{each}()": parameters(getattr(cls, each)) for each in methods}
    return found | {"Record()": [word.removesuffix("=<factory>") for word in parameters(pf.Record)]}


def game_class():
    """The methods and settings in the first column of docs/game-class.md, as far as the source names them."""
    source = "".join(path.read_text(encoding="utf-8") for path in Path(pf.__file__).parent.rglob("*.py"))
    cells = re.findall(r"^\| (`.*?) \|", GAME_CLASS, re.MULTILINE)
    names = dict.fromkeys(name for cell in cells for name in re.findall(r"`(?:with )?(\w+)", cell))
    return {"game class": [name for name in names if name in source and name not in pf.__all__]}


def choices():
    found = {"every player": list(COMMON), "book rules": list(RULES)}
    found |= {f"player {kind}": list(agent_class(kind).options) for kind in KINDS}
    for method in METHODS:
        kind, rules = learner_class(method), load_rules(NOUGHTS)
        found |= {f"method {method} {model}": list(kind.defaults(rules, model)) for model in kind.models}
    return found


def flags(command=None, name="plyforge"):
    if command is None:
        run("--help")  # which adds the commands
        command = typer.main.get_command(app)
    words = [word for each in command.params for word in (*each.opts, *each.secondary_opts) if word.startswith("-")]
    arguments = [each.metavar for each in command.params if each.param_type_name == "argument"]
    found = {f"$ {name}": [*arguments, *words]}
    for word, inner in getattr(command, "commands", {}).items():
        found |= flags(inner, f"{name} {word}")
    return found


def _keys(content, prefix=""):
    for item in content if isinstance(content, list) else [content]:
        for key, value in item.items() if isinstance(item, dict) else ():
            yield prefix + key
            if key not in BY_NAME + NESTED:
                yield from _keys(value, f"{prefix}{key}.")


def json_keys():
    found = {}
    with (
        tempfile.TemporaryDirectory() as folder,
        contextlib.chdir(folder),
        short_runs(),
        mock.patch("plyforge.web.server.Server.run"),
        mock.patch("plyforge.experiments.alpha_beta.run", lambda lab: lab.claim("", "", "", counted("", True))),
    ):
        games = '{"moves": ["0", "3", "1", "4", "2"]}\n{"moves": ["4"], "best": ["0"]}\n{"moves": ["9"]}\n'
        Path("games.jsonl").write_text(games)
        for line in EXAMPLES.splitlines():
            printed = objects(*(NOUGHTS if word == "GAME" else word for word in shlex.split(line)))
            name = f"json {re.match(r'(book )?[a-z]+', line)[0]}"
            found[name] = list(dict.fromkeys([*found.get(name, ()), *_keys(printed)]))
    return found


def _fields(model, prefix=""):
    for name, field in model.model_fields.items():
        yield prefix + name
        for inner in (field.annotation, *getattr(field.annotation, "__args__", ())):
            if isinstance(inner, type) and issubclass(inner, BaseModel):
                yield from _fields(inner, f"{name}.")


def routes():
    found = {}
    for route in (route for router in ROUTERS for route in router.routes):
        kinds = (each.annotation for each in inspect.signature(route.endpoint).parameters.values())
        bodies = [kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)]
        found[f"{min(route.methods)} /api{route.path_format}"] = [name for body in bodies for name in _fields(body)]
    return found


def current():
    return library() | game_class() | choices() | flags() | json_keys() | routes()


def pinned():
    lines = PINNED.read_text(encoding="utf-8").splitlines() if PINNED.exists() else []
    return {name: words.split() for name, _, words in (line.partition(":") for line in lines)}


def _by_place(name, words):
    """The arguments that go by their place."""
    if name.endswith("()"):
        return words[: next((at for at, word in enumerate(words) if word.startswith("*")), len(words))]
    return [word for word in words if name.startswith("$") and not word.startswith("-")]


def broken(old, new):
    """What worked with the old surface, and would not with the new."""
    faults = [f"{name} is gone" for name in old if name not in new]
    for name in old.keys() & new.keys():
        faults += [f"{name} has lost {word}" for word in old[name] if word not in new[name]]
        if _by_place(name, new[name])[: len(places := _by_place(name, old[name]))] != places:
            faults.append(f"{name} takes its arguments in another order")
        added = [word for word in new[name] if name.endswith("()") and word not in old[name]]
        faults += [f"{name} needs {word}" for word in added if word.isidentifier()]
    return sorted(faults)


if __name__ == "__main__":
    surface = current()
    if faults := broken(pinned(), surface):
        sys.exit("\n".join(faults))
    PINNED.write_text("".join(" ".join([f"{name}:", *words]) + "\n" for name, words in surface.items()), "utf-8")
