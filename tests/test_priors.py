"""Conjugate models, prior sensitivity and Bayes factors."""

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy import stats
from support import as_trace, labelled

import credibly as cr

SEED_PRIORS = {"flat": (1, 1), "mild": (2, 2), "sceptical": (4, 16)}


def test_the_seed_lot_under_three_priors():
    models = {name: cr.beta_binomial(26, 40, prior) for name, prior in SEED_PRIORS.items()}
    found = cr.sensitivity(models, ci_kind="eti", threshold=0.5, rope=(0.3, 0.492)).isel(
        parameter=0
    )
    assert_allclose(found["ci_lower"], [0.494053, 0.490734, 0.374983], atol=6e-7)
    assert_allclose(found["ci_upper"], [0.778772, 0.770248, 0.625017], atol=6e-7)
    assert_allclose(found["p_greater"], [0.970208, 0.967003, 0.5], atol=6e-7)
    assert_allclose([found["mean"][1], found["sd"][1]], [0.63636, 0.07171], atol=6e-6)
    above = [cr.probability(models["mild"], rate) for rate in (0.6, 0.7)]
    assert_allclose(above, [0.698746, 0.191913], atol=6e-7)
    assert found["decision"].values.tolist() == ["reject", "undecided", "undecided"]
    assert found["decision_changes"]
    assert not cr.sensitivity(models, null=0.1)["decision_changes"]


def test_a_fixed_share_as_the_sample_grows():
    n = np.array([100, 1000, 10_000, 100_000])
    model = cr.beta_binomial(n * 51 // 100, n)
    sides = cr.direction(model, 0.5)
    assert_allclose(sides.sel(statistic="p_above")[:3], [0.578809, 0.736342, 0.977247], atol=6e-7)
    assert sides.sel(statistic="p_below", trials=100_000) == pytest.approx(1.268e-10, rel=1e-3)
    p_values = model.classical(alternative="greater")["p_value"].sel(recipe="exact")
    assert_allclose(p_values, [0.460205, 0.273986, 0.023293, 1.294e-10], rtol=4e-4)


def test_gamma_poisson_and_normal_models_agree_with_a_grid():
    counts, rates = np.array([3, 1, 4, 5]), np.linspace(0.01, 12, 6000)
    model = cr.gamma_poisson(counts.sum(), 4, prior=(2, 0.5))
    log_density = stats.gamma(2, scale=2).logpdf(rates) + stats.poisson.logpmf(
        counts[:, None], rates
    ).sum(0)
    grid = cr.from_grid(log_density, rates, log=True)
    assert_allclose(cr.eti(model), cr.eti(grid)["x"], atol=1e-4)
    mixed = stats.poisson.pmf(7, 2 * rates) @ grid["grid_weight"].values
    assert model.predictive(2).pmf(7) == pytest.approx(mixed, rel=1e-5)

    y = np.array([1.2, 0.4, 2.9, 1.7, 0.8, 2.2])
    mean, variance = np.linspace(-4, 6, 801)[:, None], np.geomspace(0.02, 200, 900)
    log_density = stats.invgamma(3, scale=2).logpdf(variance)
    log_density = log_density + stats.norm(0.5, (variance / 2) ** 0.5).logpdf(mean)
    log_density += stats.norm(mean, variance**0.5).logpdf(y[:, None, None]).sum(0)
    grid = cr.from_grid(log_density, {"mu": mean[:, 0], "variance": variance}, log=True)
    model = cr.normal_inverse_gamma(y.mean(), 6, y.std(ddof=1), prior=(0.5, 2, 3, 2))
    xr.testing.assert_allclose(cr.eti(model), cr.eti(grid), atol=1e-3)
    mixed = stats.norm(grid["mu"], grid["variance"] ** 0.5).cdf(3) @ grid["grid_weight"].values
    assert model.predictive().cdf(3) == pytest.approx(mixed, abs=1e-4)
    assert cr.predictive_spread(model)[6] == pytest.approx(model.posterior["variance"].mean())

    known = cr.normal_known_variance(2.0, 4, 2.0, prior=(0, 1))
    assert (known.posterior.mean(), known.predictive().var()) == (1, pytest.approx(4.5))
    reference = cr.normal_inverse_gamma(y.mean(), 6, y.std(ddof=1))
    assert_allclose(cr.eti(reference)["mu"], stats.ttest_1samp(y, 0).confidence_interval())


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((21, 20), "more `successes`"),
        ((-1, 20), "zero or more"),
        ((1, 2, (0, 1)), "positive"),
        (([1, 2], [3, 4, 5]), "To cross"),
    ],
)
def test_bad_data(arguments, message):
    with pytest.raises(ValueError, match=message):
        cr.beta_binomial(*arguments)


