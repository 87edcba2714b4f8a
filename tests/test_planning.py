"""Assurance and sample size, against sums over every result that a study can have."""

import warnings
from functools import cache

import numpy as np
import pytest
import xarray as xr
from scipy import integrate, optimize, special, stats
from support import changed_or_bare

import credibly as cr
from credibly.measures.rope import decide
from credibly.planning.posteriors import SCALES, Betas, Contrasts, Gammas

FIGURES = ["p_accept", "p_reject", "p_undecided", "p_excludes_null", "mean_width"]
COIN, SMALL = (0.45, 0.55), (-0.1, 0.1)
MODEL = cr.beta_binomial(0, 1)


def figures(result):
    return np.array([result[name].item() for name in FIGURES])


def summed(limits, chances, rope, null):
    """The figures, by the package's one rule on every result."""
    limits, chances = np.reshape(limits, (-1, 2)), np.ravel(chances)
    line = type("Line", (), {"stretches": staticmethod(lambda own: own)})
    codes = decide(line, limits[:, None], *np.outer(rope, np.ones(len(limits))))
    excludes = (limits[:, 0] > null) | (limits[:, 1] < null)
    width = np.diff(limits)[chances > 0, 0] @ chances[chances > 0]
    return [*(chances[codes == code].sum() for code in (1, 2, 0)), chances[excludes].sum(), width]


def limits_by_summary(law, kind, prob=0.95):
    with warnings.catch_warnings(action="ignore"):
        found = cr.summary(law, ci_kind=kind, ci_prob=prob)
    return np.stack([found["ci_lower"].values.ravel(), found["ci_upper"].values.ravel()], axis=1)


@pytest.mark.parametrize("kind", ["hdi", "eti", "hdr", "spi", "upper", "lower"])
@pytest.mark.parametrize(
    ("n", "truth", "prior", "rope", "prob"),
    [
        (1, 0.5, (1, 1), (0.1, 0.9), 0.5),
        (40, 0.75, (2, 5), COIN, 0.9),
        (30, 0.02, (0.5, 0.5), (0, 0.15), 0.95),
        (25, 1.0, (1, 1), (0.85, 1), 0.95),
        (700, 0.52, (1, 1), COIN, 0.95),
        (200, 0.7, (1, 1), (0.6, np.inf), 0.99),
    ],
)
@pytest.mark.filterwarnings("ignore:No study can accept")
def test_one_binomial_arm(n, truth, prior, rope, prob, kind):
    k = np.arange(n + 1)
    limits = limits_by_summary(stats.beta(prior[0] + k, prior[1] + n - k), kind, prob)
    found = cr.assurance("binomial", n, truth, rope, prior, prob, kind, null=0.7)
    expected = summed(limits, stats.binom.pmf(k, n, truth), rope, 0.7)
    np.testing.assert_allclose(figures(found), expected, atol=1e-7)


def test_each_form_of_an_uncertain_truth():
    n, k, rng = 300, np.arange(301), np.random.default_rng(0)
    limits = stats.beta(1 + k, 1 + n - k).ppf([[0.025], [0.975]]).T
    draws, weights = rng.beta(8, 6, 500), rng.exponential(size=500)
    each = stats.binom.pmf(k, n, draws[:, None])
    trace = xr.Dataset({"a": (("chain", "draw"), special.logit(draws).reshape(2, -1))})
    trace["b"] = trace["a"] + 1
    flat = np.diff(stats.beta(k + 1, n - k + 1).cdf([[0.4], [0.7]]), axis=0) / (n + 1) / 0.3
    for truth, keywords, chances in [
        (stats.beta(0.5, 0.5), {}, stats.betabinom.pmf(k, n, 0.5, 0.5)),
        (cr.beta_binomial(7, 12), {}, stats.betabinom.pmf(k, n, 8, 6)),
        (cr.beta_binomial(7, 12).posterior, {}, stats.betabinom.pmf(k, n, 8, 6)),
        (stats.uniform(0.4, 0.3), {}, flat),
        (draws, {}, each.mean(axis=0)),
        (np.append(draws, np.nan), {"skipna": True}, each.mean(axis=0)),
        (draws, {"weights": weights}, np.average(each, 0, weights)),
        (draws[:2].tolist(), {"weights": [1, 3]}, np.average(each[:2], 0, [1, 3])),
        (stats.rv_discrete(values=(np.sort(draws[:2]), [0.5, 0.5])), {}, each[:2].mean(axis=0)),
        (trace, {"var_names": "a", "transform": special.expit}, each.mean(axis=0)),
    ]:
        found = cr.assurance("binomial", n, truth, (0.4, 0.6), ci_kind="eti", **keywords)
        expected = summed(limits, chances, (0.4, 0.6), 0.5)
        np.testing.assert_allclose(figures(found), expected, atol=1e-7)


