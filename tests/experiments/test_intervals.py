import statistics

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.special import stdtrit

from plyforge.experiments.intervals import Interval, difference, interval

SAMPLES = st.lists(st.integers(0, 20).map(lambda wins: wins / 20), min_size=2, max_size=6)


def test_an_interval_by_students_t():
    assert interval([1, 2, 3]) == pytest.approx((2, 2 - 4.3027 / 3**0.5, 2 + 4.3027 / 3**0.5), abs=1e-4)
    assert f"{Interval(0.5, 0.25, 0.75):.0%}, {interval([2]):.1f}" == "50% (25% to 75%), 2.0"


@pytest.mark.filterwarnings("error")
@settings(max_examples=50, derandomize=True, deadline=None)
@given(SAMPLES, SAMPLES)
def test_a_difference_follows_welchs_formula(first, second):
    gap = statistics.fmean(first) - statistics.fmean(second)
    errors = [statistics.variance(sample) / len(sample) for sample in (first, second)]
    margin = 0.0
    if sum(errors):
        freedom = sum(errors) ** 2 / (errors[0] ** 2 / (len(first) - 1) + errors[1] ** 2 / (len(second) - 1))
        margin = stdtrit(freedom, 0.975) * sum(errors) ** 0.5
    assert difference(first, second) == pytest.approx((gap, gap - margin, gap + margin), abs=1e-9)
