"""`core` compared with independently computed values (with 120 digits for polynomials)."""

import json
from pathlib import Path

import pandas as pd
import pytest
from pytest import approx

import core

REFERENCE_DIRECTORY = Path(__file__).parents[2] / "reference"


@pytest.mark.parametrize("noise", [0.05, 0.15])
def test_default_descent_trials_match_the_reference(noise):
    expected = pd.read_csv(REFERENCE_DIRECTORY / "double_descent.csv").query("noise == @noise")
    expected = expected.set_index(["seed", "width"])
    settings = core.DescentSettings(noise=noise)
    actual = core.double_descent(settings).merge(core.singular_values(settings))
    actual = actual.set_index(["seed", "width"]).loc[expected.index]
    assert actual.reliable.all()
    for column in ["train_mse", "test_mse", "smallest", "noise_weight_change"]:
        tolerance = 3e-6 if column == "test_mse" else 1e-8  # Test errors use float32.
        assert actual[column].tolist() == approx(
            expected[column].tolist(), rel=tolerance, abs=1e-15
        )


@pytest.mark.parametrize(
    "case",
    json.loads((REFERENCE_DIRECTORY / "polynomial.json").read_text()),
    ids=lambda c: str(c["settings"]),
)
def test_polynomial_fits_match_the_reference(case):
    result = core.polynomial(core.PolynomialSettings(**case["settings"]))
    assert result.reliable
    assert result.train_rmse == approx(
        case["train_rmse"], rel=1e-5, abs=0 if case["train_rmse"] else 1e-5
    )
    assert result.validation_rmse == approx(case["validation_rmse"], rel=1e-5)
    if "weights" in case:
        assert result.weights.tolist() == approx(case["weights"], rel=1e-8)


def test_default_polynomial_sample_is_unchanged():
    result = core.polynomial(core.PolynomialSettings())
    assert (result.train[0][0], result.train[1][0]) == approx((0.96702984, -0.31506333))
    assert result.best_degree == 6
    assert result.by_degree.degree.tolist() == list(range(16))
