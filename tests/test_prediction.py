"""Predictive intervals and their coverage."""

import re

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import as_trace, labelled

import credibly as cr


def responders(rate, rng):
    return rng.binomial(20, rate)


def test_responders_among_twenty_new_patients():
    model, sceptic = cr.beta_binomial(15, 20), cr.beta_binomial(15, 20, prior=(10, 10))
    laws = {
        "exact": model.predictive(20),
        "plug-in": model.plug_in(20),
        "sceptic": sceptic.predictive(),
    }
    found = cr.summary(laws, ci_kind="eti")
    assert_array_equal(found["ci_lower"], [9, 11, 7])
    assert_array_equal(found["ci_upper"], [19, 18, 17])
    assert_allclose(found["mean"], [14.5455, 15, 12.5], atol=5e-5)
    assert_allclose(found["sd"][:2], [2.6915, 1.9365], atol=5e-5)
    assert_array_equal(cr.predictive_interval(model), [9, 19])
    assert_array_equal(
        cr.predictive_interval(model.posterior, likelihood=responders, rng=1), [9, 19]
    )
    assert cr.long_run_coverage(20, 0.75, "predictive", successes=15) == pytest.approx(
        0.995893, abs=5e-7
    )


def test_the_split_of_the_variance():
    rate = stats.beta(16, 6)
    exact = cr.predictive_spread(cr.beta_binomial(15, 20)).to_series()
    assert exact[:4].tolist() == [9, 19, 11, 18]
    assert exact["parameter_variance"] == pytest.approx(400 * rate.var())
    assert exact["variance"] == pytest.approx(2.6915**2, abs=1e-3)
    simulated = cr.predictive_spread(rate, likelihood=responders, rng=1).to_series()
    assert_allclose(simulated[4:], exact[4:], rtol=0.02)
    assert simulated[2:4].tolist() == pytest.approx(
        stats.binom(20, rate.mean()).interval(0.95), abs=1
    )


def test_a_likelihood_and_the_mean_of_new_observations(trace, posterior):
    def new(draws, rng):
        return rng.normal(draws["effect"], 1.0)

    found = cr.predictive_interval(trace, likelihood=new, n_new=25, rng=3)
    assert found.dims == ("site", "ci_bound")
    assert_allclose(found[2], stats.norm(0.6, np.hypot(0.1, 0.2)).interval(0.95), atol=0.03)
    xr.testing.assert_identical(
        found, cr.predictive_interval(trace, likelihood=new, n_new=25, rng=3)
    )
    named = cr.predictive_interval(trace, likelihood=lambda d, rng: {"twice": 2 * d["mu"]})
    assert_array_equal(named["twice"], 2 * cr.eti(posterior["mu"]))
    with pytest.raises(ValueError, match="one new observation for each draw"):
        cr.predictive_interval(trace, likelihood=lambda d, rng: rng.normal(size=5))
    with pytest.raises(ValueError, match="sample_posterior_predictive"):
        cr.predictive_interval(trace)


def test_a_likelihood_on_weighted_draws(rng):
    points = np.linspace(0, 1, 50_001)
    grid = cr.from_grid(stats.beta(16, 6).pdf(points), points)["x"]
    assert_allclose(cr.predictive_interval(grid, likelihood=responders, rng=0), [9, 19], atol=1)
    flat = rng.random(100_000)
    found = cr.predictive_interval(
        flat, likelihood=responders, weights=stats.beta(16, 6).pdf(flat), rng=0
    )
    assert_allclose(found, [9, 19], atol=1)


@pytest.fixture
def forecasts(rng):
    dates, regions = pd.date_range("2024-01-01", periods=900), ["north", "south"]
    rates = rng.gamma(4, 1, (900, 2))
    draws = labelled(rng.poisson(rates, (4, 250, 900, 2)), "cases", date=dates, region=regions)
    draws = draws.assign_coords(month=("date", dates.month))
    outcomes = xr.DataArray(rng.poisson(rates), {"date": dates, "region": regions})
    past, future = {"date": slice(100)}, {"date": slice(100, None)}
    trace = as_trace(
        posterior_predictive=draws.isel(past).to_dataset(),
        predictions=draws.isel(future).to_dataset(),
        observed_data=outcomes.isel(past).to_dataset(name="cases"),
    )
    return trace, draws.isel(future), outcomes.isel(future)


def test_coverage_of_data_from_the_model_is_as_expected(forecasts):
    trace, draws, outcomes = forecasts
    shuffled = outcomes.T.isel(date=slice(None, None, -1))
    found = cr.predictive_coverage(trace, [0.5, 0.9], observed=shuffled, by="region")
    assert found.attrs["outcomes"] == "held out"
    observed, expected, se, n = found["cases"].transpose("statistic", ...).values
    assert (abs(observed - expected) < 3 * se).all()
    assert (expected > np.array([0.6, 0.92])).all()
    assert (n == 800).all()
    lower, upper = np.quantile(draws, [0.25, 0.75], axis=(0, 1), method="inverted_cdf")
    assert_allclose(observed[:, 0], ((outcomes >= lower) & (outcomes <= upper)).mean("date"))
    assert_allclose(
        expected[:, 0], ((draws >= lower) & (draws <= upper)).mean(("chain", "draw", "date"))
    )