@pytest.mark.parametrize("kind", ["hdi", "eti"])
@pytest.mark.parametrize(("n", "prior"), [(0.5, None), (60, (2, 1)), (3, (0.001, 0.001))])
def test_one_poisson_arm(n, prior, kind):
    k, (shape, rate) = np.arange(1200), prior or (0.5, 0)
    limits = limits_by_summary(stats.gamma(shape + k, scale=1 / (rate + n)), kind)
    for truth, chances in [
        (2.2, stats.poisson.pmf(k, 2.2 * n)),
        (cr.gamma_poisson(20, 9, (1, 1)), stats.nbinom.pmf(k, 21, 10 / (10 + n))),
    ]:
        found = cr.assurance("poisson", n, truth, (1.5, 2.5), prior, ci_kind=kind)
        np.testing.assert_allclose(
            figures(found), summed(limits, chances, (1.5, 2.5), 2), atol=1e-6
        )


def by_quadrature(control, treatment, compare, kind):
    """The interval of a contrast, from SciPy's adaptive quadrature and searches alone."""
    scale = SCALES[compare]

    def cdf(gap):
        def below(u):
            return treatment[0](scale.inverse(scale.to(control[1](u)) + gap))

        kinks = control[0](scale.inverse(scale.to(np.array([0, control[2]])) - gap))
        return integrate.quad(below, 0, 1, points=kinks, epsabs=1e-11, full_output=1)[0]

    def limits(below):
        ends = [optimize.brentq(lambda x, p=p: cdf(x) - p, -60, 60) for p in (below, below + 0.95)]
        return scale.back(np.array(ends))

    if kind == "eti":
        return limits(0.025)
    return limits(
        optimize.fminbound(lambda below: np.ptp(limits(below)), 1e-9, 0.05 - 1e-9, xtol=1e-8)
    )


def beta(a, b):
    return (
        lambda x: special.betainc(a, b, np.clip(x, 0, 1)),
        lambda u: special.betaincinv(a, b, u),
        1,
    )


def gamma(a, b):
    return (
        lambda x: special.gammainc(a, b * np.maximum(x, 0)),
        lambda u: special.gammaincinv(a, u) / b,
        np.inf,
    )


@pytest.mark.filterwarnings("ignore::RuntimeWarning")
@pytest.mark.parametrize("kind", ["hdi", "eti"])
@pytest.mark.parametrize(
    ("family", "control", "treatment", "compare"),
    [
        (beta, (1, 1001), (1, 1001), "difference"),
        (beta, (1, 21), (21, 1), "difference"),
        (beta, (0.5, 10.5), (2.5, 8.5), "difference"),
        (beta, (12, 90), (11, 91), "difference"),
        (beta, (301, 701), (2, 1000), "difference"),
        (beta, (21, 1), (19, 3), "ratio"),
        (beta, (4, 18), (9, 13), "odds_ratio"),
        (gamma, (3.5, 2), (0.5, 2), "difference"),
        (gamma, (5.5, 2), (2.5, 2), "ratio"),
    ],
)
def test_the_interval_of_a_contrast(family, control, treatment, compare, kind):
    arms = [(Betas if family is beta else Gammas)(*np.array(own)) for own in (control, treatment)]
    contrast = Contrasts(*arms, SCALES[compare])
    found = contrast.shortest(0.95) if kind == "hdi" else contrast.equal_tailed(0.95)
    expected = by_quadrature(family(*control), family(*treatment), compare, kind)
    np.testing.assert_allclose(found[0], expected, atol=2e-5 * np.ptp(expected))


