"""Values on which other tools give a wrong answer or crash."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats
from support import chains, labelled, row, two_modes

import credibly as cr

EVERY = [
    cr.eti,
    cr.hdi,
    cr.hdr,
    cr.mode,
    cr.direction,
    cr.compare_intervals,
    lambda data, **k: cr.probability(data, 0, **k),
    lambda data, **k: cr.rope(data, (0, 1), **k),
    lambda data, **k: cr.mc_error(data, (0, 1), **k),
]


@pytest.fixture
def with_nan(rng):
    x = rng.normal(size=(4, 1000, 3))
    x[2, 17, 1] = np.nan
    return labelled(x, "theta")


@pytest.mark.parametrize("call", EVERY)
def test_one_nan_blanks_its_cell_only(call, with_nan):
    with pytest.warns(cr.CrediblyWarning, match="'theta'.*skipna") as caught:
        found = call(with_nan)
    assert len(caught) == 1
    assert found[1].isnull().all()
    assert_allclose(found[[0, 2]], call(with_nan[..., [0, 2]]))


def test_nan_in_a_summary(with_nan):
    with pytest.warns(cr.CrediblyWarning, match="skipna"):
        found = cr.summary(with_nan, rope=(-9, 9))
    assert found["decision"].values.tolist() == ["accept", "unavailable", "accept"]
    assert found["notes"].values.tolist() == ["", "missing draws", ""]
    assert (
        found[["mean", "ci_lower", "pd", "ess_bulk"]]
        .isel(parameter=1)
        .to_dataarray()
        .isnull()
        .all()
    )


def test_skipna_uses_the_rest_of_padded_chains(rng):
    x = rng.normal(size=(4, 1000))
    x[1, 700:] = np.nan
    found, rest = row(cr.summary(labelled(x), skipna=True)), x[~np.isnan(x)]
    assert [found["ci_lower"], found["ci_upper"]] == cr.hdi(rest).values.tolist()
    assert found["mean"] == pytest.approx(rest.mean())
    assert found["ess_bulk"] == pytest.approx(row(cr.summary(labelled(x[:, :700])))["ess_bulk"])


@pytest.mark.parametrize("weights", [None, np.ones(4000)])
@pytest.mark.parametrize("sign", [1, -1])
def test_infinite_draws_are_ordered_values(rng, sign, weights):
    x = rng.normal(size=4000)
    x[::10] = sign * np.inf
    for call in (cr.hdi, cr.eti):
        limits = call(x, weights=weights).values[::sign]
        assert limits[1] == sign * np.inf
        assert np.isfinite(limits[0])
    assert cr.probability(x, 0, weights=weights) == pytest.approx((x > 0).mean())
    found = row(cr.summary(x, rope=(-0.1, 0.1), weights=weights))
    assert (found["mean"], found["decision"]) == (sign * np.inf, "undecided")


@pytest.mark.parametrize(("value", "noise"), [(3.0, 0), (1.0, 4e-16), (0.0, 0)])
def test_a_constant(rng, value, noise):
    x = labelled(value + noise * rng.uniform(-1, 1, 4000))
    found = row(cr.summary(x, null=value))
    assert (found["notes"], found["sd"], found["pd"]) == ("constant", 0, 0)
    assert np.isnan([found["ess_bulk"], found["ess_tail"], found["r_hat"]]).all()
    assert_allclose(cr.hdr(x), [[value, value, 1]])
    assert cr.mode(x) == pytest.approx(value)


def test_booleans(rng):
    x = rng.random(4000) < 0.3
    assert_array_equal(cr.hdi(x), [0, 1])
    assert row(cr.summary(x))["mean"] == pytest.approx(x.mean())
    assert cr.mode(x) == 0


def test_counts_stored_as_floats(rng):
    x = rng.poisson(3, 4000)
    assert_allclose(cr.hdr(x.astype(float)), [[0, 6, (x <= 6).mean()]])
    assert_array_equal(cr.eti(x.astype(float)), cr.eti(x))
    assert row(cr.summary(x.astype(float)))["notes"] == ""
    assert cr.mode(x.astype(float)) == np.bincount(x).argmax()


@pytest.mark.parametrize("shuffled", [True, False])
@pytest.mark.parametrize("rest", [stats.expon(), stats.gamma(20)])
def test_a_point_mass(rng, rest, shuffled):
    x = np.append(np.zeros(2800), rest.rvs(1200, random_state=rng))
    x = rng.permutation(x) if shuffled else x
    assert cr.direction(x).sel(statistic="p_equal") == 0.7
    assert cr.hdr(x)[0, 0] == 0
    assert cr.hdr(x)[:, 2].sum() == pytest.approx(0.95, abs=0.001)
    assert cr.mode(x) == 0
    assert "point mass" in row(cr.summary(x))["notes"]


def test_repeated_draws_are_no_point_mass(rng):
    repeated = np.repeat(rng.normal(size=4000), rng.geometric(0.15, 4000))[:4000]
    stuck = rng.normal(size=4000)
    stuck[500:650] = 2.8123
    for x in (repeated, stuck, np.exp(rng.normal(size=4000)).round(1)):
        assert not {"point mass", "multimodal"} & set(row(cr.summary(x))["notes"].split(", "))


@pytest.mark.parametrize(
    "shape", [stats.lognorm(3), stats.cauchy(), stats.expon(), stats.uniform()]
)
def test_heavy_tails_and_bounds_give_the_hdi(rng, shape):
    x = shape.rvs(4000, random_state=rng)
    ((lower, upper, mass),) = cr.hdr(x).values
    assert_array_equal([lower, upper], cr.hdi(x))
    assert mass == 3801 / 4000
    assert shape.cdf(upper) - shape.cdf(lower) == pytest.approx(0.95, abs=0.012)
    assert x.min() <= cr.mode(x) <= x.max()


def test_a_rope_in_the_valley(rng):
    x = two_modes(rng)
    found = row(cr.summary(x, rope=(-0.1, 0.1)))
    assert (found["decision"], found["notes"]) == ("undecided", "multimodal")
    assert cr.rope_decision(x, (-0.1, 0.1), ci_kind="hdr") == "reject"
    assert cr.summary(x, ci_kind="hdr")["ci_lower"].dims == ("parameter", "segment")


@pytest.mark.parametrize(
    ("centre", "scale", "dtype"),
    [(1e9, 1e-3, float), (0, 1e-12, float), (1e4, 0.01, np.float32), (0, 1e250, float)],
)
def test_any_scale_is_as_accurate_as_unit_scale(rng, centre, scale, dtype):
    x = (centre + scale * rng.normal(size=(4, 1000))).astype(dtype)
    unit = (x.astype(float) - centre) / scale
    found, expected = row(cr.summary(labelled(x))), row(cr.summary(labelled(unit)))
    assert found["notes"] == ""
    assert found["sd"] / scale == pytest.approx(expected["sd"], rel=1e-6)
    assert (found["mean"] - centre) / scale == pytest.approx(expected["mean"], abs=2e-4)
    assert found["mcse_mean"] / scale == pytest.approx(expected["mcse_mean"], rel=1e-6)
    assert cr.hdr(labelled(x)).sizes["segment"] == 1
    assert abs(cr.mode(labelled(x)) - centre) < 0.5 * scale


def test_angles_around_the_seam(rng):
    angles = xr.Dataset({"phi": labelled(rng.vonmises(np.pi, 50, 4000))})
    found = row(cr.summary(angles, circular="phi"))
    assert abs(found["mean"]) == pytest.approx(np.pi, abs=0.02)
    assert found["sd"] == pytest.approx(stats.circstd(angles["phi"].values))
    assert found["notes"] == "wraps"
    assert_allclose([found["ci_lower"], found["ci_upper"]], [2.86, -2.86], atol=0.03)
    verdicts = {(2.5, -2.5): "accept", (2.5, 3.8): "accept", (-1, 1): "reject", (3, 4): "undecided"}
    verdicts |= {(0, np.inf): "undecided", (2, np.inf): "accept", (-np.inf, np.inf): "accept"}
    for rope, verdict in verdicts.items():
        assert cr.rope_decision(angles, rope, circular="phi")["phi"] == verdict
    inside = cr.rope(angles, (3, -3), circular="phi")["phi"].values
    assert inside[1] == pytest.approx((abs(angles["phi"]) >= 3).mean())
    assert inside[:3].sum() == pytest.approx(1)
    assert inside[3] == pytest.approx(inside[1] / 0.95025)
    assert cr.hdr(angles, circular="phi")["phi"][0, 2] == pytest.approx(0.95025)
    assert cr.mc_error(angles, circular="phi")["phi"][0] < 0.02


@pytest.mark.parametrize("n", [1, 3, 10])
def test_few_draws_are_never_silent(rng, n):
    x = rng.normal(size=n)
    for call in EVERY:
        with pytest.warns(cr.CrediblyWarning, match="few draws"):
            call(x)
    with pytest.warns(cr.CrediblyWarning, match="few draws"):
        assert "few draws" in row(cr.summary(x, rope=(0, 1)))["notes"]


def test_no_draws_is_an_error():
    with pytest.raises(ValueError, match="no draws"):
        cr.hdi(np.array([]))


def test_stuck_chains_are_never_silent(rng):
    x = labelled(chains(rng) + 10 * np.arange(4)[:, None])
    for diagnostics in (True, False):
        assert "not converged" in row(cr.summary(x, diagnostics=diagnostics))["notes"]
    with pytest.warns(cr.CrediblyWarning, match="not converged"):
        cr.rope_decision(x, (-99, -98))
    assert cr.hdr(x).sizes["segment"] == 4


def test_a_one_sided_prior_is_noted(trace):
    notes = cr.summary(trace, var_names=["mu", "tau"])["notes"].values.tolist()
    assert notes == ["", "one-sided prior"]
    assert cr.summary(trace, var_names="tau", null=0.5)["notes"] == ""
    assert cr.summary(trace, var_names="tau", dim="draw")["notes"].str.contains("one-sided").all()


def test_the_default_null_follows_the_transform(trace, posterior):
    found = cr.summary(trace, var_names="mu", transform=np.exp)
    assert (found["null"], found["pd"]) == (1, (posterior["mu"] > 0).mean())
    assert_array_equal(
        cr.hdi(trace, transform={"mu": np.exp})["mu"], cr.hdi(np.exp(posterior["mu"]))
    )
    given = cr.direction(trace, null=1.5, transform=np.exp)["mu"].sel(statistic="p_above")
    assert given == (np.exp(posterior["mu"]) > 1.5).mean()


@pytest.mark.parametrize("offset", [2**60, -(2**60), 2**52])
def test_integers_that_floats_cannot_tell_apart(rng, offset):
    with pytest.raises(ValueError, match="Subtract a round number"):
        cr.summary(offset + rng.integers(5, size=400))
    assert row(cr.summary(np.full(400, offset)))["notes"] == "constant"
    assert row(cr.summary(offset + 2**40 * rng.integers(5, size=400)))["notes"] == ""


def test_the_mode_of_rounded_draws_and_at_a_bound(rng):
    errors = cr.mode(labelled(rng.gamma(4, 70, (4, 1000, 100)).round())) - 210
    assert (abs(errors) <= 15).mean() > 0.9
    inflated = rng.poisson(100, 4000) * (rng.random(4000) > 0.06)
    assert cr.mode(inflated) == 0
    draws = labelled(rng.exponential(size=(1, 500, 500)))
    assert (cr.mode(draws) >= cr.hdi(draws)[:, 0]).all()


def test_resampling_neither_makes_modes_nor_hides_them(rng):
    def noted(pool):
        draws = labelled(np.take_along_axis(pool, rng.integers(1000, size=(4000, 100)), 0)[None])
        return (cr.summary(draws)["notes"] == "multimodal").mean()

    pool = rng.normal(size=(1000, 100))
    assert noted(pool) == 0
    assert noted(pool + rng.choice([-3, 3], pool.shape)) == 1


def test_a_peak_close_to_a_bound_is_not_put_on_it(rng):
    skewed, falling = (
        np.median(cr.mode(law.rvs((4000, 40), random_state=rng), dim="draw"))
        for law in (stats.lognorm(1.5), stats.expon())
    )
    assert skewed == pytest.approx(np.exp(-(1.5**2)), abs=0.05)
    assert falling < 0.002


@pytest.mark.parametrize(("count", "notes"), [(39, ""), (40, "point mass")])
@pytest.mark.parametrize("infinity", [np.inf, -np.inf])
def test_many_infinite_draws_are_a_point_mass(rng, count, notes, infinity):
    draws = rng.normal(size=4000)
    draws[rng.choice(4000, count, replace=False)] = infinity
    assert cr.summary(draws)["notes"].item() == notes


@pytest.mark.parametrize("shift", [0, 5])
def test_the_end_of_a_longer_chain_is_judged_too(rng, shift):
    values = rng.normal(size=1800) + shift * (abs(np.arange(1800) - 899.5) < 100)
    text = cr.report(pd.DataFrame({"chain": np.repeat([1, 2], [1000, 800]), "x": values}))
    assert "1,800 draws in 2 chains. The chains have 800 to 1,000 draws" in text
    assert ("have not converged for x" in text) == bool(shift)
