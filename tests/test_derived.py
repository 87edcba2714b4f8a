"""Regions, weights, contrasts and Monte Carlo error."""

import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import special, stats
from support import chains, labelled, row, two_modes

import credibly as cr


def test_a_region_holds_what_it_says(rng):
    x = np.concatenate(
        [rng.normal(0, 0.01, 1500), rng.normal(8, 2, 1500), rng.normal(1e6, 1, 1000)]
    )
    x = rng.permutation(x)
    found = cr.hdr(x, [0.9, 0.99]).values
    assert found.shape == (2, 3, 3)
    for prob, segments in zip((0.9, 0.99), found, strict=True):
        assert_allclose(segments[:, 2], [((x >= a) & (x <= b)).mean() for a, b, _ in segments])
        assert segments[:, 2].sum() == pytest.approx(prob + 1 / 4000)
    assert abs(cr.mode(x)) < 0.01


@pytest.mark.filterwarnings("ignore:Too few draws")
@given(st.integers(0, 2**32), st.sampled_from([0.1, 0.5, 0.95]), st.booleans())
def test_regions_of_any_mixture(seed, prob, weighted):
    rng = np.random.default_rng(seed)
    makers = [rng.normal, rng.poisson, lambda c, size: np.full(size, c), rng.exponential]
    parts = [
        rng.choice(makers)(rng.choice([0, 5, 1000]), size=rng.integers(1, 900)) for _ in range(5)
    ]
    x = rng.permutation(np.concatenate([*parts, np.full(rng.choice([0, 300]), np.inf)]))
    weights = rng.random(len(x)) if weighted else None
    lower, upper, mass = cr.hdr(x, prob, weights=weights).values.T
    held = [
        np.average((x >= a) & (x <= b), weights=weights) for a, b in zip(lower, upper, strict=True)
    ]
    assert_allclose(mass, held)
    assert mass.sum() >= prob
    assert (lower[1:] > upper[:-1]).all()
    first, last = cr.hdi(x, prob, weights=weights).values
    assert len(mass) == 1 or (upper - lower).sum() <= (0 if first == last else last - first)
    assert x.min() <= cr.mode(x, weights=weights) <= x.max()


def test_a_region_from_draws_is_near_the_exact_one(rng):
    exact = cr.hdr(stats.Mixture([stats.Normal(mu=-3), stats.Normal(mu=3)]))
    assert_allclose(cr.hdr(two_modes(rng, 3, 100_000)), exact, atol=0.08)
    x = rng.normal(0, 4, 100_000)
    weights = (stats.norm.pdf(x, -3) + stats.norm.pdf(x, 3)) / stats.norm.pdf(x, 0, 4)
    assert_allclose(cr.hdr(x, weights=weights), exact, atol=0.08)


@pytest.mark.parametrize("rho", [0, 0.9, 0.99])
def test_one_mode_stays_one(rng, rho):
    flat = special.ndtr(chains(rng, rho, (4, 1000, 100)))
    assert (cr.hdr(labelled(flat))[..., 0].count("segment") == 1).mean() >= 0.95


@pytest.mark.parametrize(
    ("law", "peak", "error"),
    [
        (stats.norm(), 0, 0.1),
        (stats.gamma(3), 2, 0.2),
        (stats.expon(), 0, 0.02),
        (stats.cauchy(), 0, 0.1),
    ],
)
def test_the_mode_of_draws(rng, law, peak, error):
    found = cr.mode(labelled(law.rvs((4, 1000, 50), random_state=rng)))
    assert np.sqrt(((found - peak) ** 2).mean()) < error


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


def test_contrasts(trace, posterior):
    effect = posterior["effect"].values
    pairs = cr.contrast(trace, "site")
    assert list(pairs.data_vars) == ["effect", "b"]
    labels = ["Boston - A&E Leeds", "Boston - Ōsaka", "A&E Leeds - Ōsaka"]
    assert pairs["contrast"].values.tolist() == labels
    assert_array_equal(pairs["effect"][..., 2], effect[..., 1] - effect[..., 2])
    ratios = cr.contrast(trace, "site", "Ōsaka", "ratio", var_names="effect", transform=np.exp)
    found = cr.summary(ratios).sel(parameter="effect[Boston / Ōsaka]")
    assert found["median"] == pytest.approx(np.median(np.exp(effect[..., 0] - effect[..., 2])))
    assert (found["null"], found["pd_side"]) == (1, -1)
    assert cr.summary(ratios, transform=np.log)["null"].values.tolist() == [0, 0]


def test_too_many_pairs_are_refused():
    wide = labelled(np.broadcast_to(0.0, (4, 1000, 2000)))
    with pytest.raises(ValueError, match="reference="):
        cr.contrast(wide, "d0")


def test_conventional_ropes():
    assert cr.conventional_rope("outcome", [1, 3, 5]) == pytest.approx((-0.2, 0.2))
    assert cr.conventional_rope("log odds") == pytest.approx((-0.18138, 0.18138), abs=1e-5)
    assert cr.conventional_rope("correlation") == (-0.05, 0.05)
    with pytest.raises(ValueError, match="outcome"):
        cr.conventional_rope("outcome")


@pytest.mark.parametrize(("rho", "law"), [(0, stats.norm()), (0.8, stats.gamma(3))])
def test_reported_errors_are_the_real_spread(rng, rho, law):
    runs = labelled(law.ppf(special.ndtr(chains(rng, rho, (4, 500, 200)))))
    rope = tuple(law.ppf([0.2, 0.5]))
    real = cr.summary(runs, null=rope[0], rope=rope)[["ci_lower", "ci_upper", "pd", "p_rope"]]
    reported = cr.mc_error(runs[..., :40], rope, null=rope[0]).median("d0")[:4]
    ratios = reported.values / real.std().to_dataarray().values
    assert (ratios > 1 / 1.3).all()
    assert (ratios < 1.3).all()


def test_a_decision_on_the_edge_is_unstable(rng):
    x = rng.normal(size=4000)
    edge = float(cr.hdi(x)[1])
    near, far = (row(cr.summary(x, rope=(edge + gap, 9), mc_error=True)) for gap in (0.001, 1))
    assert (near["notes"], far["notes"]) == ("unstable decision", "")
    assert (near["decision_stability"], far["decision_stability"]) == (
        pytest.approx(0.5, abs=0.25),
        1,
    )
    assert cr.mc_error(stats.norm(), (0, 1)).values.tolist() == [0, 0, 0, 0, 1]
    errors = cr.mc_error(two_modes(rng), (-0.1, 0.1), ci_kind="hdr", weights=rng.random(4000))
    assert 0.02 < errors[0] < 0.2
    assert errors[4] == 1