@cache
def every_contrast(n, priors, compare, kind):
    counts = np.indices((n + 1, n + 1)).reshape(2, -1)
    arms = [Betas(a + k, b + n - k) for (a, b), k in zip(priors, counts, strict=True)]
    with np.errstate(all="ignore"):
        contrast = Contrasts(*arms, SCALES[compare])
        return contrast.shortest(0.95) if kind == "hdi" else contrast.equal_tailed(0.95)


@pytest.mark.parametrize(
    ("n", "priors", "compare", "kind", "rope"),
    [
        (70, ((1, 1), (1, 1)), "difference", "hdi", (-0.2, 0.15)),
        (70, ((0.5, 0.5), (0.5, 0.5)), "difference", "eti", (-0.1, np.inf)),
        (3, ((0.5, 0.5), (0.5, 0.5)), "difference", "hdi", (-0.6, 0.6)),
        (50, ((30, 70), (1, 1)), "ratio", "eti", (0.5, 2)),
        (40, ((1, 1), (1, 1)), "ratio", "hdi", (0.5, 2)),
        (50, ((1, 1), (1, 1)), "odds_ratio", "eti", (0.3, 3)),
    ],
)
def test_two_binomial_arms(n, priors, compare, kind, rope):
    k, rng = np.arange(n + 1), np.random.default_rng(1)
    draws = rng.beta(3, 5, 300)
    draws = np.stack([draws, (draws + rng.normal(0.1, 0.05, 300)).clip(0, 1)])
    each = stats.binom.pmf(k, n, draws[..., None])
    for truth, chances in [
        ((0.3, 0.45), np.outer(*stats.binom.pmf(k, n, [[0.3], [0.45]]))),
        ((0.01, 0.04), np.outer(*stats.binom.pmf(k, n, [[0.01], [0.04]]))),
        ((MODEL.prior, MODEL.prior), np.full((n + 1, n + 1), (n + 1) ** -2.0)),
        ((0.3, draws[1]), np.outer(stats.binom.pmf(k, n, 0.3), each[1].mean(axis=0))),
        (tuple(draws), each[0].T @ each[1] / 300),
    ]:
        found = cr.assurance("binomial", n, truth, rope, priors, ci_kind=kind, compare=compare)
        limits = every_contrast(n, priors, compare, kind)
        expected = summed(limits, chances, rope, float(compare != "difference"))
        np.testing.assert_allclose(figures(found)[:4], expected[:4], atol=1e-7)
        assert found["mean_width"].item() == pytest.approx(expected[4], rel=1e-5)


def test_two_poisson_arms_against_the_closed_form_of_their_ratio():
    k = np.arange(400)
    limits = np.stack(stats.betaprime(2 + k, 2 + k[:, None]).interval(0.95), axis=-1)
    chances = np.outer(*stats.poisson.pmf(k, [[200], [230]]))
    found = cr.assurance("poisson", 100, (2, 2.3), (0.8, 1.25), (2, 1), compare="ratio")
    np.testing.assert_allclose(figures(found), summed(limits, chances, (0.8, 1.25), 1), atol=1e-7)


