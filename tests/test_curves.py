"""`density` and `rope_curve`, against exact answers and the other statistics."""

import numpy as np
import pytest
import xarray as xr
from scipy import stats
from support import labelled, two_modes

import credibly as cr


def only(result):
    return result.isel(parameter=0)


def area(shape):
    return np.trapezoid(shape["density"], shape["x"])


def bars(shape):
    shape = shape.dropna("bar")
    return dict(zip(shape["value"].values.tolist(), shape["mass"].values.tolist(), strict=True))


@pytest.mark.parametrize(
    "law", [stats.beta(16, 6), stats.norm(1e9, 1e-2), stats.expon(), stats.t(2), stats.uniform()]
)
def test_the_density_of_a_distribution_is_its_pdf(law):
    shape = only(cr.density(law))
    truth = law.pdf(shape["x"].values)
    np.testing.assert_allclose(shape["density"], truth, atol=0.01 * truth.max())
    assert area(shape) + shape["left_out"] == pytest.approx(1, abs=0.002)


def test_a_transformed_distribution_and_a_grid():
    shape = only(cr.density(stats.norm(), transform=np.exp))
    np.testing.assert_allclose(shape["density"], stats.lognorm(1).pdf(shape["x"]), atol=0.002)
    grid = np.linspace(0, 1, 501)
    shape = only(cr.density(cr.from_grid(grid**15 * (1 - grid) ** 5, grid)))
    np.testing.assert_allclose(shape["density"], stats.beta(16, 6).pdf(shape["x"]), atol=0.06)


@pytest.mark.parametrize(
    "law",
    [
        stats.norm(),
        stats.norm(0, 1e-12),
        stats.expon(),
        stats.uniform(),
        stats.cauchy(),
        stats.beta(2, 5),
    ],
)
def test_draws_give_the_density_and_stay_in_the_support(law, rng):
    draws = law.rvs(4000, random_state=rng)
    shape = only(cr.density(draws))
    x = shape["x"].values
    assert draws.min() <= x[0] < x[-1] <= draws.max()
    assert area(shape) + shape["left_out"] == pytest.approx(1, abs=0.015)
    assert np.trapezoid(np.abs(shape["density"] - law.pdf(x)), x) < 0.08


@pytest.mark.parametrize("sign", [1, -1])
@pytest.mark.parametrize(
    ("law", "least", "most"), [(stats.gamma(4), 0, 0.13), (stats.expon(), 0.8, 1)]
)
def test_a_curve_ends_high_at_a_bound_and_low_at_a_short_tail(law, least, most, sign, rng):
    height = only(cr.density(sign * law.rvs(4000, random_state=rng)))["density"].values
    assert least <= height[::sign][0] / height.max() <= most


def test_modes_of_very_different_widths_keep_their_heights(rng):
    draws = np.where(rng.random(4000) < 0.3, rng.normal(6, 0.01, 4000), rng.normal(size=4000))
    shape = only(cr.density(draws))
    height = np.interp([0, 4.9, 6], shape["x"], shape["density"])
    np.testing.assert_allclose(height, [0.7 * 0.399, 0, 0.3 * 39.9], rtol=0.15, atol=0.003)


def test_weights_reshape_the_density(rng):
    draws = rng.normal(0, 2, 8000)
    shape = only(
        cr.density(draws, weights=stats.norm(1, 0.5).pdf(draws) / stats.norm(0, 2).pdf(draws))
    )
    np.testing.assert_allclose(shape["density"], stats.norm(1, 0.5).pdf(shape["x"]), atol=0.08)


def test_counts_are_bars_with_their_exact_shares(rng):
    draws = rng.poisson(3, 4000).astype(float)
    shape = only(cr.density(draws))
    assert shape["x"].isnull().all()
    assert shape["bar_step"] == 1
    assert bars(shape) == {value: pytest.approx((draws == value).mean()) for value in bars(shape)}
    assert sum(bars(shape).values()) + shape["left_out"] == pytest.approx(1)
    assert shape["left_out"] < 0.002
    exact = bars(only(cr.density(stats.binom(5, 0.5))))
    assert exact == {k: pytest.approx(stats.binom(5, 0.5).pmf(k)) for k in range(6)}


def test_wide_counts_are_pooled_and_lattices_are_not(rng):
    draws = rng.poisson(100_000, 4000)
    shape = only(cr.density(draws))
    reach = (shape["bar_step"].item() - 1) / 2
    assert reach > 1
    assert bars(shape) == {v: pytest.approx((abs(draws - v) <= reach).mean()) for v in bars(shape)}
    assert shape["left_out"] < 0.002
    shares = only(cr.density(rng.binomial(20, 0.4, 4000) / 20))
    assert shares["bar_step"] == pytest.approx(0.05)


