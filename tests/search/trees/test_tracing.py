import json
from xml.etree import ElementTree

import pytest
from selective_support import random_tree, true_value
from support import position

from plyforge import PlyforgeError
from plyforge.players.player import player
from plyforge.search.trees import traced, typed

TEXTBOOK = "alphabeta:depth=9,table=false,ordering=false"
FIXED = ("id", "parent", "move", "ply", "kind", "probability", "result")


def trace(spec, start, most_nodes=500):
    seat = player(spec).start(start.rules)
    return traced(seat.agent, start, seat.request, most_nodes, spec)


def test_the_textbook_cut_off():
    _, tree = trace(TEXTBOOK, typed("[[3, 12, 8], [2, 4, 6], [14, 5, 2]]").position)
    nodes = {node["move"]: node for node in tree.nodes}
    assert [name for name, node in nodes.items() if node["state"] == "pruned"] == ["b2", "b3"]
    assert [nodes["b"][key] for key in ("value", "bound", "alpha", "skipped", "order")] == [2, "upper", 3, 2, 5]
    assert [name for name, node in nodes.items() if node.get("best")] == [None, "a", "a1"]


@pytest.mark.parametrize(("spec", "dice"), [(TEXTBOOK, 0), ("star2:depth=9", 0.3)])
def test_every_value_and_bound_is_true(spec, dice):
    bounds = 0
    for seed in range(20):
        positions = [typed(random_tree(seed, dice=dice)).position]
        _, tree = trace(spec, positions[0])
        for node in tree.nodes[1:]:
            positions.append(positions[node["parent"]].after(node["move"]))
        for node, there in zip(tree.nodes, positions, strict=True):
            if node["state"] == "done":
                error = true_value(there) - node["value"]
                assert node.get("bound") == "upper" or error > -1e-4
                assert node.get("bound") == "lower" or error < 1e-4
                bounds += "bound" in node
    assert bounds > 20


SPECS = [
    "alphabeta:depth=3",
    "pvs:nodes=30000",
    "mcts:nodes=500",
    "mgss-sets:nodes=900",
    "mgss2:nodes=90",
    "bstar:nodes=300",
]


@pytest.mark.parametrize("spec", [*SPECS, "best:level=3,eval=builtin", "random"])
@pytest.mark.parametrize("most_nodes", [3, 60, 2000])
def test_tracing_changes_nothing_and_the_steps_lead_to_the_tree(spec, most_nodes):
    start = position("othello", moves="f5 d6 c3 d3")
    (analysis, tree) = trace(spec, start, most_nodes)
    plain = player(spec).start(start.rules).think(start)
    assert (analysis.lines, analysis.nodes) == (plain.lines, plain.nodes)
    data = json.loads(json.dumps(tree.as_dict(), allow_nan=False))
    assert (data["move"], data["searched"], data["format"]) == (plain.move, plain.nodes, 1)
    assert min(most_nodes, 2 if spec == "random" else 1 + len(start.codes)) <= len(data["nodes"]) <= most_nodes
    assert data["truncated"] or most_nodes > 3 or spec == "random"
    shown = [{key: node[key] for key in FIXED if key in node} | {"state": "unseen"} for node in data["nodes"]]
    for change in (change for step in data["steps"] for change in step["changes"]):
        merged = shown[change["id"]] | change
        shown[change["id"]] = {key: value for key, value in merged.items() if value is not None or key in FIXED}
    assert shown == data["nodes"]
    assert plain.move in "".join(ElementTree.fromstring(tree.svg()).itertext())


def test_a_traced_agent_goes_on_as_an_untraced_one():
    first = position("othello", moves="f5 d6")
    second = position("othello", moves="f5 d6 c3 d3")
    one, other = (player("alphabeta:depth=5").start(first.rules) for _ in range(2))
    traced(one.agent, first, one.request), other.think(first)
    assert one.think(second).nodes == other.think(second).nodes


def test_a_selective_tree_accounts_for_every_node_and_says_why():
    analysis, tree = trace("mgss-sets:nodes=5000,cost=1e-6", position("othello", moves="f5 d6 c3 d3"), 80)
    assert len(tree.nodes) - 1 + sum(node.get("hidden", 0) for node in tree.nodes) >= analysis.nodes > 80
    assert all(node["gain"] > 1e-6 for node in tree.nodes[1:] if "order" in node)
    assert analysis.reason in tree.steps[-1]["text"]


def test_saving_keeps_text_as_text(tmp_path):
    start = typed("(1 2)").position
    seat = player("alphabeta:depth=1").start(start.rules)
    _, tree = traced(seat.agent, start, seat.request, name="<b>&\0")
    for name in ("tree.SVG", "tree.json"):
        tree.save(tmp_path / name)
    assert "<b>&" in "".join(ElementTree.parse(tmp_path / "tree.SVG").getroot().itertext())
    assert json.loads((tmp_path / "tree.json").read_text())["search"] == "<b>&\0"
    with pytest.raises(PlyforgeError, match=".json or .svg"):
        tree.save(tmp_path / "tree.png")