@pytest.mark.parametrize("n", [5, 400, 10**7])
@pytest.mark.parametrize(
    ("family", "truth", "centre", "sd"),
    [
        ("normal", 0.3, 0.3, 0),
        ("normal", stats.norm(0.3, 0.2), 0.3, 0.2),
        ("normal2", 0.3, 0.3, 0),
        ("normal", (5, 5.3), 0.3, 0),
        ("normal", (stats.norm(5, 0.4), stats.norm(5.3, 0.3)), 0.3, 0.5),
        ("normal", (stats.norm(5, 0.4), 5.3), 0.3, 0.4),
    ],
)
def test_normal_arms(family, truth, centre, sd, n):
    arms = 2 if family == "normal2" or isinstance(truth, tuple) else 1
    variance = 1 / (n / 4 + 1 / 0.25)
    pull = variance / 0.25 if arms == 1 else 0
    trust, reach = variance * n / 4, stats.norm.ppf(0.975) * np.sqrt(arms * variance)
    middle = stats.norm(trust * centre + pull, trust * np.sqrt(sd**2 + arms * 4 / n))
    accept = max(middle.cdf(0.4 - reach) - middle.cdf(-0.2 + reach), 0)
    reject = middle.sf(0.4 + reach) + middle.cdf(-0.2 - reach)
    expected = [accept, reject, 1 - accept - reject, middle.sf(reach) + middle.cdf(-reach)]
    found = cr.assurance(family, n, truth, (-0.2, 0.4), (1, 0.5), sigma=2)
    np.testing.assert_allclose(figures(found), [*expected, 2 * reach], atol=1e-7)


def test_a_normal_mean_with_draws_and_one_limit():
    draws = np.random.default_rng(0).normal(0.2, 0.1, 200)
    found = cr.assurance("normal", 100, draws, (-0.1, np.inf), ci_kind="lower")
    passes = [
        stats.norm.sf(end + stats.norm.ppf(0.95) / 10, draws, 0.1).mean() for end in (-0.1, 0)
    ]
    np.testing.assert_allclose(figures(found), [passes[0], 0, 1 - passes[0], passes[1], np.inf])
    paired = cr.assurance("normal", 100, (draws, draws + 0.3), SMALL)
    np.testing.assert_allclose(figures(paired), figures(cr.assurance("normal2", 100, 0.3, SMALL)))


def test_a_normal_pilot_brings_its_sd():
    found = cr.assurance("normal", 100, cr.normal_known_variance(3, 25, 10))
    assert figures(found)[3:] == pytest.approx(
        figures(cr.assurance("normal", 100, stats.norm(3, 2), sigma=10))[3:]
    )
    assert "known sd 7 (the pilot's)" in cr.report(
        cr.assurance("normal", 100, cr.normal_inverse_gamma(3, 25, 7))
    )


def test_the_ways_to_say_two_arms():
    expected = figures(cr.assurance("binomial", 30, (0.2, 0.5), (0, 0.3)))
    for family in (
        "two-arm binomial",
        "Binomial2",
        "two_binomial",
        "BINOMIAL two_arm",
        "2 arms binomial",
    ):
        for truth in ([0.2, 0.5], np.array([0.2, 0.5]), {"treatment": 0.5, "control": 0.2}):
            assert figures(cr.assurance(family, 30, truth, (0, 0.3))) == pytest.approx(expected)
    draws = xr.DataArray(
        np.tile([0.5, 0.2], (9, 1)), {"draw": range(9), "arm": ["Treatment", "Control"]}
    )
    assert figures(cr.assurance("binomial", 30, draws, (0, 0.3))) == pytest.approx(expected)
    draws = draws.assign_coords(arm=["drug", "placebo"])
    found = cr.assurance("binomial2", 30, draws, (0, 0.3), coords={"arm": ["placebo", "drug"]})
    assert figures(found) == pytest.approx(expected)
    with pytest.raises(ValueError, match=r"give the pair \(control, treatment\)"):
        cr.assurance("binomial2", 30, draws)


def test_a_single_rate_has_no_null_of_its_own():
    assert cr.assurance("binomial", 20, 0.7, (0.2, 0.4))["null"] == 0.3
    for rope in (None, (0.5, np.inf), (0, 0.2)):
        assert np.isnan(cr.assurance("binomial", 20, 0.7, rope)["p_excludes_null"])
    assert np.isnan(figures(cr.assurance("binomial", 20, 0.7, null=0.5))[:3]).all()


def coin(truth, n, rng):
    heads = rng.binomial(n, truth)
    return stats.beta(1 + heads, 1 + n - heads)


