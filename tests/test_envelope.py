"""The simultaneous band, judged by curves that it has not seen."""

import numpy as np
import pytest
from scipy import signal, special, stats

from credibly.marginals.envelope import envelope

GRID = np.linspace(0, 1, 100)
BUMPS = stats.norm.pdf(GRID, np.linspace(-0.2, 1.2, 40)[:, None], 0.05)
BUMPS /= np.linalg.norm(BUMPS, axis=0)
#: How many standard normals make a curve, how, and its support.
CURVES = {
    "line": (2, lambda z: z[:, :1] + z[:, 1:] * GRID, (-np.inf, np.inf)),
    "smooth": (40, lambda z: z @ BUMPS, (-np.inf, np.inf)),
    "positive": (40, lambda z: np.exp(z @ BUMPS), (0, np.inf)),
    "probabilities": (40, lambda z: special.expit(2 * z @ BUMPS + 16 * GRID - 8), (0, 1)),
    "saturated": (40, lambda z: special.expit(15 * z @ BUMPS), (0, 1)),
    "uncommon support": (40, lambda z: 2 + 3 * special.ndtr(z @ BUMPS), (2, 5)),
    "effects": (85, lambda z: z, (-np.inf, np.inf)),
    "many probabilities": (400, lambda z: special.expit(3 * z), (0, 1)),
    "many scales": (400, np.abs, (0, np.inf)),
    "heavy tails": (200, lambda z: z[:, :100] / z[:, 100:], (-np.inf, np.inf)),
    "counts": (100, lambda z: np.floor(np.exp(1 + z / 2)), (0, np.inf)),
}


