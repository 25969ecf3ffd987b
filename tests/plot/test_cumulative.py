"""The plot of cumulative Bel and Pl."""

import math

import pytest

from belieflib import IntervalMass, Mass, UsageError

Figure = pytest.importorskip("matplotlib.figure").Figure
plot = pytest.importorskip("belieflib.plot")


@pytest.mark.parametrize(
    "masses",
    [{(1, 3): 0.5, (2, math.inf): 0.25, (): 0.25}, {(2, 2): 1}, {...: 1}, {(): 1}],
)
def test_the_curves_are_bel_and_pl(masses):
    mass = IntervalMass(masses)
    ax = plot.cumulative(mass, ax=Figure().add_subplot())
    for line, view in zip(ax.lines, (mass.pl, mass.bel), strict=True):
        assert line.get_drawstyle() == "steps-post"
        assert list(line.get_ydata()) == [view((-math.inf, x)) for x in line.get_xdata()]


def test_the_legend_gives_the_conflict_and_the_cut():
    ax = plot.cumulative(IntervalMass({(0, 1): 0.75, (): 0.25}, tail=1e-6), ax=Figure().gca())
    assert ax.get_legend().get_title().get_text() == "m(∅) = 0.25\nTails cut: 1e-06"


def test_a_mass_on_labels_is_refused():
    with pytest.raises(UsageError, match="IntervalMass"):
        plot.cumulative(Mass.vacuous(["a"]))
