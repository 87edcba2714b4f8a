"""Textbook figures: exactly from distributions, and within their error from draws and grids."""

import numpy as np
import preliz
import pytest
import xarray as xr
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize, stats
from support import row

import credibly as cr
from credibly.marginals.inverted import lacks_quantiles
from credibly.marginals.laws import Law

INTERVALS = [
    (stats.beta(16, 6), (0.528340, 0.887191), (0.544276, 0.898804), 0.0120),
    (stats.invgamma(7.5, scale=1.874), (0.136348, 0.598518), (0.112269, 0.526198), 0.1044),
    (stats.beta(40, 14), (0.617175, 0.847432), (0.623727, 0.852774), 0.0053),
    (stats.gamma(38, scale=1 / 13), (2.068543, 3.923048), (2.023178, 3.866785), 0.0059),
    (stats.t(15, 100.49, 0.129), (100.215043, 100.764957), (100.215043, 100.764957), 0),
]
ROPES = [
    (stats.beta(4, 2), (0.45, 0.65), 0.297195, 0.571585, (0.329850, 0.973969), "undecided"),
    (stats.beta(16, 6), (0.45, 0.65), 0.197139, 0.799124, (0.544276, 0.898804), "undecided"),
    (stats.beta(76, 26), (0.45, 0.65), 0.017986, 0.982014, (0.660095, 0.827411), "reject"),
    (stats.norm(2.1, 1.8), (-1, 1), 0.228048, 0.729437, (-1.427935, 5.627935), "undecided"),
    (stats.norm(2.1, 0.57), (-1, 1), 0.026814, 0.973186, (0.982821, 3.217179), "undecided"),
    (stats.beta(51001, 49001), (0.49, 0.51), 0.500034, 0.499966, (0.506901, 0.513098), "undecided"),
]


def as_grid(law, uneven=False):
    steps = np.linspace(0, 1, 4001) ** (1.5 if uneven else 1)
    points = law.ppf(1e-9) + steps * (law.isf(1e-9) - law.ppf(1e-9))
    return cr.from_grid(law.logpdf(points) + 700, points, log=True)["x"]


def as_weighted(law):
    proposal = stats.t(4, law.mean(), 1.5 * law.std())
    x = proposal.rvs(1_000_000, random_state=1)
    return x, {"weights": law.pdf(x) / proposal.pdf(x)}


#: Each form of a posterior, with its tolerance for a limit (in sd) and for a probability.
FORMS = {
    "distribution": (lambda law: (law, {}), 0, 6e-7),
    "draws": (lambda law: (law.rvs(1_000_000, random_state=1), {}), 0.04, 2e-3),
    "weighted": (as_weighted, 0.04, 2e-3),
    "grid": (lambda law: (as_grid(law), {}), 0.02, 1e-5),
    "uneven grid": (lambda law: (as_grid(law, uneven=True), {}), 0.02, 1e-5),
}
forms = pytest.mark.parametrize(("make", "sds", "mass"), FORMS.values(), ids=FORMS)


@forms
@pytest.mark.parametrize(("law", "eti", "hdi", "shorter"), INTERVALS)
def test_intervals(law, eti, hdi, shorter, make, sds, mass):
    data, keywords = make(law)
    tolerance = max(sds * law.std(), 6e-7)
    assert_allclose(cr.eti(data, **keywords), eti, atol=tolerance, rtol=0)
    assert_allclose(cr.hdi(data, **keywords), hdi, atol=tolerance, rtol=0)
    assert_array_equal(cr.hdr(data, **keywords)[:, :2], [cr.hdi(data, **keywords)])
    compared = cr.compare_intervals(data, **keywords).to_series()
    assert compared["hdi_shorter_by"] == pytest.approx(shorter, abs=max(mass, 5e-5))
    assert compared["hdi_holds_mode"] == compared["eti_holds_mode"] == 1


@forms
@pytest.mark.parametrize(("law", "rope", "inside", "above", "hdi", "decision"), ROPES)
def test_ropes(law, rope, inside, above, hdi, decision, make, sds, mass):
    data, keywords = make(law)
    found = row(cr.summary(data, rope=rope, threshold=rope[1], diagnostics=False, **keywords))
    shares = [found[name] for name in ("p_below_rope", "p_rope", "p_above_rope", "p_greater")]
    assert_allclose(shares, [1 - inside - above, inside, above, above], atol=2 * mass)
    limits = found["ci_lower"], found["ci_upper"]
    assert_allclose(limits, hdi, atol=max(sds * law.std(), 6e-7), rtol=0)
    assert (found["decision"], found["notes"]) == (decision, "")
    assert found["sd"] == pytest.approx(law.std(), rel=max(mass, 1e-4))