def test_coverage_by_a_coordinate_with_gaps(forecasts):
    trace, _, outcomes = forecasts
    some = outcomes.sel(date="2025").astype(float)
    some[0] = np.nan
    found = cr.predictive_coverage(trace, observed=some, by=["month", "region"])["cases"]
    assert found.sel(statistic="n", region="north").values[:3].tolist() == [30, 28, 31]


def test_coverage_by_a_column_of_the_data(rng):
    draws, outcomes = labelled(rng.normal(size=(4, 100, 4))), np.array([0, 0, 9, 0])
    for arms in (
        pd.Series(list("bbaa"), [3, 2, 1, 0], name="arm"),
        pd.Series(list("aabb"), range(5, 9)),
    ):
        found = cr.predictive_coverage(draws, observed=outcomes, by=arms)
        assert found.sel(statistic="observed").values.tolist() == [1, 0.5]


def test_forecasts_are_never_matched_to_the_training_data(forecasts):
    trace = forecasts[0]
    assert cr.predictive_coverage(trace).attrs["outcomes"] == "training"
    training = trace["observed_data"]["cases"]
    assert cr.predictive_coverage(trace, observed=training).attrs["outcomes"] == "training"
    with pytest.raises(ValueError, match="observed="):
        cr.predictive_coverage(trace, group="predictions")
    with pytest.raises(ValueError, match="no value for the label"):
        cr.predictive_coverage(trace, group="predictions", observed=training)


def test_leaving_one_out_removes_the_flattery(rng):
    # Each outcome has its own mean, under the prior Normal(0, 0.7), so leaving it out is exact.
    y = rng.normal(0, np.hypot(0.7, 1), 600)
    shrink = 0.49 / 1.49
    means = rng.normal(shrink * y, shrink**0.5, (4, 1000, 600))
    trace = as_trace(
        posterior_predictive=labelled(rng.normal(means), "y").to_dataset(),
        log_likelihood=labelled(stats.norm.logpdf(y, means), "y").to_dataset(),
        observed_data=xr.Dataset({"y": ("d0", y)}),
    )
    exact = (abs(y) < stats.norm.ppf(0.9) * np.hypot(0.7, 1)).mean()
    assert cr.predictive_coverage(trace, 0.8)["y"][0] > exact + 0.1
    with pytest.warns(cr.CrediblyWarning, match="Pareto k"):
        found = cr.predictive_coverage(trace, 0.8, loo=True)
    assert found["y"][0] == pytest.approx(exact, abs=0.02)
    assert found.attrs["outcomes"] == "leave-one-out"
    caveat = r"Leaving outcomes out is only rough here: Pareto k is above 0.70 for \d+ of the 600 "
    for text in (cr.report(found), cr.table(found).render("markdown")):
        assert re.search(caveat + r"of y, so the coverage may flatter the model\.", text)


@pytest.fixture
def apart(rng):
    """Predictions that hold their own outcome and no other."""
    draws = rng.normal(10.0 * np.arange(8), 1, (2, 500, 8))
    return xr.DataArray(draws, dims=("chain", "draw", "unit"), name="y")


def covered(*arguments, **keywords):
    found = cr.predictive_coverage(*arguments, **keywords)
    return found.sel(statistic=["observed", "n"]).values.tolist()


@pytest.mark.parametrize("labels", [list("abcdefgh"), range(8), range(101, 109)])
def test_a_series_is_matched_by_label(apart, labels):
    apart = apart.assign_coords(unit=labels)
    outcomes = pd.Series(10.0 * np.arange(8), labels)
    assert covered(apart, observed=outcomes[::-1]) == [1, 8]
    assert covered(apart, observed=outcomes.iloc[[5, 2]]) == [1, 2]
    assert covered(apart, observed=outcomes.reset_index(drop=True)) == [1, 8]
    by = pd.Series(["hit"] * 5 + ["miss"] * 3, labels)
    shifted = outcomes + 5 * (by == "miss")
    assert covered(apart, observed=shifted, by=by[::-1]) == [[1, 5], [0, 3]]


def test_an_index_that_cannot_place_its_values_is_refused(apart):
    with pytest.raises(ValueError, match="numbered along"):
        cr.predictive_coverage(apart, observed=pd.Series(np.arange(20.0)))
    with pytest.raises(ValueError, match="no value for the label"):
        cr.predictive_coverage(
            apart.assign_coords(unit=list("abcdefgh")),
            observed=pd.Series(1.0, list("ABCDEFGH")),
        )


def test_masked_outcomes_are_missing(apart):
    outcomes = np.ma.masked_equal([0, 10, -999, 30, 40, 50, 60, 70], -999)
    assert covered(apart, observed=outcomes) == [1, 7]
    assert covered(apart, observed=pd.Series(outcomes.tolist(), dtype="Int64")) == [1, 7]


@pytest.mark.parametrize("units", [range(5), range(12), range(4, 12)])
def test_training_outcomes_with_other_labels_are_refused(apart, units):
    trace = as_trace(
        posterior_predictive=apart.assign_coords(unit=range(8)).to_dataset(),
        observed_data=xr.Dataset({"y": ("unit", np.zeros(len(units)))}, {"unit": units}),
    )
    with pytest.raises(ValueError, match="for other data"):
        cr.predictive_coverage(trace)