def mean_of(truth, n, rng):
    return rng.normal(rng.normal(truth, n**-0.5), n**-0.5, 2000)


@pytest.mark.parametrize(
    ("function", "family", "truth", "rope"),
    [(coin, "binomial", stats.beta(12, 8), (0.35, 0.65)), (mean_of, "normal", 0.2, (-0.3, 0.3))],
)
def test_a_simulation_agrees_with_the_exact_figures_within_its_error(function, family, truth, rope):
    found = cr.assurance(function, 100, truth, rope, ci_kind="eti", simulations=500)
    exact = figures(cr.assurance(family, 100, truth, rope, ci_kind="eti"))
    errors = np.array([found[f"mcse_{name}"].item() for name in FIGURES])
    assert (np.abs(figures(found) - exact) < 4 * errors + 0.002).all()
    shares = figures(found)[:4]
    np.testing.assert_allclose(errors[:4], np.sqrt(shares * (1 - shares) / 499).clip(1 / 500))


def test_a_simulation_repeats_with_its_seed():
    def run(sizes=30, **keywords):
        return cr.assurance(coin, sizes, 0.7, COIN, simulations=40, **keywords).sel(n=30)

    assert figures(run()).tolist() == figures(run([10, 30])).tolist()
    assert figures(run()).tolist() != figures(run(rng=1)).tolist()


def test_a_function_gets_the_truth_in_its_own_form():
    seen = []

    def spy(truth, n, rng):
        seen.append(truth)
        return {"a": rng.normal(size=200), "b": rng.normal(9, 1, 200)}

    def truths(truth, **keywords):
        seen.clear()
        found = cr.assurance(spy, 5, truth, simulations=20, var_names="b", **keywords)
        assert found["p_excludes_null"] == 1
        return list(seen)

    draws = np.arange(10.0)
    assert all(own == (0.3, 0.5) for own in truths((0.3, 0.5)))
    assert all(b == 2 * a for a, b in truths((draws, 2 * draws)))
    assert all(0 < own["p"] < 1 and own["sd"] == 2 for own in truths({"p": MODEL, "sd": 2}))
    assert set(truths(draws, weights=(draws > 7) * 1.0)) == {8, 9}
    with pytest.raises(ValueError, match="returned 2 quantities, in 'a', 'b'"):
        cr.assurance(spy, 5, None)
    with pytest.raises(ValueError, match="10 of the 10 simulated posteriors have NaN"):
        cr.assurance(lambda *_: np.full(200, np.nan), 5, None, simulations=10)
    with pytest.warns(cr.CrediblyWarning, match="only 30 draws"):
        cr.assurance(lambda *_: np.arange(30) / 7, 5, None, simulations=10)


@pytest.mark.parametrize(
    ("family", "truth", "goal", "power", "keywords"),
    [
        ("binomial", 0.75, "reject", 0.8, {"rope": COIN}),
        ("binomial", 0.5, "accept", 0.9, {"rope": (0.35, 0.65), "ci_kind": "eti"}),
        ("binomial", 0.01, "accept", 0.8, {"rope": (0, 0.06)}),
        ("binomial", 0.08, "excludes_null", 0.7, {"null": 0.03}),
        ("binomial", stats.beta(30, 10), "reject", 0.9, {"rope": COIN}),
        ("binomial", 0.62, "excludes_null", 0.8, {"null": 0.5, "prior": (9, 1)}),
        ("binomial", (0.35, 0.65), "excludes_null", 0.8, {"ci_kind": "eti"}),
        ("poisson", 0.5, "excludes_null", 0.8, {"null": 0.3}),
        ("normal", 0.15, "excludes_null", 0.8, {"prior": (1, 0.4)}),
    ],
)
def test_the_sample_size_is_past_the_last_failure(family, truth, goal, power, keywords):
    n = cr.sample_size(family, truth, goal, power, **keywords)
    sizes = np.arange(int(n) - 1, 2 * int(n))
    chances = cr.assurance(family, sizes, truth, **keywords)[f"p_{goal}"].values
    assert chances[0] < power <= chances[1:].min()
    assert n[f"p_{goal}"] == chances[1]


