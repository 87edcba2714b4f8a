"""Property tests with ArviZ and NumPy as oracles."""

import math
from fractions import Fraction

import arviz as az
import numpy as np
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from support import chains, labelled, row

import credibly as cr

pytestmark = pytest.mark.filterwarnings("ignore:Too few draws")

SHAPES = {
    "normal": lambda x: x,
    "heavy": lambda x: np.sinh(4 * x),
    "lognormal": lambda x: np.exp(3 * x),
    "ties": lambda x: np.round(x, 1),
    "counts": lambda x: np.floor(np.exp(x)),
    "zeros": lambda x: np.maximum(x, 0),
    "sorted": lambda x: np.sort(x.ravel()).reshape(x.shape),
    "reversed": lambda x: -np.sort(x, axis=1),
    "shifted chain": lambda x: x + (np.arange(len(x)) == 0)[:, None],
}


@st.composite
def draws(draw, least=4):
    rng = np.random.default_rng(draw(st.integers(0, 2**32)))
    shape = draw(st.integers(1, 5)), draw(st.integers(least, 60) | st.integers(200, 1500))
    rho = draw(st.sampled_from([0.0, 0.6, -0.9, 0.99, 0.999]))
    return SHAPES[draw(st.sampled_from(list(SHAPES)))](chains(rng, rho, shape))


levels = st.sampled_from([0.1, 0.5, 0.57, 0.8, 0.89, 0.94, 0.95, 0.99])


@given(draws(), levels, st.sampled_from([np.float64, np.float32]))
def test_hdi_is_arviz_bit_for_bit(x, prob, dtype):
    x = x.astype(dtype)
    k = math.floor(Fraction(str(prob)) * x.size)
    # Where ArviZ's floor(prob * n) slips, it is asked for the right k.
    asked = prob if math.floor(prob * x.size) == k else (k + 0.5) / x.size
    assert_array_equal(cr.hdi(labelled(x), prob), az.hdi(x.ravel(), asked))
    found = row(cr.summary(labelled(x), prob))
    assert_array_equal([found["ci_lower"], found["ci_upper"]], az.hdi(x.ravel(), asked))


def test_hdi_has_no_floating_point_slip():
    assert cr.hdi(np.arange(100.0), 0.57).values.tolist() == [0, 57]


@given(draws(), levels)
def test_eti_is_numpy(x, prob):
    tails = [(1 - Fraction(str(prob))) / 2, (1 + Fraction(str(prob))) / 2]
    if (x == np.floor(x)).all():
        expected = np.sort(x.ravel())[[math.ceil(tail * x.size) - 1 for tail in tails]]
    else:
        expected = np.quantile(x, [float(tail) for tail in tails])
    assert_array_equal(cr.eti(labelled(x), prob), expected)


def assert_diagnostics_match(x):
    found = row(cr.summary(labelled(x)))
    with np.errstate(all="ignore"):
        expected = {
            "ess_bulk": array_stats.ess(x, method="bulk"),
            "ess_tail": array_stats.ess(x, method="tail", prob=(0.05, 0.95)),
            "mcse_mean": array_stats.mcse(x, method="mean"),
            "mean": x.mean(),
            "sd": x.std(ddof=1),
            "median": np.median(x),
        }
        if len(x) > 1:  # ArviZ gives one chain no R-hat.
            expected["r_hat"] = array_stats.rhat(x)
    for name, value in expected.items():
        # Chains that never move give inf, or in ArviZ rounding error's idea of it.
        assert min(found[name], 1e12) == pytest.approx(min(value, 1e12), rel=1e-6), name


@given(draws(least=8).filter(lambda x: np.ptp(x[:, : x.shape[1] // 2]) > 0))
def test_diagnostics_are_arviz(x):
    assert_diagnostics_match(x)


def test_long_sticky_chains_take_the_fft(rng):
    assert_diagnostics_match(chains(rng, 0.9995, (2, 30_001)))


def test_one_chain_has_a_split_r_hat(rng):
    drifting = rng.normal(size=1000) + np.linspace(0, 3, 1000)
    assert row(cr.summary(drifting))["r_hat"] > 1.2
    assert row(cr.summary(rng.normal(size=4000)))["r_hat"] < 1.01


@given(draws(), st.floats(-2, 2).map(lambda v: round(v, 1)), st.sampled_from([0, 0.5, 1, np.inf]))
def test_probabilities_are_counts(x, low, width):
    high, data = low + width, labelled(x)
    assert cr.probability(data, low, high) == ((x > low) & (x < high)).mean()
    below, equal, above = (x < low).mean(), (x == low).mean(), (x > low).mean()
    assert_allclose(cr.direction(data, low), [below, equal, above, max(below, above)])
    lower, upper = cr.hdi(data).values
    held, inside = (x >= lower) & (x <= upper), (x >= low) & (x <= high)
    expected = [below, inside.mean(), (x > high).mean(), inside[held].mean()]
    assert_allclose(cr.rope(data, (low, high)), expected)


@given(draws(), levels)
def test_equal_weights_change_nothing(x, prob):
    data, weights = labelled(x), np.full(x.shape, 0.37)
    for call in (cr.hdi, cr.eti, cr.hdr):
        assert_allclose(call(data, prob, weights=weights), call(data, prob), rtol=1e-9, atol=1e-12)
    plain, weighted = (row(cr.summary(data, rope=(0, 1), weights=w)) for w in (None, weights))
    for name in ("mean", "sd", "median", "pd", "p_rope", "decision"):
        assert weighted[name] == pytest.approx(plain[name])


@pytest.mark.parametrize("shape", [(4, 128), (3, 1000), (50, 10), (2, 3001)])
@pytest.mark.parametrize("rho", [0.0, 0.97, 0.998])
def test_each_of_several_rows_has_arvizs_diagnostics(shape, rho, rng):
    x = np.stack([make(chains(rng, rho, shape)) for make in SHAPES.values()], axis=-1)
    found = cr.summary(xr.DataArray(x, dims=("chain", "draw", "shape"), name="x"))
    x = x.transpose(2, 0, 1)[varies := found["r_hat"].values < 1e6]
    assert varies.sum() >= 6
    assert_allclose(found["r_hat"][varies], array_stats.rhat(x))
    assert_allclose(found["ess_bulk"][varies], array_stats.ess(x, method="bulk"))
    assert_allclose(found["ess_tail"][varies], array_stats.ess(x, method="tail", prob=(0.05, 0.95)))


def test_the_least_floats_are_folded_about_their_median(rng):
    steps = rng.integers(0, 3, (4, 200)) + rng.integers(-1, 2, (4, 200)) * [[1], [1], [0], [0]]
    assert np.median(steps) == 1
    found = row(cr.summary(labelled(steps * 5e-324)))
    assert found["r_hat"] == pytest.approx(array_stats.rhat(steps * 1.0))
