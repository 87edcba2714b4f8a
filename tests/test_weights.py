"""Weights: how they meet their draws, what they do to diagnostics, and Pareto smoothing."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from numpy.testing import assert_allclose
from scipy import stats
from support import chains, labelled, row

import credibly as cr
from credibly.marginals.weighted import WeightedDraws
from credibly.stats.reweighting import relative_efficiency, smoothed

DIAGNOSTICS = ("ess_bulk", "ess_tail", "r_hat", "mcse_mean")
pytestmark = pytest.mark.filterwarnings("ignore::credibly.CrediblyWarning")


def mean(data, **keywords):
    return cr.summary(data, **keywords)["mean"].values[0]


def metropolis(rng, step, n=8000):
    chain, state = np.empty(n), 0.0
    for i, (move, luck) in enumerate(zip(rng.normal(0, step, n), rng.random(n), strict=True)):
        if np.log(luck) < (state**2 - (state + move) ** 2) / 2:
            state += move
        chain[i] = state
    return chain


@pytest.mark.parametrize("shape", [(1, 4000), (4, 1000)])
@pytest.mark.parametrize("weight", [1, 0.37, 5])
def test_equal_weights_change_nothing_at_all(rng, shape, weight):
    walk = labelled(rng.normal(size=shape).cumsum(axis=1))
    plain = cr.summary(walk, mc_error=True)
    assert "not converged" in row(plain)["notes"]
    xr.testing.assert_identical(
        cr.summary(walk, mc_error=True, weights=np.full(shape, weight)), plain
    )


@pytest.mark.parametrize(("step", "scale"), [(0.2, 1), (2.4, 1), (8, 1e-3), (2.4, 1000)])
def test_repeat_counts_give_the_diagnostics_of_the_chain(rng, step, scale):
    chain = metropolis(rng, step)
    starts = np.flatnonzero(np.diff(chain, prepend=np.inf))
    counts = np.diff(starts, append=len(chain))
    found, full = row(cr.summary(chain[starts], weights=scale * counts)), row(cr.summary(chain))
    for name in DIAGNOSTICS:
        assert found[name] == pytest.approx(full[name], rel=0.002 if name == "r_hat" else 0.1)
    assert found["notes"] == full["notes"]


@pytest.mark.parametrize("rho", [0, 0.9])
def test_importance_weights_on_a_chain_err_as_reported(rng, rho):
    runs = labelled(chains(rng, rho, (4, 1000, 300)))
    found = cr.summary(runs, weights=np.exp(0.7 * runs))
    real = found["mean"].std().item()
    assert found["mcse_mean"].median() == pytest.approx(real, rel=0.2)
    assert found["ess_bulk"].median() == pytest.approx(real**-2, rel=0.35)


def test_one_weighted_chain_is_split(rng):
    drifting = rng.normal(size=4000) + np.linspace(0, 3, 4000)
    found = row(cr.summary(drifting, weights=rng.random(4000)))
    assert found["r_hat"] == pytest.approx(row(cr.summary(drifting))["r_hat"])
    assert found["ess_bulk"] < 50
    assert found["notes"] == "not converged"


@pytest.mark.parametrize("weighted", [False, True])
def test_the_order_of_unchained_rows_means_nothing(rng, weighted):
    x = np.concatenate([rng.normal(-2.2, 1, 2000), rng.normal(2.2, 1, 2000)])
    weights = rng.random(4000) if weighted else np.ones(4000)
    climbing, shuffled = (
        row(cr.summary(x[order], weights=weights[order], chained=False, mc_error=True))
        for order in (np.argsort(x + rng.normal(0, 0.05, 4000)), rng.permutation(4000))
    )
    assert climbing == pytest.approx(shuffled, nan_ok=True)
    assert climbing["notes"] == "multimodal"


@pytest.mark.parametrize(
    "index",
    [
        pd.RangeIndex(400),
        pd.Index(np.arange(400)[::-1] * 3),
        pd.Index([f"run {i}" for i in range(400)]),
        pd.MultiIndex.from_product([range(4), range(100)], names=["chain", "draw"]),
    ],
)
def test_a_series_of_weights_is_matched_by_label(rng, index):
    draws = pd.Series(rng.normal(size=400), index, name="x")
    weights = np.exp(draws)
    for data in (draws, {"x": draws}, draws.to_frame(), draws.to_frame().iloc[::-1]):
        found = mean(data, weights=weights.sample(frac=1, random_state=1))
        assert found == pytest.approx(np.average(draws, weights=weights))
    with pytest.raises(ValueError, match="no value for the draw labelled"):
        cr.hdi(draws, weights=weights.iloc[1:])
    with pytest.raises(ValueError, match="which no draw has"):
        cr.hdi(draws.iloc[1:], weights=weights)


def test_a_series_of_weights_meets_the_labels_of_a_trace(rng):
    draws = labelled(rng.normal(size=(4, 100))).assign_coords(
        chain=[3, 2, 1, 0], draw=range(50, 150)
    )
    weights = np.exp(draws).to_series().sample(frac=1, random_state=1)
    expected = np.average(draws, weights=np.exp(draws))
    for data in (draws, draws.T, draws.stack(sample=("draw", "chain"))):
        for own in (weights, weights.swaplevel()):
            assert mean(data, weights=own) == pytest.approx(expected)
    one = draws.sel(chain=2, drop=True)
    assert mean(one, weights=weights[2]) == pytest.approx(np.average(one, weights=np.exp(one)))
    with pytest.raises(ValueError, match="no value for the draw labelled 100"):
        cr.hdi(one, weights=weights[2].reset_index(drop=True))
    with pytest.raises(ValueError, match="no such labels"):
        cr.hdi(one.values, weights=weights[2].rename_axis(None))


@pytest.mark.parametrize("shape", [(100, 4), (20, 20)])
def test_an_array_of_weights_runs_as_the_draws_do(rng, shape):
    draws = xr.DataArray(rng.normal(size=shape), dims=("draw", "chain"), name="x")
    weights = np.exp(draws.values)
    for own in (weights, weights.ravel()):
        assert mean(draws, weights=own) == pytest.approx(np.average(draws, weights=weights))
    with pytest.raises(ValueError, match="different orders"):
        cr.hdi(xr.Dataset({"x": draws, "y": draws.T}), weights=weights.ravel())


def test_masked_weights_are_missing():
    with pytest.raises(ValueError, match="masked"):
        cr.hdi(np.arange(5.0), weights=np.ma.masked_equal([1, 1, 999, 1, 1], 999))


def test_skipna_leaves_a_masked_weight_out():
    weights = np.ma.masked_equal([1, 1, 999, 1, 2], 999)
    assert mean(np.array([1.0, 2, -1000, 3, 2]), weights=weights, skipna=True) == 2


def test_a_discrete_axis_holds_probabilities():
    grid = cr.from_grid([0.25] * 4, {"k": [1, 2, 3, 10]})
    assert_allclose(grid["grid_weight"], 0.25)
    assert cr.probability(grid["k"], 5) == 0.25
    halved = row(cr.summary(grid["k"] / 2))
    assert (halved["mean"], halved["notes"]) == (2, "")
    x = np.linspace(-5, 5, 101)
    mixed = cr.from_grid(np.outer([0.5, 0.3, 0.2], stats.norm.pdf(x)), {"k": [1, 2, 10], "x": x})
    assert cr.probability(mixed["k"], 5) == pytest.approx(0.2)


def test_a_grid_has_no_monte_carlo_error():
    x = np.linspace(-4, 4, 61)
    grid = cr.from_grid(np.exp(-np.add.outer(x**2, x**2)), {"a": x, "b": x})
    assert row(cr.summary(grid["a"] - grid["b"], mc_error=True))["mcse_lower"] == 0


def test_the_greatest_weighted_draw_may_be_infinite():
    draws = WeightedDraws(np.array([[0, np.inf, np.inf]]), np.array([[1.0, 2, 3]]), ())
    with np.errstate(all="ignore"):
        assert draws.extent().tolist() == [[0, np.inf]]


@pytest.mark.parametrize(("n", "tied", "r_eff"), [(4000, 45, 1), (80, 1, 1), (4000, 1, 0.2)])
def test_pareto_k_is_that_of_arviz(rng, n, tied, r_eff):
    ratios = np.sort(2 * rng.normal(size=n))
    ratios[-tied:] = ratios[-1]
    weights, k = smoothed(xr.DataArray(ratios, dims="draw"), ("draw",), r_eff)
    log_weights, expected = array_stats.psislw(-ratios, r_eff=r_eff)
    assert k == pytest.approx(expected)
    assert_allclose(np.sort(weights), np.sort(np.exp(log_weights)))


def test_the_relative_efficiency_is_that_of_the_chains(rng):
    posterior = labelled(chains(rng, 0.6, (4, 1000, 20))).to_dataset()
    assert relative_efficiency(posterior) == pytest.approx(0.4 / 1.6, rel=0.1)
    assert relative_efficiency(posterior.isel(chain=[0])) == 1


@pytest.mark.filterwarnings("ignore:Too few draws")
@pytest.mark.parametrize("values", [[0, 1, 2, 3], [0.1, 0.5, 0.7, 2]])
@pytest.mark.parametrize("counts", [[100, 500, 300, 100], [1, 3, 2, 2]])
def test_repeat_counts_give_the_written_out_estimates(values, counts):
    for kind in ("eti", "hdi"):
        asked = {"ci_prob": [0.5, 0.95], "ci_kind": kind, "extra": "mad"}
        found, true = (
            cr.summary(values, weights=counts, **asked),
            cr.summary(np.repeat(values, counts), **asked),
        )
        for name in ("mean", "median", "ci_lower", "ci_upper", "mad"):
            assert_allclose(found[name], true[name])


def test_weights_act_as_repeats(rng):
    x, times = rng.poisson(20, 3000), rng.integers(0, 5, 3000)
    for call in (cr.hdi, cr.eti, cr.hdr, cr.mode, lambda d, **k: cr.rope(d, (18, 22), **k)):
        assert_allclose(call(x, weights=times), call(rng.permutation(np.repeat(x, times))))
    found = row(cr.summary(x, weights=times))
    assert found["ess_bulk"] == pytest.approx(times.sum() ** 2 / (times**2).sum(), rel=0.1)
    assert found["sd"] == pytest.approx(np.cov(x, aweights=times) ** 0.5)


def test_weights_by_name_label_and_row(posterior, rng):
    weights = xr.DataArray(rng.random((1000, 4)), dims=("draw", "chain")).assign_coords(
        draw=range(1000)
    )
    expected = posterior.weighted(weights).mean(("chain", "draw"))["effect"]
    for data, own in ((posterior, weights[::-1]), (posterior.assign(w=weights), "w")):
        assert_allclose(cr.summary(data, weights=own)["mean"][2:5], expected)
    by_site = np.exp(posterior["b"].isel(date=0, drop=True) / 3)
    expected = posterior["effect"].weighted(by_site).mean(("chain", "draw"))
    assert_allclose(cr.summary(posterior["effect"], weights=by_site)["mean"], expected)
    per_chain = cr.summary(posterior["mu"], weights=weights.values.T, dim="draw")["mean"][0]
    assert_allclose(per_chain, posterior["mu"].weighted(weights).mean("draw"))


def test_a_few_heavy_weights_are_few_draws(rng):
    with pytest.warns(cr.CrediblyWarning, match="few draws"):
        cr.hdi(rng.normal(size=4000), weights=np.exp(8 * rng.normal(size=4000)))


@pytest.mark.parametrize("sign", [1, -1])
def test_a_draw_of_next_to_no_weight_sets_no_limit(rng, sign):
    draws = sign * np.append(np.sort(rng.normal(size=1000)), 1000)
    weights = np.append(rng.uniform(0.5, 1, 999), [50, 1e-300])  # The last real draw holds 6%.
    limits = cr.eti(draws, weights=weights).values
    assert limits[int(sign > 0)] == draws[-2]


def test_the_tail_ess_of_an_event_does_not_depend_on_the_scale_of_the_weights(rng):
    events, weights = labelled((rng.random((1, 4000, 1)) < 0.3) * 1.0), rng.gamma(1, size=(1, 4000))
    sizes = [cr.summary(events, weights=weights * k)["ess_tail"] for k in rng.random(20)]
    assert_allclose(sizes, sizes[0].item())


def test_a_heavy_draw_at_an_end_shifts_no_level(rng):
    draws, weights = np.sort(rng.normal(size=4000)), rng.uniform(0.9, 1.1, 4000)
    weights[-1] = 0.03 / 0.97 * weights.sum()
    levels = np.quantile(draws, [0.25, 0.75], weights=weights, method="inverted_cdf")
    assert_allclose(cr.eti(draws, 0.5, weights=weights), levels, atol=0.005)
    assert cr.eti(draws, weights=weights)[1] > draws[-2]
