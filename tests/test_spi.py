"""The steady shortest interval, against the true one."""

import numpy as np
import pytest
import xarray as xr
from scipy import optimize, signal, stats

import credibly as cr


def runs(values):
    return xr.DataArray(values.reshape(len(values), 4, -1), dims=("run", "chain", "draw"), name="x")


def sample(law, rng, count=400):
    return runs(law.rvs((count, 4000), random_state=rng))


def true_interval(law, prob):
    def window(below):
        return law.ppf([below, below + prob])

    found = optimize.minimize_scalar(
        lambda below: np.diff(window(below))[0], bounds=(0, 1 - prob), options={"xatol": 1e-9}
    )
    return window(found.x)


def gain(draws, truth, prob=0.95, **options):
    plain, steady = (((f(draws, prob, **options).values - truth) ** 2) for f in (cr.hdi, cr.spi))
    return np.sqrt(plain.mean() / steady.mean())


@pytest.mark.parametrize(
    ("law", "prob", "least"),
    [
        (stats.norm(), 0.5, 2.0),
        (stats.norm(), 0.8, 1.9),
        (stats.norm(), 0.95, 1.6),
        (stats.norm(), 0.99, 1.3),
        (stats.beta(16, 6), 0.95, 1.6),
        (stats.t(4), 0.95, 1.6),
        (stats.gamma(3), 0.95, 1.2),
        (stats.expon(), 0.95, 0.95),
        (stats.lognorm(3), 0.95, 0.95),
    ],
)
def test_limits_err_less_than_the_hdis_and_hold_the_mass(law, prob, least, rng):
    draws = sample(law, rng, 1000)
    assert gain(draws, true_interval(law, prob), prob) > least
    assert np.diff(law.cdf(cr.spi(draws, prob))).mean() == pytest.approx(prob, abs=0.001)


@pytest.mark.parametrize("law", [stats.norm(), stats.gamma(3), stats.uniform()])
def test_a_sticky_chain_still_gets_the_mass(law, rng):
    normal = signal.lfilter([np.sqrt(1 - 0.85**2)], [1, -0.85], rng.normal(size=(1500, 4050)))
    draws = runs(law.ppf(stats.norm.cdf(normal[:, 50:])))
    assert np.diff(law.cdf(cr.hdi(draws))).mean() < 0.948
    assert np.diff(law.cdf(cr.spi(draws))).mean() == pytest.approx(0.95, abs=0.001)


def test_the_luckier_of_two_equal_windows_still_gets_the_mass(rng):
    law = stats.arcsine()
    limits = cr.spi(sample(law, rng, 1500))
    assert np.diff(law.cdf(limits)).mean() == pytest.approx(0.95, abs=0.001)


def test_sorted_or_shuffled_draws_are_not_taken_for_a_sticky_chain(rng):
    draws = rng.gamma(5, size=4000)
    for other in (np.sort(draws), np.sort(draws)[::-1], rng.permutation(draws)):
        np.testing.assert_array_equal(cr.spi(other), cr.spi(draws))


def test_a_far_mode_does_not_mislead_the_fit(rng):
    values = rng.normal(size=(400, 4000)) + 10 * (rng.random((400, 4000)) < 0.03)
    assert gain(runs(values), np.array(stats.norm.interval(0.95 / 0.97))) > 0.95


def test_a_limit_does_not_step_into_the_gap_before_a_stray_draw(rng):
    values = rng.exponential(size=(100, 4000))
    values[:, 0] = -50
    assert cr.spi(runs(values)).min() >= 0


def test_a_flat_posterior_gets_the_central_interval(rng):
    limits = cr.spi(sample(stats.uniform(), rng)).values
    np.testing.assert_allclose(limits.mean(axis=0), [0.025, 0.975], atol=0.001)
    assert np.diff(limits).mean() == pytest.approx(0.95, abs=0.001)


