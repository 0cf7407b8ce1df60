"""Picking moves by rank, and the counts of the history heuristic."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from plyforge.search.ordering import HISTORY_LIMIT_BITS, MOST_SORTED, pick_next, update_history

quick = settings(max_examples=100, derandomize=True, deadline=None)


@quick
@given(st.lists(st.integers(-9, 9), max_size=2 * MOST_SORTED))
def test_every_move_is_picked_once_and_the_first_in_order(given_ranks):
    count = len(given_ranks)
    moves = np.arange(count)
    ranks = np.array(given_ranks, np.int64)
    picked = [pick_next(moves, ranks, index, count) for index in range(count)]
    assert sorted(picked) == list(range(count))
    assert [given_ranks[move] for move in picked] == ranks.tolist()
    assert ranks[:MOST_SORTED].tolist() == sorted(given_ranks, reverse=True)[:MOST_SORTED]


@quick
@given(st.lists(st.tuples(st.integers(-2000, 2000), st.integers(1, 100)), max_size=8))
def test_a_history_count_stays_within_its_limit(runs):
    counts = np.zeros(1, np.int64)
    for bonus, times in runs:
        for _ in range(times):
            update_history(counts, 0, bonus)
        assert abs(counts[0]) <= 1 << HISTORY_LIMIT_BITS
