"""The digits example compares like with like, and reports what it finds."""

import re

from click.testing import CliRunner

from examples import digits as example


def test_only_the_middle_band_is_corrupted():
    data, _ = example.datasets()
    changed = (data["Clean"] != data["Corrupted"]).any(0)
    assert changed[example.MIDDLE].any()
    assert not changed[example.TOP].any() and not changed[example.BOTTOM].any()


def test_the_fitted_numbers_expose_the_corrupted_member():
    data, digits = example.datasets()
    fusion = example.models()["Dempster, learned reliability"]
    top, middle, bottom = fusion.fit(data["Corrupted"][:400], digits[:400]).powers_
    assert middle < 0.3 and min(top, bottom) > 0.5


def test_the_command_prints_and_draws(tmp_path):
    path = tmp_path / "digits.png"
    result = CliRunner().invoke(
        example.main, ["--out", str(tmp_path), "--folds", "2"], catch_exceptions=False
    )
    rows = re.findall(r"(.+?) +([\d.]+) ± \S+ +([\d.]+) ±", result.output)
    scores = {name: (float(clean), float(corrupted)) for name, clean, corrupted in rows}
    assert list(scores) == list(example.models())
    assert min(clean for clean, _ in scores.values()) > 80
    assert scores["Dempster, learned reliability"][1] > scores["Soft voting"][1] + 5
    assert path.read_bytes().startswith(b"\x89PNG")
