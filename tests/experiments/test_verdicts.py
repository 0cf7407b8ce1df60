from plyforge.experiments.intervals import Interval
from plyforge.experiments.verdicts import above, all_of, any_of, below, counted


def test_only_a_whole_interval_settles_a_claim():
    figures = Interval(3, 2, 4), Interval(1.5, 0.5, 2.5), Interval(0, -0.5, 0.5), Interval(3, 3, 3)
    assert [above("it", figure, 1).verdict for figure in figures] == ["holds", "inconclusive", "fails", "inconclusive"]
    assert [below("it", figure, 1).verdict for figure in figures] == ["fails", "inconclusive", "holds", "inconclusive"]


def test_parts_combine():
    holds, fails, unsure = counted("a", True), counted("b", False), above("c", Interval(1, 0, 2), 1)
    assert [all_of(holds, other).verdict for other in (holds, unsure, fails)] == ["holds", "inconclusive", "fails"]
    assert [any_of(fails, other).verdict for other in (holds, unsure, fails)] == ["holds", "inconclusive", "fails"]
    assert all_of(holds, holds, unsure).rule == "a, and c is above 1"


def test_the_best_of_many_needs_a_wider_interval():
    lucky = Interval(2.1, 0.1, 4.1)
    assert [above("it", lucky.among(tries), 0).verdict for tries in (1, 10)] == ["holds", "inconclusive"]
