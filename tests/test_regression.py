"""`regression_table`: each number against the trace."""

import arviz_stats
import bambi as bmb
import numpy as np
import pytest
import xarray as xr
from regressions import DATA, draws, made_up
from scipy import special, stats
from support import as_trace, one_line

import credibly as cr
from credibly.inputs.containers import group_of

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning")
MALE = (DATA["sex"] == "m").to_numpy()


def cells(*arguments, **keywords):
    return cr.regression_table(*arguments, **keywords).to_pandas().set_index("Parameter")


def figures(text):
    return [float(own.strip("[](),")) for own in text.split()]


def linear_predictor(trace, sex=True):
    found = draws(trace, "Intercept")[:, None] + np.outer(draws(trace, "age"), DATA["age"])
    return found + np.outer(draws(trace, "sex"), MALE) if sex else found


def with_log_likelihood(trace, mean, outcomes=DATA["y"]):
    pointwise = stats.norm.logpdf(outcomes, mean, draws(trace, "sigma")[:, None])
    group = xr.Dataset({"y": (("chain", "draw", "__obs__"), pointwise.reshape(2, 500, -1))})
    groups = {name: group_of(trace, name) for name in ("posterior", "observed_data")}
    return as_trace(**groups, log_likelihood=group)


@pytest.fixture(scope="module")
def nested():
    (small, a), (large, b) = made_up("y ~ age"), made_up("y ~ age + sex")
    fits = {
        "small": with_log_likelihood(a, linear_predictor(a, sex=False)),
        "large": with_log_likelihood(b, linear_predictor(b)),
    }
    return fits, {"small": small, "large": large}


@pytest.fixture(scope="module")
def logistic():
    return made_up("z ~ age + C(arm, Treatment('b')) + (age|site)", "bernoulli")[::-1]


def test_nested_models(nested):
    found, trace = cells(*nested, digits=4), nested[0]["large"]
    rows = {"Intercept": "Intercept", "age": "age", "sex[m] (reference: f)": "sex"}
    rows["Residual SD (sigma)"] = "sigma"
    assert found.index.tolist() == [
        *rows,
        "Observations",
        "R²",
        "ELPD (SE)",
        "ELPD difference (SE)",
    ]
    for row, name in rows.items():
        assert found["large: Median"][row] == f"{np.median(draws(trace, name)):.4f}"
        limits = arviz_stats.hdi(draws(trace, name), prob=0.95)
        assert figures(found["large: 95% HDI"][row]) == pytest.approx(limits, abs=1e-4)
    assert found["small: Median"][["sex[m] (reference: f)", "Observations"]].tolist() == ["", "60"]


def test_elpd_is_arvizs(nested):
    found = cells(*nested)
    loos = {name: arviz_stats.loo(trace, pointwise=True) for name, trace in nested[0].items()}
    compared = arviz_stats.compare(loos)
    for name, loo in loos.items():
        own = found[f"{name}: Median"]
        assert figures(own["ELPD (SE)"]) == pytest.approx([loo.elpd, loo.se], abs=0.051)
    gap = [loos["small"].elpd - loos["large"].elpd, compared["dse"]["small"]]
    assert figures(found["small: Median"]["ELPD difference (SE)"]) == pytest.approx(gap, abs=0.06)
    assert found["large: Median"]["ELPD difference (SE)"] == "0"


def test_elpds_of_other_outcomes_are_not_compared(nested):
    _, other = made_up("y ~ age", data=DATA.assign(y=DATA["y"] + 0.1))
    other = with_log_likelihood(other, linear_predictor(other, sex=False) + 9)
    text = one_line(cr.regression_table({"a": nested[0]["small"], "b": other}, footnote=False))
    assert "difference" not in text
    assert "not fitted to the same outcomes, so their ELPDs cannot be compared." in text
    assert "The ELPD of b is unreliable: Pareto k is above 0.67 for" in text
    assert "The ELPD of a" not in text


def test_the_fit_is_always_that_to_the_training_data(nested):
    trace, model = nested[0]["large"], nested[1]["large"]
    expected, new = cells(trace, model), DATA.assign(age=DATA["age"] * 2)
    assert (
        cells(model.predict(trace, data=new, inplace=False), model)
        .loc["R²"]
        .equals(expected.loc["R²"])
    )
    with pytest.warns(cr.CrediblyWarning, match="No ELPD is given"):
        found = cells(model.compute_log_likelihood(trace, new, inplace=False), model)
    assert "ELPD (SE)" not in found.index
    assert "R²" not in cells(trace).index


@pytest.mark.parametrize(
    ("outcome", "family", "inverse", "law"),
    [
        ("y", "gaussian", lambda x: x, lambda mu, own: stats.norm(mu, own("sigma"))),
        ("z", "bernoulli", special.expit, lambda p, own: stats.bernoulli(p)),
        ("count", "poisson", np.exp, lambda mu, own: stats.poisson(mu)),
        (
            "count",
            "negativebinomial",
            np.exp,
            lambda mu, own: stats.nbinom(own("alpha"), own("alpha") / (mu + own("alpha"))),
        ),
        ("y", "laplace", lambda x: x, lambda mu, own: stats.laplace(mu, own("b"))),
    ],
)
def test_r_squared(outcome, family, inverse, law):
    model, trace = made_up(f"{outcome} ~ age + sex", family)
    outcomes = law(inverse(linear_predictor(trace)), lambda name: draws(trace, name)[:, None])
    explained = outcomes.mean().var(axis=1, ddof=1)
    expected = np.quantile(explained / (explained + outcomes.var().mean(1)), [0.5, 0.025, 0.975])
    found = figures(cells(trace, model, ci_kind="eti")["Median"]["R²"])
    assert found == pytest.approx(expected, abs=0.03 * np.ptp(expected))


