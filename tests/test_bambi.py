"""Bambi's models in words, its predictions, and the results of `interpret`."""

import arviz_stats
import bambi as bmb
import numpy as np
import pytest
import xarray as xr
from regressions import DATA, draws, made_up
from scipy import special, stats
from support import as_trace

import credibly as cr
from credibly.inputs.containers import as_trace as converted
from credibly.inputs.containers import group_of
from credibly.prose.model_terms import model_terms

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
has_draws = pytest.mark.skipif(
    not hasattr(bmb.Model, "response_term"), reason="this Bambi's interpret returns no draws"
)


@pytest.fixture(scope="module")
def linear():
    return made_up("y ~ age + sex")


@pytest.fixture(scope="module")
def logistic():
    return made_up("z ~ age + sex", "bernoulli")


def chance(trace, age, male):
    """Shape (draws, rows)."""
    a, b, c = (draws(trace, name)[:, None] for name in ("Intercept", "age", "sex"))
    return special.expit(a + b * np.asarray(age) + c * np.asarray(male))


def derived(result, **labels):
    (found,) = group_of(converted(result), "posterior").values()
    return found.sel(labels).values.ravel()


def test_the_words_for_a_model():
    priors = {
        "Intercept": bmb.Prior("Normal", mu=1987, sigma=12.25),
        "arm": bmb.Prior("Normal", mu=[0, 1], sigma=2.5),
        "1|site": bmb.Prior("Normal", mu=0, sigma=bmb.Prior("Exponential", lam=2)),
    }
    formula = "sex ~ arm + (1|site)"
    assert model_terms(bmb.Model(formula, DATA, family="bernoulli", priors=priors)) == (
        "sex ~ arm + (1|site), with the Bernoulli family and the logit link for p, the "
        "probability of f; effects vary by site (4 groups)",
        "Intercept ~ Normal(mu=1987, sigma=12.25), arm ~ Normal(mu=[0, 1], sigma=2.5) and "
        "1|site ~ Normal(mu=0, sigma=Exponential(lam=2)). The prior of Intercept applies with the "
        "predictors centred at their means; its estimate is for predictors of 0",
    )
    plain = bmb.Model("y ~ arm", DATA, family="t", priors={"nu": 4}, center_predictors=False)
    assert "nu = 4" in model_terms(plain)[1]
    assert "centred" not in model_terms(plain)[1]


def test_predictions_of_the_training_data_need_the_model(linear):
    model, trace = linear
    trace = model.predict(trace, kind="response", inplace=False, random_seed=1)
    with pytest.raises(ValueError, match="`model=`, or the outcomes"):
        cr.predictive_coverage(trace)
    low, high = np.quantile(trace["posterior_predictive"]["y"], [0.1, 0.9], axis=(0, 1))
    inside = DATA["y"].between(low, high)
    found = cr.predictive_coverage(trace, 0.8, model=model, by="sex")["y"]
    np.testing.assert_allclose(found.sel(statistic="observed"), inside.groupby(DATA["sex"]).mean())
    assert cr.predictive_coverage(trace, observed=DATA).attrs["outcomes"] == "training"
    with pytest.raises(ValueError, match="other outcomes"):
        cr.predictive_coverage(
            trace, model=bmb.Model("y ~ age + sex", DATA.assign(y=DATA["y"] + 1))
        )


def test_leaving_out_uses_the_weights_of_arviz(linear):
    model, trace = linear
    trace = model.predict(trace, kind="response", inplace=False, random_seed=1)
    model.compute_log_likelihood(trace)
    loo = arviz_stats.loo(trace, pointwise=True)
    weighted = cr.predictive_coverage(trace, 0.5, observed=DATA, weights=np.exp(loo.log_weights))
    found = cr.predictive_coverage(trace, 0.5, model=model, loo=True)
    np.testing.assert_allclose(found["y"], weighted["y"], rtol=1e-6)
    trace["log_likelihood"]["y"].values[...] *= 2
    with pytest.raises(ValueError, match="not that of the model's training data"):
        cr.predictive_coverage(trace, model=model, loo=True)


