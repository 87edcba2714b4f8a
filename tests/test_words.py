"""Whole paragraphs and footnotes, and a case on each side of every threshold."""

import numpy as np
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from scipy import stats
from support import as_trace, cells, chains, labelled, printed, words

import credibly as cr

Z = stats.norm.ppf(0.975)


def methods(data, **keywords):
    """From the sampling on."""
    text = cr.report(data, model="m", prior="p", observations="d", **keywords).split("\n\n")[0]
    return text.removeprefix("Model: m. Prior: p. ").removeprefix("Data: d. ")


OPENING = (
    "The posterior median of x is {}. Given the model and prior, it lies in {} with 95% "
    "probability (95% HDI). The posterior probability that it is {}. "
)


@pytest.mark.parametrize(
    ("law", "rope", "expected"),
    [
        (
            stats.norm(2.5, 0.5),
            (-1, 1),
            OPENING.format("2.50", "[1.52, 3.48]", "above 0 is more than 0.999")
            + "Of the posterior, 0.1% lies inside the region of practical equivalence (ROPE) "
            "[−1, 1], less than 0.1% below it and 99.9% above it. The 95% HDI lies outside the "
            "ROPE, so practical equivalence is rejected.",
        ),
        (
            stats.norm(-0.2, 0.4),
            (-1, 1),
            OPENING.format("−0.20", "[−0.98, 0.58]", "below 0 is 0.691")
            + "Of the posterior, 97.6% lies inside the region of practical equivalence (ROPE) "
            "[−1, 1], 2.3% below it and 0.1% above it. The 95% HDI lies inside the ROPE, so "
            "practical equivalence is accepted; that does not single out any one value in it.",
        ),
        (
            stats.norm(2.1, 1.8),
            (-1, 1),
            OPENING.format("2.1", "[−1.4, 5.6]", "above 0 is 0.878")
            + "Of the posterior, 22.8% lies inside the region of practical equivalence (ROPE) "
            "[−1, 1], 4.3% below it and 72.9% above it. The 95% HDI lies partly inside the ROPE, "
            "so the result is undecided: it neither establishes nor rules out practical "
            "equivalence.",
        ),
        (
            stats.norm(5, 1),
            (-0.5, np.inf),
            OPENING.format("5.0", "[3.0, 7.0]", "above 0 is more than 0.999")
            + "Of the posterior, more than 99.9% lies at or above −0.5 and less than 0.1% below "
            "it. The 95% HDI lies above −0.5, so x is non-inferior at a margin of 0.5.",
        ),
        (
            stats.norm(-5, 1),
            (-np.inf, 0.5),
            OPENING.format("−5.0", "[−7.0, −3.0]", "below 0 is more than 0.999")
            + "Of the posterior, more than 99.9% lies at or below 0.5 and less than 0.1% above "
            "it. The 95% HDI lies below 0.5, so x is non-inferior at a margin of 0.5 (lower is "
            "better).",
        ),
    ],
)
def test_a_parameters_paragraph(law, rope, expected):
    assert words(law, rope=rope) == expected


@pytest.mark.parametrize(
    ("law", "keywords", "verdict"),
    [
        (
            stats.norm(-5),
            {"rope": (-0.5, np.inf)},
            "lies below −0.5, so x is inferior by more than the margin of 0.5.",
        ),
        (
            stats.norm(),
            {"rope": (-0.5, np.inf)},
            "lies on both sides of −0.5, so the result is undecided: it neither establishes nor "
            "rules out non-inferiority at a margin of 0.5.",
        ),
        (stats.norm(5), {"rope": (0.5, np.inf)}, "lies above 0.5, so that bound on x is accepted."),
        (
            stats.beta(90, 10),
            {"rope": (0.7, np.inf), "null": 0.8},
            "lies above 0.7, so x is non-inferior at a margin of 0.1.",
        ),
        (
            stats.norm(0, 0.1),
            {"rope": (0.8, np.inf), "transform": np.exp},
            "lies above 0.8, so exp(x) is non-inferior at a margin of 0.8.",
        ),
    ],
)
def test_a_rope_with_an_open_end(law, keywords, verdict):
    assert words(law, **keywords).endswith(verdict)
    assert "(on the open side of the margin)" in printed(law, **keywords)


