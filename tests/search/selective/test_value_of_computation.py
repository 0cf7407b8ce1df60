import math

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm
from selective_support import random_tree, steps

from plyforge.search.selective.maxima import maxima
from plyforge.search.selective.normal import capped_gain
from plyforge.search.selective.sets import DISCOUNT

Z = np.linspace(-9, 9, 3601)
WEIGHTS = norm.pdf(Z) * (Z[1] - Z[0])


@pytest.mark.parametrize(("cap", "gain"), [(3, 0.336980), (math.inf, 0.395593)])
def test_the_closed_form_has_its_known_values(cap, gain):
    assert capped_gain(0, 2, 1, cap) == pytest.approx(gain, abs=1e-6)


def test_the_closed_form_matches_quadrature():
    for mean, deviation, threshold, room in np.random.default_rng(0).uniform([-3, 0.2, -3, 0], [3, 4, 3, 5], (30, 4)):
        integral = quad(norm(mean, deviation).sf, threshold, threshold + room)[0]
        assert capped_gain(mean, deviation, threshold, threshold + room) == pytest.approx(integral, abs=1e-10)


def improvement(root, leaf):
    """What expanding a leaf is expected to add to the move played, by redoing minimax for each of its values."""
    changed = {leaf.index: leaf.mean + leaf.deviation * Z}
    values = np.broadcast_arrays(Z, *(move.backed_up(changed) for move in root.children))[1:]
    return WEIGHTS @ (np.max(values, axis=0) - values[np.argmax([move.value for move in root.children])])


@pytest.mark.parametrize("dice", [0, 0.35])
def test_mgss_expands_the_leaf_that_brute_force_values_most(dice):
    checked = 0
    for seed in range(40):
        text = random_tree(seed, dice=dice)
        text = text.replace("(", "(-900, ", 1)  # so that no value is out of range
        for root, chosen, worth in steps("mgss:cost=0.001,replies=false", text)[0]:
            gains = {leaf.index: improvement(root, leaf) for leaf in root.open_leaves()}
            assert worth == pytest.approx(gains[chosen], abs=2e-5)
            assert worth == pytest.approx(max(gains.values()), abs=2e-5)
            checked += 1
    assert checked > 100


@pytest.mark.parametrize("kind", ["mgss", "mgss2", "mgss-sets"])
def test_a_higher_cost_only_shortens_the_same_expansions(kind):
    shortened = 0
    for seed in range(15):
        cheap, dear = ([step[1] for step in steps(f"{kind}:cost={cost}", random_tree(seed))[0]] for cost in (0, 0.05))
        assert dear == cheap[: len(dear)]
        shortened += 0 < len(dear) < len(cheap)
    assert shortened


BARRIER = "max(safe=1 min~2±1(max~0±2(9 0) max~0±2(9 0)))"


def test_only_the_remedies_pass_the_barrier():
    plain = steps("mgss:cost=0", BARRIER)[1]
    assert (plain.move, plain.reason) == ("safe", "no leaf can change the move")
    assert steps("mgss-sets:cost=0", BARRIER)[1].move == "b"
    deceptive = "max(min~2±1(max~9±1(0 0) max~9±1(9 9)) -900 min~2±1(max~1±1(1 1) max~1±1(1 1)))"
    assert steps("mgss:cost=9,fallback=true", deceptive)[1].nodes > steps("mgss:cost=9", deceptive)[1].nodes == 3


def best_set(node, way, threshold, refined):
    """(chance, rate, work, pick), as the definition has it."""
    if node.closed:
        return None
    if not node.children:
        z = (threshold - way * node.mean) / node.deviation
        gain = node.deviation * (norm.pdf(z) - z * norm.sf(z))
        return (norm.sf(z), norm.sf(z) / gain, node.moves, node.index) if z < 7 else None
    if node.sign == way:
        return max(
            filter(None, (best_set(child, way, threshold, refined) for child in node.children)), key=score, default=None
        )
    parts = [best_set(child, way, threshold, refined) for child in node.children if way * child.value <= threshold]
    if None in parts:
        return None
    chances, rates, works, _ = zip(*parts, strict=True)
    rooms = [way * child.value - threshold for child in node.children if way * child.value > threshold]
    discount, cap = (math.exp(-DISCOUNT), 1 / min(rooms, default=math.inf)) if refined else (1, 0)
    return discount * math.prod(chances), cap + sum(rates), sum(works), min(parts)[3]


def score(found):
    return found[0] / (found[1] * found[2])


@pytest.mark.parametrize("refined", [False, True])
def test_set_values_match_their_definition(refined):
    checked = 0
    spec = "mgss-sets:cost=0" + ("" if refined else ",caps=false,discount=0")
    for seed in range(25):
        for root, chosen, worth in steps(spec, random_tree(seed).replace("(", "(-900, ", 1))[0]:
            best, second = sorted(root.children, key=lambda move: -move.value)[:2]
            sets = [
                best_set(m, -1, -second.value, refined) if m is best else best_set(m, 1, best.value, refined)
                for m in root.children
            ]
            wanted = max(filter(None, sets), key=score)
            assert (chosen, worth) == (wanted[3], pytest.approx(score(wanted), rel=0.01))
            checked += 1
    assert checked > 150


def test_expected_maxima():
    g = maxima()
    assert [g.best(r, -math.inf) for r in (1, 2, 3, 10)] == pytest.approx([0, 0.5642, 0.8463, 1.5388], abs=1e-4)
    for r, seen in [(1, 0.3), (2, -1), (7, 1.5), (40, 2)]:
        one_more = WEIGHTS @ [g.best(r - 1, max(seen, z)) for z in Z]
        assert one_more == pytest.approx(g.best(r, seen), abs=1e-4)
        assert g.inverse(r, g.best(r, seen)) == pytest.approx(seen)
    assert g.inverse(3, 0.8) == -math.inf


def mgss2_value(node, centre, seen):
    unseen = node.moves - len(seen)
    z = (max((node.sign * value for value in seen), default=-math.inf) - centre) / node.deviation
    return node.sign * (centre + node.deviation * maxima().best(unseen, z))


def test_mgss2_values_are_expected_maxima_and_its_gains_match_quadrature():
    partial = whole = gains = 0
    for seed in range(30):
        centres = {}
        for root, chosen, worth in steps("mgss2:cost=0.0001", random_tree(seed).replace("(", "(-900, ", 1))[0]:
            for node in list(root.walk())[1:]:
                if not node.children and not node.closed:
                    centres[node.index] = node.sign * node.value - node.deviation * maxima().best(node.moves, -math.inf)
                elif node.children:
                    seen = [child.value for child in node.children]
                    assert node.value == pytest.approx(mgss2_value(node, centres[node.index], seen))
                    partial = partial + (len(seen) < node.moves)
                    whole = whole + (len(seen) == node.moves)
            for move in (move for move in root.children if move.index == chosen):
                centre = centres[chosen]
                seen = [child.value for child in move.children]
                after = np.array(
                    [mgss2_value(move, centre, [*seen, move.sign * (centre + move.deviation * z)]) for z in Z]
                )
                rival = max(other.value for other in root.children if other is not move)
                change = rival - after if move.value == root.value else after - rival
                assert worth == pytest.approx(WEIGHTS @ np.maximum(change, 0), abs=3e-4)
                gains += 1
    assert min(partial, whole, gains) > 30