def test_predictions_of_new_data_never_meet_the_training_outcomes(linear):
    model, trace = linear
    with pytest.raises(ValueError, match="for other data"):
        cr.predictive_coverage(model.predict(trace, "response", DATA[:9], inplace=False))
    new = DATA.sample(frac=1, random_state=1)
    trace = model.predict(trace, "response", new, inplace=False, random_seed=1)
    with pytest.raises(ValueError, match="numbered along"):
        cr.predictive_coverage(trace, observed=new["y"])
    found = cr.predictive_coverage(trace, observed=new["y"].to_numpy())
    assert found["y"].sel(statistic="observed") > 0.85
    # The second call puts back the training data's means, but not their outcomes.
    for own in (trace, model.predict(trace, inplace=False)):
        with pytest.raises(ValueError, match="not the model's predictions"):
            cr.predictive_coverage(own, model=model)


def test_power_scaling_takes_the_intercept_at_centred_predictors():
    prior = stats.norm(5.9, 0.4)
    model, trace = made_up(
        "y ~ age + arm", priors={"Intercept": bmb.Prior("Normal", mu=5.9, sigma=0.4)}
    )
    posterior = group_of(trace, "posterior")
    centred = draws(trace, "Intercept") + DATA["age"].mean() * draws(trace, "age")
    centred += sum((DATA["arm"] == k).mean() * draws(trace, "arm", arm_dim=k) for k in "bc")

    def with_prior(intercept, **attrs):
        terms = {"Intercept": prior.logpdf(intercept).reshape(2, -1), "age": np.zeros((2, 500))}
        log_prior = xr.Dataset({name: (("chain", "draw"), own) for name, own in terms.items()})
        return as_trace(posterior=posterior.drop_attrs().assign_attrs(attrs), log_prior=log_prior)

    wrong = with_prior(draws(trace, "Intercept"), modeling_interface="bambi")
    with pytest.raises(ValueError, match="centred predictors"):
        cr.sensitivity(wrong)
    found, right = cr.sensitivity(wrong, model=model), cr.sensitivity(with_prior(centred))
    np.testing.assert_allclose(found["mean"], right["mean"], rtol=1e-6)
    assert cr.sensitivity(wrong, prior_var_names="age").sizes["prior"] == 5


def test_marginal_means_average_over_the_data(logistic):
    model, trace = logistic
    means = cr.marginal_means(trace, model, "sex")
    np.testing.assert_allclose(derived(means, sex="m"), chance(trace, DATA["age"], 1).mean(1))
    grid = cr.marginal_means(trace, model, {"age": [60, 30], "sex": None})
    np.testing.assert_allclose(derived(grid, age=30, sex="f"), chance(trace, 30, 0).ravel())
    assert cr.summary(grid)["parameter"].values[:2].tolist() == ["p[60, f]", "p[60, m]"]
    assert "p" not in trace["posterior"]
    with pytest.raises(ValueError, match="level of 'sex'"):
        cr.marginal_means(trace, model, {"sex": ["male"]})


@has_draws
def test_predictions_are_labelled_by_their_grid(logistic):
    model, trace = logistic
    result = bmb.interpret.predictions(model, trace, {"age": [60, 30], "sex": ["f", "m"]})
    np.testing.assert_allclose(derived(result, age=30, sex="m"), chance(trace, 30, 1).ravel())
    gap = cr.contrast(result, over="sex", reference="f")["p"].sel(age=60)
    np.testing.assert_allclose(gap.values.ravel(), np.diff(chance(trace, 60, [0, 1])).ravel())
    assert len(cr.table({"a": result, "b": result}).to_pandas()) == 4
    each = group_of(converted(bmb.interpret.predictions(model, trace)), "posterior")
    np.testing.assert_array_equal(each["age"], DATA["age"])
    with pytest.raises(ValueError, match="observed="):
        cr.predictive_coverage(result)