def test_a_point_mass_is_a_spike_beside_the_density_of_the_rest(rng):
    draws = np.where(rng.random(4000) < 0.4, 0, rng.normal(0.3, 0.2, 4000))
    shape = only(cr.density(draws))
    assert bars(shape) == {0: (draws == 0).mean()}
    assert shape["bar_step"] == 0
    assert area(shape) == pytest.approx((draws != 0).mean(), abs=0.005)
    assert shape["x"][shape["density"].argmax("point")] == pytest.approx(0.3, abs=0.06)


def test_constant_infinite_and_missing_draws(rng):
    noise = rng.normal(size=4000)
    data = {
        "c": 1 + 4e-16 * np.sign(noise),
        "i": np.where(noise > 1, np.inf, noise),
        "n": noise * np.nan,
    }
    with pytest.warns(cr.CrediblyWarning, match="NaN"):
        found = cr.density(data)
    assert list(bars(found.sel(parameter="c")).items()) == [(pytest.approx(1), 1)]
    assert found["left_out"].sel(parameter="i") == pytest.approx((noise > 1).mean(), abs=0.002)
    assert found["density"].sel(parameter="n").isnull().all()


@pytest.mark.parametrize("exact", [True, False])
def test_a_density_on_the_circle_joins_at_the_seam(exact, rng):
    law = stats.vonmises(4, loc=3)
    shape = only(cr.density(law if exact else rng.vonmises(3, 4, 4000), circular=True))
    np.testing.assert_allclose(shape["x"][[0, -1]], [-np.pi, np.pi])
    np.testing.assert_allclose(shape["density"], law.pdf(shape["x"]), atol=0.06)


@pytest.mark.parametrize("statistic", [cr.density, cr.rope_curve])
def test_lazy_results_agree_and_survive_netcdf(statistic, posterior, tmp_path):
    eager = statistic(posterior, var_names=["mu", "effect"])
    lazy = statistic(posterior.chunk(draw=300), var_names=["mu", "effect"])
    assert lazy.chunks
    xr.testing.assert_allclose(lazy.compute().isel(bar=slice(1), missing_dims="ignore"), eager)
    eager.to_netcdf(tmp_path / "result.nc")
    xr.testing.assert_identical(xr.load_dataset(tmp_path / "result.nc"), eager)


def test_the_rope_curve_of_a_normal():
    law = stats.norm(2.1, 0.57)
    curve = only(cr.rope_curve(law))
    width = curve["half_width"].values
    np.testing.assert_allclose(curve["p_rope"], law.cdf(width) - law.cdf(-width), atol=1e-12)
    assert curve["reject_below"] == pytest.approx(0.982821, abs=1e-6)
    assert curve["accept_from"] == pytest.approx(3.217179, abs=1e-6)
    assert width[0] == 0 < curve["accept_from"] < width[-1]
    given = only(cr.rope_curve(stats.beta(16, 6), null=0.55, half_widths=[0.1]))
    assert given["p_rope"] == pytest.approx(0.197139, abs=1e-6)


@pytest.mark.parametrize("kind", ["hdi", "eti", "hdr"])
@pytest.mark.parametrize("shape", ["modes", "counts", "angles", "opposite", "constant", "infinite"])
def test_the_widths_agree_with_rope_decision(shape, kind, rng):
    noise = rng.normal(size=4000)
    draws = {
        "modes": two_modes(rng),
        "counts": rng.poisson(9, 4000),
        "angles": rng.vonmises(1.5, 8, 4000),
        "opposite": rng.vonmises(3, 8, 4000),
        "constant": np.full(4000, 2.0),
        "infinite": np.where(noise > 1, np.inf, noise + 5),
    }[shape]
    options = {"ci_kind": kind, "circular": shape in ("angles", "opposite")}
    curve = only(cr.rope_curve(labelled(draws), **options))
    assert np.isfinite(curve["half_width"]).all()
    for w in curve["half_width"].values[1:-1:13]:
        expected = "accept" if w >= curve["accept_from"] else "undecided"
        expected = "reject" if w < curve["reject_below"] else expected
        assert cr.rope_decision(labelled(draws), (-w, w), **options) == expected


def test_bad_widths_and_levels_are_refused():
    with pytest.raises(ValueError, match="from 0 up"):
        cr.rope_curve(stats.norm(), half_widths=[-1])
    with pytest.raises(ValueError, match="one level"):
        cr.rope_curve(stats.norm(), ci_prob=[0.5, 0.9])