def test_a_whole_footnote():
    text = printed(stats.norm(2.1, 1.8), rope=(-1, 1), threshold=3)
    assert text.rpartition("─ ")[2] == (
        "Median: posterior median. HDI: highest density interval; given the model and prior, the "
        "parameter lies in it with the stated probability. pd: probability of direction, the "
        "larger "
        "of the probabilities above and below 0. P(> 3): posterior probability of exceeding 3. "
        "ROPE: "
        "region of practical equivalence, [−1, 1]. % in ROPE: share of the whole posterior inside "
        "the ROPE. Decision: accept (practically equivalent) if the interval lies inside the ROPE, "
        "reject if it lies outside, else undecided."
    )


LAW = stats.norm(1, 1)


@pytest.mark.parametrize(
    ("call", "expected"),
    [
        (
            lambda: cr.rope(LAW, (0, 0.5)),
            "Of the posterior of x, 15.0% lies inside the region of practical equivalence (ROPE) "
            "[0, 0.5], 15.9% below it and 69.1% above it. Of the mass in its 95% HDI, 15.8% lies "
            "inside the ROPE.",
        ),
        (
            lambda: cr.direction(LAW, 0.5),
            "Given the model and prior, x is above 0.5 with probability 0.691 and below it with "
            "probability 0.309. The probability of direction of x is 0.691.",
        ),
        (
            lambda: cr.probability(LAW, 0, 2),
            "The posterior probability that x is above 0 and below 2 is 0.683.",
        ),
        (
            lambda: cr.probability(LAW, below=0),
            "The posterior probability that x is below 0 is 0.159.",
        ),
        (
            lambda: cr.rope_decision(LAW, (4, 5)),
            "The 95% HDI of x lies outside the ROPE [4, 5], so practical equivalence is rejected.",
        ),
        (lambda: cr.mode(stats.gamma(3)), "The posterior mode of x is 2."),
        (
            lambda: cr.eti(LAW, [0.5, 0.9]),
            "Given the model and prior, x lies in [0.33, 1.67] with 50% probability and in "
            "[−0.64, 2.64] with 90% probability (ETI).",
        ),
        (
            lambda: cr.rope_curve(stats.norm(3, 1)),
            "For a ROPE of 0 ± w, the 95% HDI of x rejects where w is below 1.04 and accepts "
            "from w = 4.96.",
        ),
        (
            lambda: cr.compare_intervals(stats.beta(16, 6)),
            "The 95% ETI of x is [0.53, 0.89], and its HDI is [0.54, 0.90], which is 1.2% shorter. "
            "The mode lies in both.",
        ),
        (
            lambda: cr.summary(LAW)[["mean", "sd"]],
            "The posterior mean of x is 1.00. The posterior standard deviation of x is 1.00.",
        ),
        (
            lambda: cr.density(stats.bernoulli(0.7)),
            "The tallest bar of the posterior of x stands at 1, and has the probability 0.700.",
        ),
        (
            lambda: cr.bayes_factor(stats.norm(3, 1), prior=stats.norm(0, 2)),
            "For x, the data are 45.0 times as likely under an effect as under the null of 0 "
            "(BF10 = 45.0). This depends on the width of the prior.",
        ),
        (
            lambda: cr.bayes_factor(stats.norm(0, 1), prior=stats.norm(0, 4)),
            "For x, the data are 4.00 times as likely under the null of 0 as under an effect "
            "(BF10 = 0.250). This depends on the width of the prior.",
        ),
    ],
)
def test_every_result_has_its_sentence(call, expected):
    assert words(call()) == expected
    assert len(cr.table(call()).to_pandas().columns) > 1


@pytest.fixture
def fit(rng):
    """`week` has converged, and the intercept has not."""
    posterior = xr.Dataset(
        {
            "week": labelled(chains(rng)),
            "intercept": labelled(chains(rng) + 0.2 * np.arange(4)[:, None]),
        },
        {"chain": range(4), "draw": range(1000)},
        {"inference_library": "pymc", "inference_library_version": "9.9", "tuning_steps": 500},
    )
    statistics = {
        "diverging": labelled(np.arange(4000) == 300),
        "tree_depth": labelled(np.full(4000, 3)),
    }
    return posterior, xr.Dataset(statistics, posterior.coords)


def worst(found):
    return (
        f"the largest R-hat is {found['r_hat'].max():.3f} and the smallest effective sample size "
        "is "
        f"{found['ess_bulk'].min():,.0f} in the bulk and {found['ess_tail'].min():,.0f} in the "
        "tails"
    )