def test_the_sample_size_is_a_number():
    n = cr.sample_size("binomial", 0.75, "reject", rope=COIN)
    assert n == 46
    assert (int(n), f"{n:d}", 2 * n) == (46, "46", 92)
    assert cr.assurance("binomial", n, 0.75)["n"] == 46
    assert cr.assurance("binomial", 40, 0.75, COIN)["p_reject"] > 0.8  # The tip of a tooth.


def test_sizes_with_a_closed_form():
    z = stats.norm.ppf(0.975)
    assert cr.sample_size("normal", 0, 0.01, sigma=3) == np.ceil((2 * z * 3 / 0.01) ** 2)
    expected = np.ceil(2 * ((stats.norm.ppf(0.95) + stats.norm.ppf(0.9)) / 0.02) ** 2)
    assert cr.sample_size("normal2", 0.02, "excludes null", 0.9, ci_kind="lower") == expected
    assert cr.sample_size("normal", 9, "excludes_null") == 1
    found = cr.sample_size(mean_of, 0.5, "excludes_null", simulations=200, ci_kind="eti")
    assert abs(found - cr.sample_size("normal", 0.5, "excludes_null")) < 8


@pytest.mark.parametrize(
    ("family", "truth", "goal", "keywords", "ceiling"),
    [
        ("binomial", 0.5, "reject", {"rope": COIN}, 0),
        ("binomial", 0.55, "accept", {"rope": COIN}, 0),
        ("binomial", (0.45, 0.55), "reject", {"rope": SMALL}, 0),
        ("binomial", (0.3, 0.3), "excludes_null", {"compare": "odds ratio"}, 0),
        ("normal", -1, "excludes_null", {"ci_kind": "lower"}, 0),
        ("binomial", stats.beta(6, 6), "accept", {"rope": COIN}, 2 * stats.beta.sf(0.45, 6, 6) - 1),
        (
            "normal",
            (stats.norm(0, 0.3), stats.norm(0, 0.4)),
            "reject",
            {"rope": (-0.5, 0.5)},
            0.3173,
        ),
    ],
)
def test_a_goal_out_of_reach_is_refused_with_its_ceiling(family, truth, goal, keywords, ceiling):
    with pytest.raises(ValueError, match=f"ceiling of {ceiling:.3f}"):
        cr.sample_size(family, truth, goal, **keywords)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: cr.assurance("binomal", 9, 0.5), "Did you mean 'binomial'"),
        (lambda: cr.assurance("binomial3", 9, 0.5), "Unknown family"),
        (lambda: cr.assurance("binomial", 10**7 + 1, 0.5), "limit .* is 10,000,000"),
        (lambda: cr.assurance("binomial", 10**5, (MODEL, MODEL)), "limit .* is 50,000"),
        (lambda: cr.assurance("binomial", range(1, 10**12), 0.5), "at most 10,000 sizes"),
        (lambda: cr.assurance("binomial", 2.5, 0.5), "must be whole"),
        (lambda: cr.assurance("binomial", [0, 5], 0.5), "must be positive"),
        (lambda: cr.assurance("binomial", 9, 75), "from 0 to 1"),
        (lambda: cr.assurance("binomial", 9, stats.norm(0.5, 0.5)), "from 0 to 1"),
        (lambda: cr.assurance("binomial", 9, [0.5, 0.4, np.nan]), "skipna=True"),
        (lambda: cr.assurance("binomial", 9, 0.5, (45, 55)), "runs from 0 to 1"),
        (lambda: cr.assurance("binomial", 9, 0.5, (0.6, 0.4)), "reversed"),
        (lambda: cr.assurance("binomial", 9, 0.5, null=0), "between 0 and 1"),
        (lambda: cr.assurance("binomial", 9, 0.5, prior=(0, 1)), "must be positive"),
        (lambda: cr.assurance("binomial", 9, 0.5, sigma=2), "only to the normal"),
        (lambda: cr.assurance("binomial", 9, 0.5, compare="ratio"), "only to two arms"),
        (lambda: cr.assurance("binomial2", 9, 0.5), r"a pair \(control, treatment\)"),
        (lambda: cr.assurance("binomial", 9, (0.2, 0.3), SMALL, compare="ratio"), "from 0 to inf"),
        (lambda: cr.assurance("poisson", 2, (1, 2), prior=(0.001, 0.001)), "no events"),
        (lambda: cr.assurance("normal", 9, (1, 2), compare="ratio"), "Choose from 'difference'"),
        (lambda: cr.assurance("normal", 9, cr.normal_known_variance(1, 1, 2)), "as `sigma`"),
        (lambda: cr.assurance("normal", 9, {"mu": MODEL.prior, "sd": MODEL.prior}), "var_names"),
        (lambda: cr.assurance(coin, 9, 0.5, prior=(1, 1)), "only to a named family"),
        (lambda: cr.assurance(coin, 9, 0.5, simulations=10**7), "to 1,000,000"),
        (lambda: cr.sample_size("binomial", 0.7, "reject"), "needs a ROPE"),
        (lambda: cr.sample_size("binomial", 0.7, "excludes_null"), "null=0.5"),
        (lambda: cr.sample_size("normal", 0.7, "reject", 80, SMALL), "Did you mean 0.8"),
        (lambda: cr.sample_size("normal", 0.7, 0.1, ci_kind="upper"), "no finite width"),
        (lambda: cr.sample_size("normal", 0.1, "excludes_null", max_n=100), "only 0.170"),
        (lambda: cr.sample_size("binomial", 0.5, 1e-5), "No n up to 10,000,000"),
    ],
)
def test_bad_input(call, message):
    with pytest.raises(ValueError, match=message):
        call()


