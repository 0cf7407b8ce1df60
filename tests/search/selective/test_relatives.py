import itertools
import math

import numpy as np
import pytest
from selective_support import agent_for, random_tree, steps, true_value

from plyforge.search.agent import Request
from plyforge.search.selective.conspiracy import NEVER
from plyforge.search.trees import typed


def bounds(agent, node):
    return -agent.hope_of(node.index, -1), agent.hope_of(node.index, 1)


@pytest.mark.parametrize("options", ["", ",alternate=true"])
def test_with_valid_bounds_bstar_holds_the_truth_and_stops_at_separation(options):
    for seed in range(25):
        text = random_tree(seed, honest=True)
        separated = []
        start, _ = typed(text)

        def check(agent, root, start=start, separated=separated):
            pending = [(root, start)]
            for node, position in pending:
                low, high = bounds(agent, node)
                assert low - 1e-9 <= true_value(position) <= high + 1e-9
                pending += [(child, position.play(child.move)) for child in node.children]
            moves = [bounds(agent, move) for move in root.children]
            separated.append(any(all(m[0] >= other[1] for other in moves if other is not m) for m in moves))

        analysis = steps(f"bstar:width=1{options}", text, check)[1]
        assert separated[-1] and not any(separated[:-1])
        assert true_value(start.after(analysis.move)) == true_value(start)


def test_bstar_out_of_budget_plays_the_greatest_midpoint():
    text = "max(a=min~3±1(max~2±0.5(2 2) max~2.1±4(0 0)) b=min~1.5±1(1 1))"
    assert steps("bstar:width=1", text, nodes=2)[1].move == "a"
    assert steps("bstar:width=1", text, nodes=4)[1].move == "b"  # a is worth 2, but lies within -1.9 and 2.5


@pytest.mark.parametrize("palay", [False, True])
def test_pbstar_chances_lie_within_0_and_1_and_fall_as_the_target_rises(palay):
    uncertain = []

    def check(agent, root):
        for node, way in itertools.product(root.children, (1, -1)):
            chances = [agent.promise(node.index, way, target) for target in np.linspace(-16, 16, 33)]
            assert chances == sorted(chances, reverse=True) and 0 <= chances[-1] <= chances[0] <= 1
            uncertain.extend(chance for chance in chances if 0 < chance < 1 and node.children)

    for seed in range(8):
        steps(f"pbstar:palay={palay}", random_tree(seed), check)
    assert len(uncertain) > 100


def test_palays_backup_matches_sampling():
    generator = np.random.default_rng(0)
    compared = []

    def check(agent, root):
        drawn = {leaf.index: generator.uniform(leaf.value, bounds(agent, leaf)[1], 20_000) for leaf in root.leaves()}
        for move in (move for move in root.children if move.children and not move.closed):
            target = (move.value + bounds(agent, move)[1]) / 2 + 1e-9
            compared.append((agent.promise(move.index, 1, target), np.mean(move.backed_up(drawn) >= target)))

    for seed in range(10):
        steps("pbstar:palay=true,threshold=0.05", random_tree(seed), check)
    assert len(compared) > 30
    np.testing.assert_allclose(*zip(*compared, strict=True), atol=0.02)


def test_pbstar_without_optimism_stops_at_once():
    analysis = steps("pbstar", "max(min~3±0(1 2) min~3±0(5 6) min~1±0(7 8))")[1]
    assert (analysis.nodes, analysis.move) == (3, "a")


def path_weights(node, positive, power):
    if node.closed:
        return {}
    if not node.children:
        return {node.index: 0}
    weights = {}
    for child in node.children:
        gap = abs(math.log(positive(node.value) / positive(child.value)))
        edge = math.log(len(node.children)) + (power - 1) * gap if power else 0.05 + gap
        edge = edge if node.sign else -math.log(child.probability)
        weights |= {leaf: edge + rest for leaf, rest in path_weights(child, positive, power).items()}
    return weights


@pytest.mark.parametrize(("power", "dice"), [(0, 0), (10, 0), (0, 0.3)])
def test_rivest_expands_the_end_of_the_lightest_path_and_solves_the_game(power, dice):
    for seed in range(15):
        text = random_tree(seed, dice=dice)
        start, _ = typed(text)
        taken, analysis = steps(f"rivest:power={power}" if power else "rivest", text)
        for root, chosen, worth in taken:
            reach = start.rules.facts.max_result
            weights = path_weights(root, lambda value, reach=reach: 512 + 511 * value / reach, power)
            assert worth == pytest.approx(weights[chosen]) == min(weights.values())
        assert analysis.exact and analysis.value == pytest.approx(true_value(start))


def test_rivest_with_a_large_power_follows_the_principal_variation():
    followed = 0
    for seed in range(15):
        for node, chosen, _ in steps("rivest:power=1e9", random_tree(seed))[0]:
            while node.children:
                node = next(child for child in node.children if child.value == node.value)
            assert node.closed or node.index == chosen
            followed += not node.closed
    assert followed > 50


def test_the_textbook_conspiracy_numbers():
    position, _ = typed("max(min~3(max~5(0) max~2(0)) min~3(max~3(0) max~4(0)))")
    agent = agent_for("conspiracy:grain=1", position)
    agent.think(position, Request(nodes=6))
    assert agent.nodes.array["count"][:3].tolist() == [2, 2, 2]
    assert [agent.number(0, float(target)) for target in range(1, 7)] == [2, 1, 0, 1, 1, 2]


def fewest_conspirators(root, target):
    way = 1 if target > round(root.value) else -1
    leaves = [leaf.index for leaf in root.open_leaves()]
    for count in range(len(leaves) + 1):
        for chosen in itertools.combinations(leaves, count):
            if way * round(root.backed_up(dict.fromkeys(chosen, target))) >= way * target:
                return count
    return NEVER


def test_conspiracy_numbers_match_brute_force_and_grow_with_the_distance():
    seen = set()

    def check(agent, root):
        now = round(root.value)
        for way in (1, -1) if len(root.open_leaves()) <= 6 and abs(now - agent.middle) < 10 else ():
            numbers = [agent.number(0, float(now + way * step)) for step in (1, 2, 4)]
            assert numbers == sorted(numbers) == [fewest_conspirators(root, now + way * step) for step in (1, 2, 4)]
            seen.update(numbers)

    for seed in range(12):
        steps("conspiracy:grain=1", random_tree(seed), check)
    assert seen >= {1, 2, 3, NEVER}


def test_conspiracy_stops_at_its_threshold():
    text = random_tree(3, depth=5)
    low, high = (steps(f"conspiracy:threshold={threshold}", text)[1] for threshold in (2, 50))
    assert low.reason == "the value is settled" and low.nodes < high.nodes