def test_the_methods_describe_the_draws_that_were_used(fit):
    trace = as_trace(posterior=fit[0], sample_stats=fit[1])
    cut = {"chain": [0, 3], "draw": slice(250, None)}
    whole = cr.summary(fit[0].sel(cut))
    assert methods(trace, var_names="week", coords=cut) == (
        "The posterior was sampled with PyMC 9.9, by NUTS: 4 chains of 1,000 draws after 500 "
        "tuning "
        "steps. The results use 2 chains of 750 draws, draws 250 to 999. There was 1 divergence in "
        "1,500 draws, which can bias the estimates. Among the parameters reported, "
        f"{worst(whole.sel(parameter=['week']))}. Among all 2 parameters of the fit, "
        f"{worst(whole)}. "
        "The largest is that of intercept. An R-hat above 1.01 means that the chains have not "
        "converged. Estimates are posterior medians with 95% highest density intervals (HDI)."
    )


def test_the_methods_state_thinning(fit):
    thinned = as_trace(posterior=fit[0].isel(draw=slice(1, None, 5)), sample_stats=fit[1])
    assert (
        "PyMC 9.9, by NUTS, after 500 tuning steps. The results use 4 chains of 200 draws, "
        "thinned to one in 5. There were no divergences." in methods(thinned)
    )
    assert "thinned" not in methods(as_trace(posterior=fit[0], sample_stats=fit[1]))


def test_a_prior_speaks_of_the_prior_alone(fit, rng):
    prior = labelled(np.sort(rng.normal(size=500))[None]).to_dataset().assign_attrs(fit[0].attrs)
    trace = as_trace(posterior=fit[0], sample_stats=fit[1], prior=prior)
    assert methods(trace, group="prior") == (
        "The prior was sampled with PyMC 9.9: 500 draws. These draws are not from MCMC, so its "
        "diagnostics do not apply. Estimates are prior medians with 95% highest density "
        "intervals (HDI)."
    )
    for text in (
        cr.report(trace, group="prior", rope=(0, 1)),
        printed(trace, group="prior", rope=(0, 1)),
        printed(cr.rope(trace, (0, 1), group="prior")),
    ):
        assert not any(word in text for word in ("osterior", "diverg", "converg", "R-hat"))


@pytest.mark.parametrize(
    ("attrs", "statistics", "said", "unsaid"),
    [
        (
            {"inference_library": "pymc"},
            (),
            "by [missing: the algorithm]: 4,000 draws. Nothing shows these draws to be from MCMC",
            "chain",
        ),
        (
            {"inference_library": "numpyro"},
            (),
            "Nothing shows these draws to be from MCMC",
            "R-hat",
        ),
        (
            {"inference_method": "laplace"},
            (),
            "by a Laplace approximation: 4,000 draws. These draws are not from MCMC",
            "chain",
        ),
        ({"inference_library": "pymc"}, ("accepted",), "by Metropolis: 1 chain", "ivergence"),
        ({"inference_library": "pymc"}, ("nstep_in",), "by slice sampling", "ivergence"),
        (
            {"inference_library": "pymc"},
            ("log_marginal_likelihood",),
            "by sequential Monte Carlo",
            "ivergence",
        ),
        (
            {"inference_library": "emcee"},
            ("lp",),
            "emcee [missing: version], by ensemble sampling",
            "ivergence",
        ),
        ({}, ("depth", "maxdepth_reached", "diverging"), "nutpie 0.16, by NUTS", "the sampler"),
    ],
)
def test_the_algorithm_is_named_where_the_trace_shows_it(rng, attrs, statistics, said, unsaid):
    groups = {"posterior": labelled(rng.normal(size=(1, 4000))).to_dataset().assign_attrs(attrs)}
    if statistics:
        recorded = {name: labelled(np.zeros((1, 4000))) for name in statistics}
        own = {} if attrs else {"inference_library": "nutpie", "inference_library_version": "0.16"}
        groups["sample_stats"] = xr.Dataset(recorded, attrs=own)
    text = methods(as_trace(**groups))
    assert said in text
    assert unsaid not in text