def beta_trace(rng, a, b, successes, trials):
    rate = labelled(rng.beta(a + successes, b + trials - successes, 40_000), "rate")
    log_prior = rate.copy(data=stats.beta(a, b).logpdf(rate))
    return as_trace(posterior=rate.to_dataset(), log_prior=log_prior.to_dataset())


def test_power_scaling_agrees_with_the_exact_posterior(rng):
    found = cr.sensitivity(beta_trace(rng, 4, 6, 26, 40), rope=(0, 0.45), ci_kind="eti").isel(
        parameter=0
    )
    powers = found["prior"].values
    exact = cr.summary(
        cr.beta_binomial(26, 40, (1 + 3 * powers, 1 + 5 * powers)), rope=(0, 0.45), ci_kind="eti"
    )
    for name in ("mean", "sd", "ci_lower", "ci_upper", "p_rope"):
        assert_allclose(found[name], exact[name], atol=0.004)
    assert found["decision"].values.tolist() == exact["decision"].values.tolist()
    assert found["decision_changes"]
    flat = cr.sensitivity(beta_trace(rng, 1, 1, 26, 40))
    assert_allclose(flat["mean"][0], flat["mean"][0, 2])


def test_untrusted_weights_give_no_figure(rng):
    with pytest.warns(cr.CrediblyWarning, match="Pareto k .* at the power 0.05"):
        found = cr.sensitivity(beta_trace(rng, 40, 160, 26, 40), [0.05, 1], rope=(0.6, 1))
    assert found["median"][0].isnull().values.tolist() == [True, False]
    assert found["decision"][0].values.tolist() == ["unavailable", "reject"]
    assert found["notes"][0, 0] == "unreliable weights"
    assert not found["decision_changes"]


def test_exact_bayes_factors():
    model = cr.beta_binomial(26, 40)
    marginal_ratio = (1 / 41) / stats.binom.pmf(26, 40, 0.5)
    assert cr.bayes_factor(model, 0.5) == pytest.approx(marginal_ratio)
    inside = np.diff(model.posterior.cdf([0.45, 0.55]))[0]
    found = cr.bayes_factor(model.posterior, rope=(0.45, 0.55), prior=stats.uniform())
    assert found == pytest.approx((1 - inside) / inside / 9)
    # Both densities vanish at this bound, and their ratio does not.
    assert cr.bayes_factor(cr.beta_binomial(0, 5, (2, 2)), 0) == pytest.approx(6 / 56)


def draws_of(rng, prior, posterior, runs=40):
    def group(law):
        return labelled(law.rvs((4, 1000, runs), random_state=rng)).to_dataset()

    return as_trace(prior=group(prior), posterior=group(posterior))


@pytest.mark.parametrize(
    ("prior", "posterior"),
    [
        (stats.norm(), stats.norm(0.3, 0.2)),
        (stats.cauchy(), stats.skewnorm(3, 0.1, 0.5)),
        (stats.halfnorm(), stats.truncnorm(-1, np.inf, 0.3, 0.3)),
        (stats.uniform(), stats.beta(1, 12)),
    ],
)
def test_bayes_factors_from_draws(rng, prior, posterior):
    found = cr.bayes_factor(draws_of(rng, prior, posterior))["x"]
    errors = np.log(found / (prior.pdf(0) / posterior.pdf(0)))
    assert abs(errors.mean()) < 0.07
    assert errors.std() < 0.15


def test_a_point_mass_at_the_null(rng):
    prior, posterior = (rng.normal(size=4000) * (np.arange(4000) % 10 >= zeros) for zeros in (5, 2))
    assert cr.bayes_factor(posterior, prior=prior) == pytest.approx(4)


