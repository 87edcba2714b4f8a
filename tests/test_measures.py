"""Further columns of a summary, one-sided limits, support intervals and overlap."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import integrate, optimize, stats
from support import SITES, as_trace, cells, labelled, printed

import credibly as cr


def measure(data, name, **keywords):
    return cr.summary(data, extra=[name], **keywords)[name].values.squeeze()


def test_mad_and_mode(posterior):
    effect = posterior["effect"].values.reshape(-1, 3)
    found = cr.summary(posterior["effect"], extra=["mode", "mad"])
    assert_allclose(found["mad"], 1.4826 * stats.median_abs_deviation(effect))
    assert_allclose(found["mode"], cr.mode(posterior["effect"]))
    assert measure(stats.norm(3, 2), "mad") == pytest.approx(2 * 1.4826 * stats.norm.ppf(0.75))
    assert measure(stats.poisson(3), "mad") == 1.4826
    assert measure(np.full(200, 3.0), "mad") == 0
    assert list(cells(found))[3:6] == ["pd", "Mode", "MAD"]
    assert list(cells(posterior, columns=["mad", "mcse_lower"])) == [
        "Parameter",
        "MAD",
        "MCSE lower",
    ]


def test_a_function_of_ones_own(posterior, rng):
    def spoil(draws):
        draws[:] = 0
        return 1

    before = posterior.copy(deep=True)
    found = cr.summary(
        posterior, extra={"spoil": spoil, "skew": stats.skew}, dim="draw", var_names="tau"
    )
    assert_allclose(found["skew"][0], stats.skew(posterior["tau"].values, axis=1))
    assert posterior.identical(before)
    assert cr.summary(stats.gamma(4), extra=[np.var])["var"].item() == pytest.approx(4, rel=0.005)
    proposal = rng.random(20_000)
    weighted = cr.summary(proposal, weights=stats.beta(16, 6).pdf(proposal), extra={"m": np.mean})
    assert weighted["m"].item() == pytest.approx(weighted["mean"].item(), abs=1e-4)
    assert "For tau, {b} is 1.00." in cr.report(posterior["tau"], extra={"{b}": spoil})


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (["mood"], "Did you mean 'mode'"),
        ({"mean": np.mean}, "has its own 'mean'"),
        ([lambda draws: 1], "Give each function"),
        ({"both": lambda draws: draws[:2]}, "must return one number"),
        (["p_rope"], "needs `rope`"),
        (["p_significance"], "needs `rope` or `threshold`"),
    ],
)
def test_bad_measures(posterior, extra, message):
    with pytest.raises((ValueError, TypeError), match=message):
        cr.summary(posterior, extra=extra)


@pytest.mark.parametrize(
    "law", [stats.norm(1), stats.norm(-2.5), stats.gamma(3, -1), stats.expon()]
)
def test_p_map(law, rng):
    true = law.pdf(0) / law.pdf(np.linspace(-3, 3, 6001)).max()
    assert measure(law, "p_map") == pytest.approx(true, rel=1e-5)
    assert measure(law.rvs(20_000, random_state=rng), "p_map") == pytest.approx(true, rel=0.12)


@pytest.mark.parametrize("law", [stats.lognorm(1), stats.gamma(2), stats.expon(0.05)])
@pytest.mark.parametrize("sign", [1, -1])
def test_p_map_where_the_density_has_fallen_to_0(law, sign, rng):
    assert measure(sign * law.rvs(100_000, random_state=rng), "p_map") < 0.02


def test_p_map_of_counts_and_far_from_the_draws(rng):
    assert measure(stats.poisson(2), "p_map") == pytest.approx(0.5)
    assert measure(rng.normal(8, 1, 4000), "p_map") == 0


def test_p_two_sided_and_p_significance(trace):
    assert measure(stats.norm(-7), "p_two_sided") == pytest.approx(2 * stats.norm.sf(7))
    assert measure(stats.norm(-1), "p_significance", rope=(-0.5, 2)) == pytest.approx(
        stats.norm.cdf(0.5)
    )
    assert measure(stats.norm(-1), "p_significance", threshold=0.2) == pytest.approx(
        stats.norm.cdf(0.8)
    )
    assert cells(trace, var_names="tau", columns=["p_two_sided"])["2(1 − pd)"] == ""


def test_the_bayes_factor_as_a_column(trace):
    model = cr.beta_binomial(26, 40)
    true = 1 / stats.beta(27, 15).pdf(0.5)
    assert measure(model, "bayes_factor", null=0.5, rope=(0.1, 0.2)) == pytest.approx(true)
    assert f"under the null of 0.5 (BF10 = {true:.2f})" in cr.report(
        model, null=0.5, rope=(0.1, 0.2), extra="bayes_factor"
    )
    with pytest.warns(cr.CrediblyWarning, match="only a bound"):
        shown = cr.table(trace, var_names=["mu", "effect"], null=-1, columns=["bayes_factor"])
    assert shown.to_pandas()["BF10"].str[:1].tolist() == [">", "", "", ""]
    with pytest.raises(ValueError, match="needs a trace with a `prior` group"):
        measure(stats.norm(), "bayes_factor")


def test_one_sided_limits(rng):
    draws = rng.normal(size=4000)
    upper, lower = (
        cr.summary(draws, 0.9, kind, rope=(-1.5, np.inf)) for kind in ("upper", "lower")
    )
    assert (upper["ci_lower"], lower["ci_upper"]) == (-np.inf, np.inf)
    assert_allclose([lower["ci_lower"][0], upper["ci_upper"][0]], np.quantile(draws, [0.1, 0.9]))
    assert (lower["decision"], upper["decision"]) == ("accept", "undecided")
    assert cells(stats.poisson(3), ci_kind="upper")["95% upper limit"] == "[-inf, 6]"
    assert cr.summary(stats.norm(), 0.3, "upper")["ci_upper"] == pytest.approx(stats.norm.ppf(0.3))
    with pytest.raises(ValueError, match="no one-sided limit"):
        cr.summary(draws / 3, ci_kind="upper", circular=True)


@pytest.mark.parametrize(
    ("after", "before", "factor"),
    [
        (stats.norm(0, 0.5), stats.norm(), 1),
        (stats.norm(1, 0.2), stats.norm(), 3),
        (stats.beta(16, 6), stats.beta(2, 2), 1 / 3),
    ],
)
def test_a_support_interval(after, before, factor, rng):
    def excess(x):
        return after.logpdf(x) - before.logpdf(x) - np.log(factor)

    true = [optimize.brentq(excess, after.median(), after.ppf(level)) for level in (1e-9, 1 - 1e-9)]
    assert_allclose(cr.support_interval(after, factor, before), true, atol=1e-7)
    groups = {"posterior": after, "prior": before}
    trace = as_trace(
        **{
            name: labelled(law.rvs(20_000, random_state=rng)).to_dataset()
            for name, law in groups.items()
        }
    )
    assert_allclose(cr.support_interval(trace, factor)["x"], true, atol=0.08 * after.std())


@pytest.mark.parametrize("share", [0.95, 0.9999, 1.0001])
def test_a_support_interval_just_under_the_greatest_support(share):
    after = stats.beta(3, 20)
    factor = share * after.pdf(2 / 21)
    found = cr.support_interval(after, factor, stats.uniform()).values
    assert_allclose(after.pdf(found), factor if share < 1 else np.nan, rtol=1e-6)
    assert not found[0] >= found[1]


def test_a_support_interval_stops_short_of_where_the_priors_draws_run_out(rng):
    after, before = stats.beta(3, 47), stats.beta(1, 9)
    true = optimize.brentq(lambda x: after.pdf(x) - 1.5 * before.pdf(x), 0.05, 0.5)
    found = cr.support_interval(after, 1.5, before.rvs(4000, random_state=rng))
    assert found[1] == pytest.approx(true, abs=0.005)


def test_support_intervals_at_their_edges(rng):
    none = cr.support_interval(stats.norm(0, 0.5), 3, stats.norm())
    assert cr.report(none) == "The data raised the density of no value of x by a factor of 3.\n"
    bounded = cr.support_interval(rng.exponential(0.2, 20_000), prior=stats.expon())
    assert_allclose(bounded, [0, np.log(5) / 4], atol=0.02)
    with pytest.warns(cr.CrediblyWarning, match="Too few draws lie near a limit"):
        assert "few draws" in printed(
            cr.support_interval(rng.normal(size=4000), prior=stats.norm(0, 1e6))
        )
    with pytest.raises(ValueError, match="counts"):
        cr.support_interval(stats.poisson(3), prior=stats.poisson(4))


@pytest.mark.parametrize(
    "other", [stats.norm(1), stats.norm(0, 2), stats.norm(), stats.t(2, 0.5), stats.norm(30)]
)
def test_overlap(other, rng):
    true = integrate.quad(lambda x: min(stats.norm.pdf(x), other.pdf(x)), -9, 9, limit=200)[0]
    assert cr.overlap(stats.norm(), other) == pytest.approx(true, abs=3e-4)
    draws = rng.normal(size=20_000), other.rvs(20_000, random_state=rng)
    assert cr.overlap(*draws) == pytest.approx(true, abs=0.02)


def test_overlap_of_counts_and_by_label(posterior):
    a, b = stats.poisson(3), stats.poisson(4)
    assert cr.overlap(a, b) == pytest.approx(
        np.minimum(a.pmf(range(40)), b.pmf(range(40))).sum(), abs=3e-4
    )
    found = cr.overlap(posterior["effect"], posterior["effect"].sel(site=SITES[::-1]))
    assert found.values.tolist() == [1, 1, 1]
    with pytest.raises(ValueError, match="`b` has no 'effect'"):
        cr.overlap(posterior, posterior[["mu"]], var_names="effect")


def test_the_sentences_of_two_sided_and_significant_say_what_is_counted(rng):
    draws = rng.permutation(np.append(np.zeros(400), rng.uniform(0.1, 1, 600)))
    assert (
        "For x, twice the posterior probability of not lying on the likelier side of 0, "
        "2(1 − pd), is 0.800."
    ) in cr.report(draws, extra=["p_two_sided"])
    result = cr.summary(stats.norm(-3, 1), threshold=1, extra=["p_significance"])
    assert (
        "The probability of practical significance of x, that it lies more than 1 from 0 on its "
        "likelier side, is 0.977."
    ) in cr.report(result)
    assert (
        "below the negligible values, which without a ROPE are those no further from the null than "
        "the threshold."
    ) in " ".join(str(cr.table(result)).split())
