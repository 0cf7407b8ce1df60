"""Searches and reviews say what is so."""

import base64
import json
import random

import pytest
from playwright.sync_api import expect
from support import engine
from web_support import result

import plyforge as pf

TEXTBOOK = {"kind": "alphabeta", "depth": 6, "switches": {"quiescence": False, "table": False, "ordering": False}}
OPERA = "e4 e5 Nf3 d6 d4 Bg4 dxe5 Bxf3 Qxf3 dxe5 Bc4 Nf6 Qb3 Qe7 Nc3 c6 Bg5 b5 Nxb5 cxb5 Bxb5+ Nbd7 O-O-O Rd8"
BLUNDERS = "e4 e5 Nf3 Nc6 Bc4 Nd4 Nxe5 Qg5 Nxf7 Qxg2 Rf1 Qxe4+ Be2 Nf3#"


def random_tree(generator, depth):
    if not depth or (depth < 3 and generator.random() < 0.15):
        return generator.randint(-9, 9)
    return [random_tree(generator, depth - 1) for _ in range(generator.randint(1, 3))]


def plain_alpha_beta(tree, path, alpha, beta, visited):
    """Negamax, which notes each node that it enters by its path."""
    visited.append(path)
    if isinstance(tree, int):
        return -tree if len(path) % 2 else tree
    best = -float("inf")
    for place, child in enumerate(tree):
        best = max(best, -plain_alpha_beta(child, (*path, place), -beta, -max(alpha, best), visited))
        if best >= beta:
            break
    return best


def entered(found):
    paths = {0: ()}
    for node in found["nodes"][1:]:
        elder = [each for each in found["nodes"][: node["id"]] if each["parent"] == node["parent"]]
        paths[node["id"]] = (*paths[node["parent"]], len(elder))
    return [(), *(paths[step["node"]] for step in found["steps"] if step["action"] == "enter")]


def test_the_textbook_form_visits_the_nodes_of_a_plain_alpha_beta(client):
    generator = random.Random(0)
    known = [[[3, 5], [2, 9]], [[[[5, 6], [7, 4, 5]], [[3]]], [[[6], [6, 9]], [[7]]], [[[5]], [[9, 8], [6]]]]]
    for tree in known + [random_tree(generator, generator.randint(3, 4)) for _ in range(200)]:
        found = result(client, "/api/tree", {"tree": json.dumps(tree), "player": TEXTBOOK})
        visited = []
        assert found["value"] == plain_alpha_beta(tree, (), -float("inf"), float("inf"), visited)
        assert entered(found) == visited, tree


def test_metareasoning_ends_on_its_last_gain_and_its_cost(client):
    line = {"game": "chess", "moves": OPERA.split()[:14]}
    found = result(client, "/api/tree", {"line": line, "player": {"kind": "mgss", "nodes": 20_000}})
    assert sum("gain" in step["text"] for step in found["steps"]) > 3
    assert "against a cost of" in found["steps"][-1]["text"]


def reviewed(client, game, moves, seconds=0.05):
    return result(client, "/api/review", {"game": game, "moves": moves, "player": {"time": seconds}})


def losses_by(judge, end, plies):
    """In the judge's values."""
    line = end.line()
    with pf.player(judge).start(end.rules) as seat:
        before, after = ([seat.think(line[ply + later]) for ply in plies] for later in (0, 1))
    return [old.value + new.value for old, new in zip(before, after, strict=True)]


def test_a_review_repeats_itself_and_stockfish_confirms_its_blunders(client):
    rows = reviewed(client, "chess", BLUNDERS.split())
    assert rows == reviewed(client, "chess", BLUNDERS.split())
    marked = [row["ply"] for row in rows if row["mark"] in ("?", "??")]
    assert BLUNDERS.split().index("Nxf7") in marked
    stockfish = pf.player("uci", cmd=engine("stockfish"), depth=14)
    assert min(losses_by(stockfish, pf.position("chess", moves=BLUNDERS), marked)) > 0.5


def test_gnubg_confirms_the_blunders_of_a_review(client):
    engine("gnubg")
    generator = random.Random(4)
    end = pf.position("backgammon")
    while end.ply < 16:
        end = end.play(generator.choice(end.codes))
    marked = [row["ply"] for row in reviewed(client, "backgammon", end.history) if row["mark"]]
    assert marked
    for ply in marked:
        values = pf.analyse(end.line()[ply], "gnubg:plies=0", all_moves=True).values
        assert max(values.values()) - values[end.history[ply]] > 0.04


def test_a_move_after_a_record_is_a_variation(tab, tmp_path):
    (file := tmp_path / "one.pgn").write_text('[Event "Club"]\n[White "A"]\n\n1. f3 (1. e4) e5 {wise} 0-1\n')
    page = tab.open("analyse", "chess").page
    tab.load_file(file)
    expect(page.locator("#toast")).to_contain_text("without variations")
    tab.click("g2", "g4")
    tab.expect_move("g4")
    tab.press("Back to the game")
    expect(page.locator(".about")).to_contain_text("Black wins")
    assert all(kept in tab.saved(tmp_path).read_text() for kept in ('[Event "Club"]', "wise", "0-1"))
    page.get_by_label("Evaluator").select_option("eval zero")
    page.reload()
    expect(page.get_by_label("Evaluator")).to_have_value("eval zero")


@pytest.mark.parametrize(("asked", "numbers"), [({"first": 400}, [401]), ({"find": "PLAYER x377"}, [378])])
def test_any_game_of_a_long_file_can_be_found(client, asked, numbers):
    text = "".join(f'[White "Player x{number}"]\n\n1. e4 *\n\n' for number in range(401))
    upload = {"game": "chess", "name": "many.pgn", "content": base64.b64encode(text.encode()).decode()}
    assert [game["number"] for game in result(client, "/api/records/read", upload | asked)["games"]] == numbers


def test_a_position_is_solved_on_the_page(tab):
    tab.open("analyse", "Kalah:pits=2,seeds=2").page.wait_for_selector(".line")
    tab.press("Solve")
    expect(tab.page.locator(".proof")).to_contain_text("With best play")
