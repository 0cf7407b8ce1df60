"""The tree that a search looks at, of a real position or of one that is typed."""

import dataclasses
import re
from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field

from plyforge.errors import PlyforgeError
from plyforge.game import hooks
from plyforge.game.position import Position
from plyforge.players.kinds import agent_class
from plyforge.players.player import player
from plyforge.search.trees import traced, typed
from plyforge.web import limits
from plyforge.web.jobs import Job
from plyforge.web.lines import Line, label_of
from plyforge.web.players import Choice, RequestBody, kinds
from plyforge.web.site import CurrentSite

OTHER_ROOT = re.compile(r"\s*(min|chance)\b(?!\s*=)", re.IGNORECASE)
STEM = "the_root"

router = APIRouter()


class Search(RequestBody):
    player: Choice
    line: Line | None = None
    tree: Annotated[str, Field(max_length=limits.TEXT)] | None = None


def _fitting(choice: Choice, root: Position) -> Choice:
    """A search that knows no chance gives way to its nearest kin that does."""
    if not root.rules.facts.has_chance or agent_class(choice.kind).handles_chance:
        return choice
    kind = "expectiminimax" if choice.kind == "minimax" else "star1"
    switches = {name: on for name, on in choice.switches.items() if name in kinds()[kind]["switches"]}
    return choice.model_copy(update={"kind": kind, "switches": switches, "cost": None})


def _without_stem(tree: dict[str, Any]) -> dict[str, Any]:
    """The tree below a root that has only one move."""

    def lowered(node: dict[str, Any]) -> dict[str, Any]:
        return node | {key: node[key] - 1 for key in ("id", "parent", "ply", "node") if key in node}

    nodes = [lowered(node) for node in tree["nodes"][1:]]
    nodes[0] |= {"parent": None, "move": None}
    move = tree["pv"][1] if len(tree["pv"]) > 1 and nodes[0]["kind"] != "chance" else None
    steps = []
    for step in tree["steps"]:
        changes = [lowered(change) for change in step["changes"] if change["id"]]
        text = step["text"].replace(f" and play {STEM}", f" and play {move}" if move else "").replace(STEM, "the root")
        steps.append(step | {"node": max(step["node"] - 1, 0), "changes": changes, "text": text})
    return tree | {"nodes": nodes, "steps": steps, "move": move, "pv": tree["pv"][1:], "player": "MIN"}


def _with_labels(tree: dict[str, Any], root: Position) -> dict[str, Any]:
    positions = [root]
    for node in tree["nodes"][1:]:
        node["label"] = label_of(positions[node["parent"]], node["move"])
        positions.append(positions[node["parent"]].after(node["move"]))
    labels = {node["move"]: node["label"] for node in tree["nodes"][1:] if node["label"] != node["move"]}
    if labels and root.rules.has(hooks.MOVE_NAME):  # a bare number in a sentence may be no move
        for step in tree["steps"]:
            node = tree["nodes"][step["node"]]
            own = labels | {node["move"]: node.get("label")}
            step["text"] = "".join(own.get(word) or word for word in re.split(r"(\W)", step["text"]))
    return tree | {"label": label_of(root, tree["move"])}


@router.post("/tree")
def tree(site: CurrentSite, asked: Search) -> dict[str, Any]:
    if (asked.line is None) == (asked.tree is None):
        raise PlyforgeError("There must be one thing to search. Give either line or tree.")
    asked.player.player(site.folder)

    def work(job: Job) -> dict[str, Any]:
        choice = asked.player
        has_stem = bool(OTHER_ROOT.match(asked.tree or ""))  # searches begin at a choice of MAX's
        if asked.line:
            root = site.games.position(asked.line)
            chosen = choice.player(site.folder)
        else:
            root, model = typed(f"max({STEM}={asked.tree})" if has_stem else asked.tree or "")
            choice = _fitting(choice, root).model_copy(update={"depth": choice.depth and choice.depth + has_stem})
            chosen = choice.player(site.folder)
            chosen = chosen if choice.kind in ("mcts", "random") else player(chosen, eval=model)
        with chosen.start(root.rules) as seat:
            seat.warm_up()
            job.control.stop_after(limits.TREE_SECONDS)  # a time in the request would make a textbook search deepen
            request = dataclasses.replace(seat.request, always_search=True, control=job.control)
            found = traced(seat.agent, root, request, limits.TREE_NODES, choice.kind)[1].as_dict()
        if asked.line:
            return _with_labels(found, root)
        return _without_stem(found) if has_stem else found

    return site.jobs.run(work)
