"""Classifiers that 0.1.0 fitted and pickled still predict as they did."""

import pickle
from pathlib import Path

import pytest


@pytest.mark.filterwarnings("ignore:Trying to unpickle")
def test_fitted_classifiers_open():
    stored = pickle.loads((Path(__file__).parent / "classifiers-0.1.0.pickle").read_bytes())
    for model, chances in stored:
        assert model.predict_proba([[4.0]]) == pytest.approx(chances)
        assert model.predict_set([[0.0]])[0] == {"a"}