@forms
def test_direction(make, sds, mass):
    data, keywords = make(stats.beta(16, 6))
    assert cr.probability(data, 0.65, **keywords) == pytest.approx(0.799124, abs=mass)
    assert cr.direction(data, 0.5, **keywords)[3] == pytest.approx(0.986698, abs=mass)


def test_the_sd_at_which_the_decision_turns():
    found = cr.rope_decision(stats.norm(2.1, [0.561234, 0.561236]), (-1, 1))
    assert found.values.tolist() == ["reject", "undecided"]


def test_far_tails_keep_their_digits():
    assert cr.rope(stats.beta(76, 26), (0.45, 0.65))[0] == pytest.approx(6.2e-10, rel=0.01)
    assert cr.probability(stats.norm(), 20, 21) == pytest.approx(stats.norm.sf(20), rel=1e-6, abs=0)


def test_the_hdi_has_equal_density_at_both_ends():
    law = stats.gamma(2.5)
    lower = optimize.brentq(
        lambda x: law.pdf(x) - law.pdf(law.ppf(law.cdf(x) + 0.9)), 1e-6, law.ppf(0.099), xtol=1e-14
    )
    for same in (law, preliz.Gamma(2.5, 1), stats.make_distribution(stats.gamma)(a=2.5)):
        assert_allclose(cr.hdi(same, 0.9), [lower, law.ppf(law.cdf(lower) + 0.9)], atol=1e-9)
        assert cr.mode(same) == pytest.approx(1.5, abs=1e-6)
        assert row(cr.summary(same))["sd"] == pytest.approx(2.5**0.5)


def test_monotone_and_flat_densities():
    assert_array_equal(cr.hdi(stats.expon())[0], 0)
    assert_allclose(cr.hdi(stats.expon())[1], -np.log(0.05), rtol=1e-12)
    assert_allclose(cr.hdi(stats.beta(5, 1)), [0.05**0.2, 1], rtol=1e-12)
    assert_allclose(cr.hdr(stats.gamma(0.3))[0, :2], [0, stats.gamma(0.3).ppf(0.95)], rtol=1e-12)
    assert_allclose(cr.hdr(stats.uniform()), [[0.025, 0.975, 0.95]])
    assert [cr.mode(law) for law in (stats.expon(), stats.beta(5, 1), stats.gamma(0.3))] == [
        0,
        1,
        0,
    ]
    assert cr.compare_intervals(stats.expon()).sel(statistic="eti_holds_mode") == 0


def test_a_u_shaped_region():
    law = stats.beta(0.5, 0.5)
    edge = law.ppf(0.475)
    assert_allclose(cr.hdr(law), [[0, edge, 0.475], [1 - edge, 1, 0.475]], atol=1e-8)


@pytest.mark.parametrize("far", [6, 1000])
def test_a_mixture_region_is_a_level_set(far):
    law = stats.Mixture([stats.Normal(), stats.Normal(mu=far, sigma=0.3)], weights=[0.7, 0.3])
    found = cr.hdr(law).values
    assert found.shape == (2, 3)
    assert np.diff(law.cdf(found[:, :2])).sum() == pytest.approx(0.95, abs=1e-10)
    assert_allclose(law.pdf(found[:, :2]), law.pdf(found[0, 0]), rtol=1e-8)
    assert cr.mode(law) == pytest.approx(far, abs=1e-5)
    assert row(cr.summary(law))["notes"] == "multimodal"


@pytest.mark.parametrize(
    "law", [stats.poisson(3), preliz.Poisson(3), stats.Binomial(n=10**6, p=3e-6)]
)
def test_discrete(law):
    exact = stats.poisson(3)
    assert_allclose(cr.hdr(law), [[0, 6, exact.cdf(6)]], atol=1e-5)
    assert_array_equal(cr.eti(law), [0, 7])
    assert_allclose(cr.direction(law, 3)[:3], [exact.cdf(2), exact.pmf(3), exact.sf(3)], atol=1e-5)
    assert cr.probability(law, 1, 3.5) == pytest.approx(exact.pmf([2, 3]).sum(), abs=1e-5)
    assert cr.mode(law) in (2, 3)


def test_flat_modes_and_derived_distributions():
    boxes = stats.Mixture([stats.Uniform(a=0, b=1), stats.Uniform(a=2, b=4)])
    first, second = cr.hdr(boxes).values
    assert_allclose(first, [0, 1, 0.5], atol=1e-9)
    assert_allclose([second[1] - second[0], second[2]], [1.8, 0.45])
    assert_allclose(cr.hdi(stats.exp(stats.Normal())), cr.hdi(stats.lognorm(1)))