def test_the_words_for_one_arm():
    assert cr.report(cr.assurance("binomial", 40, 0.75, COIN)) == (
        "The study has one arm and a binomial outcome; n is the number of trials. The prior is "
        "Beta(1, 1), and the true proportion is taken to be 0.75. The study accepts if the 95% HDI "
        "lies inside the region of practical equivalence (ROPE) [0.45, 0.55], rejects if it lies "
        "outside, and is otherwise undecided. The null is taken to be 0.5, the middle of the ROPE. "
        "The figures are exact, not simulated.\n\n"
        "With n = 40, the study accepts with probability less than 0.001, rejects with 0.821 and "
        "stays undecided with 0.179. The 95% HDI excludes 0.5 with probability 0.897, and has a "
        "mean width of 0.255.\n"
    )


def test_the_words_for_a_sample_size():
    n = cr.sample_size("normal", (0, stats.norm(0.5, 0.1)), "excludes_null", ci_prob=0.9)
    assert cr.report(n) == (
        "The study has two arms and a normal outcome of known sd 1 (assumed, so all values are in "
        "sds); n is the number of observations per arm. It estimates the difference in means, "
        "treatment minus control. The prior is flat in each arm, and the true mean is taken to be "
        "0 under control and uncertain (a distribution: median 0.50, 95% ETI [0.30, 0.70]) under "
        "treatment. The figures are exact, not simulated.\n\n"
        "The study needs n = 54 per arm for a probability of at least 0.8 to exclude 0 from the "
        "90% HDI. Every larger study meets that goal too. With n = 54 per arm, the 90% HDI "
        "excludes 0 with probability 0.801, and has a mean width of 0.633.\n"
    )
    bounded = cr.report(cr.sample_size("normal", 1, 1.0, min_n=20, max_n=25))
    assert (
        "The least size searched, n = 20, already gives a 95% HDI with a mean width of at most 1. "
        "Every larger study meets that goal too, up to 25, where the search ended."
    ) in bounded