def test_a_vector_gets_one_paragraph():
    laws = cr.Labelled(
        stats.norm([0, 3, -0.5, 4], [0.2, 0.5, 1, 1]),
        xr.DataArray(range(4), {"k": list("abcd")}, name="b"),
    )
    assert words(laws, rope=(-1, 1)) == (
        "For b, each entry is the posterior median and the 95% HDI (highest density interval), in "
        "which the parameter lies with the stated probability, given the model and prior: b[a] "
        "0.00 "
        "[−0.39, 0.39], pd = 0.500, >99.9% in ROPE; b[b] 3.00 [2.02, 3.98], pd > 0.999, <0.1% in "
        "ROPE; b[c] −0.50 [−2.46, 1.46], pd = 0.691, 62.5% in ROPE; b[d] 4.00 [2.04, 5.96], pd > "
        "0.999, 0.1% in ROPE. pd is the probability of the likelier side of 0. The region of "
        "practical equivalence (ROPE) is [−1, 1]. By the 95% HDI, practical equivalence is "
        "accepted "
        "for b[a]; practical equivalence is rejected for b[b] and b[d]; practical equivalence is "
        "undecided for b[c]."
    )
    assert words(laws, style="full").count("\n\n") == 3
    assert words(laws, coords={"k": list("abc")}).count("\n\n") == 2
    assert "b[b] 3.00 [2.02, 3.98], pd = 0.500 against 3;" in words(laws, null={"b[b]": 3})


def test_a_sensitivity_analysis_gets_one_paragraph():
    fits = {"flat": stats.norm(3, 1), "tight": stats.norm(1, 1)}
    assert words(cr.sensitivity(fits)) == (
        "For x, each entry is the posterior median and the 95% HDI (highest density interval), in "
        "which the parameter lies with the stated probability, given the model and prior: x "
        "(prior: "
        "flat) 3.0 [1.0, 5.0], pd = 0.999; x (prior: tight) 1.0 [−1.0, 3.0], pd = 0.841. pd is the "
        "probability of the likelier side of 0. The conclusion depends on the prior for x."
    )


def test_inline():
    law = stats.norm(np.log(1.72), 0.2)
    assert (
        cr.report(law, style="inline", transform=np.exp, labels={"x": "OR"})
        == "OR = 1.72, 95% CrI [1.16, 2.55], pd = 0.997"
    )
    assert cr.report(stats.norm(5), style="inline", rope=(-1, 1), format="latex") == (
        r"x = 5.0, 95\% CrI [3.0, 7.0], pd \textgreater{} 0.999, \textless{}0.1\% in ROPE "
        "[$-$1, 1], practical equivalence is rejected"
    )
    assert cr.report(cr.probability(LAW, 0), style="inline") == "x: Probability = 0.841"


def test_the_checklist_shrinks_as_the_report_grows(rng):
    model = cr.beta_binomial(26, 40)

    def lacking(data, **keywords):
        listed = cr.report(data, checklist=True, **keywords).partition("Checklist: ")[2]
        return [line.partition(":")[0] for line in listed.strip().split("\n\n")[1:]]

    later = ["Checks", "Decisions", "Sensitivity", "Reproducibility"]
    assert lacking(rng.normal(size=4000)) == ["Model", "Data", "Priors", "Computation", *later]
    assert lacking(model) == lacking(model, rope=(0.45, 0.55)) == later
    parts = {
        "rope": (0.45, 0.55),
        "rope_justification": "five points is the least that a grower would notice",
        "reproducibility": "no random numbers were used",
        "coverage": cr.predictive_coverage(model, observed=26),
        "sensitivity": cr.sensitivity({"flat": model, "mild": cr.beta_binomial(26, 40, (2, 2))}),
    }
    assert lacking(model, **parts) == []
    text = cr.report(model, **parts)
    assert "ROPE: five points is the least that a grower would notice. Reproducibility: no" in text
    assert words(parts["coverage"]) in text
    assert words(parts["sensitivity"]) in text
    with pytest.raises(TypeError, match="result of `predictive_coverage`"):
        cr.report(model, coverage=parts["sensitivity"])


@pytest.mark.parametrize(
    ("r_hat", "shown"),
    [(1.0099, "1.01"), (1.01, "1.01"), (1.014, "1.014"), (1.016, "1.02")],
)
def test_r_hat_never_hides_that_it_is_past_the_limit(rng, r_hat, shown):
    found = cr.summary(rng.normal(size=4000))
    found["r_hat"][:] = r_hat
    assert cells(found)["R-hat"] == shown