def test_no_r_squared_without_a_variance():
    assert "R²" not in cells(*made_up("y ~ age", "t")[::-1]).index  # nu is below 2.


def test_odds_ratios_leave_the_sds_alone(logistic):
    trace, found = logistic[0], cells(*logistic, True, digits=4, rope=(0.9, 1.1))
    odds = np.exp(trace["posterior"]["C(arm, Treatment('b'))"][..., 1])
    row = found.loc["arm[c] (reference: b)"]
    assert row["OR"] == f"{np.median(odds):.4f}"
    assert figures(row["95% ETI"]) == pytest.approx(np.quantile(odds, [0.025, 0.975]), abs=1e-4)
    assert found["Decision"]["age"] == "accept"
    spread = found.loc["SD of age slope by site"]
    assert spread["OR"] == f"{np.median(draws(trace, 'age|site_sigma')):.4f}"
    assert spread[["pd", "Decision"]].tolist() == ["", ""]
    assert spread["Section"] == "Group-level SDs (not exponentiated)"
    assert found["OR"]["Groups (site)"] == "4"
    assert (
        "OR: odds ratio, as its posterior median; for the intercept, the odds where all predictors "
        "are 0. ETI:" in one_line(cr.regression_table(*logistic, True))
    )
    assert found.index[-6:-3].tolist()[1:] == ["SD of intercept by site", "SD of age slope by site"]


def test_the_header_follows_the_link(logistic):
    assert "IRR" in cells(*made_up("count ~ age", "poisson")[::-1], True)
    assert "Ratio" in cells(*made_up("y ~ age", "gamma", link="log")[::-1], True)
    with pytest.raises(ValueError, match="probit link"):
        cells(*made_up("z ~ age", "bernoulli", link="probit")[::-1], True)
    unknown = cells(logistic[0], exponentiate=True)
    assert "Median" in unknown
    assert {"exp(age)", "SD of intercept by site"} <= set(unknown.index)


def test_aliases_and_a_formula_for_sigma():
    formula = bmb.Formula("y ~ S(arm) + (1|site)", "sigma ~ sex")
    model, trace = made_up(formula, aliases={"mu": {"1|site": "u", "Intercept": "a"}})
    assert cells(trace, model)["Section"][:6].to_dict() == {
        "a": "Population-level effects",
        "S(arm)[a]": "Population-level effects",
        "S(arm)[b]": "Population-level effects",
        "Intercept": "Effects on log(sigma)",
        "sex[m] (reference: f)": "Effects on log(sigma)",
        "SD of intercept by site": "Group-level SDs",
    }


def test_tables_keywords(nested):
    found = cells(
        *nested,
        var_names=["sex", "age"],
        labels={"age": "Age", "sex[m]": "Men"},
        headers={"median": "b"},
        extra_rows={"Prior": ["flat", "weak"]},
    )
    assert found.index[:3].tolist() == ["Men (reference: f)", "Age", "Observations"]
    assert found["large: b"]["Prior"] == "weak"
    assert "Intercept" not in cells(*nested, var_names="~Intercept").index


def test_the_wrong_model_is_refused(nested):
    fits, models = nested
    with pytest.raises(ValueError, match="trace lacks the model's term 'sex'"):
        cells(fits["small"], models["large"])
    with pytest.raises(ValueError, match="model lacks the trace's term 'sex'"):
        cells(fits["large"], models["small"])
    with pytest.raises(ValueError, match="as a dict"):
        cells(fits, models["small"])


def test_the_user_names_the_sections_of_another_trace(posterior, rng):
    matrix = np.tile(np.eye(2), (4, 1000, 1, 1))
    matrix[..., 0, 1] = matrix[..., 1, 0] = rng.uniform(0.2, 0.4, (4, 1000))
    trace = as_trace(posterior=posterior.assign(omega=(("chain", "draw", "i", "j"), matrix)))
    sections = {"Effects": ["mu", "effect[Boston]"], "Groups": ["tau", "omega"]}
    found = cells(trace, exponentiate=True, sections=sections, digits=3)["Median"]
    assert found.index.tolist() == ["exp(mu)", "exp(effect[Boston])", "tau", "omega[0, 1]"]
    assert found["tau"] == f"{posterior['tau'].median():.3f}"
    assert found["exp(mu)"] == f"{np.exp(posterior['mu']).median():.3f}"
    for unclear in ({"All": ["mu", "tau"]}, None):
        with pytest.raises(ValueError, match="Say which"):
            cells(trace, exponentiate=True, sections=unclear)
    assert "exp(mu)" in cells(trace, exponentiate="mu", var_names=["mu", "tau"]).index
