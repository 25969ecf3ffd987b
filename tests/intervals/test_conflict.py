"""The conflict between masses on intervals."""

from belieflib import IntervalMass, conflict


def test_only_intervals_with_no_common_point_conflict():
    first = IntervalMass({(0, 1): 0.5, (3, 4): 0.5})
    second = IntervalMass({(1, 2): 0.25, (0, 9): 0.75})
    assert conflict(first, second) == 0.125