@pytest.mark.parametrize("rope", [None, (-0.01, 0.01)])
@pytest.mark.parametrize("prior", [stats.norm(), stats.halfnorm()])
def test_a_null_far_out_gives_a_bound(rng, rope, prior):
    posterior = stats.norm(1, 0.2)
    with pytest.warns(cr.CrediblyWarning, match="only a bound"):
        found = cr.bayes_factor(draws_of(rng, prior, posterior), rope=rope)
    assert (found["x_bound"] == "lower").all()
    assert ((found["x"] > 3) & (found["x"] < prior.pdf(0) / posterior.pdf(0))).all()


def test_one_prior_serves_rows_with_their_own_nulls():
    like = xr.DataArray([0, 0], {"site": ["a", "b"]}, name="effect")
    posterior = cr.Labelled(stats.norm([0, 1], 0.5), like)
    found = cr.bayes_factor(posterior, {"effect[b]": 2}, prior=stats.norm())
    assert_allclose(found, stats.norm.pdf([0, 2]) / posterior.pdf([0, 2]))


def test_prior_draws_on_one_side_are_no_boundary(rng):
    prior = labelled(rng.normal(4, 1, (1, 50, 200)))
    posterior = labelled(rng.normal(0, 0.1, (4, 1000, 200)))
    with pytest.warns(cr.CrediblyWarning):
        found = cr.bayes_factor(posterior, prior=prior)
    assert (found["bound"] == "upper").all()
    assert (found > stats.norm.pdf(4) / stats.norm.pdf(0, 0, 0.1)).all()


def test_exact_bayes_factors_at_a_pole_and_far_out():
    for successes, null in ((10, 1), (0, 0)):
        found = cr.bayes_factor(cr.beta_binomial(successes, 10, (0.5, 0.5)), null)
        assert found == pytest.approx(stats.betabinom.pmf(10, 10, 0.5, 0.5))
    expected = stats.betabinom.logpmf(100, 1000, 2000, 10_000) - stats.binom.logpmf(100, 1000, 0.5)
    found = cr.bayes_factor(cr.beta_binomial(100, 1000, (2000, 10_000)), 0.5)
    assert np.log(found) == pytest.approx(expected)


def test_exact_densities_of_different_powers_at_a_bound():
    assert cr.bayes_factor(cr.beta_binomial(1, 20), 0) == np.inf  # A success rules out 0.
    assert cr.bayes_factor(stats.beta(3, 0.5), 1, prior=stats.uniform()) == 0
    both_vanish = cr.bayes_factor(stats.gamma(2, scale=0.1), prior=stats.gamma(2))
    assert both_vanish == pytest.approx(0.01)


@pytest.mark.parametrize(
    ("prior", "posterior", "null"),
    [
        (stats.beta(2, 2), stats.beta(3, 20), 0),
        (stats.beta(0.5, 0.5), stats.beta(20.5, 0.5), 1),
        (stats.beta(0.5, 0.5), stats.beta(5.5, 15.5), 0),
        (stats.uniform(), stats.beta(0.4, 20), 0),
    ],
)
def test_draws_give_no_ratio_of_densities_that_are_0_or_infinite(rng, prior, posterior, null):
    with pytest.warns(cr.CrediblyWarning, match="0 or infinite at the null.*narrow `rope`"):
        found = cr.bayes_factor(posterior.rvs(4000, random_state=rng), null, prior=prior)
    assert np.isnan(found)
    assert cr.report(found) == (
        "No Bayes factor for x is available: the prior lacks it, too few draws lie near the null, "
        "or the density there is 0 or infinite.\n"
    )


@pytest.mark.parametrize("root", [np.sqrt, np.cbrt])
def test_a_root_leaves_the_ratio_at_a_bound_as_it_is(root):
    assert cr.bayes_factor(cr.beta_binomial(0, 40), 0, transform=root) == pytest.approx(1 / 41)
    of_variances = cr.bayes_factor(
        stats.chi2(1, scale=0.01), 0, prior=stats.chi2(1), transform=root
    )
    assert of_variances == pytest.approx(0.1)


