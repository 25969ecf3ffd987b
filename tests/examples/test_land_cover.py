"""The land-cover example, against the oracle pixel by pixel."""

from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

from examples import land_cover as example
from tests import oracle
from tests.helpers import assert_mass

ANY_CLASS = frozenset(example.CLASSES)
IN_NO_GAP, UNDER_THE_CLOUD, IN_ALL_GAPS = (20, 20), (40, 110), (32, 145)


@pytest.fixture(scope="module")
def products():
    rng = np.random.default_rng(0)
    return list(example.observed(example.landscape(rng), rng).values())


@pytest.mark.parametrize("pixel", [IN_NO_GAP, UNDER_THE_CLOUD, IN_ALL_GAPS])
def test_against_the_oracle(products, pixel):
    sources = [{ANY_CLASS: Fraction(1)}]
    for labels, confusion in products:
        if labels[pixel] != example.NO_DATA:
            column = confusion[:, labels[pixel] - 1].tolist()
            counts = {frozenset([x]): count for x, count in enumerate(column, 1)} | {ANY_CLASS: 1}
            sources.append({a: Fraction(count, sum(column) + 1) for a, count in counts.items()})
    assert_mass(example.fused(products).at[pixel], oracle.dempster(sources))


def test_a_pixel_that_no_map_saw_is_undecided(products):
    assert example.decided(example.fused(products))[IN_ALL_GAPS] == example.UNDECIDED


def test_the_command_draws_and_prints_the_figures_of_the_manual(tmp_path):
    result = CliRunner().invoke(example.main, ["--out", str(tmp_path)], catch_exceptions=False)
    page = (Path(__file__).parents[2] / "docs/examples/land_cover.md").read_text("utf-8")
    scores = [line.split(": ") for line in result.output.splitlines() if "%" in line]
    assert len(scores) == 5
    for name, figures in scores:
        assert " | ".join([name, *figures.split()[::2]]) in page
    assert (tmp_path / "land_cover.png").read_bytes().startswith(b"\x89PNG")