def test_a_jump_is_a_point_mass():
    assert_allclose(
        cr.direction(preliz.Censored(preliz.Normal(0, 1), 0, np.inf)), [0, 0.5, 0.5, 0.5]
    )


def test_discrete_with_two_modes():
    assert_array_equal(cr.hdr(stats.betabinom(20, 0.2, 0.2), 0.6)[:, :2], [[0, 1], [19, 20]])
    listed = stats.rv_discrete(values=([0.5, 2.5, 9.0], [0.5, 0.46, 0.04]))
    assert_array_equal(cr.hdi(listed), [0.5, 2.5])


def test_array_parameters_and_a_dict():
    a = np.array([[0.5, 1], [2, 16]])
    found = cr.hdr(stats.beta(a, 0.5))
    for i, j in np.ndindex(2, 2):
        assert_allclose(found[i, j].dropna("segment"), cr.hdr(stats.beta(a[i, j], 0.5)), atol=1e-9)
    like = xr.DataArray([0, 0], {"arm": ["a", "b"]})
    laws = {"rate": cr.Labelled(stats.beta([4, 76], [2, 26]), like), "shift": stats.norm()}
    table = cr.summary(laws, rope={"rate[b]": (0.45, 0.65)})
    assert table["parameter"].values.tolist() == ["rate[a]", "rate[b]", "shift"]
    assert table["decision"].values.tolist() == ["", "reject", ""]
    assert "ess_bulk" not in table
    assert cr.summary(laws, coords={"arm": "b"})["mean"][0] == pytest.approx(76 / 102)


def test_a_transformed_distribution():
    found, exact = (
        row(cr.summary(stats.norm(0.3, 0.5), ci_kind="hdi", transform=np.exp)),
        row(cr.summary(stats.lognorm(0.5, scale=np.exp(0.3)), null=1)),
    )
    assert found == pytest.approx(exact, abs=1e-8)
    assert_allclose(cr.hdi(stats.gamma(5), transform=lambda x: 1 / x), cr.hdi(stats.invgamma(5)))
    assert_array_equal(cr.hdi(stats.poisson(3), transform=lambda x: x / 2), [0, 3])
    assert_allclose(cr.hdi(stats.norm(), transform=np.abs), [0, 1.96], atol=1e-3)


def test_a_circular_distribution():
    law = stats.vonmises(50, loc=np.pi)
    reach = stats.vonmises(50).ppf(0.975)
    assert_allclose(cr.hdi(law, circular=True), [np.pi - reach, reach - np.pi], atol=1e-6)
    assert cr.rope_decision(law, (2.5, -2.5), circular=True) == "accept"


def test_a_grid_in_two_dims():
    a, b = np.linspace(-6, 8, 281), np.sinh(np.linspace(-3, 3, 301))
    joint = stats.multivariate_normal([1, 0], [[1, 0.5], [0.5, 2]])
    heights = xr.DataArray(joint.pdf(np.dstack(np.meshgrid(a, b, indexing="ij"))), {"a": a, "b": b})
    grid = cr.from_grid(heights)
    assert_allclose(cr.hdi(grid)["b"], stats.norm(0, 2**0.5).interval(0.95), atol=0.03)
    assert cr.summary(grid)["notes"].values.tolist() == ["", ""]
    assert_allclose(cr.eti(grid["a"] - grid["b"]), stats.norm(1, 2**0.5).interval(0.95), atol=0.02)
    steps = np.linspace(-2, 2, 41)
    even = cr.from_grid(np.exp(-np.add.outer(steps**2, steps**2)), {"a": steps, "b": steps})
    assert cr.summary(even["a"] - even["b"])["notes"] == ""
    # Arithmetic keeps a variable's name, and the result is no axis.
    assert_allclose(cr.hdi(abs(grid["a"] - 0.013))[0], 0, atol=0.02)
    counts = cr.from_grid(stats.poisson(3).pmf(np.arange(40)), {"k": np.arange(40)})
    assert_allclose(cr.hdr(counts)["k"], [[0, 6, stats.poisson(3).cdf(6)]])


@pytest.mark.parametrize(
    ("density", "message"),
    [
        ([1, -1, 1], "log=True"),
        ([0, 0, 0], "zero everywhere"),
        ([1, np.nan, 1], "NaN"),
        ([1], "shape"),
    ],
)
def test_a_bad_grid(density, message):
    with pytest.raises(ValueError, match=message):
        cr.from_grid(density, [0.0, 1.0, 2.0])


def test_a_bad_distribution():
    with pytest.raises(ValueError, match="invalid"):
        cr.hdi(stats.norm(0, -1))
    with pytest.raises(TypeError, match="no parameters"):
        cr.hdi(stats.beta)


