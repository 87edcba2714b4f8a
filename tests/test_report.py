"""Sentences say what the numbers license, and no more."""

import numpy as np
import xarray as xr
from markdown_it import MarkdownIt
from scipy import stats
from support import AWKWARD, as_trace, chains, labelled

import credibly as cr


def test_a_complete_report():
    text = cr.report(cr.beta_binomial(15, 20), null=0.5, threshold=0.65, rope=(0.45, 0.65))
    for phrase in (
        "Prior: rate ~ Beta(1, 1)",
        "15 successes in 20 trials",
        "posterior median of rate is 0.73",
        "Given the model and prior, it lies in [0.54, 0.90] with 95% probability (95% HDI)",
        "above 0.5 is 0.987",
        "exceeds 0.65 is 0.799",
        "19.7% lies inside",
        "undecided",
        "do not settle",
    ):
        assert phrase in text
    assert not any(word in text for word in ("confidence", "p-value", "significan", "missing"))
    assert "not confidence intervals" in cr.report(stats.norm(), audience="frequentist")


def test_the_methods_come_from_the_trace(posterior):
    attrs = {"inference_library": "pymc", "inference_library_version": "9.9", "tuning_steps": 500}
    diverging = xr.Dataset({"diverging": labelled(np.arange(4000) < 3)})
    trace = as_trace(posterior=posterior.assign_attrs(attrs), sample_stats=diverging)
    methods = cr.report(trace, model="a hierarchy", prior="flat").split("\n\n")[0]
    found = cr.summary(trace)
    for phrase in (
        "Model: a hierarchy. Prior: flat. Data: [missing: the data].",
        "PyMC 9.9: 4 chains of 1,000 draws after 500 tuning steps",
        "3 divergences",
        f"largest R-hat is {found['r_hat'].max():.3f}",
        f"{found['ess_bulk'].min():,.0f} in the bulk",
    ):
        assert phrase in methods


def test_what_is_unknown_is_marked(rng):
    text = cr.report(rng.normal(-5, 1, 4000))
    for what in ("the model", "the prior", "the sampler", "not recorded"):
        assert f"[missing: {what}]" in text
    assert "below 0 is more than 0.999" in text


def test_cautions_reach_the_prose(trace, rng):
    assert "have not converged for x" in cr.report(labelled(chains(rng) + np.arange(4)[:, None]))
    scale = cr.report(trace, var_names="tau", methods=False)
    assert "keeps to one side" in scale
    assert "0.999" not in scale
    before = cr.report(trace, group="prior")
    assert "prior median" in before
    assert "osterior" not in before


def test_an_approximation_has_no_chains_to_judge(rng):
    drifting = labelled(np.sort(rng.normal(size=4000))).to_dataset()
    text = cr.report(as_trace(posterior=drifting.assign_attrs(inference_method="variational")))
    assert "not from MCMC" in text
    assert "converged" not in text


def test_labels_stay_text(rng):
    data = {name: rng.normal(size=400) for name in AWKWARD}
    page = MarkdownIt().render(cr.report(data, format="markdown", model="# a *b*"))
    text = page.replace("&amp;", "&").replace("&lt;", "<").replace("&gt;", ">")
    assert all(f"median of {name} is" in text for name in AWKWARD)
    assert "Model: # a *b*." in text


def test_each_answer_gets_its_own_sentence():
    both = cr.compare(cr.beta_binomial(26, 40, (2, 2)), ci_kind="eti", alternative="greater")
    credible, wald, _, exact, verdict = cr.report(both).strip().split("\n\n")
    assert "[0.49, 0.77] with 95% probability" in credible
    assert "repeated samples" not in credible
    assert "[0.502, 0.80]" in wald
    assert "probability" not in wald
    assert "one-sided p = 0.040" in exact
    assert verdict.startswith("The answers disagree: the Wald interval excludes 0.5")
    assert verdict in " ".join(str(cr.table(both)).split())
