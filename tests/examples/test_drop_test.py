"""The drop test, against the balance of energy and a grid."""

import math
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

from examples import drop_test as example


@pytest.mark.parametrize(("height", "frequency"), [(0.3, 10), (1.2, 14)])
def test_an_undamped_linear_spring_stores_the_energy_of_the_fall(height, frequency):
    expected = 1 + math.sqrt(1 + 2 * height * (2 * math.pi * frequency) ** 2 / example.GRAVITY)
    assert example.peak_shock(height, frequency, 0, 0) == pytest.approx(expected, rel=1e-4)


def test_the_report_agrees_with_a_grid(tmp_path):
    pytest.importorskip("matplotlib")
    bel, least = 0, math.inf
    for box in product(*(mass.items() for mass in example.evidence().values())):
        (heights, frequencies, dampings), masses = zip(*box, strict=True)
        points = product(heights, frequencies, np.linspace(*dampings, 15))
        shocks = [example.peak_shock(*point) for point in points]
        bel += math.prod(masses) * (max(shocks) <= example.LIMIT)
        least = min(least, *shocks)
    result = CliRunner().invoke(example.main, ["--out", str(tmp_path)])
    assert result.exit_code == 0, result.output
    assert f"Bel {bel:.3f}, Pl 1.000" in result.output
    assert f"Least shock: {least:.1f} g; corners alone give 15.6 g" in result.output
    assert (tmp_path / "drop_test.png").read_bytes().startswith(b"\x89PNG")