def band(draws, level=0.95, weights=None):
    return envelope(draws, level, (len(draws) // 4,) * 4, weights).limits[:, 0].T


def held(limits, fresh):
    return ((fresh >= limits[0]) & (fresh <= limits[1])).all(axis=1).mean()


def sticky(rng, shape, rho):
    return signal.lfilter([np.sqrt(1 - rho**2)], [1, -rho], rng.normal(size=shape), axis=0)


@pytest.mark.parametrize("name", CURVES)
def test_fresh_curves_are_held_within_the_support(name, rng):
    size, curve, (least, most) = CURVES[name]
    fresh = curve(rng.normal(size=(20_000, size)))
    limits = band(curve(rng.normal(size=(4000, size))))
    # Limits that are whole numbers move in steps, and so can hold more.
    assert 0.94 < held(limits, fresh) < (0.97 if name == "counts" else 0.96)
    assert least <= limits.min() <= limits.max() <= most
    assert held(band(curve(rng.normal(size=(1000, size)))), fresh) > 0.93
    assert held(band(curve(sticky(rng, (4000, size), 0.8))), fresh) > 0.93


@pytest.mark.parametrize("level", [0.5, 0.95])
def test_limits_pass_the_draws_when_there_are_many_effects(level, rng):
    means = np.linspace(-5, 5, 1000)
    limits = band(means + rng.normal(size=(4000, 1000)), level) - means
    exact = np.diff(stats.norm.cdf(limits), axis=0).prod()
    assert exact == pytest.approx(level, abs=3 * np.sqrt(level * (1 - level) / 4000))
    sidak = stats.norm.isf((1 - level ** (1 / 1000)) / 2)
    assert np.abs(limits).mean() == pytest.approx(sidak, rel=0.05)


def test_a_scale_among_effects_stays_positive(rng):
    draws = rng.normal(size=(1000, 1000))
    draws[:, :50], draws[:, 50:100] = np.abs(draws[:, :50]), np.exp(draws[:, 50:100])
    assert (band(draws)[0, :100] > 0).all()


def test_one_point_gives_about_the_eti(rng):
    draws = rng.gamma(2, size=(4000, 1))
    for level in (0.5, 0.95):
        shares = (draws < band(draws, level).T).mean(axis=0)
        np.testing.assert_allclose(shares, [(1 - level) / 2, (1 + level) / 2], atol=0.002)


def awkward(rng, n):
    z = rng.normal(size=(n, 10))
    columns = [
        np.full(n, 0.3),
        np.full(n, np.inf),
        z[:, 0] > 2.5,
        np.round(z[:, 1]),
        np.round(z[:, 2], 1),
        z[:, 3].clip(0),
        np.where(z[:, 4] > 2, np.inf, z[:, 4]),
        np.where(z[:, 5] < -3.2, -np.inf, z[:, 5]),
        np.where(z[:, 6] < 1, -np.inf, z[:, 6]),
        1e-200 * z[:, 7],
        1e200 * z[:, 8],
        np.exp(20 * z[:, 9]),
    ]
    return np.column_stack(columns)


@pytest.mark.parametrize("weighted", [False, True])
@pytest.mark.parametrize("n", [1, 2, 3, 8, 50, 400, 4000])
def test_bands_of_awkward_points_nest_and_hold_the_eti(n, weighted, rng):
    draws, levels = awkward(rng, n), [0.2, 0.5, 0.8, 0.95, 0.99, 0.999]
    weights = rng.exponential(size=n) if weighted else None
    limits = envelope(draws, levels, (n,), weights).limits
    lower, upper = limits[..., 0], limits[..., 1]
    assert (lower <= upper).all()
    assert (lower[:, 1:] <= lower[:, :-1]).all()
    assert (upper[:, 1:] >= upper[:, :-1]).all()
    assert (limits[0] == 0.3).all()
    assert (limits[1] == np.inf).all()
    assert (limits[2:4] == limits[2:4].round()).all()
    for i, level in enumerate(levels):
        alone = envelope(draws, level, (n,), weights).limits[:, 0]
        np.testing.assert_array_equal(limits[:, i], alone)
        if not weighted:
            low, high = np.quantile(draws[:, 9:], [(1 - level) / 2, (1 + level) / 2], axis=0)
            assert (lower[9:, i] <= low + 1e-9 * np.abs(low)).all()
            assert (upper[9:, i] >= high - 1e-9 * np.abs(high)).all()


def test_awkward_curves_are_held(rng):
    assert 0.94 < held(band(awkward(rng, 4000)), awkward(rng, 20_000)) < 0.96


def test_weights_give_the_band_of_their_target(rng):
    z = rng.normal(size=(8000, 40))
    weights = np.exp(0.7 * z[:, 20])
    fresh = rng.normal(size=(20_000, 40))
    fresh[:, 20] += 0.7
    assert 0.94 < held(band(z @ BUMPS, weights=weights), fresh @ BUMPS) < 0.96
    order = weights.argsort()  # As nested sampling leaves them.
    limits = envelope(z[order] @ BUMPS, 0.95, (), weights[order]).limits[:, 0].T
    assert 0.94 < held(limits, fresh @ BUMPS) < 0.96


def test_equal_weights_and_draws_without_weight_change_nothing(rng):
    draws = rng.lognormal(size=(2000, 300))
    np.testing.assert_array_equal(band(draws, weights=np.full(2000, 0.1)), band(draws))
    padded = np.concatenate([draws, np.full((400, 300), -9.0)])
    np.testing.assert_array_equal(band(padded, weights=(padded[:, 0] > 0) * 1.0), band(draws))


def test_any_layout_is_read_and_left_alone(rng):
    draws = rng.normal(size=(1000, 600))
    draws.flags.writeable = False
    expected = band(draws[:, ::2].copy())
    np.testing.assert_array_equal(band(draws[:, ::2]), expected)
    np.testing.assert_array_equal(band(np.asfortranarray(draws[:, ::2])), expected)
    np.testing.assert_allclose(band(-draws[:, ::2]), -expected[::-1])


def test_too_few_counts_the_effective_curves_outside(rng):
    def too_few(draws, levels, weights=None):
        return envelope(draws, levels, (len(draws),), weights).too_few.tolist()

    draws = rng.normal(size=(1000, 20))
    assert too_few(draws, [0.95, 0.99]) == [False, True]
    assert too_few(np.ones((400, 2)), 0.95) == [False]
    assert too_few(np.ones((399, 2)), 0.95) == [True]
    assert too_few(sticky(rng, (1000, 20), 0.99), 0.95) == [True]
    assert too_few(draws, 0.95, np.exp(2 * draws[:, 0])) == [True]


def test_missing_values_are_refused():
    with pytest.raises(ValueError, match="whole curves"):
        envelope(np.array([[1.0], [np.nan]]), 0.95, (2,))
