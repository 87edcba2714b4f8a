"""The same posterior, in every form and under every transform, gives the same answers."""

import functools

import numpy as np
import pytest
import xarray as xr
from numpy.testing import assert_allclose
from scipy import special, stats

import credibly as cr

N = 25_000
POSTERIORS = {
    "normal, far from 0": (stats.norm(10, 1), cr.normal_known_variance(10, 1, 1)),
    "normal, about 0": (stats.norm(0.3, 1), cr.normal_known_variance(0.3, 1, 1)),
    "normal, negative": (stats.norm(-3, 0.4), cr.normal_known_variance(-3, 1, 0.4)),
    "beta": (stats.beta(16, 6), cr.beta_binomial(15, 20)),
    "beta, peak at 1": (stats.beta(9, 1), cr.beta_binomial(8, 8)),
    "gamma": (stats.gamma(38, scale=1 / 13), cr.gamma_poisson(37, 12, (1, 1))),
    "inverse gamma": (stats.invgamma(12, scale=4), None),
    "lognormal": (stats.lognorm(0.25), None),
    "t": (stats.t(30, 5, 0.4), None),
    "Weibull": (stats.weibull_min(6, scale=2), None),
    "Poisson": (stats.poisson(22.5), None),
    "binomial": (stats.binom(24, 0.7), None),
    "negative binomial": (stats.nbinom(10, 0.78, loc=1), None),
}
TRANSFORMS = {
    "none": None,
    "mirrored": np.negative,
    "shifted and scaled": lambda x: 1e4 + 1e-2 * x,
    "exp": lambda x: np.exp(x / 4),
    "log": np.log,
    "sqrt": np.sqrt,
    "square": np.square,
    "reciprocal": lambda x: 1 / x,
    "logistic": lambda x: np.exp(x / 4) / (1 + np.exp(x / 4)),
    "logit": special.logit,
    "distance": lambda x: np.abs(x - 0.25),
}


@functools.cache
def forms(name):
    """A large plain sample, and each other form as data and keywords."""
    (law, model), rng = POSTERIORS[name], np.random.default_rng(list(POSTERIORS).index(name))
    if hasattr(law, "pmf"):
        axis = np.arange(law.ppf(1e-9), law.isf(1e-9) + 1).astype(int)
        height = law.pmf
    else:
        axis, height = np.linspace(law.ppf(1e-8), law.isf(1e-8), 2001), law.pdf
    # Levels crowd into both tails, so the weights are uneven and bounded.
    proposal = stats.beta(0.7, 0.7)
    levels = proposal.rvs(N, random_state=rng).clip(1e-6, 1 - 1e-6)
    proposed, weights = law.ppf(levels), 1 / proposal.pdf(levels)
    found = {
        "distribution": (law, {}),
        "grid": (cr.from_grid(height(axis), axis)["x"], {}),
        "weighted": (proposed, {"weights": weights}),
        "resampled": (rng.choice(proposed, N, p=weights / weights.sum()), {}),
        "draws": (law.rvs(N, random_state=rng), {}),
    }
    return law.rvs(150_000, random_state=rng), found | ({"model": (model, {})} if model else {})


@pytest.mark.parametrize("transform", TRANSFORMS.values(), ids=TRANSFORMS)
@pytest.mark.parametrize("name", POSTERIORS)
def test_every_form_agrees(name, transform):
    sample, others = forms(name)
    with np.errstate(all="ignore"):
        truth = np.sort(transform(sample) if transform else sample).astype(float)
    if np.isnan(truth).any():
        with pytest.raises(ValueError, match="gives NaN"):
            cr.hdi(others["distribution"][0], transform=transform)
        return

    def level(values):
        """Limits are compared by the mass below them, which errs alike under any transform."""
        return truth.searchsorted(np.add(values, 1e-12 * np.abs(values))) / len(truth)

    def at(levels):
        return np.quantile(truth, levels, method="inverted_cdf")

    discrete = hasattr(POSTERIORS[name][0], "pmf")
    step = np.unique(truth, return_counts=True)[1].max() / len(truth)
    k = int(0.9 * len(truth))
    narrowest = (truth[k:] - truth[:-k]).min()
    nudge = 1e-5 * (at(0.9) - at(0.1))
    rope, far = at([0.3, 0.8]) + nudge, at([0.0001, 0.001]) - nudge
    inside = np.diff(level(rope))[0]
    # 1/x of a normal about 0 has two modes, and neither mean nor variance.
    wild = truth[-1] - truth[0] > 200 * (at(0.9) - at(0.1))
    peak = float(cr.mode(truth, chained=False))
    for form, (data, keywords) in others.items():
        keywords = keywords | {"transform": transform}
        asked = keywords | {"ci_prob": 0.9, "diagnostics": False, "null": rope[0]}
        eti = cr.summary(data, ci_kind="eti", rope=tuple(far), **asked).isel(parameter=0)
        hdi = cr.summary(data, ci_kind="hdi", rope=tuple(rope), extra=["mode"], **asked)
        hdi = hdi.isel(parameter=0)
        found = level([eti["ci_lower"], eti["median"], eti["ci_upper"]])
        assert_allclose(found, [0.05, 0.5, 0.95], atol=0.015 + step, err_msg=form)
        low, high = float(hdi["ci_lower"]), float(hdi["ci_upper"])
        held = np.diff(level([low - nudge, high]))[0]
        assert 0.89 < held < 0.91 + step, form
        assert high - low == pytest.approx(narrowest, rel=0.3 if discrete or wild else 0.03), form
        assert hdi["p_rope"] == pytest.approx(inside, abs=0.015), form
        assert hdi["pd"] == pytest.approx(max(level(rope[0]), 1 - level(rope[0])), abs=0.015), form
        assert (eti["decision"], hdi["decision"]) == ("reject", "undecided"), form
        assert hdi["notes"] == ("multimodal" if wild else ""), form
        if not wild:
            assert hdi["mean"] == pytest.approx(truth.mean(), abs=0.04 * truth.std()), form
            assert hdi["sd"] == pytest.approx(truth.std(), rel=0.2), form
            assert level(hdi["mode"].item()) == pytest.approx(level(peak), abs=0.15 + step), form


def test_shuffled_labels_keep_their_answers(rng):
    means = xr.DataArray([10.0, -8, 30], {"arm": ["a", "b", "c"]}, name="x")
    shuffled = means[[2, 0, 1]]
    draws = means + xr.DataArray(rng.normal(size=(N, 3)), dims=("draw", "arm"))
    exact = cr.eti(cr.Labelled(stats.norm(shuffled.values), shuffled), transform=np.square)
    assert_allclose(exact.sel(arm=means["arm"]), cr.eti(draws, transform=np.square), rtol=0.02)