def test_quantities_of_a_grid_keep_their_own_scales():
    steps = np.linspace(-4, 4, 81)
    grid = cr.from_grid(np.exp(-np.add.outer(steps**2, steps**2)), {"a": steps, "b": steps})
    difference = grid["a"] - grid["b"]
    found = cr.eti(xr.Dataset({"large": 1e6 * difference, "small": 1e-9 * difference}))
    assert_allclose(found["small"] * 1e9, found["large"] / 1e6)


@pytest.mark.parametrize(
    ("law", "transform", "same"),
    [
        (stats.norm(10), np.square, stats.ncx2(1, 100)),
        (stats.norm(1), np.square, stats.ncx2(1, 1)),
        (stats.gamma(0.1), np.log, stats.loggamma(0.1)),
        (stats.chi2(5), np.sqrt, stats.chi(5)),
        (stats.logistic(), lambda x: np.exp(x) / (1 + np.exp(x)), stats.uniform()),
        (stats.t(3), np.negative, stats.t(3)),
    ],
)
def test_transforms_with_a_closed_form(law, transform, same):
    asked = {"ci_kind": "eti" if same.dist.name == "uniform" else "hdi", "null": 0.3}
    asked["rope"] = tuple(same.ppf([0.2, 0.6]))
    found, exact = (
        row(cr.summary(law, transform=transform, **asked)),
        row(cr.summary(same, **asked)),
    )
    for words in ("decision", "notes"):
        assert found.pop(words) == exact.pop(words)
    assert found == pytest.approx(exact, rel=1e-3, abs=1e-4)


def test_what_a_transform_does_far_from_the_mass_does_not_matter():
    def cubic(x):
        return x * (x + 200) ** 2 - 1e7 * x / (1 + np.abs(x + 300))

    law = stats.norm(500)
    assert cr.probability(law, cubic(501.0), transform=cubic) == pytest.approx(law.sf(501))
    below = cr.direction(stats.norm(10), 0, transform=np.log)[0]
    assert below == pytest.approx(stats.norm.cdf(-9), rel=1e-6, abs=0)


def test_a_transform_must_be_defined_where_there_is_mass():
    assert_allclose(cr.eti(stats.norm(5), transform=np.log), np.log(stats.norm(5).interval(0.95)))
    with pytest.raises(ValueError, match="gives NaN for a share of about 3e-05"):
        cr.eti(stats.norm(4), transform=np.log)
    assert row(cr.summary(stats.expon(), transform=np.reciprocal))["mean"] == np.inf


@pytest.mark.parametrize("transform", [np.exp, np.log])
def test_a_transform_makes_no_modes(rng, transform):
    rate = np.linspace(0, 1, 51)
    for data in (
        stats.beta(*rng.uniform(2, 60, (2, 50))),
        cr.from_grid(rate**15 * (1 - rate), rate),
    ):
        assert (cr.summary(data, transform=transform)["notes"] == "").all()


def test_a_hurdle_has_no_mass_outside_its_support():
    law = preliz.Hurdle(preliz.Gamma(2, 1), 0.6)
    assert_allclose(cr.direction(law)[:3], [0, 0.4, 0.6])
    found = row(cr.summary(law, rope=(-0.1, 0.1)))
    assert found["p_rope"] == pytest.approx(0.4 + 0.6 * stats.gamma(2).cdf(0.1))
    assert (found["notes"], cr.mode(law)) == ("point mass", 0)


def test_a_wide_beta_binomial():
    law = stats.betabinom(12_000, 30, 70)
    through = law.pmf(np.arange(12_001)).cumsum()
    assert_array_equal(cr.eti(law), through.searchsorted([0.025, 0.975]))
    found = cr.predictive_interval(cr.beta_binomial(1e8, 1e9))
    assert_allclose(found, stats.norm(1e8, (2 * 0.09e9) ** 0.5).interval(0.95), atol=20)
    with pytest.raises(ValueError, match="spreads over more than"):
        cr.eti(stats.betabinom(10**9, 2, 2))


@pytest.mark.parametrize(
    "law", [stats.vonmises([2, 30], loc=1), stats.exponnorm([0.5, 3], 1e6, scale=1e-2)]
)
def test_quantiles_with_no_formula_are_scipys(law):
    assert lacks_quantiles(law)
    levels = np.linspace(0.05, 0.99, 12)
    found = cr.eti(law, levels).sel(ci_bound="lower").values
    expected = law.ppf((1 - levels[:, None]) / 2).T
    np.testing.assert_allclose(found, expected, rtol=1e-12)
    masses = np.r_[0, 1e-6, levels, 1]
    np.testing.assert_allclose(Law(law).ppf(masses), law.ppf(masses[:, None]).T, rtol=1e-9)
