"""Cutting a sample of values into levels."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from plyforge.evaluation.quantising import even_cuts, natural_cuts

SAMPLES = st.lists(st.integers(-20, 20), min_size=1, max_size=60).map(np.array)
quick = settings(max_examples=100, derandomize=True, deadline=None)


@pytest.mark.parametrize("cut", [natural_cuts, even_cuts])
@quick
@given(SAMPLES, st.integers(2, 12))
def test_no_level_is_empty_and_no_value_lies_on_a_cut(cut, sample, levels):
    cuts = cut(sample, levels)
    assert cuts == sorted(set(cuts)) and len(cuts) < levels
    assert set(np.searchsorted(cuts, sample)) == set(range(len(cuts) + 1))
    assert not np.isin(sample, cuts).any()


@quick
@given(SAMPLES, st.integers(2, 12))
def test_natural_cuts_use_as_many_levels_as_they_can(sample, levels):
    assert len(natural_cuts(sample, levels)) + 1 == min(levels, len(set(sample)))
