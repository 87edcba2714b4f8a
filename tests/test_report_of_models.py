"""A report or a regression table says what its figures are of, and takes only the fit's model."""

import numpy as np
import pymc as pm
import pytest
import xarray as xr
from regressions import DATA, made_up
from scipy import stats
from support import as_trace

import credibly as cr
from credibly.inputs.containers import group_of

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
OTHER_ROPE = (
    "This comparison of priors did not use the ROPE above, so it does not show whether that "
    "decision depends on the prior."
)


@pytest.fixture(scope="module")
def counts():
    return made_up("count ~ age", "negativebinomial")


def footnote(table):
    return " ".join(table.render("markdown").split())


def test_a_report_refuses_the_model_of_another_fit(counts):
    model, trace = counts
    assert "negative binomial" in cr.report(trace, model=model)
    assert "count ~ NegativeBinomial" in cr.report(trace, model=model.backend.model)
    for formula, family in [("count ~ age", "poisson"), ("count ~ sex", "negativebinomial")]:
        with pytest.raises(ValueError, match="Pass the model that was fitted"):
            cr.report(trace, model=made_up(formula, family)[0])
    with pm.Model() as other:
        pm.Normal("lor", pm.Normal("age"), observed=[0.0])
    with pytest.raises(ValueError, match="Pass the model that was fitted"):
        cr.report(trace, model=other)


def test_fitted_means_are_not_parameters(counts, rng):
    model, trace = counts
    apart = rng.normal(size=(2, 500, 60)) + np.arange(2)[:, None, None]
    posterior = group_of(trace, "posterior").assign(mu=(("chain", "draw", "__obs__"), apart))
    grown = as_trace(posterior=posterior, observed_data=group_of(trace, "observed_data"))
    assert cr.report(grown, model=model) == cr.report(trace, model=model)
    assert "Among all 3 parameters of the fit" in cr.report(grown, var_names="age")
    assert "mu[59]" in cr.report(grown, var_names="mu", style="full")


def test_the_checklist_names_calls_that_a_bambi_trace_takes(counts):
    text = cr.report(counts[1], model=counts[0], checklist=True, rope=(-0.1, 0.1))
    assert "predictive_coverage(trace, loo=True, model=model)" in text
    assert "sensitivity(trace, model=model, rope=rope)" in text


def test_a_sensitivity_says_nothing_of_a_rope_that_it_did_not_use():
    fits = {"wide": stats.norm(0.3, 0.1), "narrow": stats.norm(0.2, 0.05)}
    for own, said in [(None, True), ((0, 0.6), True), ((0, 0.4), False)]:
        text = cr.report(fits["wide"], rope=(0, 0.4), sensitivity=cr.sensitivity(fits, rope=own))
        assert (OTHER_ROPE in text) == said
    assert OTHER_ROPE not in cr.report(fits["wide"], sensitivity=cr.sensitivity(fits))


def test_any_result_is_reported_with_the_words_that_are_given():
    result = cr.hypothesis(stats.norm(1, 1), "x > 0")
    text = cr.report(result, model="a t test", observations="12 pairs")
    assert text == "Model: a t test. Data: 12 pairs.\n\n" + cr.report(result)


def test_a_row_in_your_own_section_says_that_it_is_no_ratio(counts):
    sections = {"Effects": "age", "Dispersion": "alpha"}
    shown = cr.regression_table(counts[1], counts[0], True, sections=sections).to_pandas()
    assert shown["Parameter"].tolist()[:2] == ["age", "alpha (not exponentiated)"]


def test_a_table_of_odds_names_the_event():
    data = DATA.assign(died=np.where(DATA["z"], "yes", "no"))
    for formula, event in [("died ~ age", "no"), ("died['yes'] ~ age", "yes")]:
        model, trace = made_up(formula, "bernoulli", data)
        text = footnote(cr.regression_table(trace, model, True))
        assert f"The event that is modelled is died = {event}." in text


def test_levels_in_place_of_an_intercept_are_no_ratios():
    models, traces = {}, {}
    for name, formula in {"A": "count ~ 0 + arm + sex", "B": "count ~ sex"}.items():
        models[name], traces[name] = made_up(formula, "poisson")
    text = footnote(cr.regression_table(traces, models, True))
    assert text.count("IRR:") == 1
    assert (
        "IRR: incidence rate ratio, as its posterior median; for the intercept, the rate where all "
        "predictors are 0; for arm in a model with no intercept, the rate at each level, where all "
        "other predictors are 0."
    ) in text


def test_a_grid_of_marginal_means_has_short_labels_within_the_data(rng):
    data = DATA.assign(age=rng.uniform(0, 2, 60))
    model, trace = made_up("y ~ age", data=data)
    ages = cr.marginal_means(trace, model, "age")["posterior"]["age"].values
    assert max(len(str(age)) for age in ages.tolist()) == 5
    assert 0 <= ages[0] - data["age"].min() < 0.001
    assert 0 <= data["age"].max() - ages[-1] < 0.001


def test_a_difference_of_differences(rng):
    values = rng.normal(size=(2, 50, 2, 2))
    labels = {"sex": ["f", "m"], "dose": [0, 2]}
    means = xr.DataArray(values, labels, ("chain", "draw", "sex", "dose"), "mu")
    by_sex = cr.contrast(means, "sex")
    expected = values[..., 0, 0] - values[..., 1, 0] - values[..., 0, 1] + values[..., 1, 1]
    found = cr.contrast(by_sex, "dose").sel(first_contrast="f - m", contrast="0 - 2")
    np.testing.assert_allclose(found, expected)
    arms = xr.DataArray(values.reshape(2, 50, 4)[..., :3], dims=("chain", "draw", "a"), name="b")
    twice = cr.contrast(cr.contrast(arms, reference=0))
    assert twice["contrast"].values.tolist() == ["(1 - 0) - (2 - 0)"]