def test_a_null_off_the_grid_or_outside_the_prior_has_no_bayes_factor(rng):
    axis = (np.arange(100) + 0.5) / 100
    grid, draws = cr.from_grid((1 - axis) ** 40, {"x": axis}), rng.beta(1, 41, 4000)
    for posterior, null in ((grid, 0), (labelled(draws.reshape(4, -1)).to_dataset(), -1e-5)):
        with pytest.warns(cr.CrediblyWarning, match="Check that the prior allows the null"):
            assert np.isnan(cr.bayes_factor(posterior, null, prior=stats.uniform())["x"])


def test_a_density_that_falls_to_0_gives_a_bound(rng):
    with pytest.warns(cr.CrediblyWarning, match="only a bound"):
        found = cr.bayes_factor(draws_of(rng, stats.uniform(), stats.beta(2, 20)))
    assert (found["x_bound"] == "lower").mean() > 0.9


def test_a_null_just_inside_a_bound(rng):
    prior, posterior = stats.halfnorm(), stats.expon(0, 0.2)
    found = cr.bayes_factor(draws_of(rng, prior, posterior), 0.01)["x"]
    assert abs(np.log(found * posterior.pdf(0.01) / prior.pdf(0.01))).max() < 0.3


def test_a_bound_takes_the_95_percent_limit_of_a_count():
    draws, prior = np.linspace(1, 2, 4000), stats.uniform(-2, 4)
    with pytest.warns(cr.CrediblyWarning, match="only a bound"):
        of_rope = cr.bayes_factor(draws, rope=(-1, 0), prior=prior)
    assert of_rope == pytest.approx(4000 / -np.log(0.05) / 3)
    with pytest.warns(cr.CrediblyWarning, match="only a bound"):
        of_point = cr.bayes_factor(draws, prior=prior)
    assert of_point == pytest.approx(0.25 * 4000 / (stats.chi2.ppf(0.95, 22) / 2), rel=0.01)


def test_bambis_prior_of_a_centred_intercept_is_not_that_of_its_posterior(rng):
    def trace(*names):
        group = xr.Dataset({name: labelled(rng.normal(size=4000)) for name in names})
        return as_trace(posterior=group, prior=(2 * group).assign_attrs(modeling_interface="bambi"))

    with pytest.raises(ValueError, match="intercept at centred predictors"):
        cr.bayes_factor(trace("Intercept", "age", "sigma"), var_names="Intercept")
    alone = cr.bayes_factor(trace("Intercept", "sigma"))
    assert alone["Intercept"] == pytest.approx(0.5, rel=0.1)


@pytest.mark.parametrize("call", [cr.bayes_factor, cr.support_interval])
def test_nan_in_the_prior_is_skipped_only_if_asked(call, rng):
    after, before = rng.normal(0.3, 0.2, (2, 4, 1000)), rng.normal(size=(2, 4, 1000))
    before[1][before[1] < -0.5] = np.nan
    after, before = (
        xr.Dataset({"a": labelled(x[0]), "b": labelled(x[1])}) for x in (after, before)
    )
    with pytest.warns(cr.CrediblyWarning) as warned:
        found = call(after, prior=before)
    assert [str(one.message) for one in warned] == [
        "NaN among the draws of 'the prior of b': those results are NaN. Pass skipna=True to use "
        "the other draws, if there are any."
    ]
    assert found["b"].isnull().all()
    assert_allclose(found["a"], call(after["a"], prior=before["a"]))
    kept = before["b"].values[before["b"].notnull()]
    assert_allclose(call(after, prior=before, skipna=True)["b"], call(after["b"], prior=kept), 1e-2)


def test_the_prior_is_blamed_only_beyond_monte_carlo_error(rng):
    """Both fits have one posterior, whose lower limit lies on the end of the ROPE."""
    a, b = (labelled(rng.normal(size=(4, 1000, 60))).to_dataset() for _ in range(2))
    rope = (-9, stats.norm.ppf(0.025))
    alike = cr.sensitivity({"a": a, "b": b}, rope=rope)
    assert alike["decision_differs"].mean() > 0.3
    assert alike["decision_changes"].mean() < 0.1
    assert "by no more than its Monte Carlo error" in cr.report(alike)
    assert cr.sensitivity({"a": a - 0.4, "b": b + 0.4}, rope=rope)["decision_changes"].all()
    ready = {name: cr.summary(own, rope=rope) for name, own in {"a": a, "b": b}.items()}
    assert cr.sensitivity(ready)["decision_changes"].mean() < 0.1
