"""Regions of several segments, and modes."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy import special, stats
from support import chains, labelled, two_modes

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


@pytest.mark.parametrize(("centre", "sd"), [(1126259462.41, 1e-5), (-429228004229873.0, 0.5)])
def test_draws_as_close_as_floats_allow_keep_their_modes(centre, sd, rng):
    z = rng.normal(size=16_000)
    assert cr.summary(centre + sd * z)["notes"].item() == ""
    assert cr.hdr(centre + sd * z).sizes["segment"] == 1
    assert cr.hdr(centre + sd * (z + 9 * rng.integers(2, size=len(z)))).sizes["segment"] == 2