@pytest.mark.parametrize("prob", [0.5, 0.9, 0.99])
@pytest.mark.parametrize("law", [stats.gamma(3), stats.expon(), stats.cauchy(), stats.arcsine()])
def test_limits_follow_shift_scale_and_mirror_and_stay_among_the_draws(law, prob, rng):
    draws = sample(law, rng, 30)
    limits = cr.spi(draws, prob).values
    np.testing.assert_allclose(cr.spi(3 * draws + 7, prob), 3 * limits + 7, rtol=1e-9)
    np.testing.assert_allclose(cr.spi(-draws, prob), -limits[:, ::-1], atol=1e-9)
    for unit in (1e-200, 1e-9, 1e9):
        np.testing.assert_allclose(cr.spi(draws * unit, prob) / unit, limits, atol=1e-8)
    assert (limits[:, 0] >= draws.min(["chain", "draw"])).all()
    assert (limits[:, 1] <= draws.max(["chain", "draw"])).all()


@pytest.mark.parametrize(
    "change",
    [
        lambda z: np.round(400 + 20 * z),
        lambda z: np.full_like(z, 0.3),
        lambda z: np.where(np.abs(z) < 0.2, 0.0, z),
        lambda z: z.clip(-1.5),
        lambda z: np.where(z > 2.5, np.inf, z),
        lambda z: np.where(z < -1, -np.inf, z),
        lambda z: z[:180],
    ],
)
def test_without_a_density_to_fit_it_is_the_hdi(change, rng):
    draws = change(rng.normal(size=4000))
    np.testing.assert_array_equal(cr.spi(draws), cr.hdi(draws))


def test_each_parameter_of_a_block_is_treated_on_its_own(rng):
    values = rng.normal(size=(3, 4000))
    values[1], values[2, 0] = values[1].round(), np.inf
    np.testing.assert_array_equal(cr.spi(runs(values)), [cr.spi(row) for row in values])


def test_a_distribution_gets_its_exact_interval():
    law = stats.gamma(3)
    np.testing.assert_allclose(cr.spi(law), true_interval(law, 0.95), rtol=1e-5)


def test_nearly_equal_weights_give_the_unweighted_answer(rng):
    draws = rng.gamma(5, size=4000)
    weights = 1 + 1e-12 * rng.random(4000)
    np.testing.assert_allclose(cr.spi(draws, weights=weights), cr.spi(draws), rtol=1e-7)


def test_repeat_counts_give_the_interval_of_the_draws_written_out(rng):
    draws, counts = rng.normal(size=500), rng.integers(1, 9, 500)
    np.testing.assert_array_equal(cr.spi(draws, weights=counts), cr.spi(draws.repeat(counts)))


@pytest.mark.parametrize("kind", ["hdi", "spi", "eti"])
def test_only_an_unstable_hdi_is_told_of_spi(kind, rng):
    draws = rng.normal(size=2000)
    edge = cr.summary(draws, ci_kind=kind)["ci_upper"].item()
    text = " ".join(str(cr.table(draws, ci_kind=kind, rope=(-9, edge), mc_error=True)).split())
    remedy = ', or steady the limits of an HDI with ci_kind="spi"' if kind == "hdi" else ""
    assert f"would decide the same; sample for longer{remedy}." in text


def test_importance_weights_give_the_interval_of_their_target(rng):
    draws = sample(stats.norm(0.5, 1.3), rng, 100)
    weights = np.exp(((draws - 0.5) / 1.3) ** 2 / 2 - draws**2 / 2)
    assert gain(draws, np.array(stats.norm.interval(0.95)), weights=weights) > 1.4


def test_an_arc_wraps(rng):
    offsets = rng.normal(0, 0.3, 4000)
    angles = (offsets + 2 * np.pi) % (2 * np.pi) - np.pi
    expected = cr.spi(offsets).values + np.array([np.pi, -np.pi])
    np.testing.assert_allclose(cr.spi(angles, circular=True), expected)


def test_mc_error_is_near_the_spread_of_reruns(rng):
    draws = sample(stats.norm(), rng, 1000)
    errors = cr.mc_error(draws[:40], ci_kind="spi").sel(statistic=["lower", "upper"])
    np.testing.assert_allclose(errors.mean("run"), cr.spi(draws).std("run"), rtol=0.2)