def test_the_stability_of_a_decision_is_that_of_two_runs():
    """The ETI's limit has a known error, so the chance that a rerun agrees has a closed form."""
    rng = np.random.default_rng(3)
    draws = labelled(rng.normal(size=(4, 1000, 40)))
    lower = cr.eti(draws).sel(ci_bound="lower", drop=True).drop_vars("ci_prob")
    error = np.sqrt(0.025 * 0.975 / 4000) / stats.norm.pdf(Z)
    for distance in (1.0, 3.2):
        found = cr.summary(draws, ci_kind="eti", rope=(-9, lower - distance * error), mc_error=True)
        stability = found["decision_stability"].values
        assert stability.mean() == pytest.approx(stats.norm.cdf(distance / np.sqrt(2)), abs=0.035)
        assert ((found["notes"] == "unstable decision") == (stability < 0.9)).all()
        assert (stability < 0.9).mean() == pytest.approx(float(distance == 1), abs=0.1)


@pytest.mark.parametrize(
    ("count", "prob", "few"),
    [(99, 0.95, True), (100, 0.95, False), (199, 0.99, True), (200, 0.99, False)],
)
def test_few_draws(rng, count, prob, few, recwarn):
    draws = rng.normal(size=count)
    assert ("few draws" in printed(draws, ci_prob=prob)) == few
    assert ("few draws" in cr.report(cr.hdi(draws, prob))) == few
    assert bool(recwarn) == few


@pytest.mark.parametrize(("count", "noted"), [(49, False), (50, True)])
def test_a_handful_of_prior_draws_shows_no_bound(rng, count, noted):
    prior = labelled(rng.exponential(size=(1, count))).to_dataset()
    trace = as_trace(posterior=labelled(rng.exponential(size=4000)).to_dataset(), prior=prior)
    assert (cr.summary(trace)["notes"] == "one-sided prior") == noted


@pytest.mark.parametrize(("count", "shown"), [(999, ">0.99"), (1000, ">0.999")])
def test_a_probability_is_as_fine_as_its_draws(rng, count, shown):
    assert cells(cr.probability(rng.normal(9, 1, count), 0))["Probability"] == shown


def test_an_interval_is_closed_at_both_ends():
    counts = {"low": stats.binom(20, 0.5), "high": stats.binom(20, 0.5)}
    lower, upper = cr.hdi(counts["low"]).values
    for null, excluded in (
        (lower - 0.5, True),
        (lower, False),
        (upper, False),
        (upper + 0.5, True),
    ):
        classical = cr.classical_estimate(10, 2, null=null)
        assert cr.compare(counts["low"], classical)["excludes_null"][0] == excluded
    assert (
        cr.rope_decision(counts, {"low": (0, lower), "high": (upper, 99)})
        .to_dataarray()
        .values.tolist()
        == ["undecided"] * 2
    )
    assert cr.rope_decision(counts["low"], (lower, upper)) == "accept"
    assert cr.compare_intervals(stats.beta(3, 1)).sel(statistic="hdi_holds_mode") == 1


def test_the_error_of_coverage():
    found = cr.predictive_coverage(stats.norm(np.zeros(100)), 0.8, observed=np.linspace(-2, 2, 100))
    assert found.sel(statistic="se") == pytest.approx(np.sqrt(0.8 * 0.2 / 100))
    assert words(found) == (
        "For x, of 100 held-out outcomes, 64.0% lie inside their 80% predictive intervals, where "
        "the model expects 80.0% (standard error 4.0 points)."
    )


@pytest.mark.parametrize("rope", [None, (-0.5, 0.5)])
def test_opposite_findings_are_different_conclusions(rope):
    fits = {"up": stats.norm(3), "higher": stats.norm(4), "down": stats.norm(-3)}
    found = cr.sensitivity(fits, rope=rope)
    assert words(found).endswith("The conclusion depends on the prior for x.")
    assert words(found.sel(prior=["up", "higher"])).endswith(
        "No conclusion differs between the priors."
    )
    assert "conclusion" not in words(found.sel(prior="up"))
    assert "x (prior: up)" in words(found.sel(prior="up"))
    assert words(cr.compare(fits["down"], cr.classical_estimate(3, 1))).endswith(
        "The answers disagree in direction: above 0 for the z interval, and below it for the "
        "credible interval."
    )


