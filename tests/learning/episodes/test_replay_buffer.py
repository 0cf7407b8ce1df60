import itertools

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from plyforge.learning.episodes.replay_buffer import ReplayBuffer


def examples(numbers):
    column = np.array(numbers, np.uint64)
    return {"states": np.stack([column, column + 1], axis=1), "priors": column.astype(np.float32) / 2}


@settings(max_examples=50, derandomize=True, deadline=None)
@given(st.integers(1, 8), st.lists(st.integers(0, 20), max_size=6))
def test_it_holds_the_latest_examples_even_if_it_is_restored_at_every_step(capacity, sizes):
    buffer = ReplayBuffer(capacity, examples([]))
    numbers = itertools.count()
    for size in sizes:
        restored = ReplayBuffer(capacity, examples([]))
        restored.restore(buffer.tensors(), buffer.added)
        buffer = restored
        buffer.add(examples(list(itertools.islice(numbers, size))))
    held = buffer["states"][:, 0].tolist()
    assert sorted(held) == list(range(sum(sizes)))[-capacity:]
    for name, column in examples(held).items():
        assert np.array_equal(buffer[name], column)
