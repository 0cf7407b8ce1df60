"""Groups and territory, which are kept up by clever means, against plain searches of the board."""

import numpy as np
import pytest
from support import DESIGNED, GO, HEX, random_line

from plyforge.evaluation.local.groups import BLOCK, BLOCKS, BUCKETS, NEAR, SIZES, STONE
from plyforge.evaluation.local.model import LocalNetwork
from plyforge.games import load_rules


def followed(game):
    """For positions of a game with the first player to move: the tracker that has seen them, and the neighbours."""
    model = LocalNetwork.untrained(load_rules(game), 0)
    geometry = model.wiring.geometry
    neighbours = [
        [cell for cell in row if cell >= 0] for row in geometry.boards[0].beside(geometry.neighbours).tolist()
    ]
    evaluator = model.evaluator()
    for position in random_line(game, 2, 150)[6:]:
        if position.turn == 0 and not position.over:
            evaluator.evaluate(position.rules.record(position.state))
            yield evaluator.first_tracker, neighbours


def distances(colours, neighbours, colour):
    """The steps through empty cells from that colour's nearest stone."""
    found = {cell: 0 for cell, held in enumerate(colours) if held == colour}
    queue = list(found)
    for cell in queue:
        for near in neighbours[cell]:
            if colours[near] == 0 and near not in found:
                found[near] = found[cell] + 1
                queue.append(near)
    return [found.get(cell, np.inf) for cell in range(len(colours))]


def features_of(tracker, cell):
    """The colour, block and index of each of a cell's features."""
    slots = tracker.slots.array["index"][tracker.first_slot[cell] :][:2] - tracker.group_index
    return [tuple(map(int, np.unravel_index(slot - 1, (2, BLOCKS, BLOCK)))) for slot in slots if slot]


@pytest.mark.parametrize("game", [GO, HEX])
def test_each_cell_knows_its_group_or_those_beside_it(game):
    largest = 0
    for tracker, neighbours in followed(game):
        colours = tracker.colours.tolist()[:-1]
        groups = {}
        for cell in np.flatnonzero(colours).tolist():
            stones = [cell]
            for stone in stones:
                stones += [near for near in neighbours[stone] if colours[near] == colours[cell] and near not in stones]
            groups[cell] = frozenset(stones)
            ((colour, block, index),) = features_of(tracker, cell)
            assert (colour + 1, block) == (colours[cell], STONE)
            if game == GO:
                liberties = {near for stone in stones for near in neighbours[stone] if colours[near] == 0}
                assert divmod(index % SIZES**2, SIZES) == (
                    BUCKETS[min(len(stones), 15)],
                    BUCKETS[min(len(liberties), 15)],
                )
            else:
                rows, columns = np.divmod(stones, 9)
                gaps = rows.min(), columns.min(), 8 - columns.max(), 8 - rows.max()
                assert index == np.ravel_multi_index([max(NEAR - gap, 0) for gap in gaps], [NEAR + 1] * 4)
            largest = max(largest, len(stones))
        for cell in set(range(len(colours))) - groups.keys():
            counts = [len({groups[near] for near in neighbours[cell] if colours[near] == each}) for each in (1, 2)]
            wanted = [(colour, min(count, 2)) for colour, count in enumerate(counts) if count]
            assert [feature[:2] for feature in features_of(tracker, cell)] == wanted
    assert largest > 10


@pytest.mark.parametrize("game", [GO, DESIGNED["amazons"]])
def test_each_empty_cell_knows_who_can_come_and_who_is_first(game):
    met = set()
    for tracker, neighbours in followed(game):
        colours = tracker.colours.tolist()[:-1]
        slots = tracker.first_slot[: len(colours)] + 2 * (tracker.group_index >= 0)
        features = tracker.slots.array["index"][slots] - tracker.territory_index
        steps = zip(distances(colours, neighbours, 1), distances(colours, neighbours, 2), strict=True)
        for feature, colour, (first, second) in zip(features.tolist(), colours, steps, strict=True):
            bits = [first < np.inf, second < np.inf, min(first, second) <= 2, first < second, second < first]
            assert feature == (0 if colour else sum(bit << place for place, bit in enumerate(bits)))
            met.add(feature)
    assert len(met) > 5
