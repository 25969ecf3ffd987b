"""The two-view example compares like with like, and reports what it finds."""

import re

import pytest
from click.testing import CliRunner

torch = pytest.importorskip("torch")

from examples import two_views as example  # noqa: E402


def test_both_networks_start_from_the_same_weights():
    images, _, digits, _ = example.split(0)
    ours, theirs = (
        example.train(kind, images, digits, 0, 0).views.parameters()
        for kind in (example.Evidential, example.Softmax)
    )
    assert all(torch.equal(a, b) for a, b in zip(ours, theirs, strict=True))


def test_the_command_prints_and_draws(tmp_path):
    arguments = ["--out", str(tmp_path), "--seeds", "2", "--epochs", "6"]
    result = CliRunner().invoke(example.main, arguments, catch_exceptions=False)
    clean = [float(x) for x in re.findall(r"^\D+([\d.]+) ±", result.output, re.M)]
    assert len(clean) == 10
    assert all(70 < every < kept for every, kept in zip(clean[:5], clean[5:], strict=True))
    assert (tmp_path / "two_views.png").read_bytes().startswith(b"\x89PNG")