def test_an_approximate_method_is_called_one():
    wald, _, exact = words(cr.classical_proportion(1, 10, 0.4, alternative="less")).split("\n\n")
    assert wald == (
        "The estimate is 0.10 (standard error 0.095). The two-sided 95% Wald confidence interval "
        "is "
        "[−0.09, 0.29]: this method covers the true value in about 95% of repeated samples, where "
        "its normal approximation holds. By that approximation, if the true value were 0.4, data "
        "this extreme would arise in less than 0.1% of repeated samples (one-sided p < 0.001)."
    )
    assert "approximation" not in exact


def test_a_footnote_gives_the_null_of_every_row(trace):
    text = printed(trace, var_names=["mu", "tau"], null={"mu": 0.5}, extra=["p_map"])
    assert "above and below 0.5; none is given" in text
    assert "density at the null (0 for tau; 0.5 for mu)" in text


def test_a_models_own_distributions_say_which_they_are():
    model = cr.beta_binomial(7, 30, (2, 5))
    assert words(model.prior, null=0.5) == words(model, group="prior", null=0.5)
    assert "taken as true, the count of successes in 20 new trials lies in it" in printed(
        model.plug_in(20)
    )
    assert "posterior predictive median" in printed(model.predictive(20))
    assert "Prior: the reference prior, proportional to 1 / variance." in cr.report(
        cr.normal_inverse_gamma(1, 9, 2)
    )
    assert "Prior: flat on mu." in cr.report(cr.normal_known_variance(1, 9, 2))


def test_a_selected_chain_or_contrast_is_named(posterior):
    for call in (cr.summary, cr.hdi):
        assert "mu (chain 1)" in words(call(posterior["mu"], dim="draw").sel(chain=1))
        gap = cr.contrast(posterior["effect"], "site", "Boston").sel(contrast="Ōsaka - Boston")
        assert cells(call(gap))["Parameter"] == "effect[Ōsaka - Boston]"
    assert cr.hdi(gap).dims == ("ci_bound",)
    with pytest.raises(ValueError, match="lost its level"):
        cr.table(cr.hdi(posterior).drop_vars("ci_prob"))


@pytest.mark.parametrize(("high", "decision"), [(1.1, "accept"), (1.07, "undecided")])
def test_an_upper_limit_of_a_ratio_meets_a_rope_from_zero(high, decision):
    asked = {"transform": np.exp, "ci_kind": "upper", "rope": (0, high)}
    log_ratio = stats.norm(0, 0.05)  # Its upper limit is exp(0.082), or 1.086.
    assert cr.summary(log_ratio, **asked)["decision"].item() == decision
    assert cr.rope_decision(log_ratio, **asked).item() == decision
    assert words(log_ratio, **asked).endswith(
        "lies below 1.1, so exp(x) is non-inferior at a margin of 1.1 (lower is better)."
        if decision == "accept"
        else "neither establishes nor rules out non-inferiority at a margin of 1.07 (lower is "
        "better)."
    )
    assert cr.rope_decision(stats.norm(1, 0.3), (0, 9), ci_kind="upper").item() == "undecided"


def test_a_report_by_chain_still_sets_the_chains_against_each_other(rng):
    x = chains(rng) + np.array([[0], [0], [5], [5]])
    fit, each = xr.Dataset({"a": labelled(x), "b": labelled(chains(rng))}), {"dim": "draw"}
    said = methods(fit, **each)
    assert "Among the parameters reported, each chain on its own, the largest R-hat is 1.00" in said
    assert (
        "Among all 2 parameters of the fit, with the chains together, the largest R-hat is "
        f"{array_stats.rhat(x):.3f} and the smallest effective sample size is "
        f"{array_stats.ess(x):.0f} in the bulk"
    ) in said
    assert "of a. An R-hat above 1.01 means that the chains have not converged." in said
    assert "For the fit, with the chains together, the" in methods(fit["a"], **each)
    assert "not converged" not in methods(fit["b"], **each)


def test_only_the_finite_end_of_a_one_sided_limit_has_an_error(rng):
    errors = cr.mc_error(rng.normal(size=4000), ci_kind="upper")
    assert np.isnan(errors.sel(statistic="lower"))
    assert words(errors).startswith(
        "For x, the Monte Carlo standard error of the upper limit of the 95% one-sided interval is "
        f"{errors.sel(statistic='upper').item():.3f}."
    )