def test_the_words_for_a_simulation():
    found = cr.assurance(coin, 20, 0.75, null=0.5, simulations=100)
    chance, width = found["p_excludes_null"].item(), found["mean_width"].item()
    assert cr.report(found) == (
        "The figures come from 100 simulated studies of each size (seed 0), made and analysed by "
        "the function coin. The truth is taken to be 0.75.\n\n"
        f"With n = 20, the 95% HDI excludes 0.5 with probability {chance:.2f} (MCSE "
        f"{found['mcse_p_excludes_null'].item():.3f}), and has a mean width of {width:.3f} (MCSE "
        f"{found['mcse_mean_width'].item():.4f}).\n"
    )


def test_results_survive_a_file_and_a_selection(tmp_path):
    plan = cr.assurance("binomial", [20, 40], (0.2, MODEL), SMALL)
    size = cr.sample_size("poisson", (2, 3), 0.5, compare="ratio")
    for result, load in ((plan, xr.load_dataset), (size, xr.load_dataarray)):
        result.to_netcdf(tmp_path / "plan.nc")
        again = load(tmp_path / "plan.nc")
        assert (cr.report(again), str(cr.table(again))) == (
            cr.report(result),
            str(cr.table(result)),
        )
    assert cr.tidy(plan)["p_reject"].tolist() == plan["p_reject"].values.tolist()
    assert cr.tidy(size)["sample_size"].tolist() == [int(size)]
    assert cr.report(plan.sel(n=40)).splitlines()[-1] == cr.report(plan).splitlines()[-1]
    assert "P(accept)" not in str(cr.table(plan[["p_reject"]]))
    with pytest.raises(ValueError, match=changed_or_bare(size * 2)):
        cr.report(size * 2)


def drawn(figure, role, panel="assurance"):
    return figure.viz[role].sel(panel=panel).item()


def test_the_figure_draws_the_result():
    plan = cr.assurance("binomial", [80, 20, 40], 0.75, COIN)
    figure, ordered = cr.plot_assurance(plan, power=0.8, backend="none"), plan.sortby("n")
    for role in ("accept", "reject", "undecided", "excludes_null"):
        (line,) = drawn(figure, role)
        np.testing.assert_array_equal([line["x"], line["y"]], [ordered["n"], ordered[f"p_{role}"]])
    np.testing.assert_array_equal(drawn(figure, "width", "width")[0]["y"], ordered["mean_width"])
    assert list(drawn(figure, "power")[0]["y"]) == [0.8, 0.8]
    assert "error" not in figure.viz
    with pytest.raises(TypeError, match="is finished"):
        cr.plot_assurance(plan, rope=SMALL)
    with pytest.raises(TypeError, match="result of `assurance`"):
        cr.plot_assurance(cr.hdi(MODEL))


def test_the_figure_leaves_out_what_was_not_asked():
    figure = cr.plot_assurance("binomial", [20, 40], 0.75, backend="none")
    assert figure.viz["panel"].values.tolist() == ["width"]
    figure = cr.plot_assurance(coin, [20, 40], 0.75, null=0.5, simulations=20, backend="none")
    assert len(drawn(figure, "error")) == 1
    assert "reject" not in figure.viz


def test_a_plan_that_can_never_accept_says_so():
    with pytest.warns(UserWarning, match=r"No study can accept.*rope=\(-np.inf, 0.1\)"):
        cr.assurance("binomial", 500, 0.02, rope=(0, 0.1), ci_kind="upper")


def test_a_plan_is_not_made_for_each_chain(rng):
    truth = xr.DataArray(rng.normal(size=(2, 500)), dims=("chain", "draw"))
    with pytest.raises(ValueError, match="Leave `dim` out"):
        cr.assurance("normal", 10, truth, dim="draw")


def test_an_upper_limit_of_a_ratio_can_be_accepted_by_a_rope_from_zero():
    asked = {"truth": (0.3, 0.3), "n": 200, "compare": "ratio", "ci_kind": "upper"}
    from_zero, open_below = (
        cr.assurance("binomial", rope=(low, 1.5), **asked)["p_accept"].item()
        for low in (0, -np.inf)
    )
    assert 0.5 < from_zero == open_below