@has_draws
def test_comparisons_and_slopes(logistic):
    model, trace = logistic
    ratio = bmb.interpret.comparisons(model, trace, "sex", {"age": [30, 60]}, comparison="ratio")
    expected = chance(trace, 30, 1) / chance(trace, 30, 0)
    np.testing.assert_allclose(derived(ratio, sex="m / f", age=30), expected.ravel())
    assert cr.summary(ratio)["null"].values.tolist() == [1, 1]
    average = bmb.interpret.comparisons(model, trace, "sex", average_by="all")
    expected = chance(trace, DATA["age"], 1) - chance(trace, DATA["age"], 0)
    np.testing.assert_allclose(derived(average, sex="m - f"), expected.mean(1))
    slopes = bmb.interpret.slopes(model, trace, {"age": 40}, "sex")
    p = chance(trace, 40, 1).ravel()
    np.testing.assert_allclose(derived(slopes, sex="m"), draws(trace, "age") * p * (1 - p), 1e-4)
    assert cr.summary(slopes)["parameter"][0] == "slope of p on age[f]"


@has_draws
@pytest.mark.parametrize("asked", [{"transforms": {"z": np.exp}}, {"average_by": "sex"}])
def test_draws_that_are_not_the_summarys_are_refused(logistic, asked):
    with pytest.raises(ValueError, match="do not give its estimates"):
        cr.summary(bmb.interpret.predictions(*logistic, ["age", "sex"], **asked))


def test_a_summary_is_not_taken_for_draws(logistic):
    result = bmb.interpret.predictions(*logistic, "age")
    with pytest.raises(TypeError, match="holds no draws"):
        cr.summary(getattr(result, "summary", result))


def test_a_standard_deviation_has_no_direction():
    _, trace = made_up("y ~ age + (1|site)")
    text = cr.report(trace, var_names=["age", "sigma", "1|site_sigma"], methods=False)
    age, *scales = text.strip().split("\n\n")
    assert age.endswith("The posterior probability that it is above 0 is more than 0.999.")
    for name, words in zip(("sigma", "1|site_sigma"), scales, strict=True):
        assert words.endswith(
            f"The support of {name} already keeps to one side of 0, so its direction is no finding."
        )
    for keywords in ({"null": 0.5}, {"transform": lambda x: x + 1}):
        assert "no finding" not in cr.report(trace, var_names="sigma", **keywords)


def test_a_report_of_marginal_means_takes_the_data_from_the_model(logistic):
    model, trace = logistic
    means = cr.marginal_means(trace, model, "sex")
    assert " Data: 60 observations of z. " in cr.report(means, model=model)


@pytest.mark.parametrize(
    "family", ["zero_inflated_poisson", "hurdle_poisson", "hurdle_negativebinomial"]
)
def test_marginal_means_count_the_extra_zeros(family):
    model, trace = made_up("count ~ sex", family)
    mu, psi = np.exp(draws(trace, "Intercept")), draws(trace, "psi")
    law = stats.poisson(mu)
    if family.endswith("binomial"):
        alpha = draws(trace, "alpha")
        law = stats.nbinom(alpha, alpha / (alpha + mu))
    expected = psi * law.mean() / (law.sf(0) if family.startswith("hurdle") else 1)
    means = cr.marginal_means(trace, model, "sex")
    np.testing.assert_allclose(draws(means, "expected", sex="f"), expected)
    table = " ".join(str(cr.regression_table(trace, model, exponentiate=True)).split())
    assert "IRR: incidence rate ratio, apart from the extra zeros, as its posterior median" in table


@pytest.mark.parametrize("exponentiate", [True, False])
def test_a_rope_for_ratios_leaves_the_intercept_alone(logistic, exponentiate):
    model, trace = logistic
    table = cr.regression_table(trace, model, exponentiate=exponentiate, rope=(0.9, 1.1))
    intercept, age = (
        next(own for own in str(table).splitlines() if name in own) for name in ("Intercept", "age")
    )
    assert ("reject" in intercept) != exponentiate
    assert ("accept" if exponentiate else "reject") in age
