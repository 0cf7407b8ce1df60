import numpy as np

from plyforge.learning.fitting.shards import averaged


def test_a_weight_is_averaged_over_the_shards_that_moved_it():
    def state(*weights):
        return {"parameters": np.array(weights, np.float32), "counters": np.array([7], np.uint64)}

    merged = averaged(state(1, 1, 1), [state(2, 5, 1), state(4, 1, 1)])
    assert merged["parameters"].tolist() == [3, 5, 1]
    assert merged["counters"].tolist() == [7]
